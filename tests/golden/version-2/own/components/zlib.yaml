version: 1
summary: A library of the project's own
providers:
  apt:
    packages: [zlib1g-dev]
    cases:
      - when: {envgen.edition: ">=2"}
        packages: [libminizip-dev]
  source:
    versions:
      1.3: {url: vendor/zlib.tar.gz, sha256: abababababababababababababababababababababababababababababababab}
    setup: [make install]
env: {ZLIB_FOR: "@compiler@ @target@"}
files:
  /usr/local/bin/zlib-flags: |
    #!/bin/sh
    echo -lz
check: expect_version "$(zlib-version)"
rules:
  zlib-clang: {since: 2, when: {zlib: any, clang: any}, reason: It is not tried there}
