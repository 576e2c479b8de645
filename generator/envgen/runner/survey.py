"""Turns what a build system says of itself into findings, each with the setting that meets it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from envgen.buildsystems import BuildSystem
from envgen.buildsystems.names import is_example, is_vendored
from envgen.buildsystems.suggestions import BuiltTree
from envgen.buildsystems.survey import Dependency, PlannedCommand, Survey, missing_headers
from envgen.diagnosis import System, lookups
from envgen.diagnosis.needs import PackageHint, provider
from envgen.layout import SOURCE
from envgen.model import Finding
from envgen.util.text import listing

_HEADERS = (".h", ".hh", ".hpp")
_MOST_LOOKUPS = 40  # each may search the distribution's index


def required(survey: Survey, system: System) -> list[Finding]:
    """Name all that the build requires and lacks. Configuring stops at the first of those."""
    lacks = [each for each in survey.missing if each.required]
    return [*_with_remedies(lacks, system), *requirements(survey)]


def requirements(survey: Survey) -> list[Finding]:
    """Name the Python packages that the build backend says are required, and that are absent."""
    findings = []
    for requirement, origin in survey.requirements.items():
        cause, remedy = f"{origin} requires it.", {"packages": {"pip": [requirement]}}
        findings.append(replace(_lack(cause), id="requirement", remedy=remedy))
    return findings


def no_package_helps(survey: Survey, system: System) -> bool:
    """Tell whether no registry has the first thing that the build requires and lacks."""
    first = []
    for each in survey.missing:
        if each.required:
            first.append(each)
            if each.kind == "cmake":  # the files that its search looked for come before it
                break
    return bool(first) and not any(_with_remedies(first, system))


def needed_after_all(
    survey: Survey, tree: BuiltTree, system: System, evidence: str
) -> list[Finding]:
    """Name what the build went on without in the file that then failed, or that its error names."""
    suspects = [
        each
        for each in survey.missing
        if not each.required
        if _is_named(each, evidence)
        or (each.origin and _names_file(evidence, tree.project.from_directory(each.origin)))
    ]
    return [replace(each, id="sought") for each in _with_remedies(suspects, system)]


def _names_file(evidence: str, path: str) -> bool:
    paths = re.findall(r"[^\s:]+", evidence)
    return any(each in (path, f"{SOURCE}/{path}") for each in paths)


def _is_named(dependency: Dependency, evidence: str) -> bool:
    name, text = dependency.name.lower(), evidence.lower()
    return name in (re.findall(r"[\w+-]+", text) if dependency.kind == "program" else text)


def done_without(survey: Survey, system: System) -> list[Finding]:
    """Name the optional libraries that a build went on without, and that a test may count on."""
    small = [each for each in _optional_libraries(survey, system) if each.id == "sought"]
    return [replace(each, id="done-without") for each in small]


def for_sources_left_out(tree: BuiltTree, compiled: Sequence[str], system: System) -> list[Finding]:
    """Name the libraries without which a build may have passed over some of its own sources."""
    own = [name for name in tree.sources if tree.is_own(name) and not is_example(name)]
    directories = sorted(
        {posixpath.dirname(name) or "." for name in own if name.endswith(_HEADERS)}
    )
    includes = [f"-I{each}" for each in directories[:_MOST_LOOKUPS]]
    compiler = ["c++", "-x", "c++", *includes]
    left_out = sorted(set(own).difference(compiled))
    commands = [PlannedCommand(SOURCE, [*compiler, name]) for name in left_out]
    known = [each for each in missing_headers(tree, commands) if _hint(each)]
    optional = [replace(each, required=False) for each in known]
    # The build has flags of its own for a header that is installed off this compiler's path.
    found = (each for each in _with_remedies(optional, system) if each.id == "sought")
    return [replace(each, id="looked-for") for each in found]


def cuda_libs_included(tree: BuiltTree, compiled: Sequence[str], system: System) -> list[Finding]:
    """Name the parts of the toolkit whose headers the sources that are not compiled include."""
    found = for_sources_left_out(tree, compiled, system)
    return [each for each in found if "cuda_libs" in (each.remedy or {})]


def cuda_libs_of_sources_left_out(
    tree: BuiltTree, compiled: Sequence[str], system: System
) -> list[Finding]:
    """Name the parts of the toolkit for want of which a build may do without CUDA."""
    remedies = (each.remedy or {} for each in cuda_libs_included(tree, compiled, system))
    libraries = sorted({name for each in remedies for name in each.get("cuda_libs", ())})
    if not libraries:
        return []
    cause = f"The build may leave its CUDA code out for want of {listing(libraries, 5)}."
    return [
        Finding(
            id="cuda-lacks-libraries",
            kind="cuda-switch",
            cause=cause,
            evidence="",
            fix=f"Add `cuda_libs: [{', '.join(libraries)}]` to envgen.yaml.",
            remedy={"cuda_libs": libraries},
        )
    ]


def for_a_draft(
    survey: Survey, tree: BuiltTree, build_system: BuildSystem, system: System, *, has_failed: bool
) -> list[Finding]:
    """Name all that a first matrix should have, as far as that shows with nothing built."""
    findings = [*required(survey, system), *_optional_libraries(survey, system)]
    if survey.documentation:
        remedy = {"project": {"options": list(survey.documentation)}}
        cause = "No test needs the documentation."
        findings.append(replace(_lack(cause), id="documentation", kind="optional", remedy=remedy))
    if has_failed:
        return findings
    tops = {name.split("/")[-2] for name in tree.sources if "/" in name}
    headers = [each for each in missing_headers(tree, survey.commands) if _is_foreign(each, tops)]
    findings += _with_remedies(headers, system)
    for way in build_system.ways_to_tests(tree):
        if "options" in way.remedy.get("project", ()):
            return [*findings, replace(way.finding(), kind="declared-tests")]
    return findings


def _optional_libraries(survey: Survey, system: System) -> list[Finding]:
    optional = [each for each in survey.missing if not each.required and _is_library(each)]
    return [replace(each, kind="optional") for each in _with_remedies(optional, system)]


def _is_library(dependency: Dependency) -> bool:
    """Tell whether envgen knows a package of it. A build looks for many programs in passing."""
    is_own = not is_vendored(posixpath.dirname(dependency.origin))
    return is_own and dependency.kind != "program" and _hint(dependency) is not None


def _is_foreign(header: Dependency, directories: set[str]) -> bool:
    """Tell whether a header is another project's, and not one that the build will write."""
    top, slash, _ = header.name.partition("/")
    return _hint(header) is not None or (bool(slash) and top not in (*directories, ".", ".."))


def _hint(dependency: Dependency) -> PackageHint | None:
    is_library = dependency.kind in ("cmake", "pkg-config")
    return provider("library" if is_library else dependency.kind, dependency.name)


def _with_remedies(dependencies: Sequence[Dependency], system: System) -> Iterator[Finding]:
    remedies: list[object] = [None]
    for each in dependencies[:_MOST_LOOKUPS]:
        verb = "includes" if each.is_included else "requires" if each.required else "looks for"
        cause = f"{each.origin or 'The build'} {verb} {each.name}."
        found = lookups.missing_thing(_lack(cause), each.kind, each.name, system)
        if each.has_own_path and found.id == "include-path":
            continue
        if found.remedy not in remedies:
            remedies.append(found.remedy)
            hint = _hint(each)
            is_large = not each.required and hint is not None and hint.large
            yield replace(found, id="large-and-optional") if is_large else found


def _lack(cause: str) -> Finding:
    return Finding(id="sought", kind="missing-package", cause=cause, evidence="", fix="")
