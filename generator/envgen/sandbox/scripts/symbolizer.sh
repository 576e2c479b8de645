#!/bin/bash
# Sourced: names a program with which clang's sanitizers can put source lines in a report.
# gcc's need none. Debian's look only for llvm-symbolizer, which an image may lack.
name_symbolizer() {
  local program name options
  for program in /usr/lib/llvm-*/bin/llvm-symbolizer /opt/conda/bin{,/compiler}/llvm-symbolizer \
    /usr/local/bin/addr2line /usr/bin/addr2line ""; do
    [ ! -x "$program" ] || break
  done
  [[ -n $program && ${CC##*/} != *gcc* ]] || return 0
  # A test that sets its own options keeps the variables, and Bazel passes only the options on.
  for name in ASAN LSAN UBSAN TSAN; do
    options=${name}_OPTIONS
    export "$options=external_symbolizer_path=$program${!options:+:${!options}}"
    [[ -v ${name}_SYMBOLIZER_PATH ]] || export "${name}_SYMBOLIZER_PATH=$program"
  done
}
name_symbolizer
unset -f name_symbolizer
