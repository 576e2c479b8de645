"""From a matrix file to its environments. Nothing here needs an engine or a network."""

from envgen.matrix.selection import load, names, select, select_one, vary

__all__ = ["load", "names", "select", "select_one", "vary"]
