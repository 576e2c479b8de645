"""The metadata of a wheel or a source tree from a URL. Nothing is unpacked, or run."""

import lzma
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.version import Version

from envgen import limits
from envgen.fetch.archives import open_tar, read_member
from envgen.formats import MalformedFile, python_code
from envgen.formats.python_code import COMPUTED
from envgen.formats.python_package import PythonPackage, requirement_list, strings
from envgen.formats.text import decode

LEGACY_BUILD = ("setuptools>=40.8", "wheel")
_PKG_INFO = re.compile(r"[^/]+/PKG-INFO")
_MOST_MODULE_ROOTS = 100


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


@dataclass
class _CoreMetadata(Distribution):
    """PKG-INFO or METADATA, with the requires.txt that an old PKG-INFO relies on."""

    texts: dict[str, str]

    def read_text(self, filename: str) -> str | None:
        return self.texts.get(filename)

    def locate_file(self, path: Any) -> Any:
        raise FileNotFoundError(path)


@dataclass(frozen=True)
class _Tree:
    names: list[str]
    read: Callable[[str], bytes]
    root: str = ""

    def text(self, name: str) -> str:
        path = posixpath.normpath(posixpath.join(self.root, name))
        return decode(self.read(path)) if path in self.names else ""

    def find(self, pattern: str) -> str:
        """Give the text of the first file whose name, below the root, fits a pattern."""
        inside = (n.removeprefix(self.root) for n in self.names if n.startswith(self.root))
        return next((self.text(name) for name in inside if re.fullmatch(pattern, name)), "")

    def package(self) -> PythonPackage:
        inside = (n.removeprefix(self.root) for n in self.names if n.startswith(self.root))
        directories = dict.fromkeys(name.partition("/")[0] for name in inside if "/" in name)
        return PythonPackage(self.text, module_roots=list(directories)[:_MOST_MODULE_ROOTS])

    def core_files(self) -> dict[str, str]:
        """Give a source distribution's PKG-INFO, and the requires.txt that an old one relies on."""
        requires = self.find(r"(src/)?[^/]+\.egg-info/requires\.txt")
        return {"PKG-INFO": self.text("PKG-INFO"), "requires.txt": requires}


def of_wheel(path: Path) -> Metadata:
    with _opened(path) as tree:
        text = tree.find(r"[^/]+\.dist-info/METADATA")
        if not text:
            raise UnusableMetadata("it has no METADATA")
        return _from_core({"METADATA": text}, ())


def of_source(path: Path, subdirectory: str) -> Metadata:
    with _opened(path) as whole:
        tree = _source_tree(whole, subdirectory)
        if not tree.find(r"pyproject\.toml|setup\.py"):
            where = f"its directory {subdirectory}" if subdirectory else "it"
            raise UnusableMetadata(f"{where} has no pyproject.toml or setup.py")
        package = tree.package()
        build = package.build_requirements(LEGACY_BUILD)
        if tree.text("PKG-INFO"):
            return _from_core(tree.core_files(), build)
        return _from_build_files(package, build)


def requirements_of_sdist(path: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give what an index's source distribution needs to run, and what it needs to be built."""
    with _opened(path) as whole:
        tops = (name.removesuffix("PKG-INFO") for name in whole.names if _PKG_INFO.fullmatch(name))
        tree = _Tree(whole.names, whole.read, next(tops, ""))
        if not tree.root:
            raise UnusableMetadata("it has no PKG-INFO")
        build = tree.package().table("build-system").get("requires", LEGACY_BUILD)
        return tuple(_CoreMetadata(tree.core_files()).requires or ()), tuple(strings(build))


def _source_tree(whole: _Tree, subdirectory: str) -> _Tree:
    """Step into the one directory that holds everything, as pip does."""
    tops = {name.partition("/")[0] for name in whole.names}
    top = tops.pop() if len(tops) == 1 and "/" in whole.names[0] else ""
    root = posixpath.normpath(posixpath.join(top, subdirectory)) + "/"
    return _Tree(whole.names, whole.read, root.removeprefix("./"))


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
    except (ValueError, TypeError, AttributeError, MalformedFile) as error:
        raise UnusableMetadata(f"its metadata cannot be read: {error}") from None


def suffix_of(archive: Path) -> str:
    """Name an archive's kind from its contents, since a URL need not."""
    with archive.open("rb") as file:
        start = file.read(6)
    kinds = {b"PK\3\4": ".zip", b"\x1f\x8b": ".tar.gz", b"BZh": ".tar.bz2", b"\xfd7zXZ": ".tar.xz"}
    return next((suffix for magic, suffix in kinds.items() if start.startswith(magic)), ".tar")


def _from_core(texts: dict[str, str], build: Iterable[str]) -> Metadata:
    core = _CoreMetadata(texts)
    fields = {key: value for key, value in core.metadata.json.items() if isinstance(value, str)}
    return Metadata(
        name=fields.get("name", ""),
        version=str(Version(fields.get("version", ""))),
        requires=_checked(core.requires or ()),
        requires_python=fields.get("requires_python", ""),
        build_requires=_checked(build),
    )


def _from_build_files(package: PythonPackage, build: list[str]) -> Metadata:
    name, version = package.field("name"), package.field("version")
    if version is COMPUTED:
        version = _version_of_backend(package, build)
    requires = package.field("dependencies")
    for key, found in {"dependencies": requires, "version": version}.items():
        if found is COMPUTED:
            raise UnusableMetadata(
                f"its metadata is not static: only running its code would give its {key}"
            )
    extras, python = package.field("optional-dependencies"), package.field("requires-python")
    knows_extras = extras is not COMPUTED and COMPUTED not in extras.values()
    of_extras = _of_extras(extras) if knows_extras else ()
    return Metadata(
        name="" if name is COMPUTED else name,
        version=version and str(Version(str(version))),
        requires=_checked([*requirement_list(requires), *of_extras]),
        requires_python="" if python is COMPUTED else python,
        build_requires=_checked(build),
        knows_extras=knows_extras,
    )


def _version_of_backend(package: PythonPackage, build: list[str]) -> object:
    """Find a dynamic version where hatch, pdm, flit or setuptools-scm would. Git's is empty."""
    settings = package.table("tool", "hatch", "version") | package.table("tool", "pdm", "version")
    if (
        package.names_option("use_scm_version")
        or any("scm[simple]" in each for each in build)
        or settings.get("source") in ("vcs", "scm")
        or "setuptools_scm" in package.table("tool")
    ):
        return ""
    if "path" in settings and "pattern" not in settings:
        constants = python_code.constants(package.text(settings["path"]))
        return constants.get("__version__", constants.get("VERSION", COMPUTED))
    module = package.table("tool", "flit", "module") or package.table("project")
    if "flit" in package.backend and "name" in module:
        return package.attribute(f"{module['name'].replace('-', '_')}.__version__")
    return COMPUTED


def _of_extras(extras: Mapping[str, Any]) -> Iterator[str]:
    for key, requirements in extras.items():
        extra, _, condition = key.partition(":")  # setuptools' old way to give a marker
        for text in requirement_list(requirements):
            requirement = Requirement(text)
            markers = (requirement.marker, condition, extra and f'extra == "{extra}"')
            requirement.marker = Marker(" and ".join(f"({each})" for each in markers if each))
            yield str(requirement)


def _checked(requirements: Iterable[str]) -> tuple[str, ...]:
    return tuple(str(Requirement(text)) for text in requirements)
