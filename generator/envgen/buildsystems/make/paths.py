"""Finds the variables of a Makefile that should name a path of this environment, and do not."""

import re
import shlex
from collections.abc import Iterator

from envgen.buildsystems import names
from envgen.buildsystems.make.database import ask_make, undefined_variables, variables_in
from envgen.buildsystems.paths_here import is_place, place_here
from envgen.buildsystems.suggestions import BuiltTree, Suggestion

_FLAG_AND_PLACE = re.compile(r"(-[IL])?(\S+)")
_MOST_TRIALS = 8


def foreign_paths(tree: BuiltTree, database: str, evidence: str) -> Iterator[Suggestion]:
    """Find the variables that name a path which this machine lacks, and that the build uses."""
    used = evidence + ask_make(tree, "--dry-run", "--keep-going")
    named = []
    for makefile, name, value in variables_in(database):
        found = _FLAG_AND_PLACE.fullmatch(value.strip())
        if found and is_place(found[2]) and found[2] in used:
            named.append((makefile, name, found[1] or "", found[2]))
    for makefile, name, flag, path in named[:_MOST_TRIALS]:
        here = place_here(tree, path)
        if here == path:
            continue
        package = ""
        if not here and (sources := _packaged_sources(tree, database, name, path)):
            package, here = sources
        setting = f"{name}={flag}{here or 'PATH'}"
        remedy: dict[str, object] = {"project": {"options": [setting]}} if here else {}
        fix = f"Add {setting} to `project.options`."
        if package:
            remedy["packages"] = {"apt": [package]}
            fix += f" Add {package} to `packages.apt`."
        yield Suggestion(
            id="foreign-path",
            cause=f"{makefile} sets {name} to {path}, which this environment does not have.",
            fix=fix,
            remedy=remedy,
            explains=path in evidence,
        )


def _packaged_sources(
    tree: BuiltTree, database: str, variable: str, path: str
) -> tuple[str, str] | None:
    """Find the package that has the sources which the rules compile from below a variable."""
    starts = "|".join(map(re.escape, (path, f"$({variable})", f"${{{variable}}}")))
    below = re.findall(rf"(?:{starts})/([\w./+-]+\.(?:c|cc|cpp|cxx))\b", database)
    found = {tree.source_tree_with(name) for name in sorted(set(below))[:_MOST_TRIALS]}
    return found.pop() if len(found) == 1 else None


def unset_toolkit_paths(tree: BuiltTree, database: str) -> Iterator[Suggestion]:
    if settings := toolkit_settings(tree, database):
        yield Suggestion(
            id="unset-path",
            cause="The Makefile expects to be told where CUDA is.",
            remedy={"project": {"options": settings}},
        )


def toolkit_settings(tree: BuiltTree, database: str) -> list[str]:
    """Set the variables in which a Makefile expects its user to say where CUDA is."""
    home = tree.run('echo "$CUDA_HOME"').strip()
    if not home:
        return []
    unset = undefined_variables(tree)
    for _, name, value in variables_in(database):
        if not value.strip() or (names.part_of_toolkit(name) == "" and _lacks_nvcc(tree, value)):
            unset.append(name)
    parts = {name: names.part_of_toolkit(name) for name in unset}
    dry_run = ("--dry-run", "--always-make", "--keep-going")
    usual, settings = ask_make(tree, *dry_run), []
    for name in [name for name in parts if parts[name] is not None][:_MOST_TRIALS]:
        setting = f"{name}={home}{parts[name]}"
        if ask_make(tree, *dry_run, setting) != usual:
            settings.append(setting)
    return settings


def _lacks_nvcc(tree: BuiltTree, value: str) -> bool:
    """Tell whether a value is a directory that is here, as /usr/local is, and is no toolkit."""
    path = shlex.quote(value.strip())
    return bool(tree.run(f"test -d {path} && test ! -e {path}/bin/nvcc && echo yes"))
