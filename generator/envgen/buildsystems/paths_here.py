"""What this environment has in place of a path or a compiler of the author's machine."""

import re
import shlex

from envgen.buildsystems.suggestions import BuiltTree

_PLACE = re.compile(r"/[\w./+-]+|(gcc|g\+\+|clang|clang\+\+|gfortran)-[\d.]+")


def is_place(value: str) -> bool:
    """Tell whether a value is an absolute path, or names one version of a compiler."""
    return _PLACE.fullmatch(value) is not None


def place_here(tree: BuiltTree, place: str) -> str:
    """Give the place itself if it is there, or else this environment's own, if it has one."""
    return tree.run(shlex.join(["/envgen/path-here", place])).strip()
