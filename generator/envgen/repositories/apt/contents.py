"""A distribution's Contents index: which package has a header, a library or a program.

The index only gives advice. Whatever it names is still solved, and verified, by apt.
"""

import gzip
import lzma
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from debian.deb822 import Release

from envgen import limits, paths
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.access import Refused, is_default_repository
from envgen.fetch.store import Store, WrongContents
from envgen.model import Base
from envgen.repositories.apt.mirrors import host_mirror
from envgen.repositories.provided import spellings, things_in
from envgen.util.files import atomic_write, digest, sha256_of
from envgen.util.locks import file_lock
from envgen.util.patterns import version_key

_LIFE = 90 * 24 * 60 * 60  # a release's files hardly move
_FILES = ".files"
_RETRY = 24 * 60 * 60
_COMPONENTS = {"debian": ("main",), "ubuntu": ("",)}  # Ubuntu has one index for all
_PACKAGE_LISTS = {"debian": ("main",), "ubuntu": ("main", "universe")}
_UNLIKELY = re.compile(r"-cross$|mingw|^lib(32|64|x32)|android|wine|emscripten|-dbg|-doc$|golang")


class Contents:
    """One release's index. It is downloaded the first time that `mirror` is known."""

    def __init__(self, store: Store, base: Base, architecture: str, mirror: str | None) -> None:
        self._store, self._base, self._architecture = store, base, architecture
        self._url = mirror and f"{mirror}/dists/{base.codename}"
        self._access = replace(store.access(), notes_refusals=False)  # advice asks for nothing
        name = f"{base.codename}-{architecture}"
        if mirror and self._is_own(mirror):
            self._access = store.access(trusted=True)
        elif mirror:  # a checkout chose it, so other projects must not get its index
            name += f"-{digest(mirror)}"
        self._stem = paths.indexes(store.settings.home) / name

    def has_index(self) -> bool:
        return self._ensure(_FILES, self._write_contents) is not None

    def packages_with(self, kind: str, name: str) -> list[str] | None:
        """List the packages that have something, the likeliest first. None with no index."""
        path = self._ensure(_FILES, self._write_contents)
        if path is None:
            return None
        found: dict[str, tuple[object, ...]] = {}
        with closing(sqlite3.connect(path)) as database:
            for preference, (column, wanted) in enumerate(spellings(kind, name)):
                query = "SELECT name, package FROM files WHERE kind = ? AND last = ?"
                for held, package in database.execute(query, (column, wanted.rpartition("/")[2])):
                    depth = held.removesuffix(wanted).count("/")
                    below = column == "header" and held.endswith(f"/{wanted}") and depth == 1
                    if (held == wanted or below) and not _UNLIKELY.search(package):
                        found.setdefault(package, (preference, depth, *_likelihood(package, name)))
            if not found and kind in ("cmake", "program"):
                return _with_version_in_name(database, kind, name)
        # A header in another's directory is only a guess, and several guesses are none.
        if len(found) > 2 and all(rank[1] for rank in found.values()):
            return []
        return sorted(found, key=found.__getitem__)

    def source_tree_with(self, name: str) -> tuple[str, str] | None:
        """Give a package that has a source below /usr/src, and the directory that it is in."""
        path = self._ensure(_FILES, self._write_contents)
        if path is None:
            return None
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT name, package FROM files WHERE kind = 'source' AND last = ?"
            rows = database.execute(query, (name.rpartition("/")[2],)).fetchall()
        found = [(package, held) for held, package in rows if held.endswith(f"/{name}")]
        if not found:
            return None
        # Other projects' sources hold copies of it, deeper down.
        package, held = min(found, key=lambda each: (each[1].count("/"), each))
        return package, f"/usr/src/{held.removesuffix(f'/{name}')}"

    def pypi_name(self, package: str) -> str | None:
        """Give the name in a Python package's own metadata."""
        path = self._ensure(_FILES, self._write_contents)
        if path is None:
            return None
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT name FROM files WHERE kind = 'pypi' AND package = ?"
            names = [str(name) for (name,) in database.execute(query, (package,))]
        return names[0].lower().replace("_", "-") if len(set(names)) == 1 else None

    def has_package(self, name: str) -> bool | None:
        """None with no index."""
        path = self._ensure(".packages", self._write_packages)
        return name in path.read_text().split() if path else None

    def _is_own(self, mirror: str) -> bool:
        return (
            self._access.is_mirrored(mirror)
            or is_default_repository(mirror)
            or mirror == host_mirror(self._base)
        )

    def _ensure(self, suffix: str, write: Callable[[Path], None]) -> Path | None:
        settings, path = self._store.settings, self._stem.with_suffix(suffix)
        failed = path.with_suffix(f"{suffix}-failed")
        if self._url and not settings.offline:
            with file_lock(paths.mutex(settings.home, path.name)):
                if not _is_newer(path, _LIFE) and not _is_newer(failed, _RETRY):
                    try:
                        with atomic_write(path) as temporary:
                            write(temporary)
                    except (DownloadError, Refused):
                        failed.touch()
        return path if path.exists() else None

    def _write_contents(self, path: Path) -> None:
        names = [
            f"{component}/Contents-{architecture}.gz".lstrip("/")
            for component in _COMPONENTS[self._base.distribution]
            for architecture in (self._architecture, "all")
        ]
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE files (kind, last, name, package)")
            for archive in self._download(names):
                database.executemany("INSERT INTO files VALUES (?, ?, ?, ?)", _rows(archive))
            database.execute("CREATE INDEX by_name ON files (last)")

    def _write_packages(self, path: Path) -> None:
        components = _PACKAGE_LISTS[self._base.distribution]
        lists = [f"{each}/binary-{self._architecture}/Packages.xz" for each in components]
        with path.open("w") as names:
            for archive in self._download(lists):
                with lzma.open(archive, "rt", errors="replace") as lines:
                    names.writelines(line[9:] for line in lines if line.startswith("Package: "))

    def _download(self, names: list[str]) -> list[Path]:
        """Fetch those of some files that the release lists, each checked against its hash."""
        signed = self._store.temporary()
        web.download_at_most(self._access, f"{self._url}/InRelease", signed, limits.APT_RELEASE)
        release = Release(signed.read_text(errors="replace"))
        hashes = {entry["name"]: entry["sha256"] for entry in release.get("SHA256", ())}
        files = []
        for name in filter(hashes.__contains__, names):
            files.append(self._store.temporary())
            web.download(self._access, f"{self._url}/{name}", files[-1])
            if sha256_of(files[-1]) != hashes[name]:
                raise WrongContents(f"{name} is not the file that its release lists")
        if not files:
            raise DownloadError(f"The release lists no {names[0]}")
        return files


def _rows(archive: Path) -> Iterator[tuple[str, str, str, str]]:
    with gzip.open(archive, "rt", encoding="utf-8", errors="replace") as file:
        while text := file.read(2**22) + file.readline():
            for kind, name, package in things_in(text):
                yield kind, name.rpartition("/")[2], name, package


def _with_version_in_name(database: sqlite3.Connection, kind: str, name: str) -> list[str]:
    """Find the newest of packages such as lua5.4, whose scripts add the name with no version."""
    query = "SELECT last, package FROM files WHERE kind = ? AND last > ? AND last < ?"
    bare = name.lower()
    for column in ("pkgconfig", "program") if kind == "cmake" else ("program",):
        versions = {}
        for held, package in database.execute(query, (column, bare, f"{bare}:")):
            if version := re.fullmatch(r"-?(\d+\.\d+)", held.removeprefix(bare)):
                versions[package] = version_key(version[1])
        if versions:
            return [max(versions, key=versions.__getitem__)]
    return []


def _likelihood(package: str, name: str) -> tuple[bool, int, str]:
    """Prefer a package that is named after the thing, and then the shortest name."""
    word = re.split(r"[^a-z]", name.lower().removeprefix("lib"))[0]
    return word not in package, len(package), package


def _is_newer(path: Path, seconds: float) -> bool:
    return path.exists() and time.time() - path.stat().st_mtime < seconds
