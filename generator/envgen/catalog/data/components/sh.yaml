summary: The shell that is /bin/sh, which is bash on macOS and Fedora
kind: tool
values: [dash, bash]
providers:
  apt:
cases:
  - when: {sh: bash}
    setup: [ln -sf bash /bin/sh]
check: |
  test "$(basename "$(readlink -f /bin/sh)")" = @sh@
