"""The values of a build record. Every path is one of the container, and is absolute."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True, slots=True)
class Output:
    """A file that a command wrote."""

    path: str
    kind: str = ""  # object, program or library, if it is an ELF file
    machine: int = 0  # ELF's number for the processor
    fingerprint: str = ""  # of a program's or library's code, which its copies share


@dataclass(frozen=True, slots=True)
class Child:
    """A compiler that a command ran in turn: nvcc's host compiler, cicc or ptxas."""

    program: str
    arguments: Sequence[str]


@dataclass(frozen=True, kw_only=True, slots=True)
class Command:
    """One run of a compiler's driver or a linker, which may both compile and link."""

    step: str
    program: str  # the file that ran, behind any link or script
    name: str  # what it was called
    directory: str
    arguments: Sequence[str]  # with response files expanded, and the flags that envgen added
    sources: Sequence[str] = ()  # with no link in their paths
    languages: Sequence[str] = ()  # those of c, c++ and cuda that its sources have
    inputs: Sequence[str] = ()  # all that it read outside the system's directories
    outputs: Sequence[Output] = ()
    children: Sequence[Child] = ()
    failed: bool = False
    probe: bool = False  # a build system was only trying the compiler out
    cache: str = ""  # hit or miss, if the compile cache was asked


@dataclass(frozen=True, slots=True)
class Start:
    """A program that a step started."""

    program: str  # the file that ran, which for a script is its interpreter
    named: str  # the path that was started, which may be relative


@dataclass(frozen=True, slots=True)
class Load:
    """A program or library that a step started or loaded, natively or under qemu."""

    path: str
    fingerprint: str


@dataclass(frozen=True, kw_only=True)
class BuildRecord:
    root: str = ""  # the source directory, with no link in its path
    own_compilers: Sequence[str] = ()  # the programs behind the image's CC, CXX and nvcc
    commands: Sequence[Command] = ()
    # These three are by step, and name each thing once.
    started: Mapping[str, Sequence[Start]] = field(default_factory=dict)
    loaded: Mapping[str, Sequence[Load]] = field(default_factory=dict)
    read: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the system's, but by probes

    def in_source(self, path: str) -> str | None:
        """Give a path from the source directory, or None if it lies outside."""
        return path[len(self.root) + 1 :] if path.startswith(f"{self.root}/") else None
