#!/bin/bash
# installed-at header|library NAME...
# Prints the path of the first that lies in or just below a directory which the compiler searches.
kind=$1
shift

directories() {
  if [ "$kind" = header ]; then
    "${CC:-cc}" -E -Wp,-v -x c /dev/null 2>&1 | sed -n 's|^ /|/|p'
    echo "${CUDA_HOME:+$CUDA_HOME/include}"
  else
    "${CC:-cc}" -print-search-dirs | sed -n 's/^libraries: =//p' | tr : '\n'
    echo "${CUDA_HOME:+$CUDA_HOME/lib64}"
  fi | xargs -r -d '\n' realpath -eq
}

mapfile -t searched < <(directories)
shopt -s nullglob
for name; do
  files=("$name")
  [ "$kind" = header ] || files=("lib$name.so" "lib$name.a" "$name")
  for below in . '*' '*/*'; do
    for directory in "${searched[@]}"; do
      [[ $below == . || $directory != /usr/lib ]] || continue # other targets' libraries are there
      for file in "${files[@]}"; do
        for path in "$directory"/$below/"$file"; do
          [ ! -f "$path" ] || exec echo "${path/\/.\///}"
        done
      done
    done
  done
done
exit 0
