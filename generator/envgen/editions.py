"""Editions: a lock keeps the recipes of its time.

An edition covers all that shapes a request or an image: components, rules, built-in matrices,
templates, and the needs that are read from a project. A change to one of them holds from a new
edition on. docs/editions.md lists the changes, and CONTRIBUTING.md says how to make one.
"""

import json
from pathlib import Path

from envgen import limits, project_files
from envgen.errors import InputError

FIRST = 1  # of a lock that names none
LATEST = 3
FACT = "envgen.edition"  # what the conditions of components and rules call it


def of_lock(path: Path) -> int:
    """Give a lock file's edition, or the latest if there is no lock.

    A broken lock, or one from a later release, is refused where its packages are read.
    """
    try:
        edition = json.loads(project_files.read(path, limits.LOCK)).get("edition", FIRST)
    except (InputError, OSError, ValueError, AttributeError, RecursionError):
        return LATEST
    return int(edition) if edition in range(FIRST, LATEST) else LATEST


def file_as_of(path: Path, edition: int) -> Path:
    """Give a data file as an edition has it. `edition-N/NAME` is its text up to edition N."""
    for last in range(edition, LATEST):
        earlier = path.parent / f"edition-{last}" / path.name
        if earlier.exists():
            return earlier
    return path
