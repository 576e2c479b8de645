#!/bin/bash
# own-file KIND NAME
# Prints a file which shows that the project itself provides a header, a library or a module.
. /envgen/settings
cd /work/source || exit
kind=$1 name=$2 bare=${2#lib}
bare=${bare%%.so*}

own() {
  find . -regextype egrep -iregex ".*/(\.git|$envgen_vendored_directory|win.*|msvc|compat|contrib)" \
    -prune -o -type f \( "$@" \) -printf '%P\n' | head -1
}

case $kind in
header) own -path "*/$name" -o -path "*/$name.in" ;;
module) own -path "./${name%%.*}/__init__.py" -o -path "./src/${name%%.*}/__init__.py" ;;
library | cmake | pkg-config)
  own -iname "$bare.pc.in" -o -iname "lib$bare.pc.in" -o -iname "${name}Config.cmake.in" \
    -o -name "lib$bare.a" -o -name "lib$bare.so*" | grep . ||
    grep -lsF -e "lib$bare.a:" -e "lib$bare.so:" -e "= lib$bare.a" -e "=lib$bare.a" \
      [Mm]akefile */[Mm]akefile */*/[Mm]akefile | head -1
  ;;
esac
