version: 1
name: reference
matrix:
  base: debian:12
  compiler: [gcc-11, gcc-12, clang-14, clang-16]
  opencv: [none, any]
  blas: [openblas, blis]
  protobuf: any
  provider: apt
