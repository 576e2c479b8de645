"""CUDA as projects build it, on a machine that has none."""

import pytest

from support import write_files
from support.cuda_projects import CUDA, HEAD, HOST, KERNEL
from support.projects import fixed, lay_out, result_of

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


def test_a_choice_that_a_condition_expands(folder):
    script = """
        if(NOT DEFINED ALGEBRA)
          set(ALGEBRA builtin CACHE STRING "")
        endif()
        add_executable(host host.cpp)
        add_test(host host)
        if(${ALGEBRA} STREQUAL "cuda")
          enable_language(CUDA)
          add_library(kernels a.cu)
        endif()
    """
    lay_out(folder, {"CMakeLists.txt": HEAD + script, "host.cpp": HOST, "a.cu": KERNEL})
    assert fixed(folder)[1]["project"] == {"options": ["-DALGEBRA=cuda"]}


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


def test_a_source_that_the_linker_embeds_is_not_compiled(folder):
    build = ["ld -r -b binary a.cu -o a.o", "c++ host.cpp a.o -o a"]
    files = {"a.cu": KERNEL, "host.cpp": HOST}
    lay_out(folder, files, matrix=CUDA, system="none", build=build, test="./a")
    assert result_of(folder, status=1)["findings"][0]["kind"] == "cuda-not-compiled"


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


def test_cuda_sources_that_are_named_as_cpp(folder):
    script = """
        add_executable(host host.cc)
        add_test(host host)
        include(CheckLanguage)
        check_language(CUDA)
        if(CMAKE_CUDA_COMPILER)
          enable_language(CUDA)
          set_source_files_properties(twice.cu.cc PROPERTIES LANGUAGE CUDA)
          add_executable(twice twice.cu.cc)
        endif()
    """
    files = {"CMakeLists.txt": HEAD + script, "host.cc": HOST, "twice.cu.cc": KERNEL}
    result, data = fixed(lay_out(folder, files))
    assert data["matrix"]["cuda"] == "12.4" and "nvcc 12.4, 1 file" in result["tested"]
