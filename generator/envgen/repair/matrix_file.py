"""The user's matrix file, and what it would be with some changes. Nothing here writes."""

import difflib
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import yaml

from envgen import limits, project_files
from envgen.config import editing
from envgen.config.editing import Keys, Uneditable
from envgen.config.errors import ErrorCollector
from envgen.consent import Grant
from envgen.diagnosis.search import NOTE
from envgen.errors import InputError
from envgen.matrix.asks import asked_by
from envgen.matrix.definition import read
from envgen.model import ExpandedMatrix, Selection, Toolchain, Use
from envgen.repair.changes import SWITCHES, Change
from envgen.repair.stamp import unedited_draft
from envgen.util.patterns import matches
from envgen.util.text import listing, quote
from envgen.workflow import Query

Condition = Mapping[str, list[str]]
_EVERYWHERE = {"base": ["any"]}
_LONGEST_REASON = 90


@dataclass(frozen=True, kw_only=True)
class Draft:
    """The file's text with some changes, and the matrix that it gives."""

    changes: tuple[Change, ...]
    text: str
    matrix: ExpandedMatrix


class MatrixFile:
    """The file as it was saved at one moment.

    An environment is known by its index in the matrix, since a change may rename it.
    """

    def __init__(self, query: Query, platform: str, label: str = "--fix: ") -> None:
        """`label` starts the comment that gives each change's reason."""
        assert query.file
        self._label = label
        self.path, self._query, self._platform = query.file, query, platform
        self._contents = query.contents or project_files.read(self.path, limits.YAML_FILE)
        selections = replace(query, contents=self._contents, use=Use.MATRIX).select(platform)
        if any(each.matrix.builtin for each in selections):
            raise InputError(f"{self.path} does not have all of {listing(query.names)}.")
        (selection,) = selections
        self.matrix, self.rejected = selection.matrix, selection.rejected
        self.chosen = [
            n for n, each in enumerate(self.matrix.environments) if each in selection.environments
        ]
        self.definition = read(self.path, ErrorCollector(), self._contents)
        self.encoding = yaml.reader.Reader(self._contents).encoding or "utf-8"
        self.text = self._contents.decode(self.encoding)
        self._draft = unedited_draft(self.text)

    @property
    def is_draft(self) -> bool:
        """Tell whether all of it is as `init` guessed, so that nothing in it is the user's."""
        return self._draft is not None

    def read_again(self) -> "MatrixFile":
        return MatrixFile(self._query, self._platform, self._label)

    def is_current(self) -> bool:
        return (
            self.path.exists() and project_files.read(self.path, limits.YAML_FILE) == self._contents
        )

    def with_changes(self, changes: Sequence[Change]) -> Draft:
        """Make changes in memory. Raises an InputError that says why they cannot be made."""
        if not changes:
            return Draft(changes=(), text=self.text, matrix=self.matrix)
        # The axes go first, since an override names the values that follow from them.
        labelled, last = [], None
        for change in changes:  # a run of items with one reason gets it once
            is_repeated = last == (change.keys, change.reason, change.users)
            comment = "" if is_repeated else self._label + _short(change.reason)
            labelled.append(replace(change, reason=comment))
            last = change.keys, change.reason, change.users
        text = self._with_axes(labelled)
        toolchains = [each.toolchain for each in self._load(text).environments]
        text = _with_settings(text, labelled, toolchains)
        matrix = self._load(text)
        if more := _asked_by(matrix) - _asked_by(self.matrix):
            grants = listing(quote(str(grant)) for grant in sorted(more))
            raise Uneditable(
                f"the matrix would then need your consent to {grants}.",
                "If you want that, make the change yourself, and run `envgen allow`.",
            )
        return Draft(changes=tuple(changes), text=text, matrix=matrix)

    def diff(self, text: str) -> str:
        name = os.path.relpath(self.path)
        old, new = (each.removeprefix("\ufeff").splitlines() for each in (self.text, text))
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))

    def indexes_like(self, indexes: frozenset[int], earlier: "MatrixFile") -> frozenset[int]:
        """Find the environments that a change for some of an earlier version's would apply to."""
        conditions = _conditions_for(
            indexes, [each.toolchain for each in earlier.matrix.environments]
        )
        found = set()
        for index, environment in enumerate(self.matrix.environments):
            if any(_holds(condition, environment.toolchain) for condition in conditions):
                found.add(index)
        return frozenset(found)

    def _with_axes(self, changes: Sequence[Change]) -> str:
        """Give the text with the changes of axes, which hold for the whole matrix."""
        text = self._draft or self.text
        axes = [change for change in changes if change.axis]
        for change in changes if self.is_draft else ():  # a comment gave the old value's reason
            text = re.sub(
                rf"(?m)^(  {re.escape(change.keys[-1])}: [^\s#]+) +#[^\r\n]*", r"\1", text
            )
        for change in axes:
            text = written(text, (), change)
        if self.definition.select == "include" and axes:
            text = editing.assign(text, ("select",), "include")  # or the axes would give one more
        return text

    def _load(self, text: str) -> ExpandedMatrix:
        """Expand a text in the file's place. It must keep each environment, as it was asked for."""
        contents, first = text.encode(self.encoding), self.matrix
        whole = replace(self._query, names=(), where=(), contents=contents, use=Use.MATRIX)
        matrix = whole.select(self._platform)[0].matrix
        if len(matrix.environments) != len(first.environments):
            reasons = [each.reason for each in matrix.rejected if each not in first.rejected]
            raise Uneditable(next(iter(reasons), "the matrix would have other environments"))
        for old, new in zip(first.environments, matrix.environments, strict=True):
            for axis, value in old.toolchain.items():
                asked = value != "any" and value in self.definition.choices.get(axis, ())
                if asked and not self.is_draft and new.toolchain.get(axis) != value:
                    raise Uneditable(f"{old.name} would not have {axis} {value}")
        return matrix


def _asked_by(matrix: ExpandedMatrix) -> set[Grant]:
    whole = Selection(matrix=matrix, environments=matrix.environments, rejected=())
    return asked_by(whole, Use.TESTS)


def _with_settings(text: str, changes: Sequence[Change], toolchains: Sequence[Toolchain]) -> str:
    """Add the other changes: at the top if all environments need one, and else as overrides."""
    overrides: dict[frozenset[int], list[Change]] = {}
    for change in changes:
        if change.axis:
            continue
        try:
            if len(change.users) == len(toolchains):
                text = written(text, (), change)
                continue
        except Uneditable:  # an override can say the same
            if not change.value:
                raise
        overrides.setdefault(change.users, []).append(change)
    for users, own in overrides.items():
        for condition in _conditions_for(users, toolchains):
            when = {
                axis: found[0] if len(found) == 1 else found for axis, found in condition.items()
            }
            text = editing.append(text, ("overrides",), {"when": when})
            for change in own:
                text = written(text, ("overrides", -1), change)
    return text


def _short(reason: str) -> str:
    reason = reason.removeprefix(NOTE)  # a trial has shown that it was not harmless
    if len(reason) > _LONGEST_REASON:
        reason = "".join(reason.partition(". ")[:2])
    return textwrap.shorten(reason, _LONGEST_REASON, placeholder="...")


def written(text: str, below: Keys, change: Change) -> str:
    """Give a text with one change, and its reason as a comment."""
    keys, reason = (*below, *change.keys), change.reason
    if change.appends:
        return editing.append(text, keys, change.value, reason)
    if change.keys in SWITCHES:
        return editing.assign(text, keys, change.value == "true", reason)
    value = change.value if isinstance(change.value, str) else list(change.value)
    return editing.assign(text, keys, value[0] if len(value) == 1 else value, reason)


def _conditions_for(users: frozenset[int], toolchains: Sequence[Toolchain]) -> list[Condition]:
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
