# For Bazel builds that must run on processors without AVX, and must not depend on MKL.
version: 1
name: larq-compute-engine
matrix:
  base: debian:12
  compiler: [gcc-12, clang-14]
  cpu: x86-64-v2
  python: any
  bazel: 6
packages:
  pip: [numpy]
forbid: ["*mkl*"]
