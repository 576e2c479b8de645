"""The lock, as a value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from envgen.fetch.store import PackageFile
from envgen.lockfile.downloads import Downloads
from envgen.lockfile.recipes import Data
from envgen.lockfile.request import APT, LockRequest
from envgen.model import Decisions
from envgen.util.files import digest

PlacedPackage = tuple[str, PackageFile]
"""A package with where it goes: APT, TARGET, or a conda prefix."""

PIP = "pip"
EVERYTHING = "*"  # as the name of a package to update


@dataclass(frozen=True, kw_only=True)
class LockedBase:
    """A registry's image, or the packages that a bootstrapped one is made from."""

    date: int  # SOURCE_DATE_EPOCH for every image on it
    glibc: str
    image: str = ""  # name@digest
    contents: str = ""  # a hash of its layers' ids and settings, which every engine agrees on
    packages: tuple[PackageFile, ...] = ()
    # Each package of an image, for the bill of materials: `NAME VERSION ARCHITECTURE [SOURCE]`.
    installed: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def id(self) -> str:
        return digest(self.date, self.contents, sorted(file.sha256 for file in self.packages))

    @property
    def tag(self) -> str:
        """The local name of a registry's image."""
        return f"envgen-base:{self.id}"


@dataclass(frozen=True, kw_only=True)
class Layer:
    parent: str  # the id of a layer or of a base
    items: frozenset[PlacedPackage]

    @cached_property
    def id(self) -> str:
        return digest(self.parent, sorted((root, file.sha256) for root, file in self.items))

    @cached_property
    def size(self) -> int:
        return sum(file.size for _, file in self.items)

    def by_install_root(self) -> dict[str, list[PackageFile]]:
        roots: dict[str, list[PackageFile]] = {}
        for root, file in sorted(self.items, key=lambda i: (i[0], i[1].name)):
            roots.setdefault(root, []).append(file)
        return roots


@dataclass(frozen=True, kw_only=True)
class LockEntry:
    """The answer to one request."""

    request: LockRequest
    names: tuple[str, ...] = ()  # labels, for people who read the lock
    toolchains: tuple[Data, ...] = ()  # what asks for it, each with its recipe; see head.py
    edition: int = 0  # for the migration, while an entry from version 1 has no toolchains
    rejected: str = ""  # why no answer exists
    layers: tuple[Layer, ...] = ()
    installer: PackageFile | None = None  # micromamba, when a layer has conda packages
    pip: tuple[PackageFile, ...] = ()
    pip_build: tuple[PackageFile, ...] = ()  # what builds the pip packages that have no wheel
    sources: tuple[PackageFile, ...] = ()  # in the order of request.sources

    def items(self) -> Iterator[PlacedPackage]:
        """What is installed on top of the base."""
        for layer in self.layers:
            yield from layer.items
        yield from ((PIP, file) for file in self.pip)

    def files(self) -> Iterator[PackageFile]:
        yield from (file for _, file in self.items())
        yield from (*self.pip_build, *self.sources, *filter(None, [self.installer]))


@dataclass(frozen=True, kw_only=True)
class Lock:
    bases: Mapping[str, LockedBase] = field(default_factory=dict)  # by LockRequest.base_key
    entries: Mapping[str, LockEntry] = field(default_factory=dict)  # by LockRequest.key
    downloads: Downloads = field(default_factory=dict)
    decisions: Decisions = field(default_factory=Decisions)
    is_version_1: bool = field(default=False, compare=False)  # its file has not been rewritten

    def base_of(self, entry: LockEntry) -> LockedBase:
        return self.bases[entry.request.base_key]

    def id_of(self, entry: LockEntry) -> str:
        """A hash of all that the lock puts in an entry's image."""
        last = entry.layers[-1].id if entry.layers else self.base_of(entry).id
        return digest(last, [f.sha256 for f in (*entry.pip, *entry.pip_build, *entry.sources)])

    def files(self) -> set[PackageFile]:
        return {
            *(file for base in self.bases.values() for file in base.packages),
            *(file for entry in self.entries.values() for file in entry.files()),
        }

    def installed(self, entry: LockEntry) -> dict[tuple[str, str], PackageFile]:
        """Each package of an environment by root and name, with a bootstrapped base's own."""
        items = [*((APT, file) for file in self.base_of(entry).packages), *entry.items()]
        return {(root, file.name): file for root, file in items}
