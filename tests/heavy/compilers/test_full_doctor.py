"""`doctor --full` on a real engine. test_nvidia_repository.py has it on CUDA 10's layout."""

import pytest

from envgen import matrix
from envgen.maintenance.full_check import FullCheck
from envgen.progress import NullProgress
from support import envgen, envgen_json, write_files
from support.projects import pretend_gpus

CUDA = "name: app\nmatrix: {cuda: 12.4, cmake: [3.10, 3.16, 3.25]}\ncuda_libs: [cublas]\n"
OWN = "name: app\ncomponents: [own.yaml]\nmatrix: {own: any}\n"


def stages(report):
    return {stage["name"]: stage for stage in report["stages"]}


def until_verify(folder, cmake, engine, *, expect_gpu=False):
    path = write_files(folder, {"envgen.yaml": CUDA}) / "envgen.yaml"
    (selection,) = matrix.select((), path, [f"cmake={cmake}"])
    found = {}
    for outcome in FullCheck(selection, engine, NullProgress(), expect_gpu=expect_gpu).stages():
        found[outcome.name] = outcome
        if outcome.name == "run":
            break
    return found


def test_conda_forges_cuda_passes_every_stage_that_needs_no_gpu(tmp_path):
    write_files(tmp_path, {"envgen.yaml": CUDA})
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    arguments = ("--full", "--where", "cmake=3.25")
    report = envgen_json("doctor", *arguments, cwd=tmp_path, env=hidden, status=None)
    found = stages(report)
    assert [name for name in found if found[name]["status"] != "ok"] == ["run"], found
    assert found["cmake"]["detail"] == "cmake version 3.25.1, with cuBLAS ON"
    assert found["load"]["detail"] == "cudaGetDeviceCount gave 34; cuInit gave 34"
    assert report["environment"]["components"]["cuda"] == "12.4@conda"
    assert [path.name for path in tmp_path.iterdir()] == ["envgen.yaml"]


def test_an_old_cmake_is_diagnosed_and_a_gpu_that_cannot_be_had_is_a_problem(
    tmp_path, engine, monkeypatch
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    found = until_verify(tmp_path, "3.10", engine, expect_gpu=True)
    assert [name for name in found if found[name].status != "ok"] == ["cmake", "run"]
    assert "cublas_device" in found["cmake"].detail
    assert "cmake: 3.14" in found["cmake"].fix
    assert "Container Toolkit" in found["run"].fix


def test_with_a_gpu_the_stub_is_gone_and_the_kernel_is_run(tmp_path, engine, monkeypatch):
    requests = pretend_gpus(engine, monkeypatch, "GPU-0")
    found = until_verify(tmp_path, "3.16", engine)
    assert [request["DeviceIDs"] for request in requests] == [["GPU-0"]] * 2
    assert found["cmake"].status == "ok", found["cmake"].log
    assert "libcuda.so.1: cannot open" in found["load"].log
    assert "cudaMalloc gave 35" in found["run"].log


@pytest.mark.parametrize(
    ("own", "statuses", "said"),
    [
        ("packages: [no-such-package]", "problem" + " skipped" * 7, "no-such-package"),
        (
            "packages: [make], setup: ['echo at http://me:hush@host.invalid/x && false']",
            "ok problem" + " skipped" * 6,
            "at http://host.invalid/x",
        ),
        (
            "packages: [make], setup: ['date +%N >/etc/built-at'], check: 'false'",
            "ok ok problem" + " skipped" * 4 + " problem",
            "/etc/built-at: contents",
        ),
    ],
    ids=["lock", "build", "check-and-verify"],
)
def test_a_failure_stops_only_what_needs_it(own, statuses, said, tmp_path):
    write_files(tmp_path, {"envgen.yaml": OWN, "own.yaml": f"providers: {{apt: {{{own}}}}}"})
    report = envgen("doctor", "--full", cwd=tmp_path, status=3).stdout
    rows = report.split("\n\n")[2].splitlines()
    assert [row.split()[0] for row in rows if row[0].isalpha()] == statuses.split(), report
    assert said in report
    assert "hush" not in report
