"""Where a checkout begins and ends. Everything inside one is a stranger's."""

import functools
import os
import shutil
from pathlib import Path

from envgen.util import observed

DEFAULT_FILE = "envgen.yaml"
_MARKERS = (DEFAULT_FILE, "envgen.yml", ".envgen")


def root_of(directory: Path) -> Path:
    """Give the top of the git work tree that a directory belongs to, or else the directory."""
    directory = directory.resolve()
    return _work_tree(directory) or directory


def file_in(directory: Path) -> Path | None:
    """Give a directory's matrix file, if it has one."""
    paths = (directory / DEFAULT_FILE, directory / "envgen.yml")
    for path in paths:
        observed.note(path)
        if path.exists():
            return path
    return None


def holding(directory: Path) -> Path | None:
    """Find the checkout that a directory with no link in its path lies in, if there is one."""
    if top := _work_tree(directory):
        return top
    current = Path.cwd()
    for each in (directory, *directory.parents):
        if _holds_home(each):
            break
        if each == current or any(os.path.lexists(each / name) for name in _MARKERS):
            return each
    return None


def is_in_git_directory(path: Path) -> bool:
    """Tell whether writing a path could change git's hooks or configuration."""
    return any(part.lower() == ".git" for part in path.parts)


def _work_tree(directory: Path) -> Path | None:
    top = next((d for d in (directory, *directory.parents) if os.path.lexists(d / ".git")), None)
    if top is None or top == directory or _belongs_to(top, directory):
        return top
    return None


@functools.cache
def _belongs_to(top: Path, directory: Path) -> bool:
    """Tell a part of a repository from an archive that is unpacked in it, or below a home's."""
    from envgen.util.git_repository import Repository

    if not shutil.which("git"):
        return not _holds_home(top)
    repository = Repository.at(top)
    if _holds_home(top):
        return bool(repository and repository.tracked(directory))
    return not (repository and repository.ignores(directory))


def _holds_home(directory: Path) -> bool:
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(directory)  # noqa: PTH111
