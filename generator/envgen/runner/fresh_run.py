"""One pass through an environment's steps, from an empty tree to a result."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from envgen.downloads.recorder import Recorder, user_of
from envgen.downloads.session import DownloadSession
from envgen.editor import database
from envgen.engine import volumes
from envgen.layout import CACHE, WORK
from envgen.model import Case, Reach, Result
from envgen.progress import Progress
from envgen.record.model import BuildRecord
from envgen.record.reach import reach_of
from envgen.runner import advice, explain, inspection, outputs
from envgen.runner.cache.setup import SetupCache
from envgen.runner.cache.transfer import CacheTransfer
from envgen.runner.gpu_tests import SET_ASIDE, matches_any
from envgen.runner.proof import prove
from envgen.runner.proof.build import Build
from envgen.runner.scheduler import Scheduler
from envgen.runner.step_failures import Failure, not_reproducible
from envgen.runner.step_runner import StepRun, StepRunner
from envgen.runner.verdict import decide, missing_artifacts
from envgen.sandbox import compile_cache
from envgen.sandbox.config import Sandbox
from envgen.sandbox.gpus import Gpu
from envgen.sandbox.work_tree import WorkTree
from envgen.source.snapshot import Snapshot
from envgen.steps import STEPS, Step


@dataclass(frozen=True, kw_only=True)
class Destinations:
    """Where a pass leaves its files on the host."""

    records: Path  # the work volume's
    artifacts: Path
    log: Path


@dataclass(frozen=True, kw_only=True)
class Ended:
    """What a pass came to."""

    result: Result
    record: BuildRecord
    unread: set[str]  # the watched files that no step read
    downloads_complete: bool  # every step that records its downloads got through
    tree_is_readable: bool  # so its artifacts and compile commands were collected


class FreshRun:
    def __init__(
        self,
        sandbox: Sandbox,
        snapshot: Snapshot,
        recorder: Recorder,
        gpu: Gpu | None,
        destinations: Destinations,
        progress: Progress,
    ) -> None:
        job = self._job = sandbox.job
        self._sandbox, self._snapshot, self._gpu = sandbox, snapshot, gpu
        self._destinations, self._progress = destinations, progress
        user = user_of(job.matrix, job.environment)
        self.downloads = DownloadSession(recorder, user, sandbox.secrets().mask)
        self._setup = SetupCache(sandbox, snapshot.version, gpu, destinations.records, recorder)
        self.runner: StepRunner | None = None  # once the pass has begun

    def run(
        self, blank: Result, scheduler: Scheduler, transfer: CacheTransfer, log: IO[bytes]
    ) -> Ended | None:
        """Run the steps, and fill in a blank result.

        Gives None if a step failed for a ref or a version that the lock kept from it.
        """
        engine, job = self._sandbox.engine, self._job
        volumes.create(engine, self._sandbox.volumes[WORK], job.project.source)
        sandbox = replace(
            self._sandbox,
            volumes={**self._sandbox.volumes, CACHE: compile_cache.ensure_volume(engine, job)},
            device=self._gpu.id if self._gpu else None,
            recording=True,
            relayed=True,
        )
        with ExitStack() as containers:
            runner = StepRunner(sandbox, self.downloads, self._progress, log, containers)
            self.runner = runner
            runner.copy_source(WorkTree(sandbox, self._snapshot))
            transfer.carry_in(runner)
            failure = None
            for step in self._steps():
                if step.cached and self._setup.restore(runner):
                    runner.note_in_log(f"{step.name}: reused, since its inputs are the same")
                    continue
                run = self._run_step(step, runner, scheduler)
                if run.wants_unlocked:
                    return None
                if failure := explain.failure_of(run, runner):
                    break
                if step.cached:
                    self._setup.save(runner)
            conclude = self._survey if sandbox.options.survey else self._conclude
            ended = conclude(blank, runner, failure)
            transfer.carry_out(runner, stopped=ended.result.status in ("timeout", "error"))
        return ended

    def _steps(self) -> list[Step]:
        steps = [STEPS[name] for name in self._sandbox.steps.commands]
        if self._sandbox.options.survey:
            return [step for step in steps if not (step.compiles or step.is_test)]
        return [step for step in steps if self._gpu or not step.needs_gpu]

    def _run_step(self, step: Step, runner: StepRunner, scheduler: Scheduler) -> StepRun:
        if not step.compiles:
            return runner.run(step, scheduler.jobs())
        waiting = partial(self._progress.update, self._job.name, "wait for the compile cache")
        with scheduler.building(self._job.name, waiting) as jobs:
            return runner.run(step, jobs)

    def _survey(self, blank: Result, runner: StepRunner, failure: Failure | None) -> Ended:
        result = replace(blank, status="built")
        if failure:
            result = replace(blank, status=failure.status, step=failure.step)
            result = replace(result, findings=failure.findings)
        if not failure or failure.status == "failed":
            source, record = self._snapshot.version, inspection.read_record(runner)
            tree = inspection.built_tree(runner, source, record)
            result = advice.for_a_draft(result, runner, tree, source)
            result = advice.with_experiments(result, runner, tree, record)
        return Ended(
            result=result,
            record=BuildRecord(),
            unread=set(),
            downloads_complete=False,
            tree_is_readable=False,
        )

    def _conclude(self, blank: Result, runner: StepRunner, failure: Failure | None) -> Ended:
        source, log = self._snapshot.version, self._destinations.log
        # After a timeout the container is gone, and after an error it may be unable to write.
        is_readable = not failure or failure.status == "failed"
        record = inspection.read_record(runner) if is_readable else BuildRecord()
        verdict = decide(inspection.collect_evidence(runner, failure, record))
        findings = [*verdict.findings, *explain.notes_on(runner.runs, failure), *self._setup.notes]
        findings += not_reproducible(self._direct_steps(runner))
        unread, unmatched, left_out = set[str](), list[str](), None
        reach = self._reach(runner, record) if is_readable else Reach()
        hits, misses = inspection.count_cache_uses(runner, record)
        if is_readable:
            unread = inspection.unread_files(runner) - set(self._setup.read)
            unmatched = self._collect_artifacts(runner)  # before any trial changes the tree
            box = runner.offline_container()
            database.save(record, source.tree, box, runner.sandbox, self._destinations.records)
            notes, left_out = inspection.notes_on_tests(
                runner, source, record, verdict, unread, log
            )
            findings = notes + findings
        result = replace(
            blank,
            status=verdict.status,
            step=verdict.step,
            cases=(*verdict.cases, *self._skipped_for_want_of_gpu(verdict.cases)),
            findings=tuple(findings),
            exit_status=failure.exit_status if failure else None,
            signal=failure.signal if failure else None,
            tests_left_out=left_out,
            reach=reach,
            is_reproducible=not self._direct_steps(runner),
            compile_hits=hits,
            compile_misses=misses,
        )
        if is_readable and (not failure or STEPS[failure.step].is_test):
            result = self._proved(result, runner, record)
        if result.status in ("passed", "built"):
            result = _failed_if_incomplete(result, unmatched, runner)
        if is_readable:
            tree = inspection.built_tree(runner, source, record)
            result = advice.added_to(result, runner, tree)
            result = advice.with_experiments(result, runner, tree, record)
        return Ended(
            result=result,
            record=record,
            unread=unread,
            downloads_complete=self._made_all_downloads(failure),
            tree_is_readable=is_readable,
        )

    def _reach(self, runner: StepRunner, record: BuildRecord) -> Reach:
        if not runner.sandbox.options.reach:
            return Reach()
        source = self._snapshot.version
        reach = reach_of(record, set(source.own_code))
        return replace(reach, read=inspection.files_read(runner, source))

    def _proved(self, result: Result, runner: StepRunner, record: BuildRecord) -> Result:
        """Add what was tested to a result, and fail it if the build contradicts an axis."""
        has_failed = result.status == "failed"
        build = Build(
            job=self._job,
            record=record,
            source=self._snapshot.version,
            run=partial(outputs.output_of, runner.offline_container(), runner.sandbox.user),
            memo=self._destinations.records / "compilers.json",
            tests_cut_short=has_failed or bool(runner.sandbox.options.filter),
        )
        proof = prove(build)
        result = replace(result, axes=proof.axes, tested=proof.tested)
        if has_failed:
            return replace(result, findings=(*result.findings, *proof.contradictions))
        if not proof.contradictions:
            return result
        findings = (*proof.contradictions, *result.findings)
        return replace(result, status="failed", step=proof.step, findings=findings)

    def _made_all_downloads(self, failure: Failure | None) -> bool:
        steps = [STEPS[name] for name in self._sandbox.steps.commands]
        unfinished = [step for step in steps if step not in self._steps()]
        unfinished += steps[steps.index(STEPS[failure.step]) :] if failure else []
        # A file that was kept from the project might have led it to others.
        is_whole = not self.downloads.refused
        return is_whole and not any(self._job.project.records(step.name) for step in unfinished)

    def _direct_steps(self, runner: StepRunner) -> list[str]:
        """Name the steps that had a network of their own, in this run or in the one reused."""
        project, ran = self._job.project, {run.step.name: run for run in runner.runs}
        direct = []
        for step in self._steps():
            is_reused = step.cached and project.has_direct_network(step.name)
            if ran[step.name].had_network if step.name in ran else is_reused:
                direct.append(step.name)
        return direct

    def _skipped_for_want_of_gpu(self, reported: Sequence[Case]) -> list[Case]:
        names = [name for name in self._sandbox.steps.commands if STEPS[name] not in self._steps()]
        cases = [Case(name=n, status="skipped", message="It runs only with --gpus.") for n in names]
        for name in () if self._gpu else self._job.project.needs_gpu:
            if not any(matches_any([name], case.name) for case in reported):
                cases.append(Case(name=name, status="skipped", message=SET_ASIDE))
        return cases

    def _collect_artifacts(self, runner: StepRunner) -> list[str]:
        box, user = runner.offline_container(), runner.sandbox.user
        return outputs.collect_artifacts(box, user, self._job, self._destinations.artifacts)


def _failed_if_incomplete(result: Result, unmatched: list[str], runner: StepRunner) -> Result:
    """Fail a result whose steps ended well, if its tests did not run or it lacks an artifact."""
    if result.has("no-tests"):
        return replace(result, status="failed", step="test")
    if unmatched:
        findings = (missing_artifacts(unmatched), *result.findings)
        step = runner.runs[-1].step.name if runner.runs else "setup"
        return replace(result, status="failed", step=step, findings=findings)
    return result
