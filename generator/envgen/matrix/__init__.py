"""From a matrix file to its environments. Nothing here needs an engine or a network."""

from envgen.matrix.expand import own_platform
from envgen.matrix.selection import catalog_of, load, names, select, select_one, vary

__all__ = ["catalog_of", "load", "names", "own_platform", "select", "select_one", "vary"]
