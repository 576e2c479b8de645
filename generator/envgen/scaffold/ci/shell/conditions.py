"""Evaluates the arguments of `test`, `[` and `[[`. None stands for an unknown result."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence

from envgen.scaffold.ci.files import Budget
from envgen.scaffold.ci.model import UNKNOWN, is_known
from envgen.scaffold.ci.shell.words import matches

_NUMERIC = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_SIGNS = {"==": "-eq", "!=": "-ne", "<": "-lt", "<=": "-le", ">": "-gt", ">=": "-ge"}


def negated(result: bool | None) -> bool | None:
    return None if result is None else not result


def any_of(results: Iterable[bool | None]) -> bool | None:
    found = set(results)
    if True in found:
        return True
    return None if None in found else False


def all_of(results: Iterable[bool | None]) -> bool | None:
    return negated(any_of(map(negated, results)))


def holds(words: Sequence[str], has_file: Callable[[str], bool], budget: Budget) -> bool | None:
    with budget.deeper():
        budget.spend(len(words))
        for signs, combine in ((("||", "-o"), any_of), (("&&", "-a"), all_of)):
            if (parts := parts_of(words, signs))[1:]:
                return combine(holds(part, has_file, budget) for part in parts)
        match words:
            case ["(", *inside, ")"]:
                return holds(inside, has_file, budget)
            case [left, sign, right] if left != "!":
                return _compare(left, sign, right, budget)
            case ["!", *rest]:
                return negated(holds(rest, has_file, budget))
            case ["-z", word]:
                return negated(_is_filled(word))
            case ["-n", word] | [word]:
                return _is_filled(word)
            case ["-f" | "-e", path]:
                return has_file(path) or None  # a step may have made it
        return None if words else False


def compares(expression: str, values: Callable[[str], Sequence[str]]) -> bool | None:
    """Decide `(( ... ))` if it compares two numbers or variables."""
    found = re.fullmatch(r"\s*+(\w{1,80})\s*+([<>]=?|[=!]=)\s*+(\w{1,80})\s*+", expression)
    if not found:
        return None
    left, right = (each if each.isdigit() else "".join(values(each)) for each in found.group(1, 3))
    return _compare_numbers(left, _SIGNS[found[2]], right)


def parts_of(words: Sequence[str], signs: Sequence[str]) -> list[list[str]]:
    """Split a condition at the signs that are in no parentheses."""
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if word in signs and not depth:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _is_filled(word: str) -> bool | None:
    return None if word and not word.strip(UNKNOWN) else bool(word)


def _compare(left: str, sign: str, right: str, budget: Budget) -> bool | None:
    if sign in ("=", "=="):
        return matches(right, left, budget)
    if sign == "!=":
        return negated(matches(right, left, budget))
    if sign == "=~":
        return searches(right, left, budget)
    return _compare_numbers(left, sign, right)


def _compare_numbers(left: str, sign: str, right: str) -> bool | None:
    if sign in _NUMERIC and all(re.fullmatch(r"-?[0-9]{1,18}", each) for each in (left, right)):
        return bool(_NUMERIC[sign](int(left), int(right)))
    return None


def searches(expression: str, value: str, budget: Budget) -> bool | None:
    """Match the regular expressions that globs can stand for. Another could take for ever."""
    start, end = "^" * expression.startswith("^"), "$" * expression.endswith("$")
    inner = expression.removeprefix(start).removesuffix(end)
    if inner.startswith("(") and inner.endswith(")"):
        alternatives = [start + each + end for each in inner[1:-1].split("|")]
    else:
        alternatives = expression.split("|")
    results = []
    for each in alternatives:
        if not is_known(value) or not re.fullmatch(r"\^?(?:[\w =/-]|\.\*?)*+\$?", each):
            return None
        glob = each.strip("^$").replace(".*", "*").replace(".", "?")
        glob = "*" * (each[:1] != "^") + glob + "*" * (each[-1:] != "$")
        results.append(matches(glob, value, budget))
    return any_of(results)
