"""Where a file is for a test, for clangd and for the host.

clangd's container has the last test's work volume at /work, where its build left generated headers,
and the checkout at /checkout.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from envgen.layout import REPOSITORY, SOURCE
from envgen.model import Environment, ExpandedMatrix
from envgen.project import Project
from envgen.project_files import OutputDirectory
from envgen.source import checkout, source_scan

CHECKOUT = "/checkout"
DATABASE = "compile_commands.json"


@dataclass(frozen=True, kw_only=True)
class EditorPaths:
    project: Project
    output: OutputDirectory
    name: str  # the environment's

    @classmethod
    def of(cls, matrix: ExpandedMatrix, environment: Environment, home: Path) -> "EditorPaths":
        output = OutputDirectory.of(matrix.output_root or environment.project.source, home)
        return cls(project=environment.project, output=output, name=environment.name)

    @property
    def directory(self) -> Path:
        return self.output.path / "editor" / self.name

    @property
    def database(self) -> Path:
        """The compile commands with the host's paths."""
        return self.directory / DATABASE

    @property
    def clangd(self) -> Path:
        """Holds the compile commands with the container's paths, and clangd's index."""
        return self.directory / "clangd"

    @property
    def copies(self) -> Path:
        """Stands for the container's root, and holds the files that the editor was sent to."""
        return self.directory / "files"

    def copy_of(self, path: str) -> Path:
        return self.copies / os.path.normpath(f"/{path}").lstrip("/")

    def in_checkout(self, path: str) -> PurePosixPath | None:
        """Give a container's path from the checkout's top, unless only the container has it."""
        normal = PurePosixPath(os.path.normpath(path))
        if normal.is_relative_to(CHECKOUT):
            return normal.relative_to(CHECKOUT)
        source = self._true_source if normal.is_relative_to(REPOSITORY) else PurePosixPath(SOURCE)
        if not normal.is_relative_to(source):
            return None
        relative = normal.relative_to(source)
        if self._built and relative.is_relative_to(self._built):
            return None
        return relative if os.path.lexists(self.project.source / relative) else None

    @cached_property
    def _true_source(self) -> PurePosixPath:
        """Where /work/source leads, for a source that is a subdirectory of its repository."""
        source = self.project.source
        repository = checkout.repository_of(source)
        return PurePosixPath(
            REPOSITORY, source.relative_to(repository.top if repository else source)
        )

    @cached_property
    def _built(self) -> str | None:
        """The build directory, if one of that name on the host is another build's."""
        project = self.project
        apart = source_scan.builds_inside(project) and not source_scan.build_dir_is_source(project)
        return project.build_dir if apart else None
