# What cannot work. A rule applies when an entry of `when` holds and `unless` does not. Facts come
# in the order in which the nearest working combinations are sought. `@cuda.gcc@` and its like are
# the traits in the components' files, and a rule does not apply to a release that lacks its trait.
# Weak evidence warns, and does not refuse. Whether a build exists is for the solvers to say.

nvcc-gcc:
  when: {gcc: ">@cuda.gcc@", cuda: any}
  reason: nvcc in CUDA @cuda@ works with gcc up to @cuda.gcc@, not @compiler@
  source: real compiles for the conda-forge releases; the limits in Spack and Nixpkgs for the others

nvcc-clang:
  when: {clang: ">@cuda.clang@", cuda: any}
  unless: {cuda_compiler: clang}
  reason: nvcc in CUDA @cuda@ works with clang up to @cuda.clang@, not @compiler@
  source: real compiles for the conda-forge releases; the limits in Spack and Nixpkgs for the others

nvcc-glibc:
  when:
    - {cuda: "<13", base.glibc: ">=2.41"}
    - {cuda: "<13.2", base.glibc: ">=2.42"}
  unless: {cuda.provider: apt}
  reason: >-
    CUDA @cuda@ declares cospi or rsqrt in a way that clashes with glibc @base.glibc@ in @base@
  source: >-
    real compiles of CUDA 12.4, 12.9 and 13.0 on Debian 13; reports to llama.cpp for glibc 2.42

nvcc-gcc-10.3:
  when: {gcc: "10.3", cuda: "11"}
  reason: gcc 10.3 crashes on <chrono> under nvcc
  source: gcc bug 100102, as reported to Kokkos and NCCL

nvcc-gcc-16:
  when: {gcc: "16", cuda: "13.4"}
  level: warn
  reason: nvcc 13.4 accepts gcc 16, but is reported to fail on its <string>
  source: one report, to CMSSW

nvcc-arch:
  when: {cuda_arch: ">0", cuda: any}
  unless: {cuda_arch: "@cuda.sm@"}
  reason: CUDA @cuda@ cannot compile for sm_@cuda_arch@; it has @cuda.sm@
  source: the tables in CUDA.jl, Spack and CMake

nvcc-std:
  when: {std.year: ">@cuda.std@", cuda: any}
  reason: nvcc in CUDA @cuda@ knows no C++ standard after that of @cuda.std@, so not C++@std@
  source: CMake's compiler modules

cuda-update:
  when: {cuda: "*.*.*"}
  level: warn
  reason: CUDA @cuda@ is taken as @cuda.major@.@cuda.minor@, at its newest update
  source: conda-forge numbers each of the toolkit's packages on its own

cccl-std:
  when: {std.year: "<2017", cuda: ">=13"}
  level: warn
  reason: Thrust, CUB and libcu++ in CUDA @cuda@ need C++17
  source: CCCL's support table

cublas-cmake:
  when: {cmake: "<3.12", cuda: ">=10"}
  level: warn
  reason: >-
    FindCUDA in CMake @cmake@ asks for cublas_device, which CUDA @cuda@ lacks, so it cannot link
    cuBLAS; set cmake to 3.14 or later
  source: CMake's FindCUDA module, which leaves it out from 3.12.2 on

cuda-arch-cmake:
  when: {cmake: "<3.20", cuda_arch: any}
  level: warn
  reason: CMake @cmake@ does not read CUDAARCHS, so pass the architectures as an option
  source: CMake's manual

cuda-arch-native:
  when: {cuda_arch: native, driver: stub}
  level: warn
  reason: with no GPU, cuda_arch native means the toolkit's default architecture
  source: CMake's manual

pytorch-cuda:
  when: {cuda: "!=@pytorch.cuda@", pytorch: any}
  unless: {cuda: none}
  level: warn
  reason: >-
    PyPI's PyTorch @pytorch@ is built with CUDA @pytorch.cuda@, and its extension builder refuses
    nvcc @cuda@
  source: the version check in PyTorch's cpp_extension module

pytorch-std:
  when: {std.year: "<@pytorch.std@", pytorch: any}
  reason: PyTorch @pytorch@ needs the C++ standard of @pytorch.std@ or a later one, not C++@std@
  source: PyTorch's CMake package

nvcc-pybind11:
  when: {cuda: ">=12.0,<=12.2", gcc: "12", pybind11: "<2.12"}
  level: warn
  reason: nvcc in CUDA @cuda@ with gcc 12 cannot parse pybind11 @pybind11@, so keep it out of .cu files
  source: reports to pybind11

compiler-std:
  when:
    - {std.year: ">@gcc.std@", gcc: any}
    - {std.year: ">@clang.std@", clang: any}
  reason: "@compiler@ has no mode for C++@std@"
  source: real compiles

cudnn-7:
  when: {cudnn: "<8", cuda_arch: ">=80"}
  level: warn
  reason: cuDNN 7 was built for CUDA 10, so it has no kernels for sm_80 or later
  source: cuDNN's support matrix

protobuf-std:
  when: {std.year: "<@protobuf.std@", protobuf: any}
  reason: protobuf @protobuf@ needs the C++ standard of @protobuf.std@ or a later one, not C++@std@
  source: protobuf's support policy

protobuf-nvcc:
  when: {protobuf: ">=6", cuda: "<11"}
  level: warn
  reason: the headers of protobuf @protobuf@ need C++17, so nvcc in CUDA @cuda@ cannot read them
  source: inferred from protobuf's support policy

opencv-std:
  when: {std.year: "<@opencv.std@", opencv: any}
  reason: OpenCV @opencv@ needs the C++ standard of @opencv.std@ or a later one, not C++@std@
  source: OpenCV's own configure check

pybind11-numpy2:
  when: {locked.pybind11: "<2.12", locked.numpy: ">=2"}
  reason: >-
    pybind11 @locked.pybind11@ silently gives wrong arrays with NumPy @locked.numpy@; ask for
    "numpy<2" under packages.pip, or for pybind11 2.12 or later
  source: a real build with pybind11 2.10
