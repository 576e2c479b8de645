"""What the loop of `test --fix` tries, and what it keeps."""

from types import SimpleNamespace
from xml.etree.ElementTree import XML

import pytest
import yaml

from envgen.formats import junit
from envgen.model import Case, Finding, Reach
from envgen.repair.outcomes import shows_same_error
from envgen.repair.trials import MOST_ROUNDS
from support.repairs import PASSED, SYNTAX, failed, fixer, has, lacks, untested

fix = pytest.fixture(fixer, name="fix")


def test_remedies_are_followed_and_noted(fix):
    def outcome(environment):
        missing = [each for each in ("liba-dev", "libb-dev") if not has(environment, each)]
        return lacks(missing[0]) if missing else PASSED

    done = fix("# Mine\nmatrix: {compiler: gcc-12}  # too\n", outcome)
    assert (done.statuses, done.rounds) == (["passed"], 3)
    assert done.text == (
        "# Mine\nmatrix: {compiler: gcc-12}  # too\npackages:\n  apt:\n"
        "    - liba-dev                 # --fix: liba-dev is missing.\n"
        "    - libb-dev                 # --fix: libb-dev is missing.\n"
    )
    assert "+    - libb-dev" in done.diff


def test_one_round_gathers_all_that_is_lacking(fix):
    def outcome(environment):
        missing = [each for each in ("zlib1g-dev", "libpng-dev") if not has(environment, each)]
        findings = tuple(lacks(each)["findings"][0] for each in missing)
        return failed("configure") | {"findings": findings} if missing else PASSED

    done = fix("matrix: {}", outcome)
    assert (done.rounds, done.data["packages"]) == (2, {"apt": ["zlib1g-dev", "libpng-dev"]})


def test_a_system_that_compiled_sources_stays_though_its_next_error_comes_before_them(fix):
    def outcome(environment):
        if environment.project.system != "make":
            return failed("build")
        if has(environment, "liba-dev"):
            return failed("build", "A bundled library is broken.")
        return lacks("liba-dev") | {"reach": Reach(compiled=("a.c",))}

    done = fix("matrix: {}", outcome, files={"CMakeLists.txt": "", "Makefile": ""})
    assert (done.data["project"], done.statuses) == ({"system": "make"}, ["failed"])


def test_an_axis_that_an_entry_sets_for_itself_is_not_written_for_the_others(fix):
    def outcome(environment):
        if has(environment, "liba-dev"):
            return failed("build")
        fftw = failed("configure", "It lacks FFTW.", {"matrix": {"fftw": "any"}})
        return fftw | {"findings": (*lacks("liba-dev")["findings"], *fftw["findings"])}

    done = fix("matrix: {}\ninclude: [{name: a, fftw: none}]", outcome, names=["a"])
    assert not done.data["matrix"] and "liba-dev" in done.text


@pytest.mark.parametrize(("kind", "status"), [("machine", "passed"), ("other", "failed")])
def test_only_a_script_that_cannot_run_here_gives_way_to_the_test_programs(fix, kind, status):
    def outcome(environment):
        command = environment.project.commands_of("test")
        if command == ("./a",):
            return {"status": "passed", "reach": Reach(compiled=("a.c",), started=("a.c",))}
        if command:
            return failed("test", kind=kind) | {"cases": ()}
        ways = {"test-script": "bash run.sh", "test-program": "./a"}
        return untested(*((lead, {"project": {"test": [way]}}) for lead, way in ways.items()))

    assert fix("matrix: {}", outcome).statuses == [status]


def test_what_some_need_is_an_override_and_the_others_run_once(fix):
    def outcome(environment):
        clang = environment.toolchain["compiler"].startswith("clang")
        return lacks("libomp-dev") if clang and not has(environment, "libomp-dev") else PASSED

    done = fix("matrix: {compiler: [gcc-12, clang-14], std: [14, 17]}", outcome)
    assert done.data["overrides"] == [
        {"when": {"compiler": "clang-14"}, "packages": {"apt": ["libomp-dev"]}}
    ]
    assert (done.statuses, len(fix.tested)) == (["passed"] * 4, 6)


def test_a_shared_list_gets_an_override(fix):
    text = "x-a: &a [zip]\nmatrix: {}\npackages: {apt: *a}\n"
    done = fix(text, lambda environment: PASSED if has(environment, "bc") else lacks("bc"))
    assert done.statuses == ["passed"] and done.text.startswith(text + "overrides:")


def test_what_does_not_help_is_taken_back_with_its_lock(fix, tmp_path):
    done = fix("matrix: {base: debian:12}", lambda _: lacks("liba-dev"))
    assert (done.text, done.statuses) == ("matrix: {base: debian:12}", ["failed"])
    assert "liba-dev" not in (tmp_path / "envgen.lock").read_text()
    assert "taken back: add liba-dev" in done.said


def test_ctrl_c_keeps_what_has_helped(fix, tmp_path):
    def outcome(environment):
        if has(environment, "libb-dev"):
            raise KeyboardInterrupt
        return lacks("libb-dev" if has(environment, "liba-dev") else "liba-dev")

    with pytest.raises(KeyboardInterrupt):
        fix("matrix: {}", outcome)
    assert yaml.safe_load((tmp_path / "envgen.yaml").read_text())["packages"] == {
        "apt": ["liba-dev"]
    }
    assert "libb-dev" not in (tmp_path / "envgen.lock").read_text()


def test_the_rounds_are_bounded(fix):
    done = fix("matrix: {}", lambda each: lacks(f"lib{len(each.recipe.packages.apt)}-dev"))
    assert done.rounds == MOST_ROUNDS and f"stops after {MOST_ROUNDS} rounds" in done.said


def only_on_debian_11(environment):
    old = environment.toolchain["base"] == "debian:11"
    return PASSED if old else failed("build", evidence=SYNTAX)


def test_an_open_base_moves_and_it_says_so(fix):
    done = fix("matrix: {compiler: [gcc, clang]}", only_on_debian_11)
    assert (done.data["matrix"]["base"], done.statuses) == ("debian:11", ["passed"] * 2)
    assert "Moved base from debian:12 to debian:11" in done.said


@pytest.mark.parametrize("text", ["matrix: {base: debian:12}", "extends: larq-compute-engine"])
def test_a_base_that_is_asked_for_stays(fix, text):
    done = fix(text, only_on_debian_11)
    assert done.text == text and set(done.statuses) == {"failed"}


def test_a_plain_error_of_a_pinned_compiler_costs_no_other_base(fix):
    assert fix("matrix: {compiler: gcc-12}", only_on_debian_11).rounds == 1


def test_a_move_may_not_drop_or_break_another_environment(fix):
    def outcome(environment):
        new = environment.toolchain["base"] == "debian:13"
        return (
            PASSED
            if new == (environment.toolchain["std"] == "20")
            else failed("build", evidence=SYNTAX)
        )

    for text in ("matrix: {std: [17, 20]}", "matrix: {std: 20, cuda: [none, 12.4]}"):
        assert fix(text, outcome).text == text


def test_a_pinned_axis_is_left_with_the_reason(fix):
    remedy = {"matrix": {"cmake": "3.28"}}
    done = fix(
        "matrix: {cmake: 3.16, base: debian:12}", lambda _: failed("configure", remedy=remedy)
    )
    assert (
        not done.diff and "may not set cmake to 3.28: the matrix asks for cmake 3.16" in done.said
    )


def test_nothing_is_tried_after_a_failed_test(fix):
    done = fix("matrix: {}", lambda _: failed("test"), {"meson.build": ""})
    assert (done.rounds, done.diff, len(fix.tested)) == (1, "", 1)
    assert "a test fails" in done.said


def test_a_compile_error_is_not_escaped_by_another_build_system(fix):
    def outcome(environment):
        return PASSED if environment.project.system else failed("build", evidence=SYNTAX)

    assert fix("matrix: {}", outcome, {"Makefile": ""}).statuses == ["failed"]


def test_a_build_system_that_compiles_nothing_is_no_progress(fix):
    def outcome(environment):
        lints = {"status": "failed", "step": "test"}
        return lints if environment.project.system == "make" else failed("build")

    done = fix("matrix: {}", outcome, files={"CMakeLists.txt": "", "Makefile": ""})
    assert len(fix.tested) > 1 and done.diff == ""


def test_nothing_is_tried_on_top_of_a_guess_that_changed_nothing(fix):
    def outcome(environment):
        absent = failed("build", evidence="OSError: libown.so: No such file or directory")
        return PASSED if environment.project.system == "make" else absent

    done = fix("matrix: {}", outcome, files={"CMakeLists.txt": "", "Makefile": ""})
    on_one_job = [each for each in fix.tested if "ENVGEN_JOBS" in each.env]
    assert done.statuses == ["passed"] and len(on_one_job) == 1


def test_a_remedy_that_would_silence_a_warning_is_refused(fix):
    def outcome(environment):
        return PASSED if environment.env else failed("build", remedy={"env": {"CFLAGS": "-w"}})

    assert fix("matrix: {}", outcome).statuses == ["failed"]


SWITCH = ("declared-tests", {"project": {"options": ["-DTESTS=ON"]}})
MESON = ("other", {"project": {"system": "meson"}})


@pytest.mark.parametrize("shown", [failed("test"), failed("build", evidence=SYNTAX)])
def test_a_switch_that_shows_a_failure_is_kept(fix, shown):
    done = fix("matrix: {}", lambda each: shown if each.project.options else untested(SWITCH))
    assert (done.statuses, done.data["project"]) == (["failed"], {"options": ["-DTESTS=ON"]})


def test_failed_tests_are_not_traded_for_another_build_systems(fix):
    def outcome(environment):
        if environment.project.system:
            return PASSED
        return failed("test") if environment.project.options else untested(SWITCH, MESON)

    assert fix("matrix: {}", outcome).statuses == ["failed"]


def reaching(fields, **files):
    return fields | {"reach": Reach(**{name: tuple(each.split()) for name, each in files.items()})}


@pytest.mark.parametrize(
    ("kind", "elsewhere", "is_kept"),
    [
        ("test-program", {"started": "a.c", "read": "seen data"}, True),
        ("test-program", {"started": "a.c", "read": "seen"}, False),
        ("test-program", {"started": "a.c", "read": "data"}, False),
        ("test-program", {"started": "a.c b.c", "read": "seen"}, False),
        ("test-script", {"started": "a.c b.c", "read": "seen"}, True),
        ("test-script", {"started": "b.c", "read": "seen data"}, False),
    ],
)
@pytest.mark.parametrize("there", [PASSED, failed("test")], ids=["passes", "fails"])
def test_a_failed_test_moves_only_to_where_it_finds_more(fix, kind, elsewhere, is_kept, there):
    leads = [(kind, {"project": {"test": [each]}}) for each in ("./a", "cd b && ../a")]

    def outcome(environment):
        commands = environment.project.commands_of("test")
        if commands is None:
            return untested(*leads)
        if commands == ("./a",):
            return reaching(failed("test"), started="a.c", read="seen")
        return reaching(there, **elsewhere)

    done = fix("matrix: {}", outcome)
    expected = ([there["status"]], "cd b && ../a") if is_kept else (["failed"], "./a")
    assert (done.statuses, done.data["project"]["test"]) == expected


BROKEN_TEST = reaching(failed("build", evidence=SYNTAX), compiled="t.c", broken="t.c")


@pytest.mark.parametrize(("by_meson", "status"), [("a.c", "failed"), ("a.c t.c", "passed")])
def test_an_option_that_reaches_a_broken_source_gives_way_only_to_its_repair(fix, by_meson, status):
    def outcome(environment):
        if environment.project.system:
            return reaching(PASSED, compiled=by_meson)
        if environment.project.options:
            return BROKEN_TEST
        return reaching(untested(("other", SWITCH[1]), MESON), compiled="a.c")

    done = fix("matrix: {base: debian:12, compiler: gcc-12}", outcome)
    assert done.statuses == [status]
    assert (done.data["project"].get("options") == ["-DTESTS=ON"]) == (status == "failed")


def test_a_remedy_stays_if_the_test_that_it_builds_does_not_compile(fix):
    absent = failed("test", "t is not built.", {"project": {"build_targets": ["all", "t"]}})
    done = fix("matrix: {}", lambda each: BROKEN_TEST if each.project.build_targets else absent)
    assert done.data["project"] == {"build_targets": ["all", "t"]}


def test_a_remedy_under_which_the_failed_test_is_skipped_is_taken_back(fix):
    cases = (Case(name="a", status="skipped"), Case(name="b", status="passed"))
    skips = PASSED | {"cases": cases}
    done = fix("matrix: {}", lambda each: skips if has(each, "bc") else lacks("bc", "test"))
    assert (done.statuses, done.diff) == (["failed"], "")


@pytest.mark.parametrize("project", ["", "project: {system: make}\n", "project:\n  system: make\n"])
def test_a_switch_is_written_as_a_boolean(fix, project):
    too_old = failed("build", remedy={"project": {"force_cuda_arch": "true"}})
    done = fix(
        f"matrix: {{cuda: '12.4'}}\n{project}",
        lambda each: PASSED if each.project.force_cuda_arch else too_old,
    )
    assert yaml.safe_load(done.text)["project"]["force_cuda_arch"] is True


@pytest.mark.parametrize(("read", "status"), [(("tools/test_a.py",), "built"), ((), "failed")])
def test_a_file_that_failed_to_load_may_turn_out_to_hold_no_test(fix, read, status):
    def outcome(environment):
        if has(environment, "bc"):
            return {"status": "built", "cases": (), "reach": Reach(read=read)}
        report = '<testcase name="tools.test_a"><error message="collection failure">E</error>'
        return lacks("bc", "test") | {"cases": tuple(junit.read(XML(f"{report}</testcase>")))}

    assert fix("matrix: {}", outcome).statuses == [status]


def test_a_contradicted_axis_is_not_dropped_or_escaped(fix):
    contradicted = failed("build", remedy={"matrix": {"fftw": "none"}}, kind="axis-contradicted")
    done = fix("matrix: {fftw: any}", lambda _: contradicted, {"Makefile": ""})
    assert (done.rounds, done.diff, done.statuses) == (1, "", ["failed"])


def test_the_users_own_option_stands(fix):
    done = fix("matrix: {}", lambda _: untested(SWITCH, MESON), options=("-DTESTS:BOOL=OFF",))
    assert (done.rounds, done.diff) == (1, "")


def test_another_build_system_drops_the_options_of_init(fix):
    def outcome(environment):
        project = environment.project
        return PASSED if project.system and not project.options else untested(MESON)

    drafted = "matrix: {}\nproject: {options: [-DBUILD_DOCS=OFF, -DBUILD_TESTS=ON]}\n"
    done = fix(drafted, outcome, {"meson.build": ""})
    assert done.data["project"] == {"options": [], "system": "meson"}
    assert done.statuses == ["passed"]


def test_a_shipped_matrix_is_extended_for_the_environments_that_are_named(fix):
    done = fix(None, lambda each: PASSED if has(each, "bc") else lacks("bc"), names=["cuda10-stub"])
    assert (done.data["extends"], [each.name for each in done.run.results]) == (
        "cuda10",
        ["cuda10-stub"],
    )
    assert done.data["overrides"] == [{"when": {"driver": "stub"}, "packages": {"apt": ["bc"]}}]


def test_an_axis_adds_no_environment_to_a_matrix_of_include_entries(fix):
    def outcome(environment):
        missing = failed("build", remedy={"matrix": {"fftw": "any"}})
        return PASSED if "fftw" in environment.toolchain else missing

    done = fix("include:\n  - {compiler: gcc-11}\n  - {compiler: gcc-12}\n", outcome)
    assert done.statuses == ["passed"] * 2


def test_packages_that_tests_may_need_are_tried_alone_and_then_together(fix):
    names = ["aa", "bb", "cc", "dd", "ee"]

    def outcome(environment):
        if all(has(environment, name) for name in ("aa", "cc", "ee")):
            return PASSED
        absent = [name for name in names if not has(environment, name)]
        return untested(*(("test-package", {"packages": {"apt": [each]}}) for each in absent))

    done = fix("matrix: {base: debian:12}", outcome)
    assert done.statuses == ["passed"] and done.rounds <= len(names) + 2


def test_a_later_value_of_an_option_replaces_the_one_that_was_tried(fix):
    def outcome(environment):
        options = environment.project.options
        if "-DKIND=b" in options:
            return PASSED
        option = "-DKIND=b" if options else "-DKIND=a"
        return failed("configure", f"It needs {option}.", {"project": {"options": [option]}})

    assert fix("matrix: {base: debian:12}", outcome).data["project"] == {"options": ["-DKIND=b"]}


def test_an_error_that_only_took_another_time_is_the_same():
    said = "1/1 Test #1: packs ...***Failed {} sec"
    slow, quick, other = (
        SimpleNamespace(findings=(Finding(cause="It failed.", evidence=text, fix=""),))
        for text in (said.format("10.01"), said.format(" 0.00"), said.replace("1:", "2:").format(0))
    )
    assert shows_same_error(slow, quick) and not shows_same_error(quick, other)
