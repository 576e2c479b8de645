"""How far an environment got. Pure."""

import re
from collections.abc import Sequence
from enum import IntEnum

from envgen.diagnosis.line_kinds import LineKind, kind_of
from envgen.formats.junit import is_load_failure
from envgen.model import Finding, FindingKind, Rejected, Result

Outcome = Result | Rejected


class Phase(IntEnum):
    """The phase in which an environment stopped."""

    IMAGE = 0
    SETUP = 1
    CONFIGURE = 2
    BUILD = 3
    BUILD_OF_TESTS = 4  # as when `make test` compiles them
    NO_TESTS = 5
    TESTS = 6
    END = 7


_DURATION = re.compile(r" *\b\d+(\.\d+)? ?(ms|s|sec|seconds)\b")
_FAILED_STEPS = {"setup": Phase.SETUP, "configure": Phase.CONFIGURE, "build": Phase.BUILD}


def phase_of(outcome: Outcome) -> Phase:
    if isinstance(outcome, Rejected) or outcome.status == "error":
        return Phase.IMAGE
    if outcome.has("no-tests"):
        return Phase.NO_TESTS
    if outcome.status in ("passed", "built"):
        return Phase.END
    if failed_after_its_steps(outcome):
        return Phase.TESTS
    if outcome.step in _FAILED_STEPS:
        return _FAILED_STEPS[outcome.step]
    return Phase.BUILD_OF_TESTS if is_compile_error(outcome) and not outcome.cases else Phase.TESTS


def findings_of(outcome: Outcome) -> tuple[Finding, ...]:
    return () if isinstance(outcome, Rejected) else outcome.findings


def has(outcome: Outcome, kind: FindingKind) -> bool:
    return isinstance(outcome, Result) and outcome.has(kind)


def failed_after_its_steps(outcome: Outcome) -> bool:
    """Tell whether every step ended well, and what they made falls short of what was asked."""
    kinds: tuple[FindingKind, ...] = ("axis-contradicted", "cuda-not-compiled", "missing-artifact")
    return any(finding.kind in kinds for finding in findings_of(outcome)[:1])


def is_compile_error(outcome: Outcome) -> bool:
    lines = [line for finding in findings_of(outcome)[:1] for line in finding.evidence.splitlines()]
    return any(kind_of(line) in (LineKind.COMPILER, LineKind.LINKER) for line in lines)


def has_failed(outcome: Outcome) -> bool:
    """Tell whether something failed, other than that no test ran."""
    if isinstance(outcome, Rejected) or outcome.has("no-tests"):
        return False
    return outcome.status == "failed" and not outcome.allowed


def fails_alike(one: Outcome, other: Outcome) -> bool:
    """Tell whether both stopped before their tests, at the same line and for the same lacks."""
    if not all(has_failed(each) and phase_of(each) <= Phase.BUILD for each in (one, other)):
        return False
    lines = [first_error(findings_of(each))[1] for each in (one, other)]
    remedies = [[found.remedy for found in findings_of(each)] for each in (one, other)]
    is_same = lines[0] == lines[1] and remedies[0] == remedies[1]
    return is_same and bool(lines[0]) and phase_of(one) is phase_of(other)


def shows_same_error(one: Outcome, other: Outcome) -> bool:
    is_same = first_error(findings_of(one)) == first_error(findings_of(other))
    return is_same and _failed_tests(one) == _failed_tests(other)


def first_error(findings: Sequence[Finding]) -> tuple[str, str]:
    """Give the first cause and its evidence, in a form that is the same in every run."""
    if not findings:
        return "", ""
    return findings[0].cause, _DURATION.sub("", findings[0].evidence)


def _failed_tests(outcome: Outcome) -> int:
    return outcome.count("failed") if isinstance(outcome, Result) else 0


def ran_tests(outcome: Outcome) -> bool:
    return (
        isinstance(outcome, Result)
        and phase_of(outcome) >= Phase.TESTS
        and outcome.status != "built"
    )


def tests_run(outcome: Outcome) -> int:
    cases = () if isinstance(outcome, Rejected) else outcome.cases
    return sum(case.status != "skipped" and not is_load_failure(case) for case in cases)


def lacks_tests(outcome: Outcome) -> bool:
    kinds: tuple[FindingKind, ...] = ("no-tests", "tests-left-out", "test-package")
    return any(has(outcome, kind) for kind in kinds)


def is_worse(after: Outcome, before: Outcome) -> bool:
    """Compare two outcomes. A pass with fewer tests is worse than a failure with all of them."""
    lost_tests = phase_of(after) is Phase.END and tests_run(after) < tests_run(before)
    return phase_of(after) < phase_of(before) or lost_tests


def why(outcome: Outcome) -> str:
    if isinstance(outcome, Rejected):
        return outcome.reason.partition("\n")[0]
    return outcome.findings[0].cause if outcome.findings else f"It ended as {outcome.status}."
