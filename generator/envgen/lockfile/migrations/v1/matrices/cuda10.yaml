# CUDA 10.0 from NVIDIA's repository, on the Ubuntu and gcc of its time, in both driver modes.
version: 1
name: cuda10
matrix:
  base: ubuntu:18.04
  compiler: gcc-7
  cuda: 10.0@nvidia
  cmake: 3.31 # Ubuntu's 3.10 cannot link CUDA 10's cuBLAS, and has no FindCUDAToolkit
  python: any
  protobuf: any
  blas: openblas
select: include
include:
  - {name: cuda10-stub, driver: stub}
  - {name: cuda10-nostub, driver: host}
