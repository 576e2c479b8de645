"""The kinds of value in a YAML file. Each both reads a node and gives its JSON Schema."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from envgen.config.document import ListNode, MapNode, Node, String, is_null
from envgen.config.errors import ErrorCollector, Location
from envgen.errors import InputError
from envgen.util.patterns import nearest
from envgen.util.text import quote, suggest

Schema = dict[str, Any]
SCALAR: Schema = {"type": ["string", "number", "boolean", "null"]}  # as other parsers see text


class ParsedMap(dict[str, Any]):
    """What was read from a mapping."""

    location: Location
    blank: bool  # nothing was written there, as against nothing that could be read


class Validator(ABC):
    def read(self, node: Node, subject: str, errors: ErrorCollector) -> Any:
        """The node's value, or None after recording its error."""
        try:
            return self.convert(node, subject, errors)
        except InputError as error:
            errors.record(error, node.location, subject)
            return None

    @abstractmethod
    def convert(self, node: Node, subject: str, errors: ErrorCollector) -> Any: ...

    @abstractmethod
    def schema(self) -> Schema: ...


@dataclass(frozen=True)
class Scalar(Validator):
    parse: Callable[[String], Any]
    json: Schema = field(default_factory=SCALAR.copy)
    nullable: bool = False  # an empty value means something, rather than leaving its key out

    def convert(self, node: Node, subject: str, errors: ErrorCollector) -> Any:
        if isinstance(node, ListNode):
            raise InputError(
                "expected one value, not a list", "put text starting with '[' in quotes"
            )
        if isinstance(node, MapNode):
            raise InputError(
                "expected one value, not a mapping", "put text with { or ': ' in quotes"
            )
        if "\0" in node:
            raise InputError("a value cannot hold a NUL character")
        return self.parse(node)

    def schema(self) -> Schema:
        return self.json


@dataclass(frozen=True)
class ListOf(Validator):
    """A list, or one item standing for a list of one."""

    item: Validator
    finish: Callable[[list[Any], Node], Any] = lambda values, _: values
    most: int = 1000

    def convert(self, node: Node, subject: str, errors: ErrorCollector) -> Any:
        items = node if isinstance(node, ListNode) else [node]
        if len(items) > self.most:
            raise InputError(f"{len(items):,} entries are past the limit of {self.most:,}")
        values = []
        for item in items:
            value = self.item.read(item, subject, errors)
            if value is not None:
                values.append(value)
        return self.finish(values, node)

    def schema(self) -> Schema:
        item = self.item.schema()
        return {"anyOf": [item, {"type": "array", "items": item, "maxItems": self.most}]}


@dataclass(frozen=True)
class MapOf(Validator):
    """A mapping whose keys the user chooses."""

    key: Scalar
    value: Validator
    most: int = 1000

    def convert(self, node: Node, subject: str, errors: ErrorCollector) -> ParsedMap:
        table, entry = _table(node, "NAME")
        if len(table) > self.most:
            raise InputError(f"{len(table):,} entries are past the limit of {self.most:,}")
        for key, inner in table.items():
            name = self.key.read(key, subject, errors)
            value = self.value.read(inner, f"{subject}.{name or quote(key)}", errors)
            if name is not None and value is not None:
                entry[name] = value
        return entry

    def schema(self) -> Schema:
        return {
            "type": ["object", "null"],
            "propertyNames": self.key.schema(),
            "additionalProperties": self.value.schema(),
        }


@dataclass(frozen=True)
class Record(Validator):
    """A mapping with known keys, each with its shape and its description."""

    keys: Mapping[str, tuple[Validator, str]]
    required: tuple[str, ...] = ()
    noun: str = "key"
    others: Schema | bool = False  # what the schema allows for keys that a file itself defines
    elsewhere: Mapping[str, str] = field(default_factory=dict)  # the fix for a misplaced key
    otherwise: str = ""  # the fix for a key that is like no known one
    spare: str | None = None  # the prefix of keys that only hold anchors
    nullable: bool = False  # as for a Scalar

    def convert(self, node: Node, subject: str, errors: ErrorCollector) -> ParsedMap:
        table, entry = _table(node, next(iter(self.keys)))
        seen: dict[str, String] = {}
        for key, inner in table.items():
            name = key if key in self.keys else folded(key)
            if self.spare and key.startswith(self.spare):
                continue
            with errors.at(key.location, subject):
                if name not in self.keys:
                    seen.update(dict.fromkeys(nearest(name, self.required), key))
                    fix = self.elsewhere.get(name) or suggest(name, self.keys, self.otherwise)
                    raise InputError(f"unknown {self.noun} {quote(key)}", fix)
                if name in entry:
                    first = seen[name].location.line
                    raise InputError(
                        f"repeated key {quote(key)}, first on line {first}", "keep one"
                    )
                validator = self.keys[name][0]
                if is_null(inner) and not _takes_null(validator):
                    continue
                seen[name] = key
                value = validator.read(inner, f"{subject}.{name}".lstrip("."), errors)
                if value is not None:
                    entry[str(name)] = value
        if missing := [name for name in self.required if name not in seen]:
            raise InputError(f"{' and '.join(map(quote, missing))} must be given")
        return entry

    def schema(self) -> Schema:
        schema: Schema = {
            "type": ["object", "null"],
            "properties": {
                name: {"description": about} | validator.schema()
                for name, (validator, about) in self.keys.items()
            },
            "additionalProperties": self.others,
        }
        if self.required:
            schema["required"] = list(self.required)
        if self.spare:
            schema["patternProperties"] = {f"^{self.spare}": True}
        return schema


@dataclass(frozen=True)
class OneOf(Validator):
    """Something that has a short form, and a long one as a mapping."""

    short: Validator
    long: Validator

    def convert(self, node: Node, subject: str, errors: ErrorCollector) -> Any:
        return (self.long if isinstance(node, MapNode) else self.short).convert(
            node, subject, errors
        )

    def schema(self) -> Schema:
        return {"anyOf": [self.short.schema(), self.long.schema()]}


def matching(pattern: str, what: str) -> Callable[[str], str]:
    """Make a parser that refuses any string but those of a pattern."""

    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise InputError(f"{quote(text)} is not {what}")
        return str(text)

    return parse


def one_of(choices: Sequence[str]) -> Callable[[str], str]:
    """Make a parser that gives one of some words, whatever case it was written in."""

    def parse(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.strip().lower():
                return str(choice)
        raise InputError(f"unknown value {quote(text)}", suggest(text, choices))

    return parse


def choice(*choices: str) -> Scalar:
    return Scalar(one_of(choices), SCALAR | {"examples": list(choices)})


def folded(key: str) -> str:
    """Keys are the same whatever their case, and with `-` or `_`."""
    return key.strip().lower().replace("-", "_")


def _takes_null(validator: Validator) -> bool:
    inner = validator.item if isinstance(validator, ListOf) else validator
    return isinstance(inner, Scalar | Record) and inner.nullable


def _table(node: Node, example: str) -> tuple[Mapping[String, Node], ParsedMap]:
    entry = ParsedMap()
    entry.location, entry.blank = node.location, not node or is_null(node)
    if isinstance(node, MapNode):
        return node, entry
    if is_null(node):
        return {}, entry
    if isinstance(node, ListNode):
        raise InputError(f"expected a mapping such as '{example}: ...', not a list")
    raise InputError(f"expected a mapping such as '{example}: ...', not the text {quote(node)}")
