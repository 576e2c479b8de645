"""Deciding what a run of the steps amounts to. Pure."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from envgen.model import Case, Finding, FindingKind
from envgen.record.usage import Usage
from envgen.runner.outputs import Reports
from envgen.runner.step_failures import Failure
from envgen.util.text import listing

Status = Literal["passed", "built", "failed", "timeout", "error"]

_ONLY_COMPILE = "If the tests only compile or lint, set `project.tests_only_compile: true`."


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the test steps left."""

    failure: Failure | None = None
    runner: Reports  # the detected runner's
    junit: Mapping[str, Reports]  # by each pattern of `project.junit`
    own_command_ran: bool = False  # project.test or gpu_test
    usage: Usage = field(default_factory=Usage)
    only_compiles: bool = False  # project.tests_only_compile
    filter: str = ""
    gpu_test_skipped: bool = False
    lacks_gpu: bool = False  # the environment has CUDA, and the run has no GPU


@dataclass(frozen=True, kw_only=True)
class Verdict:
    status: Status
    step: str | None = None
    cases: tuple[Case, ...] = ()
    findings: tuple[Finding, ...] = ()
    # For `built`, if the evidence itself tells. Its kind is no-tests if that shows there are some.
    why_none_ran: Finding | None = None


def decide(evidence: Evidence) -> Verdict:
    """Decide the status. `passed` needs a sign that a test ran, and none that one failed."""
    runner, junit = evidence.runner, evidence.junit.values()
    junit_cases = [case for reports in junit for case in reports.cases]
    cases = tuple(junit_cases or runner.cases)
    unreadable = [item for reports in (runner, *junit) for item in reports.unreadable.items()]
    problems = tuple(_unreadable(name, why) for name, why in unreadable)
    notes = tuple(_foreign(name, why) for reports in junit for name, why in reports.foreign.items())

    if failure := evidence.failure:
        findings = (*failure.findings, *problems, *notes)
        return Verdict(status=failure.status, step=failure.step, cases=cases, findings=findings)
    if failed := [case for case in (*junit_cases, *runner.cases) if case.status == "failed"]:
        problems = (_failed_unnoticed(failed), *problems)
    if problems:
        return Verdict(status="failed", step="test", cases=cases, findings=(*problems, *notes))

    absent = [pattern for pattern, reports in evidence.junit.items() if not reports.files]
    counted = any(case.status == "passed" for case in (*junit_cases, *runner.cases))
    ran = counted or (_ran_uncounted(evidence) and not evidence.junit)
    # Whoever picks tests with a filter may pick only those that lint.
    unused = () if counted and evidence.filter else _unused(evidence, counted)
    if ran and not unused:
        return Verdict(status="passed", cases=cases, findings=(*map(_absent, absent), *notes))
    if excuse := _excuse(evidence, cases):
        why: Finding | None = excuse
    elif ran:
        why = _nothing_started(unused, evidence.usage.for_target)
    else:
        why = _why_none_ran(evidence, cases, absent)
    return Verdict(status="built", cases=cases, findings=notes, why_none_ran=why)


def missing_artifacts(patterns: Sequence[str]) -> Finding:
    return Finding(
        id="missing-artifact",
        kind="missing-artifact",
        cause=f"No file matches the artifact {listing(patterns, 5)}.",
        evidence="",
        fix="Correct `project.artifacts`. List what may be absent in `project.optional_artifacts`.",
    )


def _ran_uncounted(evidence: Evidence) -> bool:
    """Tell whether tests ran that wrote no report."""
    runner, usage = evidence.runner, evidence.usage
    if usage.exercised and (runner.why_none_ran or evidence.own_command_ran):
        return True
    if evidence.own_command_ran:
        return not usage.idle_runner
    compiled = bool(runner.why_none_ran) and usage.compiled
    return runner.ran_uncounted or (evidence.only_compiles and compiled)


def _unused(evidence: Evidence, counted: bool) -> tuple[str, ...]:
    """List what was linked and should have been started or loaded, if none of it was."""
    if evidence.only_compiles:
        return ()
    # A command or a test of the user's own may be meant to do no more than link.
    is_deliberate = counted or evidence.own_command_ran
    return (*evidence.usage.unused, *(() if is_deliberate else evidence.usage.unused_tests))


def _excuse(evidence: Evidence, cases: Sequence[Case]) -> Finding | None:
    """Give the reason, if it is no fault of this environment that no test ran."""
    skipped = any(case.status == "skipped" for case in cases)
    awaits_gpu = evidence.lacks_gpu and skipped
    if evidence.filter and not awaits_gpu:
        which = "only tests that are skipped" if skipped else "no test"
        cause = f"--filter {evidence.filter!r} selects {which}."
        return Finding(kind="filtered-out", cause=cause, evidence=_reasons(cases), fix="")
    if awaits_gpu or evidence.gpu_test_skipped:
        return Finding(
            kind="needs-gpu",
            cause="No test ran the project's code, since this run has no GPU.",
            evidence=_reasons(cases),
            fix="Run `envgen test --gpus` on a machine that has one.",
        )
    return None


def _why_none_ran(evidence: Evidence, cases: Sequence[Case], absent: list[str]) -> Finding | None:
    usage = evidence.usage
    if cases:
        return Finding(
            kind="no-tests",
            cause=f"No test ran: all {len(cases)} were skipped.",
            evidence=_reasons(cases),
            fix="Give the tests what they skip without.",
        )
    if usage.idle_runner or evidence.runner.why_none_ran:
        cause = evidence.runner.why_none_ran or f"{usage.idle_runner} had nothing to run."
        fix = "Name the command that runs the tests in `project.test`."
        if evidence.own_command_ran:
            fix = "Correct `project.test`. A target that has a directory's name must be .PHONY."
        elif usage.compiled:
            fix += f" {_ONLY_COMPILE}"
        has_tests = usage.unused_tests or (evidence.own_command_ran and _unused(evidence, False))
        kind: FindingKind = "no-tests" if has_tests else "other"
        return Finding(kind=kind, cause=f"No test ran. {cause}", evidence="", fix=fix)
    if not (evidence.own_command_ran or evidence.runner.ran_uncounted):
        return None
    if absent:
        return replace(_absent(", ".join(absent)), kind="no-tests")
    cause = "No test ran: the reports of project.junit hold none."
    return Finding(kind="no-tests", cause=cause, evidence="", fix="")


def _reasons(cases: Sequence[Case]) -> str:
    skipped = (case for case in cases if case.status == "skipped")
    reasons = dict.fromkeys(case.message.partition("\n")[0][:200] for case in skipped)
    return "\n".join(list(filter(None, reasons))[:3])


def _nothing_started(unused: Sequence[str], for_target: bool) -> Finding:
    names = listing(dict.fromkeys(map(posixpath.basename, unused)), 5)
    cause = f"The build linked {names}, and no test started or loaded any of that."
    fix = f"Have `project.test` run what was built. {_ONLY_COMPILE}"
    if for_target:
        cause = f"The build linked {names}, and no test started a program for the target."
        fix = f"They run under qemu, so do not skip them in a cross build. {_ONLY_COMPILE}"
    return Finding(kind="no-tests", cause=cause, evidence="", fix=fix)


def _failed_unnoticed(failed: list[Case]) -> Finding:
    return Finding(
        cause=f"The test command exited with 0, but its report says that {failed[0].name} failed.",
        evidence=failed[0].message[-600:],
        fix="",
    )


def _unreadable(name: str, why: str) -> Finding:
    return Finding(
        cause=f"The test report {name} cannot be read, so it may hide a failure.",
        evidence=why,
        fix="A test that crashes leaves half a report. If it is no report, narrow project.junit.",
    )


def _foreign(name: str, why: str) -> Finding:
    return Finding(
        cause=f"{name} is not a test report, and is not counted.",
        evidence=why,
        fix="Narrow project.junit.",
    )


def _absent(pattern: str) -> Finding:
    return Finding(
        cause=f"This run wrote no report that matches {pattern}.",
        evidence="",
        fix="Have the tests write it, or correct project.junit.",
    )
