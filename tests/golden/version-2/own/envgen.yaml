name: own
components: [components]
matrix:
  compiler: [gcc, clang-14]
  zlib: [any, 1.3]
  std: 17
variants:
  sanitizer:
    plain: {}
    asan: {env: {CXXFLAGS: -fsanitize=address}}
include:
  - {name: own-bionic, base: ubuntu:18.04, compiler: clang-6, zlib: none, std: 14}
