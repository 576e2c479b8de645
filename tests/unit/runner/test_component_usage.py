"""What made-up records show of a library, a tool and Python."""

import pytest

from envgen.record.model import BuildRecord, Command, Load, Start
from envgen.runner.proof import usage
from envgen.runner.proof.copies import Signature, library_name

LIB = "/usr/lib/x86_64-linux-gnu"
SOURCE = "/work/source"
OWN = {
    "googletest": [
        "/usr/include/gtest/gtest.h",
        "/usr/include/gtest/internal/port.h",
        f"{LIB}/libgtest.a",
    ],
    "opencv": [
        "/usr/include/opencv4/opencv2/core/types.hpp",
        "/usr/include/opencv4/opencv2/core.hpp",
    ],
    "mpi": [
        f"{LIB}/openmpi/include/mpi.h",
        f"{LIB}/openmpi/include/config.h",
        f"{LIB}/libmpi.so.40",
    ],
    "blas": [
        "/usr/include/x86_64-linux-gnu/openblas-pthread/cblas.h",
        f"{LIB}/libopenblasp-r0.3.so",
    ],
    "pytorch": ["/opt/conda/include/torch/all.h", "/opt/conda/lib/libtorch_cpu.so"],
    "python": [
        "/opt/python/bin/python3.12",
        "/opt/python/include/python3.12/Python.h",
        "/opt/python/include/python3.12/object.h",
    ],
}
NAMES = {"googletest": ["libgtest-dev"], "mpi": ["openmpi"], "blas": ["openblas"]}
RIVALS = {"mpi": ["mpi", "mpich", "openmpi"], "blas": ["blas", "blis", "mkl", "openblas"]}
CBLAS, OPENBLAS = OWN["blas"]


def evidence(opened=(), loaded=(), started=None, step="build", **more):
    """A record of one command that opened some files, and of tests that loaded others."""
    command = Command(
        step=step,
        program="/usr/bin/gcc",
        name="cc",
        directory=SOURCE,
        arguments=["-I", "include", "-Istubs", "-I/usr/include/python3.11"],
        inputs=[path for path in opened if not path.startswith(("/usr", "/opt"))],
        **more,
    )
    starts = {
        name: [Start(*each) if isinstance(each, tuple) else Start(each, each) for each in programs]
        for name, programs in (started or {}).items()
    }
    loads = {name: [Load(each.program, "") for each in starts[name]] for name in starts}
    loads["test"] = [*loads.get("test", ()), *(Load(path, "") for path in loaded)]
    read = {step: [path for path in opened if path not in command.inputs]}
    return usage.Evidence(BuildRecord(commands=[command], read=read, loaded=loads, started=starts))


def state_of(axis, found):
    rivals = RIVALS.get(axis, ())
    signature = Signature(OWN[axis], [axis, *NAMES.get(axis, ())], rivals)
    return usage.of_library(found, OWN[axis], signature, has_rivals=bool(rivals)).state


@pytest.mark.parametrize(
    ("axis", "opened", "loaded", "state"),
    [
        ("googletest", OWN["googletest"], [], "used"),
        ("googletest", [f"{SOURCE}/internal/port.h"], [], "unused"),
        ("googletest", [f"{SOURCE}/build/_deps/x/include/gtest/gtest.h"], [], "contradicted"),
        ("googletest", ["/work/.envgen/prefix/lib/libgtest.a"], [], "contradicted"),
        ("googletest", [f"{SOURCE}/a/gtest/gtest.h", *OWN["googletest"]], [], "partly"),
        ("googletest", ["/usr/include/gtest/gtest.h", "/work/libgtest.a"], [], "contradicted"),
        ("opencv", [f"{SOURCE}/core/types.hpp"], [], "unused"),
        ("opencv", [f"{SOURCE}/cv/opencv2/core.hpp"], [], "contradicted"),
        ("mpi", [f"{SOURCE}/include/config.h", f"{SOURCE}/utils/mpi.h"], [], "unused"),
        ("mpi", [f"{SOURCE}/stubs/mpi.h"], [], "contradicted"),
        ("mpi", [f"{SOURCE}/stubs/mpi.h", *OWN["mpi"]], [], "used"),
        ("mpi", [f"{LIB}/libmpich.so.12"], [], "contradicted"),
        ("mpi", [f"{LIB}/libboost_mpi.so"], [], "unused"),
        ("blas", [CBLAS, f"{LIB}/blas/libblas.a"], [], "contradicted"),
        ("blas", ["/opt/conda/lib/libmkl_rt.so.2"], [], "contradicted"),
        ("blas", [f"{LIB}/blas/libblas.so.3.11"], [OPENBLAS], "partly"),
        ("blas", [OPENBLAS], [f"{LIB}/blas/libblas.so.3.11"], "contradicted"),
        ("blas", ["/opt/cuda/lib/libcublas.so.12", f"{LIB}/libmkldnn.so"], [], "unused"),
        ("blas", [], ["/opt/venv/numpy.libs/libopenblas-1f.so"], "unused"),
        ("pytorch", [], ["/opt/conda/lib/libtorch_cpu.so"], "used"),
        ("pytorch", [], ["/work/.envgen/venv/torch/lib/libtorch_cpu.so"], "contradicted"),
    ],
)
def test_a_library(axis, opened, loaded, state):
    assert state_of(axis, evidence(opened, loaded)) == state


@pytest.mark.parametrize("how", [{"probe": True}, {"failed": True}, {"step": "setup"}])
def test_a_probe_a_failure_and_a_dependency_contradict_nothing(how):
    assert state_of("googletest", evidence([f"{SOURCE}/gtest/gtest.h"], **how)) == "unused"


@pytest.mark.parametrize(
    ("started", "state"),
    [
        ({"configure": ["/opt/cmake/bin/cmake"]}, "used"),
        ({"build": ["/usr/bin/make"]}, "unused"),
        ({"configure": ["/usr/bin/cmake"], "build": ["/opt/cmake/bin/cmake"]}, "contradicted"),
        ({"configure": ["/opt/cmake/bin/cmake"], "test": ["/usr/bin/cmake"]}, "partly"),
    ],
)
def test_a_tool(started, state):
    found = usage.of_tool(evidence(started=started), ["/opt/cmake/bin/cmake"], "cmake")
    assert found.state == state


PYTHON, SYSTEM = OWN["python"][0], "/usr/bin/python3.11"


@pytest.mark.parametrize(
    ("opened", "started", "state"),
    [
        ([], {"test": [PYTHON], "build": [SYSTEM]}, "used"),
        ([], {"test": [(SYSTEM, "/usr/bin/meson")]}, "unused"),
        ([], {"configure": [PYTHON], "test": [(SYSTEM, "./run.py")]}, "contradicted"),
        ([], {"test": [PYTHON, SYSTEM]}, "partly"),
        (["/usr/include/python3.11/Python.h"], {"configure": [PYTHON]}, "contradicted"),
    ],
)
def test_python(opened, started, state):
    signature = Signature(OWN["python"], ["python"], ())
    found = usage.of_python(evidence(opened, started=started), OWN["python"], signature)
    assert found.state == state


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("libfftw3.so.3.6", "fftw"),
        ("libopenblasp-r0.3.21.so", "openblasp"),
        ("libopenblas-a1b2c3d4.so.0", "openblas"),
        ("libpython3.11.so.1.0", "python"),
        ("libprotobuf-c.so.1.0.0", "protobuf-c"),
    ],
)
def test_a_librarys_name_leaves_out_only_its_version(file, name):
    assert library_name(f"/usr/lib/{file}") == name
