#!/bin/bash
# copy-cache BUILD_DIRECTORY SCRATCH
# Makes a directory in which CMake would configure as in a build directory. Prints the source's path.
build=$1 scratch=$2
home=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt")
[ -n "$home" ] || exit 1
rm -rf "$scratch"
mkdir -p "$scratch"/{CMakeFiles,_deps} || exit
grep -vE '^(CMAKE_CACHEFILE_DIR|FETCHCONTENT_BASE_DIR):' "$build/CMakeCache.txt" |
  sed '/^\/\//d' >"$scratch/CMakeCache.txt"
shopt -s nullglob
for known in "$build"/CMakeFiles/[0-9]*.*; do # the compilers need not be identified again
  cp -R "$known" "$scratch/CMakeFiles"
done
for fetched in "$build"/_deps/*-src; do
  ln -s "$fetched" "$scratch/_deps"
done
echo "$home"
