#!/bin/bash
# try-command COMMAND [SECONDS]
# Runs one more test command. If it fails, prints the end of its output, a NUL, and its requests to
# the GPU's driver.
record=/work/.envgen/record/trial
mkdir -p $record && : >$record/driver && ln -sfT $record /envgen/run/recording || exit
# A program that aborts would lose what it has printed. ASan objects to stdbuf's preloaded library.
export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0
timeout "${2:-60}" stdbuf --output=L bash -e -o pipefail -c "$1" &>$record/output </dev/null
status=$?
rm /envgen/run/recording
[ $status != 0 ] || exit 0
tail -c 8000 $record/output | tr -d '\0\1'
printf '\0'
cat $record/driver
