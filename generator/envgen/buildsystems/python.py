"""A Python package: its wheel is built and installed, and pytest tests what was installed."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envgen import limits
from envgen.buildsystems.base import BUILD, TEST_JOBS, BuildSystem, Commands, Needs, Only
from envgen.buildsystems.python_files import package_text, pyproject, setup_py_value
from envgen.buildsystems.reading import own_directory, own_file, read_ini, text_of
from envgen.errors import InputError
from envgen.model import Packages, Project
from envgen.util.requirements import normalized

if TYPE_CHECKING:
    import configparser

_TEST_GROUPS = ("test", "tests", "testing")
_NATIVE_BACKEND = re.compile(r"cmake|scikit.build|skbuild|meson.?py", re.IGNORECASE)
_BINDINGS = re.compile(r"pybind11_add_module|nanobind_add_module|SKBUILD")


def is_package(folder: Path) -> bool:
    """A pyproject.toml that only configures tools makes no package."""
    text = package_text(folder / "pyproject.toml")
    tables = re.search(r"(?m)^[ \t]*\[(build-system|project)\]", text)
    return bool(tables) or (folder / "setup.py").is_file()


def drives_native_build(folder: Path) -> bool:
    """Whether the package's build runs the CMake or Meson files beside it."""
    packaging = str(pyproject(folder).get("build-system")) + package_text(folder / "setup.py")
    return bool(
        _NATIVE_BACKEND.search(packaging) or _BINDINGS.search(text_of(folder / "CMakeLists.txt"))
    )


def setup_needs(project: Project) -> Needs:
    """pip for a `setup` that runs it, and what builds the folders that it installs."""
    lines = re.findall(r"\bpip3? +install\b(.*)", "\n".join(project.setup or ()))
    if not lines:
        return Needs()
    wanted = ["pip"]
    words = re.findall(r"""(?<![^\s"'])(?:\.|[\w.-]+/)[\w./-]{0,200}""", " ".join(lines))
    folders = (
        own_directory(project.source / word, project.source) for word in dict.fromkeys(words)
    )
    for folder in dict.fromkeys(filter(None, folders)):
        if is_package(folder):
            wanted += _build_requirements(folder)
    return _python_with(wanted)


def requirements_of(folder: Path, extras: Sequence[str]) -> list[str]:
    """List what `pip install .[EXTRAS]` needs, beside the package itself."""
    for path in (folder / "pyproject.toml", folder / "setup.py", folder / "setup.cfg"):
        if path.is_file() and not own_file(path, folder):
            raise InputError(f"{path} is a link out of the checkout; put the file itself there")
    name = _lookup(folder, "project", "name")
    if extras and not name:
        raise InputError(
            f"the extras of {folder} are not in a pyproject.toml; list their packages instead"
        )
    own = [f"{name}[{','.join(extras)}]"] if extras else []
    return _with_own_extras([*_build_requirements(folder), *_dependencies(folder), *own], folder)


def _needs(project: Project, edition: int) -> Needs:
    folder = project.source
    wanted = ["pip", *_build_requirements(folder), *_dependencies(folder)]
    if project.output.manylinux:
        wanted.append("auditwheel")
    if project.test != ():
        wanted.append("pytest")
        if _tests_in_parallel(project):
            wanted.append("pytest-xdist")
        for group in _TEST_GROUPS:
            wanted += _listed(folder, "project", "optional-dependencies", group)
            wanted += _listed(folder, "dependency-groups", group)
        if edition >= 2:
            wanted += _test_groups(folder)
    if edition >= 2:
        return _python_with(_with_own_extras(wanted, folder))
    own = re.escape(str(_lookup(folder, "project", "name")))
    return _python_with([each for each in wanted if not re.match(rf"{own}\s*\[", each)])


def _test_groups(folder: Path) -> list[str]:
    """List the requirements of the test dependency groups, and of the groups that they include."""
    groups = _lookup(folder, "dependency-groups")
    if not isinstance(groups, dict):
        return []
    from dependency_groups import resolve

    names = [name for name in groups if name.lower() in _TEST_GROUPS]
    try:
        _check_expanded_size(groups, names, folder)
        return list(resolve(groups, *names))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            f"{folder / 'pyproject.toml'}: dependency-groups: {error!s:.500}"
        ) from None


def _check_expanded_size(groups: dict[str, Any], names: list[str], folder: Path) -> None:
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
                raise _too_many_requirements(folder)
            included = isinstance(entry, dict) and normalized(str(entry.get("include-group")))
            if included and included not in chain:
                pending.append((*chain, included))


def _weight(requirement: str) -> int:
    """Count a very long requirement as several."""
    return 1 + len(requirement) // 200


def _too_many_requirements(folder: Path) -> InputError:
    return InputError(
        f"{folder / 'pyproject.toml'}: with the extras and groups that they include, the package's "
        f"requirements are past the limit of {limits.EXPANDED_REQUIREMENTS:,}."
    )


def _with_own_extras(requirements: list[str], folder: Path) -> list[str]:
    """Replace each requirement on the package itself, such as `mine[plot]`, with its extras."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    own = canonicalize_name(str(_lookup(folder, "project", "name") or ""))
    table = _lookup(folder, "project", "optional-dependencies")
    extras = {canonicalize_name(k): v for k, v in table.items()} if isinstance(table, dict) else {}
    size = 0

    def expand(text: str, markers: tuple[str, ...], seen: frozenset[str]) -> Iterator[str]:
        nonlocal size
        size += _weight("".join([text, *markers]))
        if size > limits.EXPANDED_REQUIREMENTS:
            raise _too_many_requirements(folder)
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
            f"{folder / 'pyproject.toml'}: its requirements nest too deeply."
        ) from None


def _tests_in_parallel(project: Project) -> bool:
    return project.test is None and project.test_jobs not in (None, "1")


def _python_with(requirements: list[str]) -> Needs:
    return Needs(axes=("python",), packages=Packages(pip=tuple(dict.fromkeys(requirements))))


def _build_requirements(folder: Path) -> list[str]:
    declared = _listed(folder, "build-system", "requires") or ["setuptools", "wheel"]
    return declared + _strings(setup_py_value(folder, "setup_requires"))


def setuptools_test_requirements(folder: Path) -> dict[str, str]:
    """Give the lines that setup.cfg and setup.py list for tests, for `init` to write down."""
    config, extras = _setup_cfg(folder), setup_py_value(folder, "extras_require")
    in_cfg = [config.get("options", "tests_require", fallback="")]
    in_py = _strings(setup_py_value(folder, "tests_require"))
    for group in _TEST_GROUPS:
        in_cfg.append(config.get("options.extras_require", group, fallback=""))
        in_py += _strings(extras.get(group)) if isinstance(extras, dict) else []
    return {"setup.cfg": "\n".join(in_cfg), "setup.py": "\n".join(in_py)}


def _dependencies(folder: Path) -> list[str]:
    lines = _setup_cfg(folder).get("options", "install_requires", fallback="").splitlines()
    return [
        *_listed(folder, "project", "dependencies"),
        *(line for line in lines if line and not line.startswith("file:")),
        *_strings(setup_py_value(folder, "install_requires")),
    ]


def _setup_cfg(folder: Path) -> "configparser.ConfigParser":
    import configparser

    try:
        return read_ini(folder / "setup.cfg", inline_comments=True)
    except configparser.Error as error:
        raise InputError(f"{folder / 'setup.cfg'} cannot be read: {error!s:.500}") from error


def _listed(folder: Path, *keys: str) -> list[str]:
    return _strings(_lookup(folder, *keys))


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else ()
    return [item for item in items if isinstance(item, str)]


def _lookup(folder: Path, *keys: str) -> object:
    value: object = pyproject(folder)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _commands(project: Project, only: Only) -> Commands:
    defines = [option for option in project.options if option.startswith("-D")]
    others = shlex.join(option for option in project.options if option not in defines)
    cmake = f'CMAKE_ARGS="${{CMAKE_ARGS:-}} "{shlex.quote(shlex.join(defines))} ' if defines else ""
    tests = f" -k {only.tests}" if only.tests else ""
    if _tests_in_parallel(project):
        tests += f" -n {TEST_JOBS} --max-worker-restart=0"
    # setuptools would miss an edited header, and pack modules that were deleted since.
    stale = f" {BUILD}/lib {BUILD}/lib.*" if project.build_dir == "build" else ""
    tag = project.output.manylinux
    repair = (f"/envgen/repair-wheel {tag} {BUILD}/*.whl",) if tag else ()
    pytest = "preload-sanitizer pytest" if project.output.sanitizer_flags else "pytest"
    return {
        "build": (
            f"rm -rf {BUILD}/*.whl{stale}",
            f"SKBUILD_BUILD_DIR={BUILD}/cmake {cmake}"
            f"pip wheel -v --no-build-isolation --no-deps -w {BUILD} {others} .",
            *repair,
            f"pip install --no-index --no-deps --force-reinstall {BUILD}/*.whl",
        ),
        # `append` lets the installed package win over the folder of the same name.
        "test": (
            f"if /envgen/install-tests {BUILD}/*.whl; then export PY_IGNORE_IMPORTMISMATCH=1; fi;"
            f' {pytest} --import-mode=append --junitxml="$ENVGEN_STATE/pytest.xml"{tests}'
            " || test $? = 5",
        ),
    }


PYTHON = BuildSystem(
    name="python",
    files=("pyproject.toml", "setup.py"),
    commands=_commands,
    needs=_needs,
    keep_going="true",
)
