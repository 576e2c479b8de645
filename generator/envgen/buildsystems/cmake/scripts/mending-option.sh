#!/bin/bash
# mending-option BUILD_DIRECTORY SECONDS OPTION...
# Prints the first option under which a target that fails is still there, and builds.
build=$(realpath -- "$1") end=$((SECONDS + $2)) scratch=$ENVGEN_STATE/mended
shift 2
trap 'rm -rf "$scratch"' EXIT
# shellcheck disable=SC2086 # it is a list of names
unset $ENVGEN_DOWNLOAD_VARIABLES

in_time() {
  ((SECONDS < end)) && timeout $((end - SECONDS)) "$@" 2>&1 </dev/null
}

# Prints a hash of all that could make the target come out otherwise.
configure() {
  local home commands
  home=$("${0%/*}/copy-cache" "$build" "$scratch") || return
  ENVGEN_UNWATCHED=1 in_time cmake -S "$home" -B "$scratch" -DFETCHCONTENT_FULLY_DISCONNECTED=ON \
    "$@" >/dev/null || return
  commands=$(ninja -C "$scratch" -t commands "$target") || return
  {
    echo "$commands"
    find "$scratch" -type f \( -name '*.h' -o -name '*.hpp' \) -print0 | sort -z | xargs -0r cat
  } | sha256sum
}

target=$(in_time ninja -C "$build" -j1 | sed -En 's/^FAILED: (\[code=[0-9]+\] )?([^ ]+).*/\2/p')
[ -n "$target" ] || exit
usual=$(configure) || exit
for option; do
  changed=$(configure "$option") || continue
  [ "$changed" != "$usual" ] || continue
  if in_time ninja -C "$scratch" -j"$ENVGEN_JOBS" "$target" >/dev/null; then
    echo "$option"
    break
  fi
done
