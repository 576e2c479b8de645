"""The directory of ENVGEN_COMPILE_CACHE, which any number of machines may use at once.

It takes no lock, since NFS may have none. A file appears by a rename and never changes, its name
holds its checksum, and any file may vanish at any time.
"""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from envgen.util.files import atomic_write

_LINE = re.compile(r"([0-9a-f]{2}/[0-9a-f]{30}/[0-9a-f]{32}) (\d{1,15})", re.ASCII)
# These also match the files of earlier releases, which nothing uses, and which so age out.
_FILE = re.compile(r"([\w.-]{20,100})\+(\d{1,15})\+[0-9a-f]{32}", re.ASCII)
_SECTION = re.compile(r"(objects|ccache)-[0-9a-f]{16}")
_UNFINISHED = re.compile(rf"\.{_FILE.pattern}\.\w+\.tmp", re.ASCII)
_BLOCK = 4096  # the least that a file takes of a disk
_ABANDONED_SECONDS = 24 * 3600


class Entry(NamedTuple):
    """One file of watcher/cache.c. Any two with one name serve equally well."""

    name: str  # its path in the volume's `objects`
    size: int

    def line(self) -> str:
        return f"{self.name} {self.size}\n"


def parse_entries(text: str) -> set[Entry]:
    """Read what `Entry.line` writes. A name that the cache would not give is left out."""
    matches = map(_LINE.fullmatch, text.splitlines())
    return {Entry(found[1], int(found[2])) for found in matches if found}


def disk_usage(size: int) -> int:
    """Round a file's size up to whole blocks."""
    return max(1, -(-size // _BLOCK)) * _BLOCK


class CacheDirectory:
    """One compiler's section of the directory. The cap is on all sections together."""

    def __init__(self, root: Path, compiler: str, max_size: int) -> None:
        self._root, self._max_size = root, max_size
        self._section = root / f"objects-{compiler}"

    def entries(self) -> dict[Entry, str]:
        """Give the name of each entry's file."""
        entries = {}
        for file in _plain_files(self._section):
            if found := _FILE.fullmatch(file.name):
                for entry in parse_entries(f"{found[1].replace('_', '/')} {found[2]}"):
                    entries[entry] = file.name
        return entries

    def last_use(self, file_name: str) -> float:
        """Give the time at which a machine last used an entry."""
        return time.time() - _age(self._section / file_name)

    def read(self, entry: Entry, file_name: str) -> bytes | None:
        """Read an entry. Gives None if it is gone, unreadable or damaged, and removes the last."""
        try:
            with (self._section / file_name).open("rb") as file:
                data = file.read(min(entry.size, self._max_size) + 1)
        except OSError:
            return None
        if _file_name(entry.name, data) == file_name:
            return data
        if entry.size <= self._max_size:
            self.remove(file_name)
        return None

    def write(self, name: str, data: bytes) -> None:
        with atomic_write(self._section / _file_name(name, data)) as temporary:
            temporary.write_bytes(data)

    def mark_used(self, file_name: str) -> None:
        with suppress(OSError):
            os.utime(self._section / file_name)

    def remove(self, file_name: str) -> None:
        with suppress(OSError):
            (self._section / file_name).unlink()

    def trim(self) -> None:
        """Remove what dead writers left and, above the cap, the least recently used entries."""
        sizes = {}
        for file in self._all_files():
            if found := _FILE.fullmatch(file.name):
                sizes[file] = disk_usage(int(found[2]))
            elif _UNFINISHED.fullmatch(file.name) and _age(file) > _ABANDONED_SECONDS:
                Path(file).unlink(missing_ok=True)
        total = sum(sizes.values())
        if total <= self._max_size:
            return
        for file in sorted(sizes, key=_age, reverse=True):
            if total <= self._max_size * 0.9:  # with room to spare, since asking each age is slow
                break
            Path(file).unlink(missing_ok=True)
            total -= sizes[file]

    def _all_files(self) -> Iterator[os.DirEntry[str]]:
        for section in self._root.iterdir():
            if _SECTION.fullmatch(section.name):
                yield from _plain_files(section)


def _file_name(name: str, data: bytes) -> str:
    checksum = hashlib.sha256(f"{name}\0".encode())
    checksum.update(data)
    return f"{name.replace('/', '_')}+{len(data)}+{checksum.hexdigest()[:32]}"


def _plain_files(directory: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as listing:
            return [file for file in listing if file.is_file(follow_symlinks=False)]
    except FileNotFoundError:
        return []


def _age(file: os.DirEntry[str] | Path) -> float:
    try:
        return time.time() - file.stat().st_mtime
    except OSError:  # another machine has removed it
        return 0
