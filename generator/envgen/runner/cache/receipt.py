"""Answering `test` from the cached results, with no engine library, when nothing has changed."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from envgen import paths, results
from envgen.image.receipt import Receipt
from envgen.model import Result, Run, Selection
from envgen.progress import Progress
from envgen.project import Project
from envgen.project_files import OutputDirectory
from envgen.runner.cache.results import ResultCache
from envgen.runner.preflight import inspect_projects
from envgen.runner.results_writer import output_directories
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import ProjectSteps
from envgen.settings import Settings
from envgen.source.snapshot import Snapshots
from envgen.util.files import digest
from envgen.util.locks import try_lock

if TYPE_CHECKING:
    from envgen.engine.connection import Engine
    from envgen.image.ensure import ImagePlan


@dataclass(frozen=True)
class KeptResult:
    """A result that is in the result cache."""

    result: Result
    volume: str
    fingerprint: str  # of the cache
    output: OutputDirectory  # where its log and artifacts are delivered
    compile_commands: Path | None  # a full run writes it again if it is gone


class RunReceipt:
    def __init__(
        self, selections: Sequence[Selection], settings: Settings, options: RunOptions
    ) -> None:
        self._selections, self._options, self._home = selections, options, settings.home
        self._projects = [each.project for one in selections for each in one.environments]
        passed = {name: os.environ.get(name) for each in self._projects for name in each.pass_env}
        user = os.getuid(), os.getgid()
        self._receipt = Receipt(
            "test", tuple[str, list[KeptResult]], selections, settings, options, passed, user
        )
        # A run that has to test goes on with these, so that no source is scanned twice.
        self.snapshots = Snapshots(selections, settings.home, options.report_files)

    def replay(self, progress: Progress) -> Run | None:
        """Deliver the results, logs and artifacts of the last run, if they all still hold."""
        started = time.time()
        if not (found := self._receipt.read()):
            return None
        (sources, kept), warnings = found
        directories = output_directories(self._selections, self._options, self._home)
        if any(each.output not in directories for each in kept):  # `.envgen` is now a link, say
            return None
        steps, of_projects = inspect_projects(self._selections, self._options)
        if sources != self._sources(steps):
            return None
        with ExitStack() as locks:
            if not all(self._hold(each, locks) for each in kept):
                return None
            delivered = {each.result.name: self._deliver(each, started) for each in kept}
        for warning in of_projects + warnings:
            progress.message(warning)
        for result in delivered.values():
            progress.verdict(result)
        run = Run(
            expected={name: result.toolchain for name, result in delivered.items()},
            results=tuple(delivered.values()),
            rejected=tuple(each for selection in self._selections for each in selection.rejected),
            project=results.project_name(self._selections),
        )
        for directory in directories:
            results.ignore_in_git(directory)
            results.write(directory.path / results.NAME, run)
        return run

    def write(
        self,
        kept: Sequence[KeptResult | None],
        steps: Mapping[Project, ProjectSteps],
        plans: Sequence["ImagePlan"],
        engine: "Engine",
    ) -> None:
        """Keep the run, if the result of every selected environment is cached."""
        cached = [each for each in kept if each]
        if len(cached) == len(self._projects) and not (self._options.gpus or self._options.output):
            self._receipt.write((self._sources(steps), cached), plans, engine)

    def _sources(self, steps: Mapping[Project, ProjectSteps]) -> str:
        """Hash the files, and the commands, which an ignored file may decide."""
        versions = [self.snapshots.of(project).version for project in steps]
        files = [(each.hash, each.incidental, each.commit) for each in versions]
        return digest(files, [each.script() for each in steps.values()])

    def _cache(self, kept: KeptResult) -> ResultCache:
        return ResultCache(paths.work(self._home) / kept.volume)

    def _hold(self, kept: KeptResult, locks: ExitStack) -> bool:
        """Keep other runs from a cached result, and say whether it is still the same one."""
        if kept.compile_commands and not kept.compile_commands.exists():
            return False
        path = paths.work_lock(self._home, kept.volume)
        if not path.exists() or not try_lock(locks.enter_context(path.open("a")), shared=True):
            return False
        path.touch()  # `prune` reads when it was last used
        return self._cache(kept).fingerprint() == kept.fingerprint

    def _deliver(self, kept: KeptResult, started: float) -> Result:
        self._cache(kept).deliver_log(kept.output, kept.result.name)
        self._cache(kept).deliver_record(kept.output, kept.result.name)
        self._cache(kept).deliver_artifacts(kept.output, kept.result.name)
        return replace(
            kept.result,
            cached=True,
            started=started,
            seconds=round(time.time() - started, 3),
            steps={},
            compile_hits=0,
            compile_misses=0,
        )
