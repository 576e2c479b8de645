#!/bin/bash
# reset-tree UID:GID HASH
# As root, removes all that is not as fill-tree left it, but for what `setup` saved, and prepares the
# container. Prints each path that the tree has lost, or an empty one if the manifest is not that of
# HASH, and so all are lost. work_tree.py has the design.
set -e -o pipefail
export LC_ALL=C
state=/work/.envgen
manifest=/envgen/manifest now=/envgen/manifest.now

paths() {
  cut -zd ' ' -f 2-
}

# Root has no powers in some containers, and then cannot empty a directory that is read-only.
remove() {
  xargs -0 -r sh -c 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX -- "$@" 2>/dev/null; rm -rf -- "$@"; }' sh
}

cd /work
chmod u+rwx .
[[ -d $state && ! -L $state ]] || { rm -f $state && mkdir $state; }
chmod u+rwx $state
if [[ -f $state/run/manifest && $(tee $manifest <$state/run/manifest | sha256sum) == "$2 "* ]]; then
  /envgen/list-tree >$now
  comm -z13 $manifest $now | paths | remove
  comm -z23 $manifest $now | paths
  kept=(! -name source ! -name source-repository)
else
  printf '\0'
fi
{
  find /work -mindepth 1 -maxdepth 1 ! -name .envgen "${kept[@]}" -print0
  find $state -mindepth 1 -maxdepth 1 ! \( -name saved -type d \) -print0
} | remove
rm -f $manifest $now
exec /envgen/setup-user "$1" >/dev/null
