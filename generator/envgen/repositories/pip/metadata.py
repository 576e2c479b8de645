"""The metadata of a wheel or a source tree from a URL. Nothing is unpacked, or run."""

import ast
import configparser
import lzma
import posixpath
import re
import tarfile
import tomllib
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.version import Version

from envgen import limits
from envgen.fetch.archives import open_tar, read_member
from envgen.repositories.pip.sdists import LEGACY_BUILD, CoreMetadata

_COMPUTED = object()  # a value that only running setup.py would give


class UnusableMetadata(Exception):
    """The text says why, as a clause."""


@dataclass(frozen=True, kw_only=True)
class Metadata:
    name: str
    version: str  # empty if it comes from git's tags
    requires: tuple[str, ...]
    requires_python: str
    build_requires: tuple[str, ...] = ()
    knows_extras: bool = True


@dataclass(frozen=True)
class _Tree:
    names: list[str]
    read: Callable[[str], bytes]
    root: str = ""

    def text(self, name: str) -> str:
        path = posixpath.normpath(posixpath.join(self.root, name))
        return self.read(path).decode("utf-8-sig", "replace") if path in self.names else ""

    def find(self, pattern: str) -> str:
        """Give the text of the first file whose name, below the root, fits a pattern."""
        inside = (n.removeprefix(self.root) for n in self.names if n.startswith(self.root))
        return next((self.text(name) for name in inside if re.fullmatch(pattern, name)), "")


def of_wheel(path: Path) -> Metadata:
    with _opened(path) as tree:
        text = tree.find(r"[^/]+\.dist-info/METADATA")
        if not text:
            raise UnusableMetadata("it has no METADATA")
        return _from_core({"METADATA": text}, ())


def of_source(path: Path, subdirectory: str) -> Metadata:
    with _opened(path) as whole:
        # Like pip, step into the one directory that holds everything.
        tops = {name.partition("/")[0] for name in whole.names}
        top = tops.pop() if len(tops) == 1 and "/" in whole.names[0] else ""
        root = posixpath.normpath(posixpath.join(top, subdirectory)) + "/"
        tree = _Tree(whole.names, whole.read, root.removeprefix("./"))
        if not tree.find(r"pyproject\.toml|setup\.py"):
            place = f"its directory {subdirectory}" if subdirectory else "it"
            raise UnusableMetadata(f"{place} has no pyproject.toml or setup.py")
        pyproject = tomllib.loads(tree.text("pyproject.toml"))
        setup = _setup_cfg(tree) | _setup_py(tree)
        build = list(pyproject.get("build-system", {}).get("requires", LEGACY_BUILD))
        if setup.get("setup_requires", _COMPUTED) is not _COMPUTED:
            build += _lines(setup["setup_requires"])
        if core := tree.text("PKG-INFO"):
            requires = tree.find(r"(src/)?[^/]+\.egg-info/requires\.txt")
            return _from_core({"PKG-INFO": core, "requires.txt": requires}, build)
        return _from_build_files(tree, pyproject, setup, build)


@contextmanager
def _opened(path: Path) -> Iterator[_Tree]:
    """Open an archive. Whatever is malformed in it becomes UnusableMetadata."""
    limit = limits.PACKAGE_METADATA
    try:
        if suffix_of(path) == ".zip":
            with zipfile.ZipFile(path) as zipped:
                names = [name for name in zipped.namelist() if not name.endswith("/")]
                yield _Tree(names, lambda name: read_member(zipped.open(name), name, limit))
        else:
            with open_tar(path, limits.DOWNLOAD) as tar:
                files = {posixpath.normpath(entry.name): entry for entry in tar if entry.isfile()}
                yield _Tree(
                    list(files),
                    lambda name: read_member(tar.extractfile(files[name]), name, limit),
                )
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError):
        raise UnusableMetadata("it is not a whole wheel, zip or tar archive") from None
    except (ValueError, TypeError, AttributeError, configparser.Error) as error:
        raise UnusableMetadata(f"its metadata cannot be read: {error}") from None


def suffix_of(archive: Path) -> str:
    """Name an archive's kind from its contents, since a URL need not."""
    with archive.open("rb") as file:
        start = file.read(6)
    kinds = {b"PK\3\4": ".zip", b"\x1f\x8b": ".tar.gz", b"BZh": ".tar.bz2", b"\xfd7zXZ": ".tar.xz"}
    return next((suffix for magic, suffix in kinds.items() if start.startswith(magic)), ".tar")


def _from_core(texts: dict[str, str], build: Iterable[str]) -> Metadata:
    core = CoreMetadata(texts)
    fields = {key: value for key, value in core.metadata.json.items() if isinstance(value, str)}
    return Metadata(
        name=fields.get("name", ""),
        version=str(Version(fields.get("version", ""))),
        requires=_checked(core.requires or ()),
        requires_python=fields.get("requires_python", ""),
        build_requires=_checked(build),
    )


def _from_build_files(
    tree: _Tree, pyproject: Mapping[str, Any], setup: Mapping[str, Any], build: list[str]
) -> Metadata:
    project = pyproject.get("project")
    backend = pyproject.get("build-system", {}).get("build-backend", "setuptools")
    if project is None and not backend.startswith("setuptools"):
        raise UnusableMetadata(_not_static("dependencies"))
    from_files = _table(pyproject, "tool", "setuptools", "dynamic")

    def value(key: str, keyword: str, default: object) -> Any:
        if project is None:
            return setup.get(keyword, setup.get("**", default))
        if key not in project.get("dynamic", ()):
            return project.get(key, default)
        if "file" in from_files.get(key, ()):
            return "\n".join(map(tree.text, _lines(from_files[key]["file"]))).strip()
        if "attr" in from_files.get(key, ()):
            return _attribute(tree, from_files[key]["attr"])
        return setup.get(keyword, _COMPUTED)

    name, version = value("name", "name", _COMPUTED), value("version", "version", _COMPUTED)
    if version is _COMPUTED:
        from_tags = "use_scm_version" in setup or any("scm[simple]" in each for each in build)
        version = "" if from_tags else _version_of_backend(tree, pyproject)
    requires = value("dependencies", "install_requires", ())
    for key, found in {"dependencies": requires, "version": version}.items():
        if found is _COMPUTED:
            raise UnusableMetadata(_not_static(key))
    extras = value("optional-dependencies", "extras_require", {})
    python = value("requires-python", "python_requires", "")
    return Metadata(
        name="" if name is _COMPUTED else name,
        version=version and str(Version(str(version))),
        requires=_checked([*_lines(requires), *_of_extras({} if extras is _COMPUTED else extras)]),
        requires_python="" if python is _COMPUTED else python,
        build_requires=_checked(build),
        knows_extras=extras is not _COMPUTED,
    )


def _not_static(key: str) -> str:
    return f"its metadata is not static: only running its code would give its {key}"


def _version_of_backend(tree: _Tree, pyproject: Mapping[str, Any]) -> object:
    """Find a dynamic version where hatch, pdm, flit or setuptools-scm would."""
    tools = _table(pyproject, "tool")
    settings = _table(tools, "hatch", "version") | _table(tools, "pdm", "version")
    if settings.get("source") in ("vcs", "scm") or "setuptools_scm" in tools:
        return ""
    if "path" in settings and "pattern" not in settings:
        constants = _constants(_parse(tree.text(settings["path"])))
        return constants.get("__version__", constants.get("VERSION", _COMPUTED))
    if "flit" in _table(pyproject, "build-system").get("build-backend", ""):
        module = _table(pyproject, "tool", "flit", "module") or pyproject["project"]
        return _attribute(tree, f"{module['name'].replace('-', '_')}.__version__")
    return _COMPUTED


def _attribute(tree: _Tree, dotted: str) -> object:
    module, _, name = dotted.strip().rpartition(".")
    path = re.escape(module.replace(".", "/"))
    text = tree.find(rf"{path}(/__init__)?\.py") or tree.find(rf"[^/]+/{path}(/__init__)?\.py")
    return _constants(_parse(text)).get(name, _COMPUTED)


def _setup_cfg(tree: _Tree) -> dict[str, Any]:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(tree.text("setup.cfg"))

    def read(text: str) -> object:
        if text.startswith("attr:"):
            return _attribute(tree, text.removeprefix("attr:"))
        if text.startswith("file:"):
            names = text.removeprefix("file:").split(",")
            return "\n".join(tree.text(name.strip()) for name in names).strip()
        return text

    sections = {name: {k: read(v) for k, v in config[name].items()} for name in config.sections()}
    keywords = sections.get("metadata", {}) | sections.get("options", {})
    if "options.extras_require" in sections:
        keywords["extras_require"] = sections["options.extras_require"]
    return keywords


def _setup_py(tree: _Tree) -> dict[str, Any]:
    """Read the arguments of setup(). The key `**` says that there may be any others."""
    module = _parse(tree.text("setup.py"))
    calls = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("setup", "setuptools.setup")
    ]
    if len(calls) != 1:
        return {"**": _COMPUTED} if tree.text("setup.py").strip() else {}
    names = [node.id for node in ast.walk(module) if isinstance(node, ast.Name)]
    # A list that is named again, beside its assignment and its use, may have been added to.
    constants = {
        name: value
        for name, value in _constants(module).items()
        if isinstance(value, str) or names.count(name) == 2
    }
    keywords = {}
    for keyword in calls[0].keywords:
        if keyword.arg and isinstance(keyword.value, ast.Name):
            keywords[keyword.arg] = constants.get(keyword.value.id, _COMPUTED)
        else:
            keywords[keyword.arg or "**"] = _literal(keyword.value) if keyword.arg else _COMPUTED
    return keywords


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, RecursionError):
        return ast.Module([], [])


def _constants(module: ast.Module) -> dict[str, object]:
    """Find the values of the names that a module assigns just once, at its top level."""
    names = (node for node in ast.walk(module) if isinstance(node, ast.Name))
    assigned = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    found = {}
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name) and assigned.count(target.id) == 1:
                    found[target.id] = _literal(node.value)
    return found


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return _COMPUTED


def _table(document: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        document = document.get(key, {})
    return dict(document)


def _lines(value: str | Iterable[str]) -> list[str]:
    lines = value.splitlines() if isinstance(value, str) else value
    return list(filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in lines)))


def _of_extras(extras: Mapping[str, Any]) -> Iterator[str]:
    for key, requirements in extras.items():
        extra, _, condition = key.partition(":")  # setuptools' old way to give a marker
        for text in _lines(requirements):
            requirement = Requirement(text)
            markers = (requirement.marker, condition, extra and f'extra == "{extra}"')
            requirement.marker = Marker(" and ".join(f"({each})" for each in markers if each))
            yield str(requirement)


def _checked(requirements: Iterable[str]) -> tuple[str, ...]:
    return tuple(str(Requirement(text)) for text in requirements)
