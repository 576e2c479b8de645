# For a compiler of neural network graphs from 2019: protobuf, OpenBLAS and ONNX, with and without
# CUDA and OpenCV.
version: 1
name: chainer-compiler
matrix:
  base: debian:11
  compiler: gcc-10
  cuda: [none, 11.2]
  driver: [stub, host]
  cudnn: 8
  python: 3.8 # the last whose syntax trees gast 0.3.2 knows
  protobuf: any
  opencv: [none, any]
  blas: openblas
include:
  - &cuda10
    name: chainer-compiler-cuda10-stub
    base: ubuntu:18.04
    compiler: gcc-7
    cuda: 10.0@nvidia
    driver: stub
    cudnn: 7
    cmake: 3.18 # FindCUDA knows CUDA 10's cuBLAS from 3.12.2 on
  - {<<: *cuda10, name: chainer-compiler-cuda10-nostub, driver: host}
cuda_libs: [cublas, cusolver, nvrtc, nvtx]
packages:
  pip: [gast==0.3.2, numpy, onnx, packaging, pytest]
