"""Turns the compiler that a job names into the values of envgen's axes."""

import posixpath
import re
from collections.abc import Mapping

from envgen import catalog
from envgen.buildsystems.cmake import command_line as cmake
from envgen.scaffold.ci.model import Command, Inexpressible, shown
from envgen.util.patterns import matches, version_key

_COMPILER = re.compile(
    r"(?:(?P<processor>[a-z]\w*)-(?:\w+-)?linux-gnu\w*-)?"
    r"(?P<name>gcc|g\+\+|clang|clang\+\+|cc|c\+\+|icx|icpx|dpcpp|nvcc_wrapper|h5p?cc)"
    r"(?:-?(?P<version>\d{1,4})[\d.]*)?"
)
_FAMILIES = {
    "gcc": "gcc",
    "g++": "gcc",
    "clang": "clang",
    "clang++": "clang",
    "icx": "icx",
    "icpx": "icx",
    "dpcpp": "icx",
}
# Where the triple has another name.
_TARGETS = {"arm": "armv7", "armv7a": "armv7", "arm64": "aarch64", "powerpc64le": "ppc64le"}
_OPTION = re.compile(r"--(with-)?(cxx|cc|comp|compiler)|COMP|COMPILER")
_CXX_OPTION = re.compile(r"COMP(ILER)?_?CXX|CXX_COMPILER")
_MPI_WRAPPER = re.compile(r"mpi(?:cc|cxx|c\+\+|CC|(icp?[cx]|gcc|g\+\+))(?:[.-]\w+)?")
_BEHIND_MPI = ("OMPI_CXX", "MPICH_CXX", "I_MPI_CXX", "OMPI_CC", "MPICH_CC", "I_MPI_CC")
_NAMES = {"llvm": "clang", "gnu": "gcc", "intel-llvm": "icx", "oneapi": "icx"}
_PROCESSOR = re.compile(r"aarch64|arm64|arm(?=hf|v7|-linux)|riscv64|s390x|p(ower)?pc64le|i686")
_ONLY_CLANG_TAKES = re.compile(
    r"-(fcolor-diagnostics|stdlib=libc\+\+|Weverything|Qunused-arguments|fprofile-instr-generate"
    r"|fcoverage-mapping|ftime-trace|ferror-limit|flto=thin|fsanitize=(memory|fuzzer))(?!\w)"
)
_NOT_LINUX = re.compile(r"android|ios|mingw|w64|win|darwin|apple|wasm|musl|none|elf|qnx|ohos|bsd")


def axes_of(command: str, default: str, versions: Mapping[str, str]) -> dict[str, str]:
    """Give `compiler`, and `target` for a cross compiler.

    `default` is the family that `c++` is, and `versions` has those of `gcc` and `clang`.
    """
    path, name = _path_in(command), program_in(command)
    if package := re.fullmatch(r"(gcc|g\+\+)(-\d\d?)?-(\w+-linux-gnu\w*)", name):  # Debian's name
        name = f"{package[3]}-{package[1]}{package[2] or ''}"
    found = _COMPILER.fullmatch(name)
    if not found or "rocm" in path:
        raise Inexpressible(f"envgen has no compiler like {shown(path)}")
    family = _FAMILIES.get(found["name"], default)
    in_path = re.search(r"(?:llvm|clang|gcc|toolset)[-/](\d\d?)\b", posixpath.dirname(path))
    version = found["version"] or (in_path[1] if in_path else versions.get(family, ""))
    compiler = f"{family}-{version.partition('.')[0]}" if version else family
    known = catalog.load()
    # A compiler may be newer than the catalog. No provider will come to have an older one.
    oldest = min((v for v in known.values("compiler") if matches(family, v)), key=version_key)
    if version and version_key(compiler) < version_key(oldest)[:1]:
        raise Inexpressible(f"{compiler} is older than envgen's oldest, {oldest}")
    if "-conda-" not in name and (target := _target(found["processor"])):
        return {"compiler": compiler, "target": target}
    return {"compiler": compiler}


def variable_for(program: str) -> str:
    """Give CC or CXX for a program that is such a compiler."""
    found = _COMPILER.fullmatch(program[:100])
    if not found:
        return ""
    return "CXX" if re.search(r"\+\+|icpx|dpcpp|nvcc", found["name"]) else "CC"


def program_in(command: str) -> str:
    return posixpath.basename(_path_in(command))


def _path_in(command: str) -> str:
    return next((word for word in command[:300].split() if not word.endswith("ccache")), "c++")


def asked_for(variables: Mapping[str, str], env: Mapping[str, str]) -> str:
    """Give the compiler that a build's options or its environment name."""
    tools = cmake.tools_in(variables, env)
    own = {name: value for name, value in env.items() if name.startswith("COMP")} | dict(variables)
    given = [(name, _NAMES.get(value, value)) for name, value in own.items()]
    names = (
        tools.cxx,
        *(value for name, value in given if _CXX_OPTION.fullmatch(name) and "++" in value),
        *(value for name, value in given if _OPTION.fullmatch(name) and name in variables),
        env.get("CXX"),
        tools.c,
        env.get("CC"),
        tools.cuda_host,
        *(value for name, value in given if _OPTION.fullmatch(name) and _COMPILER.fullmatch(value)),
    )
    named = next(filter(None, names), "")
    wrapper = _MPI_WRAPPER.fullmatch(program_in(named))
    if not wrapper:
        return named
    for variable in _BEHIND_MPI:
        if env.get(variable):
            return env[variable]
    return wrapper[1] or ""


def shown_by_flags(command: Command) -> str:
    """Give clang if a command names no compiler, and has a flag that gcc refuses.

    The version is that of any tool of clang's that it names.
    """
    flags = [command.env.get(name, "") for name in ("CFLAGS", "CXXFLAGS")]
    text = " ".join([*flags, *command.words[:200]])[:10_000]
    if not _ONLY_CLANG_TAKES.search(text) or asked_for({}, command.env):
        return ""
    if re.search(r"(?i)compiler(:\w+)?=|\b(cc|cxx)=|toolchain|--preset", text):
        return ""
    version = re.search(r"clang(?:-[a-z]+)?(-\d\d?)\b", text)
    return f"clang{version[1] if version else ''}"


def named_in(toolchain: str) -> dict[str, str] | None:
    """Give CMake's variables for the tools that a triple or a toolchain file's name tells of."""
    text, variables = toolchain.lower(), {}
    if family := re.search(r"(gcc|clang)([-_]?\d\d?(?!\d))?", text):
        variables["CMAKE_C_COMPILER"] = family[0].replace("_", "-")
    if processor := _PROCESSOR.search(text):
        variables["CMAKE_CXX_COMPILER_TARGET"] = f"{processor[0]}-linux-gnu"
    elif re.search("arm|risc|mips|ppc|power|loong", text):
        return None
    return variables if variables and not _NOT_LINUX.search(text) else None


def target_in(command: str, variables: Mapping[str, str], env: Mapping[str, str]) -> str:
    """Give the target that a flag or a variable sets."""
    flags = [f"-target {variables.get('CMAKE_CXX_COMPILER_TARGET')}", command, *variables.values()]
    for text in (*flags, env.get("CXXFLAGS", ""), env.get("CFLAGS", "")):
        if found := re.search(r"-target[= ](\w+)-(?:\w+-)?linux-gnu", text[:1000]):
            return _target(found[1])
    return ""


def _target(processor: str | None) -> str:
    if processor is None or processor == "x86_64":
        return ""
    if (target := _TARGETS.get(processor, processor)) not in catalog.load().values("target"):
        raise Inexpressible(f"envgen has no target {processor}")
    return target
