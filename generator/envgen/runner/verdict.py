"""Deciding what a run of the steps amounts to. Pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from envgen.model import Case, Finding
from envgen.runner.outputs import Reports
from envgen.runner.step_failures import Failure

Status = Literal["passed", "built", "failed", "timeout", "error"]

_PLAIN_RUNNER = re.compile(r"\$ (cd \S+ *(&&|;) *)?(g?make|ninja|ctest|meson|cmake)\b[^;&|]*")
_NOTHING_RAN = re.compile(
    r"g?make(\[\d+\])?: (Nothing to be done for .(test|check)s?.|.(test|check)s?. is up to date)\."
    r"|No tests were found!!!|No tests defined\."
)
_CHATTER = re.compile(
    r"\s*|g?make(\[\d+\])?: (Entering|Leaving|Nothing|.* is up to date).*|(\S*/)?g?make .*"
    r"|(Test project|Internal ctest changing|ninja: |Running tests|\[\d+/\d+\] Running).*"
)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the test steps left."""

    failure: Failure | None = None
    runner: Reports  # the detected runner's
    junit: Mapping[str, Reports]  # by each pattern of `project.junit`
    own_command_ran: bool = False  # project.test or gpu_test
    output: str = ""  # of the test step, if it is short


@dataclass(frozen=True, kw_only=True)
class Verdict:
    status: Status
    step: str | None = None
    cases: tuple[Case, ...] = ()
    findings: tuple[Finding, ...] = ()
    why_none_ran: Finding | None = None  # for `built`, if the evidence itself tells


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
    idle = idle_output(evidence.output)
    uncounted = (evidence.own_command_ran or runner.ran_uncounted) and not idle
    if counted or (uncounted and not evidence.junit):
        return Verdict(status="passed", cases=cases, findings=(*map(_absent, absent), *notes))
    why = _why_none_ran(evidence, cases, absent, idle)
    return Verdict(status="built", cases=cases, findings=notes, why_none_ran=why)


def idle_output(output: str) -> str:
    """Find the line in which a test runner says that it had nothing to run, if it ran nothing."""
    said = ""
    for command in re.split(r"(?m)^(?=\$ )", output)[1:]:
        first, *lines = command.splitlines()
        idle = [line for line in lines if _NOTHING_RAN.fullmatch(line)]
        busy = [line for line in lines if line not in idle and not _CHATTER.fullmatch(line)]
        if busy or not idle or not _PLAIN_RUNNER.fullmatch(first):
            return ""
        said = idle[0]
    return said


def _why_none_ran(
    evidence: Evidence, cases: tuple[Case, ...], absent: list[str], idle: str
) -> Finding | None:
    if cases:
        reasons = dict.fromkeys(case.message.partition("\n")[0][:200] for case in cases)
        return Finding(
            cause=f"No test ran: all {len(cases)} were skipped.",
            evidence="\n".join(list(filter(None, reasons))[:3]),
            fix="",
        )
    if idle or evidence.runner.why_none_ran:
        fix = "Name the command that runs the tests in `project.test`."
        if "up to date" in idle:
            fix = "A file or directory has the target's name. Declare the target .PHONY."
        cause = evidence.runner.why_none_ran or "The test command had nothing to run."
        return Finding(cause=f"No test ran. {cause}", evidence=idle, fix=fix)
    if not (evidence.own_command_ran or evidence.runner.ran_uncounted):
        return None
    if absent:
        return _absent(", ".join(absent))
    return Finding(
        cause="No test ran: the reports of project.junit hold none.", evidence="", fix=""
    )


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
