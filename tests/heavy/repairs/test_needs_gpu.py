"""Tests that need a GPU, on a machine that has none."""

import pytest

from support import envgen, write_files
from support.cuda_projects import CUDA, HEAD, HOST, USES_DEVICE
from support.projects import WIDE, fixed, lay_out, result_of

# It does without a GPU, and then fails for a fault of its own.
FALLS_BACK = "int main() { int count; cudaGetDeviceCount(&count); return 1; }\n"


def test_only_tests_that_failed_for_want_of_a_device_are_set_aside(folder):
    script = """
        enable_language(CUDA)
        foreach(name gpu_by_name one two)
          add_executable(${name} ${name}.cu)
          add_test(NAME "${name}(x)" COMMAND ${name})
        endforeach()
    """
    files = {"gpu_by_name.cu": HOST, "one.cu": USES_DEVICE, "two.cu": FALLS_BACK}
    lay_out(folder, files | {"CMakeLists.txt": HEAD + script}, matrix=CUDA)
    result, data = fixed(folder, status=1)
    assert data["project"] == {"needs_gpu": ["one(x)"]}
    statuses = {case["name"]: case["status"] for case in result["cases"]}
    assert statuses == {"gpu_by_name(x)": "passed", "one(x)": "skipped", "two(x)": "failed"}

    write_files(folder, {"two.cu": HOST})
    assert "need a GPU, and did not run: one(x)" in envgen("test", cwd=folder).stdout


def test_test_programs_that_need_a_device_move_to_the_gpu_step(folder):
    makefile = "all: test_a test_b test_c\n%: %.cu\n\tnvcc $< -o $@\n"
    files = {"test_a.cu": USES_DEVICE, "test_b.cu": HOST, "test_c.cu": USES_DEVICE}
    result, data = fixed(lay_out(folder, files | {"Makefile": makefile}, matrix=CUDA))
    assert data["project"] == {"test": "./test_b", "gpu_test": ["./test_a", "./test_c"]}
    assert result["status"] == "passed"


def test_tests_whose_native_code_exits_without_a_device_and_not_one_that_just_crashes(folder):
    native = "import ctypes, os\ndef solve():\n    if ctypes.CDLL('libcuda.so.1').cuInit(0):\n"
    native += "        os.write(2, b'no CUDA-capable device is detected')\n        os._exit(1)\n"
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=['p'])\n",
        "p.py": native,
        "tests/test_a.py": "import p\np.solve()\ndef test_late(): pass\n",
        "tests/test_b.py": "import p\ndef test_host(): pass\ndef test_device(): p.solve()\n",
        "tests/test_c.py": "import os\ndef test_crash(): os._exit(1)\n",
    }
    _, data = fixed(lay_out(folder, files, matrix=CUDA), status=1)
    assert data["project"] == {"needs_gpu": ["tests.test_a", "tests.test_b.test_device"]}

    (folder / "tests/test_c.py").unlink()
    assert result_of(folder)["tests"]["passed"] == 1


def test_an_extensions_build_is_told_of_a_gpu_and_its_tests_are_not(folder):
    files = {
        "setup.py": "import setuptools, torch\nassert torch.cuda.is_available()\n"
        "assert torch.cuda.get_device_capability() == (8, 0)\n"
        "setuptools.setup(name='p', py_modules=[], install_requires=['torch'])\n",
        "tests/test_p.py": "from torch import cuda\n"
        "def test_p():\n    assert not cuda.is_available()\n",
    }
    result = result_of(lay_out(folder, files, matrix=CUDA | {"cuda_arch": "80"}))
    assert result["tests"]["passed"] == 1


CASES = """
    #include <gtest/gtest.h>
    TEST(Sum, OnHost) { EXPECT_TRUE(fopen("data.txt", "r")); }
    TEST(Sum, OnDevice) { void *block; ASSERT_EQ(cudaMalloc(&block, 64), cudaSuccess); }
    TEST(Sum, AlsoOnDevice) { void *block; if (cudaMalloc(&block, 64)) abort(); }
"""
RUNNERS = {
    "ctest": {
        "CMakeLists.txt": HEAD + "enable_language(CUDA)\nadd_executable(a a.cu)\n"
        "target_link_libraries(a gtest_main gtest)\n"
        "add_test(NAME a COMMAND a WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data)"
    },
    "make": {
        "Makefile": "a: a.cu\n\tnvcc a.cu -o a -lgtest_main -lgtest\ncheck: a\n\tcd data; ../a"
    },
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_googletest_program_runs_its_cases_that_need_no_device(folder, runner):
    files = RUNNERS[runner] | {"a.cu": CASES, "data/data.txt": ""}
    result, data = fixed(lay_out(folder, files, matrix=CUDA | {"googletest": "any"}))
    assert data["project"] == {"needs_gpu": ["Sum.OnDevice", "Sum.AlsoOnDevice"]}
    assert result["status"] == "passed"
    assert (result["tests"]["passed"], result["tests"]["skipped"]) == (1, 2)

    (folder / "data/data.txt").rename(folder / "data/other.txt")
    assert fixed(folder, status=1)[1] == data


def test_pytest_and_meson_leave_their_gpu_tests_out(wide_folder):
    tests = """
        import ctypes
        def test_host():
            pass
        def test_device():
            status = ctypes.CDLL("libcuda.so.1").cuInit(0)
            assert not status, "CUDA driver is a stub library"
        def test_wrong():
            assert False, "cuda"
        def test_own_words():
            if ctypes.CDLL("libcudart.so").cudaFree(None):
                raise RuntimeError("The device did not start.")
    """
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=[])\n",
        "tests/test_p.py": tests,
        "tests/test_q.py": "from ctypes import CDLL\n"
        "assert not CDLL('libcudart.so').cudaFree(0), 'gpu'",
        "meson.build": "project('p', 'cpp', 'cuda')\nforeach name : ['a', 'b']\n"
        "test(name, executable(name, name + '.cu'), suite: 'unit')\nendforeach\n",
        "a.cu": HOST,
        "b.cu": USES_DEVICE,
    }
    result, data = fixed(lay_out(wide_folder, files, **WIDE, system="meson"))
    assert (data["project"]["needs_gpu"], result["tests"]["passed"]) == (["b"], 1)

    for name in ("a.cu", "b.cu"):
        (wide_folder / name).unlink()
    result, data = fixed(lay_out(wide_folder, **WIDE, system="python"), status=1)
    names = ["tests.test_q", "tests.test_p.test_device", "tests.test_p.test_own_words"]
    assert data["project"]["needs_gpu"] == names
    assert [result["tests"][each] for each in ("passed", "skipped", "failed")] == [1, 3, 1]


def test_watching_the_driver_leaves_a_librarys_own_search_path_alone(folder):
    files = {
        "plugin.c": "int plugin;\n",
        "a.c": '#include <dlfcn.h>\nint main(void) { return !dlopen("libplugin.so", RTLD_NOW); }\n',
    }
    build = [
        "mkdir own && cc -shared plugin.c -o own/libplugin.so",
        "cc a.c -o a -Wl,--enable-new-dtags,-rpath,$PWD/own -ldl",
    ]
    lay_out(folder, files, matrix=CUDA, system="none", build=build, test="./a")
    assert result_of(folder)["status"] == "passed"


def test_a_program_that_does_without_a_gpu_does_not_excuse_the_next_ones_failure(folder):
    files = {
        "Makefile": "all: a b\n%: %.cu\n\tnvcc $< -o $@\ncheck: all\n\t./a\n\t./b\n",
        "a.cu": "int main() { void *block; cudaMalloc(&block, 64); return 0; }\n",
        "b.cu": "int main() { return 1; }\n",
    }
    result, data = fixed(lay_out(folder, files, matrix=CUDA), status=1)
    assert result["step"] == "test" and "project" not in data


def test_tests_that_need_no_gpu_are_switched_on_though_all_others_need_one(folder):
    script = """
        enable_language(CUDA)
        add_executable(one one.cu)
        add_test(one one)
        option(WITH_TESTS "" OFF)
        if(WITH_TESTS)
          add_executable(host test_host.cpp)
          add_test(host host)
        endif()
    """
    files = {"CMakeLists.txt": HEAD + script, "one.cu": USES_DEVICE, "test_host.cpp": HOST}
    result, data = fixed(lay_out(folder, files, matrix=CUDA))
    assert data["project"] == {"needs_gpu": ["one"], "options": ["-DWITH_TESTS=ON"]}
    assert result["status"] == "passed"


def test_a_program_that_aborts_before_its_message_is_flushed(folder):
    source = "#include <cstdio>\nint main() { int count; auto error = cudaGetDeviceCount(&count);\n"
    source += "if (error) { puts(cudaGetErrorString(error)); abort(); } }\n"
    makefile = "a: a.cu\n\tnvcc a.cu -o a\ncheck: a\n\t./a"
    result, data = fixed(lay_out(folder, {"Makefile": makefile, "a.cu": source}, matrix=CUDA))
    assert (result["status"], data["project"]["test"]) == ("built", "none")


def test_a_program_that_uses_a_device_and_ignores_the_error_is_no_pass(folder):
    files = {
        "Makefile": "all: test_a test_b\ntest_%: test_%.cu\n\tnvcc $< -o $@\n",
        "test_a.cu": "int main() { void *block; cudaMalloc(&block, 64); }\n",
        "test_b.cu": "int main() { int count; cudaGetDeviceCount(&count); }\n",
    }
    lay_out(folder, files, matrix=CUDA)
    assert fixed(folder)[1]["project"] == {"test": "./test_b", "gpu_test": "./test_a"}
