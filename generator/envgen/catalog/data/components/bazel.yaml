summary: Bazel, with a Java runtime of its own
kind: tool
providers:
  conda:
    versions: [4.2, 5.0, 5.1, 5.2, 5.3, 5.4, 6.0, 6.1, 6.2, 6.3, 6.5, 6.6, 7.2, 7.3, 7.4, 7.5, 7.6,
               7.7, 8.3, 8.5, 8.6, 8.7, 9.0]
    default: 7
    prefix: /opt/bazel
    packages: [bazel@pin@]
    # conda-forge's own launcher writes under the prefix, and splits arguments at spaces. Only
    # its unpacked copy of Bazel's helpers finds their libraries, in a `lib` beside `share`.
    files:
      /usr/local/bin/bazel: |
        #!/bin/sh
        [ "$*" = --version ] && exec /opt/bazel/bin/bazel-real --version
        root=${XDG_CACHE_HOME:-$HOME/.cache}/bazel
        mkdir -p "$root/share" && ln -sfn /opt/bazel/lib "$root/lib"
        cp -ru --preserve=timestamps /opt/bazel/share/bazel "$root/share"
        exec /opt/bazel/bin/bazel-real --output_user_root="$root/share/bazel" \
          --server_javabase=/opt/bazel/lib/jvm "$@"
# Its C++ toolchain reads neither CFLAGS nor CXXFLAGS. BAZEL_CXXOPTS replaces its own -std.
cases:
  - when: {envgen.cxxflags: any}
    steps:
      colon_lists: {BAZEL_CXXOPTS: "@envgen.cxxflags@", BAZEL_CONLYOPTS: "@envgen.cflags@"}
  - when: {envgen.cxxflags: any, std: none}
    steps:
      colon_lists: {BAZEL_CXXOPTS: [-std=c++17, "@envgen.cxxflags@"]}
  - when: {envgen.ldflags: any}
    steps:
      colon_lists: {BAZEL_LINKOPTS: "@envgen.ldflags@"}
# Bazel downloads its rules for C++, so with no network this only starts it and its helper.
check: |
  touch WORKSPACE MODULE.bazel
  bazel --batch version >version
  "$HOME"/.cache/bazel/share/bazel/install/*/process-wrapper /bin/true
  expect_version "$(sed -n 's/^Build label: \([0-9.]*[0-9]\).*/\1/p' version)"
