"""Finds the variable or the target under which a Makefile compiles more of its sources."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from envgen.buildsystems import names
from envgen.buildsystems.make.database import (
    ask_make,
    planned_by,
    read_database,
    sources_in,
    undefined_variables,
    variables_in,
)
from envgen.buildsystems.make.missing_tests import rules_in
from envgen.buildsystems.make.paths import toolkit_settings
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, suggest_cuda

_CONDITION = re.compile(r"(?m)^\s*(?:else\s+)?if(?:n?eq|n?def)\b(.*)")
_USE = re.compile(r"\$[({](\w+)[)}]")
_SOURCE = re.compile(r".*\.(c|cc|cpp|cxx|cu)")
_YES = ("1", "y", "yes", "on", "true", "enable", "enabled")
_NO = ("0", "n", "no", "off", "false", "disable", "disabled")
_MOST_MAKEFILES = 8
_MOST_TRIALS = 12


def ways_to_cuda(tree: BuiltTree) -> Iterator[Suggestion]:
    """Try each setting and target that is named for CUDA in a dry run.

    A dry run cannot see into a recipe's scripts. So a setting that only changes what it prints is
    offered last, and a build must show what it does.
    """

    @cache
    def dry_run(*arguments: str) -> str:
        return ask_make(tree, "--dry-run", "--always-make", "-k", "--print-directory", *arguments)

    def adds_cuda(*arguments: str) -> bool:
        before, after = (sources_in(tree, planned_by(dry_run(*each))) for each in ((), arguments))
        return any(name.endswith(names.CUDA_SUFFIXES) for name in after - before)

    database = read_database(tree)
    settings = list(dict.fromkeys(_settings(tree, database)))[:_MOST_TRIALS]
    if setting := next(filter(adds_cuda, settings), None):
        yield suggest_cuda(setting, {"project": {"options": [setting]}})
        return
    if (paths := toolkit_settings(tree, database)) and adds_cuda(*paths):
        yield suggest_cuda(" ".join(paths), {"project": {"options": paths}})
        return
    targets = sorted(filter(names.switches_cuda, rules_in(database)), key=len)[:_MOST_TRIALS]
    if target := next(filter(adds_cuda, targets), None):
        goals = [*_default_goal(database), target]
        if not adds_cuda(*goals):  # it compares its goals with the one name
            goals = [target]
        yield suggest_cuda(f"the target {target}", {"project": {"build_targets": goals}})
        return
    for setting in settings:
        if dry_run(setting) != dry_run():
            yield suggest_cuda(setting, {"project": {"options": [setting]}})


def way_to_all(tree: BuiltTree, compiled: Collection[str]) -> Suggestion | None:
    """Suggest the target `all`, for a Makefile whose first rule is another."""
    if tree.project.build_targets or not tree.project.uses_default("build"):
        return None
    database = read_database(tree)
    default = _default_goal(database)
    if default == ["all"] or "all" not in rules_in(database):
        return None
    printed = ask_make(tree, "--dry-run", "--keep-going", "--print-directory", "all")
    planned = [name for name in sources_in(tree, planned_by(printed)) if _SOURCE.fullmatch(name)]
    if set(planned) <= set(compiled):
        return None
    return Suggestion(
        id="default-goal-is-a-part",
        kind="sources-left-out",
        cause=f"make's default goal is {''.join(default)}, and `all` compiles more.",
        remedy={"project": {"build_targets": ["all"]}},
    )


def _default_goal(database: str) -> list[str]:
    return re.findall(r"(?m)^\.DEFAULT_GOAL :?= (\S+)", database)[:1]


def _settings(tree: BuiltTree, database: str) -> Iterator[str]:
    """List the values that its conditions look for, of which make tells nothing, and then 1."""
    known = [name for _, name, _ in variables_in(database)] + undefined_variables(tree)
    makefiles = " ".join(re.findall(r"(?m)^MAKEFILE_LIST :?= (.*)", database)[:1]).split()
    for makefile in makefiles[:_MOST_MAKEFILES]:
        for condition in _CONDITION.findall(tree.read(tree.path(makefile))):
            words = re.findall(r"\w+", _USE.sub(" ", condition))
            tested = dict.fromkeys(_USE.findall(condition))
            if "MAKECMDGOALS" in tested:  # it is about a target, and those are tried as such
                continue
            known += tested or words
            for word in sorted(words, key=lambda each: each.lower() != "cuda"):
                yield from (f"{name}={word}" for name in tested if _asks_for_cuda(name, word))
    for name in known:
        if (on := names.switches_cuda(name)) is not None:
            yield f"{name}={'1' if on else ''}"


def _asks_for_cuda(variable: str, value: str) -> bool:
    on = names.switches_cuda(variable)
    return bool(names.switches_cuda(value)) or (
        on is not None and value.lower() in (_YES if on else _NO)
    )
