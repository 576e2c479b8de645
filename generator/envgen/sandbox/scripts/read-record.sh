#!/bin/bash
# Prints the build record: fields of the form NAME=VALUE, each with a NUL after it.
# record/reading.py has the format.
declare envgen_steps
# shellcheck source=/dev/null
. /envgen/settings

cd -P /work/source && printf 'root=%s\0' "$PWD"
while read -rd '' field; do
  [[ $field != own=* ]] || printf '%s\0' "$field"
done </envgen/watcher-settings
for step in $envgen_steps; do
  events=/work/.envgen/record/$step/events
  if [ -f "$events" ]; then
    printf '\0step=%s\0' "$step"
    cat "$events"
  fi
done
