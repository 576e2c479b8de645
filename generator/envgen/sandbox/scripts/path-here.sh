#!/bin/bash
# path-here PATH
# Prints the path if it exists, or else this environment's own for the same program or the same part
# of the CUDA toolkit, if it has one.
path=$1
if [[ $path != */* ]]; then # a program on PATH, as gcc-4.9 is meant to be
  for name in "$path" "${path%-[0-9]*}"; do
    ! type -P "$name" >/dev/null || exec echo "$name"
  done
# conda's packages of CUDA are in /opt/cuda, which is not laid out as a toolkit is.
elif [[ -e $path && ! ($path == /opt/cuda* && -d /opt/cuda/targets && ! -e /opt/cuda/include/cuda.h) ]]; then
  echo "$path"
elif [[ -n $CUDA_HOME && ${path,,} =~ ^(.*/cuda[^/]*(/[0-9.]+)?)(/.*)?$ ]]; then
  here=$CUDA_HOME${path:${#BASH_REMATCH[1]}}
  [ ! -e "$here" ] || echo "$here"
elif [[ $path == */bin/?* ]]; then
  name=${path##*/}
  type -P "$name" || type -P "${name%-[0-9]*}"
fi
exit 0
