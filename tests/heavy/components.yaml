# With the environments that the examples are tested in, these hold every component from each
# provider that needs no account and no repository beside Debian's, conda-forge and PyPI.
name: components
matrix:
  base: debian:12
exclude:
  - {base: any}
include:
  - {name: apt, blas: blis, mpi: mpich}
  - {name: debian-13, base: debian:13, compiler: clang-19, protobuf: any}
  - name: conda-openblas
    compiler: gcc-13
    cmake: 4.1
    blas: openblas
    mpi: openmpi
    opencv: any
    protobuf: any
    fftw: any
    googletest: any
  - {name: conda-mkl, compiler: gcc-13, blas: mkl, mpi: mpich, pytorch: any, pybind11: any}
  - {name: conda-blis, compiler: gcc-13, blas: blis, onednn: any}
  - {name: cuda-apt, base: debian:11, cuda: 11.2, cuda_libs: [cublas, cusolver, nvrtc, nvtx]}
  - name: cuda-conda
    cuda: 12.4
    driver: host
    cudnn: 8
    cuda_libs: [cccl, cublas, cufft, cupti, curand, cusolver, cusparse, npp, nvjpeg, nvml, nvrtc, nvtx]
  - {name: pip, python: any, pytorch: 1.13.1@pip}
