"""What a source distribution needs, read from its metadata. Nothing is unpacked, or run."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from envgen.errors import Unsolvable
from envgen.fetch.store import PackageFile
from envgen.repositories.pip.metadata import UnusableMetadata, requirements_of_sdist


@dataclass(frozen=True)
class Description:
    requires: tuple[str, ...]
    build_requires: tuple[str, ...]


def describe(archive: Path, file: PackageFile) -> Description:
    try:
        return Description(*requirements_of_sdist(archive))
    except UnusableMetadata as error:
        raise Unsolvable(f"{file.filename} is not a usable source distribution: {error}") from None


def write_stand_in(described: Description, name: str, version: str, directory: Path) -> Path:
    """Write a wheel that holds only the metadata, for a solver that must not build."""
    extras = re.findall(r"extra *== *['\"](.+?)['\"]", " ".join(described.requires))
    fields = [
        *("Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"),
        *(f"Provides-Extra: {extra}" for extra in sorted(set(extras))),
        *(f"Requires-Dist: {text}" for text in described.requires),
    ]
    stem = f"{name.replace('-', '_')}-{version}"
    path = directory / f"{stem}-py3-none-any.whl"
    directory.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(fields) + "\n")
    return path
