#!/bin/bash
# list-googletests
# Prints, for each GoogleTest program in the tree, its path and its list of cases. A NUL ends each.
find /work/source/ -type f -perm -u+x ! -name '*.so' ! -name '*.so.*' -print0 |
  while IFS= read -rd '' program; do
    [ "$(head -c 4 "$program" | tr -d '\0')" = $'\177ELF' ] || continue
    grep -qE 'gtest_list_tests|libgtest' "$program" || continue
    cases=$(cd "${program%/*}" && timeout 10 "$program" --gtest_list_tests 2>/dev/null </dev/null)
    printf '%s\0%s\0' "$(realpath "$program")" "$cases"
  done
