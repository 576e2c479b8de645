"""`envgen test --fix` on the real engine. tests/unit/repair has the rules of the loop."""

import signal

import pytest
import yaml

from support import envgen_json, write_files
from support.projects import CMAKE, lay_out, result_of, start, wait_for_line

HEAD = CMAKE["CMakeLists.txt"].partition("enable_testing()")[0]


def test_it_finds_the_tests_and_all_that_they_lack_in_one_round_each(folder):
    script = f"""{HEAD}
        option(EVERYTHING "" OFF)
        if(EVERYTHING)
          add_subdirectory(tests)
        endif()
    """
    files = {
        "CMakeLists.txt": script,
        "tests/CMakeLists.txt": """
            enable_testing()
            foreach(name a b c)
              add_executable(${name} ${name}.c)
              add_test(NAME ${name} COMMAND ${name})
            endforeach()
        """,
        "tests/a.c": "#include <zlib.h>\nint main(void) {}\n",
        "tests/b.c": "int main(void) {}\n",
        "tests/c.c": "#include <bzlib.h>\nint main(void) {}\n",
        "envgen.yaml": "# Mine\nmatrix:\n  compiler: gcc-12\nenv: {ENVGEN_JOBS: 1}\n",
    }
    run = envgen_json("test", "--fix", cwd=write_files(folder, CMAKE | files))
    (result,) = run["results"]
    assert (result["tests"]["passed"], run["fix"]["rounds"]) == (3, 3)
    text = (folder / "envgen.yaml").read_text()
    assert text.startswith(files["envgen.yaml"])
    assert sorted(yaml.safe_load(text)["packages"]["apt"]) == ["libbz2-dev", "zlib1g-dev"]
    assert result_of(folder, "--locked")["cached"]


SWITCHED_OFF = """
    cmake_minimum_required(VERSION 3.16)
    project(p NONE)
    option(WITH_TESTS "Build the tests" OFF)
    if(WITH_TESTS)
      enable_testing()
      add_test(NAME a COMMAND cat ${CMAKE_SOURCE_DIR}/envgen.yaml)
    endif()
"""


def test_a_step_that_reads_the_matrix_file_is_tested_with_the_saved_one(folder):
    lay_out(folder, {"CMakeLists.txt": SWITCHED_OFF, "test_a.c": ""})
    assert "WITH_TESTS" in envgen_json("test", "--fix", cwd=folder)["fix"]["diff"]
    assert result_of(folder, "--locked")["cached"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_trial_that_is_ended_leaves_no_guess_and_loses_no_edit(folder, ending):
    build = "echo '#include <zlib.h>' >a.c && cc -c a.c && echo waiting && sleep 600"
    lay_out(folder, system="none", build=build, test="true")
    matrix, lock = folder / "envgen.yaml", (folder / "envgen.lock").read_bytes()
    edited = matrix.read_text() + "\n# mine\n"
    with start(folder, "test", "--fix") as process:
        wait_for_line(folder / ".envgen/logs/app.log", "waiting", process)
        matrix.write_text(edited)
        process.send_signal(ending)
        assert "add zlib1g-dev" in process.communicate()[1]
    assert (matrix.read_text(), (folder / "envgen.lock").read_bytes()) == (edited, lock)
    assert result_of(folder, "--locked", status=1)["step"] == "build"


def test_each_test_program_that_make_only_builds_is_run_and_its_failure_stays(folder):
    # It fails on the case that it finds from the top, and finds none from anywhere else.
    fails = """
        #include <stdio.h>
        int main(void) { FILE *f = fopen("tests/case", "r"); return f && getc(f) != 'y'; }
    """
    files = {
        "Makefile": "all:\ntest: tests/basic tests/network\n",
        "tests/basic.c": "int main(void) { return 0; }\n",
        "tests/network.c": fails,
        "tests/case": "n",
    }
    (result,) = envgen_json("test", "--fix", cwd=lay_out(folder, files), status=1)["results"]
    assert (result["step"], result["exit_status"]) == ("test", 1)
    written = yaml.safe_load((folder / "envgen.yaml").read_text())
    assert written["project"]["test"] == ["tests/basic", "tests/network"]


def test_a_preset_and_build_targets(folder):
    script = f"""{HEAD}
        add_executable(broken broken/main.c)
        if(FROM_PRESET)
          enable_testing()
          add_test(NAME answer COMMAND answer)
        endif()
    """
    presets = """{"version": 3, "configurePresets": [{"name": "dev", "binaryDir": "elsewhere",
        "cacheVariables": {"FROM_PRESET": "ON", "CMAKE_C_COMPILER": "absent"}}]}"""
    files = {"CMakeLists.txt": script, "CMakePresets.json": presets, "broken/main.c": "#error"}
    lay_out(folder, CMAKE | files, preset="dev", build_targets=["broken"], system="make")
    result = result_of(folder, "--build-target", "answer", "--system", "cmake")
    assert result["tests"]["passed"] == 1
