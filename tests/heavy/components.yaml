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
  - name: cuda-small-parts
    cuda: 12.8
    cuda_libs: [cufile, cuobjdump, nvfatbin, nvjitlink, nvjpeg-static, nvprune, nvptxcompiler, profiler-api]
  - {name: cudnn-7, base: debian:11, cuda: 11.2, cudnn: 7}
  - {name: pip, python: any, pytorch: 1.13.1@pip}
  - {name: nccl, cuda: 12.4, nccl: any, cutensor: any}
  - {name: clang-cuda, compiler: clang-16, cuda: 12.4, cuda_compiler: clang}
  - {name: clang-15, compiler: clang-15, sh: bash}
  - {name: icx, compiler: icx-2025, sanitizer: address}
  - {name: free-threaded, python: 3.13t, packages: {pip: [numpy]}}
  - {name: newest-python, python: 3.15}
  - {name: unlisted, glibc: 2.34}
  - {name: libcxx-conda, compiler: clang-18, stdlib: libc++, sanitizer: address+undefined}
  - {name: glibc-clang, compiler: clang-18, glibc: 2.28}
  - {name: armv7, target: armv7, python: any, blas: openblas, fftw: any, googletest: any}
  - {name: ppc64le, target: ppc64le, blas: blis, sanitizer: undefined}
  - {name: riscv64, target: riscv64}
  - {name: riscv64-libraries, base: debian:13, target: riscv64, protobuf: any}
  - {name: clang-aarch64, compiler: clang-14, target: aarch64, stdlib: libc++}
  - {name: clang-armv7, compiler: clang-14, target: armv7}
  - {name: clang-i686, compiler: clang-14, target: i686}
  - {name: clang-s390x, compiler: clang-14, target: s390x, protobuf: any}
