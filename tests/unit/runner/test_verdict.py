import pytest

from envgen.model import Case
from envgen.record.usage import Usage
from envgen.runner.outputs import Reports
from envgen.runner.step_failures import Failure
from envgen.runner.verdict import Evidence, decide

PASSED, FAILED, SKIPPED = (Case(name=s, status=s) for s in ("passed", "failed", "skipped"))


def report(*cases, **more):
    return Reports(cases=list(cases), files=["r.xml"], **more)


def own(*reports, **more):
    junit = {f"pattern{number}": each for number, each in enumerate(reports)}
    return Evidence(runner=Reports(), junit=junit, own_command_ran=True, **more)


def detected(reports, pattern=None, **more):
    return Evidence(runner=reports, junit={"pattern": pattern} if pattern else {}, **more)


VERDICTS = [
    (own(), "passed", ""),
    (own(report(PASSED, SKIPPED)), "passed", ""),
    (own(report(PASSED), Reports()), "passed", "no report that matches pattern1"),
    (own(report(PASSED, foreign={"cov.xml": ""})), "passed", "cov.xml is not a test report"),
    (own(report(PASSED, FAILED)), "failed", "its report says that failed failed"),
    (own(report(PASSED, unreadable={"cut.xml": ""})), "failed", "cut.xml cannot be read"),
    (own(report(SKIPPED, SKIPPED)), "built", "all 2 were skipped"),
    (own(report()), "built", "hold none"),
    (own(Reports()), "built", "no report that matches pattern0"),
    (own(usage=Usage(idle_runner="make")), "built", "make had nothing to run"),
    (detected(report(PASSED)), "passed", ""),
    (detected(report(FAILED), pattern=report(PASSED)), "failed", "exited with 0"),
    (detected(Reports(ran_uncounted=True)), "passed", ""),
    (detected(Reports(why_none_ran="It is empty.")), "built", "It is empty."),
    (detected(Reports()), "built", ""),
    (own(report(PASSED), failure=Failure(step="test", status="failed", findings=())), "failed", ""),
]


@pytest.mark.parametrize(("evidence", "status", "said"), VERDICTS)
def test_the_verdict_and_its_reason(evidence, status, said):
    verdict = decide(evidence)
    causes = " ".join(each.cause for each in (*verdict.findings, verdict.why_none_ran) if each)
    assert verdict.status == status
    assert said in causes and bool(said) == bool(causes)


UNUSED, USED = Usage(unused=("/b/app",)), Usage(exercised=True)
LINKED_BY_TESTS = Usage(unused_tests=("/b/unit",), compiled=True)
ONLY_BUILDS = Reports(why_none_ran="It only builds.")
# The status, or for `built`, the kind of its reason. no-tests fails the environment.
REASONS = {
    "tests that start nothing": (own(usage=UNUSED), "no-tests"),
    "only a lint test": (detected(report(PASSED), usage=UNUSED), "no-tests"),
    "which the file declares": (own(usage=UNUSED, only_compiles=True), "passed"),
    "or a filter picks": (detected(report(PASSED), usage=UNUSED, filter="lint"), "passed"),
    "a test that only links": (detected(report(PASSED), usage=LINKED_BY_TESTS), "passed"),
    "make only builds": (detected(ONLY_BUILDS, usage=LINKED_BY_TESTS), "no-tests"),
    "as declared": (detected(ONLY_BUILDS, usage=LINKED_BY_TESTS, only_compiles=True), "passed"),
    "make was misread": (detected(ONLY_BUILDS, usage=USED), "passed"),
    "no tests at all": (detected(Reports(), usage=UNUSED), None),
    "an empty target": (detected(ONLY_BUILDS, usage=UNUSED), "other"),
    "all skipped": (detected(report(SKIPPED)), "no-tests"),
    "all skipped with CUDA": (detected(report(SKIPPED), lacks_gpu=True), "needs-gpu"),
    "CUDA is no excuse": (own(usage=UNUSED, lacks_gpu=True), "no-tests"),
    "lint, and gpu_test": (own(usage=UNUSED, gpu_test_skipped=True), "needs-gpu"),
    "an empty filter": (detected(Reports(), filter="x", gpu_test_skipped=True), "filtered-out"),
    "a GPU filter": (detected(report(SKIPPED), filter="x", lacks_gpu=True), "needs-gpu"),
}


@pytest.mark.parametrize("name", REASONS)
def test_whether_it_is_a_fault_that_no_test_ran_the_code(name):
    evidence, expected = REASONS[name]
    verdict = decide(evidence)
    why = verdict.why_none_ran
    assert (why and why.kind if verdict.status == "built" else verdict.status) == expected
