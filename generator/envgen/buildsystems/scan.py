"""What the readers of build files find out about a project."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from envgen import limits
from envgen.buildsystems.names import builds_docs, is_vendored, switches_tests
from envgen.buildsystems.reading import own_file, text_of

_MOST = 2000  # options, requirements, or dependencies of one kind
_LONGEST_NAME = 200
_DEEPEST = 100  # directories
_NOT_BUILT = re.compile(
    r"(?i)\..*|_?build.*|cmake-build-.*|v?env|contrib|docs?|examples?|samples?|bench.*|fuzz.*|debian"
)
_DOWNLOAD = re.compile(r"\b(wget|curl) .{0,1000}?(://|\$)|\bgit clone\b|\bpip3? install\b")


@dataclass(frozen=True, kw_only=True)
class Dependency:
    kind: str  # as diagnosis.needs.provider takes it
    name: str
    required: bool
    origin: str  # the file that asks for it


@dataclass(kw_only=True)
class ProjectScan:
    root: Path
    below: str = ""  # the directory of the build files, if the root has none
    wants: list[Dependency] = field(default_factory=list)
    axes: dict[str, tuple[str, str]] = field(default_factory=dict)  # a range, and why
    pip: dict[str, str] = field(default_factory=dict)  # each requirement's origin
    options: dict[str, str] = field(default_factory=dict)  # why each is given
    network: dict[str, str] = field(default_factory=dict)  # why each step needs it
    compilers: dict[str, str] = field(default_factory=dict)  # the pipeline that uses each
    settings: dict[str, tuple[str, str]] = field(default_factory=dict)  # of `project`, and why
    is_python_package: bool = False
    notes: list[str] = field(default_factory=list)  # on files that could not be read
    _wanted: dict[str, set[tuple[str, bool]]] = field(default_factory=dict)  # by kind

    @property
    def in_source(self) -> bool:
        """Whether it is safest to build in the source directory."""
        return self.settings.get("build_dir", ("", ""))[0] == "."

    def want(self, kind: str, name: str, file: Path, *, required: bool) -> None:
        """Add a dependency, unless its name holds a variable."""
        wanted = self._wanted.setdefault(kind, set())
        if (name, required) in wanted or len(wanted) >= _MOST or len(name) > _LONGEST_NAME:
            return
        if re.fullmatch(r"[\w/][\w./+-]*", name, re.ASCII):
            wanted.add((name, required))
            self.wants.append(
                Dependency(kind=kind, name=name, required=required, origin=self.name(file))
            )

    def want_modules(self, text: str, file: Path, *, required: bool) -> None:
        """Add pkg-config's modules, as in `glib-2.0 >= 2.56 zlib`."""
        names = re.sub(r"[<>=!]+\s*\S+", " ", text[:_MOST]).replace(",", " ").split()
        for name in names[:100]:
            self.want("library", name, file, required=required)

    def want_requirement(self, requirement: str, file: Path) -> None:
        if requirement not in self.pip and len(self.pip) < _MOST:
            self.pip[requirement] = self.name(file)

    def switch(self, option: str, name: str) -> None:
        why = "leaves out what no test needs" if builds_docs(name) else "builds the tests"
        if len(self.options) < _MOST and len(name) <= _LONGEST_NAME:
            self.options[option] = why

    def note_downloads(self, command: str, step: str, file: Path) -> None:
        if found := _DOWNLOAD.search(command):
            self.network[step] = self.network.get(step) or f"{self.name(file)} downloads"
            self.want("program", found[0].split()[0], file, required=True)

    def holds(self, name: str) -> bool:
        """Tell whether the project has a file of this name anywhere, or a template for one."""
        return name.rpartition("/")[2] in self._names

    @cached_property
    def _names(self) -> set[str]:
        return {name.removesuffix(".in") for _, _, names in self._walk() for name in names}

    def name(self, file: Path) -> str:
        return os.path.relpath(file, self.root)

    def text(self, file: Path, limit: int = limits.PACKAGE_FILE) -> str:
        return text_of(file, self.root, limit)

    def files(self, pattern: str, *, quietly: bool = False) -> Iterator[tuple[Path, str]]:
        """Give the project's own files with such a name, and their text. Large ones get a note."""
        for path in self.paths(pattern):
            if path.stat().st_size <= limits.SCANNED_FILE:
                yield path, self.text(path, limits.SCANNED_FILE)
            elif not quietly:
                self.pass_over(path, limits.SCANNED_FILE)

    def pass_over(self, file: Path, limit: int) -> None:
        size = f"larger than the limit of {limit // limits.MIB} MiB"
        self.notes.append(f"{self.name(file)} is {size}, so it is passed over.")

    def paths(self, pattern: str) -> Iterator[Path]:
        """List the project's own files with such a name. Vendored ones are left out."""
        for directory, directories, names in self._walk():
            directories[:] = sorted(name for name in directories if _is_built(name))
            for name in sorted(names):
                if re.fullmatch(pattern, name) and own_file(Path(directory, name), self.root):
                    yield Path(directory, name)

    def _walk(self) -> Iterator[tuple[str, list[str], list[str]]]:
        for directory, directories, names in os.walk(self.root):
            if directory.count(os.sep) > _DEEPEST:
                directories.clear()
            yield directory, directories, names


def _is_built(directory: str) -> bool:
    return not (_NOT_BUILT.fullmatch(directory) or is_vendored(directory))


def wanted_setting(option: str) -> bool | None:
    """Give the value at which an option builds the ordinary tests, or leaves the docs out."""
    return False if builds_docs(option) else switches_tests(option)


def uncommented(text: str) -> str:
    return re.sub(r"(?m)(^|\s)#.*", "", text)
