# What is not installed. ../causes.py explains the format.

missing-header:
  kind: missing-library
  rank: general
  needs: header
  messages:
    - "fatal error: {name:(?!\\S*\\.(?:c|cc|cpp|cxx|cu):)[^\\s:]+}: No such file or directory"
    - "fatal error: '{name}' file not found"
    - "error: cannot open source file '{name}'"
    - "Error: {_:Cannot|Can't} open included file '{name}'"
    - "configure: error: …{name:(?<![\\w./-])[\\w/+-]+\\.h(?:pp)?\\b}"
    - "ERROR: …header '{name}' not {_:found|usable}"
  cause: The header {name} is not installed, or not on the include path.
  otherwise: The header {name} is not on the include path. It is not installed, or not made yet.
python-headers-missing:
  kind: missing-library
  needs: header
  messages: ["fatal error: {_:.?}{name:Python\\.h}{_:: No such file|. file not found}"]
  with: ["{_:-I ?/usr/include/python\\d|error: command '\\S*(?:gcc|g\\+\\+|cc)' failed}"]
  cause: This Python's headers, with {name}, are a package of their own (python3-dev), and are absent.
cuda-library-headers-missing:
  kind: missing-library
  needs: header
  # Where nvcc compiles, or PyTorch has included the runtime's header, the toolkit was found.
  messages:
    - "{_:\\.cuh?|/ATen/cuda/\\w+\\.h|/cuda_(?:fp16|bf16)\\.h}:{_:[\\d:]+} fatal error: {_:.?}{name:(?:cu(?:blas|sparse|solver|rand|fft)\\w*|nvrtc|nvjpeg|npp|cuda_profiler_api)\\.h|nv/target}{_:: No such file|. file not found}"
  cause: >-
    The CUDA toolkit in use is only partly installed. It lacks {name}, whose library is packaged
    apart from nvcc.
missing-library:
  kind: missing-library
  rank: general
  needs: library
  messages:
    - "cannot find -l{name:[\\w+.-]+}"
    - "ERROR: …library '{name}' not found"
    - "(find_library): Could not find {_:\\S+} using the following names: {name:[\\w+.-]+}"
    - "error while loading shared libraries: {name}: cannot open"
    - "{_:(?<![\\w.+-])}{name:lib[\\w.+-]+}: cannot open shared object file{_:(?!: Permission|: Operation)}"
    - "cannot {_:find|open} {_:/usr/\\S*/}{name:lib[\\w+.-]+\\.so[.\\d]*}: No such file"
    - "No rule to make target '{_:/usr/\\S*/}{name:lib[\\w+.-]+\\.so}'"
  cause: The library {name} is not installed, or not on the search path.
missing-cmake-package:
  kind: missing-library
  rank: general
  needs: cmake
  messages:
    - Could NOT find {name:[\w+-]+}
    - Could not find a package configuration file provided by '{name}'
  cause: CMake cannot find the package {name}.
missing-pkg-config:
  kind: missing-library
  rank: general
  needs: pkg-config
  survivable: true
  messages:
    - No package '{name}' found
    - Package '{name}'{_:(?:, required by \S+)?} not found
    - Package {name} was not found in the pkg-config search path
    - "ERROR: Dependency '{name}' not found"
    - "ERROR: Dependency lookup for {name} with method"
    - "The following required packages were not found: - {name:[\\w+.-]+}"
  cause: pkg-config cannot find the package {name}.
missing-program:
  kind: missing-program
  rank: general
  needs: program
  survivable: true
  messages:
    - ": {name:(?!\\./|A[CMX]_|LT_|PKG_)[\\w./+-]+}: {_:[cC]ommand not found|not found$}"
    - "make{_:(?:\\[\\d+\\])?}: {name:[\\w+-]+}: No such file or directory"
    - "env: '{name}': No such file or directory"
    - "ERROR: Program '{name}{_:[^'\\n]*}' not found"
    - Can't exec '{name}'
    - "Error running '{name}': No such file or directory"
    - "{_:No rule to make target|ninja: error:} '{_:(?:[^'\\s]*/)?}{name:\\w+-NOTFOUND}"
    - "(find_program): Could not find {_:\\S+} using the following names: {name:[\\w+.-]+}"
    - "Error: {name:[\\w-]+} executable not found"
    - unable to find a build program corresponding to '{name:Ninja}'
    - "error: command '{name}' failed: No such file or directory"
    - "make{_:(?:\\[\\d+\\])?}: {name:/\\S*bin/[\\w.+-]+}: No such file or directory"
    # As distutils, Tcl, Java, ccache, Bazel and Node say it.
    - "{_:unable to|couldn.t} execute '{name}': {_:[Nn]}o such file"
    - "Cannot run program '{name}'…error=2,"
    - "execv of {name} failed: No such file"
    - "execvp({name:[^\\s,]+}, ...)': No such file"
    - "Error: spawn {name} ENOENT"
    - No CMAKE_{name:Fortran}_COMPILER could be found
    - "ERROR: Unknown compiler(s): [['{name:[\\w+.-]+}'"
  cause: The program {name} is not installed, or not on PATH.
missing-submodule:
  kind: missing-package
  rank: general
  survivable: true
  messages:
    - "Error: No module named '{package:(?!google|ruamel|mpl_toolkits|zope|azure|nvidia)\\w+}.{name:[\\w.]+}'"
  cause: Python finds {package}, but not its module {name}.
  alternatives:
    - "{package}, or the package that supplies it, is an older or newer version than the code needs"
    - that part is compiled, and was not built for this Python
    - a directory or file named {package} hides the installed one
  fix: >-
    Pin the version that has it in `packages.pip`, or build and install it for this Python, and run
    from outside its source directory.
missing-module:
  kind: missing-package
  rank: general
  needs: module
  survivable: true
  messages:
    - "{_:Error|python[\\d.]*}: No module named {_:'?}{name:[\\w.]+}"
  cause: The Python module {name} is not installed.
  otherwise: The Python module {name} is not installed, or not on Python's path.
python-built-without-module:
  messages: ["Error: No module named '{name:_(?:bz2|ctypes|curses|lzma|sqlite3|ssl)}'"]
  cause: >-
    This Python has no {name} that it can load, as happens when it is built without that library's
    headers.
  fix: Install the library's development package and build Python again, or use the `python` axis.
missing-wheel:
  kind: missing-package
  messages: [invalid command 'bdist_wheel']
  cause: The package wheel is not installed, and setuptools before 70.1 needs it to build a wheel.
  fix: "Add `packages: {{pip: [wheel]}}` to envgen.yaml."
  remedy: {packages: {pip: [wheel]}}
missing-rust:
  kind: missing-package
  messages: ["{_:can.t find Rust compiler|Cargo, the Rust package manager, is not installed}"]
  cause: pip found no wheel for this Python and platform, and the source needs a Rust compiler.
  fix: "Choose a `python` for which it has a wheel, or add `packages: {{conda: [rust]}}`."
missing-cmake-file:
  kind: missing-package
  rank: general
  needs: header
  messages:
    - "Could not find {_:\\w+} using the following files: {name:[\\w./+-]+}"
  cause: CMake cannot find the file {name}.
missing-named-library:
  kind: missing-package
  rank: general
  needs: library
  messages:
    - "configure: error: …{_:\\b}lib{name:(?!rar)[\\w+-]+}{_:[^\\n]*(?:not found|required|missing|needed)}"
    - "configure: error: {_:(?i:cannot|could not|unable to) find (?:the )?(?:lib(?!rar))?}{name:[\\w+-]+}{_: librar|\\.?$}"
    - "configure: error: {name:[\\w+-]+} {_:(?:librar\\w+ |headers? )?(?:is |was |are )?(?:not found|required|missing)}"
  cause: configure cannot find {name}.
missing-macro:
  kind: missing-package
  rank: general
  needs: macro
  messages:
    - "possibly undefined macro: {name:(?!AC_(?:MSG|DEFINE|SUBST|CHECK))\\w+}"
    - "syntax error near unexpected token…{_:\\n.*line \\d+: ?.\\s*}{name:[A-Z][A-Z0-9]+_[A-Z0-9_]+}("
    - "macro '{name}' not found in library"
    - "configure: line {_:\\d+}: {name:[A-Z][A-Z0-9]+_[A-Z0-9_]+}: command not found"
  cause: The m4 macro {name} was not installed when configure was generated.
missing-perl-module:
  kind: missing-package
  rank: general
  needs: perl
  messages:
    - Can't locate {name:[\w/]+\.pm} in @INC
  cause: The Perl module {name} is not installed.
cmake-variable-not-found:
  rank: general
  needs: library
  messages:
    - "set to NOTFOUND.{_:\\s+Please[^\\n]*\\s+}{_:(?:CUDA_)?}{name:\\w+?}_{_:(?:LIBRAR|LIB|INCLUDE)\\w*}"
  cause: CMake did not find {name}, and a target uses it all the same.
missing-pytest-plugin:
  kind: missing-package
  messages:
    - "ERROR: usage: …{_:\\n.*}error: unrecognized arguments: …--{name:cov|benchmark|timeout|mypy|flake8|mpl|html}"
    - "fixture '{name:benchmark|subtests|httpserver|freezer|datadir}' not found"
    - "fixture '{name:mock}er' not found"
  cause: The tests need the pytest plugin pytest-{name}.
  fix: "Add `packages: {{pip: [pytest-{name}]}}` to envgen.yaml."
  remedy: {packages: {pip: ["pytest-{name}"]}}
missing-pytest-xdist:
  kind: missing-package
  messages:
    - "ERROR: usage: …{_:\\n.*}error: unrecognized arguments:{_:(?: \\S+)*? (?:-n|--numprocesses|--dist)}"
  cause: The tests need the pytest plugin pytest-xdist.
  fix: "Add `packages: {{pip: [pytest-xdist]}}` to envgen.yaml."
  remedy: {packages: {pip: [pytest-xdist]}}
missing-cuda-library:
  kind: missing-library
  needs: library
  messages:
    - "{_:links to target|links to:|contains:} {_:\"?}{name:CUDA::(?!nvToolsExt)\\w+}{_:\"?} but the target was not found"
    - "{_:[tT]arget} '{name:CUDA::(?!nvToolsExt)\\w+}' {_:not found|does not exist}"
    - "set to NOTFOUND.{_:\\s+Please[^\\n]*\\s+}CUDA_{name:(?!cublas_device|nppi_|nppicom|CUDA_|TOOLKIT)\\w+?}_LIBRARY"
    - "{_:No rule to make target|ninja: error:} '{_:(?:[^'\\s]*/)?}CUDA_{name:\\w+?}_LIBRARY-NOTFOUND"
    - "{_:cannot find -l|error: }CUDA_{name:\\w+?}_LIBRARY-NOTFOUND"
    - "cannot find -l{name:CUDA::\\w+}"
  cause: CMake did not find CUDA's library {name}, and the build links it.
cuda-driver-library:
  kind: missing-library
  messages:
    - cannot find -lcuda{_:(?![\w-])}
    - libcuda.so cannot found
    - "set to NOTFOUND.{_:\\s+Please[^\\n]*\\s+}CUDA_CUDA_LIB"
  cause: >-
    The linker does not find libcuda, which is the driver's library. A build with no driver needs
    the toolkit's stub.
  fix: >-
    Add the toolkit's lib64/stubs to LIBRARY_PATH, or link CUDA::cuda_driver. envgen's `cuda` axis
    has the stub.
  remedy: {matrix: {cuda: "12.4"}}
  cases: [{when: {cuda: any}, remedy: null}]
imported-file-missing:
  kind: missing-library
  needs: file
  messages: ["The imported target '{target}' references the file '{name}' but this file does not exist"]
  cause: >-
    The CMake files of {target} are installed, and {name} is not. Distributions often put it in
    another package.
imported-path-missing:
  messages: ["Imported target '{target}' includes non-existent path '{path:(?![^\\n]*FILE_SET)[^\\s\"]+}'"]
  cause: The CMake files of {target} name the include directory {path}, which does not exist.
  fix: >-
    Install the package that holds it. If that was moved, or found through a link such as /lib,
    point its _DIR variable at the real place.
imported-dependency-missing:
  kind: missing-library
  messages: ["The following imported targets are referenced, but are missing: {name}"]
  cause: A package's CMake files use {name}, and do not look for the package that defines it.
  fix: Install that package, and call find_package for it first.
python-without-libpython:
  messages:
    - "Could NOT find Python{_:\\d?} (missing:{_:(?:\\s+Python\\d?_LIBRARIES|\\s+Development)+}{_:(?:\\s+Development\\.Embed)?})"
  cause: >-
    This Python has its headers and no libpython, as in manylinux images, and CMake's component
    Development asks for both.
  fix: >-
    An extension needs only Development.Module. To embed Python, take one that is built with
    --enable-shared.
python-without-headers:
  kind: missing-library
  messages: ["Could NOT find Python{_:\\d?} (missing: Python{_:\\d?}_INCLUDE_DIRS {_:[^)]*})"]
  without: ["{_:missing:[^)]*(?:Interpreter|EXECUTABLE)}"]
  cause: CMake does not find Python's headers, which are packaged apart from the interpreter.
  fix: "Add `python: any` under `matrix`. Elsewhere, install python3-dev for that very version."
  remedy: {matrix: {python: any}}
python-without-numpy:
  kind: missing-package
  messages: ["Could NOT find Python{_:\\d?} (missing: Python{_:\\d?}_NumPy_INCLUDE_DIRS NumPy)"]
  cause: The Python that CMake found has no NumPy.
  fix: "Add `packages: {{pip: [numpy]}}` to envgen.yaml."
  remedy: {packages: {pip: [numpy]}}
cmake-component-missing:
  kind: missing-library
  messages:
    - "Could NOT find {name:Boost} (missing: {parts:(?!Boost_INCLUDE)[a-z][\\w\\s]*}) (found {_:(?:suitable\\s+)?}version"
  needs: component
  cause: CMake finds {name}, but not its part {parts}, or not in the form that is asked for.
pkg-config-macros-missing:
  kind: missing-package
  messages: ["possibly undefined macro: {name:AC_(?:MSG_\\w+|DEFINE|SUBST|CHECK_\\w+)}"]
  cause: >-
    {name} is Autoconf's own, and was left unexpanded inside a macro that is not installed, such as
    pkg-config's PKG_CHECK_MODULES or one of autoconf-archive.
  fix: Install pkg-config and autoconf-archive, and run `autoreconf -fi`.
  remedy: {packages: {apt: [autoconf-archive]}}
meson-lacks-gettext:
  kind: missing-program
  rank: root
  warning: true
  explains: (?i)invalid value|void|gettext|msgfmt|i18n
  messages: [Gettext not found]
  cause: gettext is not installed, so Meson's i18n functions return nothing.
  fix: "Add `packages: {{apt: [gettext]}}` to envgen.yaml."
  remedy: {packages: {apt: [gettext]}}
python-cannot-run:
  kind: missing-program
  needs: program
  survivable: true
  messages:
    - "in _execute_child{_:\\n.*\\n(?:[\\s^~]+\\n)?.*}No such file or directory: '{name:[\\w+.-]+|\\S*/bin/[\\w+.-]+}'"
    - "E{_: +}FileNotFoundError: [Errno 2] No such file or directory: '{name:[\\w+.-]+}'{_:\\s+\\S+}/subprocess.py:"
    - "RuntimeError: {name:Ninja} is required to load C++ extensions"
  cause: Python runs the program {name}, which is not installed or not on PATH.
cmake-package-incomplete:
  kind: missing-library
  needs: cmake
  messages:
    - "Could NOT find {name:(?!Boost|Python|OpenMP)[\\w+-]+} (missing: {parts:\\w[\\w\\s.]*}) (found {_:(?:suitable\\s+)?}version '{version:\\d[\\w.]*}'"
  cause: CMake finds {name} {version}, but not all that the project asks of it. It lacks {parts}.
  alternatives:
    - that part is packaged apart, and is not installed
    - it lies where CMake does not look
    - it does not work with this compiler
cmake-threads-trial:
  messages: ["Could NOT find Threads (missing: Threads_FOUND)"]
  symptom: true
  cause: CMake's trial programs for threads do not build.
  fix: >-
    Read CMakeFiles/CMakeConfigureLog.yaml, and check the flags. With clang, try
    -DCMAKE_CXX_SCAN_FOR_MODULES=OFF.
