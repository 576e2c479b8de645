# A sweep of gcc and clang, old to new, with protobuf and Python.
version: 1
name: onnxruntime
matrix:
  base: debian:12
  compiler: [gcc-8, gcc-10, gcc-12, gcc-14, gcc-15, clang-9, clang-12, clang-14, clang-19, clang-22]
  python: 3.11
  protobuf: 3.21
