"""From a matrix file to its environments. Nothing here needs an engine or a network."""

from envgen.matrix.expand import own_platform
from envgen.matrix.lock_location import with_private_lock
from envgen.matrix.selection import catalog_of, load, names, only_one, select, with_toolchain

__all__ = [
    "catalog_of",
    "load",
    "names",
    "only_one",
    "own_platform",
    "select",
    "with_private_lock",
    "with_toolchain",
]
