import json
from types import SimpleNamespace

import pytest
import yaml

from envgen import matrix
from envgen.buildsystems.cmake.conditions import PLATFORM, evaluate
from envgen.diagnosis import System
from envgen.scaffold import draft
from support import ROOT, envgen, write_files


@pytest.fixture
def drafted(tmp_path):
    """The file that `init` writes, as data. It must load as a matrix."""

    def of(files, **options):
        text = draft(write_files(tmp_path, files), **options).text
        (tmp_path / "envgen.yaml").write_text(text, encoding="utf-8")
        assert not matrix.load(tmp_path / "envgen.yaml").rejected
        data = yaml.load(text, Loader=yaml.BaseLoader)
        del data["version"]
        data["matrix"].pop("provider", None)
        return data

    return of


def test_cmake(drafted, tmp_path):
    files = {
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.18...3.28)
            project(demo CXX)
            option(DEMO_BUILD_TESTS "Build the tests (slow)" OFF)
            option(DEMO_BUILD_DOCS "Build the manual" ON)
            option(WITH_GPU "Use CUDA")
            FIND_PACKAGE (Protobuf REQUIRED)
            find_package(OpenCV)
            # find_package(CURL REQUIRED)
            #[[ find_package(PNG REQUIRED) ]]
            if(WITH_GPU)
              enable_language(CUDA)
            elseif(WIN32 OR APPLE)
              find_package(Glimmer REQUIRED)
            else()
              include(Audio)
            endif()
            if(${DEMO_BUILD_TESTS})
              add_subdirectory(tests)
            endif()
            """,
        "cmake/Audio.cmake": 'pkg_check_modules(AUDIO REQUIRED IMPORTED_TARGET "sndfile >= 1" ogg)',
        "tests/CMakeLists.txt": "find_package(GTest REQUIRED)",
        "unused/CMakeLists.txt": "find_package(Qt5 REQUIRED)",
    }
    assert drafted(files) == {
        "matrix": {"protobuf": "any", "googletest": "any", "cmake": "any"},
        "packages": {"apt": ["libsndfile1-dev", "libogg-dev"]},
        "project": {"options": ["-DDEMO_BUILD_TESTS=ON", "-DDEMO_BUILD_DOCS=OFF"]},
    }
    assert "# opencv: [none, any]" in (tmp_path / "envgen.yaml").read_text()
    assert draft(tmp_path).notes == ()


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("cmake_minimum_required(VERSION 2.8.12)", "any"),
        ("cmake_minimum_required(VERSION 3.25.1 FATAL_ERROR)", "any"),
        ("cmake_minimum_required(VERSION 4.1)", "4.4"),
        ("\ufeffcmake_minimum_required(\r\n  VERSION 3.28\r\n)\r\n", "3.31"),
    ],
)
def test_cmake_is_the_bases_unless_that_is_too_old(drafted, text, chosen):
    assert drafted({"CMakeLists.txt": text})["matrix"] == {"cmake": chosen}


def test_cuda_with_its_libraries(drafted):
    text = "project(k LANGUAGES CXX CUDA)\ntarget_link_libraries(k CUDA::cublas CUDA::cudart)"
    assert drafted({"CMakeLists.txt": text}) == {
        "matrix": {"cuda": "12.4"},
        "cuda_libs": ["cublas"],
    }


@pytest.mark.parametrize(
    ("file", "text", "steps"),
    [
        ("CMakeLists.txt", "FetchContent_Declare(a URL b)", ["setup", "configure"]),
        ("CMakeLists.txt", "ExternalProject_Add(a URL b)", ["setup", "configure", "build"]),
        ("Makefile", "all:\n\twget $(ADDRESS)\n", ["setup", "configure", "build"]),
    ],
)
def test_steps_that_download_get_the_network(drafted, file, text, steps):
    assert drafted({file: text})["project"] == {"network": steps}


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("UNIX AND NOT APPLE", True),
        ("WIN32 AND UNKNOWN", False),
        ("NOT ( MSVC OR UNKNOWN )", None),
        ("UNKNOWN OR ( UNIX AND NOT WIN32 )", True),
        ("CMAKE_SYSTEM_NAME STREQUAL Darwin", False),
        ("CMAKE_SYSTEM_NAME MATCHES Linux|BSD", True),
        (") ) AND", None),
    ],
)
def test_conditions(condition, truth):
    assert evaluate(condition.split(), PLATFORM) is truth


def test_meson(drafted):
    files = {
        "meson.build": """
            project('demo', 'c', meson_version: '>= 1.3')
            deps = [dependency('zlib', version: '>=1.2'), dependency('threads')]
            gui = dependency('gtk+-3.0', required : false)
            find_program('bison')
            """,
        "meson_options.txt": """
            option('tests', type: 'feature', value: 'disabled')
            option('gtk_doc', type: 'boolean', value: true)
            option('network_tests', type: 'boolean', value: false)
            """,
    }
    assert drafted(files) == {
        "matrix": {},
        "packages": {"apt": ["zlib1g-dev", "bison"], "pip": ["meson>=1.3"]},
        "project": {"options": ["-Dtests=enabled", "-Dgtk_doc=false"]},
    }


def test_autotools(drafted):
    text = """
        AC_INIT([demo], [1])
        PKG_CHECK_MODULES([XML], [libxml-2.0 >= 2.9 libcurl])
        AC_CHECK_LIB(lzma, lzma_code)
        AC_CHECK_HEADERS([unistd.h \\
                          bzlib.h])
        dnl AC_CHECK_LIB([png], [png_free])
        AC_ARG_ENABLE([unit-tests], [AS_HELP_STRING([--enable-unit-tests], [build them])])
        """
    assert drafted({"configure.ac": text}) == {
        "matrix": {},
        "packages": {"apt": ["libxml2-dev", "libcurl4-openssl-dev", "liblzma-dev", "libbz2-dev"]},
        "project": {"options": ["--enable-unit-tests"]},
    }


def test_make_and_the_sources_own_includes(drafted):
    files = {
        "Makefile": "LIBS = -lm -lz $(shell pkg-config --libs jansson)\nall:\n\tflex a.l\n",
        "a.h": """
            #ifndef A_H
            #include <sqlite3.h>
            #include "png.h"
            #ifdef WITH_TLS
            #include <openssl/ssl.h>
            #endif
            #endif
            """,
        "png.h.in": "",
        "third_party/b.c": "#include <gmp.h>",
    }
    apt = ["zlib1g-dev", "libjansson-dev", "flex", "libfl-dev", "libsqlite3-dev"]
    assert drafted(files) == {"matrix": {}, "packages": {"apt": apt}}


@pytest.mark.parametrize(
    ("text", "axes"),
    [
        ("NVCC ?= $(CUDA)/bin/nvcc\nLIBS = -lopencv_core", {"cuda": "12.4", "opencv": "any"}),
        ("ifdef GPU\nNVCC = nvcc\nLIBS = -lopencv_core\nendif", {}),
    ],
)
def test_a_makefile_requires_only_what_is_outside_its_conditionals(drafted, text, axes):
    assert drafted({"Makefile": text}) == {"matrix": axes}


@pytest.mark.parametrize(("wanted", "python"), [(">=3.8", "any"), (">=3.8,<3.11", "3.10")])
def test_python(drafted, wanted, python):
    files = {
        "pyproject.toml": f'[project]\nname = "demo"\nrequires-python = "{wanted}"\n',
        "requirements-test.txt": '-e .\nhypothesis>=6 ; os_name != "nt"  # why\n',
    }
    assert drafted(files) == {
        "matrix": {"python": python},
        "packages": {"pip": ['hypothesis>=6 ; os_name != "nt"']},
    }


def test_bazel(drafted):
    data = drafted({"MODULE.bazel": "", ".bazelversion": "6.5.0\n", "BUILD": 'linkopts = ["-lz"]'})
    assert data["matrix"]["bazel"].partition(".")[0] == "6"
    assert data["packages"] == {"apt": ["zlib1g-dev"]}


@pytest.mark.parametrize(
    ("files", "axis", "value"),
    [
        ({"MODULE.bazel": "", ".bazelversion": "8.4.2"}, "bazel", "8.7"),
        ({"MODULE.bazel": "", ".bazelversion": "30.1.0"}, "bazel", "30"),
        ({"CMakeLists.txt": "cmake_minimum_required(VERSION 30.1)"}, "cmake", "30.1"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.30,<4"'}, "python", "3.30"),
        (
            {
                "Makefile": "all:\n",
                ".github/workflows/ci.yml": "jobs: {test: {runs-on: ubuntu-latest, strategy: "
                "{matrix: {compiler: [gcc-4, gcc-12, gcc-30]}}}}",
            },
            "compiler",
            ["gcc-12", "gcc-30"],
        ),
    ],
)
def test_the_version_that_a_project_needs_is_taken_listed_or_not(drafted, files, axis, value):
    assert drafted(files)["matrix"][axis] == value


def test_debian_control(drafted):
    control = """
        Source: demo
        Build-Depends: debhelper-compat (= 13), cmake, libprotobuf-dev,
        # a comment
         libglimmer-dev (>= 2) | libother-dev, libkvm-dev [kfreebsd-any], libcap-dev [linux-any],
         pandoc <!nodoc>, jq:native <!nocheck>, libcurl4-gnutls-dev,

        Package: demo
        Depends: unrelated
        """
    assert drafted({"Makefile": "LIBS = -lcurl", "debian/control": control}) == {
        "matrix": {"protobuf": "any"},
        "packages": {"apt": ["libcurl4-openssl-dev", "libglimmer-dev", "libcap-dev", "jq"]},
    }


def test_the_command_names_what_it_cannot_map_and_overwrites_nothing(tmp_path):
    assert "CMakeLists.txt" in envgen("init", cwd=tmp_path, status=2).stderr
    write_files(tmp_path, {"CMakeLists.txt": "find_package(Glimmer REQUIRED)"})
    assert "asks for Glimmer" in envgen("init", cwd=tmp_path).stderr
    (tmp_path / "envgen.yaml").write_text("mine")
    assert "--force" in envgen("init", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "envgen.yaml").read_text() == "mine"
    envgen("init", tmp_path, "--force")
    assert "TO DO: CMakeLists.txt asks for Glimmer" in (tmp_path / "envgen.yaml").read_text()


def test_the_vision_examples_cuda_is_commented_out():
    text = draft(ROOT / "examples" / "vision").text
    assert "# cuda: [none, 12.4]" in text
    assert yaml.safe_load(text)["matrix"].keys() == {"protobuf", "cmake"}


@pytest.mark.parametrize(
    ("search", "condition", "required"),
    [
        ("find_program(NVCC nvcc)", "NVCC", False),
        ("find_package(CUDA QUIET)", "UNIX AND CUDA_FOUND", False),
        ("check_language(CUDA)", "CMAKE_CUDA_COMPILER", False),
        ("find_package(CUDA QUIET)", "NOT CUDA_FOUND", False),
        ("", "UNKNOWN", False),
        ('option(GPU "" ${HAS_NVCC})', "GPU", False),
        ('cmake_dependent_option(GPU "" ON HAS_NVCC OFF)', "GPU", False),
        ('option(GPU "" ON)', "GPU", True),
    ],
)
def test_what_an_optional_search_guards_is_optional(drafted, search, condition, required):
    files = {
        "CMakeLists.txt": f"{search}\nif({condition})\nadd_subdirectory(gpu)\nendif()",
        "gpu/CMakeLists.txt": "find_package(CUDAToolkit REQUIRED)",
    }
    assert ("cuda" in drafted(files)["matrix"]) == required


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("if(BUILD_TESTING)\nenable_testing()\nendif()", ["-DBUILD_TESTING=ON"]),
        ("include(CTest)\nif(BUILD_TESTING)\nadd_test(a a)\nendif()", []),
        (
            'option(P_NO_TESTS "" ON)\nif(NOT P_NO_TESTS)\nadd_test(a a)\nendif()',
            ["-DP_NO_TESTS=OFF"],
        ),
        ("if(NOT ${PROJECT_NAME}_TESTS)\nreturn()\nendif()\nadd_test(a a)", ["-Dp_TESTS=ON"]),
        ("if(NOT P_TESTS)\nelse()\nadd_subdirectory(test)\nendif()", ["-DP_TESTS=ON"]),
        ('set(DEP_BUILD_TESTING OFF CACHE BOOL "")\nadd_subdirectory(third_party/dep)', []),
        ('option(P_WASM_TESTS "" OFF)\nif(P_WASM_TESTS)\nadd_test(a a)\nendif()', []),
        (
            'option(P_ENABLE_PRINTER_TESTS "")\nif(P_ENABLE_PRINTER_TESTS)\nadd_test(a a)\nendif()',
            [],
        ),
        ('option(P_DISABLE_DOCS "" ON)', []),
    ],
)
def test_only_the_projects_own_ordinary_tests_are_switched_on(drafted, text, options):
    files = {
        "CMakeLists.txt": f"project(p)\n{text}",
        "third_party/dep/CMakeLists.txt": "if(DEP_BUILD_TESTING)\nadd_test(b b)\nendif()",
    }
    assert drafted(files).get("project", {}).get("options", []) == options


def test_a_preset_that_builds_the_tests_with_no_tools_of_its_own(drafted):
    tests = {"name": "tests", "hidden": True, "cacheVariables": {"P_TESTS": {"value": "ON"}}}
    presets = [
        {"name": "default"},
        {"name": "a", "inherits": "tests", "toolchainFile": "arm.cmake"},
        {"name": "b", "inherits": ["tests"], "condition": {"rhs": "Windows"}},
        {"name": "dev", "inherits": "tests", "description": "Not for Windows"},
    ]
    files = {
        "CMakeLists.txt": "if(P_TESTS)\nfind_package(GTest REQUIRED)\nadd_test(a a)\nendif()",
        "CMakePresets.json": json.dumps(
            {"version": 8, "include": ["base.json"], "configurePresets": presets}
        ),
        "base.json": json.dumps({"configurePresets": [tests]}),
    }
    assert drafted(files) == {
        "matrix": {"googletest": "any", "cmake": "3.31"},
        "project": {"preset": "dev"},
    }


def test_the_manifests_of_package_managers_are_lists_of_needs(drafted):
    needs = ["zlib", "vcpkg-cmake", {"name": "boost-filesystem"}]
    needs += [{"name": "curl", "platform": "windows"}, {"name": "fmt", "platform": "!windows"}]
    features = {"tests": {"dependencies": ["catch2"]}, "gui": {"dependencies": ["glfw3"]}}
    files = {
        "Makefile": "",
        "vcpkg.json": json.dumps({"dependencies": needs, "features": features}),
        "conanfile.txt": "[requires]\nsqlite3/3\n[tool_requires]\nbison/3\n[options]\npng/*:a=1",
        "tests/requirements.txt": "-r ../base.txt\nflake8",
        "base.txt": "six==1.16 --hash=sha256:00",
    }
    apt = [
        "zlib1g-dev",
        "libboost-filesystem-dev",
        "libfmt-dev",
        "catch2",
        "libsqlite3-dev",
        "bison",
    ]
    assert drafted(files)["packages"] == {"apt": apt, "pip": ["six==1.16"]}


GITHUB = """
    on: push
    jobs:
      test:
        runs-on: ${{ matrix.os }}
        strategy:
          matrix:
            cxx: [g++-11, g++-12]
            include:
              - {compiler: clang, version: 14}
              - {os: macos-14, cxx: clang++-16}
        steps:
          - run: |
              sudo apt-get update && sudo apt-get -y install ${{ matrix.cxx }} lcov \\
                libjansson-dev socat libglimmer-dev  # and not libpng-dev
      docs:
        steps: [{run: apt-get install libxml2-dev}]
"""
GITLAB = """
    test:
      parallel: {matrix: [{CC: [gcc-11, gcc-12, clang-14]}]}
      before_script: [apt-get install -y -qq libjansson-dev socat libglimmer-dev]
"""


@pytest.mark.parametrize(
    ("name", "text"), [(".github/workflows/ci.yml", GITHUB), (".gitlab-ci.yml", GITLAB)]
)
def test_a_pipelines_compilers_and_the_packages_that_the_base_has(drafted, name, text):
    class Index(System):
        def has_package(self, name):
            return name != "libglimmer-dev"

    assert drafted({"Makefile": "", name: text}, index=Index()) == {
        "matrix": {"compiler": ["gcc-11", "gcc-12", "clang-14"]},
        "packages": {"apt": ["libjansson-dev", "socat"]},
    }


@pytest.mark.parametrize("text", ["[", "[1]", '{"dependencies": 3, "configurePresets": [1, {}]}'])
def test_broken_side_files_do_not_stop_it(drafted, text):
    names = ("vcpkg.json", "CMakePresets.json", ".gitlab-ci.yml", "conanfile.txt")
    assert drafted({"CMakeLists.txt": "", **dict.fromkeys(names, text)}) == {"matrix": {}}


@pytest.mark.parametrize(
    ("file", "system", "option"),
    [("CMakeLists.txt", "cmake", "-Stests"), ("Makefile", "make", "-Ctests")],
)
def test_build_files_below_the_root(drafted, file, system, option):
    data = drafted({f"tests/{file}": "find_library(Z z)\nLIBS = -lz", f"docs/{file}": ""})
    assert data["project"] == {"system": system, "options": [option]}
    assert data["packages"] == {"apt": ["zlib1g-dev"]}


def test_what_setuptools_lists_for_tests(drafted):
    files = {
        "setup.py": "setup(tests_require=['mock'], extras_require={'a': ['a'], 'test': ['six']})",
        "setup.cfg": "[options.extras_require]\ntests =\n  hypothesis\n  flake8",
    }
    assert drafted(files)["packages"] == {"pip": ["hypothesis", "mock", "six"]}


def test_the_user_can_name_the_build_system(drafted):
    files = {"CMakeLists.txt": "find_package(PNG)", "meson.build": "dependency('zlib')"}
    data = drafted(files, system="meson")
    assert (data["project"], data["packages"]) == ({"system": "meson"}, {"apt": ["zlib1g-dev"]})


PACKAGE = {"pyproject.toml": "[project]\nname = 'sample'\nversion = '1'\n"}


def test_only_whole_names_are_taken_for_developers_tools(drafted):
    kept = ["blackjax", "bumps>=1", "buildbot", "toxiproxy", "ruffus", "mypy_extensions", "six"]
    tools = [
        "black==24.1",
        "Flake8_Bugbear",
        "bump2version",
        "sphinx-rtd-theme",
        "tox",
        "types-six",
    ]
    files = PACKAGE | {"requirements-test.txt": "\n".join(tools + kept)}
    assert drafted(files)["packages"]["pip"] == kept


def test_only_whole_names_of_a_pipelines_packages_are_left_out(tmp_path):
    install = "apt-get install cpp gcc-12 g++-13 clang-tidy cpputest cppzmq-dev tree libzstd-dev"
    files = {"Makefile": "", ".gitlab-ci.yml": f"test:\n  script: [{install}]\n"}
    index = SimpleNamespace(has_package=lambda name: True)
    text = draft(write_files(tmp_path, files), index=index).text
    assert yaml.safe_load(text)["packages"]["apt"] == ["cpputest", "cppzmq-dev", "libzstd-dev"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_requirements_file_is_read_as_powershell_saves_it(drafted, tmp_path, encoding):
    (tmp_path / "requirements-test.txt").write_bytes(
        "six\r\nattrs \\\r\n  >=20\r\n".encode(encoding)
    )
    assert drafted(PACKAGE)["packages"]["pip"] == ["six", "attrs   >=20"]
