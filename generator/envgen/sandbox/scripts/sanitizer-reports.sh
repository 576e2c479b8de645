#!/bin/bash
# Sourced by step. A test runner hides what passing tests print, and a script may ignore how a
# program ended. So the reports go to files, and any one of them fails the step.

# watcher/watch.c has this directory and these options too, and puts them back if a test drops them.
with_sanitizer_reports() {
  local reports=/envgen/run/sanitizer-reports status name
  rm -rf $reports
  mkdir $reports || return
  (
    # Beside its address sanitizer, gcc's undefined one writes only its summary to the file.
    for name in ASAN_OPTIONS LSAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS; do
      export "$name=${!name}:print_summary=1:report_error_type=1:log_path=$reports/report"
    done
    "$@"
  )
  status=$?
  while read -r name; do
    printf "\nA sanitizer's report from process %s:\n" "${name##*.}"
    head -n 200 "$name"
    ((status)) || status=1
  done < <(grep -lE 'ERROR: |WARNING: ThreadSanitizer|runtime error: |SUMMARY: Undefined' -r $reports)
  rm -rf $reports
  return "$status"
}
