"""The Python packages and programs that a conda or apt package installs, read from its archive."""

import importlib.metadata
import re
import tarfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from envgen import limits
from envgen.fetch import archives
from envgen.util.requirements import normalized

_METADATA = re.compile(
    r"(?:^|/)(?:site|dist)-packages/([^/]+\.(?:dist|egg)-info)(?:/(METADATA|PKG-INFO|requires\.txt))?$"
)
_PROGRAM = re.compile(r"(?:\./)?(?:usr/)?bin/([^/]+)")


@dataclass(frozen=True, kw_only=True)
class Installed:
    """A package that the image has before pip runs, under its name on PyPI."""

    name: str
    version: str
    extras: tuple[str, ...] = ()  # the requirements that only an extra has


@dataclass(frozen=True)
class Contents:
    distributions: tuple[Installed, ...]
    programs: frozenset[str]


class _Distribution(importlib.metadata.Distribution):
    """A dist-info or egg-info directory that is held in memory."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = files

    def read_text(self, filename: str) -> str | None:
        return self._files.get(filename)

    def locate_file(self, path: object) -> Path:
        raise NotImplementedError


def contents_of(tar: tarfile.TarFile) -> Contents:
    directories: dict[str, dict[str, str]] = {}
    programs = set()
    for member in tar:
        if program := _PROGRAM.fullmatch(member.name):
            programs.add(program[1])
        elif (found := _METADATA.search(member.name)) and member.isfile():
            data = archives.read_member(tar.extractfile(member), found[1], limits.PACKAGE_METADATA)
            files = directories.setdefault(found[1], {})
            files[found[2] or "PKG-INFO"] = data.decode(errors="replace")
    described = [_describe(files) for files in directories.values()]
    return Contents(tuple(filter(None, described)), frozenset(programs))


def _describe(files: Mapping[str, str]) -> Installed | None:
    if not files.keys() & {"METADATA", "PKG-INFO"}:
        return None
    distribution = _Distribution(files)
    [name, *_] = distribution.metadata.get_all("Name") or [""]
    [version, *_] = distribution.metadata.get_all("Version") or [""]
    if not re.fullmatch(r"\w[\w.-]*", name):  # it becomes a file's name
        return None
    try:
        version = str(Version(version))
    except InvalidVersion:
        return None
    extras = [line for line in distribution.requires or () if re.search(r"\bextra *==", line)]
    return Installed(name=normalized(name), version=version, extras=tuple(extras))


def wheel_has_program(wheel: Path, name: str) -> bool:
    """Tell whether installing a wheel puts a program of this name on PATH."""
    if not zipfile.is_zipfile(wheel):
        return False
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.namelist():
            if member.endswith(f".data/scripts/{name}"):
                return True
            if re.fullmatch(r"[^/]+\.dist-info/entry_points\.txt", member):
                with archive.open(member) as file:
                    text = file.read(limits.PACKAGE_METADATA).decode(errors="replace")
                scripts = _Distribution({"entry_points.txt": text}).entry_points
                if scripts.select(group="console_scripts", name=name):
                    return True
    return False
