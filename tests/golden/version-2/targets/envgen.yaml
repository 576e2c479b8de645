name: cross
include:
  - {name: cross-arm, target: aarch64, packages: {target: [zlib1g-dev]}}
  - {name: cross-asan, compiler: clang-14, sanitizer: address}
