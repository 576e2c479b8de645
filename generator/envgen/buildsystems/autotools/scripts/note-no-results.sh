#!/bin/bash
# Rules written by hand print none of Automake's results. With this note, the build record decides
# whether tests ran, as it does for Make.
grep -qE '^(PASS|SKIP|XFAIL): ' "$ENVGEN_STATE/check.out" ||
  echo "\`make check\` started none of the project's programs." >>"$ENVGEN_STATE/tests.none"
