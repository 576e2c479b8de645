"""Failures in a project's own words, which only the files that it looked for can explain."""

import pytest

from support import write_files
from support.projects import fixed, lay_out, project_folder

folder = pytest.fixture(project_folder)

MAIN = {"a.c": "int main(void) { return 0; }\n"}
RULES = "a: a.c\ncheck: a\n\t./a\n"


@pytest.mark.parametrize(
    ("check", "package"),
    [
        ("$(wildcard /usr/include/argon2.h)", "libargon2-dev"),
        ("$(shell command -v ragel)", "ragel"),
        ("$(shell env gperf --version 2>/dev/null)", "gperf"),
        ("$(shell pkg-config --silence-errors --libs libargon2)", "libargon2-dev"),
        ("$(shell cc -E -include argon2.h a.c >/dev/null 2>&1 && echo yes)", "libargon2-dev"),
    ],
)
def test_the_last_thing_that_a_build_looked_for_is_added(folder, check, package):
    makefile = f"ifeq ({check},)\n$(error Read the manual)\nendif\n{RULES}"
    result, data = fixed(write_files(folder, MAIN | {"Makefile": makefile}))
    assert (result["status"], data["packages"]) == ("passed", {"apt": [package]})


def test_what_the_error_names_comes_before_a_later_lookup(folder):
    makefile = (
        "FOUND := $(shell command -v ragel)\nOPTIONAL := $(shell command -v gperf)\n"
        f"ifeq ($(FOUND),)\n$(error We cannot go on without Ragel)\nendif\n{RULES}"
    )
    _, data = fixed(write_files(folder, MAIN | {"Makefile": makefile}))
    assert data["packages"] == {"apt": ["ragel"]}


def test_a_librarys_name_that_is_no_files_leaves_the_last_lookup(folder):
    makefile = (
        "ifeq ($(wildcard /usr/include/argon2.h),)\n"
        f"$(error Cannot find PasswordHasher)\nendif\n{RULES}"
    )
    _, data = fixed(write_files(folder, MAIN | {"Makefile": makefile}))
    assert data["packages"] == {"apt": ["libargon2-dev"]}


def test_a_package_that_changes_nothing_is_taken_back(folder):
    makefile = f"OPTIONAL := $(shell command -v gperf)\n$(error It is Tuesday)\n{RULES}"
    result, data = fixed(write_files(folder, MAIN | {"Makefile": makefile}), status=1)
    assert result["status"] == "failed" and "packages" not in data


def test_a_directory_for_outputs_that_the_checkout_lacks_is_made(folder):
    makefile = "a: obj/a.o\n\tcc -o a obj/a.o\nobj/a.o:\n\tcc -c a.c -o $@\ncheck: a\n\t./a\n"
    result, data = fixed(write_files(folder, MAIN | {"Makefile": makefile}))
    assert (result["status"], data["project"]) == ("passed", {"setup": "mkdir -p -- obj"})


def test_a_plugin_that_the_build_made_is_put_on_the_loaders_path(folder):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nenable_testing()\n"
        "add_subdirectory(plugins)\nadd_executable(a a.c)\nadd_test(a a)\n",
        "plugins/CMakeLists.txt": "add_library(extra SHARED extra.c)\n"
        "set_target_properties(extra PROPERTIES VERSION 1.2 SOVERSION 1)\n",
        "plugins/extra.c": "int extra;\n",
        "a.c": '#include <dlfcn.h>\nint main(void) { return !dlopen("libextra.so", RTLD_NOW); }\n',
    }
    result, data = fixed(write_files(folder, files))
    assert result["status"] == "passed"
    assert data["env"] == {"LD_LIBRARY_PATH": "/work/source/build/plugins"}


def test_a_scripts_interpreter_and_a_program_that_an_early_test_runs(folder):
    files = {
        "Makefile": "a: a.c\ncheck: a\n\t./check.sh\n",
        "check.sh": "#!/bin/zsh\nsh -c 'bunzip2 --help' || failed=1\n./a\n"
        "sh -c 'command -v gperf'\necho The end\nexit ${failed:-0}\n",
    }
    (write_files(folder, MAIN | files) / "check.sh").chmod(0o755)
    result, data = fixed(folder)
    assert (result["status"], data["packages"]) == ("passed", {"apt": ["zsh", "bzip2"]})


@pytest.mark.parametrize(("fault", "status"), [("", 0), ("&& false", 1)])
def test_an_optional_library_stays_only_if_a_failing_test_needs_it(folder, fault, status):
    script = f"""
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        find_package(ZLIB)
        enable_testing()
        add_test(NAME packs COMMAND sh -c "test ${{ZLIB_FOUND}} = TRUE {fault}")
    """
    lay_out(folder, {"CMakeLists.txt": script}, matrix={"compiler": "gcc-12"})
    assert fixed(folder, status)[1].get("packages") == (None if status else {"apt": ["zlib1g-dev"]})


def test_a_program_that_the_build_carried_on_without(folder):
    files = {
        "Makefile": "a: a.c\n\txxd -i Makefile | cat >b.h\n\t$(CC) a.c -o a\ncheck: a\n\t./a\n",
        "a.c": '#include "b.h"\nint main(void) { return !Makefile_len; }\n',
    }
    lay_out(folder, files)
    assert fixed(folder)[1]["packages"] == {"apt": ["xxd"]}


def test_a_build_by_ninja_is_run_again_too(folder):
    script = """
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        add_custom_target(table ALL bash ${CMAKE_SOURCE_DIR}/table.sh)
    """
    table = "command -v gperf >/dev/null || { echo Read the manual; exit 1; }\n"
    lay_out(folder, {"CMakeLists.txt": script, "table.sh": table})
    assert fixed(folder)[1]["packages"] == {"apt": ["gperf"]}
    assert "The build step looks for gperf, which" in (folder / "envgen.yaml").read_text()


def test_a_python_module_that_a_probe_misses_in_silence(folder):
    makefile = (
        "ifeq ($(shell python3 -c 'import toml; print(1)' 2>/dev/null),)\n"
        f"$(error The tables are written with toml)\nendif\n{RULES}"
    )
    lay_out(folder, MAIN | {"Makefile": makefile}, matrix={"python": "any"})
    assert fixed(folder)[1]["packages"] == {"pip": ["toml"]}


def test_a_projects_own_sitecustomize_still_runs_while_its_imports_are_watched(folder):
    files = {
        "site/sitecustomize.py": "import sys\nsys.wanted = 'toml'\n",
        "probe.py": "import sys\n__import__(sys.wanted)\nprint(1)\n",
        "Makefile": "ifeq ($(shell python3 probe.py 2>/dev/null),)\n"
        f"$(error Read the manual)\nendif\n{RULES}",
    }
    env = {"PYTHONPATH": "/work/source/site"}
    lay_out(folder, MAIN | files, matrix={"python": "any"}, env=env)
    assert fixed(folder)[1]["packages"] == {"pip": ["toml"]}


@pytest.mark.parametrize("cuda", ["none", "12.4"])
def test_a_python_module_that_a_package_only_asks_about(folder, cuda):
    script = """
        import importlib.util, setuptools
        if not importlib.util.find_spec("toml"):
            raise SystemExit("Read the manual")
        setuptools.setup(name="p", py_modules=[])
    """
    lay_out(folder, {"setup.py": script}, matrix={"python": "any", "cuda": cuda})
    assert fixed(folder)[1]["packages"] == {"pip": ["toml"]}


def test_a_program_that_configure_did_without_and_the_build_asks_for(folder):
    script = "AC_INIT([p],[1])\nAC_CHECK_PROGS([A],[gperf])\nAC_CHECK_PROGS([B],[ragel])\n"
    files = {
        "configure.ac": script + "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.in": "all:\n\t@test '@A@' || { echo 'Error: we need GPerf.'; exit 1; }\n",
    }
    assert fixed(lay_out(folder, files))[1]["packages"] == {"apt": ["gperf"]}


def test_a_routine_of_lapack_that_nothing_looked_for(folder):
    source = "void dgesv_(void);\nint main(int n, char **_) { if (n > 9) dgesv_(); return 0; }\n"
    makefile = "a: a.c\n\t$(CC) a.c -o a $(LDLIBS)\ncheck: a\n\t./a\n"
    result, data = fixed(lay_out(folder, {"a.c": source, "Makefile": makefile}))
    assert (result["status"], data["matrix"]["blas"]) == ("passed", "openblas")


def test_a_header_that_wraps_a_librarys_of_the_same_name(folder):
    files = {
        "hash/argon2.h": "#include <argon2.h>\n",
        "a.c": '#include "hash/argon2.h"\n' + MAIN["a.c"],
        "Makefile": RULES,
    }
    assert fixed(lay_out(folder, files))[1]["packages"] == {"apt": ["libargon2-dev"]}


def test_an_option_stays_on_where_the_projects_error_is_about_something_else(folder):
    script = """
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        option(DISPATCH "" ON)
        if(DISPATCH)
          find_package(BundledProbe QUIET)
        endif()
        execute_process(COMMAND python3 -c "import toml" RESULT_VARIABLE absent ERROR_QUIET)
        if(absent)
          message(FATAL_ERROR "The tables are written with toml")
        endif()
    """
    _, data = fixed(lay_out(folder, {"CMakeLists.txt": script}, matrix={"python": "any"}))
    assert data["packages"] == {"pip": ["toml"]} and "project" not in data


@pytest.mark.parametrize(("output", "status"), [("table.h", 0), ("other.h", 1)])
def test_the_modules_of_a_generator_whose_failure_configuring_ignores(folder, output, status):
    script = """
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        execute_process(COMMAND python3 table.py WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
        add_executable(a a.c)
        enable_testing()
        add_test(a a)
    """
    files = {
        "CMakeLists.txt": script,
        "table.py": f"import toml\nimport six\nopen('{output}', 'w')\n",
        "a.c": '#include "table.h"\n' + MAIN["a.c"],
    }
    _, data = fixed(lay_out(folder, files, matrix={"python": "any"}), status)
    assert data.get("packages") == (None if status else {"pip": ["toml", "six"]})
    assert "harmless" not in (folder / "envgen.yaml").read_text()


def test_a_requirement_that_only_the_build_backend_knows(folder):
    files = {
        "setup.py": "import setuptools\nleast = '0.10'\n"
        "setuptools.setup(name='p', py_modules=[], install_requires=[f'toml>={least}'])\n",
        "tests/test_p.py": "from importlib import metadata\n"
        "def test_p():\n    assert 'toml' in [each.name for each in metadata.distributions()]\n",
    }
    _, data = fixed(lay_out(folder, files, matrix={"python": "any"}))
    assert data["packages"] == {"pip": ["toml>=0.10"]}
