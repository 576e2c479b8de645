#!/bin/bash
# setup-archive before | save TOKEN | restore TOKEN
# As root, keeps what `setup` changed in the work volume, and puts it back in a fresh tree.
set -e -o pipefail
export LC_ALL=C
state=/work/.envgen
saved=$state/saved
cd /work

# A line for each file, which differs once the file was written, replaced or moved.
list() {
  /envgen/unread | sed -zn '\|/$|p' >$saved/unlisted
  find . -mindepth 1 \( -path ./.envgen/run -o -path ./.envgen/saved \) -prune \
    -o -type d -printf '%i:%m %P\0' -o -printf '%i:%C@ %P\0' | sort -z
  (cd source && xargs -0 -r touch -ac -d @1 -- <$saved/unlisted) # this was no step's look
}

names() {
  cut -zd ' ' -f 2- | sort -z
}

case $1 in
before)
  rm -rf $saved
  mkdir $saved
  list >$saved/before
  ;;
save) # prints the paths that setup made, changed or removed
  list >$saved/after
  comm -z13 $saved/{before,after} | names >$saved/changed
  # A directory that only has another mode still holds what it did.
  comm -z23 <(sed -z 's/:[0-7]* / /' $saved/before | sort -z) \
    <(sed -z 's/:[0-7]* / /' $saved/after | sort -z) | names >$saved/removed
  tar --create --format=posix --no-recursion --null --files-from $saved/changed --file $saved/new
  mv $saved/new "$saved/$2.tar"
  cat $saved/{changed,removed}
  ;;
restore) # exits with 9 if that archive is not there
  [ -f "$saved/$2.tar" ] || exit 9
  xargs -0 -r rm -rf -- <$saved/removed
  tar --extract --preserve-permissions --file "$saved/$2.tar"
  touch $state/run/copied
  ;;
esac
