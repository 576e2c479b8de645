import json
from types import SimpleNamespace

import pytest
import yaml

from envgen import matrix
from envgen.diagnosis import System
from envgen.scaffold import draft
from support import envgen, write_files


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


@pytest.mark.parametrize(
    ("wanted", "python"), [(">=3.8", "any"), (">=3.8,<3.11", "3.10"), (">=3.12", "3.12")]
)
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
    data = drafted({"MODULE.bazel": "", ".bazelversion": "6.5.0\n"})
    assert data["matrix"]["bazel"].partition(".")[0] == "6"


@pytest.mark.parametrize(
    ("files", "axis", "value"),
    [
        ({"MODULE.bazel": "", ".bazelversion": "8.4.2"}, "bazel", "8.7"),
        ({"MODULE.bazel": "", ".bazelversion": "30.1.0"}, "bazel", "30"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.30,<4"'}, "python", "3.30"),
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
    assert drafted({"Makefile": "", "debian/control": control}) == {
        "matrix": {"protobuf": "any"},
        "packages": {"apt": ["libglimmer-dev", "libcap-dev", "jq", "libcurl4-openssl-dev"]},
    }


def test_the_command_names_what_it_cannot_map_and_overwrites_nothing(tmp_path):
    assert "CMakeLists.txt" in envgen("init", cwd=tmp_path, status=2).stderr
    write_files(tmp_path, {"CMakeLists.txt": "", "conanfile.txt": "[requires]\nGlimmer/1"})
    assert "asks for Glimmer" in envgen("init", "--offline", cwd=tmp_path).stderr
    (tmp_path / "envgen.yaml").write_text("mine")
    assert "--force" in envgen("init", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "envgen.yaml").read_text() == "mine"
    envgen("init", tmp_path, "--force", "--offline")
    assert "TO DO: conanfile.txt asks for Glimmer" in (tmp_path / "envgen.yaml").read_text()


ON_WINDOWS = {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}


def test_a_preset_that_builds_the_tests_with_no_tools_of_its_own(drafted):
    tests = {"name": "tests", "hidden": True, "cacheVariables": {"P_TESTS": {"value": "ON"}}}
    presets = [
        {"name": "default"},
        {"name": "a", "inherits": "tests", "toolchainFile": "arm.cmake"},
        {"name": "b", "inherits": ["tests"], "condition": ON_WINDOWS},
        {"name": "dev", "inherits": "tests", "description": "Not for Windows"},
    ]
    files = {
        "CMakeLists.txt": "",
        "CMakePresets.json": json.dumps(
            {"version": 8, "include": ["base.json"], "configurePresets": presets}
        ),
        "base.json": json.dumps({"configurePresets": [tests]}),
    }
    assert drafted(files) == {
        "matrix": {"cmake": "3.31"},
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


def test_the_packages_that_every_build_installs_and_the_base_has(drafted):
    class Index(System):
        def has_package(self, name):
            return name != "libglimmer-dev"

    pipeline = """
        portability:
          parallel: {matrix: [{EXTRA: [libpng-dev, libxml2-dev]}]}
          script:
            - apt-get -o Acquire::Retries=3 install -y libjansson-dev socat libglimmer-dev $EXTRA
            - make
        r: {script: [apt-get install libgit2-dev, Rscript check.R]}
    """
    assert drafted({"Makefile": "", ".gitlab-ci.yml": pipeline}, index=Index()) == {
        "matrix": {},
        "packages": {"apt": ["libjansson-dev", "socat"]},
    }


@pytest.mark.parametrize("text", ["[", "[1]", '{"dependencies": 3, "configurePresets": [1, {}]}'])
def test_broken_side_files_do_not_stop_it(drafted, text):
    names = ("vcpkg.json", "CMakePresets.json", ".gitlab-ci.yml", "conanfile.txt")
    assert drafted({"CMakeLists.txt": "", **dict.fromkeys(names, text)}) == {"matrix": {}}


@pytest.mark.parametrize("file", ["CMakeLists.txt", "Makefile"])
def test_build_files_below_the_root(drafted, file):
    assert drafted({f"src/{file}": "", f"docs/{file}": ""})["project"] == {"directory": "src"}


def test_what_setuptools_lists_for_tests(drafted):
    files = {
        "setup.py": "setup(tests_require=['mock'], extras_require={'a': ['a'], 'test': ['six']})",
        "setup.cfg": "[options.extras_require]\ntests =\n  hypothesis\n  flake8",
    }
    assert drafted(files)["packages"] == {"pip": ["hypothesis", "mock", "six"]}


def test_the_user_can_name_the_build_system(drafted):
    data = drafted({"CMakeLists.txt": "", "meson.build": ""}, system="meson")
    assert data["project"] == {"system": "meson"}


PACKAGE = {"pyproject.toml": "[project]\nname = 'sample'\nversion = '1'\n"}


def test_pytests_plugins_in_an_extra_of_another_name(drafted):
    extras = "[project.optional-dependencies]\ndev = ['pytest-xdist', 'jupyter']\n"
    files = {"pyproject.toml": PACKAGE["pyproject.toml"] + extras}
    assert drafted(files)["packages"] == {"pip": ["pytest-xdist"]}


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
    files = {"Makefile": "", ".gitlab-ci.yml": f"test:\n  script: [{install}, make]\n"}
    index = SimpleNamespace(has_package=lambda name: True)
    text = draft(write_files(tmp_path, files), index=index).text
    assert yaml.safe_load(text)["packages"]["apt"] == ["cpputest", "cppzmq-dev", "libzstd-dev"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_requirements_file_is_read_as_powershell_saves_it(drafted, tmp_path, encoding):
    (tmp_path / "requirements-test.txt").write_bytes(
        "six\r\nattrs \\\r\n  >=20\r\n".encode(encoding)
    )
    assert drafted(PACKAGE)["packages"]["pip"] == ["six", "attrs   >=20"]


def test_requirements_keep_their_indexes_and_urls(drafted):
    text = """
        --index-url https://main.invalid/simple
        --extra-index-url https://extra.invalid/cu117
        kernels==2.0
        -e git+https://git.invalid/oracle.git@v1#egg=oracle
    """
    assert drafted(PACKAGE | {"requirements.txt": text})["packages"] == {
        "pip": ["kernels==2.0", "oracle @ git+https://git.invalid/oracle.git@v1#egg=oracle"],
        "pip_indexes": ["https://extra.invalid/cu117", "https://main.invalid/simple"],
    }


def test_a_password_stays_in_its_requirements_file(drafted):
    text = "--extra-index-url https://me:s3cret@extra.invalid/simple\nkernels"
    data = drafted(PACKAGE | {"requirements.txt": text})
    assert data["packages"] == {"pip": ["-r requirements.txt"]}


@pytest.mark.parametrize(("group", "wanted"), [("", True), ('test = ["six"]', False)])
def test_the_dev_group_counts_when_there_is_none_for_tests(tmp_path, group, wanted):
    pyproject = f"""
        [project]
        name = "sample"
        [dependency-groups]
        dev = ["oracle[fast]", "kernels", "ruff"]
        {group}
        [tool.uv.sources]
        oracle = {{git = "https://git.invalid/oracle", tag = "v1"}}
        kernels = [{{index = "mac", marker = "sys_platform == 'darwin'"}}, {{index = "own"}}]
        [tool.uv]
        index = [
          {{name = "own", url = "https://own.invalid/simple", explicit = true}},
          {{name = "mac", url = "https://mac.invalid/simple", explicit = true}},
        ]
    """
    write_files(tmp_path, {"pyproject.toml": pyproject, "envgen.yaml": "matrix: {python: any}"})
    asked = matrix.load(tmp_path / "envgen.yaml").environments[0].recipe.packages
    assert asked.pip_urls == ("oracle @ git+https://git.invalid/oracle@v1",) * wanted
    assert asked.pip_indexes == ("https://own.invalid/simple",) * wanted
    assert "ruff" not in asked.pip


def test_a_conda_file_is_used_or_else_named(drafted, tmp_path):
    files = {"CMakeLists.txt": "", "environment.yml": "dependencies: [xtl=0.8.0]"}
    assert drafted(files)["packages"] == {"conda": ["environment.yml"]}
    private = {"environment.yml": "channels: [acme]\ndependencies: [xtl]"}
    assert "packages" not in drafted(private)
    (note,) = draft(tmp_path).notes
    assert "environment.yml is not used" in note and "'acme'" in note
    assert str(tmp_path) not in note


def presets_of(version, *presets, **more):
    return json.dumps({"version": version, "configurePresets": presets, **more})


def test_presets_are_read_with_their_macros_and_conditions(drafted):
    parent = {
        "name": "all",
        "hidden": True,
        "environment": {"TESTS": "ON"},
        "cacheVariables": {"BUILD_LIB_TESTS": "$env{TESTS}"},
    }
    own = {"name": "b", "inherits": "all", "condition": {"type": "not", "condition": ON_WINDOWS}}
    files = {
        "CMakeLists.txt": "",
        "CMakePresets.json": presets_of(
            9,
            {"name": "a", "inherits": "all", "condition": ON_WINDOWS},
            own,
            include=["${sourceDir}/dev/${hostSystemName}.json"],
        ),
        "dev/Linux.json": presets_of(12, parent),
    }
    assert drafted(files) == {"matrix": {"cmake": "4.4"}, "project": {"preset": "b"}}


def test_a_cmake_that_cannot_read_the_presets_gets_a_warning(tmp_path):
    files = {
        "CMakeLists.txt": "",
        "CMakePresets.json": presets_of(6, {"name": "a"}),
        "envgen.yaml": "matrix: {base: [ubuntu:22.04, debian:12]}\nproject: {preset: a}",
    }
    old, new = matrix.load(write_files(tmp_path, files) / "envgen.yaml").environments
    assert "CMake 3.22.1 cannot read CMakePresets.json, which needs 3.25" in old.warnings[0]
    assert not new.warnings


def test_what_a_rule_would_reject_is_left_out(drafted, tmp_path):
    files = {
        "pyproject.toml": '[project]\nname = "a"\nrequires-python = ">=3.8"',
        "requirements.txt": "--find-links https://me:s3cret@own.invalid/\nkernels",
    }
    assert drafted(files) == {"matrix": {"python": "any"}}
    assert "The pip list (requirements.txt) is left out" in draft(tmp_path).notes[0]
    assert "s3cret" not in draft(tmp_path).text


@pytest.mark.parametrize(("numpy", "pybind11"), [("numpy", "2.13"), ("numpy<2", "any")])
def test_pybind11_fits_numpy(drafted, numpy, pybind11):
    files = PACKAGE | {"debian/control": "Build-Depends: pybind11-dev", "requirements.txt": numpy}
    assert drafted(files)["matrix"]["pybind11"] == pybind11


@pytest.mark.parametrize(
    ("arguments", "reason"), [(["--offline"], "runs none of"), ([], "No container engine answers")]
)
def test_it_says_when_the_build_system_was_not_asked(tmp_path, arguments, reason):
    write_files(tmp_path, {"cpp/CMakeLists.txt": ""})
    absent = {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    said = envgen("init", *arguments, cwd=tmp_path, env=absent).stderr
    assert reason in said and "was not asked" in said
    assert "directory: cpp" in (tmp_path / "envgen.yaml").read_text()


@pytest.mark.parametrize(("test", "system"), [("test_op.py", "python"), ("op.cpp", "cmake")])
def test_an_extension_is_built_by_python_unless_cmake_has_tests(tmp_path, test, system):
    files = {
        "CMakeLists.txt": "project(op CXX)",
        "setup.py": "setup(name='op', ext_modules=[Extension('op', ['op.cpp'])])",
        "op.cpp": "",
        f"test/{test}": "",
    }
    made = draft(write_files(tmp_path, files))
    assert made.system == system
    assert ("system: python" in made.text) == (system == "python")


@pytest.mark.parametrize(
    ("others", "directory"),
    [(["src/a.c", "src/b.c"], "build/linux"), (["python/b.c", "tests/a.c"], "python")],
)
def test_build_files_apart_from_the_sources_stand_for_those_sources(drafted, others, directory):
    files = ["build/linux/Makefile", "python/Makefile", "python/a.c", *others]
    assert drafted(dict.fromkeys(files, ""))["project"] == {"directory": directory}


def test_a_submodules_sources_do_not_make_its_directory_the_largest(tmp_path):
    files = ["core/Makefile", "core/a.c", "core/b.c", "glue/Makefile", "glue/a.c", "glue/lib/.git"]
    files += [f"glue/lib/{name}.c" for name in "abc"]
    assert "directory: core" in draft(write_files(tmp_path, dict.fromkeys(files, ""))).text


@pytest.mark.parametrize(("native", "system"), [("Makefile", "make"), ("CMakeLists.txt", "cmake")])
def test_tests_in_c_favour_the_librarys_build_over_its_package(tmp_path, native, system):
    files = {native: "pybind11_add_module(p p.c)", "setup.py": "", "tests/t001.c": ""}
    assert draft(write_files(tmp_path, files)).system == system
