"""Finds the project's compilations in a build record. Pure."""

from dataclasses import dataclass

from envgen.record.model import BuildRecord, Command
from envgen.source.snapshot import SourceVersion


@dataclass(frozen=True, slots=True)
class Compilation:
    """A command that compiled sources, and was no probe."""

    command: Command
    own_files: tuple[str, ...]  # by their names in the checkout; none for vendored or fetched code


def compilations_of(record: BuildRecord, source: SourceVersion) -> list[Compilation]:
    """List the compilations of every step, in order."""
    own = set(source.own_code)
    found = []
    for command in record.commands:
        if command.languages and not command.failed and not command.probe:
            names = map(record.in_source, command.sources)
            found.append(Compilation(command, tuple(n for n in names if n and n in own)))
    return found


def of_the_project(compilations: list[Compilation]) -> list[Compilation]:
    """Keep those of the project's own code, or all if it compiled none of its own."""
    return [each for each in compilations if each.own_files] or compilations
