# What the releases of CUDA and cuDNN removed, and their known troubles with host compilers.
# ../../causes.py explains the format.

cuda10-cublas-device:
  messages: [CUDA_cublas_device_LIBRARY]
  cause: CUDA 10 dropped cublas_device, and the FindCUDA of CMake before 3.12.2 still asks for it.
  fix: "Set `cmake: 3.14` or later under `matrix`, and renew any FindCUDA.cmake of the project's own."
  remedy: {matrix: {cmake: "3.31"}}
cuda12-textures:
  since: {cuda: "12.0"}
  removed:
    names: cuda(?:Bind|Unbind)(?:Texture|Surface)\w* textureReference surfaceReference
  messages: ["error: {name:texture|surface} is not a template"]
  cause: CUDA 12 removed texture and surface references, and so `{name}`.
  fix: Use texture objects, from cudaCreateTextureObject.
cuda12-device-synchronize:
  since: {cuda: "12.0"}
  messages:
    - calling a __host__ function('cudaDeviceSynchronize') from a
  cause: Device code calls cudaDeviceSynchronize, and cannot.
  alternatives:
    - CUDA is 12 or later, which removed it there
    - an older CUDA compiles it without -rdc=true
  cases: [{when: {cuda: ">=12"}, cause: CUDA 12 removed cudaDeviceSynchronize from device code.}]
  fix: Launch what must wait into the cudaStreamTailLaunch stream, and compile with -rdc=true.
cuda12-nvtx:
  kind: missing-library
  removed: {headers: nvToolsExt\w*\.h}
  messages:
    - "{_:cannot find -l|CUDA::|Failed to find |CUDA_}{name:nvToolsExt}"
  cause: >-
    NVTX's old library nvToolsExt, or its header, is not installed. From CUDA 12.9 the toolkit lacks
    it.
  fix: >-
    Include <nvtx3/nvToolsExt.h>, which needs no library, and link CUDA::nvtx3 in CMake. Or set
    `cuda` to 12.8 or older, with `cuda_libs: [nvtx]`.
  remedy: {matrix: {cuda: "12.8"}, cuda_libs: [nvtx]}
  cases:
    - when: {cuda: "<12.9"}
      cause: NVTX, which has nvToolsExt, is a part of the toolkit that is not installed.
      fix: >-
        Add `cuda_libs: [nvtx]` to envgen.yaml, or use the headers of NVTX 3, which need no library.
      remedy: {cuda_libs: [nvtx]}
cuda13-device-properties:
  since: {cuda: "13.0"}
  removed:
    members:
      cudaDeviceProp: >-
        clockRate memoryClockRate deviceOverlap computeMode kernelExecTimeoutEnabled
        maxTexture1DLinear singleToDoublePrecisionPerfRatio cooperativeMultiDeviceLaunch
  cause: CUDA 13 removed {name} from cudaDeviceProp.
  fix: Ask cudaDeviceGetAttribute for it.
cuda13-signatures:
  since: {cuda: "13.0"}
  messages:
    - "error: {_:(?![^\\n]*(?:undefined|declared|name a type|unknown type))[^\\n]*(?:CUctxCreateParams|cudaMemLocation)}"
    - "error: too few arguments to function {_:[^\\n]*cuCtxCreate_v4}"
    - "error: too few arguments in function call{_:\\n.*cuCtxCreate\\(}"
  cause: >-
    CUDA 13 changed the arguments of cuCtxCreate, which takes parameters, and of cudaMemAdvise and
    cudaMemPrefetchAsync, which take a cudaMemLocation.
  fix: Pass the new arguments where CUDA_VERSION is 13000 or more.
cuda13-standard:
  messages:
    - "#error …{_:CUB|Thrust|libcu\\+\\+|CCCL} requires at least C++{_: ?}17"
  cause: CUDA 13's Thrust, CUB and libcu++ need C++17, and the code is compiled as an older standard.
  fix: Raise the standard in the project's build files, or set `cuda` to 12.9 or older.
  remedy: {matrix: {cuda: "12.9"}}
cuda-atomic-add:
  messages: ["function 'atomicAdd(double *, double)' has already been defined"]
  cause: The project defines atomicAdd for double, which CUDA has from GPU architecture 60.
  fix: "Put the definition under `#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600`."
nvcc-intrinsics:
  messages:
    - "intrin.h({_:\\d+}): error"
  cause: This nvcc cannot read the host compiler's newer x86 intrinsics headers.
  fix: Keep <immintrin.h> out of .cu files, or choose an older `compiler` or a newer `cuda`.
nvcc-malloc-attribute:
  messages: ["error: attribute '__malloc__' does not take arguments"]
  cause: This nvcc is too old to read the headers of glibc 2.34 and later with gcc 11 or later.
  fix: Set `compiler` to gcc-10, or `cuda` to 11.7 or later.
  remedy: {matrix: {compiler: gcc-10}}
nvcc-pybind11:
  messages:
    - "pybind11/{_:(?:detail/\\.\\./)?}cast.h:{_:[\\d:]+} error: expected template-name before"
  cause: >-
    This nvcc misreads a template in pybind11 before 2.12, as CUDA 11.7 and 12.1 do with gcc 12.
  fix: Take pybind11 2.12 or later, or set `compiler` to gcc-11, or choose a newer `cuda`.
  remedy: {matrix: {compiler: gcc-11}}
nvcc-standard:
  messages: ["Value '{std:c\\+\\+\\w+}' is not defined for option 'std'"]
  cause: This nvcc is too old for {std}. C++17 needs CUDA 11, and C++20 needs CUDA 12.
  fix: Choose a newer `cuda`, or a lower `std`.
nvcc-unknown-option:
  messages: ["nvcc fatal : Unknown option '{flag}'"]
  cause: nvcc does not know the option {flag}.
  alternatives:
    - clause: it is the host compiler's
      shown_by: ["Unknown option '{_:-?(?:f(?:PI[CE]|pic|openmp|no-|visibility|stack|fast-math|permissive)|W[a-z]|m(?:arch|tune|avx|sse|fma|f16c)|pthread|pipe|rdynamic)}"]
    - it is a newer nvcc's
  fix: Pass a host compiler's option through -Xcompiler, or only to C and C++ files.
cuda-no-kernel-image:
  rank: root
  messages: ["{_:no kernel image is available for execution|CUDA_ERROR_NO_BINARY_FOR_GPU|cudaErrorNoKernelImageForDevice}"]
  cause: The program, or a library such as PyTorch, was not compiled for this GPU's architecture.
  fix: Add the GPU's architecture to `cuda_arch`, or take a build of the library that has it.
cuda-ptx-too-new:
  rank: root
  messages:
    - "{_:PTX was compiled with an unsupported toolchain|CUDA_ERROR_UNSUPPORTED_PTX_VERSION|cudaErrorUnsupportedPtxVersion}"
    - ptxas application ptx input, …Unsupported .version
  cause: >-
    The driver, or the library that compiles PTX as the program runs, is older than the CUDA that
    made this PTX.
  fix: >-
    Update the driver, choose an older `cuda`, or add the GPU's own architecture to `cuda_arch`. If
    nvJitLink compiles it, take one as new as the toolkit.
cuda13-cccl-headers:
  since: {cuda: "13.0"}
  messages: ["fatal error: {_:.?}{name:(?:thrust|cub|cuda/std|nv)/[\\w./]+|cuda/[a-z_]+}{_:: No such file|. file not found}"]
  with: ["{_:cuda-13\\.|NVIDIA 13\\.|release 13\\.|version .13\\.|cu13\\d|cuda/13\\.}"]
  cause: CUDA 13 moved CCCL's headers, such as <{name}>, to include/cccl, where only nvcc looks.
  fix: Link CCCL::CCCL in CMake, or add that directory to the host compiler's include path.
cuda-graph-signatures:
  messages:
    - "error: …{_:too few arguments|incompatible with parameter|cannot convert}…{name:cudaGraphEdgeData|cudaStreamGetCaptureInfo|cudaGraphAddDependencies}"
  since: {cuda: "13.0"}
  cause: CUDA 13 added an argument of type cudaGraphEdgeData to the graph functions ({name}).
  fix: Pass nullptr for it where CUDART_VERSION is 13000 or more.
cuda-samples-headers:
  kind: missing-library
  removed: {headers: 'helper_(?:cuda|functions|math|timer|string|image)\.h'}
  remedy:
    packages: {apt: [nvidia-cuda-samples]}
    env: {CPATH: /usr/share/doc/nvidia-cuda-toolkit/examples/Common}
  cause: >-
    {name} belongs to CUDA's samples, which are not on the include path. The toolkit has held none
    since 11.6.
  fix: >-
    Add nvidia-cuda-samples to `packages.apt`, and set CPATH under `env` to
    /usr/share/doc/nvidia-cuda-toolkit/examples/Common. Elsewhere, fetch NVIDIA's cuda-samples, and
    add its Common directory to the include path.
cuda-sdk-headers:
  kind: missing-library
  removed: {headers: 'cutil(?:_inline|_math)?\.h'}
  cause: "{name} belonged to the samples of CUDA 4 and before, and no later release has it."
  fix: Use helper_cuda.h and helper_math.h, which replaced it in CUDA's samples.
cuda-flag-missing:
  messages:
    - "{_:error: __host__ or __device__ annotation on lambda requires} {flag:--[\\w-]+}"
    - "error: calling a constexpr __host__ function…experimental flag '{flag:--expt-relaxed-constexpr}'"
  cause: The code needs nvcc's option {flag}, which the build does not pass.
  fix: Add it to the project's CUDA flags, or to NVCC_APPEND_FLAGS under `env`.
cudnn8-version-header:
  since: {cudnn: "8.0"}
  messages: ["{_:Found cuDNN: v\\?|Found cuDNN: ver\\. \\?\\?\\?|Could NOT find CUDNN: Found unsuitable version .(?:\\.\\.|\\?).}"]
  cause: >-
    cuDNN 8 moved its version from cudnn.h to cudnn_version.h, where the project's FindCUDNN does
    not look.
  fix: Have it read cudnn_version.h.
cuda-npp-split:
  messages: ["CUDA_{name:nppi|nppicom}_LIBRARY"]
  cause: >-
    CUDA no longer has the library {name}, which an old FindCUDA asks for. 9 split nppi, and 11
    removed nppicom.
  fix: Choose a newer `cmake`, and renew any FindCUDA.cmake of the project's own.
cuda12-device-lambda:
  since: {cuda: "12.0"}
  messages: [Attempt to use an extended __device__ lambda in a context that requires querying its return type]
  cause: >-
    From CUDA 12, Thrust and libcu++ refuse a __device__ lambda whose return type the host must
    know.
  fix: Make it __host__ __device__, or wrap it in cuda::proclaim_return_type.
cuda13-template-stubs:
  since: {cuda: "13.0"}
  messages: ["error…-static-global-template-stub"]
  cause: From CUDA 13, a __global__ template must be defined in the file that launches it.
  fix: Define it there, or pass -static-global-template-stub=false to nvcc.
nvcc-lacks-native:
  kind: too-old
  before: {cuda: "11.6"}
  messages: ["Value '{name:native|all|all-major}' is not defined for option 'gpu-"]
  cause: This nvcc is too old for -arch={name}.
  fix: Name the architectures, as `cuda_arch` does.
nvcc-stray-argument:
  messages:
    - "nvcc fatal : {_:A single input file is required|Don.t know what to do with}"
    - "error: unrecognized command{_:[ -]}line option '-W{_:[pla]}'"
  cause: nvcc has taken a stray word of its command for an input file or an option.
  alternatives:
    - it was given the host compiler's flags, and splits -Xcompiler's value at each comma
    - a variable is empty, or a path has a space
  fix: >-
    Give the host compiler's flags only to C and C++ files, as with $<COMPILE_LANGUAGE:CXX>, or
    quote them for -Xcompiler. Read the command for a word that stands alone.
nvcc-option-twice:
  messages: ["nvcc fatal : redefinition of argument '{name}'"]
  cause: nvcc is given its option {name} twice.
  fix: Drop one. Check NVCC_PREPEND_FLAGS and the project's CUDA flags.
cmake-unknown-architecture-name:
  messages: ["Unknown CUDA Architecture Name {arch} in CUDA_SELECT_NVCC_ARCH_FLAGS"]
  cause: >-
    The select_compute_arch.cmake of CMake or PyTorch is too old to know GPU architecture {arch}.
  fix: Take it out of `cuda_arch` or TORCH_CUDA_ARCH_LIST, or choose a newer `pytorch` or `cmake`.
cuda-image-invalid:
  messages: ["{_:device kernel image is invalid|CUDA_ERROR_INVALID_IMAGE}"]
  cause: >-
    The driver cannot load the kernel, which was built by a newer CUDA than it supports, or for
    another GPU.
  fix: Update the driver, or build with an older `cuda` for this GPU's `cuda_arch`.
cuda-launch-resources:
  messages: [too many resources requested for launch]
  cause: The kernel needs more registers for a block than this GPU has.
  fix: Launch fewer threads in a block, or limit it with __launch_bounds__.
