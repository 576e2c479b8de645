#!/bin/bash
# finish-copy UID:GID [new]
# As root, hands a whole new copy of the source to the user.
set -e
chown -hR "$1" /work/source* # with source-repository, if the source is a link into that
cd /work/source
if [ "$2" ]; then # source_archive.py dates the host's own programs before this
  now=$(date -Ins)
  find . -type f -newermt @1000000001 -exec touch -d "$now" {} +
fi
