# Build tools. ../causes.py explains the format.

cmake-too-new:
  remedy: {matrix: {cmake: "3.31"}}
  messages:
    - Compatibility with CMake < {floor} has been removed from CMake
  cause: The project's cmake_minimum_required is below {floor}, which CMake 4 refuses.
  fix: >-
    Set `cmake: 3.31` under `matrix`, add -DCMAKE_POLICY_VERSION_MINIMUM={floor} to
    `project.options`, or raise the declared minimum.
cmake-too-old:
  kind: too-old
  remedy: {matrix: {cmake: "{version}"}}
  messages:
    - CMake {version:\d+\.\d+}{_:[\d.]*} or higher is required
  cause: The project needs CMake {version} or later.
  fix: "Set `cmake: {version}` or a later version under `matrix` in envgen.yaml."
python-mismatch:
  messages:
    - "requires a different Python: {have} not in '{wanted:[^'\\n]+}'"
  cause: The package needs Python {wanted}, and this is {have}.
  fix: Set `python` to a version that is {wanted}.
externally-managed:
  messages: ["error: externally-managed-environment"]
  cause: pip refuses to install into the distribution's own Python (PEP 668).
  fix: >-
    Name the packages in `packages: {{pip: [...]}}`, or run the pip on PATH in `project.setup`:
    both use a virtual environment (venv). Elsewhere, pass --break-system-packages.
git-ownership:
  kind: source
  rank: root
  messages:
    - "fatal: {_:detected dubious ownership in repository at|unsafe repository \\(}"
  cause: The checkout belongs to another user, so git 2.35.2 and later refuse to read it.
  fix: >-
    Run as its owner, as `envgen test` and `envgen shell` do, or run
    `git config --global --add safe.directory DIRECTORY` first.
submodule-missing:
  kind: source
  messages:
    - does not contain a CMakeLists.txt file
  cause: A directory that the build adds has no CMakeLists.txt.
  alternatives:
    - clause: it is a git submodule that is not checked out
      shown_by: ["/{_:(?i:third[-_]?party|3rd[-_]?party|submodules?)/\\S+} does not contain a CMakeLists"]
    - its download failed, or its path is wrong
  fix: Run `git submodule update --init --recursive` in the checkout.
pip-build-isolation:
  rank: general
  messages:
    - "pip-build-env-{_:(?s:.*?)}No module named '{name:[A-Za-z]\\w*}'"
  cause: pip builds in an isolated environment, and the package does not ask for {name} there.
  fix: >-
    List {name} in its build-system.requires, or install {name} first and pass
    --no-build-isolation to pip.
pip-no-version:
  rank: general
  messages:
    - Could not find a version that satisfies the requirement {name}
    - No matching distribution found for {name}
  cause: pip finds no release of {name} that it can use.
  alternatives:
    - clause: none is made for this Python or platform
      shown_by: [Ignored the following versions that require a different python]
    - clause: the name or the version is wrong, or is on another index
      shown_by: ["requirement {_:\\S+==[\\d.]+\\+(?:cu|rocm|cpu)}", Ignored the following versions]
    - clause: the index was not reached
      shown_by: [after connection broken by, Could not fetch URL]
      ruled_out_by: ["(from versions: {_:\\d}"]
    - this pip is too old for its wheels
  fix: >-
    Loosen or correct the requirement, change the `python` axis, or name the index that has it. If
    it lists no versions at all, check that the index can be reached, and that pip is recent.
pip-conflict:
  messages:
    - because these package versions have conflicting dependencies
    - ResolutionImpossible
  cause: The pip requirements conflict, so no set of versions satisfies them all.
  fix: Loosen one of the pins that pip lists.
version-unsuitable:
  kind: too-old
  needs: version
  messages:
    - "Could NOT find {name:[\\w+-]+}: Found unsuitable version '{found:\\d[^\\s\"]*}', but required is {wanted:[^(\\s][^(]*?} ("
    - "Dependency lookup for {name} … Invalid version, need '…' ['{wanted:[^']+}'] found '{found}'"
    - Requested '{name} {wanted:[^']+}' but version of … is {found}
  cause: The project needs {name} {wanted}, and the one that was found is {found}.
  fix: Choose that version if {name} is an axis, or another `base`, or take it from conda-forge.
cmake-package-version:
  kind: too-old
  needs: version
  messages:
    - Could not find a configuration file for package '{name}' that {_:is\s+compatible\s+with|exactly\s+matches} requested version '{wanted}'
  cause: The project needs {name} {wanted}, and another version is installed.
  fix: Choose that version if {name} is an axis, or another `base`, or take it from conda-forge.
no-working-compiler:
  rank: general
  messages:
    - No CMAKE_{language:CXX|C}_COMPILER could be found
    - "configure: error: no acceptable {language:C} compiler found"
  cause: No {language} compiler is installed, or it is not on PATH.
  fix: Install one, or build with `envgen test`, whose environments all have one.
windows-line-ends:
  kind: source
  messages:
    - "{_:\\^M|\\\\r'?}: {_:bad interpreter|No such file|command not found}"
  cause: A script has Windows line ends.
  fix: Check it out with LF, as `* text=auto eol=lf` in .gitattributes does.
cmake-export-incomplete:
  messages: ["includes target '{target}' which requires target '{name}' that is not in {_:any|the} export set"]
  cause: >-
    {target} is exported for installation, and its dependency {name}, which is built with it, is
    not.
  fix: >-
    Turn on that dependency's install option, use an installed copy of it, or turn the export off.
cmake-target-twice:
  messages: ["cannot create {_:(?:imported |ALIAS )?}target '{name}' because another target with the same name already exists"]
  cause: Two parts of the build, such as two copies of one dependency, define the target {name}.
  fix: Add that dependency once, under `if(NOT TARGET {name})`.
script-needs-bash:
  remedy: {matrix: {sh: bash}}
  messages:
    - ': {_:\d+}: {_:Syntax error: |Bad substitution|set: Illegal option -o pipefail}'
    - ': {_:\d+}: {_:\[\[|source|pushd|declare|shopt|let|function}: not found'
  cause: A script is run by dash, which does not understand it. It may be written for bash.
  fix: "Start the script with `#!/bin/bash`, or set `sh: bash` under `matrix` in envgen.yaml."
