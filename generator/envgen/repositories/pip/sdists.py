"""What a source distribution needs, read from its metadata. Nothing is unpacked, or run."""

import re
import tarfile
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

from envgen import limits
from envgen.errors import Unsolvable
from envgen.fetch.archives import open_tar, read_member
from envgen.fetch.store import PackageFile

LEGACY_BUILD = ("setuptools>=40.8", "wheel")
_WANTED = re.compile(r"[^/]+/(PKG-INFO|pyproject\.toml|(?:src/)?[^/]+\.egg-info/requires\.txt)")


@dataclass(frozen=True)
class Description:
    requires: tuple[str, ...]
    build_requires: tuple[str, ...]


@dataclass
class CoreMetadata(Distribution):
    """PKG-INFO or METADATA, with the requires.txt that an old PKG-INFO relies on."""

    texts: dict[str, str]

    def read_text(self, filename: str) -> str | None:
        return self.texts.get(filename)

    def locate_file(self, path: Any) -> Any:
        raise FileNotFoundError(path)


def describe(archive: Path, file: PackageFile) -> Description:
    try:
        texts = {Path(name).name: data.decode(errors="replace") for name, data in _read(archive)}
        build = tomllib.loads(texts.get("pyproject.toml", "")).get("build-system", {})
        if "PKG-INFO" not in texts:
            raise ValueError("it has no PKG-INFO")
    except (tarfile.TarError, ValueError) as error:
        raise Unsolvable(f"{file.filename} is not a usable source distribution: {error}") from None
    requires = CoreMetadata(texts).requires or ()
    return Description(tuple(requires), tuple(build.get("requires", LEGACY_BUILD)))


def _read(archive: Path) -> Iterator[tuple[str, bytes]]:
    limit = limits.PACKAGE_METADATA
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            last = {Path(name).name: name for name in zipped.namelist() if _WANTED.fullmatch(name)}
            for name in last.values():
                yield name, read_member(zipped.open(name), name, limit)
        return
    with open_tar(archive, limits.DOWNLOAD) as tar:
        for entry in tar:
            if entry.isfile() and _WANTED.fullmatch(entry.name):
                yield entry.name, read_member(tar.extractfile(entry), entry.name, limit)


def write_stand_in(described: Description, file: PackageFile, folder: Path) -> Path:
    """A wheel that holds only the metadata, for a solver that must not build the real one."""
    extras = re.findall(r"extra *== *['\"](.+?)['\"]", " ".join(described.requires))
    fields = [
        *("Metadata-Version: 2.1", f"Name: {file.name}", f"Version: {file.version}"),
        *(f"Provides-Extra: {extra}" for extra in sorted(set(extras))),
        *(f"Requires-Dist: {text}" for text in described.requires),
    ]
    stem = f"{file.name.replace('-', '_')}-{file.version}"
    path = folder / f"{stem}-py3-none-any.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(fields) + "\n")
    return path
