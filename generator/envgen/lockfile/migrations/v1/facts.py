"""Frozen: patterns, conditions and placeholders."""

import operator
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

Data = Mapping[str, Any]
Facts = Mapping[str, str]
Condition = Mapping[str, tuple[str, ...]]

PLACEHOLDER = re.compile(r"@([a-z][a-z0-9_.-]*)@")
_OPERATORS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_VERSION = r"\d{1,18}(?:\.\d{1,18})*"
_VALUE = re.compile(rf"(?:([a-z].*?)[-:]?)?({_VERSION})")
_BOUND = re.compile(rf"([a-z][^<>=!]*)?({'|'.join(_OPERATORS)})(.+)")


@lru_cache(maxsize=2**12)
def version_key(text: str) -> tuple[int, ...]:
    """The version in a value, for sorting: (12, 4) for `12.4@conda`, and () where it has none."""
    value = text.lower().partition("@")[0]
    if version := _split(value)[1]:
        return version
    found = re.search(_VERSION, value)
    return _split(found[0])[1] if found else ()


def is_range(pattern: str) -> bool:
    return any(sign in pattern for sign in "<>=")


def is_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


@lru_cache(maxsize=2**16)
def matches(pattern: str, value: str) -> bool:
    """Whether `value` is one that `pattern` means. Case does not count.

    A pattern is a value, its first whole parts (`12`, `clang`), a glob, a range (`>=11,<12.4`,
    `gcc>=13`, `>=gcc-13`), or `any` for all but `none`. Only a pattern that names a provider
    looks at the value's.
    """
    pattern, value = pattern.lower().replace(" ", ""), value.lower()
    if pattern == value:
        return True
    if is_glob(pattern):
        return fnmatchcase(value, pattern) or fnmatchcase(value.partition("@")[0], pattern)
    pattern, _, wanted_provider = pattern.partition("@")
    value, _, provider = value.partition("@")
    if wanted_provider and wanted_provider != provider:
        return False
    if pattern == "any":
        return value != "none"
    if is_range(pattern):
        return all(_within(bound, value) for bound in pattern.split(","))
    return _begins(pattern, value)


def _split(value: str) -> tuple[str, tuple[int, ...]]:
    found = _VALUE.fullmatch(value)
    return (found[1] or "", tuple(map(int, found[2].split(".")))) if found else (value, ())


def _begins(prefix: str, value: str) -> bool:
    wanted_name, wanted = _split(prefix)
    name, version = _split(value)
    if not wanted:
        return prefix in (name, value)
    return wanted_name in ("", name) and version[: len(wanted)] == wanted


def _within(bound: str, value: str) -> bool:
    """Compare only as many parts as the bound has, so that 12.4.1 is `<=12.4` and not `>12.4`."""
    found = _BOUND.fullmatch(bound)
    if not found:
        return False
    family, sign, limit = found.groups("")
    if sign == "!=":
        return not _begins(family + limit, value)
    wanted_name, wanted = _split(family + limit)
    name, version = _split(value.removesuffix("t") if value[:1].isdigit() else value)  # 3.13t
    if not wanted or not version:
        return "=" in sign and family + limit == value
    parts = (version + (0,) * len(wanted))[: len(wanted)]
    return wanted_name in ("", name) and bool(_OPERATORS[sign](parts, wanted))


def fill(text: str, facts: Facts) -> str:
    """Replace each `@name@` that names a fact. Any other stays as it is."""
    if "@" not in text:
        return text
    return PLACEHOLDER.sub(lambda found: facts.get(found[1], found[0]), text)


def evaluate(condition: Condition, facts: Facts) -> bool | None:
    """Whether the condition holds, or None when that depends on a fact that is not known."""
    verdict: bool | None = True
    for name, patterns in condition.items():
        value = facts.get(name)
        if value is None:
            verdict = None
            continue
        for pattern in patterns:
            if pattern.endswith("@"):  # A fact, which may list several values, sets the limit.
                limits = fill(pattern, facts)
                if limits == pattern:
                    verdict = None
                    break
                if any(matches(limit, value) for limit in limits.split()):
                    break
            elif matches(pattern, value):
                break
        else:
            return False
    return verdict
