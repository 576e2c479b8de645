"""Finds what a build is told: by its options, its environment and its job's matrix."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from envgen.buildsystems import SYSTEMS
from envgen.buildsystems.cmake import command_line as cmake
from envgen.buildsystems.names import switches_cuda
from envgen.buildsystems.python import command_line as python
from envgen.buildsystems.survey import words_of
from envgen.scaffold.ci.files import Budget, Files, as_list, as_text
from envgen.scaffold.ci.model import Build, is_known

_FOR_EVERY_BUILD = re.compile(
    r"(C|CXX|CPP|FC?|LD|CUDA|NVCC)FLAGS|NVCC_(PRE|AP)PEND_FLAGS|CMAKE_BUILD_TYPE|(A|UB|T|L)SAN_OPTIONS"
)
_FOR_THE_RUNNER = re.compile(
    r"(?i)(CI|GIT|GITHUB|ACTIONS|PIP|UV|CIBW|HOMEBREW|S?CCACHE)_.*|.*COLOR|.*NODE.*|.*CCACHE.*"
    r"|(RUNNER|CONDA|PIXI|ENVGEN|LD|GITLAB)_.*|CI|CC|CXX|FC|CUDA(CXX|HOSTCXX|ARCHS)|OSTYPE|SHELL|USER"
    r"|.*(PATH|HOME|ROOT|DIR|PREFIX|JOBS|PARALLEL_LEVEL|COMPILER|LAUNCHER|TOOLCHAIN_FILE)"
    r"|USE_BAZEL_VERSION|V|J|VERBOSE|MAKEFLAGS|DEBIAN_FRONTEND|TZ|LANG|LC_ALL"
)
# Where projects keep the files that their build file includes.
_HELPER_DIRECTORIES = (
    "",
    "cmake",
    "CMake",
    "src/cmake",
    "cmake/modules",
    "cmake/Modules",
    "config",
    "make",
    "mk",
    "build_tools",
    "tools/setup_helpers",
)
_HELPER_SUFFIXES = (".cmake", ".mk", ".inc", ".system", ".common", ".config", ".py")
_MOST_HELPERS = 60
_ANY_NAME = "*"
_BUILD_TYPES = {each.lower(): each for each in ("Debug", "Release", "RelWithDebInfo", "MinSizeRel")}
_STANDARD = re.compile(r"(?i)-*((cxx|cpp|c\+\+)[_-]?)?(std|standard)")


def name_and_value(option: str) -> tuple[str, str]:
    """Split -DNAME:TYPE=VALUE, NAME=VALUE or --enable-name."""
    name, _, value = python.passed_on(option).removeprefix("-D").partition("=")
    return name.partition(":")[0][:200], value


def turns_cuda_on(name: str, value: str) -> bool:
    if switches_cuda(name) is not True or (name.startswith("--") and value == "no"):
        return False
    is_on = value.lower() in ("1", "on", "true", "yes", "y", "enabled")
    return is_on or (name.startswith(("--enable", "--with-")))


def by_name(build: Build, env: Mapping[str, str]) -> dict[str, str]:
    """Gather a build's options, and the switches in its environment."""
    variables, options = {}, [*build.switches, *build.options]
    if build.compiles:
        variables = {name: value for name, value in env.items() if python.is_switch(name)}
        options += python.options_in(env)
    for option, following in zip(options, [*options, "-"][1:], strict=True):
        name, value = name_and_value(option)
        if option.startswith("--") and "=" not in option:
            value = "yes" if following.startswith("-") or "=" in following else following
        variables[name] = value
    return variables


def build_type_in(argument: str) -> str:
    """Give the build type that an argument such as `debug` or `--type=Release` names."""
    return _BUILD_TYPES.get(argument.rpartition("=")[2].lower(), "")


def options_in_hints(
    build: Build, hints: Mapping[str, str], variables: Mapping[str, str]
) -> list[str]:
    """Give the options that a job's matrix spells out, for a build whose own are not all seen."""
    if build.own_build:
        return []
    if not build.is_hidden and all(is_known(name) for name in variables):
        return []
    given = next(filter(None, map(build_type_in, build.switches)), "")
    words = [f"-DCMAKE_BUILD_TYPE={given}"] if given else []
    typed = {name: value for name, value in build.command.env.items() if name.endswith("_TYPE")}
    for name, value in {**typed, **variables, **hints}.items():
        if value.lower() in _BUILD_TYPES and not given:
            words.append(f"-DCMAKE_BUILD_TYPE={_BUILD_TYPES[value.lower()]}")
        elif _STANDARD.fullmatch(name) and re.fullmatch(r"(c\+\+)?\d\d", value):
            words.append(f"-DCMAKE_CXX_STANDARD={value[-2:]}")
        elif (
            name not in variables
            and value.startswith("-D")
            and not re.search("(?i)(c|xx)_?flags", name)
        ):
            words += words_of(value[:5000])
    options = SYSTEMS[build.system].options_for_script(words)
    return [each for each in dict.fromkeys(options) if name_and_value(each)[0] not in variables]


def declared_options(build: Build, files: Files) -> list[str]:
    """Name the options that a build's CMake files declare."""
    declared = []
    for name in build_files(build, files):
        declared += files.parsed(files.text(name), _switches)
    files.budget.spend(len(declared) // 10)
    return declared


def _switches(text: str, _: Budget) -> list[str]:
    return cmake.switches_in(text)


def options_in_variables(
    build: Build, env: Mapping[str, str], variables: Mapping[str, str], files: Files
) -> list[str]:
    """Take a hidden build to pass on each variable that has the name of a project's option."""
    if not build.is_hidden or build.own_build:
        return []
    declared = set(declared_options(build, files)).difference(variables)
    return [f"-D{name}={value}" for name, value in env.items() if name in declared and name != "CI"]


def variables_that_count(build: Build, files: Files) -> dict[str, str]:
    """Give the variables that every build obeys, that are set for this one, or that it reads."""
    is_scripted = build.compiles and not build.workflow  # it has no configure step to take options
    read = [files.parsed(files.text(name), _names_read) for name in build_files(build, files)]
    if any(_ANY_NAME in each for each in read):  # a macro reads the variable of each option
        read += [
            files.parsed(files.text(name), _names_declared) for name in build_files(build, files)
        ]
    kept = {}
    for name, value in {**build.command.env, **build.env}.items():
        is_switch = (is_scripted or build.is_hidden) and python.is_switch(name)
        is_own = is_switch or name in build.command.inline or any(name in each for each in read)
        if is_scripted and name.startswith(f"{files.root.name.upper()}_"):
            is_own |= re.fullmatch(r"[\w.,;+-]{1,20}", value) is not None
        if name == "FC" and re.fullmatch(r"(/usr/bin/)?gfortran-\d\d?", value):
            kept[name] = posixpath.basename(value)
        elif _FOR_EVERY_BUILD.fullmatch(name) or (
            is_own and not _FOR_THE_RUNNER.fullmatch(name[:100])
        ):
            kept[name] = value
    return kept


def build_files(build: Build, files: Files) -> Iterator[str]:
    """Name the files of a build that may declare its options, or read its variables."""
    for each in (build, *build.earlier):
        yield from each.scripts
    if build.system not in SYSTEMS:
        return
    own = SYSTEMS[build.system].files_that_read_env
    presets = SYSTEMS[build.system].preset_files if build.preset or build.workflow else ()
    helpers = []
    for directory in _HELPER_DIRECTORIES if own else ():
        helpers += files.listed(posixpath.join(build.directory, directory), _HELPER_SUFFIXES)
    for name in dict.fromkeys((*own, *SYSTEMS[build.system].files, *presets)):
        yield posixpath.join(build.directory, name)
    if "pyproject.toml" in own:  # which may name a backend of the project's own
        text = files.text(posixpath.join(build.directory, "pyproject.toml"))
        table = files.table(text, "build-system")
        package = as_text(table.get("build-backend")).partition(".")[0]
        for path in as_list(table.get("backend-path"))[:5]:
            for inner in ("", package):
                directory = posixpath.join(build.directory, as_text(path), inner)
                yield from files.listed(posixpath.normpath(directory), (".py",))[:_MOST_HELPERS]
    for name in helpers[:_MOST_HELPERS]:
        if not name.endswith(".py") or "setup.py" in own:
            yield name


def _names_declared(text: str, _: Budget) -> frozenset[str]:
    """Find the first argument of each of CMake's commands that may declare an option."""
    return frozenset(re.findall(r"(?i)(?:option|cache|env)\w{0,20} ?\( ?(\w{1,80})", text))


def _names_read(text: str, _: Budget) -> frozenset[str]:
    """Find the variables that CMake, Python, TOML or Make may take from the environment."""
    before = (
        r"""(?:ENV|\$p?env)\{|(?i:env)\w{0,20}(?:\.get)?[(\[]\s{0,40}["']|env ?= ?"|\$\(|ifn?def """
    )
    names = re.findall(rf"(?:{before})([A-Z]\w{{1,80}})", text)
    names += [_ANY_NAME] * ("$ENV{${" in text)
    return frozenset(names + re.findall(r"""["']([A-Z]\w{1,80})["'] in os\.environ""", text))
