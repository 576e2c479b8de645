#!/bin/bash
# Prints pytest's options to pass over what is no test of this project's. ? stands for a space.
declare envgen_vendored_directory
# shellcheck source=/dev/null
. /envgen/settings
tests='(unit_?)?test(s|ing|suite)?'
examples='([^/]*[_-])?(examples?|samples?|demos?|tutorials?|bench(marks?)?)([_-][^/]*)?'

# A submodule that is the project's own `tests` stays.
submodules() {
  find . -mindepth 2 -maxdepth 6 -name .git -prune -printf '%h\n' | grep -viE "^\./$tests$"
}

# A copy of another project has its own licence.
vendored_projects() {
  find . -maxdepth 6 -regextype egrep \
    -iregex "(.*/)?($envgen_vendored_directory)/[^/]+/(licen[cs]e|copying)[^/]*" -printf '%h\n'
}

# pytest would run such a script just by importing it.
demos_named_as_tests() {
  find . -regextype egrep -iregex "(.*/)?$tests" -prune -o -type f \
    -iregex "(.*/)?$examples/(.*/)?(test_[^/]*|[^/]*_test)\.py" \
    -exec grep -LE '^(async )?def test|^class |^test\w* *=|import.* [Tt]est|>>> ' {} +
}

{ submodules; vendored_projects; demos_named_as_tests; } 2>/dev/null | sort -u |
  sed 's|^\./||; s/[^[:alnum:]_./-]/?/g; s/^/--ignore-glob=/'
exit 0
