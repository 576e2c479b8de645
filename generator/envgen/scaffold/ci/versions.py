"""Finds the versions of a job's tools: from its machine, its packages, its paths and its labels."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from envgen.buildsystems.cmake import command_line as cmake
from envgen.buildsystems.names import switches_cuda
from envgen.scaffold.ci import compilers, machines
from envgen.scaffold.ci.installs import DISTRIBUTIONS, Installed
from envgen.scaffold.ci.machines import Machine
from envgen.scaffold.ci.model import Job, is_known
from envgen.scaffold.ci.settings import turns_cuda_on

_DISTRIBUTIONS_CUDA = {
    **{"ubuntu:20.04": "10.1", "ubuntu:22.04": "11.5", "ubuntu:24.04": "12.0"},
    **{"debian:11": "11.2", "debian:12": "11.8", "debian:13": "12.4"},
}
_IS_PATH = re.compile(r"(?i)path|home|root|dir|compiler|executable|cxx|nvcc")
_IN_PATHS = {
    "cuda": r"/cuda[-/](1\d\.\d)\b",
    "gcc": r"(?:toolset|/gcc)-(\d\d?)\b[^:]{0,30}/bin",
    "clang": r"/(?:llvm|clang)-(\d\d?)\b[^:]{0,30}/bin",
    "python": r"(?:/opt/python/cp3\d+-cp|bin/python|^python)(3\.?\d\d?t?)\b",
}
# The names under which a matrix gives a tool's version, and the form of that.
_HINTS = {
    "cuda": (
        r"(cuda|ctk|cu)([_-]?(ver|version|toolkit))?",
        r"(?:cu(?:da)?-?)?(1\d)(?:[.-]?(\d)(?:\.\d+)?)?",
    ),
    "python": (r"py(thon)?([_-]?ver(sion)?)?", r"(?:cp|py)?(3)\.?(\d\d?t?)(?:\.\d+)?"),
    "gcc": (r"gcc([_-]?ver(sion)?)?", r"(\d\d?)[\d.]*"),
    "clang": (r"(clang|llvm)([_-]?ver(sion)?)?", r"(\d\d?)[\d.]*"),
}
_COMPILER_HINT = re.compile(
    r"(?i)(c(xx|pp)?[_-])?compiler([_-]name)?|cxx|cc|toolchain|toolset|comp"
)
_FAMILIES = {
    **dict.fromkeys(("gcc", "g++", "gnu"), "gcc"),
    **dict.fromkeys(("clang", "clang++", "llvm"), "clang"),
    **dict.fromkeys(("oneapi", "icx", "icpx"), "icx"),
}


def versions_of(
    job: Job,
    machine: Machine,
    installed: Installed,
    variables: Mapping[str, str],
    env: Mapping[str, str],
) -> tuple[dict[str, str], dict[str, str]]:
    """Give the tools' versions, and the source of each that only a name suggests.

    That of CUDA is empty if it is there, but not known.
    """
    versions = dict(machine.versions)
    for tool, version in installed.versions.items():
        versions[tool] = version or versions.get(tool, "")
    if versions.get("cuda") == DISTRIBUTIONS:
        versions["cuda"] = _DISTRIBUTIONS_CUDA.get(machine.base, "")
    switches = _cuda_switches(variables)
    in_paths = _in_paths({**env, **variables})
    # A path may be left over from another job, which installs another CUDA or turns it on.
    if installed.versions.get("cuda") or (switches == {False} and "cuda" not in versions):
        in_paths.pop("cuda", None)
    versions |= in_paths
    if asks_for_cuda(job, variables, env):
        versions.setdefault("cuda", "")
    sources = {}
    for tool in _HINTS:
        # A plain base has its own compiler, but a project's image may have any.
        is_default = tool in ("gcc", "clang") and machine.is_base and not machine.is_custom
        if versions.get(tool) or is_default:
            continue
        if hinted := next(_hinted(tool, job, {**env, **variables}, tool in versions), None):
            versions[tool], sources[tool] = hinted
    if versions.get("cuda") == "":
        versions["cuda"] = installed.wheels_cuda
    return versions, sources


def asks_for_cuda(job: Job, variables: Mapping[str, str], env: Mapping[str, str]) -> bool:
    if True in _cuda_switches(variables) or cmake.tools_in(variables, {}).cuda:
        return True
    if any(
        "cuda" in re.split("[;,_-]", value.lower()) and "no" not in value.lower()
        for value in variables.values()
    ):
        return True
    if any(re.fullmatch(r"--cuda[-_](path|home)", name) for name in variables):
        return True
    if any(re.search(r"\+cuda\b", label) for _, label in _labels(job)):  # Spack's variant
        return True
    return compilers.program_in(compilers.asked_for(variables, env)).startswith("nvcc")


def _cuda_switches(variables: Mapping[str, str]) -> set[bool]:
    """Tell how each switch for CUDA stands. One named GPU may as well be for OpenCL."""
    return {
        turns_cuda_on(name, value)
        for name, value in variables.items()
        if "cuda" in name.lower() and switches_cuda(name) and is_known(value)
    }


def _in_paths(variables: Mapping[str, str]) -> dict[str, str]:
    paths = [value[:2000] for name, value in variables.items() if _IS_PATH.search(name[:100])]
    versions = {}
    for tool, pattern in _IN_PATHS.items():
        for path in paths:
            if found := re.search(pattern, path):
                versions[tool] = re.sub(r"^3\.?", "3.", found[1]) if tool == "python" else found[1]
    return versions


def _hinted(
    tool: str, job: Job, variables: Mapping[str, str], is_present: bool
) -> Iterator[tuple[str, str]]:
    """Give the versions that names suggest for a tool, each with its source."""
    names, form = _HINTS[tool]
    # A variable may be set for every job, and so does not tell that this one has CUDA.
    hints = job.hints if tool == "cuda" and not is_present else {**variables, **job.hints}
    for name, value in hints.items():
        is_hint = re.fullmatch(names, name[:40].lower().removeprefix("uv_").lstrip("-"))
        if given := re.fullmatch(form, value[:40]) if is_hint else None:
            yield ".".join(filter(None, given.groups())), f"`{name}`"
    for source, label in _labels(job):
        if version := machines.versions_in(label).get(tool):
            yield version, source


def _labels(job: Job) -> Iterator[tuple[str, str]]:
    """Give the short texts that describe a job, each with its source."""
    for name, value in list(job.hints.items())[:100]:
        if len(value) < 300 and "://" not in value:
            yield f"`{name[:40]}`", value
    yield "its name", job.name
    yield "its name", job.title


def compiler_in_labels(job: Job, *, is_vague: bool) -> tuple[str, str]:
    """Give the compiler that a job's matrix names, and the source of that.

    If the job `is_vague` about its compiler, any value or the job's own name will do.
    """
    for name, value in job.hints.items():
        found = re.fullmatch(
            r"(?:\w+[_-])?(g\+\+|gcc|gnu|clang(?:\+\+)?|llvm|oneapi|icp?x)[-@:_]?(\d\d?(?!\d))?[\d.]*",
            value[:40].lower(),
        )
        if found and _COMPILER_HINT.fullmatch(name[:40]):
            versions = [
                v for k, v in job.hints.items() if re.fullmatch(r"(compiler[_-])?ver(sion)?", k)
            ]
            version = found[2] or next(iter(versions), "").partition(".")[0]
            suffix = f"-{version}" if re.fullmatch(r"\d\d?", version) else ""
            return _FAMILIES[found[1]] + suffix, f"`{name}`"
    labels = [*_labels(job), ("its file's name", posixpath.basename(job.file))]
    for source, label in labels if is_vague else ():
        if source.startswith("its file") and re.search("gcc|gnu|tidy|format", label):
            continue
        if re.search(r"(?<![a-z])clang(?![_-]?(tidy|format))", label[:100].lower()):
            return "clang", source
        if vendors := re.search(r"(?:^|%)(intel|oneapi|nvhpc|cce|xl|rocmcc|llvm-amdgpu)@", label):
            return "icx" if vendors[1] == "oneapi" else vendors[1], source
    return "", ""
