"""Which files some code depends on, seen as it opens, lists or asks about them."""

import functools
import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_watching = threading.local()


@contextmanager
def paths_used() -> Iterator[set[str]]:
    """Collect the absolute paths that this thread uses. One that is listed ends in a slash."""
    _install_hook()
    _watching.paths = set()
    try:
        yield _watching.paths
    finally:
        del _watching.paths


def note(path: Path | str, suffix: str = "") -> None:
    """Count a path that is only resolved or tested for, of which Python tells no one."""
    if hasattr(_watching, "paths"):
        _watching.paths.add(str(Path(path).absolute()) + suffix)


def state_of(path: str) -> list[Any]:
    """Give where a path leads, and what is there. The last item is when a file was changed."""
    real = os.path.realpath(path)
    try:
        status = Path(real).stat()
        if stat.S_ISDIR(status.st_mode):
            names = sorted(each.name for each in Path(real).iterdir()) if path[-1] == "/" else []
            return [real, "directory", names, 0]
    except OSError as error:
        return [real, error.errno, 0]
    if not stat.S_ISREG(status.st_mode):  # a pipe gives something else each time
        return [real, "stream", sys.maxsize]
    return [real, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


@functools.cache
def _install_hook() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir"):
            path = arguments[0]
            if isinstance(path, str | Path):
                note(path, "" if event == "open" else "/")

    sys.addaudithook(hear)
