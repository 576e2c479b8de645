"""Drafts whose one environment cannot run all the tests that need no GPU."""

import pytest
import yaml

from support import envgen_json, write_files
from support.projects import project_folder

folder = pytest.fixture(project_folder)

HEAD = "cmake_minimum_required(VERSION 3.24)\nproject(p C)\nenable_testing()\n"
OPTIONAL_CUDA = {
    "CMakeLists.txt": f"""{HEAD}
        option(USE_CUDA "" OFF)
        add_executable(all_tests test_all.c)
        add_test(all all_tests)
        if(USE_CUDA)
          enable_language(CUDA)
          find_package(CUDAToolkit REQUIRED)
          get_target_property(where CUDA::nvrtc IMPORTED_LOCATION)
          target_sources(all_tests PRIVATE device.cu)
          target_link_libraries(all_tests CUDA::nvrtc)
        else()
          target_sources(all_tests PRIVATE host.c)
        endif()
    """,
    "test_all.c": "int check(void);\nint main(void) { return check(); }\n",
    "host.c": "int check(void) { return 0; }\n",
    "device.cu": 'extern "C" int check() { void *block; return cudaMalloc(&block, 64); }\n',
}
WITH_BINDINGS = {
    "CMakeLists.txt": f'{HEAD}option(BUILD_TESTS "" OFF)\nif(BUILD_TESTS)\n'
    "add_executable(t tests/test_core.c core.c)\nadd_test(core t)\nendif()\n",
    "core.c": "int answer(void) { return 42; }\n",
    "tests/test_core.c": "int answer(void);\nint main(void) { return answer() != 42; }\n",
    "python/setup.py": "from setuptools import Extension, setup\n"
    "setup(name='p', py_modules=[], ext_modules=[Extension('p', ['../core.c'])])\n",
    "python/tests/test_p.py": "import ctypes, importlib.util\ndef test_p():\n"
    "    assert ctypes.CDLL(importlib.util.find_spec('p').origin).answer() == 42\n",
}


def fixed(folder, files):
    report = envgen_json("test", "--fix", cwd=write_files(folder, files))
    data = yaml.load((folder / "envgen.yaml").read_text(), Loader=yaml.BaseLoader)
    passes = [(each["status"], each["tests"]["passed"]) for each in report["results"]]
    return passes, data, report["fix"]["notes"]


def test_a_suite_that_needs_a_gpu_only_with_cuda_also_runs_without(folder):
    passes, data, _ = fixed(folder, OPTIONAL_CUDA)
    assert passes == [("built", 0), ("passed", 1)]
    assert data["matrix"]["cuda"] == ["12.4", "none"] and "project" not in data
    project = {"options": ["-DUSE_CUDA=ON", "-DCMAKE_CUDA_ARCHITECTURES=75"], "needs_gpu": ["all"]}
    override = {"when": {"cuda": "any"}, "cuda_libs": ["nvrtc"], "project": project}
    assert data["overrides"] == [override]
    assert len(envgen_json("test", "--locked", cwd=folder)["results"]) == 2


def test_a_library_and_its_bindings_each_get_their_tests_run(folder):
    passes, data, _ = fixed(folder, WITH_BINDINGS)
    assert passes == [("passed", 1), ("passed", 1)]
    assert data["variants"]["suite"] == {
        "cmake": {"project": {"system": "cmake", "options": ["-DBUILD_TESTS=ON"]}},
        "python": {"project": {"system": "python", "directory": "python"}},
    }
    assert len(envgen_json("test", "--locked", cwd=folder)["results"]) == 2


def test_a_file_of_the_users_gains_no_environment(folder):
    own = {"envgen.yaml": "matrix: {}\nproject: {options: [-DBUILD_TESTS=ON]}\n"}
    passes, data, _ = fixed(folder, WITH_BINDINGS | own)
    assert passes == [("passed", 1)] and "variants" not in data
