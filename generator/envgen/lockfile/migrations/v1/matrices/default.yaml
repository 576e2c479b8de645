# What `make build-matrix` builds: gcc and clang, both providers, and CUDA with the stub.
version: 1
name: default
matrix:
  base: debian:12
  compiler: [gcc-11, gcc-12, gcc-13, clang-14]
  cuda: [none, 12.4]
  protobuf: 3.21
exclude:
  - {compiler: [gcc-11, gcc-13], cuda: any}
include:
  - {name: default-opencv, compiler: gcc-12, cuda: none, opencv: any}
