#!/bin/bash
# path-out-of-source NAME DIRECTORY TOP
# Prints the relative path, or else the link, by which a missing file would lie outside the source.
# DIRECTORY is that of the file which names it, and TOP that of the build files.
cd -P /work/source || exit
if [[ $1 == ../* ]]; then
  for from in "${3:+$3/}$2" "${3:+$3/}build/$2"; do
    [[ $2 != /* ]] || from=$2
    [[ -d ${from:-.} && $(realpath -m -- "${from:-.}/$1") != "$PWD"/* ]] && echo "$1" && exit
  done
fi
find . -name .git -prune -o -xtype l -printf '%P\n' 2>/dev/null | while read -r link; do
  [[ $(realpath -m -- "$link") != "$PWD"/* ]] || continue
  [[ /$1/ == */"${link##*/}"/* ]] && echo "the link $link" && exit
done
