#!/bin/bash
# replace-defaults VARIABLE=VALUE...
# Prints a -D option for each variable that the project sets only if the user has not. Its default
# would override the axis's flags. Other projects get no option: an old CMake refuses a new
# standard, and a new one starts to scan for modules at C++20.
for setting; do
  name=${setting%%=*}
  asks="if *\(.*\b$name\b|set *\( *$name\b.*\bCACHE\b"
  if grep -rqsEi --include=CMakeLists.txt --include='*.cmake' --exclude-dir={.git,CMakeFiles} \
    "^[^#]*($asks)" .; then
    echo "-D$setting"
  fi
done
