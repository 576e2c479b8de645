"""Where a matrix's lock is kept."""

from dataclasses import replace
from pathlib import Path

from envgen import paths
from envgen.model import ExpandedMatrix
from envgen.settings import home_directory
from envgen.util import observed
from envgen.util.files import is_writable


def is_builtin(path: Path) -> bool:
    return path.parent.resolve() == paths.BUILTIN_MATRICES.resolve()


def lock_path_of(path: Path) -> Path:
    """Give the lock beside a matrix file, or one under ENVGEN_HOME where none can be there."""
    if is_builtin(path):
        return paths.builtin_lock(home_directory(), path.stem)
    beside = path.absolute().with_suffix(".lock")
    observed.note(beside)
    if beside.exists() or is_writable(beside.parent):
        return beside
    return paths.private_lock(home_directory(), path.absolute())


def with_private_lock(matrix: ExpandedMatrix, home: Path) -> ExpandedMatrix:
    """Give the matrix a lock under ENVGEN_HOME, so that the project's own is left alone."""
    if matrix.builtin:
        return matrix
    return replace(matrix, lock_path=paths.private_lock(home, matrix.path), partial_lock=True)
