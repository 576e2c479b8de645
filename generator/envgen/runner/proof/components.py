"""Judges the axes of libraries and tools: the build used this one, and no other copy."""

import posixpath
import shlex
from collections.abc import Collection, Iterator, Mapping

from envgen import catalog
from envgen.lockfile.request import APT, package_name
from envgen.model import AxisUse, Finding, Part
from envgen.runner.proof import usage
from envgen.runner.proof.build import Build, Judgement
from envgen.runner.proof.copies import Signature, library_name
from envgen.runner.proof.ownership import owned_files
from envgen.runner.proof.usage import Evidence, Usage
from envgen.util.text import counted

# These are judged by how the sources were compiled, by the wheel's tag, or by the image's check.
_NOT_BY_FILES = frozenset(
    ("compiler", "target", "stdlib", "sanitizer", "glibc", "cuda", "cuda_compiler", "sh")
)
_MOST_SHOWN = 3
_MOST_RESOLVED = 200


def judge(build: Build) -> Iterator[Judgement]:
    parts = _given_parts(build)
    if not parts or not build.record.started:
        return
    memo = build.memo and build.memo.with_name("owned-files.json")
    evidence = Evidence(build.record)
    for axis, own in owned_files(parts, build.run, memo, build.job.tag).items():
        part = parts[axis]
        found = _usage_of(evidence, axis, part, own)
        if found.state == "contradicted" and (links := _links_to(build, own, found.others)):
            found = _usage_of(evidence, axis, part, own | links)
        if found.others and build.given[axis] == "any" and _is_tool(part, own):
            continue  # the one that the project brings is as good
        if not (found.state == "unused" and build.tests_cut_short):
            yield _judgement(build, evidence, axis, part, found)


def _given_parts(build: Build) -> dict[str, Part]:
    """Find the part of the recipe that each axis stands for: `blas: mkl-2020` gives mkl."""
    parts = {part.name: part for part in build.job.environment.recipe.parts}
    found = {}
    for axis, value in build.given.items():
        choice = value.partition("@")[0]
        if choice == "any" and axis not in parts:
            choice = next((name for name in _choices_of(axis) if name in parts), choice)
        names = [name for name in parts if f"{choice}-".startswith(f"{name}-")]
        name = axis if axis in parts else max(names, key=len, default="")
        if name and axis not in _NOT_BY_FILES:
            found[axis] = parts[name]
    return found


def _choices_of(axis: str) -> list[str]:
    return [each.name for each in catalog.load().components.values() if each.axis == axis]


def _usage_of(evidence: Evidence, axis: str, part: Part, own: Collection[str]) -> Usage:
    packages = part.packages
    specs = () if part.source else (*packages.apt, *packages.target, *packages.conda, *packages.pip)
    names = [axis, part.name, *(package_name(spec, APT) for spec in specs)]
    if axis == "python":
        return usage.of_python(evidence, own, Signature(own, [axis], ()))
    if _is_tool(part, own):
        return usage.of_tool(evidence, own, part.name)
    rivals = [axis, *_choices_of(axis)] if axis != part.name else []
    signature = Signature(own, names, rivals)
    return usage.of_library(evidence, own, signature, has_rivals=bool(rivals))


def _is_tool(part: Part, own: Collection[str]) -> bool:
    """Tell whether a component is a program of its own name, with nothing to compile against."""
    is_program = any(path.endswith(f"/bin/{part.name}") for path in own)
    return is_program and not any("/include/" in path and "/share/" not in path for path in own)


def _links_to(build: Build, own: Collection[str], paths: Collection[str]) -> set[str]:
    """Find the paths in the work tree that are only links to a component's own files."""
    asked = [path for path in paths if path.startswith("/work/") and "\n" not in path]
    asked = asked[:_MOST_RESOLVED]
    real = build.run(shlex.join(["realpath", "-m", "--", *asked])).splitlines() if asked else []
    return {path for path, target in zip(asked, real, strict=False) if target in own}


def _judgement(build: Build, evidence: Evidence, axis: str, part: Part, found: Usage) -> Judgement:
    label = f"{part.name} {build.job.versions.get(part.name, part.version)}".rstrip()
    with_other = 0
    if found.others:
        commands = [each for each in evidence.commands if each.sources]
        with_other = sum(not found.others.keys().isdisjoint(each.inputs) for each in commands)
    where = f" in {counted(with_other, 'file')}" if with_other else ""
    phrases = {
        "used": label,
        "unused": f"{part.name} unused",
        "partly": f"{label} and another{where}",
        "contradicted": f"another {axis} than {label}",
    }
    use = AxisUse(
        axis=axis,
        value=build.given[axis],
        state=found.state,
        contradicting=with_other,
        phrase=phrases[found.state],
    )
    if found.state != "contradicted":
        return Judgement(use)
    return Judgement(use, _finding(build, axis, label, found.others), min(found.others.items())[1])


def _finding(build: Build, axis: str, label: str, others: Mapping[str, str]) -> Finding:
    paths = sorted(others, key=lambda path: (not library_name(path), len(path), path))
    shown = [f"{others[path]} used {build.record.in_source(path) or path}" for path in paths]
    if shown[_MOST_SHOWN:]:
        shown[_MOST_SHOWN:] = [f"and {len(shown) - _MOST_SHOWN} more"]
    is_program = posixpath.basename(posixpath.dirname(paths[0])) == "bin"
    if is_program:
        honour = f"Run the `{axis}` that is on PATH, and install no other"
    else:
        honour = (
            f"Have the build take the installed {axis}, often by an option such as "
            "USE_SYSTEM_*, and not a copy that it carries, downloads or names by its path"
        )
    return Finding(
        id="another-copy-used",
        kind="axis-contradicted",
        cause=f"The build used another {axis}, so {label} was not tested.",
        evidence="\n".join(shown),
        fix=f"{honour}. Or remove `{axis}` from the matrix.",
        remedy=None if is_program else {"matrix": {axis: "none"}},
    )
