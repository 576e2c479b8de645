import json
from dataclasses import replace

import click
import pytest
from junitparser import Error, Failure, JUnitXml, Skipped

from envgen import results
from envgen.model import Case, Finding, Rejected
from envgen.report import charts, junit, markdown, terminal
from envgen.report.common_factors import in_common
from support import envgen
from support.runs import HOSTILE, product, result, run_of

AXES = {
    "compiler": ["gcc-9", "gcc-12", "gcc-13", "gcc-14", "clang-14", "clang-16"],
    "cuda": ["none", "12.4", "12.10"],
}
REJECTED = Rejected(name="demo-old", toolchain={"compiler": "gcc-7"}, reason="too old for nvcc")


def text_of(run):
    return click.unstyle(terminal.summary(run))


@pytest.mark.parametrize(
    ("fails", "expected"),
    [
        (
            lambda t: t["compiler"] in ("gcc-13", "gcc-14"),
            "6 failures have compiler gcc-13 or later",
        ),
        (
            lambda t: t["compiler"] in ("gcc-9", "gcc-12"),
            "6 failures have compiler gcc-12 or earlier",
        ),
        (lambda t: "clang" in t["compiler"], "6 failures have compiler clang (any version)"),
        (lambda t: t["cuda"] != "none", "12 failures have cuda (any version)"),
        (lambda t: t["cuda"] == "12.10", "6 failures have cuda 12.10"),
        (
            lambda t: "clang" in t["compiler"] and t["cuda"] == "12.4",
            "2 failures have compiler clang (any version) and cuda 12.4",
        ),
        (
            lambda t: t["cuda"] == "none" and t["compiler"] != "gcc-13",
            "5 failures have cuda none; so does 1 that did not fail",
        ),
    ],
)
def test_what_the_failures_share(fails, expected):
    assert in_common(product(fails, **AXES)) == f"all {expected}".replace("all 2 ", "both ")


@pytest.mark.parametrize("fails", [lambda t: True, lambda t: False])
def test_nothing_is_said_when_nothing_sets_the_failures_apart(fails):
    assert in_common(product(fails, **AXES)) == ""


def test_the_grid_sets_one_axis_against_another():
    run = product(lambda t: t["compiler"] == "gcc-13", compiler=["gcc-13", "gcc-9"], mode="ab")
    assert text_of(run).splitlines()[:3] == [
        "compiler  mode a          mode b",
        "gcc-13    failed (build)  failed (build)",
        "gcc-9     passed 1/1      passed 1/1",
    ]


def test_the_grid_keeps_the_matrixs_order_where_its_first_combination_is_rejected():
    first, *others = product(lambda t: False, compiler="ba", mode="zyx").results
    rejected = Rejected(name=first.name, toolchain=first.toolchain, reason="no")
    heading, *rows = text_of(run_of(*others, rejected=(rejected,))).splitlines()[:3]
    assert heading.split()[2::2] == ["z", "y", "x"]
    assert [row[0] for row in rows] == ["b", "a"]


def test_the_page_names_the_run_and_opens_with_the_terminals_columns(tmp_path):
    run = product(lambda t: False, compiler=["gcc-13", "clang-14", "gcc-9"], mode="ab")
    tested = tuple(replace(each, source_commit="0123456789abcdef") for each in run.results)
    results.write(tmp_path / "results.json", replace(run, results=tested, project="zip<per>"))
    data = json.loads((tmp_path / "results.json").read_text())
    assert (data["project"], data["commit"]) == ("zip<per>", "0123456789abcdef")
    assert data["date"] == "1970-01-01T00:16:40Z"
    done = envgen("report", "results.json", "--out", "r.html", cwd=tmp_path)
    assert done.stdout == "6 passed\nreport: r.html\n"
    page = (tmp_path / "r.html").read_text()
    for part in ("<h1>zip&lt;per&gt;", ">0123456789ab<", "1970-01-01 00:16 UTC", ">debian:12 <"):
        assert part in page
    grid = json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])
    assert text_of(run).startswith("mode  compiler gcc-13  compiler clang-14  compiler gcc-9")
    assert grid["axes"][grid["start"][1]] == ["compiler", ["gcc-13", "clang-14", "gcc-9"]]


def test_a_rejection_wraps_only_where_there_is_a_width(monkeypatch):
    run = run_of(rejected=(replace(REJECTED, reason="too old " * 30 + "for nvcc"),))
    monkeypatch.delenv("COLUMNS", raising=False)
    assert "too old " * 30 in text_of(run)
    monkeypatch.setenv("COLUMNS", "100")
    assert max(map(len, text_of(run).splitlines())) in range(90, 101)


def test_a_skipped_test_is_not_counted_against_those_that_passed():
    run = product(lambda t: False, compiler="ab", mode="cd")
    skipped = Case(name="gpu_test", status="skipped")
    run = run_of(*(replace(each, cases=(*each.cases, skipped)) for each in run.results))
    assert "a         passed 1/1, 1 skipped  passed 1/1, 1 skipped" in text_of(run)


def test_environments_with_the_same_axes_each_keep_a_row():
    run = product(lambda t: False, compiler="ab", mode="cd")
    twin = replace(run.results[0], name="twin", status="failed")
    assert "twin " in text_of(run_of(*run.results, twin)).split("\n\n")[0]


def test_a_failure_comes_with_all_that_mends_it(tmp_path):
    failed = replace(result("failed", compiler="gcc-13"), log=tmp_path / "a.log")
    text = text_of(run_of(failed, rejected=(REJECTED,)))
    for part in ("failed in build", "error: no zlib.h", "fix: Add `zlib`.", str(failed.log)):
        assert part in text
    assert "envgen shell demo-gcc-13 --failed" in text
    assert "rejected demo-old: too old for nvcc" in text


def test_built_is_never_passed(tmp_path):
    run = run_of(result("built", compiler="gcc-12"))
    assert "passed" not in text_of(run) + markdown.summary(run)
    junit.write(run, tmp_path / "j.xml")
    report = JUnitXml.fromfile(str(tmp_path / "j.xml"))
    assert (report.tests, report.skipped) == (1, 1)


def test_junit_has_a_suite_for_each_environment(tmp_path):
    cases = (Case(name="a", status="passed"), Case(name="b", status="failed", message="1 != 2"))
    run = run_of(
        replace(result("failed", n="tests"), step="test", cases=cases),
        result("failed", n="compile"),
        replace(result("timeout", n="slow"), step="test", cases=cases[:1]),
        result("error", n="image"),
        replace(result("failed", n="allowed"), allowed=True),
        replace(result(n="command"), cases=()),
        rejected=(REJECTED,),
    )
    junit.write(run, tmp_path / "j.xml")
    report = JUnitXml.fromfile(str(tmp_path / "j.xml"))
    assert {s.name: {c.name: [type(r) for r in c.result] for c in s} for s in report} == {
        "demo-tests": {"a": [], "b": [Failure]},
        "demo-compile": {"build": [Failure]},
        "demo-slow": {"a": [], "test": [Failure]},
        "demo-image": {"image": [Error]},
        "demo-allowed": {"build": [Skipped]},
        "demo-command": {"test": []},
        "demo-old": {"environment": [Skipped]},
    }
    assert (report.tests, report.failures, report.errors, report.skipped) == (9, 3, 1, 2)


def test_hostile_text_stays_text(tmp_path):
    (tmp_path / "a.log").write_bytes(HOSTILE)
    text = HOSTILE.decode(errors="surrogateescape") + "\n```\n| # <b>"
    failed = replace(
        result("failed", mode="a|<b>"),
        log=tmp_path / "a.log",
        cases=(Case(name=text, status="failed", message=text),),
        findings=(Finding(cause=text, evidence=text, fix=text),),
    )
    results.write(tmp_path / "results.json", run_of(failed))
    summary = {"GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    done = envgen("report", "results.json", "--junit", "j.xml", cwd=tmp_path, env=summary)
    assert "\x1b" not in done.stdout
    (suite,) = JUnitXml.fromfile(str(tmp_path / "j.xml"))
    assert "<script>alert(1)</script>" in next(iter(suite)).result[0].text
    assert "]]&gt; &amp;amp; red \ufffd\ufffd end" in (tmp_path / "j.xml").read_text("utf-8")
    assert "<img" not in (tmp_path / ".envgen/report.html").read_text("utf-8")
    before, code, after = (tmp_path / "summary.md").read_text("utf-8").split("````")
    assert "<script>" in code
    assert "<" not in (before + after.split("```\nenvgen")[0]).replace("\\<", "")
    assert r"| demo-a\|\<b\> |" in before


def test_markdown_stays_within_githubs_limit():
    big = (Finding(cause="c", evidence="e" * 5000, fix="f"),)
    run = run_of(*(replace(result("failed", n=str(n)), findings=big) for n in range(500)))
    assert 800_000 < len(markdown.summary(run).encode()) < 2**20


def test_merged_shards_give_the_same_report_as_one_run(tmp_path):
    whole = replace(product(lambda t: t["cuda"] == "12.4", **AXES), rejected=(REJECTED,))
    parts = {"one": whole.results, "shards/2": whole.results[::2], "shards/1": whole.results[1::2]}
    for folder, part in parts.items():
        stored = [replace(each, log=tmp_path / folder / f"{each.name}.log") for each in part]
        results.write(tmp_path / folder / "results.json", replace(whole, results=stored))
        for each in stored:
            each.log.write_text(f"the log of {each.name}\n")
    for name in ("one", "shards"):
        envgen("report", name, "--out", f"{name}.html", "--junit", f"{name}.xml", cwd=tmp_path)
    for suffix in ("html", "xml"):
        text = (tmp_path / f"one.{suffix}").read_bytes()
        assert text == (tmp_path / f"shards.{suffix}").read_bytes()
        assert b"the log of demo-gcc-9-12.4" in text


def test_a_missing_shard_is_named(tmp_path):
    whole = product(lambda t: False, compiler=["gcc-12", "gcc-13"])
    results.write(tmp_path / ".envgen/results.json", replace(whole, results=whole.results[:1]))
    assert "missing: demo-gcc-13" in envgen("report", cwd=tmp_path).stdout
    envgen("report", "--strict", cwd=tmp_path, status=1)
    results.write(tmp_path / ".envgen/results.json", whole)
    envgen("report", "--strict", cwd=tmp_path)


def test_bad_input_changes_nothing(tmp_path):
    assert "envgen test" in envgen("report", cwd=tmp_path, status=2).stderr
    assert "holds no results.json" in envgen("report", ".", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
    results.write(tmp_path / "r.json", run_of())
    envgen("report", "r.json", "--out", "r.json", cwd=tmp_path, status=2)
    assert "no environments" in envgen("report", "r.json", cwd=tmp_path).stdout


def test_the_timeline_packs_runs_and_drops_idle_time():
    times = [(100, 4), (101, 1), (102, 2), (5000, 4)]
    chart = charts.timeline([replace(result(), started=at, seconds=s) for at, s in times])
    assert [(bar.row, bar.left, bar.width) for bar in chart.bars] == [
        (0, 0, 50),
        (1, 12.5, 12.5),
        (1, 25, 25),
        (0, 50, 50),
    ]


def test_a_shared_layer_is_drawn_and_counted_once():
    chart = charts.layers(product(lambda t: False, compiler="abc", mode="xy").results)
    assert [(bar.rows, bar.size) for bar in chart.bars] == [(3, 80), (1, 20), (1, 20), (1, 20)]
    assert (chart.stored, chart.unshared) == (140, 300)


def test_a_failure_is_told_once_whatever_time_it_took():
    def failed(name, evidence):
        finding = Finding(cause="The test a failed.", evidence=evidence, fix="")
        cases = (Case(name="a", status="failed"),)
        return replace(result("failed", n=name), findings=(finding,), cases=cases)

    text = text_of(
        run_of(
            failed("x", "1/4 Test #1: a ....***Failed    0.01 sec\n\nwanted 3"),
            failed("y", "3/6 Test #3: a ......***Failed   10.20 sec\n\nwanted 3"),
            failed("z", "1/4 Test #1: a ....***Failed    0.01 sec\n\nwanted 4"),
        )
    )
    assert (text.count("wanted 3"), text.count("wanted 4"), text.count("failed tests")) == (1, 1, 2)
    assert "The same as demo-x.\n  reproduce: envgen shell demo-y --failed" in text
    assert "sec\n    |\n    | wanted 3" in text
