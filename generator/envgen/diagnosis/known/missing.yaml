# What is not installed. ../causes.py explains the format.

missing-header:
  kind: missing-library
  rank: general
  needs: header
  messages:
    - "fatal error: {name:(?!\\S*\\.(?:c|cc|cpp|cxx|cu):)[^\\s:]+}: No such file or directory"
    - "fatal error: '{name}' file not found"
    - "error: cannot open source file '{name}'"
    - "configure: error: …{name:(?<![\\w./-])[\\w/+-]+\\.h(?:pp)?\\b}"
    - "ERROR: …header '{name}' not {_:found|usable}"
  cause: The header {name} is not installed, or not on the include path.
  otherwise: The header {name} is not on the include path. It is not installed, or not made yet.
missing-library:
  kind: missing-library
  rank: general
  needs: library
  messages:
    - "{_:cannot find|unable to find library} -l{name:[\\w+.-]+}"
    - "ERROR: …library '{name}' not found"
    - "(find_library): Could not find {_:\\S+} using the following names: {name:[\\w+.-]+}"
    - "error while loading shared libraries: {name}: cannot open"
    - "{_:Error|error}: {name:lib[\\w.+-]+}: cannot open shared object file"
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
    - "{_:No rule to make target|ninja: error:} '{_:(?:[^'\\s]*/)?}{name:\\w+-NOTFOUND}"
    - "(find_program): Could not find {_:\\S+} using the following names: {name:[\\w+.-]+}"
    - "Error: {name:[\\w-]+} executable not found"
    - unable to find a build program corresponding to '{name:Ninja}'
    - "error: command '{name}' failed: No such file or directory"
    - "exec: '{name}': executable file not found"
    - No CMAKE_{name:Fortran}_COMPILER could be found
  cause: The program {name} is not installed, or not on PATH.
missing-submodule:
  kind: missing-package
  rank: general
  survivable: true
  messages:
    - "Error: No module named '{package:(?!google|ruamel|mpl_toolkits|zope|azure|nvidia)\\w+}.{name:[\\w.]+}'"
  cause: >-
    Python finds {package}, but not its module {name}. It is another version than the code was
    written for, or that part was not compiled for this Python.
  fix: >-
    Pin the version that has it in `packages.pip`. If it is compiled, build and install it, and do
    not import it from the source directory.
missing-module:
  kind: missing-package
  rank: general
  needs: module
  survivable: true
  messages:
    - "{_:Error|python[\\d.]*}: No module named {_:'?}{name:[\\w.]+}"
  cause: The Python module {name} is not installed.
  otherwise: The Python module {name} is not installed, or not on Python's path.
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
    - "possibly undefined macro: {name:(?!AC_(?:MSG|DEFINE|SUBST))\\w+}"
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
