"""Completing a finding by asking the system: which package has it, which library defines it."""

import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from envgen.diagnosis.causes import load
from envgen.diagnosis.needs import PackageHint, provider
from envgen.diagnosis.system import System
from envgen.model import Finding
from envgen.util.text import listing

THINGS = (
    *("header", "library", "program", "cmake", "pkg-config", "macro", "perl", "module"),
    "requirement",  # a project's own word for any of these
)
_HINT_KINDS = {"cmake": "library", "pkg-config": "library"}
_LIKELY_FIXES = {
    r"pthread_|sem_(?:init|wait|post)$": "Link with -pthread.",
    r"dl(?:open|sym|close|error|addr)$": "Link with -ldl, after the objects that use it.",
    r"(?:clock_gettime|shm_open|shm_unlink)$": "Link with -lrt, after the objects that use it.",
    r"(?:sqrt|pow|sin|cos|exp|log|log10|floor|ceil|round)f?$": "Link with -lm, after the objects.",
    r"__atomic_": "Link with -latomic, after the objects that use it.",
    r"GOMP_|omp_|__kmpc_": "Link with -fopenmp.",
    r"std::(?:experimental::)?filesystem": "Link with -lstdc++fs, or use gcc 9 or later.",
    r"__gxx_personality|std::(?:cout|ios_base::Init)": "Link with the C++ compiler, not with C's.",
    r"[a-z]\w*_\w+\(": '{usual} If it is a C function, include its header inside `extern "C"`.',
}
_OLD_STRING = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"


def missing_thing(
    finding: Finding, kind: str, name: str, system: System, otherwise: str = ""
) -> Finding:
    """Name the axis or the package that has one of THINGS. With none, the cause is `otherwise`."""
    if kind == "requirement":
        kind = "header" if name.endswith(".h") else "cmake"
    if placeholder := re.fullmatch(r"(\w+?)(?:_(?:EXE|BIN|LIB|PROG|COMM|PATH)\w*)?-NOTFOUND", name):
        finding = replace(finding, cause=f"CMake did not find {name[:-9]}, and the build uses it.")
        name = placeholder[1].lower().rpartition("_")[2]
    includer = finding.evidence.lstrip().partition(":")[0]
    if kind in ("header", "program") and (way := system.path_out_of_source(name, includer)):
        return Finding(
            id="outside-source",
            kind="source",
            cause=f"{name} lies outside the source, by way of {way}, which is not copied.",
            evidence=finding.evidence,
            fix="Point `project.source` at a directory that holds both, or add `project.mounts`.",
        )
    if kind == "header" and (directory := system.directory_with(name)):
        return replace(
            finding,
            id="include-path",
            kind="other",
            cause=f"The header {name} is installed in {directory}, which is not on the include "
            "path.",
            fix=f"Have the project ask for its package's flags, or add -I{directory} to them.",
        )
    if kind == "module" and name.partition(".")[0] in sys.stdlib_module_names:
        return replace(finding, fix=f"This Python lacks {name}: change the `python` axis.")
    hint = provider(_HINT_KINDS.get(kind, kind), name)
    if hint:
        hint = hint.for_compiler(kind, system.library_list)
    elif kind == "cmake":
        hint = provider("program", name)
    # Tests would then pass against a package of the project itself. But many have a png.h.
    wraps = hint is not None and kind == "header" and "/" not in name
    if not wraps and (own := system.own_file(kind, name)):
        return Finding(
            id="own-file-not-found",
            kind="source",
            cause=f"The build does not find {name}, which is the project's own: see {own}.",
            evidence=finding.evidence,
            fix="It may work only in the source directory (`project.build_dir: .`), or with one job"
            " (`ENVGEN_JOBS: 1` under `env`).",
        )
    if hint and (hint.remedy() or hint.apt):
        return _with_remedy(finding, hint)
    if hint:
        return replace(finding, fix=f"Every envgen environment has {name}: use `envgen test`.")
    if packages := system.packages_with(kind, name):
        if kind == "module" and (project := system.pypi_name(packages[0])):
            return _with_remedy(finding, PackageHint(pip=project))
        hint = PackageHint(apt=packages[0]).for_compiler(kind, system.library_list)
        found = _with_remedy(finding, hint)
        others = f" It is also in {listing(packages[1:], 3)}." if packages[1:] else ""
        return replace(found, fix=found.fix + others)
    fix = (
        f"Add the package that holds {name} to `packages` in envgen.yaml. If the project makes or "
        "vendors it, check its submodules and `project.setup`."
    )
    if kind == "module":
        fix = (
            f"Add the package that holds it, perhaps {name.partition('.')[0]}, to `packages.pip`. "
            "If it is the project's own, install it in `project.build`."
        )
    return replace(finding, cause=otherwise or finding.cause, fix=fix)


def _with_remedy(finding: Finding, hint: PackageHint) -> Finding:
    if hint.axis:
        fix = f"Add `{hint.axis}: {hint.value}` under `matrix` in envgen.yaml."
    elif hint.cuda_lib:
        fix = f"Add `cuda_libs: [{hint.cuda_lib}]` to envgen.yaml, beside a `cuda` axis."
    elif not hint.remedy():
        fix = (
            f"The distribution's {hint.apt} needs a newer glibc than the `glibc` axis allows. Add "
            "conda-forge's package to `packages.conda`, or build it in `project.setup`."
        )
    else:
        solver, names = ("pip", hint.pip) if hint.pip else (hint.apt_list, hint.apt)
        fix = f"Add `packages: {{{solver}: [{', '.join(names.split())}]}}` to envgen.yaml."
    return replace(finding, fix=fix, remedy=hint.remedy())


def undefined_symbol(finding: Finding, name: str, system: System) -> Finding:
    """Say which installed library defines a symbol, as it is or under another ABI."""
    symbol = system.demangle(name.partition("@")[0])
    finding = replace(finding, cause=finding.cause.replace(name, symbol))
    definitions = system.definitions(symbol)
    if definitions is None:
        return _with_likely_fix(finding, symbol)
    if exact := [library for library, defined in definitions if defined == symbol]:
        flag = re.sub(r".*/lib|\.(so|a)\b.*", "", exact[0])
        fix = f"{exact[0]} defines it. Link it, with -l{flag} after the objects that use it."
        return replace(finding, fix=fix)
    for library, defined in definitions:
        if _without_abi(defined) == _without_abi(symbol):
            return replace(
                finding,
                id="symbol-abi",
                cause=f"{library} defines {symbol} under another C++ ABI, as {defined}.",
                fix="Build both with one standard library and one value of _GLIBCXX_USE_CXX11_ABI.",
            )
    if definitions:
        library, defined = definitions[0]
        return replace(finding, fix=f"{library} has {defined}, so its headers are another version.")
    return replace(finding, fix=f"No installed library defines it. {finding.fix}")


def _with_likely_fix(finding: Finding, symbol: str) -> Finding:
    """Guess the fix from the symbol's form, where there are no libraries to search."""
    for pattern, fix in _LIKELY_FIXES.items():
        if re.match(pattern, symbol):
            return replace(finding, fix=fix.format(usual=finding.fix))
    return finding


def _without_abi(symbol: str) -> str:
    symbol = re.sub(r"__cxx11::|__1::|\[abi:\w+\]", "", symbol)
    return re.sub(r"\s", "", symbol.replace(_OLD_STRING, "std::string"))


def error_by_default(flag: str, versions: Mapping[str, str]) -> tuple[str, Any] | None:
    """Say from which compilers a warning is an error, and give the remedy for the one in use."""
    since = _default_errors().get(flag, {})
    since = {name: first for name, first in since.items() if versions.get(name) != "none"}
    if not since:
        return None
    remedy = None
    if len(since) == 1:
        ((name, first),) = since.items()
        if name in versions and int(first) > {"gcc": 7, "clang": 8}[name]:  # the catalog's oldest
            remedy = {"matrix": {"compiler": f"{name}-{int(first) - 1}"}}
    return " and ".join(f"{name} {first}" for name, first in since.items()), remedy


@cache
def _default_errors() -> Mapping[str, Mapping[str, int]]:
    return dict(load("default_errors.yaml"))
