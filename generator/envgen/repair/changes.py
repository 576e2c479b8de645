"""One change to a matrix file, and which changes the user has left room for. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from envgen.project import Project

OPTIONS = ("project", "options")
SYSTEM = ("project", "system")

_LISTS = (
    *(("packages", solver) for solver in ("apt", "target", "conda", "pip")),
    ("cuda_libs",),
    OPTIONS,
    ("project", "build_targets"),
)
_OPTION_NAME = re.compile(r"-[SG]|-D([^:=]+)|--(?:enable|disable|with|without)-([^=]+)")


@dataclass(frozen=True, kw_only=True)
class Change:
    keys: tuple[str, ...]
    value: str | tuple[str, ...]  # one more item of a list, or else the whole value
    users: frozenset[int]  # the environments that need it, by their indexes in the matrix
    reason: str = field(compare=False)

    @property
    def axis(self) -> str | None:
        return self.keys[1] if self.keys[0] == "matrix" else None

    @property
    def appends(self) -> bool:
        return self.keys in _LISTS and isinstance(self.value, str)

    def __str__(self) -> str:
        if self.appends:
            return f"add {self.value}"
        value = self.value if isinstance(self.value, str) else "; ".join(self.value)
        return f"set {self.keys[-1]} to {value}" if value else f"drop {self.keys[-1]}"


def changes_of(remedy: Mapping[str, Any], reason: str, user: int) -> list[Change]:
    """Take a fragment of a matrix file apart."""
    return [
        Change(keys=keys, value=value, users=frozenset([user]), reason=reason)
        for keys, value in _leaves(remedy, ())
    ]


def _leaves(
    value: Any, keys: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str | tuple[str, ...]]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, str):
        yield keys, value
    elif keys in _LISTS and value:
        yield from ((keys, item) for item in value)
    else:
        yield keys, tuple(value)


def combined(changes: Iterable[Change]) -> tuple[Change, ...]:
    """Give each change once, with all its users. A later value replaces an earlier one."""
    result: list[Change] = []
    for change in changes:
        for position, old in enumerate(result):
            if (old.keys, old.value) == (change.keys, change.value):
                result[position] = replace(old, users=old.users | change.users)
                break
            if old.keys == change.keys and not change.appends:
                left = frozenset() if change.axis else old.users - change.users
                result[position] = replace(old, users=left)
        else:
            result.append(change)
        result = [each for each in result if each.users]
    return tuple(result)


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """What the user has asked for in one environment, which no change may undo."""

    axes: Mapping[str, Sequence[str]]  # as the file gives them
    project: Project
    variables: Mapping[str, str]
    options: Sequence[str]  # the user's own, without those that `init` writes

    def objection(self, change: Change) -> str | None:
        """Say why a change is not envgen's to make."""
        keys, project = change.keys, self.project
        if change.axis and change.value == "none":
            return "the axis would go untested"
        if change.axis:
            values = self.axes.get(change.axis, ())
            pinned = any(value != "any" for value in values)
            return f"the matrix asks for {change.axis} {', '.join(values)}" if pinned else None
        if keys == OPTIONS and isinstance(change.value, str):
            name = _option_name(change.value)
            given = [each for each in self.options if _option_name(each) == name]
            return f"the options hold {given[0]}" if given else None
        if keys in (SYSTEM, OPTIONS):
            chosen = project.system or project.preset or project.build_targets or self.options
            if chosen or _has_commands(project):
                return "`project` has settings for this build system"
            return None
        if keys in (("project", "build"), ("project", "test"), ("project", "build_targets")):
            has_commands = not (project.uses_default("build") and project.uses_default("test"))
            own = has_commands or project.build_targets
            return "`project` names its own commands or targets" if own else None
        if keys == ("project", "build_dir"):
            globs = project.junit or project.artifacts or project.optional_artifacts
            own = project.build_dir != "build" or globs
            return "`project` names its build directory" if own or _has_commands(project) else None
        if keys in (("env", "PYTEST_ADDOPTS"), ("env", "ENVGEN_JOBS")):
            return "`env` sets it" if keys[1] in self.variables else None
        if keys in _LISTS or keys == ("project", "shm_size"):
            return None
        return f"--fix leaves `{'.'.join(keys)}` alone"


def _has_commands(project: Project) -> bool:
    return not all(map(project.uses_default, ("configure", "build", "test")))


def _option_name(option: str) -> str:
    found = _OPTION_NAME.match(option)
    return (found[1] or found[2] or found[0]) if found else option
