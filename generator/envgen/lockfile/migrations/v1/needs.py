"""Frozen: what a project's build files ask of an environment."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envgen.lockfile.migrations.v1.facts import Data

if TYPE_CHECKING:
    import configparser

_SYSTEMS = {
    "cmake": ("CMakeLists.txt",),
    "meson": ("meson.build",),
    "autotools": ("configure.ac", "configure.in", "configure"),
    "bazel": ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"),
    "python": ("pyproject.toml", "setup.py"),
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "none": (),
}
_PACKAGE_OF_MACRO = {
    "LT_INIT": "libtool",
    "_PROG_LIBTOOL": "libtool",
    "AM_GNU_GETTEXT": "autopoint",
    "AX_": "autoconf-archive",
}
_TEST_GROUPS = ("test", "tests", "testing")
_NATIVE_BACKEND = re.compile(r"cmake|scikit.build|skbuild|meson.?py", re.IGNORECASE)
_BINDINGS = re.compile(r"pybind11_add_module|nanobind_add_module|SKBUILD")


@dataclass(frozen=True)
class Folder:
    path: Path
    read: Callable[[Path], str]  # gives a file's text, or nothing if there is none to read

    def text(self, name: str) -> str:
        return self.read(self.path / name)

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()


def read(folder: Folder, project: Data, edition: int, *, manylinux: bool) -> Data:
    system = project.get("system") or _detect(folder)
    files = {"setup.cfg", *_SYSTEMS[system]}.union(*_SYSTEMS.values())
    pip: list[str] = []
    apt: list[str] = []
    if lines := re.findall(r"\bpip3? +install\b(.*)", "\n".join(project.get("setup") or ())):
        pip.append("pip")
        for word in re.findall(r"""(?<![^\s"'])(?:\.|[\w.-]+/)[\w./-]{0,200}""", " ".join(lines)):
            files |= {Path(word, name).as_posix() for name in _SYSTEMS["python"]}
            if _is_package(inner := Folder(folder.path / word, folder.read)):
                pip += _build_requirements(inner)
    if system == "python":
        pip += _python_needs(folder, project, edition, manylinux)
    elif system == "meson":
        apt.append("meson")
    elif system == "autotools":
        text = folder.text("configure.ac") or folder.text("configure.in")
        apt += ["autoconf", "automake"] if text else []
        apt += [package for macro, package in _PACKAGE_OF_MACRO.items() if macro in text]
    return {
        "axes": (["python"] if pip else []) + (["bazel"] if system == "bazel" else []),
        "packages": {"apt": list(dict.fromkeys(apt)), "pip": list(dict.fromkeys(pip))},
        "system": system,
        "files": sorted(files),
    }


def requirements_of(folder: Folder, extras: Sequence[str]) -> list[str]:
    """List what the line `.[EXTRAS]` of a requirements file stood for."""
    own = [f"{_lookup(folder, 'project', 'name')}[{','.join(extras)}]"] if extras else []
    return _with_own_extras([*_build_requirements(folder), *_dependencies(folder), *own], folder)


def _detect(folder: Folder) -> str:
    found = [name for name, files in _SYSTEMS.items() if any(map(folder.has, files))]
    if "python" in found:
        if not _is_package(folder):
            found.remove("python")
        elif _drives_native_build(folder):
            return "python"
    return found[0] if found else "none"


def _python_needs(folder: Folder, project: Data, edition: int, manylinux: bool) -> list[str]:
    wanted = ["pip", *_build_requirements(folder), *_dependencies(folder)]
    if manylinux:
        wanted.append("auditwheel")
    if project.get("test") != ():
        wanted.append("pytest")
        if project.get("test") is None and project.get("test_jobs") not in (None, "1"):
            wanted.append("pytest-xdist")
        for group in _TEST_GROUPS:
            wanted += _listed(folder, "project", "optional-dependencies", group)
            wanted += _listed(folder, "dependency-groups", group)
        if edition >= 2:
            wanted += _test_groups(folder)
    if edition >= 2:
        return _with_own_extras(wanted, folder)
    own = re.escape(str(_lookup(folder, "project", "name")))
    return [each for each in wanted if not re.match(rf"{own}\s*\[", each)]


def _is_package(folder: Folder) -> bool:
    """A pyproject.toml that only configures tools makes no package."""
    tables = re.search(
        r"^\s*\[(build-system|project)\]", folder.text("pyproject.toml"), re.MULTILINE
    )
    return bool(tables) or folder.has("setup.py")


def _drives_native_build(folder: Folder) -> bool:
    """Whether the package's build runs the CMake or Meson files beside it."""
    packaging = str(_pyproject(folder).get("build-system")) + folder.text("setup.py")
    return bool(
        _NATIVE_BACKEND.search(packaging) or _BINDINGS.search(folder.text("CMakeLists.txt"))
    )


def _test_groups(folder: Folder) -> list[str]:
    """List the requirements of the test dependency groups, and of the groups that they include."""
    groups = _lookup(folder, "dependency-groups")
    if not isinstance(groups, dict):
        return []
    from dependency_groups import resolve

    return list(resolve(groups, *(name for name in groups if name.lower() in _TEST_GROUPS)))


def _with_own_extras(requirements: list[str], folder: Folder) -> list[str]:
    """Replace each requirement on the package itself, such as `mine[plot]`, with its extras."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    own = canonicalize_name(str(_lookup(folder, "project", "name") or ""))
    table = _lookup(folder, "project", "optional-dependencies")
    extras = {canonicalize_name(k): v for k, v in table.items()} if isinstance(table, dict) else {}

    def expand(text: str, markers: tuple[str, ...], seen: frozenset[str]) -> Iterator[str]:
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

    return [each for text in requirements for each in expand(text, (), frozenset())]


def _build_requirements(folder: Folder) -> list[str]:
    declared = _listed(folder, "build-system", "requires") or ["setuptools", "wheel"]
    return declared + _strings(_setup_py_value(folder, "setup_requires"))


def _dependencies(folder: Folder) -> list[str]:
    lines = _setup_cfg(folder).get("options", "install_requires", fallback="").splitlines()
    return [
        *_listed(folder, "project", "dependencies"),
        *(line for line in lines if line and not line.startswith("file:")),
        *_strings(_setup_py_value(folder, "install_requires")),
    ]


def _setup_cfg(folder: Folder) -> "configparser.ConfigParser":
    import configparser

    config = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    try:
        config.read_string(folder.text("setup.cfg"))
    except configparser.Error as error:
        raise ValueError(error) from None
    return config


def _setup_py_value(folder: Folder, keyword: str) -> object:
    """A value that setup.py spells out. The script itself never runs on the host."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            for node in ast.walk(ast.parse(folder.text("setup.py"))):
                if isinstance(node, ast.keyword) and node.arg == keyword:
                    return ast.literal_eval(node.value)
    except (SyntaxError, ValueError):
        pass
    return None


def _listed(folder: Folder, *keys: str) -> list[str]:
    return _strings(_lookup(folder, *keys))


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else ()
    return [item for item in items if isinstance(item, str)]


def _lookup(folder: Folder, *keys: str) -> object:
    value: object = _pyproject(folder)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _pyproject(folder: Folder) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(folder.text("pyproject.toml"))
