summary: Bazel, with a Java runtime of its own
kind: tool
providers:
  conda:
    versions: [4.2, 5.4, 6.0, 6.5, 6.6, 7.3, 7.4, 7.5, 7.6, 7.7, 8.7, 9.0]
    default: 7
    prefix: /opt/bazel
    packages: [bazel@pin@]
    files:
      /usr/local/bin/bazel: |
        #!/bin/sh
        export JAVA_HOME="${JAVA_HOME:-/opt/bazel/lib/jvm}"
        exec /opt/bazel/bin/bazel "$@"
check: |
  expect_version "$(bazel --version | grep -oE '[0-9]+(\.[0-9]+)+')"
