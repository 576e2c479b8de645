"""Putting a scanned source tree in a tar archive."""

import io
import os
import posixpath
import tarfile
import time
from dataclasses import replace
from pathlib import Path

from envgen.errors import InputError
from envgen.layout import REPOSITORY, SOURCE
from envgen.source import source_scan
from envgen.source.source_scan import SourceFile, Tree
from envgen.util import no_follow
from envgen.util.concurrency import stop_if_interrupted

_LONG_AGO = 10**9


def add_tree(tar: tarfile.TarFile, root: str, tree: Tree, source: Path) -> Tree:
    """Add a tree below `root`, and return it as it was added: files may have changed since.

    A subdirectory of a repository goes to its true path in a directory beside `root`, and `root`
    becomes a link to it.
    """
    root = _add_root(tar, root, _path_in_repository(tree, source))
    added: Tree = {}
    for name, entry in tree.items():
        try:
            added[name] = _add(tar, posixpath.normpath(f"{root}/{name}"), entry, source)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            continue
    return added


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


def _path_in_repository(tree: Tree, source: Path) -> tuple[str, ...]:
    parts = source.resolve().parts
    for depth in range(1, len(parts)):
        if "../" * depth + ".git" in tree:
            return parts[-depth:]
    return ()


def _add_root(tar: tarfile.TarFile, root: str, below: tuple[str, ...]) -> str:
    """Add the directories down to the source, and give the source's own."""
    names = [root + REPOSITORY.removeprefix(SOURCE), *below] if below else [root]
    for depth in range(1, len(names) + 1):
        _add(tar, "/".join(names[:depth]), SourceFile("", "directory"), Path())
    real = "/".join(names)
    if below:
        link = tarfile.TarInfo(root)
        link.type, link.linkname = tarfile.SYMTYPE, posixpath.relpath(real, f"{root}/..")
        tar.addfile(link)
    return real


def _add(tar: tarfile.TarFile, name: str, entry: SourceFile, source: Path) -> SourceFile:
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
        return _add_file(tar, member, entry)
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
