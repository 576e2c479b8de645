"""Decides whether a step failed, and finds out why, from its output and its container."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from envgen import limits
from envgen.diagnosis import System, diagnose
from envgen.diagnosis.search import NOTE, carried_on_without
from envgen.engine.containers import Container
from envgen.errors import EngineError
from envgen.model import Finding
from envgen.runner import step_failures
from envgen.runner.failed_system import ContainerSystem
from envgen.runner.step_failures import Failure
from envgen.runner.step_runner import StepRun, StepRunner

# An error that speaks of a download, or of a file that is absent or empty.
_AFTER_A_FAILED_DOWNLOAD = re.compile(
    r"(?i)download|clon|fetch|url|http|\bgit\b|checkout|\b4[02]\d\b|distribution|requirement|hash"
    r"|extract|archive|Unknown CMake command|No such file|not (exist|f[io]u?nd|contain)|not locked"
    r"|subproject|branch|reference|\*\*\* \["
)


def failure_of(run: StepRun, runner: StepRunner) -> Failure | None:
    """Explain the step that has just ended, unless it passed."""
    name = run.step.name
    if run.timed_out:
        finding = step_failures.timed_out(name, runner.sandbox.job.project.timeout, run.ending)
        return Failure(step=name, status="timeout", findings=(finding,))
    if not run.exit_status:
        if runner.sandbox.job.project.records(name) and runner.downloads.is_stale:
            return Failure(step=name, status="failed", findings=run.download_problems)
        return None
    kills, free_kib = _health(run.container, name)
    if full := step_failures.full_disk(free_kib, run.ending):
        return Failure(step=name, status="error", findings=(full,))
    findings = _findings(run, runner, out_of_memory=kills > 0)
    return Failure(
        step=name, status="failed", findings=tuple(findings), exit_status=run.exit_status
    )


def notes_on(runs: Sequence[StepRun], failure: Failure | None) -> list[Finding]:
    """List what went wrong in the steps without failing them."""
    notes = []
    for run in runs:
        if run.dropped:
            notes.append(step_failures.too_much_output(run.step.name, run.dropped))
        if not failure or failure.step != run.step.name:
            notes += run.download_problems
    return notes


def _findings(run: StepRun, runner: StepRunner, *, out_of_memory: bool) -> list[Finding]:
    sandbox, step = runner.sandbox, run.step
    no_network = not run.had_network
    is_recorded = sandbox.job.project.records(step.name)
    system = ContainerSystem(sandbox, run.container, no_network=no_network and not is_recorded)
    findings = _diagnose(run, runner, system)
    if step.compiles and sandbox.options.keep_going and any(each.remedy for each in findings):
        findings += _also_missing(run, runner, system, findings)
    findings = _with_download_problems(findings, run.download_problems)
    if out_of_memory:
        findings.insert(0, step_failures.out_of_memory(step.name, run.ending))
    findings = findings or [step_failures.unexplained(step.name, run.exit_status, run.ending)]
    if no_network and not sandbox.engine.settings.offline:
        clients = _clients_without_route(run.container, sandbox.user, step.name)
        mask = sandbox.secrets().mask
        clients = clients and {mask(name): mask(host) for name, host in clients.items()}
        findings = step_failures.with_lack_of_network(findings, step.name, clients, is_recorded)
    return findings


def _diagnose(run: StepRun, runner: StepRunner, system: System) -> list[Finding]:
    """Diagnose the failed step alone. Those before it passed, so they give no more than a note."""
    with _output_since(run, runner) as log:
        findings = diagnose(log, system)
    if not findings or run is runner.runs[0] or any(each.remedy for each in findings):
        return findings
    with _output_since(runner.runs[0], runner) as log:
        return findings + carried_on_without(log, system)


@contextmanager
def _output_since(run: StepRun, runner: StepRunner) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile(dir=runner.sandbox.engine.owner.scratch) as file:
        runner.copy_output(run, file)
        file.flush()
        yield Path(file.name)


def _also_missing(
    run: StepRun, runner: StepRunner, system: System, known: list[Finding]
) -> list[Finding]:
    """Build on past the errors, and give the further findings that have a remedy."""
    sandbox = runner.sandbox
    project = sandbox.job.project
    if not sandbox.steps.system or not project.uses_default(run.step.name):
        return []
    limit = ["timeout", f"{project.timeout or 0:f}"]
    build_on = ["/envgen/build-on", run.step.name, sandbox.steps.system.keep_going]
    command = ["/envgen/with-env", *limit, *build_on]
    with tempfile.NamedTemporaryFile(dir=sandbox.engine.owner.scratch) as file:
        runner.run_aside(run, "build on past the error", command, file)
        file.flush()
        findings = diagnose(Path(file.name), system)
    remedies = [None, *(each.remedy for each in known)]
    return [each for each in findings if each.remedy not in remedies]


def _with_download_problems(findings: list[Finding], problems: Sequence[Finding]) -> list[Finding]:
    """Put failed downloads first, unless the build carried on to an error of another kind."""
    # No download would have put a program on PATH, if a package has it.
    lacks_program = any(each.kind == "missing-program" and each.remedy for each in findings[:1])
    follows = not findings or _AFTER_A_FAILED_DOWNLOAD.search(findings[0].evidence)
    if follows and not lacks_program:
        return [*problems, *findings]
    return findings + [replace(each, cause=NOTE + each.cause) for each in problems]


def _clients_without_route(box: Container, user: str, step: str) -> dict[str, str] | None:
    """Name each program that tried a network that was not there, with the host that it wanted.

    The watcher cannot see into a static program, so the kernel is asked too. None if none tried.
    """
    command = ["/envgen/lacked-route", step]
    status, output = box.run(command, user=user, limit=limits.BUILD_FILE)
    if status:
        return None
    fields = [field.partition("=")[2] for field in output.split("\0")]
    clients: dict[str, str] = {}
    for program, host in zip(fields[::2], fields[1::2], strict=False):
        clients.setdefault(program.rpartition("/")[2], host)
    return clients


def _health(box: Container, step: str) -> tuple[int, int]:
    """Give the number of processes that a step lost for want of memory, and the free KiB."""
    status, health = box.run(["/envgen/health"])
    if status or not re.fullmatch(r"\d+ +\d+\n", health):
        raise EngineError(f"The container stopped during {step}.", "Check that the engine runs.")
    kills, free_kib = map(int, health.split())
    return kills, free_kib
