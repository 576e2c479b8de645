#!/bin/bash
# try-command COMMAND
# Runs one more test command. If it fails, prints the end of its output, a NUL, and its requests to
# the GPU's driver.
record=/work/.envgen/record/trial
mkdir -p $record && : >$record/driver && ln -sfT $record /envgen/run/recording || exit
timeout 60 bash -e -o pipefail -c "$1" &>$record/output </dev/null
status=$?
rm /envgen/run/recording
[ $status != 0 ] || exit 0
tail -c 8000 $record/output | tr -d '\0\1'
printf '\0'
cat $record/driver
