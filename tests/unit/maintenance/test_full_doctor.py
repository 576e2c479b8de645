"""What `doctor --full` chooses and prints. tests/heavy runs its stages."""

import json
from pathlib import Path

import pytest

from envgen import matrix
from envgen.maintenance import full_report
from envgen.maintenance.doctor import Check
from envgen.maintenance.full_check import STAGES, StageResult
from support import envgen, envgen_json, write_files

MIXED = "name: app\nmatrix: {compiler: [gcc-11, gcc-12], cuda: [none, 12.4]}"


@pytest.fixture
def no_engine(tmp_path):
    return {"cwd": tmp_path, "env": {"DOCKER_HOST": f"unix://{tmp_path}/docker.sock"}}


@pytest.mark.parametrize(
    ("text", "arguments", "name"),
    [
        (None, [], "cuda10-nostub"),
        (MIXED, [], "app-gcc-11-cuda-12.4"),
        (MIXED, ["--where", "compiler=gcc-12"], "app-gcc-12-cuda-12.4"),
        (MIXED, ["--where", "cuda=none"], "app-gcc-11-cuda-none"),
        (MIXED, ["cuda10-stub"], "cuda10-stub"),
    ],
)
def test_the_environment_that_is_chosen(text, arguments, name, no_engine, tmp_path):
    write_files(tmp_path, {"envgen.yaml": text} if text else {})
    report = envgen_json("doctor", "--full", *arguments, status=3, **no_engine)
    assert report["environment"]["name"] == name


def test_with_no_engine_there_is_still_a_report(no_engine):
    lines = envgen("doctor", "--full", status=3, **no_engine).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("```text", "```")
    assert any(line.startswith("problem engine") for line in lines)
    assert any("cuda 10.0@nvidia" in line for line in lines)
    assert tuple(line.split()[1] for line in lines if line.startswith("skipped")) == STAGES


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cuda10-stub"], "Add --full"),
        (["--full", "cuda10"], "needs one environment"),
        (["--full", "cuda10-nostab"], "did you mean cuda10-nostub"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message, no_engine):
    done = envgen("doctor", *arguments, status=2, **no_engine)
    assert message in done.stderr
    assert not done.stdout


def test_the_report_holds_no_credentials_and_stays_one_block(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.setenv("HTTPS_PROXY", "http://ada:proxy-word@proxy.invalid:3128")
    monkeypatch.setenv("CI_TOKEN", "token-word")
    leaks = (
        "https://ada:url-word@mirror.invalid/t/conda-word/a?sig=query-word "
        f"proxy-word {Path.home()}/.cache {'x' * 235}token-word"
    )
    log = "".join(f"line {number}\n" for number in range(100)) + f"````\n{leaks}\n"
    report = full_report.as_data(
        matrix.select(["cuda10-stub"], None, ())[0],
        [Check("debian", "problem", leaks, leaks)],
        [StageResult(name="build", status="problem", detail=leaks, fix=leaks, log=log)],
        {},
    )
    text = full_report.as_markdown(report)
    for printed in (text, json.dumps(report)):
        assert not any(word in printed for word in ("-word", "xtoken", "/home/ada"))
        assert "~/.cache" in printed
        assert "line 99" in printed
        assert "line 60" not in printed
    assert text.startswith("`````text\n")
