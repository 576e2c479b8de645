# What the releases of CMake, Meson, Bazel and Autotools changed. ../../causes.py explains the format.

cmake4-old-policy:
  since: {cmake: "4.0"}
  messages: ["Policy {policy:CMP\\d+} may not be set to OLD behavior"]
  cause: CMake 4 removed the old behaviour of {policy}, which the project asks for.
  fix: Delete that cmake_policy call, and fix what relied on it.
cmake4-target-location:
  since: {cmake: "4.0"}
  messages: [The LOCATION property may not be read from target]
  cause: The project reads a target's LOCATION, which CMake 4 never allows (CMP0026).
  fix: Use the generator expression $<TARGET_FILE:...>.
cmake-find-module-removed:
  since: {cmake: "3.27"}
  messages:
    - By not providing 'Find{name:CUDA|PythonInterp|PythonLibs}.cmake' in CMAKE_MODULE_PATH
  cause: Find{name} is hidden from projects that ask for the policies of CMake 3.27 or later.
  fix: Use FindCUDAToolkit or FindPython, or set the policy CMP0146 (CUDA) or CMP0148 to OLD.
cmake-populate:
  since: {cmake: "3.30"}
  messages: ["Calling FetchContent_Populate({name:[^)\\s]+}) is deprecated"]
  cause: FetchContent_Populate({name}) is an error under the policies of CMake 3.30 (CMP0169).
  fix: Call FetchContent_MakeAvailable.
cmake-unknown-policy:
  messages: ["Policy '{policy:CMP\\d+}' is not known to this version of CMake"]
  cause: This CMake is too old to know the policy {policy}.
  fix: Choose a newer `cmake`, or put the call under `if(POLICY {policy})`.
  remedy: &newer-cmake {matrix: {cmake: "3.31"}}
cmake-newer-command:
  messages:
    - Unknown CMake command '{name:add_compile_definitions|(?:add|target)_link_options|target_link_directories|target_precompile_headers|cmake_path|cmake_language|block}'
  cause: This CMake is too old to have the command {name}.
  fix: Choose a newer `cmake`, and raise the project's cmake_minimum_required.
  remedy: *newer-cmake
cmake-cuda-dialect:
  messages: ["requires the language dialect '{std:CUDA\\d+}'"]
  rank: root
  cause: >-
    CMake or nvcc is too old for {std}. C++17 needs CMake 3.18 and CUDA 11, and C++20 needs CMake
    3.25.2 and CUDA 12.
  fix: Choose a newer `cmake` or `cuda`, or a lower standard.
cmake-cuda-architectures:
  messages:
    - CMAKE_CUDA_ARCHITECTURES must be non-empty if set
    - Failed to detect a default CUDA architecture
  cause: CMake could not get a default GPU architecture from nvcc.
  alternatives:
    - nvcc is not installed, or not on PATH
    - it does not work with the host compiler
    - the project sets an empty CMAKE_CUDA_ARCHITECTURES
  fix: Check that nvcc is on PATH and accepts the host compiler, or set the `cuda_arch` axis.
cmake-cache-moved:
  messages:
    - The current CMakeCache.txt directory … is different than the directory
    - Does not match the generator used previously
  cause: A CMakeCache.txt is left from a build in another directory, or with another generator.
  fix: Delete it and CMakeFiles, and keep them out of the source.

meson-too-old:
  kind: too-old
  messages:
    - Meson version is {have} but project requires {_:>=? ?}{wanted:[\d.]*\d}
  cause: The project needs Meson {wanted}, and this is {have}.
  fix: "Add `packages: {{pip: [meson>={wanted}]}}` to envgen.yaml."
  remedy: {packages: {pip: ["meson>={wanted}"]}}
meson60-unknown-option:
  messages: ["ERROR: Unknown option{_:s?}: '{name:[^\"\\n]+}'"]
  cause: >-
    Neither the project nor this Meson has the option {name}, which is an error from Meson 0.60.
  fix: >-
    Correct it in `project.options`. `meson configure` lists the options. If it is one of Meson's
    own, take a newer Meson.
meson61-positional-arguments:
  since: {meson: "0.61"}
  messages: ["ERROR: Function does not take positional arguments"]
  cause: Meson 0.61 refuses the positional argument that i18n.merge_file and others used to ignore.
  fix: Delete that argument.

bazel6-platforms:
  since: {bazel: "6.0"}
  messages:
    - Constraints from @bazel_tools//platforms have been removed
    - no such package '{_:@+}bazel_tools//platforms'
  cause: Bazel 6 removed the constraints in @bazel_tools//platforms.
  fix: Use those of @platforms, or a newer version of the rules that name them.
bazel8-workspace:
  since: {bazel: "8.0"}
  rank: root
  warning: true
  messages: [The WORKSPACE file is disabled by default in Bazel 8]
  cause: Bazel 8 no longer reads WORKSPACE, where the project defines its dependencies.
  fix: Move them to MODULE.bazel.
bazel8-empty-glob:
  since: {bazel: "8.0"}
  messages: ["but allow_empty is set to False"]
  cause: A glob matches no file, which is an error by default from Bazel 8.
  fix: Delete the pattern, or pass allow_empty = True.
bazel9-native-rules:
  since: {bazel: "9.0"}
  rank: root
  messages:
    - This rule has been removed from Bazel
    - name '{_:(?:cc|py|sh|java)_(?:library|binary|test)|proto_library|CcInfo}' is not defined
  cause: Bazel 9 has no built-in rules for C++, Python, shell or protobuf.
  fix: Load each from its module, such as rules_cc. `buildifier --lint=fix` adds the lines.
bazel-version-file:
  messages: ["The project you're trying to build requires Bazel {version:\\d+\\.\\d+}"]
  cause: The project's .bazelversion asks for Bazel {version}, and another is installed.
  fix: "Set `bazel: {version}` under `matrix`, or change that file."

autoconf-too-old:
  kind: too-old
  messages: ["error: Autoconf version {version} or higher is required"]
  cause: The project needs Autoconf {version} or later.
  fix: Choose a newer `base`, or add autoconf to `packages.conda`.
automake-version:
  messages:
    - "{name:(?:aclocal|automake)-1\\.\\d+}: {_:command not found|not found}"
    - "'{name:(?:aclocal|automake)-1\\.\\d+}' is missing on your system"
  cause: The generated files look older than their sources, so make wants {name}, which made them.
  fix: Run `autoreconf -fi` before configure.
config-guess-too-old:
  kind: source
  messages: ["configure: error: cannot guess build type"]
  cause: The project's config.guess is older than this processor architecture.
  fix: Renew config.guess and config.sub, as `autoreconf -fi` does.

cmake-presets-version:
  kind: too-old
  rank: root
  messages:
    - Unrecognized 'version' {_:field|\d+}
    - "CMake Error: Unknown argument --preset"
    - The source directory '…/--preset{_:[^\n]*}' does not exist
  cause: This CMake is too old to read the project's presets file.
  fix: >-
    Choose a newer `cmake`. Presets need 3.19, and their version 6 needs 3.25, 8 needs 3.28, 10 needs
    3.31, and 12 needs 4.4.
  remedy: {matrix: {cmake: "4.4"}}
cmake-feature-too-new:
  kind: too-old
  messages:
    - "{name:\\w+} {_:does not recognize sub-command|given unknown argument .?(?:FILE_SET|DOWNLOAD_EXTRACT_TIMESTAMP)}"
    - Imported target …includes non-existent path '…/{name:FILE_SET}'
    - "{_:At least one entry of URL is a path}…{_:(?s:.*?)}{name:DOWNLOAD_EXTRACT_TIMESTAMP}"
    - Unsupported gpu architecture 'compute_{name:all(?:-major)?}'
  cause: The project uses a form of {name} that this CMake is too old to know.
  fix: Choose a newer `cmake`.
  remedy: *newer-cmake
cmake-architectures-empty:
  messages: [CUDA_ARCHITECTURES is empty for target]
  cause: From CMake 3.18 (CMP0104), a CUDA target needs CUDA_ARCHITECTURES, and nothing has set it.
  fix: Set the `cuda_arch` axis, or CMAKE_CUDA_ARCHITECTURES before CUDA is enabled.
  remedy: {project: {options: [-DCMAKE_CUDA_ARCHITECTURES=75]}}
cmake-language-off:
  messages:
    - "{_:Missing variable is:|Cannot determine link language[^\\n]*\\n.*}{_:\\s+_?}CMAKE_{name:CUDA|CXX|C|Fortran|ASM}_"
    - Find{_:HDF5|MPI|Threads|BLAS}{_:[^\n]*} only works if either {name:C} or CXX language is enabled
    - "Unknown extension '.{name:c}' for file"
  cause: >-
    The build needs the language {name}, and project() or enable_language() has not enabled it
    there.
  fix: Add it to the languages of the top-level project().
cmake330-boost-module:
  kind: missing-library
  needs: cmake
  messages: ["By not providing 'Find{name:Boost}.cmake' in CMAKE_MODULE_PATH"]
  cause: >-
    The policies of CMake 3.30 (CMP0167) hide FindBoost, and no BoostConfig.cmake is found. Boost is
    not installed, or is older than 1.70.
cmake-policy-error:
  rank: general
  messages:
    - "CMake Error{_:[^\\n]*} Policy {policy:CMP\\d+} is not set"
    - "{_:an error according to policy|should not be called; see} {policy:CMP\\d+}"
  cause: >-
    The project relies on behaviour that CMake changed with the policy {policy}, and here that is an
    error.
  fix: >-
    Read `cmake --help-policy {policy}` and adapt the project, set the policy, or choose an older
    `cmake`.
cmake-link-signatures:
  messages: ["signature for target_link_libraries has already been used with the target '{name}'"]
  cause: >-
    target_link_libraries is called for {name} both with and without PUBLIC or PRIVATE. FindCUDA's
    cuda_add_library uses the plain form.
  fix: Use one form throughout. For FindCUDA, set CUDA_LINK_LIBRARIES_KEYWORD.
ninja-duplicate-rules:
  messages: ["ninja: error: …multiple rules generate {name:[^\\s]+}"]
  cause: Two rules make {name}, which is an error by default from Ninja 1.9.
  fix: Give them different outputs, or list that source once.
scikit-build-core-settings:
  messages: ["ERROR: Use {new:[\\w.-]+} instead of {old:[\\w.-]+} with scikit-build-core >="]
  cause: scikit-build-core has renamed the setting {old} to {new}.
  fix: >-
    Rename it in pyproject.toml, or set `minimum-version` there to the release that it was written
    for.
pip24-invalid-metadata:
  rank: root
  warning: true
  explains: (?i)distribution|version|requirement
  messages: ["Please use pip<24.1 if you need to use this version"]
  cause: >-
    From 24.1, pip ignores releases whose metadata is not standard, and the one that is needed is
    such.
  fix: Take a newer release of that package, or install it with `pip<24.1`.
swig43-append-output:
  messages: ["error: {_:too few arguments to function|no matching function for call to} …SWIG_{_:Python_}AppendOutput"]
  cause: SWIG 4.3 added an argument to SWIG_Python_AppendOutput.
  fix: Call SWIG_AppendOutput in the typemaps, renew numpy.i, or use an older SWIG.
swig-option-added:
  kind: too-old
  tool: swig
  added_in:
    "4.0": {options: '-doxygen -debug-doxygen-\w+'}
    "4.1": {options: -flatstaticmethod -debug-quiet}
    "4.2": {options: '-std=c\S+ -U\w+'}
    "4.4": {options: -nogil}
    "4.5": {options: -pyi -pyifile -typehints}
  with: ["swig error :"]
  cause: The option {name} came with SWIG {release}, and this SWIG is older.
  fix: Drop the option.
swig-option-removed:
  tool: swig
  removed_in:
    "4.1": {options: -browse}
    "4.2":
      options: >-
        -dump_\w+ -debug_(?:template|typemap) -(?:make|no)_?default -noextern -(?:no)?runtime
        -show_templates -tm_debug
  with: ["swig error :"]
  cause: SWIG {release} removed the option {name}.
  fix: Drop the option.
swig4-python-option:
  since: {swig: "4.0"}
  messages: ["Deprecated command line option: {name:-\\w+}. This option is no longer {_:supported|available}"]
  cause: SWIG has removed the option {name}, and stops at it.
  fix: Drop the option.
