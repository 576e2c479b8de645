"""Completing a finding by asking the system which package has what is missing."""

import posixpath
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from envgen import catalog
from envgen.diagnosis.data import load
from envgen.diagnosis.needs import LIBRARY_KINDS, PackageHint, provider
from envgen.diagnosis.system import System
from envgen.layout import SOURCE
from envgen.model import Finding
from envgen.util.text import listing

THINGS = (
    *("header", "library", "program", "cmake", "pkg-config", "macro", "perl", "module"),
    "file",  # by its whole path
    "requirement",  # a project's own word for any of these
)
_HINT_KINDS = {"cmake": "library", "pkg-config": "library"}
# Debian's package for a file of LLVM's, by the start of its name.
_LLVM_PACKAGES = {
    "libclang": "libclang-{}-dev",
    "clang-tidy": "clang-tidy-{}",
    "clang-format": "clang-format-{}",
    "clangd": "clangd-{}",
    "clang": "clang-tools-{}",
    "libPolly": "libpolly-{}-dev",
    "libMLIR": "libmlir-{}-dev",
    "mlir": "mlir-{}-tools",
    "liblld": "liblld-{}-dev",
    "libomp": "libomp-{}-dev",
    "": "llvm-{}-dev",
}


def missing_thing(
    finding: Finding, kind: str, name: str, system: System, otherwise: str = ""
) -> Finding:
    """Name the axis or the package that has one of THINGS. With none, the cause is `otherwise`."""
    if kind == "requirement":
        kind = "header" if name.endswith(".h") else "cmake"
    if kind == "file":
        return _missing_file(finding, name, system)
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
    if kind == "module" and name.partition(".")[0] in sys.stdlib_module_names:
        return replace(finding, fix=f"This Python lacks {name}: change the `python` axis.")
    hint = provider(_HINT_KINDS.get(kind, kind), name)
    if kind == "program" and (python := re.fullmatch(r"python(3\.\d+)(-config)?", name)):
        hint = PackageHint(axis="python", value=python[1])
    if hint:
        hint = hint.for_compiler(kind, system.library_list)
    elif kind == "cmake":
        hint = provider("program", name)
    # A wheel may hold a private copy of a part of CUDA.
    is_toolkits = hint is not None and hint.cuda_lib and not system.has(hint.remedy() or {})
    if kind == "header" and not is_toolkits and (directory := system.directory_with(name)):
        return _off_the_include_path(finding, name, directory, system)
    # Tests would then pass against a package of the project itself. But many have a png.h.
    wraps = hint is not None and kind == "header" and "/" not in name
    wraps = wraps or f"/{includer}".endswith(f"/{name}")  # a header does not include itself
    if not wraps and (own := system.own_file(kind, name)):
        if kind == "library" and ".so" in name and ".so" in own:  # the loader names a file
            return _off_the_loaders_path(finding, name, own)
        return Finding(
            id="own-file-not-found",
            kind="source",
            cause=f"The build does not find {name}, which is the project's own: see {own}.",
            evidence=finding.evidence,
            fix="It may work only in the source directory (`project.build_dir: .`), or with one job"
            " (`ENVGEN_JOBS: 1` under `env`).",
        )
    if hint and (hint.remedy() or hint.apt):
        return _from_hint(finding, kind, name, hint, system)
    if kind == "module" and (directory := system.local_package(name.partition(".")[0])):
        return _from_the_source(finding, name, directory, system)
    if hint:
        return replace(finding, fix=f"Every envgen environment has {name}: use `envgen test`.")
    if packages := system.packages_with(kind, name):
        if kind == "module" and (project := system.pypi_name(packages[0])):
            return _with_remedy(finding, PackageHint(pip=project))
        hint = PackageHint(apt=packages[0]).for_compiler(kind, system.library_list)
        found = _from_hint(finding, kind, name, hint, system)
        others = f" It is also in {listing(packages[1:], 3)}." if packages[1:] else ""
        return replace(found, fix=found.fix + others)
    # A package's script may add the program, as one of several alternatives, and no index has that.
    if kind == "program" and system.has_package(name):
        hint = PackageHint(apt=name)
        if not system.has(hint.remedy() or {}):
            return _with_remedy(finding, hint)
    if kind == "module" and (project := system.conda_pypi_name(name)):
        return _with_remedy(finding, PackageHint(pip=project))
    if kind in LIBRARY_KINDS and (package := system.conda_package_with(kind, name)):
        return _from_hint(finding, kind, name, PackageHint(conda=package), system)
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


def missing_components(finding: Finding, package: str, parts: list[str], system: System) -> Finding:
    """Name the packages of the parts of a library, such as Boost's filesystem."""
    hints = [provider("library", f"{package}_{part}") for part in parts]
    names = [hint.apt for hint in hints if hint and hint.apt]
    if not names:
        return replace(finding, fix=f"Add the packages of those parts of {package} to `packages`.")
    hint = PackageHint(apt=" ".join(names)).for_compiler("library", system.library_list)
    return _with_remedy(finding, hint)


def other_version(finding: Finding, name: str, wanted: str, system: System) -> Finding:
    """Name conda-forge's package of a library, of which the distribution has only one version."""
    version, hint = re.search(r"\d[\d.]*\d|\d", wanted), provider("library", name)
    if not version or (hint and hint.axis) or "<" in wanted:
        return finding
    package = system.conda_package_with("cmake", name)
    if not package:
        return finding
    is_exact = "exact" in f"{wanted} {finding.evidence}" or wanted.startswith("=")
    spec = f"{package}{'=' if is_exact else '>='}{version[0]}"
    return _with_remedy(finding, PackageHint(conda=spec))


def _missing_file(finding: Finding, path: str, system: System) -> Finding:
    directory, _, name = path.rpartition("/")
    if llvm := re.search(r"/llvm-(\d+)/", path):  # whose directories the index leaves out
        package = next(each for start, each in _LLVM_PACKAGES.items() if name.startswith(start))
        return _with_remedy(finding, PackageHint(apt=package.format(llvm[1])))
    if directory.endswith("/bin"):
        return missing_thing(finding, "program", name, system)
    return missing_thing(finding, "library", re.sub(r"^lib(.*)\.(a|so)$", r"\1", name), system)


def _from_hint(
    finding: Finding, kind: str, name: str, hint: PackageHint, system: System
) -> Finding:
    """Advise the usual package, unless the environment shows that it would not help."""
    if hint.of_gcc and (kind == "library" or system.compiler_list == "conda"):
        return _part_of_gcc(finding, hint, system)
    remedy = hint.remedy()
    if hint.axis == "cuda":  # whose value is only an example
        remedy = {"matrix": {"cuda": "any"}}
    is_installed = remedy is not None and system.has(remedy)
    if kind == "header" and hint.conda and "/" in name and hint.apt_list != "target":
        is_lacking = system.lacks_header(name)
        if is_installed or is_lacking or (hint.unsure and is_lacking is None):
            hint = PackageHint(conda=hint.conda)
            is_installed = system.has(hint.remedy() or {})
    if is_installed and kind == "library" and (paths := _paths_that_reach(name, system)):
        settings = " and ".join(f"`{variable}: {value}`" for variable, value in paths.items())
        return replace(
            finding,
            cause=f"The library {name} is installed off the search path.",
            fix=f"Have the project ask pkg-config for its flags, or add {settings} under `env`.",
            remedy={"env": paths},
        )
    if is_installed:
        package = hint.axis or hint.cuda_lib or hint.pip or hint.apt or hint.conda
        return replace(
            finding,
            cause=f"The build does not find {name}, although {package} is installed.",
            fix=f"It is in another version or part of {package}, or the build looks in the wrong "
            "place: check the paths in its files.",
        )
    finding = _with_remedy(finding, hint)
    needs_cuda = hint.cuda_lib or hint.axis in catalog.load().need_cuda
    if needs_cuda and system.axes is not None and system.axes.get("cuda", "none") == "none":
        remedy, toolkit = dict(finding.remedy or {}), provider("program", "nvcc")
        assert toolkit
        remedy["matrix"] = {"cuda": toolkit.value, **remedy.get("matrix", {})}
        return replace(
            finding, fix=f"{finding.fix} Add `cuda: {toolkit.value}` too.", remedy=remedy
        )
    return finding


def _paths_that_reach(library: str, system: System) -> dict[str, str]:
    """Give the search paths that would stand in for a library's flags, where they fall short."""
    flags, paths = system.directory_flags(library), {}
    for option, variable in (("-I", "CPATH"), ("-L", "LIBRARY_PATH")):
        wanted = [flag.removeprefix(option) for flag in flags if flag.startswith(option)]
        present = system.search_path(variable) if wanted else []
        if lacking := [each for each in wanted if each not in present]:
            paths[variable] = ":".join([*present, *lacking])
    return paths


def _part_of_gcc(finding: Finding, hint: PackageHint, system: System) -> Finding:
    """Name the package of the gcc in use, since each version searches only its own directory."""
    major = system.versions.get("gcc", "none").partition(".")[0]
    if not major.isdigit() or system.library_list == "target":
        found = _with_remedy(finding, hint)
        return replace(found, fix=f"{found.fix} Its major version must match gcc's.")
    if system.compiler_list == "conda":
        return _with_remedy(finding, PackageHint(conda=hint.conda.format(gcc=major)))
    return _with_remedy(finding, PackageHint(apt=hint.of_gcc.format(gcc=major)))


def _off_the_include_path(finding: Finding, name: str, directory: str, system: System) -> Finding:
    is_compilers = any(part in directory for part in ("/c++/", "/gcc/", "/clang/"))
    remedy = {"env": {"CPATH": ":".join([*system.search_path("CPATH"), directory])}}
    return replace(
        finding,
        id="include-path",
        kind="other",
        cause=f"The header {name} is installed in {directory}, which is not on the include path.",
        fix=f"Have the project ask for its package's flags, or add -I{directory} to them.",
        remedy=None if is_compilers else remedy,
    )


def _off_the_loaders_path(finding: Finding, name: str, own: str) -> Finding:
    directory = posixpath.dirname(f"{SOURCE}/{own}")
    return Finding(
        id="own-library-not-loaded",
        kind="source",
        cause=f"The loader does not find {name}, which the build made as {own}.",
        evidence=finding.evidence,
        fix=f"Give the programs an RPATH, or add `LD_LIBRARY_PATH: {directory}` under `env`.",
        remedy={"env": {"LD_LIBRARY_PATH": directory}},
    )


def _from_the_source(finding: Finding, module: str, directory: str, system: System) -> Finding:
    command = f"pip install {shlex.quote(f'./{directory}')}"
    return replace(
        finding,
        cause=f"The Python module {module} is not installed. The package in {directory} has it.",
        fix=f"Add `{command}` to `project.setup`.",
        remedy=None
        if command in system.setup
        else {"project": {"setup": [*system.setup, command]}},
    )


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
        ((solver, names),) = (hint.remedy() or {})["packages"].items()
        fix = f"Add `packages: {{{solver}: [{', '.join(names)}]}}` to envgen.yaml."
    return replace(finding, fix=fix, remedy=hint.remedy())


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
