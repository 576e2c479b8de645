"""Evaluates the part of jq, and of yq, with which workflows select and reshape their matrices.

https://jqlang.org/manual/
"""

import json
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any

from envgen.scaffold.ci.files import Budget, as_text
from envgen.scaffold.ci.model import is_known

_TOKEN = re.compile(
    r'\s*+(?:#.*+\s*+)*+("(?:[^"\\]++|\\.)*+"|[.$@]?[A-Za-z_]\w*+|\d++|[=!<>]=|//|[][{}().,|:;+<>?-])'
)
_PRECEDENCE = (
    ("|",),
    (",",),
    ("//",),
    ("or",),
    ("and",),
    ("==", "!=", "<", "<=", ">", ">="),
    ("+", "-"),
)
_ITEM = 2  # the level of an object's value, which ends at a comma
_MOST_ADDED = 300
_LITERALS = {"true": True, "false": False, "null": None}
_OPERATORS: Mapping[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": lambda left, right: _holds(left) and _holds(right),
    "or": lambda left, right: _holds(left) or _holds(right),
    "//": lambda left, right: left if _holds(left) else right,
    "+": lambda left, right: _sum(left, right),
    "-": lambda left, right: [each for each in left if each not in right],
}
# Each takes its input, and then the value of each argument.
_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "not": lambda value: not _holds(value),
    "length": lambda value: len(value or ""),
    "add": lambda value: reduce(_sum, value[:_MOST_ADDED], None),
    "keys": sorted,
    "keys_unsorted": list,
    "sort": sorted,
    "first": lambda value: value[0],
    "last": lambda value: value[-1],
    "unique": lambda value: list({json.dumps(each): each for each in value}.values()),
    "flatten": lambda value: [
        e for item in value for e in (item if type(item) is list else [item])
    ],
    "to_entries": lambda value: [{"key": key, "value": each} for key, each in value.items()],
    "tojson": json.dumps,
    "@json": json.dumps,
    "fromjson": json.loads,
    "tostring": lambda value: value if isinstance(value, str) else json.dumps(value),
    "has": operator.contains,
    "contains": lambda value, part: all(
        e in value for e in (part if type(part) is list else [part])
    ),
    "split": str.split,
    "join": lambda value, between: between[:20].join(map(as_text, value)),
    "startswith": str.startswith,
    "endswith": str.endswith,
}
_FAILURES = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

Filter = Callable[[Any, Mapping[str, Any]], list[Any]]
"""Gives the outputs for an input and the variables."""


def output_of(
    arguments: Sequence[str], stdin: str, read: Callable[[str], Any], budget: Budget
) -> str | None:
    """Give what a command prints, or None if that is not known. `read` loads a file."""
    flags, operands, given, rest = "", [], [], iter(arguments[:100])
    for word in rest:
        if word in ("--arg", "--argjson"):
            given.append((word, next(rest, ""), next(rest, "")))
        elif word.startswith("-"):
            flags += {"--null-input": "n", "--raw-input": "R", "--slurp": "s"}.get(word, "")
            flags += word[1:] if word[1:].isalpha() else ""
        elif word not in ("e", "eval", "json"):
            operands.append(word)
    if not operands or operands[0].endswith((".yml", ".yaml", ".json")):
        operands.insert(0, ".")
    query, *files = operands
    if not is_known("".join([*arguments, "" if files or "n" in flags else stdin])):
        return None
    try:
        variables = {f"${name}": v if kind == "--arg" else _loaded(v) for kind, name, v in given}
        inputs = [read(name) for name in files] or _inputs(stdin, flags)
        if None in inputs and files:
            return None
        whole = _Parser(query, budget).whole()
        is_slurped = "s" in flags and "R" not in flags
        outputs = [
            o for each in ([inputs] if is_slurped else inputs) for o in whole(each, variables)
        ]
        # Quotes matter only to another program that reads JSON.
        is_quoted = "R" in flags and "r" not in flags
        return "".join(_line(each, budget, is_quoted=is_quoted) for each in outputs)
    except _FAILURES:
        return None


def _inputs(stdin: str, flags: str) -> list[Any]:
    if "n" in flags:
        return [None]
    if "R" in flags:
        return [stdin] if "s" in flags else stdin.splitlines()
    try:
        return [_loaded(stdin)]
    except ValueError:
        return [_loaded(line) for line in stdin.splitlines()]


def _loaded(text: str) -> Any:
    return json.loads(text, parse_float=str)


def _line(value: Any, budget: Budget, *, is_quoted: bool) -> str:
    _pay_for(value, budget)
    return (value if isinstance(value, str) and not is_quoted else json.dumps(value)) + "\n"


def _pay_for(value: Any, budget: Budget) -> None:
    """Pay for a value's whole size, though its parts may be shared."""
    if isinstance(value, list | dict):
        with budget.deeper():
            for each in value.items() if isinstance(value, dict) else enumerate(value):
                budget.spend(len(str(each[0])) // 40)
                _pay_for(each[1], budget)
    else:
        budget.spend_on(as_text(value))


def _holds(value: Any) -> bool:
    return value is not None and value is not False


def _sum(left: Any, right: Any) -> Any:
    if left is None or right is None:
        return right if left is None else left
    return left | right if isinstance(left, dict) else left + right


def _groups(items: Sequence[Any], keys: Sequence[Any]) -> list[list[Any]]:
    groups: dict[str, list[Any]] = {}
    for item, key in zip(items, keys, strict=True):
        groups.setdefault(json.dumps(key), []).append(item)
    return [groups[key] for key in sorted(groups)]


def _part(value: Any, key: Any) -> Any:
    if isinstance(value, dict):
        return value.get(key)
    return None if value is None else value[key]


def _items(value: Any, _: object) -> list[Any]:
    return list(value.values() if isinstance(value, dict) else value)


def _constant(constant: Any) -> Filter:
    return lambda value, variables: [constant]


def _same(value: Any, _: object) -> list[Any]:
    return [value]


class _Parser:
    """Turns a query into a function. What it does not know raises one of _FAILURES."""

    def __init__(self, text: str, budget: Budget) -> None:
        self._budget = budget
        tokens, position = [], 0
        while found := _TOKEN.match(text, position):
            budget.spend_on(found[0])
            tokens.append(found[1])
            position = found.end()
        self._pending = [text[position:].strip(), *reversed(tokens)]

    def whole(self) -> Filter:
        result = self._binary(0)
        if self._pending != [""]:
            raise ValueError
        return result

    def _accept(self, *tokens: str) -> str:
        return self._pending.pop() if self._pending[-1] in tokens else ""

    def _until(self, end: str) -> Filter:
        result = self._binary(0)
        if not self._accept(end):
            raise ValueError
        return result

    def _applied(self, function: Callable[..., Any], *parts: Filter) -> Filter:
        """Call a function with each combination of some filters' outputs."""

        def outputs(value: Any, variables: Mapping[str, Any]) -> list[Any]:
            results = []
            for row in product(*(part(value, variables) for part in parts)):
                results.append(function(*row))
                if function is not _part:
                    _pay_for(results[-1], self._budget)
                self._budget.spend()
            return results

        return outputs

    def _piped(self, left: Filter, right: Filter, name: str = "") -> Filter:
        """Give each output to the next filter: as its input, or as a variable."""

        def outputs(value: Any, variables: Mapping[str, Any]) -> list[Any]:
            results = []
            for each in left(value, variables):
                more = right(value, {**variables, name: each}) if name else right(each, variables)
                self._budget.spend(1 + len(more))
                results += more
            return results

        return outputs

    def _binary(self, level: int) -> Filter:
        if level == len(_PRECEDENCE):
            with self._budget.deeper():
                return self._postfix()
        left = self._binary(level + 1)
        while sign := self._accept(*_PRECEDENCE[level]):
            left = self._joined(sign, left, self._binary(level + 1))
        return left

    def _joined(self, sign: str, left: Filter, right: Filter) -> Filter:
        if sign == "|":
            return self._piped(left, right)
        if sign == ",":
            return lambda value, variables: left(value, variables) + right(value, variables)
        return self._applied(_OPERATORS[sign], left, right)

    def _postfix(self) -> Filter:
        result = _same if re.match(r"\.\w", self._pending[-1]) else self._primary()
        while True:
            if re.match(r'\.\w|"', self._pending[-1]):
                key = self._pending.pop()
                result = self._applied(_part, result, _constant(key.strip('."')))
            elif self._accept("["):
                is_all = self._accept("]")
                result = (
                    self._piped(result, _items)
                    if is_all
                    else self._applied(_part, result, self._until("]"))
                )
            elif self._accept("as"):
                name, _ = self._pending.pop(), self._pending.pop()
                return self._piped(result, self._binary(0), name)
            elif not self._accept(".", "?"):
                return result

    def _primary(self) -> Filter:
        token = self._pending.pop()
        match token:
            case ".":
                return _same
            case "(":
                return self._until(")")
            case "[":
                return _constant([]) if self._accept("]") else self._collected(self._until("]"))
            case "{":
                return self._object()
            case "if":
                return self._if()
            case "empty":
                return lambda value, variables: []
            case _ if token.startswith("$"):
                return lambda value, variables: [variables[token]]
            case _ if token in _LITERALS or token[:1] in '"0123456789':
                return _constant(json.loads(token))
        return self._call(token, self._until(")") if self._accept("(") else None)

    def _collected(self, inner: Filter) -> Filter:
        def outputs(value: Any, variables: Mapping[str, Any]) -> list[Any]:
            items = inner(value, variables)
            _pay_for(items, self._budget)
            return [items]

        return outputs

    def _object(self) -> Filter:
        keys, values = [], []
        while not self._accept("}"):
            if self._accept("("):
                keys.append(self._until(")"))
            else:
                keys.append(_constant(self._pending.pop().strip('"')))
            own = self._applied(_part, _same, keys[-1])
            values.append(self._binary(_ITEM) if self._accept(":") else own)
            while self._accept("|"):
                values[-1] = self._piped(values[-1], self._binary(_ITEM))
            self._accept(",")
        count = len(keys)
        return self._applied(
            lambda *row: dict(zip(row[:count], row[count:], strict=True)), *keys, *values
        )

    def _if(self) -> Filter:
        condition, chosen = self._until("then"), self._binary(0)
        if self._accept("elif"):
            other = self._if()
        else:
            other = self._until("end") if self._accept("else", "end") == "else" else _same

        def outputs(value: Any, variables: Mapping[str, Any]) -> list[Any]:
            holds = any(map(_holds, condition(value, variables)))
            return (chosen if holds else other)(value, variables)

        return outputs

    def _call(self, name: str, argument: Filter | None) -> Filter:
        if argument is None:
            return self._applied(_FUNCTIONS[name], _same)
        if name == "select":
            return lambda value, variables: [value] * any(map(_holds, argument(value, variables)))
        if name == "map":
            return self._collected(self._piped(_items, argument))
        if name == "group_by":
            keys = self._collected(self._piped(_items, self._collected(argument)))
            return self._applied(_groups, _same, keys)
        if name == "del":  # an object whose values are its keys shows which ones are meant

            def without(value: Any, variables: Mapping[str, Any]) -> list[Any]:
                self._budget.spend(len(value))
                keys = argument({key: key for key in value.keys()}, variables)  # noqa: SIM118
                return [{key: each for key, each in value.items() if key not in keys}]

            return without
        return self._applied(_FUNCTIONS[name], _same, argument)
