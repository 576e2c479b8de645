"""Each remedy that depends on the environment, applied as it is given, makes the project pass."""

import json

import pytest

from support import envgen, envgen_json, write_files
from support.projects import lay_out, project_folder

folder = pytest.fixture(project_folder)

MAIN = "int main(void) { return 0; }\n"
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\n"


def make(command):
    return f"m:\n\t{command}\ncheck: m\n\t./m\n"


CUBE_ROOT = "double cbrt(double);\nint main(int n, char **_) { return cbrt(n) != 1; }\n"
GCC = {"matrix": {"compiler": "gcc-12"}}
CASES = {
    "a library that is not linked": (
        GCC,
        {"m.c": CUBE_ROOT, "Makefile": "L = -ldl\n" + make("$(CC) m.c -o m $(L)")},
    ),
    "a library that is linked too early": (
        GCC,
        {"m.c": CUBE_ROOT, "Makefile": "L = -lm\n" + make("$(CC) -Wl,--as-needed $(L) m.c -o m")},
    ),
    "a library that CMake does not link": (
        GCC,
        {
            "m.c": CUBE_ROOT,
            "CMakeLists.txt": CMAKE.replace("CXX", "C")
            + "add_executable(m m.c)\nenable_testing()\nadd_test(m m)\n",
        },
    ),
    "a program that only a package's script adds": (
        GCC,
        {"m.c": MAIN, "Makefile": make("vim --version && $(CC) m.c -o m")},
    ),
    "a library in a directory of its own": (
        GCC | {"packages": {"apt": ["libhdf5-dev"]}},
        {"m.c": MAIN, "Makefile": make("$(CC) m.c -o m -lhdf5 && $(CC) -include hdf5.h -c m.c")},
    ),
    "a part of gcc": (
        {"matrix": {"compiler": "gcc-11"}},
        {"m.c": MAIN, "Makefile": make("$(CC) m.c -o m -lgfortran")},
    ),
    "a header that the base lacks": (
        {"matrix": {"compiler": "gcc-12"}},
        {
            "m.cpp": "#include <catch2/catch_version_macros.hpp>\n" + MAIN,
            "Makefile": make("$(CXX) m.cpp -o m"),
        },
    ),
    "a package in the source": (
        {"matrix": {"compiler": "gcc-12", "python": "any"}, "project": {"system": "make"}},
        {
            "m.c": MAIN,
            "Makefile": make("python3 -c 'import codegen' && $(CC) m.c -o m"),
            "deps/gen/src/codegen/__init__.py": "",
            "deps/gen/setup.py": "import setuptools\nsetuptools.setup(name='gen', version='1')\n",
        },
    ),
    "a CUDA target": (
        {"matrix": {"cuda": "12.4", "cmake": "any"}},
        {
            "m.cpp": "#include <nvrtc.h>\nint main() { int a, b; return nvrtcVersion(&a, &b); }\n",
            "CMakeLists.txt": CMAKE
            + "find_package(CUDAToolkit REQUIRED)\nadd_executable(m m.cpp)\n"
            "target_link_libraries(m CUDA::nvrtc)\nenable_testing()\nadd_test(m m)\n",
        },
    ),
    "newer presets": (
        {"matrix": {"compiler": "gcc-12"}, "project": {"preset": "default"}},
        {
            "m.cpp": MAIN,
            "CMakeLists.txt": CMAKE + "add_executable(m m.cpp)\nenable_testing()\nadd_test(m m)\n",
            "CMakePresets.json": '{"version": 12, "configurePresets": [{"name": "default"}]}',
        },
    ),
}


@pytest.mark.parametrize(("settings", "files"), CASES.values(), ids=CASES)
def test_the_remedy_works(folder, settings, files):
    write_files(folder, files | {"envgen.yaml": json.dumps(settings)})
    (result,) = envgen_json("test", cwd=folder, status=1)["results"]
    remedied = dict(settings)
    for key, value in result["findings"][0]["remedy"].items():
        remedied[key] = settings[key] | value if key in settings else value
    write_files(folder, {"envgen.yaml": json.dumps(remedied)})
    (result,) = envgen_json("test", cwd=folder)["results"]
    assert result["status"] == "passed"


def test_a_failure_starts_with_the_compiler_that_passes_even_if_that_is_cached(folder):
    files = {
        "envgen.yaml": "matrix: {compiler: [gcc-11, gcc-12]}",
        "m.c": "#if __GNUC__ == 11\n#error no\n#endif\n" + MAIN,
        "Makefile": make("$(CC) m.c -o m"),
    }
    write_files(folder, files)
    for _ in range(2):
        shown = envgen("test", cwd=folder, status=1).stdout
        assert "failed in build\n  It passes with gcc-12, in place of gcc-11.\n" in shown
        assert "bisect" not in shown
    assert "cached" in shown


def test_the_record_shows_a_library_that_was_linked_too_early(folder):
    files = {
        "envgen.yaml": "matrix: {compiler: gcc-12}",
        "m.c": CUBE_ROOT,
        "Makefile": make("@$(CC) -Wl,--as-needed -lm m.c -o m"),
    }
    write_files(folder, files)
    (result,) = envgen_json("test", cwd=folder, status=1)["results"]
    assert "the command that failed has -lm" in result["findings"][0]["fix"]


def test_old_fortran_gets_the_compiler_that_accepts_it_behind_mpis_wrapper(folder):
    source = "program p\ncall s(1)\ncall s(1.0)\nend\n"
    files = {"m.f90": source, "s.f90": "subroutine s(x)\nend\n"}
    files["Makefile"] = make("mpif90 m.f90 s.f90 -o m")
    lay_out(
        folder,
        files,
        matrix={"compiler": "any", "mpi": "any", "provider": "any"},
        packages={"apt": ["gfortran"]},
    )
    (result,) = envgen_json("test", "--fix", cwd=folder)["results"]
    assert result["status"] == "passed" and "gfortran=9" in (folder / "envgen.yaml").read_text()
