"""With only a log to go by, a finding claims no more than the log proves."""

import pytest

from envgen.diagnosis import System, diagnose

HEADER = "op.cpp:1:10: fatal error: torch/extension.h: No such file or directory"
SYMPTOMS = [
    "m.c:(.text+0x1): undefined reference to `frob'",
    "ImportError: /opt/ext.so: undefined symbol: frob",
    "./check: line 3: 41 Segmentation fault ./solver",
    "E   assert 0.31 < 0.3",
    "configure: error: C compiler cannot create executables",
    "make: *** No rule to make target 'gen/table.c', needed by 'all'.  Stop.",
]


@pytest.fixture
def findings(tmp_path):
    def of(text, **attributes):
        system = System()
        vars(system).update(attributes)
        (tmp_path / "log").write_text(text)
        return diagnose(tmp_path / "log", system)

    return of


@pytest.mark.parametrize("log", SYMPTOMS)
def test_a_symptom_gets_its_line_and_no_cause(findings, log):
    (finding,) = findings(log)
    assert (finding.id, finding.kind, finding.fix, finding.evidence) == (None, "unknown", "", log)
    assert finding.cause.endswith("The log does not show why.")


@pytest.mark.parametrize("log", SYMPTOMS)
def test_a_symptom_keeps_its_advice_in_a_known_environment(findings, log):
    (finding,) = findings(log, axes={})
    assert finding.id and finding.fix


def test_a_symbol_of_a_well_known_library_gets_each_way_to_miss_it(findings):
    (finding,) = findings("m.cc:(.text+0x1): undefined reference to `ceres::Problem::Problem()'")
    assert all(way in finding.cause for way in ("another version", "not linked", "C++ standards"))


def test_a_symbols_form_may_tell_its_library(findings):
    (finding,) = findings("m.c:(.text+0x1): undefined reference to `pthread_create'")
    assert (finding.id, finding.fix) == ("undefined-symbol", "Link with -pthread.")


def test_what_is_not_found_may_be_installed_in_another_version(findings):
    (bare,), (known,) = findings(HEADER), findings(HEADER, axes={})
    assert "version that lacks" in bare.cause and "installed already" in bare.fix
    assert "version" not in known.cause + known.fix
    assert bare.remedy == known.remedy == {"matrix": {"pytorch": "any"}}


def test_a_version_settles_the_alternatives(findings):
    log = "CMake Error at a.cmake:1 (message):\n  Failed to find nvcc."
    assert "several causes" in findings(log)[0].cause
    assert "several causes" not in findings(log, versions={"cuda": "12.4"})[0].cause


def test_a_telling_error_leads_a_vague_one_of_the_same_link(findings):
    vague, telling = SYMPTOMS[0], "m.c:(.text+0x9): undefined reference to `__asan_init'"
    assert findings(f"{vague}\n{telling}")[0].id == "sanitizer-not-linked"
    assert findings(f"{vague}\ncollect2: error: ld returned 1\n{telling}")[0].evidence == vague


@pytest.mark.parametrize(("file", "first"), [("a.cc", "opencv4-c-api"), ("b.cc", "standard-name")])
def test_a_telling_error_leads_a_vague_one_of_the_same_file(findings, file, first):
    log = (
        "a.cc:1:9: error: 'jthread' is not a member of 'std'\n"
        f"{file}:7:9: error: 'CV_BGR2GRAY' was not declared in this scope"
    )
    assert findings(log)[0].id == first


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("torch", "pip-build-isolation"),
        ("numpy.distutils", "numpy-distutils"),
        ("cgi", "python313-modules"),
        ("_ctypes", "python-built-without-module"),
    ],
)
def test_isolation_is_not_blamed_for_a_module_that_is_gone(findings, module, name):
    log = (
        "Traceback (most recent call last):\n"
        '  File "/tmp/pip-build-env-1/overlay/setuptools/build_meta.py", line 1, in run\n'
        f"ModuleNotFoundError: No module named '{module}'"
    )
    assert findings(log)[0].id == name


def test_an_error_of_cmakes_outlasts_a_project_that_it_then_builds(findings):
    lines = [
        "CMake Error at src/CMakeLists.txt:9 (file):",
        "  file failed to open for reading",
        "",
        "-- Build files have been written to: /build/inner",
        "[100%] Built target inner",
        "-- Configuring incomplete, errors occurred!",
    ]
    assert "src/CMakeLists.txt:9" in findings("\n".join(lines))[0].evidence


def test_a_new_header_gets_its_release_or_in_a_known_environment_its_package(findings):
    log = "m.cpp:1:10: fatal error: boost/json.hpp: No such file or directory"
    (bare,), (known,) = findings(log), findings(log, axes={})
    assert "Boost 1.75" in bare.cause and "boost is installed" in bare.fix
    assert known.remedy == {"packages": {"apt": ["libboost-dev"]}}


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("Fatal Error: Cannot open included file 'grid.f03'", "The header grid.f03 is not"),
        ("Error: Unclassifiable statement at (1)", "The compiler stopped"),
    ],
)
def test_gfortrans_errors_are_a_compilers(findings, error, cause):
    log = f"a.F03:5:0:\n\n    5 |   x\n      |\n{error}\nmake: *** [Makefile:2: a.o] Error 1"
    assert findings(log)[0].cause.startswith(cause)
