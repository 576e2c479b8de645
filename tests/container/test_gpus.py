"""What `--gpus` asks of the engine. No GPU is used: the request is recorded, then withdrawn."""

import pytest

from envgen import workflow
from envgen.errors import EngineError
from envgen.matrix import select
from envgen.progress import NullProgress
from envgen.sandbox.options import RunOptions
from support.projects import lay_out, pretend_gpus


def test_each_environment_gets_its_own_device_and_runs_gpu_test(folder, engine, monkeypatch):
    lay_out(folder, variants={"a": {}, "b": {}}, build="true", gpu_test="true")
    selections = select((), folder / "envgen.yaml", ())
    without = workflow.test_on_engine(selections, engine, RunOptions(), NullProgress()).results
    assert [(each.status, each.count("skipped")) for each in without] == [("built", 1)] * 2

    requests = pretend_gpus(engine, monkeypatch, "GPU-0", "GPU-1")
    run = workflow.test_on_engine(
        selections, engine, RunOptions(gpus=True, parallel=2), NullProgress()
    )

    assert sorted(request["DeviceIDs"] for request in requests) == [["GPU-0"], ["GPU-1"]]
    assert all("gpu" in request["Capabilities"][0] for request in requests)
    for result in run.results:
        assert (result.status, result.cached, result.cases) == ("passed", False, ())
        assert result.toolchain["gpu"] == "Model T" and "gpu_test" in result.steps


def test_finding_no_gpu_says_what_is_needed(folder, engine, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    selections = select((), lay_out(folder, test="true") / "envgen.yaml", ())
    with pytest.raises(EngineError, match="NVIDIA Container Toolkit"):
        workflow.test_on_engine(selections, engine, RunOptions(gpus=True), NullProgress())
