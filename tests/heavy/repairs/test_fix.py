"""`envgen test --fix` on small projects, each of which hides its tests in another way."""

import os
import subprocess

import pytest
import yaml

from support import envgen, envgen_json, write_files
from support.projects import project_folder

folder = pytest.fixture(project_folder)

JOBS = '-j"$ENVGEN_JOBS"'
MAIN = "int main(void) { return 0; }\n"
READS_DATA = """
    #include <stdio.h>
    int main(void) { FILE *data = fopen("data.txt", "r"); return !data || getc(data) != 'y'; }
"""
CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"
AUTOMAKE = {
    "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\n"
    "AC_OUTPUT\n",
    "Makefile.am": "AM_CPPFLAGS = -Iinclude\nbin_PROGRAMS = a\nTESTS = a\n",
    "a.c": "#include <zip/zip.h>\n" + MAIN,
    "include/zip/zip.h": "",
    "autogen.sh": "touch NEWS README AUTHORS ChangeLog\nautoreconf -i\n",
}
# Each has its files, and what the matrix file must then hold.
PROJECTS = {
    "CTest runs what the default build leaves out": (
        {
            "CMakeLists.txt": CMAKE + "enable_testing()\nadd_executable(a EXCLUDE_FROM_ALL a.c)\n"
            "add_test(NAME a COMMAND a)",
            "a.c": MAIN,
        },
        {"project": {"build_targets": ["all", "a"]}},
    ),
    "CTest discovers the cases of what the default build leaves out": (
        {
            "CMakeLists.txt": CMAKE + "enable_language(CXX)\nenable_testing()\n"
            "find_package(GTest REQUIRED)\nadd_executable(a EXCLUDE_FROM_ALL a.cpp)\n"
            "target_link_libraries(a GTest::gtest_main)\n"
            "include(GoogleTest)\ngtest_discover_tests(a)",
            "a.cpp": "#include <gtest/gtest.h>\nTEST(A, B) {}\n",
            "envgen.yaml": "matrix: {googletest: any}",
        },
        {"project": {"build_targets": ["all", "a"]}},
    ),
    "a script that is written for bash": (
        {
            "Makefile": "a: a.c\ncheck: a\n\t[[ -x a ]] && ./a\n",
            "a.c": MAIN,
            "envgen.yaml": "matrix: {}",
        },
        {"matrix": {"sh": "bash"}},
    ),
    "a framework that a quiet search misses": (
        {
            "CMakeLists.txt": CMAKE + "find_package(cmocka QUIET)\nif(cmocka_FOUND)\n"
            "enable_testing()\nadd_test(NAME a COMMAND true)\nendif()",
            "envgen.yaml": "matrix: {}",
        },
        {"packages": {"apt": ["libcmocka-dev"]}},
    ),
    "some tests that a quiet search leaves out": (
        {
            "CMakeLists.txt": CMAKE
            + "enable_testing()\nadd_executable(a test_a.c)\nadd_test(a a)\n"
            "find_package(PNG)\nfind_package(ZLIB)\nif(ZLIB_FOUND)\nadd_subdirectory(b)\nendif()",
            "test_a.c": MAIN,
            "b/CMakeLists.txt": "add_executable(b test_b.c)\nadd_test(b b)",
            "b/test_b.c": "#include <zlib.h>\n" + MAIN,
            "envgen.yaml": "matrix: {}",
        },
        {"packages": {"apt": ["zlib1g-dev"]}},
    ),
    "a library that is too old in the distribution": (
        {
            "CMakeLists.txt": CMAKE + "enable_language(CXX)\nfind_package(cxxopts 3.2 REQUIRED)\n"
            "enable_testing()\nadd_executable(a test_a.c)\nadd_test(a a)\n",
            "test_a.c": MAIN,
            "envgen.yaml": "matrix: {}\npackages: {apt: [libcxxopts-dev]}",
        },
        {"packages": {"apt": ["libcxxopts-dev"], "conda": ["cxxopts>=3.2"]}},
    ),
    "a module that the distribution does not know": (
        {
            "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=[])\n",
            "tests/test_p.py": "import lightning_utilities\ndef test_p():\n    pass\n",
            "envgen.yaml": "matrix: {}",
        },
        {"packages": {"pip": ["lightning_utilities"]}},
    ),
    "a bundled project whose warnings are errors": (
        {
            "CMakeLists.txt": CMAKE + "option(OWN_WERROR '' ON)\nadd_subdirectory(third_party/b)\n"
            "enable_testing()\nadd_executable(a test_a.c)\nadd_test(a a)\n",
            "third_party/b/CMakeLists.txt": "option(B_WERROR '' ON)\nif(B_WERROR)\n"
            "add_compile_options(-Wall -Werror)\nendif()\nadd_library(b b.c)\n",
            "third_party/b/b.c": "void b(void) { int unused; }\n",
            "test_a.c": MAIN,
            "envgen.yaml": "matrix: {}",
        },
        {"project": {"options": ["-DB_WERROR=OFF"]}},
    ),
    "a library that only conda-forge has": (
        {
            "CMakeLists.txt": CMAKE + "find_package(qdldl REQUIRED)\nenable_testing()\n"
            "add_executable(a a.c)\ntarget_link_libraries(a qdldl::qdldl)\nadd_test(a a)",
            "a.c": "#include <qdldl.h>\n"
            "int main(void) { QDLDL_int z = 0; return QDLDL_etree(0, &z, &z, &z, &z, &z); }\n",
        },
        {"packages": {"conda": ["libqdldl"]}},
    ),
    "a framework's sources in its author's home": (
        {
            "Makefile": "KIT = /home/someone/kit\nall:\ncheck: a.cc\n"
            "\t$(CXX) -O0 -I$(KIT) -I$(KIT)/include a.cc $(KIT)/src/gtest-all.cc -o a && ./a\n",
            "a.cc": "#include <gtest/gtest.h>\nTEST(A, B) {}\n"
            "int main() { testing::InitGoogleTest(); return RUN_ALL_TESTS(); }\n",
            "envgen.yaml": "matrix: {}",
        },
        {"project": {"options": ["KIT=/usr/src/googletest/googletest"]}},
    ),
    "a part of a library that Meson misses": (
        {
            "meson.build": "project('p', 'cpp')\n"
            "part = dependency('boost', modules: ['timer'], required: false)\n"
            "if part.found()\ntest('a', executable('a', 'test_a.cpp'))\nendif",
            "test_a.cpp": MAIN,
            "envgen.yaml": "matrix: {}",
        },
        {"packages": {"apt": ["libboost-dev", "libboost-timer-dev"]}},
    ),
    "a project of its own, whose program needs its directory": (
        {
            "CMakeLists.txt": CMAKE,
            "tests/CMakeLists.txt": CMAKE + "add_executable(unit_test test.c)",
            "tests/test.c": READS_DATA,
            "tests/data.txt": "y",
        },
        {"project": {"options": ["-Stests"], "test": "cd tests && ../build/unit_test"}},
    ),
    "a Makefile that only builds them": (
        {"Makefile": "all:\n", "tests/Makefile": "one: one.c\n", "tests/one.c": MAIN},
        {"project": {"build": [f"make {JOBS}", f"make -C tests {JOBS}"], "test": "tests/one"}},
    ),
    "a benchmark and a tool among the test programs": (
        {
            "CMakeLists.txt": CMAKE + "foreach(name one benchmark convert)\n"
            "add_executable(${name} tests/${name}.c)\nendforeach()",
            "tests/one.c": MAIN,
            "tests/benchmark.c": "int main(void) { return 1; }",
            "tests/convert.c": '#include <stdio.h>\nint main(void) { return puts("Usage: FILE"); }',
        },
        {"project": {"test": "build/one"}},
    ),
    "a header that its author has on the include path": (
        {"Makefile": "all: a\ncheck: a\n\t./a\n", "a.cpp": "#include <Eigen/Core>\n" + MAIN},
        {"env": {"CPATH": "/usr/include/eigen3"}},
    ),
    "a target of another name": (
        {"Makefile": "all:\nrun-tests: test_a\n\t./test_a\n", "test_a.c": MAIN},
        {"project": {"test": "make run-tests"}},
    ),
    "Automake that builds only in its source, after its own script": (
        AUTOMAKE | {"envgen.yaml": "matrix: {}"},
        {"project": {"build_dir": "."}, "packages": None},
    ),
    "a Meson option beside a CMake build": (
        {
            "CMakeLists.txt": CMAKE,
            "meson.build": "project('p', 'c')\nall = get_option('all')\nif all\n"
            "test('a', executable('a', 'test_a.c'))\nendif",
            "meson_options.txt": "option('all', type: 'boolean', value: false,"
            " description: 'Build the tests')",
            "test_a.c": MAIN,
        },
        {"project": {"system": "meson", "options": ["-Dall=true"]}},
    ),
    "tests inside a Python package, which its wheel leaves out": (
        {
            "CMakeLists.txt": CMAKE,
            "setup.py": "import setuptools\nsetuptools.setup(name='p', packages=['p'])",
            "p/__init__.py": "",
            "p/tests/__init__.py": "",
            "p/tests/test_a.py": "import yaml\ndef test_a():\n    pass\n",
        },
        {"project": {"system": "python"}, "packages": {"pip": ["pyyaml"]}},
    ),
    "a file that only maintainer mode generates": (
        {
            "configure.ac": AUTOMAKE["configure.ac"]
            .replace("AM_INIT_AUTOMAKE", "AM_INIT_AUTOMAKE([foreign])")
            .replace("AC_PROG_CC", "AM_MAINTAINER_MODE\nAC_PROG_CC"),
            "Makefile.am": "bin_PROGRAMS = a\nTESTS = a\nBUILT_SOURCES = made.h\n"
            "if MAINTAINER_MODE\nmade.h:\n\ttouch $@\nendif\n",
            "a.c": '#include "made.h"\n' + MAIN,
        },
        {"project": {"build_dir": ".", "options": ["--enable-maintainer-mode"]}},
    ),
    "settings that the user copies from a template": (
        {
            "Makefile": "include site.mk\nall: a\ncheck: a\n\t./a\n",
            "machines/cray.mk": "CC = craycc\n",
            "machines/linux-gcc.mk": "CFLAGS = -O1\n",
            "a.c": MAIN,
        },
        {"project": {"setup": "cp -- machines/linux-gcc.mk site.mk"}},
    ),
    "tests that are only data and a Makefile": (
        {
            "Makefile": "all: a\nunitTest:\n\tcd test; make\n",
            "test/Makefile": "all:\n\t../a\n",
            "test/data.txt": "y",
            "a.c": READS_DATA,
        },
        {"project": {"test": "make unitTest"}},
    ),
    "a module that is built only where a library is installed": (
        {
            "setup.py": "import os, setuptools\nfound = os.path.exists('/usr/include/png.h')\n"
            "modules = [setuptools.Extension('p.z', ['z.c'], libraries=['png'])] * found\n"
            "setuptools.setup(name='p', packages=['p'], ext_modules=modules)\n",
            "p/__init__.py": "",
            "z.c": "#include <Python.h>\n#include <png.h>\n"
            'static PyModuleDef z = {PyModuleDef_HEAD_INIT, "z"};\n'
            "PyMODINIT_FUNC PyInit_z(void) { return PyModule_Create(&z); }\n",
            "tests/test_z.py": "from p import z\ndef test_z():\n    assert z\n",
        },
        {"packages": {"apt": ["libpng-dev"]}},
    ),
    "Python scripts that assert, with no test function": (
        {
            "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=['p'])",
            "p.py": "ANSWER = 42\n",
            "tests/answer.py": "import p\nassert p.ANSWER == 42\n",
            "tests/kind.py": "import p\nassert isinstance(p.ANSWER, int)\n",
            "tests/plot.py": "import matplotlib\n",
        },
        {"project": {"test": ["python3 tests/answer.py", "python3 tests/kind.py"]}},
    ),
    "a vendored project's tests, and a demo that is named as a test": (
        {
            "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=[])",
            "tests/test_p.py": "def test_p():\n    pass\n",
            "third_party/other/LICENSE": "",
            "third_party/other/tests/test_other.py": "import its_own_fixtures\n",
            "demo_scripts/test_on_my_data.py": "raise SystemExit('usage: FILE')\n",
        },
        {"project": None, "packages": None},
    ),
    "a switch that adds tests only if it finds their framework": (
        {
            "CMakeLists.txt": CMAKE + "enable_language(CXX)\noption(P_BUILD_TEST '' OFF)\n"
            "if(P_BUILD_TEST)\nfind_package(doctest QUIET)\nendif()\nif(doctest_FOUND)\n"
            "add_executable(a test_a.c)\nenable_testing()\nadd_test(a a)\nendif()\n",
            "test_a.c": MAIN,
        },
        {"project": {"options": ["-DP_BUILD_TEST=ON"]}},
    ),
    "a module that looks for a prefix, and then for each component": (
        {
            "CMakeLists.txt": CMAKE + "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\n"
            "find_package(Packers REQUIRED COMPONENTS lz4 deflate)\n"
            "add_executable(a a.c)\nenable_testing()\nadd_test(a a)\n",
            "FindPackers.cmake": "find_path(ROOT include/lz4.h)\nfind_library(A lz4)\n"
            "find_library(B deflate)\ninclude(FindPackageHandleStandardArgs)\n"
            "find_package_handle_standard_args(Packers REQUIRED_VARS A B)\n",
            "a.c": MAIN,
        },
        {"packages": {"apt": ["liblz4-dev", "libdeflate-dev"]}},
    ),
    "a Meson project with tests needs none of its other options": (
        {
            "meson.build": "project('p', 'c')\ntest('a', executable('a', 'test_a.c'))\n",
            "meson_options.txt": "option('wide_indexes', type: 'boolean', value: false)",
            "test_a.c": MAIN,
        },
        {"project": None},
    ),
    "a program whose package has a version in its name": (
        {"Makefile": "all: a\ncheck: a\n\t./a && lua -e 'print(1)'\n", "a.c": MAIN},
        {"packages": {"apt": ["lua5.4"]}},
    ),
    "code that is older than the compiler": (
        {
            "Makefile": "all: a\ncheck: a\n\t./a\n",
            "a.c": "#if __GNUC__ > 10\n#error too new\n#endif\n" + MAIN,
        },
        {"matrix": {"provider": "any", "base": "debian:11"}},
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_it_ends_as_passed(folder, name):
    files, expected = PROJECTS[name]
    for path in write_files(folder, files).iterdir():
        os.utime(path, (1_600_000_000, 1_600_000_000))
    (result,) = envgen_json("test", "--fix", cwd=folder)["results"]
    assert result["status"] == "passed"
    written = yaml.safe_load((folder / "envgen.yaml").read_text())
    assert {key: written.get(key) for key in expected} == expected


def test_a_system_counts_by_all_that_it_can_build_though_a_generator_fails_first(folder):
    files = {
        "setup.py": "import setuptools, sys\n"
        "if 'bdist_wheel' in sys.argv:\n    raise RuntimeError('cmake needs the SDK')\n"
        "setuptools.setup(name='p', py_modules=[])\n",
        "CMakeLists.txt": CMAKE + "add_custom_target(a ALL COMMAND protoc --version)\n"
        "add_executable(b b.c)\n",
        "b.c": MAIN,
        "envgen.yaml": "matrix: {protobuf: none}\nenv: {ENVGEN_JOBS: 1}\n",
    }
    envgen("test", "--fix", cwd=write_files(folder, files), status=1)
    assert yaml.safe_load((folder / "envgen.yaml").read_text())["project"] == {"system": "cmake"}


def test_a_committed_configure_is_made_again_if_its_automake_is_not_installed(folder):
    envgen("init", cwd=write_files(folder, AUTOMAKE))
    envgen("run", "--", "bash", "autogen.sh", cwd=folder)
    subprocess.run(
        ["sed", "-i", "s/^am__api_version=.*/am__api_version='1.9'/", "configure"], cwd=folder
    )
    (folder / "configure.ac").touch()
    assert envgen_json("test", cwd=folder)["results"][0]["tests"]["passed"] == 1


def test_a_committed_configure_stays_outside_maintainer_mode(folder):
    script = AUTOMAKE["configure.ac"].replace("AC_PROG_CC", "AM_MAINTAINER_MODE\nAC_PROG_CC")
    envgen("init", cwd=write_files(folder, AUTOMAKE | {"configure.ac": script}))
    envgen("run", "--", "bash", "autogen.sh", cwd=folder)
    subprocess.run(
        ["sed", "-i", "s/^am__api_version=.*/am__api_version='1.9'/", "configure"], cwd=folder
    )
    write_files(folder, {"configure.ac": f"{script}AC_ONLY_ITS_MAINTAINERS_HAVE\n"})
    assert envgen_json("test", cwd=folder)["results"][0]["tests"]["passed"] == 1


def test_a_script_that_runs_nothing_of_a_static_library_is_no_test(folder):
    files = {
        "CMakeLists.txt": CMAKE + "add_library(p STATIC p.c)\n",
        "p.c": "int p;\n",
        "tests/run.sh": 'for each in *.in; do "$PROGRAM" "$each" || echo wrong; done\n',
    }
    (result,) = envgen_json("test", "--fix", cwd=write_files(folder, files), status=1)["results"]
    assert result["findings"][0]["cause"].startswith("No test ran")


def test_a_demo_in_a_directory_of_tests_is_no_test(folder):
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='p', py_modules=[])",
        "test/example.py": "print('a picture')\n",
    }
    (result,) = envgen_json("test", "--fix", cwd=write_files(folder, files))["results"]
    assert result["status"] == "built"
