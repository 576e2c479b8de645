# CUDA 10.0 from NVIDIA's repository, on the Ubuntu and gcc of its time, in both driver modes.
version: 1
name: cuda10
matrix:
  base: ubuntu:18.04
  compiler: gcc-7
  cuda: 10.0@nvidia
  python: any
  protobuf: any
  blas: openblas
exclude:
  - {base: any} # Only the named environments below.
include:
  - {name: cuda10-stub, driver: stub}
  - {name: cuda10-nostub, driver: host}
