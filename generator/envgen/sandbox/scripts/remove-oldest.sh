#!/bin/bash
# remove-oldest DIRECTORY PATTERN
# Of the files whose paths in a cache's directory match an extended regular expression, removes the
# least recently used if they exceed the cap. Prints how many bytes are left.
declare envgen_cache_kib
# shellcheck source=/dev/null
. /envgen/settings
export LC_ALL=C
# A step may have left a link to somewhere else.
cd -P "$1" 2>/dev/null && [ "$PWD" = "$1" ] || exit 0

# Leaving a tenth free spares the next runs this work.
find . -regextype egrep -regex "\./$2" ! -path '*[[:space:]]*' -type f -printf '%T@ %s %p\n' 2>/dev/null |
  sort -rn | awk -v most="$envgen_cache_kib" '
    { kib[NR] = int(($2 + 4095) / 4096) * 4; total += kib[NR]; path[NR] = $3 }
    END {
      remove = "xargs -d \"\\n\" rm -f --"
      if (total > most)
        for (n = NR; n && total > most * 0.9; n--) { print path[n] | remove; total -= kib[n] }
      close(remove)
      printf "%.0f\n", total * 1024
    }'
find . -mindepth 2 -type d -empty -delete 2>/dev/null
exit 0
