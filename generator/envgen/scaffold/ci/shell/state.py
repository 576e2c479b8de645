"""A shell's variables and directory."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from envgen.scaffold.ci.model import HOME, UNKNOWN

# The runner, an image or an action may set these. Any other that no file sets is taken as unset.
_SET_ELSEWHERE = re.compile(
    r"(GITHUB|RUNNER|CI|CONDA|MAMBA|BASH)(_.*)?|(.*_)?(HOME|PATH|PREFIX)|.*ROOT|USER|RANDOM|OPTARG"
)


@dataclass(kw_only=True)
class State:
    directory: str
    variables: dict[str, tuple[str, ...]] = field(default_factory=dict)  # each as an array
    exported: set[str] = field(default_factory=set)
    arguments: tuple[str, ...] = ()
    exports_all: bool = False  # set -a
    script: str = UNKNOWN  # $0
    pushed: tuple[str, ...] = ()  # pushd's directories

    def copy(self) -> "State":
        return replace(self, variables=dict(self.variables), exported=set(self.exported))

    def values(self, name: str) -> tuple[str, ...]:
        """Give the items of a variable, of which an unset one has none."""
        if name in ("@", "*"):
            return self.arguments
        if name == "#":
            return (str(len(self.arguments)),)
        if name in ("0", "BASH_SOURCE"):
            return (self.script,)
        if name.isdigit():
            return self.arguments[int(name[:4]) - 1 :][:1]
        if name == "PWD":
            return (self.directory,)
        if name == "HOME":
            return self.variables.get(name, (HOME,))
        if name not in self.variables and (python := re.fullmatch(r"PYTHON_?3_?(\d\d?)", name)):
            return (
                f"/opt/python/cp3{python[1]}-cp3{python[1]}",
            )  # an image's, named as manylinux does
        is_special = name in ("?", "$", "!") or _SET_ELSEWHERE.fullmatch(name[:100])
        return self.variables.get(name, (UNKNOWN,) if is_special else ())

    def position_in(self, name: str, key: str) -> int | None:
        """Give the item of an indexed array that a number or a variable's name stands for."""
        number = "".join(self.variables.get(key, (key,)))
        is_there = re.fullmatch("[0-9]{1,6}", number) and int(number) < len(self.values(name))
        return int(number) if is_there and name in self.variables else None

    def entries(self, name: str) -> dict[str, str]:
        """Give an array's items by their keys. One that was set so is the variable NAME[KEY]."""
        entries = {str(number): item for number, item in enumerate(self.values(name))}
        for variable, value in self.variables.items():
            if variable.startswith(f"{name}["):
                entries[variable[len(name) + 1 : -1]] = "".join(value)
        return entries

    def environment(self) -> dict[str, str]:
        variables = self.variables.items()
        return {name: value[0] for name, value in variables if value and name in self.exported}


def merged(states: Sequence[State]) -> State:
    """Join the states after branches of which any may have run. What differs becomes unknown."""
    result = states[0].copy()
    for other in states[1:]:
        result.exported |= other.exported
        if other.directory != result.directory:
            result.directory = UNKNOWN
        for name in result.variables.keys() | other.variables.keys():
            ours, theirs = result.variables.get(name, ()), other.variables.get(name, ())
            if ours != theirs:
                result.variables[name] = _common(ours, theirs)
    return result


def _common(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
    """Keep the items or the words that both have at each end, as when a branch adds an option."""
    if not len(ours) == len(theirs) == 1:
        return _same_ends(ours, theirs)
    name = ours[0].rpartition("/")[2]
    if name and name == theirs[0].rpartition("/")[2] and " " not in ours[0] + theirs[0]:
        return (f"{UNKNOWN}/{name}",)  # one program, wherever it was found
    return (" ".join(_same_ends(ours[0].split(), theirs[0].split())),)


def _same_ends(ours: Sequence[str], theirs: Sequence[str]) -> tuple[str, ...]:
    start = list(_same_start(ours, theirs))
    end = list(_same_start(ours[len(start) :][::-1], theirs[len(start) :][::-1]))
    return (*start, UNKNOWN, *reversed(end))


def _same_start(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[str]:
    for own, other in zip(ours, theirs, strict=False):
        if own != other:
            return
        yield own


def started_in(directory: str, env: Mapping[str, str]) -> State:
    variables: dict[str, tuple[str, ...]] = {name: (value,) for name, value in env.items()}
    return State(directory=directory, variables=variables, exported={*env, "PATH"})
