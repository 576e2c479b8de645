#!/bin/bash
# After the last step: runs the build systems' hooks, and prints ccache's hits, its misses, then
# `unread`.
. /envgen/compile-cache

for hook in /envgen/systems/*/after-steps; do
  [ ! -e "$hook" ] || "$hook" >/dev/null 2>&1
done

# ccache 4.4 renamed these, and logs several counters for one compilation.
awk '/\] Result: (cache hit|(direct|preprocessed)_cache_hit)/ { hits++ }
  /\] Result: cache[ _]miss/ { misses++ }
  END { printf "%d %d\n", hits, misses }' <(cat "$log" 2>/dev/null)
exec /envgen/unread
