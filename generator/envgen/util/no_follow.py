"""Reading files that a stranger may replace at any moment, with no link followed.

Each path here is absolute, and had no link in it when the caller resolved it.
"""

import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from envgen.errors import InputError

_DIRECTORY = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # opening a pipe would wait for a writer
_NO_FILE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO)


def open_file(path: Path) -> IO[bytes]:
    """Open a regular file. Anything else, and a link on the way, is a FileNotFoundError."""
    descriptor = os.open("/", _DIRECTORY)
    try:
        for depth, name in enumerate(path.parts[1:], 2):
            flags = _FILE if depth == len(path.parts) else _DIRECTORY
            inner = os.open(name, flags, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = inner
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise FileNotFoundError(errno.ENOENT, "")
    except OSError as error:
        os.close(descriptor)
        number = errno.ENOENT if error.errno in _NO_FILE else error.errno or 0
        raise OSError(number, os.strerror(number), str(path)) from None
    return os.fdopen(descriptor, "rb")


def read_file(path: Path, limit: int) -> bytes | None:
    """Read a regular file of at most `limit` bytes, or give None if there is none."""
    try:
        with open_file(path) as file:
            size = os.fstat(file.fileno()).st_size
            require_size(path, size, limit)
            return file.read(size)
    except FileNotFoundError:
        return None


def require_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20} MiB.")


def has_no_link(path: Path) -> bool:
    return Path(os.path.realpath(path)) == path


def files_below(directory: Path) -> Iterator[str]:
    """List the regular files at any depth, by their relative paths."""
    pending = [""] if has_no_link(directory) else []
    while pending:
        prefix = pending.pop()
        try:
            with os.scandir(directory / prefix) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                yield prefix + entry.name
