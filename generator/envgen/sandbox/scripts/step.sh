#!/bin/bash
# step [NAME...] [--filter PATTERN] [--target TARGET]...
# Runs the project's steps: all of them up to `test`, or those named.

run() {
  printf '$ %s\n' "$1"
  # bash would report a crash with a line of this script.
  { (cd /work/source && exec bash -e -o pipefail -c "$1" "$step" "${options[@]}" 2>&3 3>&-); } \
    3>&2 2>/dev/null || exit
}

step_clean() {
  if [[ $(realpath /work/source)/ == "$(cd /work/source && realpath -m "$ENVGEN_BUILD_DIR")"/* ]]; then
    echo "step clean: the build folder holds the source, so it is left alone" >&2
    exit 2
  fi
  run 'if test -d "$ENVGEN_BUILD_DIR"; then find "$ENVGEN_BUILD_DIR" -mindepth 1 -delete; fi'
}

# The configure step fills the build folder, and that is empty. Bazel keeps only links there.
unconfigured() {
  local configure=$(declare -f step_configure)
  [[ $configure == *ENVGEN_BUILD_DIR* && $configure != *--symlink_prefix* ]] &&
    [ -z "$(cd /work/source && ls -A "$ENVGEN_BUILD_DIR" 2>/dev/null)" ]
}

usage() {
  echo "usage: step [setup|configure|build|test|gpu_test|clean]..." \
    "[--filter PATTERN] [--target TARGET]..." >&2
  exit 2
}

# Runs a step, in the form that reads the filter or the targets if they are given.
perform() {
  if [[ ($step == test && -n $ENVGEN_FILTER) || ($step == build && -n $targets) ]] &&
    declare -F "narrowed_$step" >/dev/null; then
    "narrowed_$step"
  else
    "step_$step"
  fi
}

. /envgen/steps # sets `options`, and defines step_NAME for each step
steps=() targets= watched=
if [ -e /envgen/sanitizer ]; then
  . /envgen/sanitizer-reports
  watched=with_sanitizer_reports
fi
while [ $# -gt 0 ]; do
  case $1 in
  --filter=* | --target=* | --build-target=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
  esac
  case $1 in
  --filter) export ENVGEN_FILTER=$2 && shift 2 || usage ;;
  --target | --build-target) targets+=${targets:+ }$2 && shift 2 || usage ;;
  *) declare -F "step_$1" >/dev/null && steps+=("$1") && shift || usage ;;
  esac
done
[ -z "$targets" ] || export ENVGEN_BUILD_TARGETS=$targets
[ ${#steps[@]} -gt 0 ] || steps=(setup configure build test)
if [ -w /work/.envgen/edits/built ]; then # in a --failed shell, what a step makes is no edit
  before=$(mktemp)
  /envgen/edits list >"$before"
  trap '/envgen/edits list | LC_ALL=C comm -z13 "$before" - >>/work/.envgen/edits/built' EXIT
fi
for step in "${steps[@]}"; do
  if [[ $step == build || $step == *test ]] && unconfigured; then
    echo "step $step: the build folder is empty. Run 'step configure' first, or plain 'step'." >&2
  fi
  if [[ $step == *test ]]; then # a test's own traffic is never replayed
    (unset $ENVGEN_DOWNLOAD_VARIABLES && $watched perform) || exit
  elif [ -n "$watched" ]; then # a leak in a probe or a generator would misconfigure the build
    ASAN_OPTIONS=detect_leaks=0:$ASAN_OPTIONS perform
  else
    perform
  fi
done
