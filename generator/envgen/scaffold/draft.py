"""From what a project's files ask for to the text of its matrix file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from envgen import buildsystems, catalog
from envgen.buildsystems import BuildSystem
from envgen.buildsystems.scan import ProjectScan
from envgen.buildsystems.survey import Dependency
from envgen.catalog import for_pip
from envgen.catalog.catalog import DEFAULT_BASE
from envgen.catalog.definitions import VERSION
from envgen.config.editing import commented, scalar
from envgen.diagnosis import System
from envgen.diagnosis.needs import PackageHint, provider
from envgen.errors import InputError
from envgen.model import Environment, Packages
from envgen.project import Project
from envgen.scaffold import checking, conda_files, manifests, requirements
from envgen.scaffold.ci.reading import read_ci
from envgen.scaffold.layout import build_directory, machine_file
from envgen.util.patterns import version_key

# The default base's own, and then the one to take if that will not do.
_USUAL_VERSIONS = {"python": ("3.11",), "cmake": ("3.25", "3.31")}
_PYBIND11_FOR_NUMPY_2 = "2.13"
_PACKAGE_LISTS = ("apt", "conda", "pip", "pip_indexes")
_MOST_NOTES = 100  # of each kind
_WITHOUT_SYSTEM = """\
# envgen knows no build system of this project, so each entry has its CI job's own commands.
version: 1
matrix:
  provider: any
project:
  system: none
"""


@dataclass(frozen=True, kw_only=True)
class Draft:
    system: str
    text: str
    notes: tuple[str, ...]  # what could not be mapped
    copied_lists: tuple[str, ...] = ()  # conda and pip, if it takes them from the project's files


@dataclass(kw_only=True)
class _Choices:
    """What goes in the file, each with the comment that says who asked for it."""

    axes: dict[str, tuple[str, str]] = field(default_factory=dict)
    lists: dict[str, dict[str, str]] = field(
        default_factory=lambda: {key: {} for key in (*_PACKAGE_LISTS, "cuda_libs")}
    )
    optional: dict[str, str] = field(default_factory=dict)
    unknown: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def draft(
    directory: Path,
    system: str | None = None,
    index: System | None = None,
    *,
    left_out: Mapping[str, str] | None = None,
    locked: Set[str] = frozenset(),
    from_ci: bool = False,
) -> Draft:
    """Draft a matrix file. `system` replaces the detected one; `index` knows the packages.

    `left_out` has the copied lists that kept an earlier draft from its image, each with the error.
    `locked` has the packages that an earlier draft came to.
    With `from_ci`, a project with no build file gets a draft if its CI builds it.
    """
    below, options = build_directory(directory, system), {}
    for each in buildsystems.SYSTEMS.values():
        if system in (None, each.name) and (file := machine_file(directory, each)):
            system, below = each.name, ""
            options[each.file_option + file] = "it is named for this machine"
    found = buildsystems.detect(Project(source=directory, directory=below, system=system))
    if not found and from_ci and read_ci(directory.resolve(), None, "").configurations:
        return Draft(system="none", text=_WITHOUT_SYSTEM, notes=())
    if not found:
        raise InputError(
            f"{directory.resolve()} has none of {buildsystems.BUILD_FILES}.",
            "Run `envgen init` at the project's root, or write an envgen.yaml with `matrix`, "
            "`project.build` and `project.test`. If its CI builds it, try `envgen init --from-ci`.",
        )
    reason = ""
    if not system:
        found, reason = _preferred(found, ProjectScan(root=directory.resolve(), below=below))
    scan = scan_project(directory, found, below)
    if system or reason:
        scan.settings = {"system": (found.name, reason), **scan.settings}
    scan.options |= options
    copied = {"conda": scan.conda, "pip": scan.pip}
    for key, error in (left_out or {}).items():
        files = scan.conda if key == "conda" else dict.fromkeys(scan.pip.values())
        scan.notes += [
            f"{name} is left out, since it cannot be installed: {error}" for name in files
        ]
        copied[key].clear()
    choices = _choose(scan, index or System())
    choices.notes += [
        f"{origin} asks for {name}, and envgen knows no package for it. If the build needs it, "
        "add one under packages.apt, or run `envgen test --fix`."
        for name, origin in list(choices.unknown.items())[:_MOST_NOTES]
    ]
    choices.notes += scan.notes[:_MOST_NOTES] + _pin_versions(scan, choices)
    text_of = partial(_text, found.name, scan)
    environments = checking.load(text_of(choices), directory).environments
    _fit_pybind11(choices, environments)
    for environment in environments:
        _fit_indirect_requirements(choices, scan, environment.recipe.packages, locked)
    choices = _accepted(choices, text_of, directory)
    return Draft(
        system=found.name,
        text=text_of(choices),
        notes=tuple(choices.notes),
        copied_lists=tuple(key for key, packages in copied.items() if packages),
    )


def _preferred(detected: BuildSystem, scan: ProjectScan) -> tuple[BuildSystem, str]:
    top = scan.root / scan.below
    for system in buildsystems.present_in(top):
        if system is not detected and (reason := system.reason_to_prefer(scan)):
            return system, reason
    if detected.loads_into_python and scan.has_native_tests():  # it may be only the bindings
        for system in buildsystems.present_in(top):
            if system is not detected:
                return system, "there are tests in C or C++"
    return detected, ""


def scan_project(directory: Path, system: BuildSystem, below: str = "") -> ProjectScan:
    """Read all that a project's files ask for, when it is built with this system."""
    scan = ProjectScan(root=directory.resolve(), below=below)
    if below:
        scan.settings["directory"] = (below, "its build files are there")
    if system.builds_in_source(directory / below):
        scan.settings["build_dir"] = (".", "as `./configure && make` does")
    system.scan(scan)
    manifests.debian(scan)
    manifests.vcpkg(scan)
    manifests.conan(scan)
    ci = read_ci(scan.root, system, below)
    for package, file in ci.common_packages("apt").items():
        scan.want("debian", package, scan.root / file, required=False)
    requirements.read(scan)
    conda_files.read(scan, ci.common_packages("conda"))
    return scan


def _choose(scan: ProjectScan, index: System) -> _Choices:
    choices = _Choices()
    choices.lists["pip"] |= scan.pip
    choices.lists["pip_indexes"] |= scan.pip_indexes
    choices.lists["conda"] |= scan.conda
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
            choices.axes[axis] = ("any", why)
        else:
            choices.axes[axis] = (usual[0] if usual else _nearest_to_usual(axis, fitting), why)
    return notes


def _nearest_to_usual(axis: str, fitting: Sequence[str]) -> str:
    """Choose the least move. The newest Python has the fewest wheels."""
    usual = version_key(_USUAL_VERSIONS.get(axis, fitting)[-1])
    return next((each for each in fitting if version_key(each) >= usual), fitting[-1])


def _named_version(bounds: SpecifierSet) -> str:
    """Give the lowest version that the bounds both name and allow, such as 3.16 for `>=3.16`."""
    named = [bound.version.removesuffix(".*") for bound in bounds]
    plain = [each for each in named if re.fullmatch(VERSION, each)]
    return min(bounds.filter(plain), key=version_key, default="")


def _fit_pybind11(choices: _Choices, environments: Sequence[Environment]) -> None:
    """The base's pybind11 is too old for NumPy 2, and the rule for that acts only in `lock`."""
    value, why = choices.axes.get("pybind11", ("", ""))
    pip = [each for environment in environments for each in environment.recipe.packages.pip]
    if value == "any" and any(re.fullmatch(r"(?i)numpy *(>=?[\d. ]+|[>=]=2.*)?", r) for r in pip):
        why += "; the base's is too old for NumPy 2"
        choices.axes["pybind11"] = (_PYBIND11_FOR_NUMPY_2, why)


def _fit_indirect_requirements(
    choices: _Choices, scan: ProjectScan, packages: Packages, locked: Set[str]
) -> None:
    """Give the axis for a project such as torch, where only another requirement asks for it.

    pip would take its newest build, which may be for another CUDA, or gigabytes too large.
    """
    for component in catalog.load().components.values():
        for name in locked & set(component.stands_for[:1]):
            if for_pip.requirements_for(component, packages):
                continue
            if for_pip.is_implied(component, replace(packages, pip=(*packages.pip, name))):
                choices.axes.setdefault(component.name, ("any", f"a requirement needs {name}"))
                for kernel in scan.cuda_sources()[:1]:
                    nvcc = Dependency(
                        kind="program", name="nvcc", required=True, origin=scan.name(kernel)
                    )
                    _add(choices, nvcc, hint_for(nvcc) or PackageHint())


def _accepted(choices: _Choices, text_of: Callable[[_Choices], str], directory: Path) -> _Choices:
    """Leave out as little as makes envgen's own rules accept the draft, with a note for each."""
    if not checking.load(text_of(choices), directory).problem:
        return choices
    kept = _Choices(optional=choices.optional, notes=choices.notes)
    if checking.load(text_of(kept), directory).problem:
        return choices  # the fault is in the project's own files, and `envgen test` names it
    for label, trial_with in _parts(choices):
        trial = trial_with(kept)
        if problem := checking.load(text_of(trial), directory).problem:
            kept.notes.append(f"{label} is left out, since envgen would refuse it: {problem}.")
        else:
            kept = trial
    return kept


def _parts(choices: _Choices) -> Iterator[tuple[str, Callable[[_Choices], _Choices]]]:
    """Give each axis and each list, with a function that adds it. CUDA goes first."""

    def with_axis(axis: str, to: _Choices) -> _Choices:
        return replace(to, axes={**to.axes, axis: choices.axes[axis]})

    def with_lists(keys: Iterable[str], to: _Choices) -> _Choices:
        return replace(to, lists=to.lists | {key: choices.lists[key] for key in keys})

    for axis in sorted(choices.axes, key=lambda axis: axis != "cuda"):
        value, why = choices.axes[axis]
        yield f"`{axis}: {value}` ({why})", partial(with_axis, axis)
    for keys in (("apt",), ("cuda_libs",), ("conda",), ("pip", "pip_indexes")):
        if origins := dict.fromkeys(choices.lists[keys[0]].values()):
            yield f"The {keys[0]} list ({next(iter(origins))})", partial(with_lists, keys)


def _text(system: str, scan: ProjectScan, choices: _Choices) -> str:
    axes = choices.axes or {"provider": ("any", "apt where it has the version, else conda-forge")}
    lines = [
        _line(0, "", f"`envgen test` runs the {system} build and its tests."),
        *(_line(0, "", f"TO DO: {note}") for note in choices.notes),
        *(_line(0, "", remark) for remark in scan.remarks),
        "version: 1",
        _line(0, "matrix:", "a list of values multiplies the environments"),
        _line(1, f"# base: {DEFAULT_BASE}", "`envgen test --fix` may move what is left open"),
        _line(1, "# compiler: [gcc-12, clang-14]", ""),
    ]
    lines += [_line(1, f"{axis}: {value}", why) for axis, (value, why) in axes.items()]
    lines += [_line(1, f"# {text}", f"optional: {why}") for text, why in choices.optional.items()]
    lines += _list(0, "cuda_libs", choices.lists["cuda_libs"])
    if packages := [line for key in _PACKAGE_LISTS for line in _list(1, key, choices.lists[key])]:
        lines += ["packages:", *packages]
    project = []
    for key, (value, why) in scan.settings.items():
        project.append(_line(1, f"{key}: {scalar(value)}", why))
    project += _list(1, "options", scan.options)
    if project:
        lines += ["project:", *project]
    return "\n".join(lines) + "\n"


def _list(depth: int, key: str, items: Mapping[str, str]) -> list[str]:
    lines = [_line(depth + 1, f"- {scalar(item)}", why) for item, why in items.items()]
    return [_line(depth, f"{key}:", ""), *lines] if lines else []


def _line(depth: int, text: str, comment: str) -> str:
    return commented("  " * depth + text, comment)
