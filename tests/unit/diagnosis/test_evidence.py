"""Causes and remedies are checked against what is known of the environment."""

import pytest

from envgen.diagnosis import System, diagnose, speaks_of_missing_gpu
from envgen.diagnosis.lookups import missing_thing
from envgen.model import Finding

BLANK = Finding(cause="", evidence="", fix="")
NOT_FOUND = (
    "CMake Error: The following variables are used in this project, but they are set to NOTFOUND.\n"
    "Please set them or make sure they are set and tested correctly in the CMake files:\n"
)
CUDA = {"cuda": "12.4"}


def system_with(**attributes):
    system = System()
    vars(system).update(attributes)
    return system


@pytest.fixture
def first(tmp_path):
    def of(text, **attributes):
        (tmp_path / "log").write_text(text)
        return diagnose(tmp_path / "log", system_with(**attributes))[0]

    return of


def absent_target(name):
    return f"CMake Error at a:1 (x):\n  It links to:\n    {name}\n  but the target was not found."


def absent_header(name):
    return f"m.c:1:10: fatal error: {name}: No such file or directory"


@pytest.mark.parametrize(
    ("log", "remedy"),
    [
        (absent_target("CUDA::nvrtc"), {"cuda_libs": ["nvrtc"]}),
        (absent_target("CUDA::cublasLt_static"), {"cuda_libs": ["cublas-static"]}),
        (absent_target("CUDA::nppial"), {"cuda_libs": ["npp"]}),
        (absent_target("CUDA::nvToolsExt"), {"cuda_libs": ["nvtx"]}),
        (NOT_FOUND + "CUDA_curand_LIBRARY (ADVANCED)", {"cuda_libs": ["curand"]}),
        ("ninja: error: 'CUDA_cufft_LIBRARY-NOTFOUND', needed by 'm'", {"cuda_libs": ["cufft"]}),
        ("/usr/bin/ld: cannot find -lcusolver", {"cuda_libs": ["cusolver"]}),
        ("/usr/bin/ld: cannot find -lcudnn_ops", {"matrix": {"cudnn": "any"}}),
        (absent_header("cudnn.h"), {"matrix": {"cudnn": "any"}}),
    ],
)
def test_a_cuda_library_is_added_however_it_is_missed(first, log, remedy):
    assert first(log, axes=CUDA, versions=CUDA).remedy == remedy


def test_a_cuda_library_brings_the_toolkit_where_there_is_none(first):
    assert first(absent_header("cufft.h"), axes={}).remedy == {
        "matrix": CUDA,
        "cuda_libs": ["cufft"],
    }


def test_what_is_installed_is_not_advised(first):
    finding = first(absent_header("zlib.h"), has=lambda remedy: True)
    assert "although zlib1g-dev is installed" in finding.cause
    assert finding.remedy is None


@pytest.mark.parametrize(
    ("header", "is_lacking", "packages"),
    [
        ("catch2/catch_all.hpp", True, {"conda": ["catch2>=3"]}),
        ("catch2/catch_all.hpp", None, {"conda": ["catch2>=3"]}),
        ("catch2/catch_all.hpp", False, {"apt": ["catch2"]}),
        ("catch2/catch.hpp", None, {"apt": ["catch2"]}),
        ("catch2/catch.hpp", True, {"conda": ["catch2<3"]}),
        ("absl/log/log.h", True, {"conda": ["libabseil"]}),
    ],
)
def test_a_header_that_the_base_lacks_comes_from_conda(header, is_lacking, packages):
    system = system_with(lacks_header=lambda name: is_lacking)
    assert missing_thing(BLANK, "header", header, system).remedy == {"packages": packages}


@pytest.mark.parametrize(
    ("gcc", "compiler_list", "packages"),
    [
        ("11.3", "apt", {"apt": ["libgfortran-11-dev"]}),
        ("13", "conda", {"conda": ["gfortran=13"]}),
        ("none", "apt", {"apt": ["gfortran"]}),
    ],
)
def test_a_part_of_gcc_has_its_version(first, gcc, compiler_list, packages):
    log = "/usr/bin/ld: cannot find -lgfortran"
    finding = first(log, versions={"gcc": gcc}, compiler_list=compiler_list)
    assert finding.remedy == {"packages": packages}


def test_a_package_in_the_source_is_installed_after_the_projects_own_setup():
    system = system_with(local_package=lambda module: f"my deps/{module}", setup=("./fetch",))
    remedy = missing_thing(BLANK, "module", "codegen.main", system).remedy
    assert remedy == {"project": {"setup": ["./fetch", "pip install './my deps/codegen'"]}}


def test_a_sanitizers_runtime_is_never_the_library_to_link(first):
    found = [("/usr/lib/gcc/12/libasan.so", "frob"), ("/usr/lib/libfrob.so", "frob")]
    log = "m.c:(.text+0x1): undefined reference to `frob'"
    assert "Link it, with -lfrob" in first(log, definitions=lambda symbol: found).fix
    linked = first(log, definitions=lambda symbol: found, was_linked=lambda name: name == "frob")
    assert "Move that after the objects" in linked.fix


@pytest.mark.parametrize(
    ("cuda", "name", "remedy"),
    [
        ("11.1", "cuda-name-added", {"matrix": {"cuda": "11.2"}}),
        ("11.2", "library-name-undeclared", None),
    ],
)
def test_a_new_name_is_blamed_only_on_an_older_release(first, cuda, name, remedy):
    finding = first(
        'k.cu(1): error: identifier "cudaMallocAsync" is undefined', versions={"cuda": cuda}
    )
    assert (finding.id, finding.remedy) == (name, remedy)


def test_a_library_is_known_by_the_name_of_its_package(first):
    log = "m.cpp:3:14: error: 'join' is not a member of 'fmt'"
    assert first(log, versions={"libfmt": "11.1"}).id == "fmt11-headers"
    assert first(log, versions={"libfmt": "9.1"}).id != "fmt11-headers"


@pytest.mark.parametrize(
    "log",
    [
        "m.cpp:1:9: error: 'value_u32' was not declared in this scope",
        "m.cpp:1:9: error: 'task' is not a member of 'mytbb'",
        "ImportError: dlopen(m.so, 2): Symbol not found: _frob",
        "RuntimeError: could not find anything to do",
    ],
)
def test_with_no_evidence_there_is_the_line_and_no_cause(first, log):
    finding = first(log)
    assert (finding.id, finding.evidence, finding.fix) == (None, log, "")


@pytest.mark.parametrize(
    "message",
    [
        "CUDA driver version is insufficient for CUDA runtime version",
        "k.cu:9: CUDA error 35",
        "cudaGetDeviceCount returned 100",
        "cuInit(0) failed: CUDA_ERROR_STUB_LIBRARY",
        "what():  parallel_for failed: cudaErrorNoDevice",
        'CUDA error at solve.cu:117 code=34 "cudaSetDevice(0)"',
        "cudaMalloc failed in solve.cu with status 35",
        "RuntimeError: Found no NVIDIA driver on your system.",
        "AssertionError: Torch not compiled with CUDA enabled",
        "RuntimeError: Unknown backend: 'gpu' requested, but no platforms are present.",
        "cupy_backends.cuda.api.runtime.CUDARuntimeError: cudaErrorInsufficientDriver",
        "CudaSupportError: Error at driver init:\n\nCUDA driver library cannot be found.",
    ],
)
def test_a_missing_gpu_is_known_in_each_librarys_words(message):
    assert speaks_of_missing_gpu(f"running\n{message}\n")


@pytest.mark.parametrize(
    "message",
    [
        "",
        "CUDA error 350",
        "CUDA error: out of memory",
        "expected 35, got 100",
        "CUDA error at solve.cu:34 code=2",
    ],
)
def test_other_failures_do_not_speak_of_a_missing_gpu(message):
    assert not speaks_of_missing_gpu(message)


def test_makes_error_is_found_after_a_line_that_a_program_did_not_end(first):
    found = first("sum....PASS\nproduct....make[1]: *** [Makefile:8: check] Aborted\n")
    assert "product" in found.evidence and "PASS" not in found.evidence
