"""The entries of compile_commands.json that a build record gives. Pure."""

import posixpath
from collections.abc import Iterator
from typing import Any

from envgen.buildsystems import SYSTEMS
from envgen.layout import WORK
from envgen.record.model import BuildRecord, Command

_ONLY_PREPROCESSES = frozenset(("-E", "-M", "-MM"))
_TAKES_A_FILE = ("-o", "-include", "-imacros", "-MF", "-MT", "-MQ")


def entries(record: BuildRecord) -> Iterator[dict[str, Any]]:
    """Give an entry for each source of each compilation, but those of probes and dependencies."""
    for command in record.commands:
        if command.probe or not command.languages:
            continue
        if not _ONLY_PREPROCESSES.isdisjoint(command.arguments):
            continue
        places = _places_of_sources(command)
        for source in command.sources:
            is_dependency = command.step == "setup" and not record.in_source(source)
            if is_dependency or not source.startswith(f"{WORK}/"):
                continue
            arguments = [command.name]
            for place, word in enumerate(command.arguments):
                if place not in places:
                    arguments.append(word)
                elif places[place] == source:
                    arguments.append(source)
            yield {"directory": command.directory, "file": source, "arguments": arguments}


def lasting_path(path: str) -> str:
    """Give the path that a file has once the build has ended."""
    for system in SYSTEMS.values():
        path = system.lasting_path(path)
    return path


def _places_of_sources(command: Command) -> dict[int, str]:
    """Find each source among the arguments, which have them in the same order."""
    places: dict[int, str] = {}
    for place, word in enumerate(command.arguments):
        if len(places) == len(command.sources):
            break
        source = command.sources[len(places)]
        is_value = place and command.arguments[place - 1] in _TAKES_A_FILE
        if word.startswith("-") or is_value:
            continue
        # A link may have another name than its source, but hardly another suffix.
        if posixpath.splitext(word)[1] == posixpath.splitext(source)[1]:
            places[place] = source
    return places
