#!/bin/bash
# Prints a line for each path of the source, which differs once that was written, replaced or moved.
cd /work || exit
shopt -s nullglob
roots=(sourc[e] source-repositor[y])
[ ${#roots[@]} -gt 0 ] || exit 0
find "${roots[@]}" -type d -printf '%m:%U:%G %p\0' -o -printf '%i:%s:%T@:%C@ %p\0' 2>/dev/null |
  LC_ALL=C sort -z
