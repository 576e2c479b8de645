"""Reads what a Python package needs to be built and tested."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envgen import limits
from envgen.buildsystems.base import Needs
from envgen.buildsystems.python.files import package_text, pyproject, setup_py_value
from envgen.buildsystems.reading import own_directory, own_file, read_ini, text_of
from envgen.errors import InputError
from envgen.model import Packages, Project
from envgen.util.requirements import normalized

if TYPE_CHECKING:
    import configparser

_TEST_GROUPS = ("test", "tests", "testing")
_NATIVE_BACKEND = re.compile(r"cmake|scikit.build|skbuild|meson.?py", re.IGNORECASE)
_BINDINGS = re.compile(r"pybind11_add_module|nanobind_add_module|SKBUILD")


def is_package(directory: Path) -> bool:
    """A pyproject.toml that only configures tools makes no package."""
    text = package_text(directory / "pyproject.toml")
    tables = re.search(r"(?m)^[ \t]*\[(build-system|project)\]", text)
    return bool(tables) or (directory / "setup.py").is_file()


def drives_native_build(directory: Path) -> bool:
    """Whether the package's build runs the CMake or Meson files beside it."""
    packaging = str(pyproject(directory).get("build-system")) + package_text(directory / "setup.py")
    return bool(
        _NATIVE_BACKEND.search(packaging) or _BINDINGS.search(text_of(directory / "CMakeLists.txt"))
    )


def setup_needs(project: Project) -> Needs:
    """pip for a `setup` that runs it, and what builds the directories that it installs."""
    lines = re.findall(r"\bpip3? +install\b(.*)", "\n".join(project.commands_of("setup") or ()))
    if not lines:
        return Needs()
    wanted = ["pip"]
    words = re.findall(r"""(?<![^\s"'])(?:\.|[\w.-]+/)[\w./-]{0,200}""", " ".join(lines))
    directories = (
        own_directory(project.source / word, project.source) for word in dict.fromkeys(words)
    )
    for directory in dict.fromkeys(filter(None, directories)):
        if is_package(directory):
            wanted += _build_requirements(directory)
    names = ("pyproject.toml", "setup.py", "setup.cfg")
    files = (posixpath.normpath(f"{word}/{name}") for word in words for name in names)
    return _python_with(wanted) + Needs(files=tuple(files))


def requirements_of(directory: Path, extras: Sequence[str]) -> list[str]:
    """List what `pip install .[EXTRAS]` needs, beside the package itself."""
    for path in (directory / "pyproject.toml", directory / "setup.py", directory / "setup.cfg"):
        if path.is_file() and not own_file(path, directory):
            raise InputError(f"{path} is a link out of the checkout; put the file itself there")
    name = _lookup(directory, "project", "name")
    if extras and not name:
        raise InputError(
            f"the extras of {directory} are not in a pyproject.toml; list their packages instead"
        )
    own = [f"{name}[{','.join(extras)}]"] if extras else []
    return _with_own_extras(
        [*_build_requirements(directory), *_dependencies(directory), *own], directory
    )


def needs(project: Project) -> Needs:
    directory = project.source
    wanted = ["pip", *_build_requirements(directory), *_dependencies(directory)]
    if project.output.manylinux:
        wanted.append("auditwheel")
    if project.expects_tests:
        wanted.append("pytest")
        if tests_in_parallel(project):
            wanted.append("pytest-xdist")
        for group in _TEST_GROUPS:
            wanted += _listed(directory, "project", "optional-dependencies", group)
            wanted += _listed(directory, "dependency-groups", group)
        wanted += _test_groups(directory)
    return _python_with(_with_own_extras(wanted, directory))


def _test_groups(directory: Path) -> list[str]:
    """List the requirements of the test dependency groups, and of the groups that they include."""
    groups = _lookup(directory, "dependency-groups")
    if not isinstance(groups, dict):
        return []
    from dependency_groups import resolve

    names = [name for name in groups if name.lower() in _TEST_GROUPS]
    try:
        _check_expanded_size(groups, names, directory)
        return list(resolve(groups, *names))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            f"{directory / 'pyproject.toml'}: dependency-groups: {error!s:.500}"
        ) from None


def _check_expanded_size(groups: dict[str, Any], names: list[str], directory: Path) -> None:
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
                raise _too_many_requirements(directory)
            included = isinstance(entry, dict) and normalized(str(entry.get("include-group")))
            if included and included not in chain:
                pending.append((*chain, included))


def _weight(requirement: str) -> int:
    """Count a very long requirement as several."""
    return 1 + len(requirement) // 200


def _too_many_requirements(directory: Path) -> InputError:
    return InputError(
        f"{directory / 'pyproject.toml'}: with the extras and groups that they include, the "
        f"package's requirements are past the limit of {limits.EXPANDED_REQUIREMENTS:,}."
    )


def _with_own_extras(requirements: list[str], directory: Path) -> list[str]:
    """Replace each requirement on the package itself, such as `mine[plot]`, with its extras."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    own = canonicalize_name(str(_lookup(directory, "project", "name") or ""))
    table = _lookup(directory, "project", "optional-dependencies")
    extras = {canonicalize_name(k): v for k, v in table.items()} if isinstance(table, dict) else {}
    size = 0

    def expand(text: str, markers: tuple[str, ...], seen: frozenset[str]) -> Iterator[str]:
        nonlocal size
        size += _weight("".join([text, *markers]))
        if size > limits.EXPANDED_REQUIREMENTS:
            raise _too_many_requirements(directory)
        try:
            requirement = Requirement(text)
        except InvalidRequirement:  # the solver names it
            yield text
            return
        every_marker = (*markers, str(requirement.marker)) if requirement.marker else markers
        if canonicalize_name(requirement.name) == own:
            for extra in sorted(set(map(canonicalize_name, requirement.extras)) - seen):
                for inner in _strings(extras.get(extra)):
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
            f"{directory / 'pyproject.toml'}: its requirements nest too deeply."
        ) from None


def tests_in_parallel(project: Project) -> bool:
    return project.uses_default("test") and project.test_jobs not in (None, "1")


def _python_with(requirements: list[str]) -> Needs:
    return Needs(axes=("python",), packages=Packages(pip=tuple(dict.fromkeys(requirements))))


def _build_requirements(directory: Path) -> list[str]:
    declared = _listed(directory, "build-system", "requires") or ["setuptools", "wheel"]
    return declared + _strings(setup_py_value(directory, "setup_requires"))


def setuptools_test_requirements(directory: Path) -> dict[str, str]:
    """Give the lines that setup.cfg and setup.py list for tests, for `init` to write down."""
    config, extras = _setup_cfg(directory), setup_py_value(directory, "extras_require")
    in_cfg = [config.get("options", "tests_require", fallback="")]
    in_py = _strings(setup_py_value(directory, "tests_require"))
    for group in _TEST_GROUPS:
        in_cfg.append(config.get("options.extras_require", group, fallback=""))
        in_py += _strings(extras.get(group)) if isinstance(extras, dict) else []
    return {"setup.cfg": "\n".join(in_cfg), "setup.py": "\n".join(in_py)}


def _dependencies(directory: Path) -> list[str]:
    lines = _setup_cfg(directory).get("options", "install_requires", fallback="").splitlines()
    return [
        *_listed(directory, "project", "dependencies"),
        *(line for line in lines if line and not line.startswith("file:")),
        *_strings(setup_py_value(directory, "install_requires")),
    ]


def _setup_cfg(directory: Path) -> "configparser.ConfigParser":
    import configparser

    try:
        return read_ini(directory / "setup.cfg", inline_comments=True)
    except configparser.Error as error:
        raise InputError(f"{directory / 'setup.cfg'} cannot be read: {error!s:.500}") from error


def _listed(directory: Path, *keys: str) -> list[str]:
    return _strings(_lookup(directory, *keys))


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else ()
    return [item for item in items if isinstance(item, str)]


def _lookup(directory: Path, *keys: str) -> object:
    value: object = pyproject(directory)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
