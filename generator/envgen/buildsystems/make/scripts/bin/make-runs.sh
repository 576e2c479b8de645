#!/bin/bash
# make-runs [OPTION...] TARGET
# Fails if all that make would do for a target is to compile and link.
tool='(\S*[/-])?(cc|c\+\+|gcc|g\+\+|clang(\+\+)?|ar|ranlib|mkdir|echo|printf|rm|ln|cp)(-[0-9]+)?'
idle='g?make(\[[0-9]+\])?: '
commands=$(LC_ALL=C make -n --no-print-directory MAKE=false "$@" 2>/dev/null |
  sed -e :a -e '/\\$/{N;s/\\\n//;ba}')
grep -qE '[;&|`]|\$\(' <<<"$commands" || grep -qvE "^\s*($tool( |\$)|$idle|#|\$)" <<<"$commands"
