#!/bin/bash
# transfer-cache known|used|pack COMPILER, or transfer-cache count BYTES
# The container's side of runner/cache/transfer.py. A list has a line "NAME SIZE" for each entry.
declare envgen_cache_dir
# shellcheck source=/dev/null
. /envgen/settings
umask 000
export LC_ALL=C
objects=$envgen_cache_dir/objects
known=$objects/known-$2 # what this volume has had, so that nothing is carried in twice

case $1 in
known)
  [ ! -f "$known" ] || cat "$known"
  ;;
count) # of entries that were carried in
  [ ! -f "$objects/sizes" ] || echo "$2" >>"$objects/sizes"
  ;;
used)
  list=$(find /work/.envgen/record -name used -type f -exec sort -u {} + 2>/dev/null)
  [ -n "$list" ] || exit 0
  [ -e "$known" ] || : >>"$known"
  if [ -f "$known" ] && new=$(grep -vxFf "$known" <<<"$list"); then
    echo "$new" >>"$known"
  fi
  echo "$list"
  ;;
pack) # an entry may have been removed since it was listed
  tar -C "$objects" -c --no-recursion --hard-dereference -T /envgen/wanted 2>/dev/null || true
  ;;
esac
