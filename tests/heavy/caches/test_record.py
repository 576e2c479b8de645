"""The build record, under other compilers, loaders, sandboxes and engines."""

import json
import shutil

import pytest

from envgen.record import reading
from support import ROOT, envgen, write_files
from support.projects import project_folder
from support.records import READ, built_and_loaded, compilation_of, record_of
from support.users import new_user

folder = pytest.fixture(project_folder)

SOURCES = {
    "main.c": """
        #include <dlfcn.h>
        int main(void) { return !dlopen("./plugin.so", RTLD_NOW); }
    """,
    "plugin.c": "int twice(int number) { return 2 * number; }\n",
}
MAKE = SOURCES | {
    "Makefile": (
        "all: main.o\n"
        "\t$(CC) main.o -o main -ldl\n"
        "\t$(CC) -shared -fPIC plugin.c -o plugin.so\n"
        "check:\n"
        "\tenv -i ./main >said 2>&1\n"
        "\t! grep . said\n"
    )
}


@pytest.mark.parametrize(
    "matrix",
    [
        {"compiler": "gcc-12", "sanitizer": "address+undefined"},
        {"compiler": "gcc-12", "sanitizer": "thread"},
        {"compiler": "clang-14", "sanitizer": "address"},
        {"compiler": "clang-14", "sanitizer": "thread"},
        {"compiler": "gcc-12", "target": "s390x"},
        {"compiler": "gcc-12", "target": "i686"},
        {"compiler": "clang-14", "target": "aarch64", "cpu": "armv8.2-a"},
        {"compiler": "gcc-13"},
        {"compiler": "clang-18", "glibc": "2.28"},
        {"base": "debian:11"},
        {"base": "debian:13", "target": "aarch64"},
    ],
    ids=lambda matrix: "-".join(matrix.values()),
)
def test_a_toolchain_is_watched_and_cached(folder, matrix):
    write_files(folder, MAKE | {"envgen.yaml": json.dumps({"matrix": matrix})})
    for cache in ("miss", "hit"):
        envgen("test", "--no-cache", cwd=folder)
        record = record_of(folder)
        command = compilation_of(record, "main.c")
        assert (command.cache, command.program in record.own_compilers) == (cache, True)
        assert built_and_loaded(record) == {"main", "plugin.so"}


def test_a_32_bit_program_runs_without_a_word_from_the_loader(folder):
    matrix = "matrix: {compiler: gcc-12}\npackages: {apt: [gcc-multilib]}\nenv: {CC: gcc -m32}\n"
    write_files(folder, MAKE | {"envgen.yaml": matrix})
    envgen("test", cwd=folder)
    assert built_and_loaded(record_of(folder)) == {"main", "plugin.so"}


BAZEL = {
    "envgen.yaml": "matrix: {compiler: gcc-12, bazel: 6}\nproject: {network: false}\n",
    "WORKSPACE": 'local_repository(name = "rules_cc", path = "builtin_rules")\n',
    "BUILD": 'cc_test(name = "twice", srcs = ["twice.cc", "twice.h"])\n',
    "twice.h": "inline int twice(int number) { return 2 * number; }\n",
    "twice.cc": '#include "twice.h"\nint main() { return twice(0); }\n',
}


def test_bazel_is_watched_and_cached(folder):
    shutil.copytree(ROOT / "examples/bitpack/builtin_rules", folder / "builtin_rules")
    write_files(folder, BAZEL)
    for cache in ("miss", "hit"):
        envgen("test", "--no-cache", cwd=folder)
        record = record_of(folder)
        command = compilation_of(record, "twice.cc")
        assert (command.cache, command.sources) == (cache, ["/work/source/twice.cc"])
        assert "/work/source/twice.h" in command.inputs
        assert built_and_loaded(record) == {"twice"}


def test_a_module_from_an_isolated_build_is_known_once_installed(folder):
    files = {
        "envgen.yaml": "matrix: {compiler: gcc-12}\n",
        "pyproject.toml": """
            [build-system]
            requires = ["setuptools"]
            [project]
            name = "fast"
            version = "1"
        """,
        "setup.py": """
            from setuptools import Extension, setup
            setup(ext_modules=[Extension("fast", ["fast.c"])], py_modules=[])
        """,
        "fast.c": """
            #include <Python.h>
            static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
            PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
        """,
        "tests/test_fast.py": "def test_it():\n    import fast\n",
    }
    envgen("test", cwd=write_files(folder, files))
    (module,) = built_and_loaded(record_of(folder))
    assert module.startswith("fast.cpython")


def test_rootless_podman_is_watched():
    with new_user(MAKE | {"envgen.yaml": "matrix: {compiler: gcc-12}\n"}) as user:
        user.envgen("test")
        record = reading.parse(user.envgen(*READ).stdout)
    assert built_and_loaded(record) == {"main", "plugin.so"}
