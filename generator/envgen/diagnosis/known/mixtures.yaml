# Parts of two toolchains, or of two versions of a library, in one build or process. ../causes.py
# explains the format.

conda-linker:
  rank: root
  messages:
    - "compiler_compat/ld: {_:[^\\n]*}{_:\\.so[.\\d]*: undefined reference|unrecognized|file not recognized|cannot find (?:/|-l(?:c|m|pthread)\\b)|unknown type|unable to initialize}"
  cause: >-
    conda's Python makes the system's compiler link with conda's compiler_compat/ld, which neither
    searches the system's library directories nor matches its tools.
  fix: >-
    Set CC=gcc and LDSHARED="gcc -shared", remove compiler_compat/ld, or use conda's own compiler.
indirect-library-missing:
  kind: missing-library
  messages: ["{user:[\\w+.-]+\\.so[.\\d]*}: {_:(?:error: )?}undefined reference to"]
  with: ["warning: {name:(?!libcuda\\.so)lib[\\w+.-]+}, needed by {_:\\S+}, not found"]
  cause: >-
    {user} depends on libraries that the linker does not find, such as {name}. They are not
    installed, or lie outside its search path, as the system's do for conda's linker.
  fix: >-
    Install {name}, or give its directory with -Wl,-rpath-link. Take compiler and libraries from one
    `provider`.
lto-archive:
  messages: ["{_:undefined reference to|error: undefined symbol:|archive has no index}"]
  with: [plugin needed to handle lto object]
  cause: >-
    An archive of LTO objects was made or read without the compiler's plugin, so the linker does not
    see its symbols.
  fix: >-
    Use gcc-ar and gcc-ranlib (llvm-ar for clang), through AR and RANLIB or CMAKE_AR, or drop -flto.
llvm-bitcode-version:
  rank: root
  messages: ["(Producer: '{made:LLVM[\\w. ]+}' Reader: '{read:LLVM[\\w. ]+}')"]
  cause: The LTO objects were made by {made}, and the linker or ar reads them with the older {read}.
  fix: Use lld and llvm-ar of the compiler's own version, or turn LTO off.
gfortran-other-version:
  kind: missing-library
  needs: library
  messages: ["cannot find -l{name:gfortran}"]
  with: ["^{_:(?:\\S*[/-])?gfortran(?:-\\d+)? .*-c |-- The Fortran compiler identification is GNU}"]
  cause: >-
    gfortran is installed, but in another major version than the compiler that links, and each
    searches only its own directory for libgfortran.
fortran-module-version:
  messages:
    - "{_:Cannot read|Reading} module {_:(?:file )?}'{name}'…{_:created by a different version|Unexpected EOF}"
    - "File '{name}' opened at (1) is not a {_:GNU Fortran|GFORTRAN} module file"
  cause: The Fortran module {name} was made by another compiler, or another version of gfortran.
  fix: Use the compiler that built that library, or build it again with this one.
two-cxx-libraries:
  messages: ["{_:undefined reference to|undefined symbol:} …{_:std::__1::|_ZNK?St3__1}"]
  cause: >-
    Code that was compiled for LLVM's libc++ is linked without it, or with libraries built for
    libstdc++.
  fix: Use one `stdlib` for the project and its C++ libraries, and pass -stdlib when linking too.
nvcc-standard-below-headers:
  messages:
    - "{_:/c\\+\\+/[\\w./-]+}({_:\\d+}): error: '{name:\\w+}' is not a function or static data member"
  cause: >-
    nvcc reads the C++ library's headers as C++11, and they have variable templates such as {name}.
  alternatives:
    - clause: gcc is 14 or later, whose headers have them in every standard
      shown_by: ["/c++/1{_:[4-9]\\b}"]
    - the host compiler is given a newer standard than nvcc
  fix: >-
    Give nvcc and the host compiler one standard, C++14 or later, in place of the project's
    -std=c++11 or CMAKE_CUDA_STANDARD.
nvcc-cannot-read-host-headers:
  rank: general
  messages:
    - "{_:/include/c\\+\\+/[\\d.]+/(?:type_traits|bits/(?:c\\+\\+config|stl_pair|utility|alloc_traits|basic_string|hashtable|chrono)\\.\\w+|chrono|tuple)|/bits/(?:floatn[\\w-]*|mathcalls[\\w-]*|math-vector)\\.h}({_:\\d+}): error: {_:identifier .__|identifier ._F|invalid argument to attribute|type name is not allowed|expected |invalid combination|user-defined literal|exception spec}"
    - "/{_:(?:crt/)?math_functions\\.h(?:pp)?}({_:\\d+}): error: cannot overload functions"
  cause: >-
    This nvcc cannot read the headers of the host's gcc or glibc, which are newer than it supports.
  fix: >-
    Choose an older `compiler` or `base`, or a newer `cuda`. -allow-unsupported-compiler does not
    help.
clang-cannot-read-libstdcxx:
  rank: general
  messages:
    - "/c++/{gcc:\\d+}{_:[\\w/.+]*:[\\d:]+} error: {_:use of undeclared identifier .__|unknown type name ._|'_Tp' does not refer to a value|requires clause differs}"
  when: {gcc: none}
  cause: >-
    The compiler cannot read the C++ library of gcc {gcc}, which clang picks as the newest that is
    installed.
  fix: Choose a newer clang, or point it at an older gcc with --gcc-install-dir or --gcc-toolchain.
two-c-libraries:
  messages:
    - "error: {_:.?}{name:(?:::)?timespec_get|__time64_t|__fpos_t|__GLIBC_USE|__attr_dealloc\\w*|__BEGIN_NAMESPACE_STD}{_:.?} {_:has not been declared|does not name a type}"
    - "error: missing binary operator before token '('{_:\\n.*}{name:__GLIBC_USE}"
  cause: >-
    The headers of two versions of glibc are mixed, as when conda's compiler or sysroot meets the
    system's /usr/include. So {name} is not declared.
  fix: >-
    Take the compiler and the libraries from one `provider`, or update conda's sysroot_linux-64 and
    compiler.
two-cuda-toolkits:
  rank: root
  messages:
    - "{_:nvlink|fatbinary} fatal : Input file …newer than toolkit"
    - CUDA compiler and CUDA toolkit headers are incompatible
    - FindCUDA says CUDA version is
    - Found two conflicting CUDA installs
    - "ptxas -arch=sm_{_:[23]0} …{_:(?s:.*?)}ptxas fatal : Value 'sm_{_:[23]0}' is not defined"
    - "error: macro '__cudaLaunch' {_:requires|passed} {_:\\d+} arguments"
  cause: >-
    The build mixes parts of two CUDA toolkits: nvcc, ptxas, nvlink, the headers or a library are of
    different versions.
  fix: >-
    Put one toolkit first on PATH, name it in CUDACXX and CUDA_HOME, and configure in a new
    directory.
ptx-version-unsupported:
  rank: root
  messages: ["Unsupported .version {made:[\\d.]+}; current version is '{known:[\\d.]+}'"]
  without: [ptxas application ptx input]
  cause: The code is PTX {made}, and the ptxas that reads it is older, and knows only {known}.
  alternatives:
    - clause: two CUDA toolkits are mixed
      shown_by: ["ptxas {_:\\S*}tmpxft_"]  # nvcc's own temporary file
    - clause: the ptxas is too old for clang, XLA or Triton
      shown_by: ["{_:[tT]riton|Xla|xla/|jaxlib}"]
    - the driver compiles it as the program runs, and is older than the toolkit
  fix: >-
    Put one toolkit, new enough, first on PATH, and name it in CUDACXX and CUDA_HOME. For the
    driver, update it or choose an older `cuda`.
versioned-symbol-missing:
  messages:
    - "{library:[^\\s:]+}: undefined symbol: {_:(?!__nvJitLink)}{name:\\w+}, version {version:(?!GLIBC_PRIVATE)[\\w.+-]+}"
  cause: >-
    {library} needs {name} of {version}, and another copy of that library was loaded than the one that
    it was built against.
  fix: >-
    Keep the other copy, often conda's or another CUDA's, off LD_LIBRARY_PATH, or take both from one
    `provider`.
versioned-reference-missing:
  messages:
    - "{user:[\\w+.-]+\\.so[.\\d]*}: undefined reference to '{name:\\w+}@{version:(?!GLIBC|CXXABI)[\\w.+-]+}'"
  without: [", needed by {_:\\S+}, not found"]
  cause: >-
    {user} needs {name} of {version}, and the linker finds another copy of that library than the one
    that it was built against.
  fix: >-
    Keep the other copy, such as conda's beside the system's, off the search path, or take both from
    one `provider`.
two-copies-of-cub:
  messages: [The version of CUB in your include path is not compatible with this release of Thrust]
  cause: The project's own copy of CUB meets the toolkit's Thrust, and their versions differ.
  fix: Drop that copy, since CUDA 11 and later have CUB, or define THRUST_IGNORE_CUB_VERSION_CHECK.
  cases:
    - when: {cuda: any}
      fix: Drop that copy, since CUDA 11 and later have CUB, or set `project.force_cuda_headers`.
      remedy: {project: {force_cuda_headers: "true"}}
cuda-library-version:
  kind: missing-library
  messages:
    - "{_:Error|error|libraries}: {name:lib(?:cudart|cublas(?:Lt)?|cufft|curand|cusolver|cusparse|cudnn\\w*|nvrtc[\\w-]*|nccl|cupti|nvJitLink)\\.so\\.[\\d.]*\\d}: cannot open shared object"
    - "nvrtc: error: failed to open {name:libnvrtc-builtins\\.so[.\\d]*\\d}"
  cause: >-
    A binary needs {name}, which is not installed or not on the loader's path. Another major version
    of CUDA or cuDNN does not serve.
  fix: >-
    Set `cuda` or `cudnn` to the version that it was built for, with the library in `cuda_libs`, or
    take its build for this version. If that is installed, add it to LD_LIBRARY_PATH.
cudnn-mismatch:
  rank: root
  messages:
    - "Loaded runtime CuDNN library: {loaded:[\\d.]*\\d} but source was compiled with: {built:[\\d.]*\\d}"
    - PyTorch was compiled against {built:\([\d, ]+\)} but found runtime version {loaded:\([\d, ]+\)}
  cause: The program was built with cuDNN {built}, and cuDNN {loaded} was loaded.
  fix: Set `cudnn` to the version that it was built with, and keep other copies off LD_LIBRARY_PATH.
symbol-version-missing:
  messages:
    - "version {version:[\\w.+-]+} not defined in file {library:[\\w.+-]+}"
    - "{library:lib[\\w.+-]+}: version '{version:(?!GLIBC|CXXABI)[\\w.+-]+}' not found"
  cause: >-
    The {library} that was loaded is not the one that its user was built against. It lacks
    {version}.
  fix: >-
    Keep the other copy, often conda's or another CUDA's, off LD_LIBRARY_PATH, or take both from one
    `provider`.
pytorch-compiler-refused:
  messages:
    - The current installed version of {_:\S+} ({have:[\d.]+}) is {_:greater|less} than the {_:maximum|minimum} required version by CUDA
  cause: >-
    PyTorch refuses the host compiler, whose version {have} is outside the range that its CUDA
    supports.
  fix: Set `compiler` within the range that the log gives, or choose a newer `cuda` and `pytorch`.
pytorch-compiler-too-old:
  kind: too-old
  messages: [trying to build PyTorch with a too old version of GCC]
  cause: PyTorch's headers need a newer gcc than this one.
  fix: Set `compiler` to gcc-9 or later.
pytorch-companion-cuda:
  messages: ["Detected that PyTorch and {name} were compiled with different CUDA"]
  cause: PyTorch and {name} are builds for different versions of CUDA.
  fix: Install both from one index, for one CUDA.
jaxlib-mismatch:
  messages:
    - jaxlib {_:is version|version} {_:\S+} {_:but this version of jax requires|is newer than and incompatible}
    - "{_:PJRT plugin|plugin PJRT API version|PJRT API version} …{_:mismatch|framework PJRT API version}"
  cause: jax, jaxlib and its CUDA plugin are of different releases.
  fix: Pin them to one version in `packages.pip`.
hdf5-mismatch:
  rank: root
  warning: true
  messages: [HDF5 header files used to compile this application do not match]
  cause: The program was compiled with the headers of one HDF5, and loads the library of another.
  fix: Keep one HDF5, the system's or conda's, on the search paths, and build again.
hdf5-not-parallel:
  removed: {names: 'H5Pset_(?:fapl|dxpl)_mpio H5FD_MPIO_COLLECTIVE'}
  messages: ["undefined reference to '{name:H5Pset_(?:fapl|dxpl)_mpio|h5pset_fapl_mpio_f_?}'"]
  cause: The code uses {name}, and the HDF5 that was found is the serial build, without MPI.
  fix: >-
    Install libhdf5-openmpi-dev or its like, and have CMake prefer it with
    -DHDF5_PREFER_PARALLEL=ON.
two-mpis:
  messages: ["{_:undefined reference to .|undefined symbol: }{name:ompi_(?:mpi|request)_(?!cxx)\\w+}"]
  cause: >-
    The code was compiled with Open MPI's mpi.h, which has {name}, and is linked with another MPI or
    none.
  fix: Compile and link everything with one MPI's wrappers, such as mpicc.
two-openmp-runtimes:
  rank: root
  messages: ["OMP: Error #15: Initializing", MKL_THREADING_LAYER=INTEL is incompatible with libgomp]
  cause: Two OpenMP runtimes, such as MKL's and gcc's, are loaded into one process.
  fix: Link only one. With MKL, set MKL_THREADING_LAYER=GNU under `env`.
mkl-cannot-load:
  rank: root
  messages: ["MKL FATAL ERROR: Cannot load {name:libmkl\\w+}"]
  cause: >-
    MKL cannot load its kernel {name}. It is absent, of another MKL, or does not see libmkl_core's
    symbols.
  fix: >-
    Link libmkl_rt, or the MKL libraries with --no-as-needed, and keep one MKL on the search path.
protobuf-runtime-mismatch:
  rank: root
  messages:
    - of the Protocol Buffer runtime library, {_:but the installed|which is not compatible}
  cause: The program was compiled with one version of protobuf, and loads another.
  fix: Build it and its libraries against one `protobuf`.
protobuf-registered-twice:
  rank: root
  messages: ["File already exists in database: {name}"]
  cause: >-
    Two libraries in one process each hold the generated code of {name}, and share one libprotobuf.
  fix: >-
    Put that code in one shared library, or link protobuf statically into each with hidden symbols.
extension-of-another-python:
  messages:
    - "Python version mismatch: module was compiled for Python"
    - "{_:\\.so}: undefined symbol: {_:_?Py(?!Init_|Array)[A-Z_]\\w+}"
  cause: A compiled module does not fit the Python that loads it.
  alternatives:
    - clause: it was built for another version of Python
      shown_by: [Python version mismatch]
    - clause: Python is embedded, and libpython is not loaded globally
      ruled_out_by:  # the loader would first miss a type, an exception or a constant
        - "undefined symbol: {_:_?Py(?!Exc_|\\w+_Type\\b|_\\w+Struct|_EllipsisObject|OS_|_FileSystem|_ctype)}"
  fix: Build it with the Python that runs it. In CMake, set Python_EXECUTABLE.
pybind11-two-versions:
  messages: ["generic_type: type '{name}' referenced unknown base type"]
  cause: >-
    pybind11 does not know the base class of {name}. Its module is not imported first, or was built
    with another pybind11 or compiler ABI.
  fix: Import that module first, and build both with one `pybind11` and `compiler`.
sanitizer-not-first:
  rank: root
  messages: [ASan runtime does not come first in initial library list]
  cause: >-
    A library that was built with AddressSanitizer is loaded by a program that was not, such as
    Python.
  fix: >-
    Preload libasan with LD_PRELOAD, as envgen's `sanitizer` axis does, or link the program with it.
sanitizer-not-linked:
  messages: ["{_:undefined reference to .|undefined symbol: }{name:__(?:[atm]|ub)san_\\w+|__gcov_\\w+|llvm_gcda_\\w+}"]
  cause: >-
    Code that was compiled with a sanitizer or for coverage needs {name}, and that runtime is not
    linked.
  fix: Pass the same -fsanitize or --coverage when linking, with the same compiler.
two-qts:
  messages: [Cannot mix incompatible Qt library, "Could not load the Qt platform plugin 'xcb' in '…/cv2/"]
  rank: root
  cause: Two copies of Qt are in one process, such as the one in OpenCV's wheel and the system's.
  fix: Use opencv-python-headless, or keep the other Qt off LD_LIBRARY_PATH and QT_PLUGIN_PATH.
relocation-out-of-range:
  messages: ["relocation truncated to fit: R_", "relocation R_{_:\\w+} out of range"]
  cause: >-
    The binary is too large for its relocations, as with over 2 GiB of GPU code or of static arrays.
  fix: Build for fewer GPU architectures, split it into shared libraries, or use -mcmodel=medium.
linker-script-outside-sysroot:
  messages: ["cannot find {name:/(?:usr/)?lib(?:64)?/lib(?:pthread|c|m|mvec)(?:_nonshared\\.a|\\.so\\.\\d)}"]
  cause: >-
    A linker script of another C library, such as that of conda's sysroot, names {name}, and the
    linker was not given that sysroot.
  fix: >-
    Use conda's compiler with its own linker and sysroot, or keep conda's directories off the system
    compiler's search path.
string-abi-differs:
  # A library that is not linked would lack other functions too, and another version seldom lacks two.
  messages:
    - undefined reference to '{owner:c10|at|torch|tensorflow|caffe|cv|google|YAML}::{_:[^\n]*(?:cxx11|std::string)}
  with:
    - "undefined reference to '{one:[\\w:~]+(?=[(\\[])}{_:(?:[^\\n]*\\n)+?[^\\n]*}undefined reference to '{_:(?!(?P=one)[(\\[])}"
  without: ["undefined reference to '{_:(?![^\\n]*(?:cxx11|std::string|basic_string))}"]
  cause: >-
    Only those functions of {owner} are missing that take or return a std::string. So it and the code
    were built with different values of _GLIBCXX_USE_CXX11_ABI.
  fix: >-
    Build with the library's value, or take its build for the other ABI. A gcc before 5 has only the
    old one.
old-string-abi:
  messages:
    - undefined reference to '{_:[\w:~]+}(…std::string{_:\b}
    - undefined reference to '{_:(?:c10|at|torch|tensorflow)::[^\n]*std::__cxx11::}
  without: ["undefined reference to '{_:(?:c10|at)::[\\w:~]+\\(\\)}"]
  cause: A function that takes a std::string is missing.
  alternatives:
    - the code and the library were built with different values of _GLIBCXX_USE_CXX11_ABI
    - the library is another version than its headers
    - it is not linked
  fix: >-
    Build with the library's value, or take its build for the other ABI. Check too that it is
    linked, in the version of its headers.
wheel-needs-newer-glibc:
  messages: [because of the presence of too-recent versioned symbols]
  cause: The wheel uses symbols of a newer glibc or libstdc++ than its manylinux tag allows.
  fix: Build it with the `glibc` axis or in that manylinux image, or ask auditwheel for a newer tag.
extension-name-differs:
  messages: ["dynamic module does not define module export function ({name:PyInit_\\w+})"]
  cause: >-
    The compiled module lacks {name}. Its file and its module have different names, or it was built
    for Python 2.
  fix: Give PYBIND11_MODULE or the init function the file's name, and build it with this Python.
precompiled-header-differs:
  messages: ["error: PCH file {_:uses an? (?:older|newer) PCH format|built from a different branch}"]
  cause: A precompiled header was made by another version of the compiler.
  fix: Build in a new directory, with one compiler.
cuda-runtime-older-than-nvcc:
  messages:
    - "{library:[^\\s:]+\\.so}: undefined symbol: {name:__cuda(?:P(?:op|ush)CallConfiguration|RegisterFatBinaryEnd)}"
  cause: >-
    {library} was compiled by a newer nvcc than the CUDA runtime that is loaded, such as PyTorch's.
    That lacks {name}.
  fix: Build it again in a new directory, with the nvcc of that runtime's own version.
compiler-helper-missing:
  messages: ["undefined reference to '{name:__aarch64_(?:cas|swp|ld(?:add|clr|eor|set))\\w+|__(?:trunc[sd]fhf2|extendhfsf2|truncsfbf2)}'"]
  cause: >-
    Something was compiled by a newer or another compiler, and needs {name}, which the libgcc or
    compiler-rt that is linked lacks.
  fix: Link with the compiler that built it, or build it again with this one.
intel-runtime-missing:
  messages: ["{_:undefined reference to .|undefined symbol: }{name:_intel_fast_\\w+|__intel_\\w+|__svml_\\w+}"]
  cause: Code from Intel's compiler needs {name}, and is linked without that compiler's libraries.
  fix: Link with Intel's compiler, through LDSHARED for a Python extension, or build all with gcc.
intrinsics-of-another-compiler:
  messages:
    - "/lib/gcc/{_:\\S+intrin\\.h:[\\d:]+} error: use of undeclared identifier '__builtin_ia32_"
  cause: clang reads gcc's intrinsics headers, which only gcc can compile.
  fix: Take gcc's own include directory off the -I and -isystem options and CPATH.
tensorflow-extension-abi:
  messages: ["{library:[^\\s:]+}: undefined symbol: {_:_Z(?:T[IV])?NK?10tensorflow}"]
  cause: "{library} needs a part of TensorFlow that the loaded one lacks."
  alternatives:
    - it was built against another version or C++ ABI of TensorFlow
    - clause: it does not link libtensorflow_framework
      ruled_out_by: ["-packages/{_:\\S+}: undefined symbol"]  # a published package does
  fix: Take its release for this TensorFlow, or build it with the flags of tf.sysconfig.
