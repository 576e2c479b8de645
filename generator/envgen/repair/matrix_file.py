"""The user's matrix file, with changes written into it."""

import difflib
import os
import textwrap
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import yaml

from envgen import project_files
from envgen.config import editing
from envgen.config.editing import Keys, Uneditable
from envgen.model import Toolchain
from envgen.repair.changes import Change
from envgen.util.patterns import matches

Condition = Mapping[str, list[str]]
_EVERYWHERE = {"base": ["any"]}
_LONGEST_REASON = 90


class MatrixFile:
    def __init__(self, path: Path, *, only_includes: bool) -> None:
        self.path, self._only_includes = path, only_includes
        data = path.read_bytes()
        self._encoding = yaml.reader.Reader(data).encoding or "utf-8"
        self.original = data.decode(self._encoding)

    def write(self, text: str) -> None:
        data = text.encode(self._encoding)
        if data != self.path.read_bytes():
            project_files.write(self.path, data)

    def with_axes(self, changes: Sequence[Change]) -> str:
        """Give the original text with the changes of axes, which hold for the whole matrix."""
        text = self.original
        for change in changes:
            if change.axis:
                text = _apply(text, (), change)
        if self._only_includes and text != self.original:  # or the axes would give one more
            text = editing.assign(text, ("select",), "include")
        return text

    def diff(self, text: str) -> str:
        name = os.path.relpath(self.path)
        old, new = (each.removeprefix("\ufeff").splitlines() for each in (self.original, text))
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))


def with_settings(text: str, changes: Sequence[Change], toolchains: Sequence[Toolchain]) -> str:
    """Add the other changes: at the top if all environments need one, and else as overrides."""
    overrides: dict[frozenset[int], list[Change]] = {}
    for change in changes:
        if change.axis:
            continue
        try:
            if len(change.users) == len(toolchains):
                text = _apply(text, (), change)
                continue
        except Uneditable:  # an override can say the same
            if not change.value:
                raise
        overrides.setdefault(change.users, []).append(change)
    for users, own in overrides.items():
        for condition in conditions_for(users, toolchains):
            when = {
                axis: found[0] if len(found) == 1 else found for axis, found in condition.items()
            }
            text = editing.append(text, ("overrides",), {"when": when})
            for change in own:
                text = _apply(text, ("overrides", -1), change)
    return text


def _apply(text: str, below: Keys, change: Change) -> str:
    keys = (*below, *change.keys)
    reason = "--fix: " + textwrap.shorten(change.reason, _LONGEST_REASON, placeholder="...")
    if change.appends:
        return editing.append(text, keys, change.value, reason)
    value = change.value if isinstance(change.value, str) else list(change.value)
    return editing.assign(text, keys, value[0] if len(value) == 1 else value, reason)


def conditions_for(users: frozenset[int], toolchains: Sequence[Toolchain]) -> list[Condition]:
    """Give one condition on as few axes as can be that picks these environments, or one each."""
    if len(users) == len(toolchains):
        return [_EVERYWHERE]
    axes = dict.fromkeys(axis for toolchain in toolchains for axis in toolchain)
    varying = [axis for axis in axes if len({each.get(axis, "none") for each in toolchains}) > 1]
    for count in range(1, min(len(varying), 3) + 1):
        for chosen in combinations(varying, count):
            condition = _values(chosen, [toolchains[user] for user in sorted(users)])
            if users == {n for n, each in enumerate(toolchains) if _holds(condition, each)}:
                return [condition]
    alone = [_values(varying, [toolchains[user]]) or _EVERYWHERE for user in sorted(users)]
    return [each for position, each in enumerate(alone) if each not in alone[:position]]


def _values(axes: Sequence[str], toolchains: Sequence[Toolchain]) -> Condition:
    return {
        axis: list(dict.fromkeys(each.get(axis, "none") for each in toolchains)) for axis in axes
    }


def _holds(condition: Condition, toolchain: Toolchain) -> bool:
    return all(
        any(matches(pattern, toolchain.get(axis, "none")) for pattern in patterns)
        for axis, patterns in condition.items()
    )
