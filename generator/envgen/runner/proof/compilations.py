"""Finds the compilations in a build record, and which of them are the project's own. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from envgen.buildsystems import names
from envgen.record.model import BuildRecord, Command
from envgen.source.snapshot import SourceVersion
from envgen.steps import STEPS

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_ONLY_PREPROCESS = frozenset(("-E", "-M", "-MM", "--preprocess", "--generate-dependencies"))


@dataclass(frozen=True, slots=True, eq=False)
class Compilation:
    """A command that compiled sources, and was no probe."""

    command: Command
    own_files: tuple[str, ...]  # by their names in the checkout; none for vendored or fetched code

    @property
    def files(self) -> Sequence[str]:
        return self.own_files or self.command.sources

    @property
    def is_cuda(self) -> bool:
        return "cuda" in self.command.languages

    @property
    def is_of_a_dependency(self) -> bool:
        """Whether `setup` compiled it, and not from the project's own files."""
        step = STEPS.get(self.command.step)
        return not self.own_files and step is not None and step.cached


def compilations_of(record: BuildRecord, source: SourceVersion) -> list[Compilation]:
    """List the compilations of every step, in order."""
    built = _built_compilers(record)
    commands = [each for each in record.commands if _compiles(each) and each.program not in built]
    sources = {path for command in commands for path in command.sources}
    checkout = _Checkout(record, source, sources)
    return [Compilation(command, checkout.own_files(command)) for command in commands]


def of_the_project(compilations: Sequence[Compilation]) -> list[Compilation]:
    """Keep those of the project's own code. With none, what it generated or fetched stands in."""
    own = [each for each in compilations if each.own_files]
    return own or [each for each in compilations if not each.is_of_a_dependency]


def files_of(compilations: Iterable[Compilation]) -> set[str]:
    return {name for each in compilations for name in each.files}


def _compiles(command: Command) -> bool:
    if command.failed or command.probe or not command.languages:
        return False
    has_file = any(path != "-" and not path.startswith("/dev/") for path in command.sources)
    return has_file and _ONLY_PREPROCESS.isdisjoint(command.arguments)


def _built_compilers(record: BuildRecord) -> set[str]:
    """Find the programs that the project linked and then ran, also as installed copies."""
    linked = [out for each in record.commands for out in each.outputs if out.fingerprint]
    fingerprints = {each.fingerprint for each in linked}
    loads = (load for step in record.loaded.values() for load in step)
    copies = {each.path for each in loads if each.fingerprint in fingerprints}
    return copies | {each.path for each in linked}


class _Checkout:
    """Gives a container's paths their names in the checkout, also in a copy of the tree."""

    def __init__(self, record: BuildRecord, source: SourceVersion, compiled: set[str]) -> None:
        self._record, self._source = record, source
        self._roots = [record.root, *_copies(record, source.tree, compiled)]
        self._roots.sort(key=len, reverse=True)  # a copy may lie in the build directory
        self._names: dict[str, str | None] = {}

    def own_files(self, command: Command) -> tuple[str, ...]:
        """Name the project's sources that a command compiled, or that its sources included."""
        named = [name for name in map(self._name_of, command.sources) if name]
        if not named:  # a unity build, or a generated wrapper
            included = (path for path in command.inputs if path.endswith(_SOURCE_SUFFIXES))
            named = [name for name in map(self._name_of, included) if name]
        return tuple(filter(self._source.is_own, named))

    def _name_of(self, path: str) -> str | None:
        if path not in self._names:
            below = (path[len(root) + 1 :] for root in self._roots if path.startswith(f"{root}/"))
            self._names[path] = next((name for name in below if name in self._source.tree), None)
        return self._names[path]


def _copies(record: BuildRecord, tree: Mapping[str, object], compiled: set[str]) -> list[str]:
    """Find the directories that hold a copy of the checkout, such as an unpacked sdist.

    A dependency may have a file of the same name. So most of what was compiled below a copy is
    in the checkout, and was not compiled there.
    """
    in_place = {record.in_source(path) for path in compiled}
    elsewhere = [path for path in compiled if record.in_source(path) not in tree]
    matches: dict[str, int] = {}
    for path in elsewhere:
        parts = path.split("/")
        for cut in range(2, len(parts)):
            name = "/".join(parts[cut:])
            if name in tree:
                root = "/".join(parts[:cut])
                matches[root] = matches.get(root, 0) + (name not in in_place)
                break
    return [
        root
        for root, count in matches.items()
        if count and not names.is_vendored(root)
        if 2 * count >= sum(path.startswith(f"{root}/") for path in elsewhere)
    ]
