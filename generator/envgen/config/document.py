"""Parse YAML into text, lists and tables that know their lines.

The tree is made from the parser's events, so no scalar is ever turned into a number, and the
limits are met before a deep or explosive file costs anything.
"""

import re
from functools import cache
from pathlib import Path
from typing import TypeVar

import yaml

from envgen import limits, project_files
from envgen.config.errors import ErrorCollector, Location
from envgen.errors import InputError
from envgen.util.text import quote

MAX_DEPTH = 32
MAX_NODES = 100_000  # this and the next count an alias as all that it stands for
MAX_CHARACTERS = 4 * limits.YAML_FILE

LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_HARMLESS_TAGS = {None, *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "merge"))}
_SYNTAX_FIXES = {
    r"[:\[,-]\s*(>[=\d])": 'put a range in quotes, such as ">=12"',
    r"(:|-|,|\[)\s*[*@`%]": "put a value that starts with *, @, ` or % in quotes",
    r'"[^"]*\\[^"\\nt]': "use single quotes around a value with a backslash",
    r"[\[{].*\$\{": "inside [ ] or { }, put a value that holds a brace in quotes",
    r"^[^{]*\w: .*\w:( |$)": "put a value that holds ': ' in quotes, or remove that space",
    r"^\s*[\w-]+(:\S|\s*=)": "write a key, a colon, a space and then the value",
    r"\u00a0": "replace the no-break spaces with ordinary ones",
    r"^(<{7}|={7}|>{7})": "resolve the merge conflict",
    r"^```": "remove the Markdown fence",
}


class String(str):
    location: Location
    bare = False  # written without quotes
    after_comma = False  # only a comma parts it from the entry before, as in [a,b]


class ListNode(list["Node"]):
    location: Location


class MapNode(dict[String, "Node"]):
    location: Location


Node = String | ListNode | MapNode
N = TypeVar("N", String, ListNode, MapNode)


def is_null(node: Node) -> bool:
    return isinstance(node, String) and node.bare and node.lower() in ("", "~", "null")


def parse(
    path: Path, errors: ErrorCollector, *, kind: str = "matrix", contents: bytes | None = None
) -> Node | None:
    """Parse a file's one document, if it has one. Raises where reading cannot go on.

    A component file may hold tags, which are ignored, and keys with no colon inside { }.
    `contents` stand in for those of the file.
    """
    try:
        data = project_files.read(path, limits.YAML_FILE) if contents is None else contents
    except OSError as error:
        raise InputError(f"cannot read the {kind} file {path}: {error.strerror}") from None
    try:
        return _Composer(path, data, errors, strict=kind == "matrix").document()
    except yaml.YAMLError as error:
        _explain(error, path, data, errors)
        raise errors.error() from None


class _Composer:
    def __init__(self, path: Path, data: bytes, errors: ErrorCollector, *, strict: bool) -> None:
        self.strict = strict
        self.path = path
        self.errors = errors
        self.events = yaml.parse(data, Loader=LOADER)
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.nodes = self.characters = 0
        self.location = cache(lambda line: Location(path=path, line=line))

    def document(self) -> Node | None:
        roots = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                roots.append(self.node(next(self.events), 0))
        roots = [root for root in roots if not is_null(root)]
        if roots[1:]:
            self.errors.add(roots[1].location, "a second document starts here; remove the '---'")
        return roots[0] if roots else None

    def node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        location = self.location(event.start_mark.line + 1)
        if depth > MAX_DEPTH:
            self.errors.stop(
                location, f"the nesting is deeper than the limit of {MAX_DEPTH} levels"
            )
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), location)
        if (tag := getattr(event, "tag", None)) not in _HARMLESS_TAGS and self.strict:
            self.errors.add(
                location, f"{quote(str(tag))} is read as a tag; put the value in quotes"
            )
        nodes, characters = self.nodes, self.characters
        self.count(location, 1, len(getattr(event, "value", "")))
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = _placed(String(event.value), location)
            node.bare = not event.style and not tag
        elif isinstance(event, yaml.MappingStartEvent):
            node = self.table(location, depth, braces=self.strict and bool(event.flow_style))
        else:
            node = _placed(ListNode(), location)
            previous: yaml.Event = event
            while not isinstance(inner := next(self.events), yaml.SequenceEndEvent):
                item = self.node(inner, depth + 1)
                if isinstance(item, String) and _only_comma_between(previous, inner):
                    item.after_comma = True
                node.append(item)
                previous = inner
        if event.anchor:
            self.anchors[event.anchor] = (node, self.nodes - nodes, self.characters - characters)
        return node

    def alias(self, anchor: str, location: Location) -> Node:
        if anchor not in self.anchors:
            self.errors.stop(
                location,
                f"the alias {quote('*' + anchor)} has no finished anchor before it; "
                "if it is a glob, put it in quotes",
            )
        node, nodes, characters = self.anchors[anchor]
        self.count(location, nodes, characters)
        return node

    def table(self, location: Location, depth: int, *, braces: bool) -> MapNode:
        own: dict[String, Node] = {}
        lines: dict[String, int] = {}
        merged: dict[String, Node] = {}
        while not isinstance(first := next(self.events), yaml.MappingEndEvent):
            key = self.node(first, depth + 1)
            value = self.node(second := next(self.events), depth + 1)
            if not isinstance(key, String):
                self.errors.add(key.location, "put a value that starts with '{' or '[' in quotes")
            elif key == "<<":
                merged = self.merged(value) | merged
            elif key in own:
                self.errors.add(
                    key.location, f"repeated key {quote(key)}, first on line {lines[key]}; keep one"
                )
            elif braces and is_null(value) and not value and _lacks_colon(first, second):
                self.errors.add(
                    key.location,
                    f"{quote(key)} has no value; inside {{ }}, put a space after each colon, "
                    "and quotes around a value that holds a comma or a brace",
                )
            else:
                own[key], lines[key] = value, key.location.line
        return _placed(MapNode({k: v for k, v in merged.items() if k not in own} | own), location)

    def merged(self, value: Node) -> dict[String, Node]:
        entries: dict[String, Node] = {}
        for table in value if isinstance(value, ListNode) else [value]:
            if isinstance(table, MapNode):
                entries.update({k: v for k, v in table.items() if k not in entries})
            else:
                self.errors.add(table.location, "'<<' takes a mapping, such as '<<: *anchor'")
        return entries

    def count(self, location: Location, nodes: int, characters: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > MAX_NODES or self.characters > MAX_CHARACTERS:
            self.errors.stop(
                location,
                f"with its aliases expanded, the file is past the limit of {MAX_NODES:,} values "
                "or 4 MiB of text",
            )


def _placed(node: N, location: Location) -> N:
    node.location = location
    return node


def _only_comma_between(first: yaml.Event, second: yaml.Event) -> bool:
    if not isinstance(first, yaml.ScalarEvent) or not isinstance(second, yaml.ScalarEvent):
        return False
    assert first.end_mark and second.start_mark
    return second.start_mark.index - first.end_mark.index == len(",")


def _lacks_colon(key: yaml.Event, value: yaml.Event) -> bool:
    """Whether an empty value starts too soon after its key for ': ' to stand between them."""
    assert key.end_mark and value.start_mark
    return value.start_mark.index - key.end_mark.index < len(": ")


def _explain(error: yaml.YAMLError, path: Path, data: bytes, errors: ErrorCollector) -> None:
    try:
        lines = yaml.reader.Reader(data).buffer.rstrip("\0").splitlines()
    except yaml.reader.ReaderError as unreadable:
        location = Location(path=path, line=data[: unreadable.position].count(b"\n") + 1)
        errors.add(
            location, f"this is not plain text ({unreadable.reason}); save the file as UTF-8"
        )
        return
    assert isinstance(error, yaml.MarkedYAMLError) and error.problem_mark
    number = min(error.problem_mark.line + 1, len(lines))
    tabs = [at for at, line in enumerate(lines, 1) if re.match(r"[ -]*\t", line)]
    if number in tabs:
        for at in tabs:
            errors.add(Location(path=path, line=at), "a tab indents this line; use spaces")
        return
    fixes = (
        fix
        for line in reversed(lines[:number][-2:])  # an error is often noticed a line late
        for sign, fix in _SYNTAX_FIXES.items()
        if re.search(sign, line[:500].partition(" #")[0])
    )
    fix = next(fixes, "check the indentation, brackets and quotes here and on the line before")
    cause = error.problem
    if error.context_mark and error.context_mark.line + 1 != number:
        cause = f"{cause} {error.context} that starts on line {error.context_mark.line + 1}"
    errors.add(Location(path=path, line=number), f"not valid YAML: {cause}; {fix}")
