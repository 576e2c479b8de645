#!/bin/bash
# copy-tree DIRECTORY
# As root, makes /work a copy of the test's work volume at DIRECTORY, unless it is a copy of that test.
set -e
copied=/work/.envgen/copy-of
test=$(stat -c %y "$1/.envgen/run/copied" 2>/dev/null || date -Ins)
[ "$(cat $copied 2>/dev/null)" != "$test" ] || exit 0

rm -f $copied
find /work -mindepth 1 -delete 2>/dev/null || { chmod -R u+rwX /work && find /work -mindepth 1 -delete; }
mkdir /work/.envgen
find "$1" -mindepth 1 -maxdepth 1 ! -name .envgen -exec cp -at /work --reflink=auto {} +
find "$1/.envgen" -mindepth 1 -maxdepth 1 ! -name saved ! -name edits -exec cp -at /work/.envgen --reflink=auto {} +
echo "$test" >$copied
