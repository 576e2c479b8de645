#!/bin/bash
# make-test [OPTION...]
# Runs the Makefile's `test` target, or else `check`, and leaves word of whether any test ran.
for target in test check; do
  rule=$(make-target $target "$@") || continue
  recipe=$(grep $'^\t' <<<"$rule")

  force=()
  if [[ -n $recipe && -e $target ]]; then # a file or directory of that name would stop the recipe
    force=(--eval "\$(if \$(filter 0,\$(MAKELEVEL)),.PHONY: $target)")
  elif make -q "$@" MAKE=false $target &>/dev/null; then
    echo "\`make $target\` has nothing to run." >>"$ENVGEN_STATE/tests.none"
    continue
  fi
  make-runs "$@" "${force[@]}" $target && runs=1 || runs=
  make "$@" "${force[@]}" ${ENVGEN_TEST_JOBS:+-j"$ENVGEN_TEST_JOBS"} $target || {
    status=$?
    touch "$ENVGEN_STATE/tests.ran"
    exit $status
  }

  if [ -z "$runs" ]; then
    echo "\`make $target\` builds programs, and runs none." >>"$ENVGEN_STATE/tests.none"
    continue
  fi
  touch "$ENVGEN_STATE/tests.ran"
  # A target that is a program may only have been linked, and `check` may be what runs it.
  [[ -f $target && -x $target ]] || exit 0
done
