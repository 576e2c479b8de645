#!/bin/bash
# fill-tree UID:GID PLAN ARCHIVE
# As root and after reset-tree, brings the tree up to date, starts to watch which files are read, and
# prints the hash of the new manifest. PLAN and ARCHIVE name directories that work_tree.py has sent.
set -e -o pipefail
declare envgen_cache_dir
# shellcheck source=/dev/null
. /envgen/settings
shared=$envgen_cache_dir/source run=/work/.envgen/run
plan=$shared/$2

cd /work
xargs -0 -r rm -rf -- <"$plan/stale"
as_user=()
[ "$1" = 0:0 ] || as_user=(chroot --userspec="$1" --groups= --skip-chdir /)
"${as_user[@]}" tar --extract --preserve-permissions --no-same-owner --warning=no-timestamp \
  <"$shared/$3/files.tar"

cd /work/source
cp "$plan"/{watched,sources} $run
echo >$run/canary
chown "$1" $run/*
xargs -0 touch -ach -d @1 -- $run/canary <"$plan/unread"
/envgen/list-tree | tee $run/manifest | sha256sum | cut -d ' ' -f 1
sed -zn '\|/$|p' $run/watched | xargs -0 -r touch -ac -d @1 -- # that was no step's look
touch $run/copied

rm -r "$plan"
# An archive serves one run, and a pack serves until git packs its objects anew.
find "$shared" -mindepth 2 -maxdepth 2 \
  \( -name files.tar -cmin +60 -o -name whole -mtime +2 \) -printf '%h\0' 2>/dev/null |
  xargs -0 -r rm -rf -- || true
