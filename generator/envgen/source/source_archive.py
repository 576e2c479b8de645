"""Putting a scanned source tree in a tar archive."""

import io
import os
import posixpath
import tarfile
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from envgen.errors import InputError
from envgen.layout import REPOSITORY, SOURCE
from envgen.source import source_scan
from envgen.source.source_scan import SourceFile, Tree
from envgen.util import no_follow
from envgen.util.concurrency import stop_if_interrupted

_LONG_AGO = 10**9


@dataclass(frozen=True)
class Placement:
    """Where a tree goes below some directory.

    A subdirectory of a repository goes to its true path in a directory beside `root`, and `root`
    becomes a link to it.
    """

    root: str
    below: tuple[str, ...]  # the source's path in its repository

    @classmethod
    def of(cls, tree: Tree, source: Path, root: str) -> "Placement":
        parts = source.resolve().parts
        for depth in range(1, len(parts)):
            if "../" * depth + ".git" in tree:
                return cls(root, parts[-depth:])
        return cls(root, ())

    @cached_property
    def directories(self) -> list[str]:
        """Those down to the source, which is the last."""
        if not self.below:
            return [self.root]
        top = self.root + REPOSITORY.removeprefix(SOURCE)
        return ["/".join([top, *self.below[:depth]]) for depth in range(len(self.below) + 1)]

    def path_of(self, name: str) -> str:
        path = f"{self.directories[-1]}/{name}"
        return posixpath.normpath(path) if name.startswith("../") else path

    def name_of(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.directories[-1]}")


def add_tree(tar: tarfile.TarFile, root: str, tree: Tree, source: Path) -> None:
    """Add a tree below `root`, less the files that have gone since it was scanned."""
    placement = Placement.of(tree, source, root)
    add_root(tar, placement)
    for name, entry in tree.items():
        add_entry(tar, placement.path_of(name), entry, source)


def add_root(tar: tarfile.TarFile, placement: Placement) -> None:
    for directory in placement.directories:
        add_entry(tar, directory, SourceFile("", "directory"), Path())
    if placement.below:
        link = tarfile.TarInfo(placement.root)
        link.type = tarfile.SYMTYPE
        link.linkname = posixpath.relpath(placement.directories[-1], f"{placement.root}/..")
        tar.addfile(link)


def add_bytes(tar: tarfile.TarFile, name: str, data: bytes, mode: int = 0o644) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(data), mode
    tar.addfile(member, io.BytesIO(data))


def link_target(entry: SourceFile, source: Path) -> str:
    """Give the path to which a link leads in a container."""
    target = Path(entry.fingerprint)
    if target.is_relative_to(source):
        return str(SOURCE / target.relative_to(source))
    return entry.fingerprint


def add_entry(
    tar: tarfile.TarFile, name: str, entry: SourceFile, source: Path
) -> SourceFile | None:
    """Add a file, and describe it as it was added. It may have changed, or gone."""
    stop_if_interrupted()
    member = tarfile.TarInfo(name)
    member.mtime = time.time()
    if entry.data is not None:
        add_bytes(tar, name, entry.data)
    elif entry.kind == "directory":
        member.type, member.mode = tarfile.DIRTYPE, 0o755
        tar.addfile(member)
    elif entry.kind == "link":
        member.type, member.linkname = tarfile.SYMTYPE, link_target(entry, source)
        tar.addfile(member)
    else:
        try:
            return _add_file(tar, member, entry)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
    return entry


def _add_file(tar: tarfile.TarFile, member: tarfile.TarInfo, entry: SourceFile) -> SourceFile:
    with no_follow.open_file(Path(entry.path)) as file:
        status = os.fstat(file.fileno())
        member.mode = 0o755 if status.st_mode & 0o111 else 0o644
        member.mtime = min(member.mtime, status.st_mtime)
        data = file.read(source_scan.MAX_READ_AT_ONCE)
        if source_scan.is_compiled(data):
            member.mtime = _LONG_AGO  # or make could take the host's build for up to date
        if len(data) < source_scan.MAX_READ_AT_ONCE:
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
            if source_scan.stat_key(os.fstat(file.fileno())) == entry.stat_key:
                return entry
            return source_scan.describe(entry.path, status, data)
        member.size = status.st_size
        file.seek(0)
        tar.addfile(member, file)
        key = source_scan.stat_key(status)
        if source_scan.stat_key(os.fstat(file.fileno())) != key:
            raise InputError(
                f"{entry.path} changed while it was copied.",
                "Wait for whatever writes it, or have git ignore it.",
            )
        return entry if key == entry.stat_key else replace(entry, fingerprint=key, stat_key="")
