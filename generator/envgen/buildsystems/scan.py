"""What a project declares as data, such as its manifests, for the first draft of its matrix."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from envgen import limits
from envgen.buildsystems.names import (
    CUDA_SUFFIXES,
    is_example,
    is_in_test_directory,
    is_test_file,
    is_vendored,
)
from envgen.buildsystems.reading import own_file, text_of
from envgen.buildsystems.survey import Dependency

_MOST = 1000  # notes, requirements, or dependencies of one kind
_LONGEST_NAME = 200
_DEEPEST = 100  # directories
_NOT_BUILT = re.compile(
    r"(?i)\..*|_?build.*|cmake-build-.*|v?env|contrib|docs?|examples?|samples?|bench.*|fuzz.*|debian"
)


@dataclass(kw_only=True)
class ProjectScan:
    root: Path
    below: str = ""  # the directory of the build files, if the root has none
    wants: list[Dependency] = field(default_factory=list)
    axes: dict[str, tuple[str, str]] = field(default_factory=dict)  # a range, and why
    pip: dict[str, str] = field(default_factory=dict)  # each requirement's origin
    pip_indexes: dict[str, str] = field(default_factory=dict)  # and each index's
    conda: dict[str, str] = field(default_factory=dict)  # an environment file, and why
    settings: dict[str, tuple[str, str]] = field(default_factory=dict)  # of `project`, and why
    options: dict[str, str] = field(default_factory=dict)  # for the build system, and why
    is_python_package: bool = False
    notes: list[str] = field(default_factory=list)  # on files that could not be read
    remarks: list[str] = field(default_factory=list)  # comments that ask for nothing
    _wanted: dict[str, set[tuple[str, bool]]] = field(default_factory=dict)  # by kind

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

    @property
    def has_enough_requirements(self) -> bool:
        return len(self.pip) >= _MOST

    def want_requirement(self, requirement: str, file: Path) -> None:
        if requirement not in self.pip and not self.has_enough_requirements:
            self.pip[requirement] = self.name(file)

    def note(self, text: str) -> None:
        if len(self.notes) < _MOST and text not in self.notes:
            self.notes.append(text)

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

    def cuda_sources(self) -> list[Path]:
        paths = self.paths("|".join(f".*{re.escape(each)}" for each in CUDA_SUFFIXES))
        return [path for path in paths if not is_example(self.name(path))]

    def has_native_tests(self) -> bool:
        sources = map(self.name, self.paths(r".*\.(c|cc|cpp|cxx|cu)"))
        return any(is_test_file(each) or is_in_test_directory(each) for each in sources)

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


def uncommented(text: str) -> str:
    return re.sub(r"(?m)(^|\s)#.*", "", text)
