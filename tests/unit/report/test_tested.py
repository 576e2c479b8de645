"""The line that says what was tested, and environments that tested the same thing."""

import json
from dataclasses import replace

import click
import pytest

from envgen import results
from envgen.errors import InputError
from envgen.model import AxisUse
from envgen.report import markdown, page, terminal, tested
from support.runs import result, run_of

LINE = "gcc 12.2, 2 files; <b>cuda</b> unused"


def with_cuda(cuda, state="unused", compiler="gcc-12", status="passed"):
    plain = result(status, compiler=compiler, cuda=cuda)
    if cuda == "none":
        return plain
    use = AxisUse(axis="cuda", value=cuda, state=state, phrase="cuda")
    toolchain = {**plain.toolchain, "driver": "stub"}
    return replace(plain, toolchain=toolchain, axes=(use,), tested=LINE)


def test_every_report_has_the_line_and_names_the_repeats(tmp_path):
    run = run_of(with_cuda("none"), with_cuda("12.4"), with_cuda("12.9"))
    page.write(run, tmp_path / "page.html")
    reports = {
        click.unstyle(terminal.summary(run)): f"demo-gcc-12-12.4, demo-gcc-12-12.9: {LINE}",
        markdown.summary(run): r"gcc 12.2, 2 files; \<b\>cuda\</b\> unused",
        (tmp_path / "page.html").read_text(): "gcc 12.2, 2 files; &lt;b&gt;cuda&lt;/b&gt; unused",
    }
    repeat = (
        "demo-gcc-12-none, demo-gcc-12-12.4, demo-gcc-12-12.9 tested the same thing, since the "
        "project does not use cuda."
    )
    for report, line in reports.items():
        assert line in report and repeat in " ".join(report.split())


@pytest.mark.parametrize(
    "other",
    [
        with_cuda("12.9", state="used"),
        with_cuda("12.9", compiler="gcc-13"),
        with_cuda("12.9", status="failed"),
        replace(with_cuda("12.9"), cases=()),
        replace(with_cuda("12.4"), name="with-other-options"),
    ],
)
def test_environments_that_differ_in_anything_else_are_no_repeats(other):
    assert tested.repeats(run_of(with_cuda("12.4"), other)) == []


def test_the_results_file_keeps_the_axes_and_checks_them(tmp_path):
    path, written = tmp_path / "results.json", with_cuda("12.4")
    results.write(path, run_of(written))
    (read,) = results.read(path).results
    assert (read.axes, read.tested) == (written.axes, LINE)
    data = json.loads(path.read_text())
    data["results"][0]["axes"][0]["state"] = "other"
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match="not a results file"):
        results.read(path)
