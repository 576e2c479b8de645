"""The one version of a project's source that all environments of a run test."""

import os
import re
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from envgen.buildsystems import names
from envgen.errors import InputError
from envgen.layout import SOURCE, WORK
from envgen.model import Selection
from envgen.project import Project
from envgen.source import checkout, git_copy, git_state, source_scan
from envgen.source.source_scan import PYTHON_TESTS, Tree
from envgen.util.files import digest

if TYPE_CHECKING:
    from envgen.source.frozen import Archive, FrozenFiles
    from envgen.source.source_archive import Placement

_CODE = re.compile(r"\.(c|cc|cpp|cxx|cu|py|sh)$")


@dataclass(frozen=True)
class SourceVersion:
    """What a source holds.

    Its incidental files count as inputs only of a run that reads them. They are the matrix file,
    the lock, and the files and directories in each `.git`.
    """

    tree: Tree
    commit: str | None
    own_files: Collection[str]  # the matrix file and the lock

    @cached_property
    def incidental(self) -> Mapping[str, str]:
        """The fingerprint of each incidental file. A directory's name ends in a slash."""
        return self._own_fingerprints | git_state.fingerprints(self.tree)

    @cached_property
    def incidental_roots(self) -> list[str]:
        """The matrix file, the lock and each `.git`, if the source has them."""
        repositories = [name for name in self.tree if f"/{name}".endswith("/.git")]
        return sorted([*self._own_fingerprints, *repositories])

    @cached_property
    def _own_fingerprints(self) -> dict[str, str]:
        entries = {name: self.tree[name] for name in sorted(self.own_files) if name in self.tree}
        return {name: digest([e.fingerprint]) for name, e in entries.items() if e.kind == "file"}

    @cached_property
    def hash(self) -> str:
        """A hash of all files but the incidental ones."""
        files = {
            name: (entry.kind, entry.fingerprint)
            for name, entry in self.tree.items()
            if name not in self.incidental and not source_scan.is_git(name)
        }
        return digest(files)

    @cached_property
    def markers(self) -> Mapping[str, str]:
        """For each marker, one file that has it."""
        found: dict[str, str] = {}
        for name, entry in self.tree.items():
            if name not in self.incidental:
                found |= dict.fromkeys(entry.markers, name)
        return found

    @cached_property
    def own_code(self) -> list[str]:
        """The project's source files and scripts, without submodules and vendored code."""
        return [
            name
            for name, entry in self.tree.items()
            if entry.kind == "file" and _CODE.search(name) and self.is_own(name)
        ]

    def is_own(self, name: str) -> bool:
        """Tell whether a file of the tree lies outside submodules and vendored code."""
        return not name.startswith(self._submodules) and not _is_foreign(name)

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        return tuple(name.removesuffix(".git") for name in self.tree if name.endswith("/.git"))

    @cached_property
    def test_files(self) -> list[str]:
        """The files that are named as tests are, or that hold tests for Python."""
        found = []
        for name in self.own_code:
            named = names.is_test_file(name)
            if not name.endswith(".py"):
                is_test = named
            else:
                placed = named or names.is_in_test_directory(name)
                is_test = placed and PYTHON_TESTS in self.tree[name].markers
            if is_test and not name.endswith(("conftest.py", "/__init__.py")):
                found.append(name)
        return found

    @cached_property
    def test_scripts(self) -> list[str]:
        """The test files that an interpreter reads, of which the build record knows nothing."""
        return [name for name in self.test_files if name.endswith((".py", ".sh"))]

    def signs_of_tests(self) -> list[str]:
        """List the files which show that the project has tests."""
        return self.test_files or list(filter(names.is_in_test_directory, self.own_code))

    def fingerprint_of(self, name: str) -> str | None:
        """Give a path's fingerprint, or None if there is no such path."""
        entry = self.tree.get(name)
        if entry is None or name in self.incidental:
            return self.incidental.get(name)
        return f"{entry.kind} {entry.fingerprint}"


class Snapshot:
    """A source that is scanned at once. Only the files that an environment lacks are read again."""

    def __init__(
        self, project: Project, home: Path, own_files: Collection[Path], left_out: Collection[Path]
    ) -> None:
        self._source = project.source
        self._guard = threading.Lock()
        self._frozen: FrozenFiles | None = None
        self._is_in_use = False
        tree = source_scan.scan(project, home)
        for name in self._names(left_out):
            tree.pop(name, None)
        tree |= git_copy.repositories(project.source, tree, home)
        self.version = SourceVersion(tree, checkout.head(project.source), self._names(own_files))

    @cached_property
    def placement(self) -> "Placement":
        """Where the source goes in /work."""
        from envgen.source.source_archive import Placement

        return Placement.of(self.version.tree, self._source, os.path.relpath(SOURCE, WORK))

    def freeze(self, scratch: Path, files: Tree) -> None:
        """Keep some files from later edits. Until it is in use, `version` follows earlier ones."""
        with self._guard:
            changed = self._frozen_in(scratch).add(files, must_match=self._is_in_use)
            if changed and self._is_in_use:
                raise InputError(
                    f"{self._source / min(changed)} changed before it was copied.",
                    "Run the command again.",
                )
            if changed:
                now = (self.version.tree | changed).items()
                self.version = replace(self.version, tree={k: entry for k, entry in now if entry})

    def use(self) -> SourceVersion:
        """Give the version that is tested, which can then change no more."""
        with self._guard:
            self._is_in_use = True
            return self.version

    def archive(self, scratch: Path, files: Tree) -> "Archive":
        """Give some files of the version in use, for unpacking in /work."""
        self.freeze(scratch, files)
        return self._frozen_in(scratch).archive(files)

    def write_whole(self, path: Path) -> None:
        """Archive all files as they are now, for unpacking in /work."""
        import tarfile

        from envgen.source import source_archive

        with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as tar:
            source_archive.add_tree(tar, self.placement.root, self.version.tree, self._source)

    def _frozen_in(self, scratch: Path) -> "FrozenFiles":
        from envgen.source.frozen import FrozenFiles

        if self._frozen is None:
            file = scratch / f"source-{os.urandom(8).hex()}.tar"
            self._frozen = FrozenFiles(file, self.placement, self._source)
        return self._frozen

    def _names(self, paths: Collection[Path]) -> set[str]:
        return {os.path.relpath(path.resolve(), self._source.resolve()) for path in paths}


def _is_foreign(path: str) -> bool:
    """Tell whether a file lies in a hidden directory, or in vendored code."""
    directory = path.rpartition("/")[0]
    return "/." in f"/{directory}" or names.is_vendored(directory)


class Snapshots:
    """One snapshot of each source of a run, taken when it is first asked for."""

    def __init__(
        self, selections: Sequence[Selection], home: Path, left_out: Collection[Path]
    ) -> None:
        matrices = {selection.matrix.path for selection in selections}
        self._own_files = [*matrices, *(path.with_suffix(".lock") for path in matrices)]
        self._home, self._left_out = home, left_out
        self._taken: dict[tuple[Path, str], Snapshot] = {}

    def of(self, project: Project) -> Snapshot:
        key = project.source, project.build_dir
        if key not in self._taken:
            self._taken[key] = Snapshot(project, self._home, self._own_files, self._left_out)
        return self._taken[key]
