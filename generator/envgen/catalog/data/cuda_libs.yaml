# The libraries that `cuda_libs` names. `check` is a header, then a library and a function in it.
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
nvjpeg:
  check: nvjpeg.h nvjpeg nvjpegGetProperty
  conda: {any: libnvjpeg-dev}
  nvidia: {"<=10": cuda-nvjpeg-dev-@release@, any: libnvjpeg-dev-@release@}
nvml:
  check: nvml.h
  conda: {any: cuda-nvml-dev}
  nvidia: {any: cuda-nvml-dev-@release@}
nvrtc:
  check: nvrtc.h nvrtc nvrtcVersion
  conda: {any: cuda-nvrtc-dev}
  nvidia: {any: cuda-nvrtc-dev-@release@}
nvtx:
  check: nvtx3/nvToolsExt.h
  conda: {any: cuda-nvtx-dev}
  nvidia: {any: cuda-nvtx-@release@}
