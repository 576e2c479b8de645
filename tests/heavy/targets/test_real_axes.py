"""Axes are proved under cross compilers, clang, nvcc, pip and Bazel."""

import shutil

import pytest

from support import ROOT
from support.projects import WIDE, lay_out, project_folder, result_of, results_of

folder = pytest.fixture(project_folder)

MAIN = "int main(void) { return 0; }\n"
KERNEL = "__global__ void kernel() {}\nint main() {}\n"


def outcomes_of(folder, builds, files, matrix, test="./app", **settings):
    """Run each build command as a variant, and give its status with what it tested."""
    variants = {name: {"project": {"build": command}} for name, command in builds.items()}
    lay_out(folder, files, matrix=matrix, variants=variants, system="none", test=test, **settings)
    found = results_of(folder, status=None)
    return {name: (result["status"], result["tested"]) for name, result in found.items()}


@pytest.mark.parametrize(("compiler", "name"), [("gcc-12", "gcc 12.2"), ("clang-14", "clang 14.0")])
def test_a_cross_build_may_have_host_tools_and_no_more(folder, compiler, name):
    builds = {
        "tool": "$CC_FOR_BUILD tool.c -o tool && ./tool && $CC app.c -o app",
        "older": "$CC -march=armv8-a app.c -o app",
        "host": "$CC_FOR_BUILD app.c -o app",
    }
    matrix = {"compiler": compiler, "target": "aarch64", "cpu": "armv8.2-a"}
    assert outcomes_of(folder, builds, {"app.c": MAIN, "tool.c": MAIN}, matrix) == {
        "tool": ("passed", f"{name}, 1 file, aarch64, armv8.2-a"),
        "older": ("failed", f"{name}, 1 file, aarch64, no QRDMX"),
        "host": ("failed", f"{name}, 1 file, x86_64 code instead of aarch64"),
    }


def test_clang_with_its_library_and_a_sanitizer(folder):
    builds = {
        "plain": "$CXX app.cpp -o app",
        "forced": "$CXX -stdlib=libstdc++ -fno-sanitize=all -std=c++2b app.cpp -o app",
    }
    matrix = {"compiler": "clang-14", "stdlib": "libc++", "sanitizer": "undefined", "std": 20}
    assert outcomes_of(folder, builds, {"app.cpp": MAIN}, matrix) == {
        "plain": ("passed", "clang 14.0, 1 file, C++20, libc++, undefined sanitizer"),
        "forced": (
            "failed",
            "clang 14.0, 1 file, C++23 instead of C++20, libstdc++ instead of libc++, "
            "no undefined sanitizer",
        ),
    }


def test_nvcc_with_its_architectures_and_standard(folder):
    builds = {
        "plain": "nvcc k.cu -o app",
        "forced": "nvcc -arch=sm_70 -std=c++14 -c k.cu && nvcc k.o -o app",
        "without": "cc app.c -o app",
    }
    matrix = WIDE["matrix"] | {"cuda_arch": "80;86-virtual", "std": 20, "cpu": "x86-64-v2"}
    files = {"k.cu": KERNEL, "app.c": MAIN}
    assert outcomes_of(folder, builds, files, matrix, packages=WIDE["packages"]) == {
        "plain": ("passed", "gcc 12.2, 1 file, C++20, x86-64-v2; nvcc 12.4, 1 file, sm_80 sm_86"),
        "forced": (
            "failed",
            "gcc 12.2, 1 file, C++14 instead of C++20, x86-64-v2; "
            "nvcc 12.4, 1 file, sm_70 instead of sm_80 sm_86",
        ),
        "without": ("failed", "gcc 12.2, 1 file, x86-64-v2; no CUDA source compiled; std unused"),
    }


def test_cuda_without_kernels_is_used_by_linking(folder):
    builds = {"linked": "cc app.c -o app -lcudart", "plain": "cc app.c -o app"}
    assert outcomes_of(
        folder, builds, {"app.c": MAIN}, WIDE["matrix"], packages=WIDE["packages"]
    ) == {
        "linked": ("passed", "gcc 12.2, 1 file; CUDA 12.4 libraries"),
        "plain": ("passed", "gcc 12.2, 1 file; cuda unused"),
    }


def test_cmakes_default_architectures_give_way_to_the_axis(folder):
    text = """
        cmake_minimum_required(VERSION 3.18)
        if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
          set(CMAKE_CUDA_ARCHITECTURES 70)
        endif()
        project(app CUDA)
        add_executable(app k.cu)
        enable_testing()
        add_test(NAME app COMMAND app)
    """
    matrix = WIDE["matrix"] | {"cuda_arch": "80;86"}
    files = {"CMakeLists.txt": text, "k.cu": KERNEL}
    lay_out(folder, files, matrix=matrix, packages=WIDE["packages"])
    assert result_of(folder)["tested"] == "gcc 12.2, 1 file; nvcc 12.4, 1 file, sm_80 sm_86"


def test_clang_as_the_cuda_compiler(folder):
    builds = {"plain": "$CUDACXX k.cu -o app -lcudart", "nvcc": "nvcc k.cu -o app"}
    matrix = {"compiler": "clang-16", "cuda": "12.4", "cuda_compiler": "clang", "cuda_arch": 80}
    assert outcomes_of(folder, builds, {"k.cu": KERNEL}, matrix) == {
        "plain": ("passed", "clang 16.0, 1 file; CUDA 12.4 by clang 16.0, 1 file, sm_80"),
        "nvcc": ("failed", "clang 16.0, 1 file; nvcc 12.4, 1 file, nvcc instead of clang, sm_80"),
    }


def test_an_sdist_that_a_reused_setup_compiled_is_the_projects_code(folder):
    setup = """
        from setuptools import Extension, setup
        setup(name="app", ext_modules=[Extension("app", ["src/app.cpp"], extra_compile_args=[
            "-std=c++11"])])
    """
    commands = "python3 setup.py -q sdist && pip install -q --no-build-isolation dist/*.tar.gz"
    lay_out(
        folder,
        {"setup.py": setup, "src/app.cpp": "int number;\n", "notes": ""},
        matrix=WIDE["matrix"] | {"std": 17},
        packages=WIDE["packages"],
        system="none",
        setup=commands,
        setup_inputs=["setup.py", "src/**"],
        test="none",
    )
    for is_reused in (False, True):
        result = result_of(folder, status=1)
        assert (result["step"], result["findings"][0]["id"]) == ("setup", "std-contradicted")
        assert ("setup" not in result["steps"]) == is_reused


def test_bazels_links_lead_to_the_projects_code(folder):
    shutil.copytree(ROOT / "examples/bitpack/builtin_rules", folder / "builtin_rules")
    files = {
        "WORKSPACE": 'local_repository(name = "rules_cc", path = "builtin_rules")\n',
        "BUILD": 'cc_test(name = "app", srcs = ["app.cpp"], copts = ["-std=c++14"])\n',
        "app.cpp": MAIN,
    }
    lay_out(folder, files, matrix={"std": 20, "bazel": "6"}, network=False)
    result = result_of(folder, status=1)
    assert result["tested"].startswith("gcc 12.2, 1 file, C++14 instead of C++20")
