#!/bin/bash
# preload-sanitizer COMMAND...
# Runs a program that was built with no sanitizer, such as Python, so that it can load a library
# that was built with one. Its own leaks are not the project's, and go unreported.
. /envgen/settings
[ -n "$envgen_sanitizer_flags" ] || exec "$@"
case $envgen_sanitizer_flags in
*=address*) gcc=asan clang=asan ;;
*=thread*) gcc=tsan clang=tsan ;;
*) gcc=ubsan clang=ubsan_standalone ;;
esac
names=("lib$gcc.so")
[[ $CC == *gcc ]] || names=("libclang_rt.$clang-$(uname -m).so" "libclang_rt.$clang.so")
for name in "${names[@]}" libstdc++.so.6; do # the runtime must see C++'s exceptions from the start
  file=$($CC -print-file-name="$name")
  [[ $file != /* ]] || preload+=$file:
done
ASAN_OPTIONS=detect_leaks=0:$ASAN_OPTIONS LD_PRELOAD=$preload$LD_PRELOAD exec "$@"
