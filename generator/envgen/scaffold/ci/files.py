"""Reads CI files from the checkout, and keeps the work on them within limits."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from envgen import limits
from envgen.buildsystems.cmake.presets import Presets
from envgen.buildsystems.reading import own_directory, own_file, text_of
from envgen.config.document import ListNode, MapNode, Node, is_null, parse
from envgen.config.errors import ErrorCollector
from envgen.errors import InputError
from envgen.scaffold.ci.images import Images

REFERENCE = "!reference"
"""The first item of a list that had this tag of GitLab's."""

StepRunner = Callable[[str], str]
"""Runs a shell script in a sealed copy of the checkout, and gives its $GITHUB_OUTPUT."""

Parsed = TypeVar("Parsed")

_TAG = re.compile(r"!reference +\[")
_MOST_RUNS = 20
_MOST_DOCUMENTS = 3
_CHARACTERS_PER_STEP = 40


class PastLimit(Exception):
    """Following the CI would take too long, or nest too deeply."""


class Decimal(str):
    """A number with a point. It compares as one, and stays text, since it is mostly a version."""

    __slots__ = ()


class Budget:
    def __init__(self) -> None:
        self._steps = limits.CI_STEPS
        self._reserved = 0  # for the work that comes after the present share
        self._depth = 0

    @property
    def is_spent(self) -> bool:
        return self._steps < self._reserved

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self.is_spent:
            whole = f"{limits.CI_STEPS:,} steps"
            raise PastLimit(f"its share of {whole}" if self._reserved else whole)

    @contextmanager
    def share(self) -> Iterator[None]:
        """Keep a third of the steps that are left for whatever comes afterwards."""
        self.spend()
        before = self._reserved
        self._reserved += (self._steps - before) // 3
        try:
            yield
        finally:
            self._reserved = before

    def spend_on(self, text: str) -> str:
        """Pay for a text that was put together, and give it back."""
        if len(text) > limits.CI_TEXT:
            raise PastLimit(f"{limits.CI_TEXT:,} characters in one value")
        self.spend(1 + len(text) // _CHARACTERS_PER_STEP)
        return text

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.spend()
        if self._depth >= limits.CI_DEPTH:
            raise PastLimit(f"{limits.CI_DEPTH} levels of nesting")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1


class Files:
    """The files below a project's root. Any other reads as absent."""

    def __init__(self, root: Path, run_step: StepRunner | None = None) -> None:
        self.root = root
        self._run_step = run_step
        self._outputs: dict[str, str] = {}
        self.budget = Budget()
        self.notes: dict[str, None] = {}
        self.cuts: dict[str, None] = {}  # the notes on what a limit has cut short
        self.followed: dict[Hashable, object] = {}  # the effects of scripts, by their situations
        self.presets = cache(partial(Presets, root))
        self.images = Images(self)
        self._present: dict[str, bool] = {}
        self._texts: dict[str, str] = {}
        self._listings: dict[str, list[str]] = {}
        self._documents: dict[str, list[Any]] = {}
        self._parsed: dict[tuple[object, str], Any] = {}

    def has(self, name: str) -> bool:
        self.budget.spend(1 if name in self._present else 10)
        if name not in self._present:
            is_there = "\0" not in name and own_file(self.root / name, self.root) is not None
            self._present[name] = is_there
        return self._present[name]

    def has_directory(self, name: str) -> bool:
        self.budget.spend(10)
        return "\0" not in name and own_directory(self.root / name, self.root) is not None

    def is_own_repository(self, url: str) -> bool:
        """Tell whether a repository has the checkout's name, or one that the runner fills in."""
        name = url.rstrip("/").rpartition("/")[2].removesuffix(".git")
        return name.lower() in ("\0", self.root.name.lower())

    def listed(self, directory: str, suffixes: tuple[str, ...] = (".yml", ".yaml")) -> list[str]:
        if directory not in self._listings:
            is_there = self.has_directory(directory)
            paths = sorted((self.root / directory).iterdir()) if is_there else []
            self.budget.spend(len(paths))
            self._listings[directory] = [posixpath.join(directory, path.name) for path in paths]
        self.budget.spend(1 + len(self._listings[directory]) // 20)
        return [name for name in self._listings[directory] if name.endswith(suffixes)]

    def text(self, name: str) -> str:
        if name not in self._texts:
            text = ""
            try:
                if self.has(name):
                    text = text_of(self.root / name, self.root, limits.CI_FILE)
            except InputError:
                self.pass_over(
                    name, f"is larger than the limit of {limits.CI_FILE // limits.MIB} MiB"
                )
            except OSError:
                self.pass_over(name, "cannot be read")
            self.budget.spend(len(text) // 10)
            self._texts[name] = text
        return self._texts[name]

    def start_of(self, name: str) -> str:
        """Give as much of a file as the limit allows."""
        if name not in self._texts and self.has(name):
            with suppress(OSError), (self.root / name).open(errors="replace") as file:
                self._texts[name] = file.read(limits.CI_FILE)
        return self.text(name)

    def documents(self, name: str) -> list[Any]:
        """Give the documents of a YAML file, as plain data."""
        if name not in self._documents:
            text = _TAG.sub(f"['{REFERENCE}', ", self.text(name))
            parts = re.split(r"(?m)^---(?: +#.*| *)$", text, maxsplit=_MOST_DOCUMENTS)
            try:
                nodes = [
                    parse(self.root / name, ErrorCollector(), kind="CI", contents=part.encode())
                    for part in parts
                ]
            except InputError:
                self.pass_over(name, "is not valid YAML")
                nodes = []
            self._documents[name] = [self._plain(node) for node in nodes if node is not None]
        return self._documents[name]

    def data(self, text: str) -> Any:
        """Give what a YAML text holds, or None if it is not valid."""
        self.budget.spend(len(text) // 10)
        text = _TAG.sub(f"['{REFERENCE}', ", text)
        try:
            node = parse(
                self.root, ErrorCollector(), kind="CI", contents=text.encode(errors="replace")
            )
        except InputError:
            return None
        return None if node is None else self._plain(node)

    def mapping(self, name: str) -> dict[str, Any]:
        return as_mapping(next(iter(self.documents(name)), None))

    def table(self, text: str, *keys: str) -> dict[str, Any]:
        """Give a table of a TOML text, or an empty one."""
        table = self.parsed(text, _toml)
        for key in keys:
            table = as_mapping(table.get(key))
        return table

    def parsed(self, text: str, parser: Callable[[str, Budget], Parsed]) -> Parsed:
        """Parse a text once, however many jobs run it."""
        self.budget.spend(len(text) // 1000)
        if (parser, text) not in self._parsed:
            self._parsed[parser, text] = parser(text, self.budget)
        result: Parsed = self._parsed[parser, text]
        return result

    def output_of(self, script: str) -> str:
        """Run a script for its outputs, if that is allowed."""
        if self._run_step and script not in self._outputs and len(self._outputs) < _MOST_RUNS:
            self._outputs[script] = self._run_step(script)
        return self._outputs.get(script, "")

    def pass_over(self, name: str, reason: str) -> None:
        self.notes[f"{name} {reason}, so it is passed over."] = None

    def cut_short(self, name: str, limit: PastLimit) -> None:
        note = f"{name} is past a limit ({limit}), so the rest of it is passed over."
        self.notes[note] = self.cuts[note] = None

    @contextmanager
    def share_for(self, name: str) -> Iterator[None]:
        """Follow one job. If that is past a limit, the others still get their turn."""
        try:
            with self.budget.share():
                yield
        except PastLimit as limit:
            if self.budget.is_spent:
                raise
            self.cut_short(name, limit)

    def _plain(self, node: Node) -> Any:
        """Turn a node into data."""
        self.budget.spend()
        if isinstance(node, MapNode):
            return {str(key): self._plain(value) for key, value in node.items()}
        if isinstance(node, ListNode):
            return [self._plain(item) for item in node]
        if is_null(node):
            return None
        if node.bare and node.lower() in ("true", "false"):
            return node.lower() == "true"
        if node.bare and re.fullmatch(r"0|[1-9][0-9]{0,14}", node):
            return int(node)
        if node.bare and re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", node):
            return Decimal(node)
        return str(node)


def _toml(text: str, budget: Budget) -> dict[str, Any]:
    # The parser's time grows with the square of a dotted key's length.
    budget.spend(sum(line.count(".") ** 2 for line in text.splitlines()) // 100)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def as_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """Give a list as it is, and any other value as a list of one."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def as_text(value: object) -> str:
    """Give the text that a runner makes of a value."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):
        return "Array" if isinstance(value, list) else "Object"
    return "" if value is None else str(value)
