"""Asks make for targets that would run a project's tests."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice

from envgen.buildsystems.base import JOBS
from envgen.buildsystems.make.database import ask_make, planned_by, read_database, sources_in
from envgen.buildsystems.names import is_about_tests, is_test_directory, is_unusual
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, suggest_test_targets

_MOST_RULES = 200_000
_MOST_TARGETS = 6
_RULE = re.compile(r"(?m)^(?<!# Not a target:\n)([\w-]+)::?(?: |$)")


def rules_in(database: str) -> set[str]:
    """Name the plain targets in what `make -p` prints."""
    return {found[1] for found in islice(_RULE.finditer(database), _MOST_RULES)}


def ways_to_tests(tree: BuiltTree) -> Iterator[Suggestion]:
    if tree.has_run_tests:
        return
    options = list(tree.project.options)
    yield from ways_by_target(tree, options, usual=("test", "check"))
    if any(option.startswith("-C") for option in options):
        return
    for path in makefiles_of_tests(tree):
        directory = tree.project.from_directory(posixpath.dirname(path))
        yield from ways_by_target(tree, ["-C", directory, *options], also=("run", "all"))


def further_targets(
    tree: BuiltTree, left_out: Sequence[str], usual: Sequence[str]
) -> Iterator[Suggestion]:
    """Find a target that compiles and runs some tests which the usual one leaves out."""
    if not tree.has_run_tests:
        return
    targets = [name for name in rules_in(read_database(tree)) if "test" in name or "check" in name]
    ordinary = sorted((name for name in targets if not is_unusual(name)), key=lambda n: (len(n), n))
    for target in ordinary[:_MOST_TARGETS]:
        printed = ask_make(tree, "--dry-run", "--keep-going", "--print-directory", target)
        if not sources_in(tree, planned_by(printed)).isdisjoint(left_out):
            command = shlex.join(["make", *tree.project.options, target])
            yield suggest_test_targets([*usual, command], [target])
            return


def makefiles_of_tests(tree: BuiltTree) -> Iterator[str]:
    for path in tree.sources:
        directory, _, name = path.rpartition("/")
        if name.lower() in ("makefile", "gnumakefile"):
            directory = tree.project.from_directory(directory)
            if directory == "t" or is_test_directory(directory.removeprefix("src/")):
                yield path


def ways_by_target(
    tree: BuiltTree, options: Sequence[str], also: Sequence[str] = (), usual: Sequence[str] = ()
) -> Iterator[Suggestion]:
    """Ask make for the targets that are named after tests, and that run something.

    The test step has run the first of the `usual` targets that exists.
    """
    make = shlex.join(["make", *options])
    listed = tree.run(f"LC_ALL=C {make} -npq .envgen-nothing 2>/dev/null || true")
    rules = rules_in(listed)
    named = sorted(filter(is_about_tests, rules), key=lambda name: (len(name), name))
    targets = [*named[:6], *(name for name in also if name in rules)]
    ran = next((name for name in usual if name in rules), None)
    for target in targets:
        if target != ran and tree.run(f"make-runs {shlex.join(options)} {target} && echo yes"):
            yield suggest_test_targets([f"{make} {target}"], [target])
            return
    if ran and tree.tests_link and tree.project.uses_default("build"):
        yield Suggestion(
            id="tests-not-built",
            kind="declared-tests",
            cause=f"The default build leaves out what `{make} {ran}` makes.",
            remedy={"project": {"build": _in_parallel(make, f"{make} {ran}")}},
        )
        return
    unmade = [each for each in targets if each not in ("test", "check")]  # the test step made those
    if tree.project.uses_default("build") and (also or (unmade and not options)):
        default = shlex.join(["make", *tree.project.options])
        command = " ".join([make, *(targets if also else unmade)[:1]])
        yield Suggestion(
            id="tests-not-built",
            kind="declared-tests",
            cause=f"The default build leaves out what `{command}` makes.",
            remedy={"project": {"build": _in_parallel(default, command)}},
        )


def _in_parallel(*commands: str) -> list[str]:
    return [f"{command} -j{JOBS}" for command in commands]
