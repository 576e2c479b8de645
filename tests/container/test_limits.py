"""What comes back from a container is bounded."""

import pytest

from envgen import limits, workflow
from envgen.engine.containers import TooMuchOutput, container
from envgen.progress import NullProgress
from envgen.sandbox.options import RunOptions
from support import envgen_json
from support.projects import lay_out


def test_a_command_that_prints_for_ever_is_cut_off_and_its_container_still_answers(folder, engine):
    (image,) = envgen_json("build", cwd=lay_out(folder))["images"]
    with container(engine, image["image"]) as box:
        with pytest.raises(TooMuchOutput, match="yes printed more than the limit of 64 MiB"):
            box.run(["yes"])
        assert box.run(["echo", "hello"]) == (0, "hello\n")


def test_reports_and_artifacts_past_their_limits_are_errors_that_name_them(
    folder, engine, monkeypatch
):
    monkeypatch.setattr(limits, "TEST_REPORTS", limits.MIB)
    monkeypatch.setattr(limits, "ARTIFACTS", limits.MIB)
    deep = "a/" * 150
    projects = {
        "report": {"test": "truncate -s 50G r.xml", "junit": ["r.xml"]},
        "artifact": {"test": "truncate -s 50G big", "artifacts": ["big"]},
        "several": {"test": "truncate -s 700K a b", "artifacts": ["a", "b"]},
        "deep": {"test": f"mkdir -p {deep}; touch {deep}x", "artifacts": ["a"]},
    }
    lay_out(folder, variants={name: {"project": each} for name, each in projects.items()})
    selections = workflow.Query(directory=folder).select()
    run = workflow.test_on_engine(selections, engine, RunOptions(), NullProgress())
    assert {each.status for each in run.results} == {"error"}
    assert {each.findings[0].cause.removesuffix(".") for each in run.results} == {
        "The reports in r.xml are past the limit of 1 MiB",
        "The artifacts in big are past the limit of 1 MiB",
        "The artifacts in a, b are past the limit of 1 MiB",
        "The artifacts in a are past the limit of 100 nested directories",
    }
