"""Changing one value of a YAML text, and leaving every other character as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import yaml

from envgen.config.document import LOADER
from envgen.config.validators import folded
from envgen.errors import InputError

Keys = Sequence[str | int]
"""A way down from the root: the keys of mappings, and positions in lists."""

_BARE = re.compile(r"(-*[A-Za-z]|\d|\./)[\w+./=<-]*(:\d[\d.]*)?", re.ASCII)
_RESERVED = re.compile(r"(?i)null|true|false|yes|no|on|off")
_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_COMMENT = re.compile("(?<![ \t])[ \t]*#[^\r\n\x85\u2028\u2029]*")
_COMMENT_COLUMN = 30


class Uneditable(InputError):
    """The place is shared through an anchor, or has a form that cannot be added to."""


def scalar(text: str) -> str:
    """Write a text so that it reads back the same, in a block or inside brackets."""
    if _BARE.fullmatch(text) and not _RESERVED.fullmatch(text):
        return text
    if '"' in text and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return json.dumps(text, ensure_ascii=not text.isprintable())


def commented(code: str, comment: str) -> str:
    comment = "".join(each if each.isprintable() else " " for each in comment)
    if not comment:
        return code
    return f"{code:<{_COMMENT_COLUMN}} # {comment}" if code else f"# {comment}"


def assign(text: str, keys: Keys, value: str | bool | list[str], comment: str = "") -> str:
    """Give a key a value, in place of any that it has."""
    return _Editor(text, comment).edit(keys, value, append=False)


def append(text: str, keys: Keys, item: object, comment: str = "") -> str:
    """Add an item to a list, which is made if it is missing."""
    return _Editor(text, comment).edit(keys, item, append=True)


def remove(text: str, keys: Sequence[str], item: str | None = None) -> tuple[str, str]:
    """Remove a key or an item of its list, and each key above that then has no value.

    Also give the first comment in the lines that go. The keys must be written one to a line.
    """
    return _Editor(text, "").remove(keys, item)


def value_at(text: str, keys: Sequence[str]) -> object:
    """Give what is written under some keys, whatever its layout, or None if nothing is."""
    node = _Editor(text, "").root
    for key in keys:
        entry = node.entry(key) if node.is_mapping else None
        if entry is None:
            return None
        node = entry[1]
    return None if node.is_empty else node.contents


@dataclass
class _Node:
    event: yaml.NodeEvent
    start: int
    end: int  # of its last character, before any comment
    column: int
    children: list["_Node"] = field(default_factory=list)  # of a mapping: key, value, key, ...

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, yaml.SequenceStartEvent)

    @property
    def is_anchored(self) -> bool:
        return bool(self.event.anchor) and not isinstance(self.event, yaml.AliasEvent)

    @property
    def text(self) -> str:
        return str(getattr(self.event, "value", ""))

    @property
    def contents(self) -> object:
        if isinstance(self.event, yaml.AliasEvent):
            return f"*{self.event.anchor}"
        if isinstance(self.event, yaml.ScalarEvent):
            return self.text
        return tuple(child.contents for child in self.children)

    @property
    def is_empty(self) -> bool:
        if isinstance(self.event, yaml.ScalarEvent):
            return not self.event.style and self.text.lower() in ("", "~", "null")
        return not self.children and (self.is_mapping or self.is_list)

    def entry(self, key: str) -> tuple["_Node", "_Node"] | None:
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return next((pair for pair in pairs if folded(pair[0].text) == folded(key)), None)


class _Editor:
    def __init__(self, text: str, comment: str) -> None:
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._text, self._comment = text.removeprefix("\ufeff"), comment
        breaks = list(_BREAK.finditer(self._text))
        self._newline = breaks[0][0] if breaks else "\n"
        self._line_starts = [0, *(each.end() for each in breaks), len(self._text)]
        events = yaml.parse(self._text, Loader=LOADER)
        first = next(each for each in events if isinstance(each, yaml.MappingStartEvent))
        self.root = self._node(first, events)
        self._step = next(self._indents(), 2)
        self._tokens = list(yaml.scan(self._text, Loader=LOADER))
        self._aliases = {each.value for each in self._tokens if isinstance(each, yaml.AliasToken)}

    def _span(self, item: yaml.Event | yaml.Token) -> tuple[int, int]:
        assert item.start_mark and item.end_mark
        start, end = item.start_mark, item.end_mark
        return self._line_starts[start.line] + start.column, self._line_starts[
            end.line
        ] + end.column

    def _node(self, event: yaml.Event, events: Iterator[yaml.Event]) -> _Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        start, end = self._span(event)
        node = _Node(event, start, end, event.start_mark.column)
        if not isinstance(event, yaml.CollectionStartEvent):
            node.end = max(start, len(self._text[:end].rstrip()))  # a block's text ends in a break
            return node
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            node.children.append(self._node(inner, events))
        node.end = self._span(inner)[1] if node.is_flow else node.children[-1].end
        return node

    def _indents(self) -> Iterator[int]:
        for value in self.root.children[1::2]:
            if value.is_mapping and not value.is_flow:
                yield value.children[0].column - self.root.children[0].column

    def edit(self, keys: Keys, value: object, *, append: bool) -> str:
        node, key, in_flow = self.root, None, False
        rest = list(keys)
        while rest and not node.is_empty:
            in_flow = in_flow or node.is_flow
            if isinstance(rest[0], int) and node.is_list:
                key, node, rest = None, node.children[rest[0]], rest[1:]
            elif node.is_mapping and (entry := node.entry(str(rest[0]))):
                (key, node), rest = entry, rest[1:]
            else:
                break
            if node.event.anchor in self._aliases:
                raise Uneditable(f"{_dotted(keys)} is shared through an anchor")
        new = _nested(rest, [value] if append else value)
        hides_merged = node.is_mapping and node.entry("<<") and (append or rest[1:])
        takes_more = node.is_mapping and not hides_merged if rest else node.is_list
        if key and (node.is_empty or not (rest or append)):
            self._replace(key, node, new, in_flow)
        elif takes_more:
            self._add(node, new)
        elif not rest and key and isinstance(node.event, yaml.ScalarEvent):
            self._replace(key, node, [node.text, value], in_flow)
        else:
            raise Uneditable(f"{_dotted(keys)} is written in a form that envgen cannot add to")
        return self._mark + self._text

    def remove(self, keys: Sequence[str], item: str | None) -> tuple[str, str]:
        node, first, last = self.root, self.root, self.root
        for name in keys:
            entry = node.entry(name) if node.is_mapping and not node.is_flow else None
            if entry is None:
                raise Uneditable(f"{_dotted(keys)} is written in a form that envgen cannot remove")
            if len(node.children) > 2:
                first, last = entry
            node = entry[1]
        if item is not None and len(node.children) > 1:
            if node.is_flow:
                raise Uneditable(f"{_dotted(keys)} is written in a form that envgen cannot remove")
            first = last = next(each for each in node.children if each.text == item)
        start = max(each for each in self._line_starts if each <= first.start)
        end = self._end_of_line(last.end)
        comments = [comment.strip(" \t#") for _, comment in self._comments(start, end)]
        rest = self._text[:start] + self._text[end + len(self._newline) :]
        return self._mark + rest, "".join(comments[:1])

    def _replace(self, key: _Node, old: _Node, new: object, in_flow: bool) -> None:
        """Write a value in place of another. The comments in the old one stay, in their order."""
        if any(each.event.anchor in self._aliases for each in _walk(old) if each.is_anchored):
            raise Uneditable(f"{key.text} holds a value that is shared through an anchor")
        start = self._after_colon(key)
        end = max(old.end, start)
        column = key.column + self._step
        line_break = self._newline + " " * column
        if in_flow:
            comments = [comment.strip() for _, comment in self._comments(start, end)]
            kept = "".join(comment + line_break for comment in comments)
            self._note(end)
            self._text = f"{self._text[:start]} {kept}{_flow(new)}{self._text[end:]}"
            return
        end = self._end_of_line(end)
        beside = below = ""
        for position, comment in self._comments(start, end):
            if position < self._end_of_line(start):
                beside = comment
            else:
                below += line_break + comment.lstrip()
        if isinstance(new, str | bool) or not new:
            note = commented("", self._comment)
            written = f" {_flow(new)}{beside}{note and '  ' + note}{below}"
        else:
            lines = self._block(new, column)
            written = beside + below + "".join(self._newline + line for line in lines)
        self._text = self._text[:start] + written + self._text[end:]

    def _after_colon(self, key: _Node) -> int:
        following = next(each for each in self._tokens if self._span(each)[0] >= key.end)
        if not isinstance(following, yaml.ValueToken):
            raise Uneditable(f"the key {key.text} has no colon after it")
        return self._span(following)[1]

    def _comments(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Find the comments in a part of the text, each with the spaces before it."""
        position = start
        for token in self._tokens:
            first, last = self._span(token)
            if getattr(token, "style", None) in ("|", ">"):  # its first line may hold a comment
                first = self._end_of_line(first)
            for found in _COMMENT.finditer(self._text, position, min(first, end)):
                yield found.start(), found[0] if found[0][0].isspace() else f" {found[0]}"
            position = max(position, last)

    def _add(self, node: _Node, new: object) -> None:
        if node.is_flow:
            at = node.children[-1].end if node.children else node.end - 1
            self._note(at)
            added = ", " * bool(node.children) + _flow(new)[1:-1]
            self._text = self._text[:at] + added + self._text[at:]
        elif node.is_mapping:
            self._insert_lines(node.end, self._block(new, node.children[0].column))
        else:
            dashes = (each for each in self._tokens if isinstance(each, yaml.BlockEntryToken))
            dash = next(each for each in dashes if self._span(each)[0] >= node.start)
            self._insert_lines(node.end, self._block(new, dash.start_mark.column))

    def _block(self, value: object, column: int) -> list[str]:
        margin = " " * column
        if isinstance(value, list | tuple):
            # A mapping in a list gets no brackets, so that keys can be added below it.
            items = (_flow(each)[1:-1] if isinstance(each, dict) else _flow(each) for each in value)
            *others, last = (f"{margin}- {item}" for item in items)
            return [*others, commented(last, self._comment)]
        assert isinstance(value, dict)
        ((key, inner),) = value.items()
        if isinstance(inner, str | bool) or not inner:
            return [commented(f"{margin}{scalar(key)}: {_flow(inner)}", self._comment)]
        return [f"{margin}{scalar(key)}:", *self._block(inner, column + self._step)]

    def _end_of_line(self, position: int) -> int:
        found = _BREAK.search(self._text, position)
        return found.start() if found else len(self._text)

    def _insert_lines(self, after: int, lines: Sequence[str]) -> None:
        at = self._end_of_line(after)
        self._text = self._text[:at] + "".join(self._newline + x for x in lines) + self._text[at:]

    def _note(self, position: int) -> None:
        """Put the comment at the end of a line, unless a quoted text runs on from there."""
        at = self._end_of_line(position)
        note = commented("", self._comment)
        scalars = (each for each in _walk(self.root) if isinstance(each.event, yaml.ScalarEvent))
        in_text = any(each.start < at < each.end for each in scalars)
        if note and not in_text and note not in self._text[position:at]:
            self._text = f"{self._text[:at]}  {note}{self._text[at:]}"


def _walk(node: _Node) -> Iterator[_Node]:
    yield node
    for child in node.children:
        yield from _walk(child)


def _nested(keys: Keys, value: object) -> object:
    for key in reversed(keys):
        value = {key: value}
    return value


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, bool):
        return "true" if value else "false"
    return scalar(str(value))


def _dotted(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str))
