"""An entry from a CI job that first builds a library from another repository."""

import json

import pytest

from support import envgen, envgen_json, write_files
from support.downloading import downloads, upstream_of
from support.projects import project_folder
from support.upstream import SECURE

folder = pytest.fixture(project_folder)
upstream = pytest.fixture(upstream_of)

LIBRARY = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(mesh C)
        add_library(mesh SHARED mesh.c)
        target_compile_definitions(mesh PRIVATE SIZE=${MESH_SIZE})
        install(TARGETS mesh)
    """,
    "mesh.c": "int size(void) { int unused; return SIZE; }\n",
}
PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(app C)
        add_executable(app main.c)
        target_link_libraries(app ${MESH_HOME}/lib/libmesh.so)
        enable_testing()
        add_test(app app)
    """,
    "main.c": "int size(void);\nint main(void) { return size() != 3; }\n",
}
STEPS = (
    f"git clone --branch v1 {SECURE}mesh",
    "cmake -S mesh -B out -DMESH_SIZE=3 -DCMAKE_INSTALL_PREFIX=$HOME/mesh; make -C out install",
    "CFLAGS='-Wall -Werror' cmake -B build -DMESH_HOME=$HOME/mesh; cmake --build build",
)


def test_the_entry_builds_the_library_with_its_own_options_and_passes(folder, upstream):
    upstream.repository("mesh", LIBRARY)
    job = {"container": "debian:12", "steps": [{"run": step} for step in STEPS]}
    workflow = json.dumps({"on": "push", "jobs": {"unit": job}})
    write_files(folder, PROJECT | {".github/workflows/ci.yml": workflow})
    envgen("init", "--offline", "--from-ci", cwd=folder)
    (result,) = envgen_json("test", "unit-gcc12", cwd=folder, env=upstream.env)["results"]
    assert (result["status"], result["tests"]["passed"]) == ("passed", 1)
    assert f"{SECURE}mesh" in json.dumps(downloads(folder))


def test_a_script_that_prints_the_matrix_runs_sealed_and_never_offline(tmp_path):
    workflow = """
        on: push
        jobs:
          plan:
            outputs: {all: "${{ steps.list.outputs.all }}"}
            steps:
              - id: list
                run: echo "all=$(python plan.py | jq -c .)" >> $GITHUB_OUTPUT
          test:
            needs: plan
            runs-on: ubuntu-24.04
            strategy: {matrix: {device: "${{ fromJSON(needs.plan.outputs.all) }}"}}
            steps: [{run: "make DEVICE=${{ matrix.device }}"}]
    """
    plan = "import json, socket\nopen('made', 'w')\n"
    plan += "print(json.dumps([name for _, name in socket.if_nameindex()]))\n"
    files = {"Makefile": "all:\n\t$(CC) -v\n", "plan.py": plan, ".github/workflows/a.yml": workflow}
    envgen("init", "--from-ci", "--offline", cwd=write_files(tmp_path, files))
    assert "its matrix is computed" in (tmp_path / "envgen.yaml").read_text()
    envgen("init", "--from-ci", "--force", cwd=tmp_path)
    text = (tmp_path / "envgen.yaml").read_text()
    assert "DEVICE=lo" in text and "DEVICE=eth" not in text and not (tmp_path / "made").exists()
