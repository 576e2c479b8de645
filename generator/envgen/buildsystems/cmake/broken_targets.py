"""Finds the option that a target needs in order to build, and that its project leaves off."""

import shlex

from envgen.buildsystems import names
from envgen.buildsystems.cmake.switches import Experiments, as_options
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.layout import SYSTEM_SCRIPTS

_SECONDS = 60
_OF_CMAKE = ("CMAKE_POSITION_INDEPENDENT_CODE", "BUILD_SHARED_LIBS")


def way_past(tree: BuiltTree) -> Suggestion | None:
    """Nothing is switched off, since that could hide the broken code."""
    experiments = Experiments(tree, tree.project.own_build_dir)
    usual = experiments.usual
    if not usual.calls:
        return None
    settings = [*experiments.other_options(), *({name: "ON"} for name in _OF_CMAKE)]
    off = [name for each in settings for name in each if not usual.is_on(name)]
    options = as_options({name: "ON" for name in off if not names.is_negation(name)})
    script = f"{SYSTEM_SCRIPTS}/cmake/mending-option"
    command = [script, tree.project.own_build_dir, str(_SECONDS), *options]
    option = tree.run(shlex.join(command)).strip()
    if option not in options:
        return None
    return Suggestion(
        id="target-needs-option",
        cause=f"The target that fails builds with {option}.",
        remedy={"project": {"options": [option]}},
    )
