"""The build used the library, the Python and the CMake that the matrix gives, and no other copy."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from support import envgen, write_files
from support.projects import project_folder

folder = pytest.fixture(project_folder)

FILES = {
    "plain.c": "int main(void) { return 0; }\n",
    "fft.c": "#include <fftw3.h>\nint main(void) { fftw_free(fftw_malloc(8)); return 0; }\n",
    "own/fftw3.h": "#include <stdlib.h>\n#define fftw_malloc malloc\n#define fftw_free free\n",
    "wrapped.c": '#include "utils/fftw3.h"\nint main(void) { return 0; }\n',
    "utils/fftw3.h": "#ifdef WITH_FFTW\n#include <fftw3.h>\n#endif\n",
    "dot.c": """
        #include <cblas.h>
        int main(void) { double x = 2; return cblas_ddot(1, &x, 1, &x, 1) != 4; }
    """,
    "unit.cc": "#include <gtest/gtest.h>\nTEST(A, B) {}\n",
    "one.cc": "#include <gtest/gtest.h>\nint main() {}\n",
    "third_party/googletest/include/gtest/gtest.h": "#pragma once\n",
    "module.c": "#include <Python.h>\nint main(void) { return 0; }\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\n",
}
REFERENCE = "/usr/lib/x86_64-linux-gnu/blas"
VENDORED = "c++ -Ithird_party/googletest/include one.cc"


def outcomes(folder, matrix, scenarios, **more):
    """Run each scenario's steps as a variant, so that all share one image."""
    variants = {name: {"project": steps} for name, steps in scenarios.items()}
    document = {
        "name": "p",
        "matrix": matrix,
        "variants": {"scenario": variants},
        "project": {"system": "none", "test": "./a.out"},
        **more,
    }
    write_files(folder, FILES | {"envgen.yaml": json.dumps(document)})
    done = envgen("test", "--json", cwd=folder, status=None)
    results = json.loads(done.stdout)["results"]
    return {result["toolchain"]["scenario"]: result for result in results}


def check(results, expected):
    for name, (axis, state) in expected.items():
        result = results[name]
        states = {use["axis"]: use["state"] for use in result["axes"]}
        status = "failed" if state == "contradicted" else "passed"
        assert (name, states.get(axis), result["status"]) == (name, state, status), result


def test_apts_libraries(folder):
    builds = {
        "none": ("cc plain.c", "fftw", "unused"),
        "fftw": ("cc fft.c -lfftw3", "fftw", "used"),
        "carried": ("cc -Iown fft.c", "fftw", "contradicted"),
        "linked": (
            "mkdir l; ln -s /usr/include/fftw3.h l; cc -Il -c fft.c; cc plain.c",
            "fftw",
            "used",
        ),
        "wrapper": ("cc -I. wrapped.c", "fftw", "unused"),
        "openblas": ("cc dot.c -lblas", "blas", "used"),
        "reference": (f"cc dot.c {REFERENCE}/libblas.a", "blas", "contradicted"),
        "swapped": (f"cc dot.c -lblas -Wl,-rpath,{REFERENCE}", "blas", "contradicted"),
        "gtest": ("c++ unit.cc -lgtest_main -lgtest -pthread", "googletest", "used"),
        "vendored": (VENDORED, "googletest", "contradicted"),
        "both": (f"c++ -c unit.cc; {VENDORED}", "googletest", "partly"),
    }
    results = outcomes(
        folder,
        {"fftw": "any", "blas": "openblas", "googletest": "any"},
        {name: {"build": each[0]} for name, each in builds.items()},
        packages={"apt": ["libblas-dev"]},
    )
    check(results, {name: each[1:] for name, each in builds.items()})
    assert "fftw unused" in results["none"]["tested"]
    finding = results["vendored"]["findings"][0]
    assert "third_party/googletest/include/gtest/gtest.h" in finding["evidence"]


def test_condas_cmake_and_python_beside_the_systems(folder):
    configure = {"build": "cmake --build b", "test": "true"}
    include = "$(python -c 'import sysconfig; print(sysconfig.get_path(\"include\"))')"
    scenarios = {
        "cmake": ({"configure": "cmake -B b", **configure}, "cmake", "used"),
        "usr-cmake": ({"configure": "/usr/bin/cmake -B b", **configure}, "cmake", "contradicted"),
        "python": ({"test": "python -c pass"}, "python", "used"),
        "headers": ({"build": f"cc -I{include} module.c"}, "python", "used"),
        "usr-python": ({"test": "/usr/bin/python3 -c pass"}, "python", "contradicted"),
        "usr-headers": (
            {"build": "cc -I/usr/include/python3.11 module.c"},
            "python",
            "contradicted",
        ),
        "meson": ({"test": "meson --version | grep ."}, "python", "unused"),
    }
    results = outcomes(
        folder,
        {"cmake": "3.31", "python": "3.12"},
        {name: each[0] for name, each in scenarios.items()},
        packages={"apt": ["cmake", "meson", "libpython3.11-dev"]},
    )
    check(results, {name: each[1:] for name, each in scenarios.items()})


def test_a_component_of_the_users_that_is_built_from_source(folder):
    write_files(folder / "greet", {"greet.h": "#define GREETING 1\n"})
    archive = Path(shutil.make_archive(folder / "greet", "gztar", folder, "greet"))
    sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
    source = {
        "versions": {"1.0": {"url": archive.as_uri(), "sha256": sha256}},
        "setup": ["cp -p greet.h /usr/local/include"],
    }
    component = {"summary": "Greets", "providers": {"source": source}, "check": "true"}
    files = {"greet.yaml": json.dumps(component), "hi.c": "#include <greet.h>\nint main() {}\n"}
    write_files(folder, files)
    scenarios = {"installed": {"build": "cc hi.c"}, "carried": {"build": "cc -Igreet hi.c"}}
    results = outcomes(folder, {"greet": "1.0"}, scenarios, components=["greet.yaml"])
    check(results, {"installed": ("greet", "used"), "carried": ("greet", "contradicted")})


def test_a_targets_library(folder):
    scenarios = {"sysroot": {"build": "cc fft.c -lfftw3"}, "carried": {"build": "cc -Iown fft.c"}}
    results = outcomes(folder, {"target": "aarch64", "fftw": "any"}, scenarios)
    check(results, {"sysroot": ("fftw", "used"), "carried": ("fftw", "contradicted")})


def test_condas_library_and_a_pin_that_a_step_may_not_replace(folder):
    scenarios = {
        "conda": {"build": "cc fft.c -lfftw3"},
        "carried": {"build": "cc -Iown fft.c"},
        "pip": {"setup": "pip install msgpack==1.1.0", "test": "true"},
    }
    results = outcomes(
        folder,
        {"fftw": "any@conda", "python": "3.11"},
        scenarios,
        packages={"conda": ["msgpack-python=1.0.5"]},
        ignore_rules=["one-provider"],
    )
    check(results, {"conda": ("fftw", "used"), "carried": ("fftw", "contradicted")})
    assert results["pip"]["step"] == "setup"
    assert "(constraint) msgpack==1.0.5" in (folder / ".envgen/logs/p-pip.log").read_text()
