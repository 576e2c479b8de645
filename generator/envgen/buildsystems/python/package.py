"""Finds what a Python package in a checkout needs to be built and tested."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from envgen import limits
from envgen.buildsystems.base import Needs
from envgen.buildsystems.reading import own_directory, own_file, text_of
from envgen.errors import InputError
from envgen.formats.python_package import BUILD_FILES, PythonPackage, requirement_list, strings
from envgen.formats.requirements import is_developers_tool
from envgen.formats.uv_sources import with_sources
from envgen.model import Packages
from envgen.project import Project
from envgen.util.requirements import normalized

_TEST_GROUPS = ("test", "tests", "testing")
_DEFAULT_BUILD = ("setuptools", "wheel")
_NATIVE_BACKEND = re.compile(r"cmake|scikit.build|skbuild|meson.?py", re.IGNORECASE)
_BINDINGS = re.compile(r"pybind11_add_module|nanobind_add_module|SKBUILD")
_RELATIVE_PATH = re.compile(r"""(?<![^\s"'])(?:\.|[\w.-]+/)[\w./-]{0,200}""")  # ./a, a/b; not a


def package_in(directory: Path) -> PythonPackage:
    """Open a package's build files. One that lies outside the checkout reads as empty."""

    def read(name: str) -> str:
        return text_of(directory / name, directory, limits.PACKAGE_FILE)

    return PythonPackage(read, where=f"{directory}/")


def is_package(directory: Path) -> bool:
    """Tell whether a directory is a package. A pyproject.toml may only configure tools."""
    text = package_in(directory).text("pyproject.toml")
    tables = re.search(r"(?m)^[ \t]*\[(build-system|project)\]", text)
    return bool(tables) or (directory / "setup.py").is_file()


def drives_native_build(directory: Path) -> bool:
    """Tell whether the package's build runs the CMake or Meson files beside it."""
    package = package_in(directory)
    packaging = str(package.table("build-system")) + package.text("setup.py")
    if _NATIVE_BACKEND.search(packaging):
        return True
    return _BINDINGS.search(text_of(directory / "CMakeLists.txt")) is not None


def cmake_directory(directory: Path) -> str:
    """Name the subdirectory whose CMake files the package's backend runs, if it is not the top."""
    table: object = package_in(directory).table("tool")
    for key in ("scikit-build", "cmake", "source-dir"):
        table = table.get(key) if isinstance(table, dict) else None
    below = posixpath.normpath(table) if isinstance(table, str) else "."
    return "" if below == "." else below


def tests_in_parallel(project: Project) -> bool:
    return project.uses_default("test") and project.test_jobs not in (None, "1")


def needs(project: Project) -> Needs:
    """List what builds the project's wheel, and what runs its tests."""
    package = package_in(project.top)
    wanted = ["pip", *_to_install(package)]
    if project.step_needs.wheel_tag:
        wanted.append("auditwheel")
    if project.expects_tests:
        wanted.append("pytest")
        if tests_in_parallel(project):
            wanted.append("pytest-xdist")
        extras = _extras(package) if "project" in package.pyproject else {}
        for group in _TEST_GROUPS:
            wanted += extras.get(group, ())
        for_tests = _requirements_of_groups(package, _TEST_GROUPS)
        has_tests = for_tests or extras.keys() & set(_TEST_GROUPS)
        wanted += for_tests if has_tests else _development_requirements(package)
    wanted, indexes = with_sources(_with_own_extras(wanted, package), package)
    return _python_with(wanted, package.files) + Needs(
        packages=Packages(pip_indexes=tuple(indexes))
    )


def setup_needs(project: Project) -> Needs:
    """Ask for pip if `setup` runs it, and for what builds the directories that it installs."""
    lines = re.findall(r"\bpip3? +install\b(.*)", "\n".join(project.commands_of("setup") or ()))
    if not lines:
        return Needs()
    wanted, files, seen = ["pip"], [], set()
    for word in dict.fromkeys(_RELATIVE_PATH.findall(" ".join(lines))):
        names = BUILD_FILES
        directory = own_directory(project.top / word, project.source)
        if directory and directory not in seen and is_package(directory):
            seen.add(directory)
            package = package_in(directory)
            wanted += package.build_requirements(_DEFAULT_BUILD)
            names += package.files
        files += [f"{word}/{name}" for name in names]
    return _python_with(wanted, files)


def requirements_of(directory: Path, extras: Sequence[str]) -> list[str]:
    """List what `pip install .[EXTRAS]` needs, beside the package itself."""
    for name in BUILD_FILES:
        path = directory / name
        if path.is_file() and not own_file(path, directory):
            raise InputError(f"{path} is a link out of the checkout", "put the file itself there")
    package = package_in(directory)
    if extras and not _name(package):
        raise InputError(
            f"the extras of {directory} are not in a pyproject.toml", "list their packages instead"
        )
    own = [f"{_name(package)}[{','.join(extras)}]"] if extras else []
    return _with_own_extras([*_to_install(package), *own], package)


def other_test_requirements(directory: Path) -> dict[str, list[str]]:
    """List, by file, what the package asks for tests and `needs` leaves to `init`."""
    package = package_in(directory)
    found = {}
    for file, extras in package.option_by_file("extras_require").items():
        found[file] = requirement_list(package.option_by_file("tests_require")[file])
        for group in _TEST_GROUPS if isinstance(extras, dict) else ():
            found[file] += requirement_list(extras.get(group))
    # Any extra may hold the runner's plugins, which its settings then take for granted.
    by_extra = _extras(package)
    if by_extra.keys().isdisjoint(_TEST_GROUPS):
        plugins = [each for listed in by_extra.values() for each in listed]
        file = "pyproject.toml" if "project" in package.pyproject else "setup.py"
        found.setdefault(file, []).extend(each for each in plugins if each.startswith("pytest-"))
    return found


def _python_with(requirements: Sequence[str], files: Sequence[str]) -> Needs:
    return Needs(
        axes=("python",),
        packages=Packages(pip=tuple(dict.fromkeys(requirements))),
        files=tuple(map(posixpath.normpath, files)),
    )


def _name(package: PythonPackage) -> str:
    return next(iter(strings(package.mentions("name"))), "")


def _to_install(package: PythonPackage) -> list[str]:
    wanted = package.build_requirements(_DEFAULT_BUILD)
    for value in package.mentions("dependencies"):
        wanted += requirement_list(value)
    return list(dict.fromkeys(wanted))


def _extras(package: PythonPackage) -> dict[str, list[str]]:
    """Give the requirements of each extra, by its normalised name."""
    tables = [each for each in package.mentions("optional-dependencies") if isinstance(each, dict)]
    first = next(filter(None, tables), {})
    return {normalized(str(name)): requirement_list(value) for name, value in first.items()}


def _development_requirements(package: PythonPackage) -> list[str]:
    """List the `dev` group, without the tools that no test needs."""
    listed = _requirements_of_groups(package, ("dev",))
    listed += strings(package.table("tool", "uv").get("dev-dependencies"))
    return [requirement for requirement in listed if not is_developers_tool(requirement)]


def _requirements_of_groups(package: PythonPackage, wanted: Sequence[str]) -> list[str]:
    """List the requirements of some dependency groups, and of the groups that they include."""
    groups = package.table("dependency-groups")
    names = [name for name in groups if name.lower() in wanted]
    if not names:
        return []
    from dependency_groups import resolve

    try:
        _check_expanded_size(groups, names, package)
        return list(resolve(groups, *names))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            f"{package.where}pyproject.toml: dependency-groups: {error!s:.500}"
        ) from None


def _check_expanded_size(
    groups: Mapping[str, Any], names: Sequence[str], package: PythonPackage
) -> None:
    """Refuse groups that multiply as they include each other. `resolve` finds any other fault."""
    listed = {normalized(name): entries for name, entries in groups.items()}
    pending: list[tuple[str, ...]] = [(normalized(name),) for name in names]
    size = 0
    while pending:
        chain = pending.pop()
        entries = listed.get(chain[-1])
        for entry in entries if isinstance(entries, list) else ():
            size += _weight(str(entry))
            if size > limits.EXPANDED_REQUIREMENTS:
                raise _too_many_requirements(package)
            included = isinstance(entry, dict) and normalized(str(entry.get("include-group")))
            if included and included not in chain:
                pending.append((*chain, included))


def _weight(requirement: str) -> int:
    """Count a very long requirement as several."""
    return 1 + len(requirement) // 200


def _too_many_requirements(package: PythonPackage) -> InputError:
    return InputError(
        f"{package.where}pyproject.toml: with the extras and groups that they include, the "
        f"package's requirements are past the limit of {limits.EXPANDED_REQUIREMENTS:,}."
    )


def _with_own_extras(requirements: list[str], package: PythonPackage) -> list[str]:
    """Replace each requirement on the package itself, such as `mine[plot]`, with its extras."""
    from packaging.requirements import InvalidRequirement, Requirement

    own, extras = normalized(_name(package)), _extras(package)
    size = 0

    def expand(text: str, markers: tuple[str, ...], seen: frozenset[str]) -> Iterator[str]:
        nonlocal size
        size += _weight("".join([text, *markers]))
        if size > limits.EXPANDED_REQUIREMENTS:
            raise _too_many_requirements(package)
        try:
            requirement = Requirement(text)
        except InvalidRequirement:  # the solver names it
            yield text
            return
        every_marker = (*markers, str(requirement.marker)) if requirement.marker else markers
        if normalized(requirement.name) == own:
            for extra in sorted(set(map(normalized, requirement.extras)) - seen):
                for inner in extras.get(extra, ()):
                    yield from expand(inner, every_marker, seen | {extra})
        elif markers:
            requirement.marker = None
            space = " " if requirement.url else ""  # or the semicolon would belong to the URL
            yield f"{requirement}{space}; " + " and ".join(f"({marker})" for marker in every_marker)
        else:
            yield text

    try:
        return [each for text in requirements for each in expand(text, (), frozenset())]
    except RecursionError:
        raise InputError(
            f"{package.where}pyproject.toml: its requirements nest too deeply."
        ) from None
