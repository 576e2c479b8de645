"""Reads what the steps left in the tree: the evidence for the verdict, and notes on tests."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from envgen.buildsystems import SYSTEMS
from envgen.buildsystems.suggestions import BuiltTree
from envgen.model import Finding
from envgen.runner import outputs
from envgen.runner.failed_system import ContainerSystem
from envgen.runner.missing_tests import MissingTests
from envgen.runner.step_failures import Failure
from envgen.runner.step_runner import StepRunner
from envgen.runner.uncollected import Uncollected
from envgen.runner.verdict import Evidence, Verdict
from envgen.sandbox.config import run_script
from envgen.source.snapshot import SourceVersion
from envgen.source.source_scan import HIDDEN_INCLUDE


@dataclass(frozen=True, kw_only=True)
class TreeFacts:
    compile_hits: int = 0
    compile_misses: int = 0
    unread: set[str] = field(default_factory=set)  # the watched files that nothing has read


def collect_evidence(runner: StepRunner, failure: Failure | None) -> Evidence:
    """Collect the test reports, if the run got as far as a test and its container is still up."""
    tests = [run for run in runner.runs if run.step.is_test]
    if failure and not (tests and failure.status == "failed"):
        return Evidence(failure=failure, runner=outputs.Reports(), junit={})
    box, project = runner.offline_container(), runner.sandbox.job.project
    return Evidence(
        failure=failure,
        runner=outputs.collect_runner_reports(box, runner.sandbox),
        junit=outputs.collect_junit_reports(box, runner.sandbox),
        own_command_ran=any(project.commands_of(run.step.name) for run in tests),
        output=tests[0].ending.decode(errors="replace") if len(tests) == 1 else "",
    )


def inspect_tree(runner: StepRunner, source: SourceVersion) -> TreeFacts:
    """Count the compile cache's hits and misses, also for the log, and list the unread files."""
    output = run_script(runner.offline_container(), "inspect-tree", user=runner.sandbox.user)
    counts, _, unread = os.fsdecode(output).partition("\n")
    hits, misses = map(int, counts.split())
    if not hits + misses:
        hits, misses = _counts_of_other_caches(runner)
    if cause := source.markers.get(HIDDEN_INCLUDE):
        runner.note_in_log(f"compile cache: off, since {cause} includes a file unseen by it")
    elif hits + misses:
        runner.note_in_log(f"compile cache: {hits} hits, {misses} misses")
    return TreeFacts(compile_hits=hits, compile_misses=misses, unread=set(unread.split("\0")[:-1]))


def notes_on_tests(
    runner: StepRunner, source: SourceVersion, verdict: Verdict, unread: Collection[str], log: Path
) -> tuple[list[Finding], Uncollected]:
    """Explain the tests that the project has and that did not run."""
    sandbox, project = runner.sandbox, runner.sandbox.job.project
    if not project.expects_tests or sandbox.options.filter:
        return [verdict.why_none_ran] if verdict.why_none_ran else [], Uncollected()
    box = runner.offline_container()
    tree = BuiltTree(
        project=project,
        sources=source.tree,
        read=partial(outputs.read_file, box, sandbox.user),
        run=partial(outputs.output_of, box, sandbox.user),
    )
    system = ContainerSystem(sandbox, box, no_network=True)
    missing = MissingTests(tree, sandbox.steps.system, source, system, log)
    if verdict.status == "failed":
        return missing.not_started(verdict.cases), Uncollected()
    if verdict.status != "passed":
        return missing.none_ran(verdict.why_none_ran), Uncollected()
    files = missing.files_left_out(unread, verdict.cases)
    findings = missing.uncollected(files)
    return findings, Uncollected(files, len(findings))


def _counts_of_other_caches(runner: StepRunner) -> tuple[int, int]:
    """Ask every build system, since the project's own commands may run any of them."""
    output = b"\n".join(run.ending for run in runner.runs if run.step.compiles)
    counts = [system.cache_counts(output) for system in SYSTEMS.values()]
    return sum(hits for hits, _ in counts), sum(misses for _, misses in counts)
