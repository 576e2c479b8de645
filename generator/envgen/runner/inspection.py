"""Reads what the steps left in the tree: the evidence for the verdict, and notes on tests."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from envgen import buildsystems, limits
from envgen.buildsystems.suggestions import BuiltTree
from envgen.errors import EngineError
from envgen.layout import RUN, SOURCE
from envgen.model import Finding
from envgen.record import reading, usage
from envgen.record.model import BuildRecord
from envgen.runner import outputs
from envgen.runner.failed_system import ContainerSystem
from envgen.runner.missing_tests import MissingTests
from envgen.runner.step_failures import Failure
from envgen.runner.step_runner import StepRunner
from envgen.runner.verdict import Evidence, Verdict
from envgen.sandbox.config import run_script
from envgen.source.snapshot import SourceVersion
from envgen.steps import GPU_STEPS


def read_record(runner: StepRunner) -> BuildRecord:
    """Fetch the build record, with the secrets in its commands masked."""
    box, sandbox = runner.offline_container(), runner.sandbox
    output = bytearray()
    command = ["/envgen/read-record"]
    if box.stream(command, output.extend, user=sandbox.user, limit=limits.BUILD_RECORD):
        raise EngineError("The build record could not be read from the container.")
    return reading.parse(sandbox.secrets().mask(output.decode(errors="replace")))


def collect_evidence(runner: StepRunner, failure: Failure | None, record: BuildRecord) -> Evidence:
    """Collect the test reports, if the run got as far as a test and its container is still up."""
    tests = [run for run in runner.runs if run.step.is_test]
    if failure and not (tests and failure.status == "failed"):
        return Evidence(failure=failure, runner=outputs.Reports(), junit={})
    box, sandbox = runner.offline_container(), runner.sandbox
    project, environment = sandbox.job.project, sandbox.job.environment
    runners = [name for system in buildsystems.SYSTEMS.values() for name in system.runners]
    cross_from = environment.recipe.platform if environment.recipe.target else ""
    has_gpu_step = any(name in sandbox.steps.commands for name in GPU_STEPS)
    reports = outputs.collect_runner_reports(box, sandbox)
    if not failure and not reports.cases:
        reports.cases = outputs.passed_googletest_cases(box, sandbox)
    return Evidence(
        failure=failure,
        runner=reports,
        junit=outputs.collect_junit_reports(box, runner.sandbox),
        own_command_ran=any(project.commands_of(run.step.name) for run in tests),
        usage=usage.usage_of(record, runners, cross_from),
        only_compiles=project.tests_only_compile,
        filter=(sandbox.options.filter or "") if tests else "",
        gpu_test_skipped=sandbox.device is None and (has_gpu_step or bool(project.needs_gpu)),
        lacks_gpu=sandbox.lacks_gpu,
    )


def count_cache_uses(runner: StepRunner, record: BuildRecord) -> tuple[int, int]:
    """Count the compile cache's hits and misses in the steps that ran, also for the log."""
    steps = {run.step.name for run in runner.runs}
    uses = Counter(command.cache for command in record.commands if command.step in steps)
    hits, misses = uses["hit"], uses["miss"]
    if hits + misses:
        runner.note_in_log(f"compile cache: {hits} hits, {misses} misses")
    return hits, misses


def unread_files(runner: StepRunner) -> set[str]:
    """List the watched files that no step has read."""
    output = run_script(runner.offline_container(), "inspect-tree", user=runner.sandbox.user)
    return set(os.fsdecode(output).split("\0")[:-1])


def files_read(runner: StepRunner, source: SourceVersion) -> tuple[str, ...]:
    """List the source's files that a step read, if the file system keeps access times."""
    command = f"find {SOURCE}/ -name .git -prune -o -type f -anewer {RUN}/copied -printf '%P\\0'"
    names = outputs.output_of(runner.offline_container(), runner.sandbox.user, command).split("\0")
    return tuple(name for name in names if name in source.tree and name not in source.incidental)


def built_tree(runner: StepRunner, source: SourceVersion, record: BuildRecord) -> BuiltTree:
    """Open the tree to a build system's questions."""
    box, sandbox = runner.offline_container(), runner.sandbox

    def run(command: str) -> str:
        return sandbox.secrets().mask(outputs.output_of(box, sandbox.user, command, runner.jobs))

    return BuiltTree(
        project=sandbox.job.project,
        sources=source.tree,
        read=partial(outputs.read_file, box, sandbox.user),
        run=run,
        is_own=source.is_own,
        source_tree_with=lambda name: system_of(runner).source_tree_with(name),
        root=record.root,
        tests_link=any(usage.linked_by(c) for c in record.commands if c.step in usage.TEST_STEPS),
    )


def system_of(runner: StepRunner) -> ContainerSystem:
    return ContainerSystem(runner.sandbox, runner.offline_container(), no_network=True)


def notes_on_tests(
    runner: StepRunner,
    source: SourceVersion,
    record: BuildRecord,
    verdict: Verdict,
    unread: Collection[str],
    log: Path,
) -> tuple[list[Finding], tuple[str, ...] | None]:
    """Explain the tests that the project has and that did not run.

    After a pass, also give the test files that it left out.
    """
    sandbox, project, why = runner.sandbox, runner.sandbox.job.project, verdict.why_none_ran
    awaits_gpu = why is not None and why.kind == "needs-gpu"
    if why and why.kind == "filtered-out":
        return [why], None
    if not project.expects_tests or sandbox.options.filter:
        return [why] if why else [], None
    has_run_tests = verdict.status == "passed" or awaits_gpu
    tree = replace(built_tree(runner, source, record), has_run_tests=has_run_tests)
    missing = MissingTests(tree, sandbox.steps.system, source, record, system_of(runner), log)
    if verdict.status == "failed":
        return missing.not_started(verdict.cases), None
    if why and awaits_gpu:  # others may need none
        return [why, *missing.uncollected(missing.sources_left_out())], None
    if verdict.status != "passed":
        return missing.none_ran(why, verdict.cases), None
    files = missing.files_left_out(unread, verdict.cases)
    return missing.uncollected(files), files
