"""What a build system's module gives."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from envgen.buildsystems.reading import text_of as text_of
from envgen.model import Packages, Project

BUILD = '"$ENVGEN_BUILD_DIR"'
JOBS = '"$ENVGEN_JOBS"'
TEST_JOBS = '"${ENVGEN_TEST_JOBS:-$ENVGEN_JOBS}"'
# The files that catalog/data/components/target.yaml writes.
CMAKE_TOOLCHAIN_FILE = "/etc/target/toolchain.cmake"
MESON_CROSS_FILE = "/etc/target/meson.ini"
COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a project's build asks of its environment."""

    axes: tuple[str, ...] = ()  # switched on when the matrix file leaves them out
    packages: Packages = field(default_factory=Packages)
    system: str = "none"  # whose needs these are, for the catalog's rules
    files: tuple[str, ...] = ()  # read or looked for, from the source; any of them may be absent

    def __add__(self, other: "Needs") -> "Needs":
        axes = tuple(dict.fromkeys(self.axes + other.axes))
        return Needs(axes=axes, packages=self.packages + other.packages)


Commands = Mapping[str, tuple[str, ...]]
"""Shell commands, by step."""


@dataclass(frozen=True, kw_only=True)
class Only:
    """What narrows the steps, as words for the shell. Each is empty if it is not asked for."""

    tests: str = ""  # a pattern
    targets: str = ""


@dataclass(frozen=True, kw_only=True)
class BuiltTree:
    """The copy of the source, once its steps have run."""

    project: Project
    sources: Collection[str]  # the paths that it came with
    read: Callable[[str], str]  # gives a file's text, or nothing if it is not there
    run: Callable[[str], str]  # gives a shell command's output, or nothing if it fails


@dataclass(frozen=True, kw_only=True)
class Lead:
    """A way that may make a project's tests run."""

    id: str
    cause: str
    remedy: Mapping[str, Any]  # as part of a matrix file


def switch_lead(options: Sequence[str], *, plain: bool) -> Lead:
    """`plain`: the options are named as those of a project's ordinary tests are."""
    return Lead(
        id="tests-switched-off" if plain else "tests-behind-option",
        cause=f"Tests are built only with {' '.join(options)}.",
        remedy={"project": {"options": list(options)}},
    )


def target_lead(commands: Sequence[str], targets: Iterable[str]) -> Lead:
    return Lead(
        id="tests-in-target",
        cause=f"Tests have a target of their own: {', '.join(targets)}.",
        remedy={"project": {"test": list(commands)}},
    )


@dataclass(frozen=True, kw_only=True)
class BuildSystem:
    name: str
    files: tuple[str, ...]  # any of them marks a project as this system's
    commands: Callable[[Project, Only], Commands]
    reports: tuple[str, ...] = ()  # globs of its test reports; {build} is the build folder
    needs: Callable[[Project, int], Needs] = lambda project, edition: Needs()
    filters: bool = True  # its test runner takes a pattern
    shims: tuple[str, ...] = COMPILERS  # the programs on PATH that go through the compile cache
    leads: Callable[[BuiltTree], Iterable[Lead]] = lambda tree: ()  # the likeliest first
    not_found: Callable[[BuiltTree], Iterable[str]] = lambda tree: ()  # that it did without
    keep_going: str = "MAKEFLAGS=-k step build"  # builds all that can be built
    compile_commands: str = ""  # prints a configured tree's compile_commands.json

    def marks(self, folder: Path) -> bool:
        return any(os.path.isfile(folder / name) for name in self.files)  # noqa: PTH113
