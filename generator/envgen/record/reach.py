"""Follows a build record from the project's sources to the programs that hold them. Pure."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from envgen.buildsystems.names import CUDA_SUFFIXES, is_example
from envgen.model import Reach
from envgen.record.model import BuildRecord, Command, Output
from envgen.record.usage import TEST_STEPS, fingerprints_loaded, linked_by


@dataclass(frozen=True)
class Link:
    """A program or library, with the project's own sources in it but for those of archives."""

    command: Command
    output: Output
    sources: frozenset[str]


def links_of(record: BuildRecord, own: Collection[str]) -> Iterator[Link]:
    """List what the steps linked. `own` is a set of the project's source files."""
    in_object: dict[str, set[str]] = {}
    for command in record.commands:
        sources = _own_sources(record, command, own)
        for path in command.inputs:
            sources.update(in_object.get(path, ()))
        for output in command.outputs:
            if output.kind not in ("program", "library"):
                in_object[output.path] = sources
        for output in linked_by(command):
            yield Link(command, output, frozenset(sources))


def reach_of(record: BuildRecord, own: Collection[str]) -> Reach:
    compiled, broken, started = set[str](), set[str](), set[str]()
    for command in record.commands:
        sources = set() if command.probe else _own_sources(record, command, own)
        if "cuda" not in command.languages:  # a build with no toolkit may take them for C++
            sources = {name for name in sources if not name.endswith(CUDA_SUFFIXES)}
        compiled |= sources
        if command.failed:
            broken |= sources
    loaded = fingerprints_loaded(record, TEST_STEPS)
    for link in links_of(record, own):
        if link.output.fingerprint in loaded:
            started |= link.sources
    return Reach(
        compiled=tuple(sorted(compiled)),
        broken=tuple(sorted(broken)),
        started=tuple(sorted(started)),
        cuda=cuda_sources(own),
    )


def cuda_sources(own: Collection[str]) -> tuple[str, ...]:
    sources = (name for name in own if name.endswith(CUDA_SUFFIXES))
    return tuple(sorted(name for name in sources if not is_example(name)))


def _own_sources(record: BuildRecord, command: Command, own: Collection[str]) -> set[str]:
    return {name for name in map(record.in_source, command.sources) if name and name in own}
