"""Programs and wheels that are built with the glibc axis run on older systems."""

import pytest

from envgen.engine.containers import container
from support import envgen_json, write_files
from support.projects import lay_out, log_of, project_folder, result_of

folder = pytest.fixture(project_folder)

PACKAGE = {
    "pyproject.toml": """
        [build-system]
        requires = ["setuptools"]
        [project]
        name = "checksum"
        version = "1"
    """,
    "setup.py": """
        from setuptools import Extension, setup
        module = Extension("checksum", ["checksum.cpp"], libraries=["bz2", "stdc++"])
        setup(ext_modules=[module])
    """,
    "checksum.cpp": """
        #include <Python.h>
        #include <bzlib.h>
        #include <cmath>
        #include <filesystem>
        #include <thread>
        static PyObject *describe(PyObject *, PyObject *) {
          std::string text = std::filesystem::path("/a/b.c").stem();
          volatile double zero = 0;
          std::thread([&] { text += std::to_string(int(std::exp(zero))); }).join();
          return PyUnicode_FromString((text + BZ2_bzlibVersion()[0]).c_str());
        }
        static PyMethodDef methods[] = {{"describe", describe, METH_NOARGS}, {}};
        static PyModuleDef module = {PyModuleDef_HEAD_INIT, "checksum", nullptr, -1, methods};
        PyMODINIT_FUNC PyInit_checksum() { return PyModule_Create(&module); }
    """,
    "tests/test_checksum.py": """
        import checksum
        def test_the_repaired_wheel_is_installed():
            assert checksum.describe() == "b11"
            assert "checksum.libs/libbz2" in open("/proc/self/maps").read()
    """,
}


def test_a_wheel_earns_manylinux2014_and_imports_on_debian_11(folder, tmp_path, engine):
    matrix, packages = {"glibc": "2.17", "python": "3.9"}, {"conda": ["bzip2"]}
    lay_out(folder, PACKAGE, matrix=matrix, packages=packages, artifacts=["build/*.whl"])
    result = result_of(folder, status=None)
    assert result["status"] == "passed", log_of(result)
    (wheel,) = (folder / ".envgen/artifacts").rglob("*.whl")
    assert "manylinux2014_x86_64" in wheel.name

    old = write_files(tmp_path / "old", {"envgen.yaml": "matrix: {base: debian:11, python: 3.9}"})
    (image,) = envgen_json("build", cwd=old)["images"]
    script = (
        "python3 -m zipfile -e /wheel . && python3 -c 'from checksum import *; print(describe())'"
    )
    with container(engine, image["image"], binds=[f"{wheel}:/wheel:ro"]) as box:
        assert box.run(["sh", "-c", f"cd /tmp && {script}"]) == (0, "b11\n")


def test_a_free_threaded_python_builds_and_tests_a_wheel(folder):
    files = {
        **PACKAGE,
        "tests/test_checksum.py": """
            import checksum
            def test_its_abi():
                assert "cpython-313t" in checksum.__file__ and checksum.describe() == "b11"
        """,
    }
    lay_out(
        folder, files, matrix={"python": "3.13t", "glibc": "2.28"}, packages={"conda": ["bzip2"]}
    )
    result = result_of(folder, status=None)
    assert result["status"] == "passed", log_of(result)
