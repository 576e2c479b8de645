"""Build files below the root, submodules, and code that is older than its dependencies."""

import pytest
import yaml

from support import envgen_json, write_files
from support.projects import commit, fixed, git, lay_out, project_folder, result_of

folder = pytest.fixture(project_folder)

CORE = """
    cmake_minimum_required(VERSION 3.16)
    project(core C)
    add_library(core SHARED src/core.c)
    install(TARGETS core)
"""


def passing_matrix(folder):
    result, data = fixed(folder)
    assert result["status"] == "passed"
    return data


def test_bindings_below_the_root_get_the_roots_library(folder):
    files = {
        "CMakeLists.txt": CORE,
        "src/core.c": "int answer(void) { return 42; }\n",
        "python/glue.c": "int answer(void);\nint twice(void) { return 2 * answer(); }\n",
        "python/setup.py": "from setuptools import Extension, setup\n"
        "module = Extension('p', ['glue.c'], libraries=['core'])\n"
        "setup(name='p', py_modules=[], ext_modules=[module])\n",
        "python/tests/test_p.py": "import ctypes, importlib.util\ndef test_p():\n"
        "    assert ctypes.CDLL(importlib.util.find_spec('p').origin).twice() == 84\n",
    }
    project = passing_matrix(write_files(folder, files))["project"]
    assert project["directory"] == "python" and project["setup"].startswith("cmake -S .. ")


def test_paths_start_in_the_directory_and_the_rest_of_the_checkout_is_there(folder):
    files = {
        "shared/a.c": "int main(void) { return 0; }\n",
        "cpp/CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"
        "add_executable(a ../shared/a.c)\nenable_testing()\nadd_test(a a)\n",
        "envgen.yaml": "name: app\nmatrix: {}\nproject: {directory: cpp, artifacts: build/a}\n",
    }
    (result,) = envgen_json("test", cwd=write_files(folder, files))["results"]
    assert result["tests"]["passed"] == 1
    assert (folder / ".envgen/artifacts/app/a").is_file()


def test_old_code_gets_the_releases_of_its_time_and_not_its_submodules_tests(folder, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2023-06-01T12:00:00Z")
    inner = folder.with_name("inner")
    inner.mkdir()
    commit(inner, {"tests/conftest.py": "import its_own_fixtures\n", "tests/test_inner.py": ""})
    files = {
        "setup.py": "import setuptools\n"
        "setuptools.setup(name='p', py_modules=[], install_requires=['werkzeug'])\n",
        "tests/test_p.py": "from werkzeug.urls import url_quote\ndef test_p():\n    pass\n",
    }
    commit(folder, files)
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", str(inner), "lib/in ner")
    commit(folder)
    assert passing_matrix(folder)["packages"] == {"pip_before": "2023-06-01"}


def test_a_program_with_its_own_run_path_still_loads_a_library_of_condas(folder):
    script = """
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        add_library(own SHARED own.c)
        add_executable(a a.c)
        target_link_libraries(a own deflate)
        enable_testing()
        add_test(a a)
    """
    files = {
        "envgen.yaml": "matrix: {compiler: gcc-12}\npackages: {conda: [libdeflate]}",
        "CMakeLists.txt": script,
        "own.c": "int own;",
        "a.c": "#include <libdeflate.h>\nextern int own;\n"
        "int main(void) { return own + libdeflate_crc32(0, 0, 0); }",
    }
    (result,) = envgen_json("test", cwd=write_files(folder, files))["results"]
    assert result["status"] == "passed"


def test_one_dependency_is_held_back_where_the_tools_of_its_time_will_not_do(folder, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2021-06-01T12:00:00Z")  # before setuptools read [project]
    files = {
        "pyproject.toml": "[project]\nname = 'p'\nversion = '1'\ndependencies = ['itsdangerous']\n",
        "p.py": "from itsdangerous import JSONWebSignatureSerializer\n",
        "tests/test_p.py": "import p\ndef test_p():\n    assert p.JSONWebSignatureSerializer\n",
    }
    commit(folder, files)
    assert passing_matrix(folder)["packages"] == {"pip": ["itsdangerous<=2.0.1"]}


def test_a_library_of_condas_is_held_back_to_the_codes_time(folder, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2023-01-01T12:00:00Z")  # before fmt 10 refused plain enums
    files = {
        "envgen.yaml": "matrix: {base: debian:12, compiler: gcc-12}\npackages: {conda: [fmt]}",
        "Makefile": "a: a.cpp\ncheck: a\n\t./a\n",
        "a.cpp": "#define FMT_HEADER_ONLY\n#include <fmt/format.h>\nenum Kind { one = 1 };\n"
        'int main() { return fmt::format("{}", one) != "1"; }',
    }
    commit(folder, files)
    assert passing_matrix(folder)["packages"] == {"conda": ["fmt", "fmt<=9.1.0"]}


def test_a_header_beside_the_directory_is_not_said_to_lie_outside_the_source(folder):
    files = {
        "tool/Makefile": "all: a\n",
        "tool/a.c": '#include "../include/absent.h"\n',
        "envgen.yaml": "matrix: {}\nproject: {directory: tool}\n",
    }
    (result,) = envgen_json("test", cwd=write_files(folder, files), status=1)["results"]
    assert "absent.h" in result["findings"][0]["cause"]
    assert "outside" not in result["findings"][0]["cause"]


def test_python_tests_above_the_directory_of_their_package(folder):
    files = {
        "op/setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=['p'])\n",
        "op/p.py": "ANSWER = 42\n",
        "test_p.py": "import p\ndef test_p():\n    assert p.ANSWER == 42\n",
    }
    assert passing_matrix(write_files(folder, files))["env"] == {"PYTEST_ADDOPTS": ". ../test_p.py"}


def test_the_release_build_for_linux_among_several_three_levels_down(folder):
    makefile = "a: ../../../src/a.c\n\tcc -o a $<\ncheck: a\n\t./a\n"
    places = ("linux/debug", "linux/release", "mac/release")
    files = {f"build/{place}/Makefile": makefile for place in places}
    files["src/a.c"] = "int main(void) { return 0; }\n"
    assert passing_matrix(write_files(folder, files))["project"] == {
        "directory": "build/linux/release"
    }


def test_a_program_that_only_the_test_target_links_is_run_whatever_its_name(folder):
    main = "int main(void) { return 0; }\n"
    files = {"Makefile": "app: app.c\ntest: verify\nverify: verify.c\n"}
    project = passing_matrix(write_files(folder, files | {"app.c": main, "verify.c": main}))[
        "project"
    ]
    assert project["test"] == "./verify" and project["build"][1].startswith("make test")


def test_a_program_that_asks_for_input_is_no_test(folder):
    files = {
        "Makefile": "app: app.c\ntest: menu\nmenu: menu.c\n",
        "app.c": "int main(void) { return 0; }\n",
        "menu.c": "#include <stdio.h>\nint main(void) { getchar(); }\n",
    }
    report = envgen_json("test", "--fix", cwd=write_files(folder, files), status=1)
    assert (report["results"][0]["status"], report["fix"]["diff"]) == ("failed", "")


def test_a_module_without_which_tests_skip_themselves_is_added(folder):
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=[])\n",
        "tests/test_p.py": "import pytest\ntry:\n    import yaml\nexcept ImportError:\n"
        "    yaml = None\ndef test_a():\n    pass\n"
        "@pytest.mark.skipif(not yaml, reason='Only with YAML')\ndef test_b():\n    pass\n",
    }
    assert passing_matrix(write_files(folder, files))["packages"] == {"pip": ["pyyaml"]}


def test_tests_that_fail_only_with_numpy_2_get_numpy_1(folder, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2025-03-01T12:00:00Z")
    files = {
        "setup.py": "import setuptools\n"
        "setuptools.setup(name='p', py_modules=[], install_requires=['numpy'])\n",
        "tests/test_p.py": "import numpy\ndef test_p():\n"
        "    assert (numpy.float32(3) + 3.0).itemsize == 8\n",
    }
    commit(folder, files)
    assert passing_matrix(folder)["packages"] == {"pip": ["numpy<2"]}


def test_a_second_target_for_tests_behind_a_plain_call_of_make(folder):
    main = "int main(void) { return 0; }\n"
    makefile = (
        "ifndef INNER\napp check utest:\n\tmake INNER=1 $@\n"
        ".PHONY: app\nelse\napp: app.c\ncheck: app\n\t./app\n"
        "utest:\n\tcc test_unit.c -o unit\n\t./unit\nendif\n"
    )
    files = {"Makefile": makefile, "app.c": main, "test_unit.c": main}
    assert passing_matrix(write_files(folder, files))["project"] == {
        "test": ["make-test", "make utest"]
    }


def test_a_wrapper_that_fails_before_it_compiles_gives_way_to_the_build_below(folder):
    files = {
        "Makefile": "all:\n\t@echo Ask the maintainers; exit 1\n",
        "core/Makefile": "a: a.c\ncheck: a\n\t./a\n",
        "core/a.c": "int main(void) { return 0; }\n",
    }
    assert passing_matrix(write_files(folder, files))["project"] == {"directory": "core"}


def test_a_makefile_whose_first_rule_is_one_object_builds_all(folder):
    files = {
        "Makefile": "part.o: part.c\nall: part.o main.o\n\t$(CC) $^ -o app\n",
        "part.c": "int part(void) { return 0; }\n",
        "main.c": "int part(void);\nint main(void) { return part(); }\n",
    }
    (result,) = envgen_json("test", "--fix", cwd=write_files(folder, files))["results"]
    assert "2 files" in result["tested"]
    assert "- all" in (folder / "envgen.yaml").read_text()


def test_a_sample_that_cannot_be_imported_does_not_stop_the_tests(folder):
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=[])\n",
        "samples/test_speed.py": "import unheard_of_rival\ndef test_2d():\n    pass\n",
        "tests/test_p.py": "def test_p():\n    pass\n",
    }
    data = passing_matrix(write_files(folder, files))
    assert data["env"] == {"PYTEST_ADDOPTS": "--ignore=samples/test_speed.py"}


def test_a_target_that_only_runs_what_another_makefile_builds_is_passed_over(folder):
    files = {
        "Makefile": "a.o: a.c\nrun-tests:\n\t./bin/test-a\n",
        "a.c": "int a;\n",
        "tests/Makefile": "all: test_a\n",
        "tests/test_a.c": "int main(void) { return 0; }\n",
    }
    assert passing_matrix(write_files(folder, files))["project"]["test"] == "tests/test_a"


def test_a_build_that_compiles_nothing_gives_way_to_one_that_does(folder):
    files = {"CMakeLists.txt": "", "Makefile": "a: a.c\n", "a.c": "int main(void) { return 0; }\n"}
    (result,) = envgen_json("test", "--fix", cwd=write_files(folder, files))["results"]
    assert "1 file" in result["tested"]
    assert "system: make" in (folder / "envgen.yaml").read_text()


@pytest.mark.parametrize(
    ("check", "returned", "outcome"),
    [("t run", 0, ("passed", None)), ("t run", 1, ("failed", 2)), ("t", 0, ("failed", None))],
)
def test_a_makefile_by_hand_below_automake_builds_its_tests_before_it_runs_them(
    folder, check, returned, outcome
):
    files = {
        "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "SUBDIRS = test\n",
        "test/Makefile": f"all:\ncheck: {check}\nrun:\n\ttest ! -x t || ./t\n",
        "test/t.c": f"int main(void) {{ return {returned}; }}\n",
    }
    lay_out(folder, files, build_dir=".", env={"ENVGEN_JOBS": "2"})
    (result,) = envgen_json("test", cwd=folder, status=None)["results"]
    assert (result["status"], result["exit_status"]) == outcome


AUTHORS_COMPILER = {
    "Makefile": ("CC = gcc-4.9\na: a.c\ncheck: a\n\t./a\n", "CC=gcc"),
    "CMakeLists.txt": (
        'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nset(HOST gcc-4.9 CACHE STRING "")\n'
        "add_custom_target(b ALL ${HOST} ${CMAKE_SOURCE_DIR}/a.c -o a)\n"
        "enable_testing()\nadd_test(a a)",
        "-DHOST=gcc",
    ),
}


@pytest.mark.parametrize("file", AUTHORS_COMPILER)
def test_a_variable_that_names_its_authors_compiler(folder, file):
    text, option = AUTHORS_COMPILER[file]
    files = {file: text, "a.c": "int main(void) { return 0; }\n"}
    assert passing_matrix(write_files(folder, files))["project"] == {"options": [option]}


def test_the_script_of_one_example_is_not_the_projects_tests(folder):
    files = {"Makefile": "a: a.c\n", "a.c": "int main(void) { return 1; }\n"}
    files["examples/wave/run_test.sh"] = "cd $(dirname $0) && ../../a\n"
    (result,) = envgen_json("test", "--fix", cwd=write_files(folder, files))["results"]
    assert result["status"] == "built"
    assert "run_test.sh" not in (folder / "envgen.yaml").read_text()


COUNTS = """
    cmake_minimum_required(VERSION 3.16)
    project(p C)
    option(IDLE "" OFF)
    option(LOUD "" OFF)
    option({name} "" OFF)
    if(LOUD)
      add_compile_definitions(LOUD)
    endif()
    file(WRITE ${{CMAKE_BINARY_DIR}}/config.h "")
    if({name})
      {effect}
    endif()
    include_directories(${{CMAKE_BINARY_DIR}})
    if(NOT SLIM)
      add_executable(test_a test_a.c)
    endif()
    enable_testing()
    add_test(a test_a)
"""
USES_COUNT = '#include "config.h"\n#ifdef STATS\nint count;\n#endif\nint main() { return count; }\n'


@pytest.mark.parametrize(
    ("name", "effect", "options"),
    [
        ("STATS", "add_compile_definitions(STATS)", ["-DSTATS=ON"]),
        ("STATS", 'file(WRITE ${CMAKE_BINARY_DIR}/config.h "#define STATS")', ["-DSTATS=ON"]),
        ("NO_CHECKS", "add_compile_definitions(STATS)", None),  # it takes something away
        ("SLIM", "", None),  # it leaves the broken target out
    ],
)
def test_the_option_that_a_broken_target_needs(folder, name, effect, options):
    files = {"CMakeLists.txt": COUNTS.format(name=name, effect=effect), "test_a.c": USES_COUNT}
    lay_out(folder, files, matrix={"base": "debian:12", "compiler": "gcc-12"})
    envgen_json("test", "--fix", cwd=folder, status=0 if options else 1)
    data = yaml.safe_load((folder / "envgen.yaml").read_text())
    assert data.get("project", {}).get("options") == options


def test_a_makefile_that_is_named_for_its_machine(folder):
    files = {
        "build/linux/Makefile.linux32": "$(error Not this one)\n",
        "build/linux/Makefile.linux64": "a: a.o src/b.o\na: LDLIBS = -lz\ncheck: a\n\t./a\n",
        "build/osx/Makefile.osx": "$(error Not this one)\n",
        "ext/other/Makefile": "all:\n",
        "ext/other/c.c": "int c;\n",
        "src/b.c": "int b;\n",
        "a.c": "#include <zlib.h>\nint main(void) { return !zlibVersion(); }\n",
    }
    data = passing_matrix(write_files(folder, files))
    assert data["project"] == {"system": "make", "options": ["--file=build/linux/Makefile.linux64"]}
    assert data["packages"] == {"apt": ["zlib1g-dev"]}


def test_an_axis_whose_usual_version_is_rejected_gets_the_newest(folder):
    script = "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nfind_package(pybind11 REQUIRED)"
    script += '\nenable_testing()\nadd_test(NAME a COMMAND python3 -c "import numpy")'
    files = {"CMakeLists.txt": script}
    lay_out(
        folder, files, matrix={"base": "debian:12", "python": "any"}, packages={"pip": ["numpy"]}
    )
    assert float(passing_matrix(folder)["matrix"]["pybind11"]) >= 3


@pytest.mark.parametrize(("stub", "status"), [("", 0), ("add_subdirectory(filter)", 1)])
def test_a_stub_at_the_top_gives_way_only_to_a_project_that_it_does_not_build(folder, stub, status):
    head = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"
    files = {
        "CMakeLists.txt": f"{head}include($ENV{{WORKSPACE}}/packaging.cmake)\n{stub}\n",
        "filter/CMakeLists.txt": head + "add_executable(a a.c)\nenable_testing()\nadd_test(a a)\n",
        "filter/a.c": "int main(void) { return 0; }\n",
    }
    envgen_json("test", "--fix", cwd=write_files(folder, files), status=status)
    assert ("directory: filter" in (folder / "envgen.yaml").read_text()) == (not status)


@pytest.mark.parametrize("test", [None, "python tests/test_p.py"])
def test_a_wheel_that_adds_to_another_projects_package(folder, test):
    files = {
        "setup.py": "import setuptools\n"
        "setuptools.setup(name='p', packages=['toml.extra'], install_requires=['toml'])\n",
        "toml/extra/__init__.py": "KEY = 'a'\n",
        "tests/test_p.py": "import toml.extra\n"
        "def test_p():\n    assert toml.loads('a = 1')[toml.extra.KEY] == 1\ntest_p()\n",
    }
    lay_out(folder, files, matrix={"python": "any"}, **({"test": test} if test else {}))
    for _ in range(2):  # the second installs over the first
        assert result_of(folder, "--no-cache")["status"] == "passed"
