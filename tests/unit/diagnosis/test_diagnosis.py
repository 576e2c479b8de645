"""A log in tests/logs is named after the entry of known/*.yaml that must explain it."""

import json

import pytest

from envgen import catalog
from envgen.config.errors import ErrorCollector
from envgen.diagnosis import System, diagnose, logs
from envgen.diagnosis.causes import RANKS, causes
from envgen.diagnosis.data import load
from envgen.diagnosis.lookups import missing_thing
from envgen.matrix import definition
from envgen.model import Finding
from support import ROOT, envgen, envgen_json

LOGS = {path.stem: path for path in sorted((ROOT / "tests" / "logs").glob("*/*.log"))}
CAUSES = {cause.id: cause for cause in causes()}
NOT_FROM_DATA = ("harmless", "unknown", "failed-probe")
HEADER = "m.c:1:10: fatal error: zlib.h: No such file or directory"


@pytest.fixture
def findings(tmp_path):
    def of(text, **options):
        (tmp_path / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
        return diagnose(tmp_path / "log", **options)

    return of


def test_every_cause_has_a_log_and_a_fix():
    assert {name.partition(".")[0] for name in LOGS} == {*CAUSES, *NOT_FROM_DATA}
    assert all(cause.rank in RANKS and (cause.fix or cause.needs) for cause in causes())


@pytest.mark.parametrize("name", [name for name in LOGS if not name.startswith("harmless")])
def test_a_log_gets_its_cause(name):
    cause, system = CAUSES.get(name.partition(".")[0]), System()
    system.no_network = bool(cause and cause.no_network)
    system.axes = {} if cause and cause.symptom else None
    first = diagnose(LOGS[name], system)[0]
    assert (first.id or "unknown") == name.partition(".")[0], first
    text = logs.plain(LOGS[name].read_text("utf-8"))
    assert all(line in text for line in first.evidence.splitlines())


def test_every_remedy_is_a_valid_part_of_a_matrix_file(tmp_path):
    remedies = {str(found.remedy): found.remedy for log in LOGS.values() for found in diagnose(log)}
    for remedy in filter(None, remedies.values()):
        (tmp_path / "envgen.yaml").write_text(json.dumps({"matrix": {}} | remedy))
        errors = ErrorCollector()
        definition.read(tmp_path / "envgen.yaml", errors)
        errors.check()


@pytest.mark.parametrize("name", [name for name in LOGS if name.startswith("harmless")])
def test_probes_and_warnings_raise_no_alarm(name, findings):
    assert diagnose(LOGS[name]) == []
    (finding,) = findings(LOGS[name].read_bytes() + LOGS["undefined-symbol"].read_bytes())
    assert "undefined reference to `area()'" in finding.evidence


@pytest.mark.parametrize(
    ("name", "evidence", "fix"),
    [
        ("missing-header", "sndfile.h", "`packages: {apt: [libsndfile1-dev]}`"),
        ("missing-header.clang", "opencv2/core.hpp", "`opencv: any`"),
        ("missing-library", "-lfftw3", "`fftw: any`"),
        ("missing-cmake-package", "find Protobuf", "`protobuf: any`"),
        ("missing-cmake-package.config", "Eigen3", "[libeigen3-dev]"),
        ("missing-pkg-config", "libevent", "[libevent-dev]"),
        ("missing-pkg-config.meson", "libusb-1.0", "[libusb-1.0-0-dev]"),
        ("missing-pkg-config.autoconf", "'ogg'", "[libogg-dev]"),
        ("missing-program", "ragel", "[ragel]"),
        ("missing-program.cmake", "find_program", "[ragel]"),
        ("missing-library.cmake", "find_library", "`fftw: any`"),
        ("missing-program.notfound", "RAGEL-NOTFOUND", "[ragel]"),
        ("missing-module", "numpy", "`packages: {pip: [numpy]}`"),
        ("nvcc-gcc-too-new.cmake", "later than 12", "gcc-12 or older"),
        ("cuda-arch-kepler", "compute_35", "Drop 35"),
        ("cuda-arch-too-new", "compute_120", "newer `cuda`"),
        ("cuda-driver-not-linked", "warning: libcuda.so.1", "`driver: stub`"),
        ("missing-cstdint", "sum.cpp:2:1", "#include <cstdint>"),
        ("cmake-too-old", "4.9.1", "`cmake: 4.9`"),
        ("unknown.compiler", "widht", ""),
        ("unknown.cmake", "Set DEMO_BACKEND", ""),
        ("unknown.exception", "ValueError: no table", ""),
        ("failed-expectation", "Which is: 2", ""),
        ("unknown.test", "wanted 3, got 2", ""),
    ],
)
def test_the_evidence_and_the_fix_are_exact(name, evidence, fix):
    finding = diagnose(LOGS[name])[0]
    assert evidence in finding.evidence
    assert fix in finding.fix


@pytest.mark.parametrize(
    ("kind", "name", "fix"),
    [
        ("header", "cublas_v2.h", "`cuda_libs: [cublas]`"),
        ("header", "boost/filesystem.hpp", "[libboost-filesystem-dev]"),
        ("header", "boost/optional.hpp", "[libboost-dev]"),
        ("header", "glimmer.h", "the package that holds"),
        ("library", "libopenblas.so.0", "`blas: openblas`"),
        ("library", "LibXml2", "[libxml2-dev]"),
        ("program", "/usr/bin/python3", "`python: any`"),
        ("module", "yaml.loader", "[pyyaml]"),
        ("module", "tomllib", "the `python` axis"),
    ],
)
def test_advice_says_what_to_add(kind, name, fix):
    blank = Finding(cause="", evidence="", fix="")
    assert fix in missing_thing(blank, kind, name, System()).fix


def test_advice_names_only_what_the_catalog_has():
    known = catalog.load()
    for entry in load("needs.yaml").values():
        if "cuda_lib" in entry:
            assert entry["cuda_lib"] in known.cuda_libs
        if "axis" in entry:
            assert entry.get("value", "any") in ("any", *known.values(entry["axis"]))


def test_a_root_cause_comes_before_the_errors_that_it_explains(findings):
    page = "k.cu:1:1: error: expected a type\n" * 100
    found = findings(page + LOGS["out-of-memory"].read_text())
    assert [finding.cause for finding in found] == ["The build ran out of memory."]


def test_an_earlier_error_comes_before_a_known_cause(findings):
    found = findings("a.c:1:1: error: stray token\n" + "compiling\n" * 100 + HEADER)
    assert [finding.evidence for finding in found] == ["a.c:1:1: error: stray token", HEADER]


def test_a_message_that_the_build_survived_counts_only_if_it_explains_the_failure(findings):
    log = "sh: 1: swig: not found\n[2/9] Building b.o\n"
    stop = "make: *** [all] Error 2\n"
    assert findings(log) == []
    assert [each.evidence for each in findings(f"{log}{HEADER}\n{stop}")] == [HEADER]
    assert [each.id for each in findings(log + stop)] == [None]
    assert findings(log + stop.replace("2", "127"))[0].cause.startswith("The program swig is not")


def test_a_program_that_a_test_lacked_is_noted_though_stderr_is_printed_last(findings):
    failure = "4/4 two words     FAIL            7.29s   exit status 1\n"
    log = f"{failure}stdout:\nError: they differ\nstderr:\nt.sh: line 3: swig: command not found\n"
    first, note = findings(log)
    assert first.cause == "The test two words failed."
    assert "The program swig is not installed" in note.cause


def test_each_missing_thing_is_named_once(findings):
    found = findings("\n".join([HEADER, HEADER, HEADER.replace("zlib", "png")]))
    assert [finding.cause.split()[2] for finding in found] == ["zlib.h", "png.h"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_log_reads_the_same_however_it_was_saved(findings, newline, encoding):
    text = f"building café\n\x1b[1;31m{HEADER}\x1b[0m\nstop\n".replace("\n", newline)
    assert [finding.evidence for finding in findings(text.encode(encoding))] == [HEADER]


@pytest.mark.parametrize("filler", ["x", "a line of about the length that most lines have\n"])
def test_a_message_is_found_across_the_edge_of_a_window(findings, monkeypatch, filler):
    monkeypatch.setattr(logs, "CHUNK", 2 * logs.MARGIN)
    for edge in (logs.CHUNK, logs.CHUNK + logs.MARGIN):
        for shift in range(0, len(HEADER), 7):
            before = (filler * edge)[: edge - shift]
            (finding,) = findings(f"{before} {HEADER} {(filler * edge)[:20000]}")
            assert finding.cause.startswith("The header zlib.h is not installed")
            assert HEADER in finding.evidence
            assert len(finding.evidence) <= 600


def test_an_excerpt_keeps_the_evidence_and_the_end(tmp_path):
    (tmp_path / "log").write_text("early\n" * 9000 + f"{HEADER}\n" + "late\n" * 9000 + "end\n")
    shown = logs.excerpt(tmp_path / "log", 1000, HEADER)
    assert f"early\n{HEADER}\nlate" in shown
    assert shown.endswith("late\nend\n")
    assert len(shown) < 1020


def test_the_command(tmp_path):
    (finding,) = envgen_json("diagnose", LOGS["opencl-cl-hpp"])["findings"]
    assert list(finding) == ["cause", "evidence", "fix", "id", "remedy", "kind"]
    assert "CL/opencl.hpp" in envgen("diagnose", LOGS["opencl-cl-hpp"]).stdout
    assert "no error" in envgen("diagnose", "-").stdout
    assert "does not exist" in envgen("diagnose", tmp_path / "absent", status=2).stderr


def diagnosis_with(name, **versions):
    system = System()
    system.versions = versions
    return diagnose(LOGS[name], system)[0]


@pytest.mark.parametrize(
    ("name", "versions", "way_back", "remedy"),
    [
        ("gcc14-algorithm", {"gcc": "15"}, "gcc-13 or older", {"matrix": {"compiler": "gcc-13"}}),
        ("numpy2-removals", {"numpy": "2.1"}, "`numpy<2", {"packages": {"pip": ["numpy<2"]}}),
        ("binutils41-shift", {}, "binutils is older than 2.41", None),
    ],
)
def test_a_breaking_change_gives_the_way_back(name, versions, way_back, remedy):
    finding = diagnosis_with(name, **versions)
    assert way_back in finding.fix and finding.remedy == remedy


@pytest.mark.parametrize("gcc", ["13", "none"])
def test_a_change_is_not_blamed_where_it_has_not_happened(gcc):
    assert diagnosis_with("gcc14-algorithm", gcc=gcc).id != "gcc14-algorithm"


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("library-lacks-name", "Boost"),
        ("library-signature", "zlib"),
        ("package-lacks-name", "numpy"),
    ],
)
def test_an_error_about_a_library_names_it(name, owner):
    assert owner in diagnose(LOGS[name])[0].cause


@pytest.mark.parametrize(
    "log",
    [
        "m.cpp:1:9: error: 'at' was not declared in this scope",
        "m.cpp:1:9: error: 'struct Point' has no member named 'z'; did you mean 'cudaFree'?",
        "m.cpp:1:9: error: no matching function for call to 'f(cv::Mat)'\nm.h:1:1: note: candidate",
        "-- Could NOT find Doxygen\nCMake Error at a.txt:1 (message):\n  Set BACKEND to 1",
        "checking for doxygen... no\nconfigure: error: bad value for --with-backend",
        "ValueError: row not found",
        'm.h:3:2: error: #error "You need to choose at least one backend"',
        "cc: error: /usr/lib/vendor/hardened.specs: No such file or directory",
    ],
)
def test_no_library_is_blamed_for_the_projects_own_error(findings, log):
    assert findings(log)[0].id is None


def test_a_products_name_gives_way_to_the_file_that_configure_looked_for(findings):
    log = "checking for frobc... no\nconfigure: error: Frobnicator not found, so no manual."
    assert findings(log)[0].cause.startswith("The project looks for frobc, and does not find it.")


def test_a_log_that_starts_with_nul_bytes_is_still_utf_8(tmp_path):
    line = "a.c:1:10: fatal error: zlib.h: No such file or directory\n"
    (tmp_path / "build.log").write_bytes(bytes(4096) + line.encode())
    (finding,) = diagnose(tmp_path / "build.log")
    assert (finding.id, finding.kind) == ("missing-header", "missing-library")


@pytest.mark.parametrize(
    ("log", "not_this"),
    [
        ('k.cu(3): error: identifier "cudaMemLocation" is undefined', "cuda13-signatures"),
        ("ld: b.cpp.o:(.bss+0x0): multiple definition of `count'", "gcc10-common-symbols"),
        ("ImportError: No module named 'numpy._core._multiarray_umath'", "numpy-name-added"),
    ],
)
def test_a_release_is_not_blamed_for_a_message_that_only_looks_like_its_own(
    findings, log, not_this
):
    assert findings(log)[0].id != not_this


def test_a_removed_header_may_be_of_a_library_that_is_not_installed():
    assert "boost is installed" in diagnosis_with("boost-name-removed").fix
    assert "boost is installed" not in diagnosis_with("boost-name-removed", boost="1.83").fix


def test_a_symbol_that_the_loader_misses_may_be_of_another_version(findings):
    (finding,) = findings("ImportError: /opt/ext.so: undefined symbol: cudaGraphInstantiate")
    assert "another version" in finding.fix


def test_a_library_that_has_a_function_only_with_a_type_of_cxx17(tmp_path):
    class Installed(System):
        def definitions(self, symbol):
            return [("/usr/lib/libx.so", "x::find(std::basic_string_view<char>)")]

    log = tmp_path / "log"
    log.write_text("m.cc:(.text+0x1): undefined reference to `x::find(char const*)'\n")
    assert diagnose(log, Installed())[0].remedy == {"matrix": {"std": "17"}}


def test_a_python_that_is_called_by_its_version_is_that_value_of_the_axis(findings):
    (finding,) = findings("/bin/bash: line 1: python3.10: command not found")
    assert finding.remedy == {"matrix": {"python": "3.10"}}
