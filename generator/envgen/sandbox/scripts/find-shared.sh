#!/bin/bash
# find-shared NAME...
# As root, prints those of work_tree.py's shared directories that the cache volume lacks, and marks
# the others as used.
declare envgen_cache_dir
# shellcheck source=/dev/null
. /envgen/settings
for name; do
  directory=$envgen_cache_dir/source/$name
  if [ -f "$directory/whole" ]; then
    touch -c "$directory"/{whole,files.tar}
  else
    echo "$name"
  fi
done
