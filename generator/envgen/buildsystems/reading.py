"""Reading a project's build files, within limits and within its checkout.

What they say is only a hint, so a file outside the checkout is passed over, and nothing is asked.
"""

import os
from pathlib import Path

from envgen import limits, project_files
from envgen.formats.text import decode
from envgen.util import checkouts, observed


def text_of(path: Path, root: Path | None = None, limit: int = limits.BUILD_FILE) -> str:
    """Give a file's text, or nothing if the checkout has no such file.

    `root` is the project's directory. It may be left out if the file lies directly in it.
    """
    if not own_file(path, root or path.parent):
        return ""
    text = decode(project_files.read_named(path, limit))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def own_file(path: Path, root: Path) -> Path | None:
    """Give the real path of a regular file, if that lies in the checkout of a project."""
    observed.note(path)
    return _inside(path, root) if os.path.isfile(path) else None  # noqa: PTH113, it never raises


def own_directory(path: Path, root: Path) -> Path | None:
    observed.note(path)
    return _inside(path, root) if os.path.isdir(path) else None  # noqa: PTH112


def _inside(path: Path, root: Path) -> Path | None:
    real, top = path.resolve(), root.resolve()
    if not real.is_relative_to(top):
        top = checkouts.root_of(top)
    if real.is_relative_to(top) and not checkouts.is_in_git_directory(real.relative_to(top)):
        return real
    return None
