"""Where a run's outputs go, and keeping its results.json current."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from envgen import results, tests_left_out
from envgen.model import (
    Environment,
    ExpandedMatrix,
    Image,
    ImageLayer,
    Rejected,
    Result,
    Run,
    Selection,
)
from envgen.project import Project
from envgen.project_files import OutputDirectory
from envgen.sandbox.options import RunOptions

if TYPE_CHECKING:
    from envgen.sandbox.gpus import Gpu

_PAUSE_PER_WRITE = 20  # times as long as the last write took, so that writing stays linear


def output_directory(
    matrix: ExpandedMatrix, project: Project, options: RunOptions, home: Path
) -> OutputDirectory:
    """Give the `.envgen` beside the matrix file, or the source's if the file is a shipped one."""
    if options.output:
        return OutputDirectory(options.output.absolute())
    return OutputDirectory.of(matrix.output_root or project.source, home)


def output_directories(
    selections: Sequence[Selection], options: RunOptions, home: Path
) -> set[OutputDirectory]:
    directories = set()
    for selection in selections:
        projects = {env.project.source: env.project for env in selection.environments}
        for project in projects.values():
            directories.add(output_directory(selection.matrix, project, options, home))
    return directories


def blank_result(
    environment: Environment, layers: tuple[ImageLayer, ...] = (), gpu: "Gpu | None" = None
) -> Result:
    return Result(
        name=environment.name,
        toolchain={**environment.toolchain, **({"gpu": gpu.model} if gpu else {})},
        status="error",
        started=time.time(),
        allowed=environment.project.allow_failure,
        tests_expected=environment.project.expects_tests,
        layers=layers,
    )


def _source_directory(matrix: ExpandedMatrix, project: Project) -> str:
    """Name a source in a way that does not depend on where the checkout lies."""
    root = matrix.output_root
    return os.path.relpath(project.source, root.resolve()) if root else "."


class ResultsWriter:
    """The run so far, in the matrix's order. The file is complete once the block ends."""

    def __init__(self, selections: Sequence[Selection], options: RunOptions, home: Path) -> None:
        self._guard = threading.RLock()
        self._sources = {
            env.name: _source_directory(each.matrix, env.project)
            for each in selections
            for env in each.environments
        }
        self._environments = {env.name: env for each in selections for env in each.environments}
        self.directories = output_directories(selections, options, home)
        self._expected = {name: env.toolchain for name, env in self._environments.items()}
        self._results: dict[str, Result] = {}
        self._rejected = [each for selection in selections for each in selection.rejected]
        self._project = results.project_name(selections)
        self._next_write = 0.0
        self._timer: threading.Timer | None = None
        if not options.output:
            for directory in self.directories:
                results.ignore_in_git(directory)
        self._write()

    def __enter__(self) -> "ResultsWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self._write()

    @property
    def run(self) -> Run:
        ended = tuple(self._results[name] for name in self._expected if name in self._results)
        return Run(
            expected=dict(self._expected),
            results=ended,
            rejected=tuple(self._rejected),
            project=self._project,
        )

    def add(self, result: Result) -> None:
        result = replace(result, source_directory=self._sources[result.name])
        with self._guard:
            self._results[result.name] = result
            self._expected[result.name] = result.toolchain
            if self._timer is None:
                self._timer = threading.Timer(self._next_write - time.monotonic(), self._write_late)
                self._timer.start()

    def add_without_image(self, image: Image, gpu: "Gpu | None" = None) -> None:
        environment = self._environments[image.name]
        if image.status == "rejected":
            rejected = Rejected(
                name=image.name,
                toolchain=environment.toolchain,
                reason=image.problem,
                listed=() if environment.project.allow_failure else environment.listed,
            )
            with self._guard:
                self._rejected.append(rejected)
            return
        findings = (image.finding,) if image.finding else ()
        blank = blank_result(environment, gpu=gpu)
        self.add(replace(blank, step="image", log=image.log, findings=findings))

    def narrow_warnings(self) -> None:
        """Warn only of the test files that no environment ran. Call it once all have ended."""
        for result in tests_left_out.narrow_warnings(self.run.results):
            self.add(result)

    def _write_late(self) -> None:
        with suppress(OSError):  # the last write will report it
            self._write()

    def _write(self) -> None:
        with self._guard:
            if self._timer:
                self._timer.cancel()
            self._timer, began = None, time.monotonic()
            for directory in self.directories:
                results.write(directory.path / results.NAME, self.run)
            now = time.monotonic()
            self._next_write = now + (now - began) * _PAUSE_PER_WRITE
