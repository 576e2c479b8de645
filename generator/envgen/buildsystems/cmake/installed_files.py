"""Tells a project where a file is installed, if its own search looks in other places."""

import shlex
from collections.abc import Callable
from itertools import takewhile

from envgen.buildsystems.cmake.switches import Experiments, Settings
from envgen.buildsystems.cmake.trace import Call, Trace
from envgen.buildsystems.suggestions import BuiltTree
from envgen.layout import SYSTEM_SCRIPTS

_KINDS = {"find_library": "library", "find_path": "header", "find_file": "header"}
_AFTER_NAMES = ("HINTS", "PATHS", "PATH_SUFFIXES", "NAMES_PER_DIR", "DOC", "REQUIRED", "ENV")
_MOST_SEARCHES = 20


def places(experiments: Experiments, tree: BuiltTree, helps: Callable[[Trace], bool]) -> Settings:
    """Give results to as few of the failed searches as it takes."""
    usual = experiments.usual
    searches = [call for call in usual.calls if call.command in _KINDS and call.arguments]
    failed = {
        call.arguments[0]: call
        for call in searches
        if usual.cache.get(call.arguments[0], "").endswith("-NOTFOUND")
    }
    settings = {}
    for variable, search in list(failed.items())[-_MOST_SEARCHES:]:
        if result := _result_of(search, tree):
            settings[variable] = result
    if not settings or not helps(experiments.run_with(settings)):
        return {}
    for spare in experiments.in_time([{name: path} for name, path in settings.items()]):
        rest = {name: path for name, path in settings.items() if name not in spare}
        if rest and helps(experiments.run_with(rest)):
            settings = rest
    return settings


def _result_of(search: Call, tree: BuiltTree) -> str:
    words = search.arguments[1:]
    names = list(words[:1])
    if "NAMES" in words:
        after = words[words.index("NAMES") + 1 :]
        names = list(takewhile(lambda w: w not in _AFTER_NAMES and not w.startswith("NO_"), after))
    command = [f"{SYSTEM_SCRIPTS}/cmake/installed-at", _KINDS[search.command], *names]
    path = tree.run(shlex.join(command)).strip()
    if search.command != "find_path":
        return path
    return next((path.removesuffix(f"/{name}") for name in names if path.endswith(f"/{name}")), "")
