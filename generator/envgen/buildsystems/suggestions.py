"""Settings that may make a project's tests run, and the built tree in which they are sought."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from envgen.layout import SOURCE
from envgen.model import Finding, FindingKind
from envgen.project import Project


@dataclass(frozen=True, kw_only=True)
class BuiltTree:
    """The copy of the source, once its steps have run."""

    project: Project
    sources: Collection[str]  # the paths that it came with
    read: Callable[[str], str]  # gives a file's text, or nothing if it is not there
    run: Callable[[str], str]  # gives a shell command's output, or nothing if it fails
    is_own: Callable[[str], bool] = lambda _: True  # a path lies in no other project's code
    # Gives the distribution's package of sources that has a file, and their directory.
    source_tree_with: Callable[[str], tuple[str, str] | None] = lambda _: None
    root: str = SOURCE  # the source directory, with no link in its path
    tests_link: bool = False  # the test step linked programs or libraries
    has_run_tests: bool = False

    def path(self, name: str) -> str:
        """Turn a path from the directory of the build files into one from the source."""
        return posixpath.normpath(posixpath.join(self.project.directory, name))

    def name_of(self, path: str) -> str:
        """Give the name in the checkout of a path in the container, or nothing if it has none."""
        for root in (SOURCE, self.root):
            if path.startswith(f"{root}/"):
                name = posixpath.normpath(path[len(root) + 1 :])
                return name if name in self.sources else ""
        return ""

    def ask_json(self, command: str) -> object:
        """Give what a command prints, parsed. A step may have written it, so it may be anything."""
        try:
            return json.loads(self.run(command))
        except (ValueError, RecursionError):
            return None

    def files_matching(self, names: Iterable[str], pattern: str) -> list[str]:
        """Name those of some files that the source has, and whose text matches a pattern."""
        present = [name for name in map(self.path, names) if name in self.sources]
        return [name for name in present if re.search(pattern, self.read(name))]


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A change of settings that may help, with the reason to think so."""

    id: str
    kind: FindingKind = "other"
    cause: str
    remedy: Mapping[str, Any]  # as part of a matrix file
    fix: str = ""  # in words, if the remedy does not say it all
    is_test_switch: bool = False  # it only switches the project's ordinary tests on
    explains: bool = False  # it is the cause of the error at hand, and not only a possible one

    def finding(self) -> Finding:
        return Finding(
            id=self.id,
            kind=self.kind,
            cause=self.cause,
            evidence="",
            fix=self.fix or _in_words(self.remedy),
            remedy=self.remedy or None,
        )


def _in_words(remedy: Mapping[str, Any]) -> str:
    section, settings = next(iter(remedy.items()))
    if len(settings) > 1:
        return " ".join(_in_words({section: {name: settings[name]}}) for name in settings)
    ((key, value),) = settings.items()
    if key in ("options", "build_targets"):
        return f"Add {', '.join(value)} to `project.{key}`."
    return f"Try `{section}.{key}: {'; '.join(value) if isinstance(value, list) else value}`."


def suggest_cuda(setting: str, remedy: Mapping[str, Any]) -> Suggestion:
    return Suggestion(
        id="cuda-switched-off",
        kind="cuda-switch",
        cause=f"The project has {setting} for its CUDA code.",
        remedy=remedy,
    )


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


def extended(options: Sequence[str], start: str, flags: str) -> str:
    """Give an option such as `LIBS=`, with some more flags after those that it has."""
    given = [each.removeprefix(start) for each in options if each.startswith(start)]
    return start + " ".join([*given[-1:], flags])
