"""Settings that may make a project's tests run, and the built tree in which they are sought."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from envgen.model import FindingKind
from envgen.project import Project


@dataclass(frozen=True, kw_only=True)
class BuiltTree:
    """The copy of the source, once its steps have run."""

    project: Project
    sources: Collection[str]  # the paths that it came with
    read: Callable[[str], str]  # gives a file's text, or nothing if it is not there
    run: Callable[[str], str]  # gives a shell command's output, or nothing if it fails
    tests_link: bool = False  # the test step linked programs or libraries

    def files_matching(self, names: Iterable[str], pattern: str) -> list[str]:
        """Name those of some files that the source has, and whose text matches a pattern."""
        present = [name for name in names if name in self.sources]
        return [name for name in present if re.search(pattern, self.read(name))]


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A change of settings that may help, with the reason to think so."""

    id: str
    kind: FindingKind = "other"
    cause: str
    remedy: Mapping[str, Any]  # as part of a matrix file
    is_test_switch: bool = False  # it only switches the project's ordinary tests on


def suggest_options(options: Sequence[str], *, is_test_switch: bool) -> Suggestion:
    return Suggestion(
        id="tests-switched-off" if is_test_switch else "tests-behind-option",
        kind="declared-tests" if is_test_switch else "other",
        cause=f"Tests are built only with {' '.join(options)}.",
        remedy={"project": {"options": list(options)}},
        is_test_switch=is_test_switch,
    )


def suggest_test_targets(commands: Sequence[str], targets: Iterable[str]) -> Suggestion:
    return Suggestion(
        id="tests-in-target",
        cause=f"Tests have a target of their own: {', '.join(targets)}.",
        remedy={"project": {"test": list(commands)}},
    )
