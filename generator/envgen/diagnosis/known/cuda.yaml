# CUDA. ../causes.py explains the format.

nvcc-gcc-too-new:
  remedy: {matrix: {compiler: "gcc-{limit}"}}
  rank: root
  messages:
    - unsupported GNU version! gcc versions later than {limit} are not supported
  cause: The host's gcc is newer than this nvcc supports, which is gcc {limit} at most.
  fix: >-
    Set `compiler` to gcc-{limit} or older, or choose a newer `cuda`. nvcc's
    -allow-unsupported-compiler only leads to other errors.
nvcc-gcc-unsupported:
  rank: root
  messages: ["unsupported GNU version! gcc {first:[\\d.]+} and up are not supported"]
  cause: The host's gcc is newer than this nvcc supports, which is below gcc {first}.
  fix: Choose an older `compiler`, or a newer `cuda`.
nvcc-clang-too-new:
  rank: root
  messages:
    - unsupported clang version! clang version must be less than {limit:\d+}
  cause: The host's clang is not one that this nvcc supports, which is below clang {limit}.
  fix: Set `compiler` to a clang older than clang-{limit}, or choose a newer `cuda`.
nvcc-host-compiler-unsupported:
  rank: root
  messages:
    - unsupported Microsoft {name:Visual Studio} version
    - of the host compiler ('{name:[\w ]+}') is not supported
  cause: This nvcc does not support the installed version of its host compiler, {name}.
  fix: Point -ccbin at a version that it supports, or take another CUDA.
nvcc-float32:
  rank: root
  remedy: {matrix: {compiler: gcc-12}}
  messages:
    - "error: identifier '_Float{_:32|64|128}{_:x?}' is undefined"
  cause: This nvcc does not know the _Float types in glibc's headers.
  alternatives:
    - clause: gcc is 13 or later, which is too new for it
      shown_by: ["{_:/c\\+\\+/|identification is GNU }1{_:[3-9]\\b}"]
    - glibc is too new for it
  fix: >-
    Set `compiler` to gcc-12, or `cuda` to 12.4 or later. With an older gcc, it is glibc that is too
    new, so choose a newer `cuda` or an older `base`.
cuda-arch-too-old:
  remedy: {project: {force_cuda_arch: "true"}}
  messages:
    - Unsupported gpu architecture '{_:compute|sm}_{arch:[12]\d|3[02]}'
    - Value '{_:compute|sm}_{arch:[12]\d|3[02]}' is not defined for option 'gpu-
  cause: This CUDA no longer supports GPU architecture {arch}, which is too old for it.
  fix: >-
    Drop {arch} from `cuda_arch` or from the project's own list, or set
    `project.force_cuda_arch`. CUDA 9 removed 20, and 11 removed 30 and 32.
cuda-arch-kepler:
  remedy: {matrix: {cuda: "11.8"}}
  messages:
    - Unsupported gpu architecture '{_:compute|sm}_{arch:3[57]}'
    - Value '{_:compute|sm}_{arch:3[57]}' is not defined for option 'gpu-
  cause: The build asks for GPU architecture {arch}, which CUDA 12 removed.
  fix: Drop {arch} from `cuda_arch` or from the project's own list, or set `cuda` to 11.8.
cuda-arch-too-new:
  remedy: {matrix: {cuda: "12.9"}}
  messages:
    - Unsupported gpu architecture '{_:compute|sm}_{arch:75|(?!101)(?:[89]|1\d)\d[af]?}'
    - Value '{_:compute|sm}_{arch:75|(?!101)(?:[89]|1\d)\d[af]?}' is not defined for option 'gpu-
  cause: GPU architecture {arch} is newer than this CUDA toolkit.
  fix: >-
    Choose a newer `cuda` (80 needs 11.0, 86 needs 11.1, 89 and 90 need 11.8, 100 and 120 need
    12.8), or set `cuda_arch` to an architecture that this one knows.
cuda-arch-native:
  rank: root
  messages:
    - CUDA_ARCHITECTURES is set to 'native', but no {_:(?:NVIDIA\s+)?}GPU was detected
    - Unsupported gpu architecture 'compute_{_:native|}'
  cause: The CUDA architecture is `native` or empty.
  alternatives:
    - clause: the build has no GPU to detect it from
      shown_by: [GPU was detected]
    - clause: this CMake is too old to know `native`
      shown_by: [compute_native]
  fix: >-
    Name the architectures with the `cuda_arch` axis, and let the project keep a
    CMAKE_CUDA_ARCHITECTURES that is already set. Or attach a GPU with `--gpus`, with CMake 3.24 or
    later.
  cases: [{when: {cuda: any}, remedy: {project: {force_cuda_arch: "true"}}}]
nvcc-std-function:
  remedy: {matrix: {compiler: gcc-10}}
  messages:
    - "std_function.h:… error: parameter packs not expanded with"
  cause: This nvcc, an early one of CUDA 11, mishandles std::function in gcc 11's libstdc++.
  fix: Set `compiler` to gcc-10, or `cuda` to 11.7 or later.
nvcc-tuple:
  messages: ["/c++/6{_:[\\d.]*}/tuple:… error: {_:mismatched argument pack lengths|parameter packs not expanded}"]
  cause: The nvcc of CUDA 8 or 9 mishandles <tuple> in gcc 6's libstdc++.
  fix: Use gcc 5 as the host compiler, or choose a newer `cuda`.
nvcc-glibc-cospi:
  messages:
    - exception specification is incompatible with that of previous function '{name:(?:cospi|sinpi)f?}'
  cause: glibc 2.41 and later declare {name}, and CUDA before 13.0 declares it differently.
  fix: >-
    Choose a `base` with an older glibc, such as debian:12, or `cuda` 13.0 or later. Changing the
    compiler does not help, short of patching crt/math_functions.h.
  remedy: {matrix: {base: "debian:12"}}
nvcc-glibc-rsqrt:
  messages:
    - exception specification is incompatible with that of previous function '{name:rsqrtf?}'
  cause: glibc 2.42 and later declare {name}, and this CUDA's headers declare it differently.
  fix: >-
    Choose a `base` with an older glibc, such as debian:12, or add `noexcept` to its declarations
    in crt/math_functions.h. Changing the compiler does not help.
  remedy: {matrix: {base: "debian:12"}}
cuda-driver-not-linked:
  remedy: {matrix: {driver: stub}}
  rank: root
  warning: true
  messages:
    - libcuda.so.1, needed by {library}, not found
  cause: "{library} needs the driver's libcuda.so.1, and no driver is there during a build."
  fix: >-
    Set `driver: stub`, which gives the stub that name. Elsewhere, symlink libcuda.so.1 to the
    stub and pass its directory to the linker with -rpath-link.
cuda-stub-loaded:
  kind: needs-gpu
  rank: root
  survivable: true
  messages:
    - CUDA driver is a stub library
    - "{_:\\b(?:CUDA_ERROR_STUB_LIBRARY|cudaErrorStubLibrary)}"
    - "{_:(?i:\\bcuda ?(?:runtime |driver )?(?:error|failure)(?: code)?)[: =#(]+34\\b}"
    # The stub cannot name its own code, which is 34, or -1 in CUDA 10.
    - "{_:(?i:\\bcuda)}…{_:(?i:\\b(?:code|status)) ?[:=]? ?34\\b}"
    - "[{_:34|-1}] Call to cuInit results in"
    - "{_:\\b}cuInit{_:(?:\\(0\\))?(?: failed| returned)?(?: with)?(?: error| code)*[: =]+(?:UNKNOWN ERROR \\(|CUresult\\()?(?:34|-1)\\b}"
  cause: The program loaded CUDA's stub library in place of a real driver.
  fix: >-
    Move what needs a GPU to `project.gpu_test` and run with `--gpus`. If a GPU is attached, take
    the stubs directory off LD_LIBRARY_PATH and the run path.
cuda-no-gpu:
  kind: needs-gpu
  rank: root
  survivable: true
  messages:
    - CUDA driver version is insufficient for CUDA runtime version
    - no CUDA-capable device is detected
    - Found no NVIDIA driver on your system
    - "{_:libcuda\\.so(?:\\.1)?|libnvidia-ml\\.so\\.1}: cannot open shared object file"
    - "{_:\\b(?:cudaErrorNoDevice|cudaErrorInsufficientDriver|CUDA_ERROR_NO_DEVICE)\\b}"
    - "{_:(?i:\\b(?:cuda ?(?:runtime |driver )?(?:error|failure)(?: code)?|(?:cudaGetDeviceCount|cuInit)(?:\\(0?\\))? (?:returned|failed with)(?: error)?))[: =#(]+(?:35|100)\\b}"
    - "{_:(?i:\\bcuda)}…{_:(?i:\\b(?:code|status)) ?[:=]? ?(?:35|100)\\b}"
    - No CUDA GPUs are available
    - Attempting to deserialize object on a CUDA device but
    - CUDA driver library cannot be found
    - "Unknown backend{_::?} {_:.?(?:gpu|cuda)\\b}"
    - "{_:Unable to initialize backend|Backend} 'cuda'…{_:No visible GPU devices|is not in the list of known backends}"
    - "{_:NVML Shared Library Not Found|NVMLError_DriverNotLoaded|NVML_ERROR_DRIVER_NOT_LOADED}"
    - couldn't communicate with the NVIDIA driver
    - 0 active drivers ([])
  cause: The program finds no GPU that it can use.
  alternatives:
    - clause: the driver shows it none, as when none is passed into the container or all are hidden
      shown_by: ["{_:no CUDA-capable device|cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|No CUDA GPUs are}"]
    - clause: the NVIDIA driver is absent, or older than this CUDA
      shown_by: ["{_:driver version is insufficient|cudaErrorInsufficientDriver}"]
    - clause: the driver's library is not installed, not passed into the container, or not on the path
      shown_by: ["{_:libcuda\\.so(?:\\.1)?|libnvidia-ml\\.so\\.1}: cannot open", Found no NVIDIA driver]
    - clause: the framework is installed without its CUDA plugin
      shown_by: [CUDA-enabled jaxlib is not installed]
  fix: >-
    Attach the GPU with `--gpus`, and move what needs one to `project.gpu_test`. If it still fails,
    update the driver or choose an older `cuda`, and check CUDA_VISIBLE_DEVICES. JAX also needs its
    CUDA plugin.
cuda-out-of-memory:
  messages: ["CUDA {_:(?:error: )?}out of memory"]
  cause: The GPU ran out of memory.
  fix: Give the test less data, or run one test at a time on each GPU.
cmake-lacks-cuda-toolkit:
  remedy: {matrix: {cmake: "3.31"}}
  messages: ["By not providing 'FindCUDAToolkit.cmake'"]
  cause: This CMake is older than 3.17, which brought FindCUDAToolkit.
  fix: "Set `cmake: 3.17` or later under `matrix` in envgen.yaml."
cuda-missing:
  remedy: {matrix: {cuda: "12.4"}}
  messages:
    - No CMAKE_CUDA_COMPILER could be found
    - Failed to find nvcc
    - Could not find {_:`?}nvcc
    - Specify CUDA_TOOLKIT_ROOT_DIR
    - CUDA_HOME environment variable is not set
  cause: The project needs the CUDA toolkit, and does not find its nvcc.
  alternatives:
    - the toolkit is not installed, or only its runtime is
    - nvcc is not on PATH or under CUDA_HOME
  fix: >-
    Add a version such as `cuda: 12.4` under `matrix` in envgen.yaml. Elsewhere, use an image that
    has nvcc, such as a devel one, and set CUDA_HOME or CUDACXX. PyTorch's build for processors
    alone ignores CUDA_HOME.
  cases:
    - when: {cuda: any}
      cause: A CUDA toolkit is installed, and the build does not find its nvcc.
      fix: Put nvcc on PATH, or name it in CUDACXX, CUDA_HOME or the project's own variable.
      remedy: null
cuda-arch-unknown:
  remedy: {matrix: {cuda: "12.9"}}
  messages:
    - Unsupported gpu architecture '{_:compute|sm}_{arch:[56]\d|7[02]}'
    - Value '{_:compute|sm}_{arch:[56]\d|7[02]}' is not defined for option 'gpu-
  cause: This CUDA does not know GPU architecture {arch}.
  alternatives:
    - it is CUDA 13 or later, which removed all below 75
    - clause: it is older than that architecture
      ruled_out_by:  # only toolkits before 10 lack one below 75, and they refuse gcc from 8
        - "identification is GNU {_:(?:9|1\\d)\\.}"
  fix: Drop {arch} from `cuda_arch` or from the project's own list, or set `cuda` to 12.9.
  cases:
    - when: {cuda: ">=13"}
      cause: CUDA 13 no longer supports GPU architecture {arch}.
      remedy: {matrix: {cuda: "12.9"}}
    - when: {cuda: "<13"}
      cause: GPU architecture {arch} is newer than this CUDA toolkit.
      fix: Choose a newer `cuda`.
cuda-arch-renamed:
  remedy: {matrix: {cuda: "12.9"}}
  messages:
    - Unsupported gpu architecture '{_:compute|sm}_{arch:101[af]?}'
    - Value '{_:compute|sm}_{arch:101[af]?}' is not defined for option 'gpu-
  cause: Only CUDA 12.8 and 12.9 know GPU architecture {arch}, and this is another version.
  fix: Drop it from `cuda_arch` or from the project's own list, or set `cuda` to 12.9.
