#!/bin/bash
# Prints the watched files and directories that nothing has read since the copy, each with a NUL
# after it. On a file system that keeps no access times, it prints none.
run=/work/.envgen/run
cd /work/source || exit 0
read -r <$run/canary
[ "$(stat -c %X $run/canary)" != 1 ] || exit 0
xargs -0 -r stat --printf '%X %n\0' -- <$run/watched 2>/dev/null | sed -zn 's/^1 //p'
exit 0
