from dataclasses import replace

import pytest

from envgen import results
from envgen.model import Finding, Rejected, Result, Run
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


def notes(run, strict=False):
    return "\n".join(exit_notes(run, strict=strict))


def test_a_failure_that_only_strict_makes_comes_with_its_way_out():
    assert "rejects b. Drop what" in notes(run_of("passed", rejected=True), strict=True)
    assert "`project.test: none`" in notes(run_of("built"), strict=True)
    assert notes(run_of("failed", rejected=True), strict=True) == ""
    assert notes(run_of("built", rejected=True)) == ""


def because(kind):
    return (Finding(kind=kind, cause="", evidence="", fix=""),)


def test_strict_does_not_tell_a_project_with_gpu_tests_that_it_has_none():
    assert "--gpus" in notes(run_of("built", findings=because("needs-gpu")), strict=True)


def report(tmp_path, *shards, status):
    """Report on shards, and give what that says beside the summary."""
    files = [tmp_path / f"{number}.json" for number in range(len(shards))]
    for file, shard in zip(files, shards, strict=True):
        results.write(file, shard)
    done = envgen("report", "--junit", "j.xml", *files, cwd=tmp_path, status=status)
    assert ("<failure" in (tmp_path / "j.xml").read_text()) == bool(status)
    return done.stderr


def shards_of(run):
    return [replace(run, results=(each,)) for each in run.results]


def test_a_filter_fails_only_if_it_selects_nothing_anywhere(tmp_path):
    run = run_of("built", "built", findings=because("filtered-out"))
    first, second = shards_of(run)
    assert [results.exit_status(each) for each in (run, first, second)] == [1, 0, 0]
    assert "--filter selects no test" in report(tmp_path, first, second, status=1)
    report(tmp_path, first, shards_of(run_of("passed", "passed"))[1], status=0)


def test_a_listed_value_that_a_solver_refused_everywhere_fails(tmp_path):
    axes = {
        name: {"compiler": name[0], "std": name[1], "base": name} for name in ("a1", "b1", "b2")
    }
    a1, _, b2 = (Result(name=n, toolchain=t, status="passed") for n, t in axes.items())
    b1, no_b2 = (
        Rejected(name=name, toolchain=axes[name], reason="", listed=("compiler", "std"))
        for name in ("b1", "b2")
    )
    first = Run(expected=axes, results=(a1,), rejected=(b1,))
    assert results.exit_status(first) == 0
    report(tmp_path, first, Run(expected=axes, results=(b2,)), status=0)
    said = report(tmp_path, first, Run(expected=axes, results=(), rejected=(no_b2,)), status=1)
    assert "No environment tested compiler=b, std=2," in said


@pytest.mark.parametrize(
    ("other", "project", "status"),
    [({}, "", 1), ({"source_directory": "b"}, "", 0), ({}, "b", 0), ({"source_hash": "1"}, "", 0)],
)
def test_report_fails_if_one_source_was_tested_in_two_versions(tmp_path, other, project, status):
    first, second = shards_of(run_of("passed", "passed", source_directory=".", source_hash="1"))
    changed = replace(second.results[0], **{"source_hash": "2"} | other)
    report(tmp_path, first, replace(second, results=(changed,), project=project), status=status)


def test_results_that_do_not_name_their_source_only_get_a_warning(tmp_path):
    first, second = (shards_of(run_of("passed", "passed", source_hash=n))[int(n)] for n in "01")
    assert "different versions" in report(tmp_path, first, second, status=0)
