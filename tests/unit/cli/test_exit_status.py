import pytest

from envgen import results
from envgen.model import Case, Rejected, Result, Run
from envgen.report.exit_notes import exit_notes
from support import envgen


def run_of(*statuses, rejected=False, **fields):
    ended = [Result(name=f"e{n}", toolchain={}, status=s, **fields) for n, s in enumerate(statuses)]
    return Run(
        expected={result.name: {} for result in ended},
        results=tuple(ended),
        rejected=(Rejected(name="b", toolchain={}, reason=""),) * rejected,
    )


RUNS = [
    (run_of("passed"), 0, 0),
    (run_of("passed", rejected=True), 0, 1),
    (run_of("built"), 0, 1),
    (run_of("built", tests_expected=False), 0, 0),
    (run_of("passed", "timeout"), 1, 1),
    (run_of("failed", allowed=True), 0, 0),
    (run_of("failed", "error"), 3, 3),
    (run_of("error", allowed=True), 3, 3),
    (run_of(rejected=True), 2, 2),
]


@pytest.mark.parametrize(("run", "plain", "strict"), RUNS)
def test_the_status_of_test(run, plain, strict):
    assert (results.exit_status(run), results.exit_status(run, strict=True)) == (plain, strict)


@pytest.mark.parametrize(("run", "_", "strict"), RUNS)
def test_report_strict_and_its_junit_agree_with_test_strict(tmp_path, run, _, strict):
    results.write(tmp_path / "results.json", run)
    envgen("report", "--strict", "--junit", "j.xml", ".", cwd=tmp_path, status=min(strict, 1))
    junit = (tmp_path / "j.xml").read_text()
    assert ("<failure" in junit or "<error" in junit) == bool(strict)


def notes(run, pattern=None, strict=False):
    return "\n".join(exit_notes(run, pattern, strict=strict))


def test_a_failure_that_only_strict_makes_comes_with_its_way_out():
    assert "rejects b. Drop what" in notes(run_of("passed", rejected=True), strict=True)
    assert "`project.test: none`" in notes(run_of("built"), strict=True)
    assert notes(run_of("failed", rejected=True), strict=True) == ""
    assert notes(run_of("built", rejected=True)) == ""


def test_a_filter_that_matches_nothing_is_named():
    assert notes(run_of("built"), "x") == "--filter 'x' matched no test in e0."
    assert notes(run_of("built", cases=(Case(name="x", status="skipped"),)), "x") == ""
