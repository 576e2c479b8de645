"""Finds the variable through which a Makefile's link commands would take one more library."""

import re

from envgen.buildsystems.make.database import ask_make, planned_by, read_database, variables_in
from envgen.buildsystems.suggestions import BuiltTree

_USUAL = ("LDLIBS", "LIBS", "LDFLAGS")
_MARK = "-lenvgen-trial"
_MOST_TRIALS = 8


def options_to_link(tree: BuiltTree, flags: str) -> list[str]:
    """Try each variable that holds libraries in a dry run. Its own value stays."""
    values = {name: value for _, name, value in variables_in(read_database(tree))}
    for option in tree.project.options:
        name, _, value = option.partition("=")
        values[name] = value
    with_libraries = [name for name, value in values.items() if re.search(r"(^|\s)-l\w", value)]
    for name in list(dict.fromkeys([*with_libraries, *_USUAL]))[:_MOST_TRIALS]:
        printed = ask_make(tree, "--dry-run", "--keep-going", f"{name}={_MARK}")
        if any(_MARK in each.words and "-c" not in each.words for each in planned_by(printed)):
            return [f"{name}={' '.join([*values.get(name, '').split(), flags])}"]
    return []
