"""Testing one environment: from the result cache, or else step by step in a fresh tree."""

import os
import re
import shlex
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from envgen import results
from envgen.buildsystems.base import BuiltTree
from envgen.downloads.recorder import Recorder, user_of
from envgen.downloads.session import DownloadSession
from envgen.editor import database
from envgen.editor.places import Places
from envgen.engine import volumes
from envgen.engine.connection import Engine
from envgen.errors import EnvgenError, InputError, describe_os_error
from envgen.layout import CACHE, WORK
from envgen.lockfile.downloads import Download, DownloadUsage
from envgen.model import RECORDED_STEPS, Case, Finding, Progress, Result
from envgen.runner import outputs
from envgen.runner.cache.keys import result_key
from envgen.runner.cache.receipt import KeptResult
from envgen.runner.cache.results import ResultCache
from envgen.runner.cache.setup import SetupCache
from envgen.runner.cache.transfer import CacheTransfer
from envgen.runner.failed_system import ContainerSystem
from envgen.runner.missing_tests import MissingTests
from envgen.runner.results_writer import blank_result, output_directory
from envgen.runner.scheduler import Scheduler
from envgen.runner.step_failures import Failure
from envgen.runner.step_runner import LockedListLacks, StepRunner
from envgen.runner.verdict import Evidence, Verdict, decide
from envgen.sandbox import compile_cache
from envgen.sandbox.compile_cache import CachePolicy
from envgen.sandbox.config import Sandbox, run_script, step_user, work_volume
from envgen.sandbox.gpus import Gpu
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import ProjectSteps
from envgen.source.snapshot import Snapshot
from envgen.source.source_scan import ERROR_PRAGMA, HIDDEN_INCLUDE
from envgen.util import log
from envgen.util.files import digest, write_text

NO_GPU = Case(name="gpu_test", status="skipped", message="It runs only with --gpus.")


class JobRunner:
    def __init__(
        self,
        job: Job,
        steps: ProjectSteps,
        snapshot: Snapshot,
        recorder: Recorder,
        engine: Engine,
        options: RunOptions,
        progress: Progress,
    ) -> None:
        self.job, self._snapshot, self._recorder = job, snapshot, recorder
        self._user = user_of(job.matrix, job.environment)
        self._engine, self._options, self._progress = engine, options, progress
        self._volume = work_volume(job, engine)
        self._records = volumes.records(engine, self._volume)
        self._cache = ResultCache(self._records)
        self._transfer = CacheTransfer(engine, job, progress)
        self._output = output_directory(job.matrix, job.project, options, engine.settings.home)
        self._log = self._output.path / results.log_of(job.name)
        self._places = Places.of(job.matrix, job.environment, engine.settings.home)
        self._gpu: Gpu | None = None
        self._runner: StepRunner | None = None
        self.kept: KeptResult | None = None  # once it has run, if the next run could reuse it
        self._sandbox = Sandbox(
            engine=engine,
            job=job,
            options=options,
            steps=steps,
            user=step_user(engine, job.project),
            volumes={WORK: self._volume},
        )

    def last_duration(self) -> float:
        """The seconds that it took last time. One that never ran may be the longest of all."""
        record = self._records / "seconds"
        return float(record.read_text()) if record.exists() else float("inf")

    def compile_group(self) -> str:
        """A name that environments share if their build steps would compile the same things."""
        job, steps = self.job, self._sandbox.steps
        if "build" not in steps.commands or (steps.system and not steps.system.shims):
            return job.name
        flags = {k: v for k, v in job.environment.env.items() if re.search("FLAGS|^CC$|^CXX$", k)}
        commands = [steps.commands.get(step) for step in ("configure", "build")]
        return digest(job.compilers.host, flags, commands, steps.options, str(job.project.source))

    def expects_cached_result(self) -> bool:
        return not self._options.gpus and self._why_not_cached() is None

    def run(self, scheduler: Scheduler, gpu: Gpu | None) -> Result:
        """Give the environment's result. A fault of the engine or the disk is a result too."""
        job = self.job
        self._gpu, self._blank = gpu, blank_result(job.environment, job.layers, gpu)
        waiting = partial(self._progress.update, job.name, "wait for another run of it")
        try:
            with volumes.held(self._engine, self._volume, waiting=waiting):
                result = self._cached_result() or self._fresh_result(scheduler)
                self.kept = self._kept(result)
        except (EnvgenError, OSError) as error:
            log.traceback(error)
            result = self._error_result(error)
        self._progress.finish(job.name, result.status + (" (cached)" if result.cached else ""))
        return result

    def _why_not_cached(self) -> str | None:
        if not self._options.cache or self._options.clean:
            return "--no-cache or --clean is given"
        key = result_key(self._sandbox, self._snapshot.version, self._gpu)
        if key is None:
            return "the project has mounts"
        return self._cache.why_missed(key, self._snapshot.version, self._recorder)

    def _cached_result(self) -> Result | None:
        if reason := self._why_not_cached():
            log.debug(f"{self.job.name}: no cached result, since {reason}")
            return None
        old = self._cache.load()
        if old is None:
            return None
        self._cache.deliver_log(self._output, self.job.name)
        self._cache.deliver_artifacts(self._output, self.job.name)
        self._deliver_compile_commands()
        self._record_downloads(self._cache.downloads(), complete=True)
        return self._result(
            status=old.status, cases=old.cases, findings=old.findings, cached=True, log=self._log
        )

    def _kept(self, result: Result) -> KeptResult | None:
        fingerprint = self._cache.fingerprint()
        if not fingerprint or self._why_not_cached():
            return None
        commands = self._places.database if self._places.database.exists() else None
        return KeptResult(result, self._volume, fingerprint, self._output, commands)

    def _record_downloads(self, downloads: list[Download], *, complete: bool) -> None:
        usual = complete and not self._options.configure_options
        self._recorder.add(DownloadUsage(user=self._user, downloads=downloads, complete=usual))

    def _fresh_result(self, scheduler: Scheduler) -> Result:
        with scheduler.holding_cores():
            try:
                return self._run_in_fresh_tree(scheduler, lists_everything=False)
            except LockedListLacks:
                again = "start again, for a download that is not locked"
                self._progress.update(self.job.name, again)
                return self._run_in_fresh_tree(scheduler, lists_everything=True)

    def _run_in_fresh_tree(self, scheduler: Scheduler, *, lists_everything: bool) -> Result:
        downloads = DownloadSession(self._recorder, self._user, self._sandbox.secrets().mask)
        downloads.lists_everything = lists_everything
        archive = self._snapshot.freeze(self._engine.owner.scratch)
        source = self._snapshot.version
        self._cache.clear()
        self._output.remove(results.artifacts_of(self.job.name))
        volumes.create(self._engine, self._volume, self.job.project.source)
        setup = SetupCache(self._sandbox, source, self._gpu, self._records, self._recorder)
        sandbox = replace(
            self._sandbox,
            volumes={
                WORK: self._volume,
                CACHE: compile_cache.ensure_volume(self._engine, self.job),
            },
            device=self._gpu.id if self._gpu else None,
            cache_policy=self._cache_policy(setup),
            relayed=True,
        )
        with self._output.create(self._log) as log_file, ExitStack() as containers:
            runner = self._runner = StepRunner(
                sandbox, downloads, self._progress, log_file, containers
            )
            runner.copy_source(archive)
            self._transfer.carry_in(runner)
            failure = self._run_steps(runner, setup, scheduler)
            result, unread = self._conclude(runner, setup, failure)
            self._transfer.carry_out(runner, stopped=result.status in ("timeout", "error"))
            built = not failure or failure.step not in RECORDED_STEPS
            self._record_downloads(downloads.downloads(), complete=built)
            key = result_key(self._sandbox, source, self._gpu)
            if key and result.status in ("passed", "built") and not downloads.refused:
                self._cache.store(result, log_file, key, source, unread, downloads.downloads())
        write_text(self._records / "seconds", str(result.seconds))
        return result

    def _cache_policy(self, setup: SetupCache) -> CachePolicy:
        if HIDDEN_INCLUDE in self._snapshot.version.markers:
            return CachePolicy(mode="off")
        if self.job.project.mounts:
            return CachePolicy(mode="preprocessor", counts_hits=True, warnings_fail=True)
        outside_workspace = ""
        if "setup" not in self._sandbox.steps.commands:
            outside_workspace = digest(self.job.tag)
        elif setup.knows_inputs:
            outside_workspace = digest(self.job.tag, setup.token)
        return CachePolicy(
            mode="direct",
            counts_hits=True,
            bazel_disk_cache=outside_workspace,
            warnings_fail=ERROR_PRAGMA in self._snapshot.version.markers,
        )

    def _run_steps(
        self, runner: StepRunner, setup: SetupCache, scheduler: Scheduler
    ) -> Failure | None:
        waiting = partial(self._progress.update, self.job.name, "wait for the compile cache")
        for step in self._sandbox.steps.commands:
            failure = None
            if step == "setup" and setup.restore(runner):
                runner.note_in_log("setup: reused, since its inputs are the same")
            elif step == "setup":
                failure = runner.run(step, scheduler.jobs())
                if not failure:
                    setup.save(runner)
            elif step == "build":
                with scheduler.building(self.job.name, waiting) as jobs:
                    failure = runner.run(step, jobs)
            elif step != "gpu_test" or self._gpu:
                failure = runner.run(step, scheduler.jobs())
            if failure:
                return failure
        return None

    def _conclude(
        self, runner: StepRunner, setup: SetupCache, failure: Failure | None
    ) -> tuple[Result, set[str]]:
        """The result, and the watched files that no step read."""
        verdict = decide(self._evidence(runner, failure))
        findings = [*verdict.findings, *runner.notes, *setup.notes]
        hits = misses = 0
        unread: set[str] = set()
        if not failure or failure.status == "failed":  # or the container is gone, or cannot write
            hits, misses, unread = self._inspect_tree(runner)
            unread -= set(setup.read)
            findings = self._notes_on_tests(runner, verdict, unread) + findings
            self._collect_artifacts(runner, complete=not failure)
            database.save(runner.offline_container(), runner.sandbox, self._records)
            self._deliver_compile_commands()
        no_gpu = (NO_GPU,) if self.job.project.gpu_test and not self._gpu else ()
        result = self._result(
            status=verdict.status,
            step=verdict.step,
            cases=verdict.cases + no_gpu,
            findings=tuple(findings),
            exit_status=failure.exit_status if failure else None,
            signal=failure.signal if failure else None,
            compile_hits=hits,
            compile_misses=misses,
        )
        return result, unread

    def _evidence(self, runner: StepRunner, failure: Failure | None) -> Evidence:
        project = self.job.project
        tested = not failure or (failure.status == "failed" and failure.step.endswith("test"))
        if not tested:
            return Evidence(failure=failure, runner=outputs.Reports(), junit={})
        box = runner.offline_container()
        gpu_tested = bool(project.gpu_test and self._gpu)
        return Evidence(
            failure=failure,
            runner=outputs.collect_runner_reports(box, runner.sandbox),
            junit=outputs.collect_junit_reports(box, runner.sandbox),
            own_command_ran=bool(project.test) or gpu_tested,
            output="" if gpu_tested else runner.endings.get("test", b"").decode(errors="replace"),
        )

    def _inspect_tree(self, runner: StepRunner) -> tuple[int, int, set[str]]:
        """The compile cache's hits and misses, which also go in the log, and the unread files."""
        output = run_script(runner.offline_container(), "inspect-tree", user=runner.sandbox.user)
        counts, _, unread = os.fsdecode(output).partition("\n")
        hits, misses = map(int, counts.split())
        if not hits + misses:
            hits, misses = compile_cache.bazel_counts(runner.endings.get("build", b""))
        if cause := self._snapshot.version.markers.get(HIDDEN_INCLUDE):
            runner.note_in_log(f"compile cache: off, since {cause} includes a file unseen by it")
        elif hits + misses:
            runner.note_in_log(f"compile cache: {hits} hits, {misses} misses")
        return hits, misses, set(unread.split("\0")[:-1])

    def _notes_on_tests(
        self, runner: StepRunner, verdict: Verdict, unread: set[str]
    ) -> list[Finding]:
        project, source = self.job.project, self._snapshot.version
        if project.test == () or self._options.filter:
            return [verdict.why_none_ran] if verdict.why_none_ran else []
        box, user = runner.offline_container(), runner.sandbox.user
        tree = BuiltTree(
            project=project,
            sources=source.tree,
            read=partial(outputs.read_file, box, user),
            run=partial(outputs.output_of, box, user),
        )
        system = ContainerSystem(runner.sandbox, box, no_network=True)
        missing = MissingTests(tree, self._sandbox.steps.system, source, system, self._log)
        if verdict.status == "failed":
            return missing.not_started(verdict.cases)
        if verdict.status == "passed":
            return missing.uncollected(unread, verdict.cases)
        return missing.none_ran(verdict.why_none_ran)

    def _collect_artifacts(self, runner: StepRunner, *, complete: bool) -> None:
        box, user = runner.offline_container(), runner.sandbox.user
        unmatched = outputs.collect_artifacts(box, user, self.job, self._cache.artifacts)
        self._cache.deliver_artifacts(self._output, self.job.name)
        if complete:
            for pattern in unmatched:
                self._progress.message(f"{self.job.name}: no file matches the artifact {pattern}")

    def _deliver_compile_commands(self) -> None:
        if not self._options.output:
            database.deliver(self._records, self._places, self.job.matrix)

    def _error_result(self, error: EnvgenError | OSError) -> Result:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        fix = "Check the engine and the free disk space with `envgen doctor`, and run again."
        finding = Finding(
            cause=self._sandbox.secrets().mask(cause),
            evidence="",
            fix="" if isinstance(error, InputError) else fix,
        )
        step = self._runner.step if self._runner else "source"
        return self._result(status="error", step=step, findings=(finding,))

    def _result(self, **outcome: Any) -> Result:
        source = self._snapshot.version
        result = replace(
            self._blank,
            seconds=round(time.time() - self._blank.started, 3),
            source_commit=source.commit,
            source_hash=source.hash,
            **outcome,
        )
        if self._runner:
            result = replace(result, steps=self._runner.seconds, log=self._log)
        if result.status in ("failed", "timeout"):
            flags = ["--failed", *(["--gpus"] if self._gpu else []), *self._options.reproduce_args]
            return replace(result, reproduce=shlex.join(["envgen", "shell", self.job.name, *flags]))
        return result
