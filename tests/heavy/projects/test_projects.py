"""The build systems, examples and faults that need an image or an engine of their own."""

import json
import os
import shutil
import signal
import zipfile

import docker
import pytest

from envgen import workflow
from envgen.matrix import select
from envgen.progress import NullProgress
from envgen.sandbox.options import RunOptions
from support import copy_example, envgen, envgen_json, write_files
from support.engines import daemon_pid, private_docker
from support.projects import (
    lay_out,
    log_of,
    pretend_gpus,
    project_folder,
    result_of,
    results_of,
    snapshot,
    start,
    wait_for_line,
)

folder = pytest.fixture(project_folder)
PROGRAMS = {
    f"{name}.c": f"int main(void) {{ return {status}; }}\n"
    for name, status in (("good", 0), ("skips", 77), ("bad", 1))
}
MESON = {
    "meson.build": """
        project('cases', 'c')
        foreach name : ['good', 'skips', 'bad']
          test(name, executable(name, name + '.c'))
        endforeach
    """
}
AUTOMAKE = {
    "configure.ac": """
        AC_INIT([cases], [1])
        AM_INIT_AUTOMAKE([foreign])
        AC_PROG_CC
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT
    """,
    "Makefile.am": "check_PROGRAMS = good skips bad\nTESTS = $(check_PROGRAMS)\n",
}
SERIAL = AUTOMAKE | {"Makefile.am": "AUTOMAKE_OPTIONS = serial-tests\n" + AUTOMAKE["Makefile.am"]}


@pytest.mark.parametrize("files", [MESON, AUTOMAKE, SERIAL], ids=["meson", "automake", "serial"])
def test_cases_are_counted_and_filtered(folder, files):
    lay_out(folder, PROGRAMS | files)
    result = result_of(folder, status=1)
    assert (result["step"], result["tests"]) == ("test", {"passed": 1, "failed": 1, "skipped": 1})
    result = result_of(folder, "--filter", "good")
    assert (result["status"], result["tests"]["passed"]) == ("passed", 1)
    assert result["compile_cache"]["hits"] >= 1 and not result["compile_cache"]["misses"]


def test_heat_passes_in_two_images_and_only_asan_sees_an_overflow(folder):
    project = copy_example("heat", folder)
    images = envgen_json("build", cwd=project)["images"]
    assert (len(images), len({each["image"] for each in images})) == (4, 2)
    before = snapshot(folder)
    found = results_of(project)
    assert [(each["status"], each["tests"]["passed"]) for each in found.values()] == [
        ("passed", 3)
    ] * 4
    assert snapshot(folder) == before
    assert (project / ".envgen/artifacts/heat-gcc-12-asan/rod.csv").is_file()

    solver = project / "src/heat.cpp"
    overflow = "volatile double past = rod.data()[cells + 2];\n  rod[cells / 2"
    solver.write_text(solver.read_text().replace("rod[cells / 2", overflow))
    for name, result in results_of(project, status=1).items():
        assert result["status"] == ("failed" if name.endswith("asan") else "passed")
        assert ("heap-buffer-overflow" in log_of(result)) == name.endswith("asan")
        assert "setup" not in result["steps"]

    steps = envgen("run", "heat-clang-14-release", "--offline", "--", "step", cwd=project)
    assert "conserved ok" in steps.stdout


def test_rolling_builds_tests_and_delivers_a_wheel_offline(folder):
    project = copy_example("rolling", folder)
    envgen("build", cwd=project)
    result = result_of(project, "--offline")
    assert (result["status"], result["tests"]["passed"]) == ("passed", 4)

    shutil.rmtree(project / ".envgen")
    assert result_of(project, "--offline")["cached"]
    (wheel,) = (project / ".envgen/artifacts/rolling").iterdir()
    assert any(name.endswith(".so") for name in zipfile.ZipFile(wheel).namelist())

    assert result_of(project, "--offline", "--filter", "empty")["tests"]["passed"] == 1


def test_vision_loads_the_stub_only_without_a_gpu(folder, engine, monkeypatch):
    project, name = copy_example("vision", folder), "vision-gcc-12-cuda-12.4"
    cases = {case["name"]: case["status"] for case in result_of(project, name)["cases"]}
    assert (cases["cuda.driver"], cases["cuda.kernel"]) == ("passed", "skipped")
    assert cases["gpu_test"] == "skipped"

    again = result_of(project, name, "--no-cache")
    assert again["compile_cache"] == {"hits": 5, "misses": 0}  # nvcc's too

    # A GPU's driver would now be the only libcuda.so.1, and here there is none.
    pretend_gpus(engine, monkeypatch, "GPU-0")
    selections = select([name], project / "envgen.yaml", ())
    (result,) = workflow.test_on_engine(
        selections, engine, RunOptions(gpus=True), NullProgress()
    ).results
    assert (result.status, result.step) == ("failed", "gpu_test")
    assert "libcuda.so.1: cannot open shared object file" in result.log.read_text()


def test_mpi_and_gdb_work_with_the_defaults(folder):
    ranks = """
        #include <mpi.h>
        #include <stdio.h>
        static int numbers[1 << 20];
        int main(void) {
          MPI_Init(0, 0);
          for (int at = 0; at < 1 << 20; ++at) numbers[at] = 1;
          MPI_Allreduce(MPI_IN_PLACE, numbers, 1 << 20, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
          printf("sum %d\\n", numbers[7]);
          return MPI_Finalize();
        }
    """
    matrix = """
        matrix: {compiler: gcc-12, mpi: any}
        packages: {apt: [gdb]}
        project:
          build: [mpicc ranks.c -o ranks, cc -g good.c -o good]
          test: [mpirun -n 5 ./ranks, gdb -batch -ex 'break main' -ex run ./good]
    """
    write_files(folder, PROGRAMS | {"ranks.c": ranks, "envgen.yaml": matrix})
    log = log_of(result_of(folder))
    assert log.count("sum 5") == 5 and "Breakpoint 1, main" in log


def test_an_engine_that_stops_gives_errors_and_the_next_run_recovers(tmp_path):
    wait = "echo waiting; if test -f hold; then sleep 600; fi"
    project = lay_out(tmp_path / "project", {"hold": ""}, variants={"a": {}, "b": {}}, test=wait)
    with private_docker(tmp_path / "engine") as address:
        env = os.environ | {"DOCKER_HOST": address}
        process = start(project, "test", "--json", "--parallel", "1", env=env)
        wait_for_line(project / ".envgen/logs/app-a.log", "waiting", process)
        daemon = daemon_pid(address)
        os.kill(daemon, signal.SIGTERM)
        results = json.loads(process.communicate()[0])["results"]
        assert (process.returncode, [each["status"] for each in results]) == (3, ["error"] * 2)

        os.waitid(os.P_PID, daemon, os.WEXITED | os.WNOWAIT)
        (project / "hold").unlink()
        with private_docker(tmp_path / "engine") as address:
            found = results_of(project, env={"DOCKER_HOST": address})
            assert [each["status"] for each in found.values()] == ["passed"] * 2
            assert docker.APIClient(address).containers(all=True) == []
