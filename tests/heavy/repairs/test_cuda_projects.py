"""CUDA as projects use it, and tests that need a GPU, on a machine that has none."""

import pytest
import yaml

from support import envgen, envgen_json, write_files
from support.projects import WIDE, lay_out, result_of

CUDA = {"cuda": "12.4"}
HEAD = "cmake_minimum_required(VERSION 3.24)\nproject(p CXX)\nenable_testing()\n"
KERNEL = "__global__ void twice(float *x) { *x *= 2; }\nint main() { return 0; }\n"
HOST = "int main() { return 0; }\n"
USES_DEVICE = "int main() { void *block; return cudaMalloc(&block, 64) != cudaSuccess; }\n"
# It does without a GPU, and then fails for a fault of its own.
FALLS_BACK = "int main() { int count; cudaGetDeviceCount(&count); return 1; }\n"


def fixed(folder, status=0):
    (result,) = envgen_json("test", "--fix", cwd=folder, status=status)["results"]
    return result, yaml.load((folder / "envgen.yaml").read_text(), Loader=yaml.BaseLoader)


BUILDS = {
    "FindCUDA": {
        "CMakeLists.txt": HEAD + "find_package(CUDA REQUIRED)\n"
        "set(CUDA_SEPARABLE_COMPILATION ON)\ncuda_add_executable(a a.cu)\nadd_test(a a)"
    },
    "native in CMake": {
        "CMakeLists.txt": HEAD + "set(CMAKE_CUDA_ARCHITECTURES native)\nenable_language(CUDA)\n"
        "add_executable(a a.cu)\nadd_test(a a)"
    },
    "native in a Makefile": {"Makefile": "a: a.cu\n\tnvcc -arch native a.cu -o a\ncheck: a\n\t./a"},
}


@pytest.mark.parametrize("name", BUILDS)
def test_it_compiles_for_the_matrixs_architecture(folder, name):
    lay_out(folder, BUILDS[name] | {"a.cu": KERNEL}, matrix=CUDA | {"cuda_arch": "80"})
    result = result_of(folder)
    assert result["status"] == "passed" and "sm_80" in result["tested"]


def test_the_switch_for_cuda_is_tried_and_stays_though_that_code_is_broken(folder):
    script = """
        set(BACKEND cpu CACHE STRING "")
        add_executable(host host.cpp)
        add_test(host host)
        if(BACKEND STREQUAL "CUDA")
          enable_language(CUDA)
          add_library(kernels a.cu)
        endif()
    """
    lay_out(folder, {"CMakeLists.txt": HEAD + script, "host.cpp": HOST, "a.cu": "broken"})
    result, data = fixed(folder, status=1)
    assert (data["matrix"]["cuda"], data["project"]) == ("12.4", {"options": ["-DBACKEND=CUDA"]})
    assert result["step"] == "build" and "a.cu" in result["findings"][0]["evidence"]


def test_each_part_of_the_toolkit_that_a_build_lacks_is_added(folder):
    makefile = "a: a.cu\n\tnvcc a.cu -o a -lnvfatbin\n\tcuobjdump -lelf a\ncheck: a\n\t./a\n"
    source = "#include <cuda_profiler_api.h>\n#include <nvFatbin.h>\n" + KERNEL
    lay_out(folder, {"Makefile": makefile, "a.cu": source}, matrix=CUDA)
    result, data = fixed(folder)
    assert result["status"] == "passed"
    assert sorted(data["cuda_libs"]) == ["cuobjdump", "nvfatbin", "profiler-api"]


def test_a_choice_that_the_cache_offers_is_tried(folder):
    script = """
        set(DEVICE OFF CACHE STRING "")
        set_property(CACHE DEVICE PROPERTY STRINGS OFF ROCM CUDA)
        add_executable(host host.cpp)
        add_test(host host)
        if(DEVICE)
          if(DEVICE STREQUAL "CUDA")
            enable_language(CUDA)
            add_library(kernels a.cu)
          endif()
        endif()
    """
    lay_out(folder, {"CMakeLists.txt": HEAD + script, "host.cpp": HOST, "a.cu": KERNEL})
    assert fixed(folder)[1]["project"] == {"options": ["-DDEVICE=CUDA"]}


def test_a_makefiles_switch_and_its_authors_toolkit(folder):
    makefile = """
        TOOLKIT = /home/someone/cuda-10.1
        ifdef GPU
        a: a.cu
        \t$(TOOLKIT)/bin/nvcc a.cu -o a
        else
        a: host.cpp
        \t$(CXX) host.cpp -o a
        endif
        check: a
        \t./a
    """
    lay_out(folder, {"Makefile": makefile, "a.cu": KERNEL, "host.cpp": HOST}, matrix=CUDA)
    result, data = fixed(folder)
    assert data["project"] == {"options": ["GPU=1", "TOOLKIT=/usr/local/cuda"]}
    assert result["status"] == "passed"


def test_architectures_that_no_toolkit_has_give_way_to_the_environments(folder):
    flags = "-gencode arch=compute_30,code=sm_30 --generate-code=arch=compute_20,code=sm_20"
    makefile = f"a: a.cu\n\tnvcc {flags} a.cu -o a\ncheck: a\n\t./a"
    result, data = fixed(lay_out(folder, {"Makefile": makefile, "a.cu": KERNEL}, matrix=CUDA))
    assert data["project"] == {"force_cuda_arch": "true"} and "sm_61" in result["tested"]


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


def test_a_source_that_the_linker_embeds_is_not_compiled(folder):
    build = ["ld -r -b binary a.cu -o a.o", "c++ host.cpp a.o -o a"]
    files = {"a.cu": KERNEL, "host.cpp": HOST}
    lay_out(folder, files, matrix=CUDA, system="none", build=build, test="./a")
    assert result_of(folder, status=1)["findings"][0]["kind"] == "cuda-not-compiled"


def test_a_program_that_does_without_a_gpu_does_not_excuse_the_next_ones_failure(folder):
    files = {
        "Makefile": "all: a b\n%: %.cu\n\tnvcc $< -o $@\ncheck: all\n\t./a\n\t./b\n",
        "a.cu": "int main() { void *block; cudaMalloc(&block, 64); return 0; }\n",
        "b.cu": "int main() { return 1; }\n",
    }
    result, data = fixed(lay_out(folder, files, matrix=CUDA), status=1)
    assert result["step"] == "test" and "project" not in data


def test_a_makefile_that_must_be_told_its_device_and_where_the_toolkit_is(folder):
    makefile = """
        ifeq ($(BACKEND),CUDA)
        a: a.cu
        \t$(CUDA_INSTALL_PATH)/bin/nvcc a.cu -o a
        else
        a: host.cpp
        \ttest -n "$(BACKEND)" && $(CXX) host.cpp -o a
        \t$(CXX) host.cpp -o b
        endif
        check: a
        \t./a
    """
    result, data = fixed(lay_out(folder, {"Makefile": makefile, "a.cu": KERNEL, "host.cpp": HOST}))
    assert data["project"]["options"][0] == "BACKEND=CUDA" and "nvcc" in result["tested"]
    assert result["status"] == "passed"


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


def test_cuda_sources_that_are_compiled_as_cpp_still_get_a_toolkit(folder):
    makefile = "a: a.cu\n\t$(if $(shell which nvcc),nvcc,$(CXX) -x c++) a.cu -o a\ncheck: a\n\t./a"
    result, _ = fixed(lay_out(folder, {"Makefile": makefile, "a.cu": HOST}))
    assert result["status"] == "passed" and "nvcc" in result["tested"]


def test_cuda_code_that_is_built_only_where_a_library_is_found(folder):
    script = """
        add_executable(host host.cpp)
        add_test(host host)
        find_package(CUDAToolkit QUIET)
        if(TARGET CUDA::curand)
          enable_language(CUDA)
          add_library(kernels a.cu)
        endif()
    """
    files = {"host.cpp": HOST, "a.cu": "#include <curand.h>\n" + KERNEL}
    result, data = fixed(lay_out(folder, files | {"CMakeLists.txt": HEAD + script}))
    assert data["cuda_libs"] == ["curand"] and "nvcc" in result["tested"]


def test_a_program_that_uses_a_device_and_ignores_the_error_is_no_pass(folder):
    files = {
        "Makefile": "all: test_a test_b\ntest_%: test_%.cu\n\tnvcc $< -o $@\n",
        "test_a.cu": "int main() { void *block; cudaMalloc(&block, 64); }\n",
        "test_b.cu": "int main() { int count; cudaGetDeviceCount(&count); }\n",
    }
    lay_out(folder, files, matrix=CUDA)
    assert fixed(folder)[1]["project"] == {"test": "./test_b", "gpu_test": "./test_a"}


def test_a_toolkits_variable_that_names_a_directory_with_no_nvcc(folder):
    makefile = (
        "CUDA_BASE ?= /usr/share\na: a.cu\n\t$(CUDA_BASE)/bin/nvcc a.cu -o a\ncheck: a\n\t./a"
    )
    lay_out(folder, {"Makefile": makefile, "a.cu": KERNEL}, matrix=CUDA)
    assert fixed(folder)[1]["project"] == {"options": ["CUDA_BASE=/usr/local/cuda"]}


def test_an_architecture_that_a_makefile_leaves_empty_is_the_environments(folder):
    makefile = (
        "a: a.cu\n\tnvcc -gencode=arch=compute_$(CAP),code=sm_$(CAP) a.cu -o a\ncheck: a\n\t./a"
    )
    lay_out(folder, {"Makefile": makefile, "a.cu": KERNEL}, matrix=CUDA)
    assert fixed(folder)[1]["project"] == {"force_cuda_arch": "true"}


def test_variables_that_have_no_default_get_the_values_for_cuda(folder):
    script = """
        if(NOT DEFINED FLAVOUR)
          message(FATAL_ERROR "Choose a FLAVOUR.")
        endif()
        include(${FLAVOUR}.cmake OPTIONAL)
    """
    part = """
        if(NOT GPU_ARCH)
          message(FATAL_ERROR "Give the GPU, such as sm_60.")
        endif()
        enable_language(CUDA)
        add_executable(a a.cu)
        target_compile_options(a PRIVATE -arch=${GPU_ARCH})
        add_test(a a)
    """
    files = {"CMakeLists.txt": HEAD + script, "cuda.cmake": part, "a.cu": KERNEL}
    result, data = fixed(write_files(folder, files))
    assert data["project"]["options"] == ["-DFLAVOUR=cuda", "-DGPU_ARCH=sm_75"]
    assert result["status"] == "passed"


def test_a_switch_whose_cuda_sources_only_a_script_names(folder):
    makefile = "all:\n\t$(CXX) host.cpp -o host\nifeq ($(WITH_CUDA),1)\n\tsh kernels.sh\nendif\n"
    files = {"Makefile": makefile, "kernels.sh": "nvcc *.cu -o a\n", "a.cu": KERNEL}
    result, data = fixed(write_files(folder, files | {"host.cpp": HOST}))
    assert data["project"] == {"options": ["WITH_CUDA=1"]} and "nvcc" in result["tested"]


def test_the_toolkits_cub_comes_before_an_old_copy(folder):
    files = {
        "Makefile": "a: a.cu\n\tnvcc -Iold a.cu -o a\ncheck: a\n\t./a",
        "a.cu": "#include <thrust/system/cuda/config.h>\n" + KERNEL,
        "old/cub/version.cuh": "#define CUB_VERSION 100800\n",
    }
    result, data = fixed(lay_out(folder, files, matrix=CUDA))
    assert (result["status"], data["project"]) == ("passed", {"force_cuda_headers": "true"})


def test_a_switch_that_cmake_reads_from_the_environment(folder):
    script = """
        add_executable(host host.cpp)
        add_test(host host)
        if("$ENV{P_CUDA}" STREQUAL "yes")
          enable_language(CUDA)
          add_library(kernels a.cu)
        endif()
    """
    files = {"CMakeLists.txt": HEAD + script, "a.cu": KERNEL, "host.cpp": HOST}
    result, data = fixed(write_files(folder, files))
    assert data["env"] == {"P_CUDA": "yes"} and "nvcc" in result["tested"]


def test_the_helpers_of_cudas_samples_are_installed(folder):
    files = {
        "Makefile": "a: a.cu\n\tnvcc a.cu -o a\ncheck: a\n\t./a",
        "a.cu": "#include <helper_timer.h>\n" + KERNEL,
    }
    result, data = fixed(lay_out(folder, files, matrix=CUDA))
    assert (result["status"], data["packages"]) == ("passed", {"apt": ["nvidia-cuda-samples"]})


@pytest.mark.parametrize(
    ("tests", "system", "status"), [("", "make", 0), ("add_test(h h)", None, 1)]
)
def test_the_other_build_system_compiles_cuda_unless_tests_would_be_lost(
    folder, tests, system, status
):
    files = {
        "CMakeLists.txt": f"{HEAD}add_executable(h h.cpp)\n{tests}",
        "h.cpp": HOST,
        "a.cu": KERNEL,
    }
    lay_out(folder, files | {"Makefile": "a: a.cu h\n\tnvcc a.cu -o a\n"}, matrix=CUDA)
    assert fixed(folder, status)[1].get("project", {}).get("system") == system


@pytest.mark.parametrize("fallback", ["host", "exotic"])
def test_a_backend_that_an_undeclared_variable_chooses(folder, fallback):
    files = {
        "CMakeLists.txt": HEAD + f"if(NOT MODEL)\nset(MODEL {fallback})\nendif()\n"
        "include(models/${MODEL}.cmake)\nadd_test(a a)",
        "models/host.cmake": "add_executable(a a.cpp)",
        "models/exotic.cmake": 'message(FATAL_ERROR "This needs a toolkit of its own.")',
        "models/cuda.cmake": "enable_language(CUDA)\nadd_executable(a a.cu)",
    }
    result, data = fixed(lay_out(folder, files | {"a.cpp": HOST, "a.cu": KERNEL}, matrix=CUDA))
    assert (result["status"], data["project"]) == ("passed", {"options": ["-DMODEL=cuda"]})


def test_a_target_that_a_makefile_tests_for_is_no_variable(folder):
    makefile = """
        ifeq ($(MAKECMDGOALS),cuda)
        KERNELS = b.o
        endif
        all cuda: a.o $(KERNELS)
        %.o: %.cu ; nvcc -c $<
    """
    files = {"Makefile": makefile, "a.cpp": HOST, "b.cu": KERNEL}
    assert fixed(lay_out(folder, files, matrix=CUDA))[1]["project"] == {"build_targets": ["cuda"]}


def test_a_program_that_links_nvml_starts_with_no_driver(folder):
    files = {
        "Makefile": "a: a.cu\n\tnvcc a.cu -o a -lnvidia-ml\ncheck: a\n\t./a\n",
        "a.cu": "#include <nvml.h>\nint main() { return nvmlInit() == NVML_SUCCESS; }\n",
        "envgen.yaml": "matrix: {cuda: 12.4}\ncuda_libs: [nvml]\n",
    }
    assert result_of(write_files(folder, files))["status"] == "passed"


def test_a_variable_that_a_package_reads_only_as_it_compiles(folder):
    script = """
        import os, subprocess
        from setuptools import Extension, setup
        from setuptools.command.build_ext import build_ext
        class Build(build_ext):
            def run(self):
                if os.getenv("WITH_CUDA"):
                    subprocess.check_call(["nvcc", "-c", "a.cu"])
                super().run()
        setup(name="p", ext_modules=[Extension("p", ["p.c"])], cmdclass={"build_ext": Build})
    """
    lay_out(folder, {"setup.py": script, "p.c": "int p;\n", "a.cu": KERNEL}, matrix=CUDA)
    assert fixed(folder)[1]["env"] == {"WITH_CUDA": "1"}


def test_a_declared_choice_comes_before_the_variable_that_follows_from_it(folder):
    script = """
        set(ALGEBRA_BACKEND cpu CACHE STRING "")
        if(ALGEBRA_BACKEND STREQUAL "cuda")
          set(HAS_CUDA ON)
        endif()
        if(HAS_CUDA)
          if(NOT DEFINED CMAKE_CUDA_COMPILER)
            message(FATAL_ERROR "CMAKE_CUDA_COMPILER is not set")
          endif()
          enable_language(CUDA)
          add_library(kernels a.cu)
        endif()
        add_executable(host host.cpp)
        add_test(host host)
    """
    lay_out(
        folder, {"CMakeLists.txt": HEAD + script, "host.cpp": HOST, "a.cu": KERNEL}, matrix=CUDA
    )
    options = fixed(folder)[1]["project"]["options"]
    assert options == ["-DALGEBRA_BACKEND=cuda", "-DCMAKE_CUDA_COMPILER=nvcc"]
