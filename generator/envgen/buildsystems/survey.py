"""What a build system says that it would build, and what it lacks for that."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from envgen.buildsystems.suggestions import BuiltTree

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu")
_OUTPUT_OPTIONS = ("-o", "-MF", "-MT", "-MQ")  # each with a value after it
_OUTPUT_SWITCHES = ("-c", "-MD", "-MMD", "-MP")
_LONGEST_SCRIPT = 100_000  # Linux allows 128 KiB for one argument
_PREPROCESSING_SECONDS = 20


@dataclass(frozen=True, kw_only=True)
class Dependency:
    kind: str  # as diagnosis.needs.provider or diagnosis.lookups.missing_thing takes it
    name: str
    required: bool
    origin: str  # the file that asks for it
    is_included: bool = False  # by a source, and not sought by the build system
    has_own_path: bool = False  # the build system's search does not use the compiler's


@dataclass(frozen=True)
class PlannedCommand:
    directory: str
    words: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Survey:
    missing: Sequence[Dependency] = ()  # sought, and not found
    requirements: Mapping[str, str] = field(default_factory=dict)  # for pip, each with its origin
    sources: Collection[str] = ()  # those that it would compile, by their names in the checkout
    commands: Sequence[PlannedCommand] = ()  # those that compile them
    documentation: Sequence[str] = ()  # the options that would leave it out


def missing_headers(tree: BuiltTree, commands: Sequence[PlannedCommand]) -> list[Dependency]:
    """Have the compiler list the headers that it cannot find, for as many sources as is quick."""
    lines = list(_header_listings(commands))
    while sum(map(len, lines)) > _LONGEST_SCRIPT:
        lines = lines[1::2]
    if not lines:
        return []
    listed = tree.run(shlex.join(["/envgen/missing-headers", str(_PREPROCESSING_SECONDS), *lines]))
    origins: dict[str, str] = {}
    for line in listed.splitlines():
        header, _, source = line.partition("\t")
        origins.setdefault(header, tree.name_of(source) or source)
    return [
        Dependency(kind="header", name=header, required=True, origin=origin, is_included=True)
        for header, origin in sorted(origins.items())
    ]


def _header_listings(commands: Sequence[PlannedCommand]) -> Iterator[str]:
    """Turn each compilation into a command that prints what its source includes."""
    for command in commands:
        kept, given = [], iter(command.words)
        for word in given:
            if word in _OUTPUT_OPTIONS:
                next(given, None)
            elif word not in _OUTPUT_SWITCHES:
                kept.append(word)
        if (
            kept
            and "nvcc" not in kept[0]
            and any(PurePosixPath(w).suffix in _SOURCES for w in kept)
        ):
            # The build may first fill an include directory of its own, as with a download.
            checks = "".join(f" && test -d {shlex.quote(each)}" for each in _made_later(command))
            yield f"cd {shlex.quote(command.directory)}{checks} && {shlex.join(kept)} -M -MG"


def _made_later(command: PlannedCommand) -> Iterator[str]:
    """List the include directories that lie below the directory where a command runs."""
    for word in command.words:
        path = word.removeprefix("-I")
        if path.startswith(f"{command.directory}/") and path.endswith("/include"):
            yield path


def words_of(command: str) -> list[str]:
    """Split a simple shell command. One that cannot be split has no words."""
    try:
        return shlex.split(command)
    except ValueError:
        return []


def planned_in(database: object) -> list[PlannedCommand]:
    """Read the entries of a compile_commands.json."""
    commands = []
    for entry in database if isinstance(database, list) else ():
        if isinstance(entry, dict):
            words = words_of(str(entry.get("command", "")))
            commands.append(PlannedCommand(str(entry.get("directory", "")), words))
    return commands
