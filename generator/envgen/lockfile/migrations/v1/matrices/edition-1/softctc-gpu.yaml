# For CUDA and OpenCL kernels behind pybind11, on Pascal and later GPUs.
version: 1
name: softctc-gpu
matrix:
  base: debian:12
  compiler: gcc-11
  cuda: [11.8, 12.0]
  cuda_arch: 61;70;75;80;86
  cmake: 3.25
  python: 3.10
  pybind11: any
  opencl: [none, pocl]
include:
  - {name: softctc-gpu-cuda-11.2, base: debian:11, compiler: gcc-10, cuda: 11.2}
  # PyPI's PyTorch 1.13.1 is built with CUDA 11.
  - {name: softctc-gpu-pytorch, cuda: 11.8, pytorch: 1.13.1, cudnn: 8}
  - {name: softctc-gpu-pytorch-pocl, cuda: 11.8, pytorch: 1.13.1, cudnn: 8, opencl: pocl}
packages:
  pip: [numpy]
