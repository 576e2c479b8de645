"""What CMake did in a configure run: its own trace, its cache, and its file API's sources."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from envgen.buildsystems.suggestions import BuiltTree
from envgen.layout import SYSTEM_SCRIPTS

_CACHE_ENTRY = re.compile(r"([\w+.-]+):(\w+)=(.*)")
_FALSE = re.compile(r"(?i)|0|OFF|NO|N|FALSE|IGNORE|.*NOTFOUND")
_DECLARES_TEST = re.compile(r"add_test|\w*(add|discover)_\w*tests?")
_NAMES_SOURCES = re.compile(r"\w*add_\w+|target_sources|cuda_\w+")
_SOURCE = re.compile(r".*\.(c|cc|cpp|cxx|cu)")


def is_true(value: str) -> bool:
    return not _FALSE.fullmatch(value)


@dataclass(frozen=True, kw_only=True)
class Call:
    """One command that CMake ran, with its variables expanded."""

    command: str  # in lower case
    arguments: Sequence[str]  # with lists taken apart
    file: str  # its name in the checkout, or empty
    line: int = 0
    is_own: bool  # the file is not another project's


@dataclass(frozen=True, kw_only=True)
class Trace:
    calls: Sequence[Call] = ()
    cache: Mapping[str, str]
    sources: frozenset[str] = frozenset()  # of its targets, if it got as far as generating
    has_stopped: bool = False  # at an error that cannot be passed over, such as a missing compiler

    @cached_property
    def own(self) -> list[Call]:
        return [call for call in self.calls if call.is_own]

    @cached_property
    def project(self) -> str:
        return self.cache.get("CMAKE_PROJECT_NAME", "")

    @cached_property
    def tests(self) -> set[tuple[str, ...]]:
        """The calls that declare a test."""
        declaring = (call for call in self.own if _DECLARES_TEST.fullmatch(call.command))
        return {(call.file, *call.arguments) for call in declaring}

    @cached_property
    def files(self) -> set[str]:
        """The project's CMake files that ran, and the sources that those gave to a target."""
        named = {call.file for call in self.own}
        for call in self.own:
            if _NAMES_SOURCES.fullmatch(call.command):
                named.update(filter(_SOURCE.fullmatch, call.arguments))
        return named

    @cached_property
    def options(self) -> dict[str, str]:
        """The description of each switch that the project's own files declare."""
        declared = {}
        for call in self.own:
            name, *rest = call.arguments or [""]
            is_cached = call.command == "set" and "CACHE" in rest and "BOOL" in rest
            if (is_cached or call.command.endswith("option")) and name in self.cache:
                declared[name] = " ".join(rest)
        return declared

    def choices(self) -> Iterator[tuple[str, str]]:
        """List the values that a cached variable offers, or is compared with."""
        for name in self.cache:
            for value in filter(None, self.cache.get(f"{name}-STRINGS", "").split(";")):
                yield name, value
        for words in self.conditions():
            for operand, operator, value in zip(words, words[1:], words[2:], strict=False):
                if operator in ("STREQUAL", "MATCHES"):
                    yield from ((name, value) for name in self._variables_behind(operand))

    def _variables_behind(self, operand: str) -> list[str]:
        """List the cached variables that an operand may be. The trace has `${NAME}` expanded."""
        if operand in self.cache:
            return [operand]
        return self._names_by_value.get(operand.lower(), [])

    @cached_property
    def _names_by_value(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, value in self.cache.items():
            if name.isidentifier() and not name.startswith("CMAKE_") and value:
                names.setdefault(value.lower(), []).append(name)
        return names

    def left_to_the_user(self) -> list[str]:
        """List the undeclared variables whose absence the project tests for."""
        found = []
        for words in self.conditions():
            match words:
                case ["NOT", name] | ["NOT", "DEFINED", name]:
                    is_result = name.startswith("CMAKE_") or name.upper().endswith("_FOUND")
                    if name.isidentifier() and not is_result and not self.cache.get(name):
                        found.append(name)
        return list(dict.fromkeys(found))

    def conditions(self) -> Iterator[Sequence[str]]:
        return (call.arguments for call in self.own if call.command in ("if", "elseif"))

    def is_on(self, name: str) -> bool:
        return is_true(self.cache.get(name, ""))


def cache_in(text: str) -> dict[str, str]:
    entries = filter(None, map(_CACHE_ENTRY.fullmatch, text.splitlines()))
    return {entry[1]: entry[3] for entry in entries}


def cache_of(tree: BuiltTree) -> dict[str, str]:
    """Give the cache as the configure step left it."""
    return cache_in(tree.read(f"{tree.project.build_dir}/CMakeCache.txt"))


def trace(tree: BuiltTree, build_dir: str, options: Sequence[str] = ()) -> Trace:
    """Configure again with some more options. It has no calls if CMake is older than 3.17.

    Going on past a project's own refusals is not safe beside files of the host that it may write.
    """
    if any(mount.writable for mount in tree.project.mounts):
        return Trace(cache={})
    script = f"{SYSTEM_SCRIPTS}/cmake/trace-configure"
    return parse(tree.run(shlex.join([script, build_dir, *options])), tree)


def parse(text: str, tree: BuiltTree) -> Trace:
    calls, cache, sources = [], [], set()
    for line in text.split("\n"):
        kind, _, rest = line.partition(" ")
        if kind == "cache":
            cache.append(rest)
        elif kind == "source":
            sources.add(tree.name_of(rest))
        elif call := _call(line, tree):
            calls.append(call)
    return Trace(
        calls=calls,
        cache=cache_in("\n".join(cache)),
        sources=frozenset(sources - {""}),
        has_stopped=text.startswith("stopped\n"),
    )


def _call(line: str, tree: BuiltTree) -> Call | None:
    try:
        event = json.loads(line)
        file = tree.name_of(event["file"])
        return Call(
            command=event["cmd"].lower(),
            arguments=[word for argument in event["args"] for word in argument.split(";")],
            file=file,
            line=int(event.get("line", 0)),
            is_own=bool(file) and tree.is_own(file),
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None  # the project can write there too, and the last line may be cut short
