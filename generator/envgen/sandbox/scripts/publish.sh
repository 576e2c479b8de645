#!/bin/bash
# publish NEW PATH
# Moves a finished file to a path in the cache volume, unless another container was first. Nothing is
# replaced: `cp` refuses a file that is replaced while it reads, and a lock would be held twice.
error=$(ln -T -- "$1" "$2" 2>&1)
rm -f -- "$1"
if [[ ! -e $2 && ! -L $2 ]]; then
  echo "$error" >&2
  exit 1
fi
