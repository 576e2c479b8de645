"""Evaluates GitHub's expression language. What depends on an unknown value is unknown.

https://docs.github.com/en/actions/reference/workflows-and-actions/expressions
"""

import json
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from envgen import limits
from envgen.scaffold.ci.files import Budget, Decimal, PastLimit, as_text
from envgen.scaffold.ci.model import UNKNOWN, is_known

_TOKEN = re.compile(
    r"\s*+('(?:[^']++|'')*+'|[-+]?\d(?:[eE][-+]|[\w.])*+|[A-Za-z_][\w-]*+|[=!<>]=|&&|\|\|"
    r"|[!<>()\[\].,*])"
)
_DECIMAL = re.compile(r"[-+]?(([0-9]++\.?[0-9]*+|\.[0-9]++)([eE][-+]?[0-9]++)?|Infinity)")
# What the runner's JSON parser allows beside strings: single quotes, bare keys and a last comma.
_LOOSE_JSON = re.compile(
    r""""(?:[^"\\]++|\\.)*+"?|'([^']*+)'|([\w$]++)(\s*+:)?|,\s*+([\]}])""", re.DOTALL
)
_EMBEDDED = re.compile(r"(?:[^'}]++|'[^']*+'|\}(?!\}))*+\}\}")  # what follows ${{
_LITERALS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}
_STATUS = {"success": True, "always": True, "failure": False, "cancelled": False}
_ORDERS: Mapping[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PRECEDENCE = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))


class PartlyKnown(dict[str, Any]):
    """An object whose other properties are unknown, where those of a plain one are null."""


class _Expected(str):
    """A name that is not known, and is taken to be the one that it is compared with."""

    __slots__ = ()


class _Filtered(list[Any]):
    """The result of `.*`, whose properties are those of its items."""


class _Malformed(Exception):
    pass


class Evaluator:
    """`event` is that of the run which decides `a && b || c`, if nothing else does.

    An unknown condition counts as `assumed`, if that is given.
    """

    def __init__(
        self,
        contexts: Mapping[str, Any],
        budget: Budget,
        event: str = "",
        assumed: bool | None = None,
    ) -> None:
        self.contexts, self.budget, self.event = PartlyKnown(contexts), budget, event
        self.assumed = assumed

    def with_contexts(self, **contexts: Any) -> "Evaluator":
        return Evaluator(self.contexts | contexts, self.budget, self.event, self.assumed)

    def on(self, event: str) -> "Evaluator":
        return Evaluator(self.contexts, self.budget, event, self.assumed)

    def assuming(self, holds: bool) -> "Evaluator":
        return Evaluator(self.contexts, self.budget, self.event, holds)

    def holds(self, value: object) -> bool | None:
        known = truth(value)
        return self.assumed if known is None else known

    def evaluate(self, expression: str) -> Any:
        try:
            return _Parser(expression, self).whole()
        except _Malformed:
            return UNKNOWN

    def value(self, written: Any) -> Any:
        """Replace each ${{ }} in some data. One that is a whole string keeps its type."""
        self.budget.spend()
        if isinstance(written, dict):
            return {key: self.value(inner) for key, inner in written.items()}
        if isinstance(written, list):
            return [self.value(inner) for inner in written]
        if not isinstance(written, str) or "${{" not in written:
            return written
        pieces = list(self._pieces(written))
        if len(pieces) == 3 and not pieces[0].strip() and not pieces[2].strip():
            return pieces[1]
        return "".join(self.budget.spend_on(as_text(piece)) for piece in pieces)

    def text(self, written: Any) -> str:
        return self.budget.spend_on(as_text(self.value(written)))

    def may_hold(self, condition: Any) -> bool:
        """Tell whether an `if` lets a job or a step run on some event."""
        if condition is None:
            return True
        is_bare = isinstance(condition, str) and "${{" not in condition
        value = self.evaluate(condition) if is_bare else self.on("").value(condition)
        return self.holds(value) is not False

    def _chosen(self, expression: str) -> Any:
        """Evaluate. Make an open choice as a run on the project's own main branch would."""
        value = self.evaluate(expression)
        is_choice = "||" in expression or expression.strip() == "github.event_name"
        if value != UNKNOWN or not self.event or not is_choice:
            return value
        names = dict.fromkeys(
            ("repository", "repository_owner", "ref", "ref_name"), _Expected(UNKNOWN)
        )
        github = PartlyKnown(self.contexts["github"], event_name=self.event, **names)
        usual = self.with_contexts(github=github, vars={}).evaluate(expression)
        return usual if usual is not None and not isinstance(usual, bool | _Expected) else value

    def _pieces(self, text: str) -> Iterator[Any]:
        """Give the plain text and the values of the expressions, in turn."""
        position = 0
        while (start := text.find("${{", position)) >= 0:
            found = _EMBEDDED.match(text, start + 3)
            if not found:
                break
            yield text[position:start]
            yield self._chosen(found[0][:-2])
            position = found.end()
        yield text[position:]


def truth(value: object) -> bool | None:
    if isinstance(value, str) and value and not value.strip(UNKNOWN):
        return None
    if isinstance(value, float | Decimal):
        return abs(float(value)) > 0  # which NaN is not
    return isinstance(value, list | dict) or bool(value)


def _is_unknown(value: object) -> bool:
    return isinstance(value, str) and not is_known(value)


class _Parser:
    """Evaluates as it parses. That is safe, since no expression has an effect."""

    def __init__(self, text: str, evaluator: Evaluator) -> None:
        self._contexts, self._budget = evaluator.contexts, evaluator.budget
        self._holds = evaluator.holds
        tokens, position = [], 0
        while found := _TOKEN.match(text, position):
            self._budget.spend_on(found[0])
            tokens.append(found[1])
            position = found.end()
        if text[position:].strip():
            raise _Malformed
        self._pending = tokens[::-1]

    def whole(self) -> Any:
        value = self._binary(0)
        if self._pending:
            raise _Malformed
        return value

    def _accept(self, *tokens: str) -> str:
        return self._pending.pop() if self._pending and self._pending[-1] in tokens else ""

    def _next(self, expected: str = "") -> str:
        if not self._pending or expected not in ("", self._pending[-1]):
            raise _Malformed
        return self._pending.pop()

    def _binary(self, level: int) -> Any:
        if level == len(_PRECEDENCE):
            with self._budget.deeper():
                return self._unary()
        left = self._binary(level + 1)
        while sign := self._accept(*_PRECEDENCE[level]):
            right = self._binary(level + 1)
            if sign == "&&" and truth(left) is None and (assumed := self._holds(left)) is not None:
                left = assumed
            left = _logical(sign, left, right) if level < 2 else self._compare(sign, left, right)
        return left

    def _unary(self) -> Any:
        if self._accept("!"):
            holds = self._holds(self._binary(len(_PRECEDENCE)))
            return UNKNOWN if holds is None else not holds
        value = self._primary()
        while sign := self._accept(".", "["):
            key = self._accept("*") or (self._next() if sign == "." else self._binary(0))
            if sign == "[":
                self._next("]")
            value = self._property(value, key)
        return value

    def _primary(self) -> Any:
        token = self._next()
        if token == "(":
            value = self._binary(0)
            self._next(")")
            return value
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if token[0] in "+-0123456789":
            return _number(token)
        if not (token[0].isalpha() or token[0] == "_"):
            raise _Malformed
        if self._accept("("):
            arguments: list[Any] = []
            while not self._accept(")"):
                if arguments:
                    self._next(",")
                arguments.append(self._binary(0))
            return self._call(token.lower(), arguments)
        return _LITERALS[token] if token in _LITERALS else self._property(self._contexts, token)

    def _property(self, value: Any, key: Any) -> Any:
        if _is_unknown(value) or _is_unknown(key):
            return UNKNOWN
        if not isinstance(value, list | dict):
            return None
        if isinstance(value, dict) and isinstance(key, str) and key in value:
            return value[key]
        self._budget.spend(len(value) // 4)
        if key == "*" and isinstance(value, _Filtered):
            inner = (self._property(item, key) for item in value)
            return _Filtered(each for items in inner if isinstance(items, list) for each in items)
        if key == "*":
            if isinstance(value, PartlyKnown):
                return UNKNOWN
            return _Filtered(value.values() if isinstance(value, dict) else value)
        if isinstance(value, _Filtered):
            found = (self._property(item, key) for item in value)
            return _Filtered(item for item in found if item is not None)
        if isinstance(value, list):
            index = _number(key)
            return value[int(index)] if 0 <= index < len(value) else None
        wanted = as_text(key).lower()
        absent = UNKNOWN if isinstance(value, PartlyKnown) else None
        return next((inner for name, inner in value.items() if name.lower() == wanted), absent)

    def _compare(self, sign: str, left: Any, right: Any) -> Any:
        if isinstance(left, _Expected) and sign in ("==", "!="):
            return sign == "=="
        if _is_unknown(left) or _is_unknown(right):
            return UNKNOWN
        if isinstance(left, list | dict) and sign in ("==", "!="):
            return _ORDERS[sign](id(left), id(right))
        is_number = isinstance(left, Decimal) or isinstance(right, Decimal)
        if isinstance(left, str) and isinstance(right, str) and not is_number:
            self._budget.spend_on(left)
            return _ORDERS[sign](left.upper(), right.upper())
        return _ORDERS[sign](_number(left), _number(right))

    def _call(self, name: str, arguments: list[Any]) -> Any:
        texts = [self._budget.spend_on(as_text(each)) for each in arguments]
        match name, arguments:
            case _, [] if name in _STATUS:
                return _STATUS[name]
            case "format", [_, *_]:
                return self._format(texts[0], texts[1:])
            case "case", [*pairs, default]:
                for condition, result in zip(pairs[::2], pairs[1::2], strict=False):
                    if (holds := self._holds(condition)) is not False:
                        return result if holds else UNKNOWN
                return default
            case "contains" | "startswith", [str(whole), str(part)] if _is_unknown(whole):
                known = whole.partition(UNKNOWN)[0] if name == "startswith" else whole
                return (
                    is_known(part) and self._call(name, [known.replace(UNKNOWN, "\n"), part])
                ) or UNKNOWN
            case "fromjson", [_]:  # whose strings may have unknown parts
                return self._from_json(texts[0])
            case _ if any(map(_is_unknown, arguments)):
                return UNKNOWN
            case "contains", [list(items), sought]:
                self._budget.spend(len(items))
                results = [self._compare("==", item, sought) for item in items]
                return True in results or (UNKNOWN in results and UNKNOWN)
            case "contains", [_, _]:
                return texts[1].lower() in texts[0].lower()
            case "startswith", [_, _]:
                return texts[0].lower().startswith(texts[1].lower())
            case "endswith", [_, _]:
                return texts[0].lower().endswith(texts[1].lower())
            case "join", [list(items), *separator]:
                between = texts[1] if separator else ","
                pieces = [self._budget.spend_on(between + as_text(item)) for item in items]
                return "".join(pieces).removeprefix(between)
            case "join", [_, *_]:
                return texts[0]
            case "tojson", [value]:
                return self._to_json(value)
        return UNKNOWN

    def _format(self, template: str, arguments: list[str]) -> str:
        def fill(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0][0]
            index = int(found[1])
            return self._budget.spend_on(arguments[index] if index < len(arguments) else UNKNOWN)

        return re.sub(r"\{\{|\}\}|\{([0-9]{1,3})\}", fill, template)

    def _to_json(self, value: Any) -> str:
        if isinstance(value, PartlyKnown):
            return UNKNOWN
        pieces = json.JSONEncoder(indent=2).iterencode(value)
        text = "".join(map(self._budget.spend_on, pieces))
        return UNKNOWN if r"\u0000" in text else text

    def _from_json(self, text: str) -> Any:
        self._budget.spend(len(text) // 4)
        depth = 0
        for bracket in re.findall(r"[][{}]", text):
            depth += 1 if bracket in "[{" else -1
            if depth > limits.CI_DEPTH:
                raise PastLimit(f"{limits.CI_DEPTH} levels of nesting")
        try:
            return json.loads(_LOOSE_JSON.sub(_as_json, text), parse_float=Decimal, strict=False)
        except (ValueError, RecursionError):
            return UNKNOWN


def _as_json(found: re.Match[str]) -> str:
    quoted, word, colon, bracket = found.groups()
    if quoted is not None:
        return json.dumps(quoted)
    if colon:
        return f'"{word}":'
    return bracket or found[0]


def _logical(sign: str, left: Any, right: Any) -> Any:
    """Give one of the operands, as `&&` and `||` do."""
    holds = truth(left)
    if holds is None:
        return right if sign == "&&" and truth(right) is False else UNKNOWN
    return right if holds == (sign == "&&") else left


def _number(value: object) -> float:
    if isinstance(value, list | dict):
        return math.nan
    text = str(int(value) if isinstance(value, bool) else value or 0).strip() or "0"
    if re.fullmatch(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,20}", text):
        return float(int(text, 0))
    return float(text) if _DECIMAL.fullmatch(text) else math.nan
