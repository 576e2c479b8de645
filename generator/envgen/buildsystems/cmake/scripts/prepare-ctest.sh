#!/bin/bash
# In CMake's build directory, lets `ctest -T Test` run, and see tests that are enabled only below.
touch -a DartConfiguration.tcl
if [ ! -e CTestTestfile.cmake ] || [ -e .envgen-ctest ]; then
  touch .envgen-ctest
  find . -mindepth 1 -type d \( -name .git -o -name _deps -o -name CMakeFiles -o -exec test -e {}/CMakeCache.txt \; \
    -o -exec test -e {}/CTestTestfile.cmake \; -printf 'subdirs([==[%P]==])\n' \) -prune \
    >CTestTestfile.cmake
fi
