"""One change to a matrix file, and which changes the user has left room for. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from envgen.buildsystems.names import builds_docs, switches_cuda, switches_tests
from envgen.project import Project

OPTIONS = ("project", "options")
SYSTEM = ("project", "system")
DIRECTORY = ("project", "directory")
TEST = ("project", "test")
SWITCHES = (("project", "force_cuda_arch"), ("project", "force_cuda_headers"))

_LISTS = (
    *(("packages", solver) for solver in ("apt", "target", "conda", "pip")),
    ("cuda_libs",),
    OPTIONS,
    ("project", "build_targets"),
    ("project", "needs_gpu"),
)
_OWN_VARIABLES = ("PYTEST_ADDOPTS", "ENVGEN_JOBS", "LD_LIBRARY_PATH", "CPATH", "LIBRARY_PATH")
_OPTION_NAME = re.compile(
    r"-[SG]|(?:-D|(?=\w+=))([^:=]+)|--(?:enable|disable|with|without)-([^=]+)"
)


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
            if old.keys == change.keys and (not change.appends or _set_one_option(old, change)):
                left = frozenset() if change.axis else old.users - change.users
                result[position] = replace(old, users=left)
        else:
            result.append(change)
        result = [each for each in result if each.users]
    return tuple(result)


def _set_one_option(old: Change, new: Change) -> bool:
    if new.keys != OPTIONS or not (isinstance(old.value, str) and isinstance(new.value, str)):
        return False
    return _option_name(old.value) == _option_name(new.value)


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """What the user has asked for in one environment, which no change may undo."""

    axes: Mapping[str, Sequence[str]]  # as the file gives them
    project: Project
    variables: Mapping[str, str]
    options: Sequence[str]
    pip_before: Sequence[str] = ()
    is_draft: bool = False  # its axes and options are only `init`'s guesses

    def objection(self, change: Change) -> str | None:
        """Say why a change is not envgen's to make."""
        keys, project = change.keys, self.project
        if change.axis and self.is_draft:
            return None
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
        if keys in (SYSTEM, OPTIONS, DIRECTORY):
            own = [each for each in self.options if not _only_picks_tests(each)]
            chosen = project.system or project.preset or project.build_targets or own
            if (chosen and not self.is_draft) or _has_commands(project):
                return "`project` has settings for this build system"
            return None
        if keys in (("project", "build"), TEST, ("project", "build_targets")):
            has_commands = not (project.uses_default("build") and project.uses_default("test"))
            is_named = has_commands or bool(project.build_targets)
            return "`project` names its own commands or targets" if is_named else None
        if keys in (("project", "setup"), ("project", "gpu_test")):
            written = project.commands_of(keys[1])
            only_adds = written is None or (written and change.value[: len(written)] == written)
            return None if only_adds else f"`project` has its own {keys[1]}"
        if keys == ("project", "build_dir"):
            globs = project.junit or project.artifacts or project.optional_artifacts
            is_named = project.own_build_dir != "build" or bool(globs) or _has_commands(project)
            return "`project` names its build directory" if is_named else None
        if keys[0] == "env" and (keys[1] in _OWN_VARIABLES or switches_cuda(keys[1])):
            return "`env` sets it" if keys[1] in self.variables else None
        if keys == ("packages", "pip_before"):
            return "`packages` has its own pip_before" if self.pip_before else None
        if keys in _LISTS or keys in (("project", "shm_size"), *SWITCHES):
            return None
        return f"--fix leaves `{'.'.join(keys)}` alone"


def _has_commands(project: Project) -> bool:
    return not all(map(project.uses_default, ("configure", "build", "test")))


def _only_picks_tests(option: str) -> bool:
    """Tell whether an option is one that `init` writes, and so is no choice of a build system."""
    name, value = _option_name(option), option.partition("=")[2]
    is_on = value.lower() not in ("off", "0", "false", "no", "disabled")
    is_on = is_on and not option.startswith(("--disable-", "--without-"))
    return switches_tests(name) is is_on or (builds_docs(name) and not is_on)


def _option_name(option: str) -> str:
    found = _OPTION_NAME.match(option)
    return (found[1] or found[2] or found[0]) if found else option
