#!/bin/bash
# Trims Bazel's caches to the size of the compile cache, the oldest files first.
declare envgen_cache_dir envgen_cache_kib
# shellcheck source=/dev/null
. /envgen/settings

cache=$envgen_cache_dir/bazel-$UID
[ -d "$cache" ] || exit 0
find "$cache"/{disk-*,repositories/content_addressable} -type f -printf '%T@ %k %p\n' 2>/dev/null |
  sort -rn | awk -v most="$envgen_cache_kib" '(kept += $2) > most { print $3 }' | xargs -r rm -f
