# The libraries that `cuda_libs` names. `check` is a header, then a library and a function in it.
# A part that is a program has `program` instead. `with` names other parts that it needs.
# `stub` stands in for a library of the driver's, and the loader finds it as it does libcuda's.
# Packages go by CUDA's version, and the first pattern that matches holds. @release@ is like 12-4.
cublas:
  check: cublas_v2.h cublas cublasCreate_v2
  conda: {any: libcublas-dev}
  nvidia:
    "<=10.0": cuda-cublas-dev-@release@
    "10.1": [libcublas-dev=10.2.1.243-1, libcublas10=10.2.1.243-1]
    "10.2": [libcublas-dev=10.2.2.89-1, libcublas10=10.2.2.89-1]
    any: libcublas-dev-@release@
cccl:
  check: thrust/version.h
  conda: {any: cuda-cccl}
  nvidia: {">=11.4": cuda-cccl-@release@, "11.3": cuda-thrust-@release@}
cufft:
  check: cufft.h cufft cufftGetVersion
  conda: {any: libcufft-dev}
  nvidia: {"<=10": cuda-cufft-dev-@release@, any: libcufft-dev-@release@}
cufile:
  check: cufile.h cufile cuFileDriverOpen
  conda: {any: libcufile-dev}
  nvidia: {any: libcufile-dev-@release@}
cuobjdump:
  program: cuobjdump
  conda: {any: [cuda-cuobjdump, cuda-nvdisasm]}
  nvidia: {any: [cuda-cuobjdump-@release@, cuda-nvdisasm-@release@]}
cupti:
  check: cupti_version.h cupti cuptiGetVersion
  conda: {any: cuda-cupti-dev}
  nvidia: {"<10.2": cuda-cupti-@release@, any: cuda-cupti-dev-@release@}
curand:
  check: curand.h curand curandGetVersion
  conda: {any: libcurand-dev}
  nvidia: {"<=10": cuda-curand-dev-@release@, any: libcurand-dev-@release@}
cusolver:
  check: cusolverDn.h cusolver cusolverDnCreate
  conda: {any: [libcusolver-dev, libcublas-dev, libcusparse-dev]}
  nvidia:
    "<=10.0": [cuda-cusolver-dev-@release@, cuda-cusparse-dev-@release@, cuda-cublas-dev-@release@]
    "10.1": [cuda-cusolver-dev-@release@, cuda-cusparse-dev-@release@,
             libcublas-dev=10.2.1.243-1, libcublas10=10.2.1.243-1]
    "10.2": [cuda-cusolver-dev-@release@, cuda-cusparse-dev-@release@,
             libcublas-dev=10.2.2.89-1, libcublas10=10.2.2.89-1]
    any: [libcusolver-dev-@release@, libcusparse-dev-@release@, libcublas-dev-@release@]
cusparse:
  check: cusparse.h cusparse cusparseCreate
  conda: {any: libcusparse-dev}
  nvidia: {"<=10": cuda-cusparse-dev-@release@, any: libcusparse-dev-@release@}
npp:
  check: nppcore.h nppc nppGetLibVersion
  conda: {any: libnpp-dev}
  nvidia: {"<=10": cuda-npp-dev-@release@, any: libnpp-dev-@release@}
nvfatbin:
  check: nvFatbin.h nvfatbin nvFatbinCreate
  conda: {any: libnvfatbin-dev}
  nvidia: {any: libnvfatbin-dev-@release@}
nvjitlink:
  check: nvJitLink.h nvJitLink
  conda: {any: libnvjitlink-dev}
  nvidia: {any: libnvjitlink-dev-@release@}
nvjpeg:
  check: nvjpeg.h nvjpeg nvjpegGetProperty
  conda: {any: libnvjpeg-dev}
  nvidia: {"<=10": cuda-nvjpeg-dev-@release@, any: libnvjpeg-dev-@release@}
nvml:
  check: nvml.h
  stub: libnvidia-ml.so
  conda: {any: cuda-nvml-dev}
  nvidia: {any: cuda-nvml-dev-@release@}
nvprune:
  program: nvprune
  conda: {any: cuda-nvprune}
  nvidia: {any: cuda-nvprune-@release@}
nvptxcompiler:
  check: nvPTXCompiler.h nvptxcompiler_static
  conda: {">=12.9": libnvptxcompiler-dev}
  nvidia: {">=13": libnvptxcompiler-@release@}
nvrtc:
  check: nvrtc.h nvrtc nvrtcVersion
  conda: {any: cuda-nvrtc-dev}
  nvidia: {any: cuda-nvrtc-dev-@release@}
nvtx:
  check: nvtx3/nvToolsExt.h
  conda: {any: cuda-nvtx-dev}
  nvidia: {any: cuda-nvtx-@release@}
profiler-api:
  check: cuda_profiler_api.h
  conda: {any: cuda-profiler-api}
  nvidia: {">=11.8": cuda-profiler-api-@release@, "11": cuda-nvprof-@release@}

# conda-forge keeps the static libraries apart. NVIDIA's packages above have them.
cublas-static: {with: cublas, check: cublas_v2.h cublas_static, conda: {any: libcublas-static}}
cufft-static: {with: cufft, check: cufft.h cufft_static, conda: {any: libcufft-static}}
curand-static: {with: curand, check: curand.h curand_static, conda: {any: libcurand-static}}
cusolver-static:
  with: [cusolver, cublas-static, cusparse-static]
  check: cusolverDn.h cusolver_static
  conda: {any: libcusolver-static}
cusparse-static:
  with: cusparse
  check: cusparse.h cusparse_static
  conda: {any: libcusparse-static}
npp-static: {with: npp, check: nppcore.h nppc_static, conda: {any: libnpp-static}}
nvjpeg-static: {with: nvjpeg, check: nvjpeg.h nvjpeg_static, conda: {any: libnvjpeg-static}}
nvrtc-static: {with: nvrtc, check: nvrtc.h nvrtc_static, conda: {any: cuda-nvrtc-static}}
