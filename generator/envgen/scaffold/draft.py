"""From what a project's files ask for to the text of its matrix file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from envgen import buildsystems, catalog
from envgen.buildsystems import BuildSystem
from envgen.buildsystems.reading import own_directory, text_of
from envgen.buildsystems.scan import Dependency, ProjectScan
from envgen.catalog.catalog import DEFAULT_BASE
from envgen.catalog.definitions import VERSION
from envgen.config.editing import commented, scalar
from envgen.diagnosis import System
from envgen.diagnosis.needs import PackageHint, provider
from envgen.errors import InputError
from envgen.project import Project
from envgen.scaffold import includes, manifests, pipelines
from envgen.steps import DEFAULT_NETWORK
from envgen.util.patterns import matches, version_key

# The default base's own, and then the one to take if that will not do.
_USUAL_VERSIONS = {"python": ("3.11",), "cmake": ("3.25", "3.31")}
_MOST_COMPILERS = 4
_MOST_NOTES = 100  # of each kind
_USUAL_DIRECTORIES = ("cmake", "src", "source", "test", "tests", "unittest", "build")


@dataclass(frozen=True, kw_only=True)
class Draft:
    system: str
    text: str
    notes: tuple[str, ...]  # what could not be mapped


@dataclass(kw_only=True)
class _Choices:
    """What goes in the file, each with the comment that says who asked for it."""

    axes: dict[str, tuple[str, str]] = field(default_factory=dict)
    lists: dict[str, dict[str, str]] = field(
        default_factory=lambda: {"apt": {}, "pip": {}, "cuda_libs": {}}
    )
    optional: dict[str, str] = field(default_factory=dict)
    unknown: dict[str, str] = field(default_factory=dict)


def draft(directory: Path, system: str | None = None, index: System | None = None) -> Draft:
    """Draft a matrix file. `system` replaces the detected one; `index` knows the packages."""
    found = buildsystems.detect(Project(source=directory, system=system))
    below = ""
    if not found and not system:
        found, below = _build_files_below(directory)
    if not found:
        raise InputError(
            f"{directory.resolve()} has none of {buildsystems.BUILD_FILES}.",
            "Run `envgen init` at the project's root, or write an envgen.yaml with `matrix`, "
            "`project.build` and `project.test`.",
        )
    for name in found.files:  # one that is past its limit is refused, since no draft would be right
        text_of(directory / below / name, directory)
    scan = scan_project(directory, found, below)
    choices = _choose(scan, index or System())
    notes = [
        f"{origin} asks for {name}, and envgen knows no package for it. If the build needs it, "
        "add one under packages.apt, or run `envgen test --fix`."
        for name, origin in list(choices.unknown.items())[:_MOST_NOTES]
    ]
    notes += scan.notes[:_MOST_NOTES] + _pin_versions(scan, choices)
    _choose_compilers(scan, choices)
    text = _text(found.name, scan, choices, notes, named=bool(system or below))
    return Draft(system=found.name, text=text, notes=tuple(notes))


def _build_files_below(directory: Path) -> tuple[BuildSystem | None, str]:
    """Find build files in a subdirectory, as a header-only library may have for its tests."""
    usual = [each for each in directory.iterdir() if each.name.lower() in _USUAL_DIRECTORIES]
    usual.sort(key=lambda each: (_USUAL_DIRECTORIES.index(each.name.lower()), each.name))
    for system in buildsystems.SYSTEMS.values():
        for below in usual if system.directory_option else ():
            if system.is_present(below) and own_directory(below, directory):
                return system, below.name
    return None, ""


def scan_project(directory: Path, system: BuildSystem, below: str = "") -> ProjectScan:
    """Read all that a project's files ask for, when it is built with this system."""
    scan = ProjectScan(root=directory.resolve(), below=below)
    if below:
        scan.options[system.directory_option + below] = "its build files are there"
    system.scan(scan)
    includes.read(scan)
    manifests.debian(scan)
    manifests.vcpkg(scan)
    manifests.conan(scan)
    manifests.requirements(scan)
    pipelines.read(scan)
    return scan


def _choose(scan: ProjectScan, index: System) -> _Choices:
    choices = _Choices()
    choices.lists["pip"] |= scan.pip
    for want in sorted(scan.wants, key=lambda want: not want.required):
        if found := hint_for(want) or _debian_package(want, index):
            _add(choices, want, found)
        elif want.required and not scan.holds(want.name):
            choices.unknown.setdefault(want.name, want.origin)
    for axis in catalog.load().need_cuda:
        if axis in choices.axes:
            choices.axes.setdefault("cuda", ("any", f"{axis} needs it"))
    if "cuda" not in choices.axes:
        choices.lists["cuda_libs"].clear()
    return choices


def hint_for(want: Dependency) -> PackageHint | None:
    """Find what provides a dependency, whether its name has `-` or `_`."""
    kinds = ("program", "library") if want.kind == "requirement" else (want.kind,)
    names = (want.name, want.name.replace("-", "_"))
    return next(filter(None, (provider(kind, name) for kind in kinds for name in names)), None)


def _debian_package(want: Dependency, index: System) -> PackageHint | None:
    """Take a Debian package's name if the base has it. With no index, take only the likeliest."""
    if want.kind != "debian":
        return None
    exists = index.has_package(want.name)
    if exists is None:
        exists = want.required or re.fullmatch(r"\D+\d?-dev", want.name) is not None
    return PackageHint(apt=want.name) if exists else None


def _add(choices: _Choices, want: Dependency, found: PackageHint) -> None:
    why = f"{want.name} in {want.origin}" if want.kind != "debian" else want.origin
    if found.large and not want.required:
        if found.axis and found.axis not in choices.axes:
            choices.optional.setdefault(f"{found.axis}: [none, {found.value}]", why)
    elif found.axis:
        choices.axes.setdefault(found.axis, (found.value, why))
    else:
        for key, names in (("apt", found.apt), ("pip", found.pip), ("cuda_libs", found.cuda_lib)):
            for name in names.split():
                choices.lists[key].setdefault(name, why)


def _pin_versions(scan: ProjectScan, choices: _Choices) -> list[str]:
    """Leave each tool at the base's version, unless the project needs another."""
    notes, known = [], catalog.load()
    for axis, (wanted, why) in scan.axes.items():
        try:
            bounds = SpecifierSet(wanted)
        except InvalidSpecifier:
            continue
        fitting = list(bounds.filter(known.values(axis)))
        usual = [each for each in _USUAL_VERSIONS.get(axis, ()) if each in fitting]
        if not fitting and (version := _named_version(bounds)):
            choices.axes[axis] = (version, why)
            notes.append(
                f"{why}, and the catalog does not list {axis} {version}. "
                "`envgen lock` tells whether it exists."
            )
        elif not fitting:
            notes.append(f"{why}, and the catalog lists no such {axis}.")
        elif usual and usual[0] == _USUAL_VERSIONS[axis][0]:
            choices.axes[axis] = ("any", f"the base's; {why}")
        else:
            choices.axes[axis] = (usual[0] if usual else fitting[-1], why)
    return notes


def _named_version(bounds: SpecifierSet) -> str:
    """Give the lowest version that the bounds both name and allow, such as 3.16 for `>=3.16`."""
    named = [bound.version.removesuffix(".*") for bound in bounds]
    plain = [each for each in named if re.fullmatch(VERSION, each)]
    return min(bounds.filter(plain), key=version_key, default="")


def _choose_compilers(scan: ProjectScan, choices: _Choices) -> None:
    """Take a pipeline's matrix of compilers. Of a long one, the oldest and newest of each kind."""
    known = catalog.load().values("compiler")
    families = []
    for family in ("gcc", "clang"):
        named = [each for each in scan.compilers if each.partition("-")[0] == family]
        # A compiler may be newer than the catalog. No provider will come to have an older one.
        oldest = min(version_key(value) for value in known if matches(family, value))
        offered = [each for each in named if version_key(each) >= oldest]
        versioned = sorted(offered, key=version_key)
        families.append(versioned or [family] * bool(named))
    chosen = [each for family in families for each in family]
    if len(chosen) > _MOST_COMPILERS:
        chosen = [each for family in families for each in dict.fromkeys(family[:1] + family[-1:])]
    if len(chosen) > 1:
        origin = next(iter(scan.compilers.values()))
        choices.axes = {"compiler": (f"[{', '.join(chosen)}]", f"from {origin}"), **choices.axes}


def _text(
    system: str, scan: ProjectScan, choices: _Choices, notes: Iterable[str], *, named: bool
) -> str:
    axes = choices.axes or {"provider": ("any", "apt where it has the version, else conda-forge")}
    lines = [
        _line(0, "", f"`envgen test` runs the {system} build and its tests."),
        *(_line(0, "", f"TO DO: {note}") for note in notes),
        "version: 1",
        _line(0, "matrix:", "a list of values multiplies the environments"),
        _line(1, f"# base: {DEFAULT_BASE}", "`envgen test --fix` may move what is left open"),
    ]
    if "compiler" not in axes:
        lines.append(_line(1, "# compiler: [gcc-12, clang-14]", ""))
    lines += [_line(1, f"{axis}: {value}", why) for axis, (value, why) in axes.items()]
    lines += [_line(1, f"# {text}", f"optional: {why}") for text, why in choices.optional.items()]
    lines += _list(0, "cuda_libs", choices.lists["cuda_libs"])
    if packages := [line for key in ("apt", "pip") for line in _list(1, key, choices.lists[key])]:
        lines += ["packages:", *packages]
    project = [_line(1, f"system: {system}", "")] if named else []
    for key, (value, why) in scan.settings.items():
        project.append(_line(1, f"{key}: {scalar(value)}", why))
    network = dict.fromkeys(DEFAULT_NETWORK, "") | scan.network if scan.network else {}
    project += [*_list(1, "options", scan.options), *_list(1, "network", network)]
    if project:
        lines += ["project:", *project]
    return "\n".join(lines) + "\n"


def _list(depth: int, key: str, items: Mapping[str, str]) -> list[str]:
    lines = [_line(depth + 1, f"- {scalar(item)}", why) for item, why in items.items()]
    return [_line(depth, f"{key}:", ""), *lines] if lines else []


def _line(depth: int, text: str, comment: str) -> str:
    return commented("  " * depth + text, comment)
