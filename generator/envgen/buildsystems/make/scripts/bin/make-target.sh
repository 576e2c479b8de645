#!/bin/bash
# make-target TARGET [OPTION...]
# Prints the Makefile's rule for a target as make reads it. Fails if it has none.
target=$1
shift
LC_ALL=C make -npq "$@" .envgen-nothing 2>/dev/null | sed '/^# Not a target/,+1d' |
  sed -n "/^$target::\?\( \|\$\)/,/^\$/p" | grep .
