# What the releases of NumPy and PyTorch broke. ../../causes.py explains the format.

numpy124-aliases:
  since: {numpy: "1.24"}
  removed: {members: {numpy: int float bool object str complex long unicode typeDict asscalar}}
  cause: NumPy no longer has np.{name}, from 1.24 at the latest.
  fix: Use Python's own type or a sized one, or take a newer release of the package that uses it.
numpy124-ragged:
  since: {numpy: "1.24"}
  messages: [The requested array has an inhomogeneous shape]
  cause: The rows of an array differ in length, which is an error from NumPy 1.24.
  fix: Make them equal, or pass dtype=object.
numpy2-abi:
  since: {numpy: "2"}
  rank: root
  messages:
    - numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header, got 88
    - A module that was compiled using NumPy 1.x cannot be run in
    - _ARRAY_API not found
  explains: (?i)numpy|_ARRAY_API|multiarray
  cause: An extension that was built against NumPy 1 is loaded with NumPy 2, whose ABI differs.
  fix: Build it again against NumPy 2, or take a newer release of it.
numpy-too-old:
  kind: too-old
  rank: root
  messages:
    - module compiled against {_:API|ABI} version {_:0x\w+} but this version of numpy is
    - numpy.ndarray size changed, may indicate binary incompatibility
  explains: (?i)numpy
  cause: An extension was built against a newer NumPy than the one that is installed.
  fix: Take a newer NumPy, or build the extension again with --no-build-isolation.
numpy2-removals:
  since: {numpy: "2"}
  removed:
    members:
      numpy: >-
        NaN Inf Infinity NINF PINF float_ complex_ string_ unicode_ product cumproduct alltrue
        sometrue round_ asfarray mat in1d trapz ComplexWarning VisibleDeprecationWarning
  messages: ["'np.{name:\\w+}' was removed in the NumPy 2.0 release"]
  cause: NumPy 2 removed np.{name}.
  fix: Use its successor, or take a newer release of the package that uses it.
numpy2-copy:
  since: {numpy: "2"}
  messages: [Unable to avoid copy while creating an array as requested]
  cause: In NumPy 2, copy=False forbids a copy, where it used to avoid one if it could.
  fix: Call np.asarray.
numpy2-c-api:
  since: {numpy: "2"}
  removed:
    members:
      _?PyArray_Descr: elsize subarray fields names alignment f
  cause: NumPy 2 took the field {name} out of PyArray_Descr.
  fix: Use PyDataType_ELSIZE and its like, or make the code again with Cython 3 or pybind11 2.12.
numpy-distutils:
  since: {python: "3.12"}
  removed: {modules: numpy\.distutils distutils\.msvccompiler}
  cause: numpy.distutils does not work with Python 3.12 or a current setuptools, which lack {name}.
  fix: Build with meson-python or scikit-build-core, or take a newer release of the package.

pytorch-thc:
  removed:
    headers: THC?/TH\w*\.c?u?h
    names: THCState_getCurrentStream THCudaCheck THCCeilDiv AT_CHECK
  cause: The extension is written for an old PyTorch. {name} has been gone since 1.11 or before.
  fix: Use ATen and c10, such as TORCH_CHECK, C10_CUDA_CHECK and at::cuda::getCurrentCUDAStream.
pytorch2-six:
  since: {pytorch: "2.0"}
  removed: {modules: torch\._six}
  cause: PyTorch 2.0 removed {name}.
  fix: Take `inf` from torch and use `str`, or take a newer release of the package that imports it.
pytorch26-dispatch:
  since: {pytorch: "2.6"}
  messages:
    - "error: {_:cannot convert|no suitable conversion function from} 'const at::DeprecatedTypeProperties' to 'c10::ScalarType'"
  cause: From PyTorch 2.6, the AT_DISPATCH macros no longer take a tensor's type().
  fix: Pass its scalar_type().
pytorch26-weights-only:
  since: {pytorch: "2.6"}
  messages: [Weights only load failed]
  cause: From PyTorch 2.6, torch.load reads only tensors and plain types by default.
  fix: Allow the classes with add_safe_globals, or pass weights_only=False for a file that you trust.
pytorch-extension-abi:
  messages:
    - "{library:[^\\s:]+}: undefined symbol: {_:_ZNK?(?:2at|3c10|5torch|6caffe2)}"
    - operator {library:torchvision}::nms does not exist
  cause: "{library} was built against another version or C++ ABI of PyTorch than the one installed."
  fix: Build it again with --no-build-isolation, or take its release for this `pytorch`.
pytorch-cuda-mismatch:
  messages:
    - The detected CUDA version ({have}) mismatches the version
  cause: nvcc is of CUDA {have}, and this PyTorch was built with another major version.
  fix: Set `cuda` to PyTorch's version, which the log names. The `pytorch` axis follows `cuda`.
pytorch-no-architectures:
  messages:
    - "arch_list[-1] += '+PTX'{_:[\\s~^]+}IndexError: list index out of range"
  cause: PyTorch takes its GPU architectures from the GPUs that it sees, and the build has none.
  fix: Set the `cuda_arch` axis, or TORCH_CUDA_ARCH_LIST.
  remedy: {matrix: {cuda_arch: "80"}}
pytorch-unknown-architecture:
  messages: ["Unknown CUDA arch ({arch:[^)]+}) or GPU not supported"]
  cause: This PyTorch is older than GPU architecture {arch}.
  fix: Choose a newer `pytorch`, or an older `cuda_arch` with +PTX.
pytorch-without-cuda:
  messages: [Torch not compiled with CUDA enabled]
  cause: The code asks for a GPU, and this PyTorch is the build for processors alone.
  fix: Add a `cuda` axis beside `pytorch`, and move what needs a GPU to `project.gpu_test`.
pytorch-mkl:
  messages: ["undefined symbol: iJIT_NotifyEvent"]
  cause: MKL 2024.1 dropped symbols that older conda builds of PyTorch need.
  fix: Add `mkl<2024.1` to `packages.conda`, or choose a newer `pytorch`.
pytorch-nvjitlink:
  messages: ["undefined symbol: __nvJitLink"]
  cause: An older libnvJitLink was loaded than the one that came with PyTorch's other CUDA libraries.
  fix: Take the system's CUDA off LD_LIBRARY_PATH, or set `cuda` to PyTorch's version.
