"""Reads the command lines of CMake and CTest, and the variables and files that they name."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from envgen.buildsystems.command_line import (
    UNKNOWN,
    Invocation,
    is_known,
    ninja_compiles,
    program_of,
    runner_compiles,
    split,
)

_MODES = ("--build", "--install", "-E", "-P", "--version", "--help", "--list-presets")
_VALUES = ("-S", "-H", "-B", "-D", "-G", "-C", "-U", "-T", "-A")
_LONG_VALUES = ("--preset", "--toolchain", "--install-prefix", "--log-level")
_DASHBOARD_BUILD = re.compile(r"(Experimental|Nightly|Continuous)(Build)?|Build")
# The axes and envgen's own commands decide these, and it runs no linter.
_ENVGENS_OWN = re.compile(
    r"CMAKE_((?!Fortran)\w+_COMPILER|\w+_LAUNCHER|INSTALL_PREFIX|MAKE_PROGRAM|TOOLCHAIN_FILE)"
    r"|CMAKE_CUDA_ARCHITECTURES"
    r"|CMAKE_\w+_(CLANG_TIDY|CPPCHECK|INCLUDE_WHAT_YOU_USE)"
    r"|(?i:python3?_(executable|root_dir))"
)
_BUILD_SETTING = re.compile(r"CMAKE_((C|CXX)_FLAGS(_INIT)?|CXX_STANDARD|BUILD_TYPE)")
_SETTING = re.compile(
    r'(?im)^[ \t]*+(?:set|find_program) ?\( ?(\w++) ++(?:NAMES ++)?("[^"\n]{0,200}"|[^\s")]{1,200})'
)


@dataclass(frozen=True, kw_only=True)
class Tools:
    """The toolchain that CMake's variables ask for. What they leave open is empty."""

    cxx: str
    c: str
    cuda: str
    cuda_host: str
    cuda_architectures: str
    system: str
    file: str


def read(words: Sequence[str]) -> Invocation | None:
    program = program_of(words)
    if program == "emcmake" and "cmake" in words:
        inner = read(words[words.index("cmake") :])
        return inner and replace(inner, toolchain=program)
    if program not in ("cmake", "cmake3") or any(mode in words for mode in _MODES):
        return None
    pairs = list(split(words[1:], (*_VALUES, *_LONG_VALUES)))
    given = {option: value for option, value in pairs if option or is_known(value)}
    options = [f"-D{value}" for option, value in pairs if option == "-D"]
    options += [value for option, value in pairs if not option and not is_known(value)][:1]
    source = given.get("-S") or given.get("-H") or given.get("", ".")
    if not {"-S", "-H", "-B", "", "--preset"} & given.keys() and ("", UNKNOWN) in pairs:
        source = UNKNOWN
    tree = given.get("-B") or ("" if "--preset" in given else ".")
    build = Invocation(
        source=source,
        tree=tree if "--fresh" not in given else "",
        options=tuple(options),
        toolchain=given.get("--toolchain", ""),
        caches=tuple(value for option, value in pairs if option == "-C"),
    )
    if "--workflow" in given:
        return replace(build, source=".", workflow=given.get("--preset") or source, compiles=True)
    return replace(build, preset=given.get("--preset", ""))


def compiles(words: Sequence[str]) -> bool:
    if program_of(words) == "ctest":  # as a dashboard's client
        return any(_DASHBOARD_BUILD.fullmatch(word) for word in words[1:])
    if program_of(words) == "cpack":
        return not any(word.startswith("--") or "Source" in word for word in words[1:])
    if not program_of(words).startswith("cmake") or "--build" not in words:
        return ninja_compiles(words)
    return runner_compiles(words)


def script_run_by(words: Sequence[str]) -> str:
    program, *rest = (posixpath.basename(word[-100:]) for word in words[:20])
    has_script = {"-S", "--script", "--build-and-test"}.intersection(rest)
    return "its ctest script" if program == "ctest" and has_script else ""


def options_for_script(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word for word in words if re.match(r"-D(?!CTEST_)\w[\w:]*=", word))


def switches_in(text: str) -> list[str]:
    """Name the options and the cache variables that a file declares."""
    declared = re.findall(r"(?i)option ?\(\s{0,20}+(\w{1,80})", text)
    return declared + re.findall(r"(?i)set ?\( ?(\w{1,80}+) [^()]{0,80}?CACHE ", text)


def is_envgens_own(variable: str) -> bool:
    return _ENVGENS_OWN.fullmatch(variable) is not None


def tools_in(variables: Mapping[str, str], env: Mapping[str, str]) -> Tools:
    def value(name: str, fallback: str = "") -> str:
        return variables.get(f"CMAKE_{name}") or env.get(fallback, "")

    return Tools(
        cxx=value("CXX_COMPILER"),
        c=value("C_COMPILER"),
        cuda=value("CUDA_COMPILER", "CUDACXX"),
        cuda_host=value("CUDA_HOST_COMPILER", "CUDAHOSTCXX"),
        cuda_architectures=re.sub("-real|-virtual", "", value("CUDA_ARCHITECTURES", "CUDAARCHS")),
        system=value("SYSTEM_NAME"),
        file=value("TOOLCHAIN_FILE"),
    )


def _assigned_in(text: str) -> dict[str, str]:
    """Give the variables that a CMake script sets. One that gets two values is unknown."""
    variables: dict[str, str] = {}
    for name, written in _SETTING.findall(text):
        written = written.replace("${CMAKE_HOST_SYSTEM_NAME}", "Linux")
        value = re.sub(r"\$\w*+\{(\w*+)\}", lambda m: variables.get(m[1], UNKNOWN), written)
        value = value.strip('"')[:200]
        variables[name] = value if variables.get(name, value) == value else UNKNOWN
    return variables


def options_set_in(text: str) -> list[str]:
    """Give the options that stand for a script's flags, standard, build type and switches."""
    options = []
    for name, value in _assigned_in(text).items():
        is_switch = value in ("ON", "OFF") and not name.startswith("CMAKE_")
        if is_known(value) and (is_switch or _BUILD_SETTING.fullmatch(name)):
            options.append(f"-D{name.removesuffix('_INIT')}={value}")
    return options


def toolchain_settings(text: str) -> dict[str, str] | None:
    """Give what a toolchain file says of the tools, or None if that takes running it."""
    variables = _assigned_in(text)
    tools = tools_in(variables, {})
    may_name_one = not text or tools.system or re.search(r"(?i)include ?\(|_COMPILER", text)
    if not is_known(posixpath.basename(tools.cxx)) or (may_name_one and not tools.cxx):
        return None
    endings = ("_COMPILER", "_COMPILER_TARGET", "_SYSTEM_NAME")
    return {name: value for name, value in variables.items() if name.endswith(endings)}
