#!/bin/bash
# finish-copy UID:GID [new]
# As root, hands a new copy of the source to the user, and starts to watch which files are read.
set -e
run=/work/.envgen/run
chown -hR "$1" /work/source* $run # with source-repository, if the source is a link into that
cd /work/source
echo >$run/canary
if [ "$2" ]; then # source_archive.py dates the host's own programs before this
  find . -type f -newermt @1000000001 -exec touch -r $run/canary {} +
fi
xargs -0 touch -ac -d @1 -- $run/canary <$run/watched
touch $run/copied
