"""When and how `test --fix` writes the matrix file and the lock."""

import codecs
import json

import pytest

from envgen.consent import Consent, ConsentNeeded, Grant
from envgen.errors import InputError
from support.repairs import PASSED, SYNTAX, failed, fixer, has, lacks, untested

fix = pytest.fixture(fixer, name="fix")

START = "matrix: {compiler: gcc-12}\n"
SWITCH = ("declared-tests", {"project": {"options": ["-DTESTS=ON"]}})


def needs_bc(environment):
    return PASSED if has(environment, "bc") else lacks("bc")


def needs_bc_and_a_switch(environment):
    if not has(environment, "bc"):
        return lacks("bc")
    return PASSED if "-DTESTS=ON" in environment.project.options else untested(SWITCH)


def only_on_debian_11(environment):
    old = environment.toolchain["base"] == "debian:11"
    return PASSED if old else failed("build", evidence=SYNTAX)


@pytest.fixture
def saving(tmp_path):
    """Have the user save a file during the first round. None deletes it."""

    def saving(text, outcome):
        def run(environment):
            if not run.has_saved:
                run.has_saved = True
                (tmp_path / "envgen.yaml").unlink()
                if text is not None:
                    (tmp_path / "envgen.yaml").write_text(text)
            return outcome(environment)

        run.has_saved = False
        return run

    return saving


def test_no_trial_touches_the_file_or_the_lock(fix, tmp_path):
    seen = set()

    def outcome(environment):
        seen.add(tuple((tmp_path / name).read_text() for name in ("envgen.yaml", "envgen.lock")))
        return needs_bc_and_a_switch(environment)

    done = fix(START, outcome)
    ((text, lock),) = seen
    assert (done.rounds, text) == (3, START) and "'bc'" not in lock
    assert "'bc'" in (tmp_path / "envgen.lock").read_text()
    assert [result.cached for result in done.run.results] == [False]


def test_a_file_that_needs_nothing_is_not_written(fix, saving):
    edited = START + "# mine\n"
    done = fix(START, saving(edited, lambda _: PASSED))
    assert (done.text, done.diff, len(fix.tested)) == (edited, "", 1)


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", codecs.BOM_UTF8),
        ("utf-16-le", codecs.BOM_UTF16_LE),
        ("utf-16-be", codecs.BOM_UTF16_BE),
    ],
)
def test_the_encoding_and_the_line_ends_stay(fix, tmp_path, encoding, mark):
    def saved(text):
        return mark + text.replace("\n", "\r\n").encode(encoding)

    head = "matrix: {}\npackages:\n  apt:"
    fix(saved(f"{head} [\n    # café\n  ]\n"), needs_bc)
    expected = f"{head}\n    # café\n{'    - bc':30} # --fix: bc is missing.\n"
    assert (tmp_path / "envgen.yaml").read_bytes() == saved(expected)


def test_the_changes_go_into_what_the_user_saved_meanwhile_and_that_is_tested(fix, saving):
    edited = "# mine\nmatrix: {compiler: [gcc-12, gcc-11]}\npackages:\n  apt:\n    - zip\n"
    done = fix(START, saving(edited, needs_bc))
    assert done.text.startswith(edited) and done.data["packages"] == {"apt": ["zip", "bc"]}
    assert done.statuses == ["passed"] * 2 and all(has(each, "zip") for each in fix.tested[-2:])
    assert [line[1:].split()[1] for line in done.diff.splitlines()[2:] if line[0] in "+-"] == ["bc"]


def test_an_override_follows_its_environments_to_their_new_places(fix, saving):
    def outcome(environment):
        return needs_bc(environment) if "clang" in environment.name else PASSED

    edited = "matrix: {compiler: [clang-14, gcc-11, gcc-12]}\n"
    done = fix("matrix: {compiler: [gcc-12, clang-14]}", saving(edited, outcome))
    assert done.data["overrides"] == [
        {"when": {"compiler": "clang-14"}, "packages": {"apt": ["bc"]}}
    ]

    done = fix("matrix: {compiler: [gcc-12, clang-14]}", saving(START, outcome))
    assert done.text == START and "add bc: the environments that needed it are gone" in done.said


def test_a_change_that_the_user_made_too_is_there_once(fix, saving):
    edited = START + "packages: {apt: bc}\n"
    done = fix(START, saving(edited, needs_bc))
    assert (done.text, done.statuses, done.said) == (edited, ["passed"], "--fix changed nothing.")


def test_the_users_option_wins_and_the_other_changes_are_written(fix, saving):
    edited = START + "project: {options: [-DTESTS=OFF]}\n"
    done = fix(START, saving(edited, needs_bc_and_a_switch))
    assert done.text.startswith(edited) and done.data["packages"] == {"apt": ["bc"]}
    assert "did not:\n  add -DTESTS=ON: the options hold -DTESTS=OFF" in done.said
    assert done.statuses == ["failed"]


def test_the_users_axis_wins_and_the_results_are_those_of_their_file(fix, saving, tmp_path):
    edited = "matrix: {base: debian:13}\n"
    done = fix("matrix: {}", saving(edited, only_on_debian_11))
    assert (done.text, done.statuses) == (edited, ["failed"])
    assert "set base to debian:11: you have changed `matrix.base`" in done.said
    assert "Moved" not in done.said and "bullseye" not in (tmp_path / "envgen.lock").read_text()


@pytest.mark.parametrize("edited", ["matrix: {compiler: [", None])
def test_a_file_that_is_broken_or_gone_stays_so_and_the_changes_are_shown(
    fix, saving, tmp_path, edited
):
    with pytest.raises(InputError, match=r"(?s)was changed while --fix ran.*\+    - bc"):
        fix(START, saving(edited, needs_bc))
    path = tmp_path / "envgen.yaml"
    assert (path.read_text() if path.exists() else None) == edited
    assert "'bc'" not in (tmp_path / "envgen.lock").read_text()


def test_a_lock_that_changed_meanwhile_is_not_replaced(fix, tmp_path):
    def outcome(environment):
        if has(environment, "bc"):
            (tmp_path / "envgen.lock").write_text("{}")
        return needs_bc(environment)

    assert fix(START, outcome).data["packages"] == {"apt": ["bc"]}
    assert (tmp_path / "envgen.lock").read_text() == "{}"


def test_ctrl_c_keeps_the_users_edit_too_and_says_what_it_wrote(fix, saving, tmp_path):
    def outcome(environment):
        if environment.project.options:
            raise KeyboardInterrupt
        return needs_bc_and_a_switch(environment)

    with pytest.raises(KeyboardInterrupt):
        fix(START, saving(START + "# mine\n", outcome))
    text = (tmp_path / "envgen.yaml").read_text()
    assert "# mine" in text and "- bc" in text and "TESTS" not in text
    assert "+    - bc" in fix.messages[-1]


@pytest.mark.parametrize("allowed", ["", "all"])
def test_a_change_that_would_ask_for_consent_is_left_to_the_user(
    fix, tmp_path, monkeypatch, allowed
):
    monkeypatch.setenv("ENVGEN_ALLOW", allowed)
    override = {"when": {"base": "debian:11"}, "project": {"pass_env": ["TOKEN"]}}
    text = json.dumps({"matrix": {}, "overrides": [override]})
    done = fix(text, only_on_debian_11)
    assert done.text == text and "would then need your consent to 'env:TOKEN'" in done.said
    assert not any(each.project.pass_env for each in fix.tested)
    assert not Consent(tmp_path).kept() and not Consent(tmp_path).asked()


def test_only_the_selected_environments_need_consent(fix):
    override = {"when": {"compiler": "gcc-11"}, "project": {"pass_env": ["TOKEN"]}}
    text = json.dumps({"matrix": {"compiler": ["gcc-11", "gcc-12"]}, "overrides": [override]})
    assert fix(text, needs_bc, where=["compiler=gcc-12"]).statuses == ["passed"]


def test_what_the_users_edit_asks_for_does_not_run_without_consent(fix, saving):
    with pytest.raises(ConsentNeeded, match="env:TOKEN"):
        fix(START, saving(START + "project: {pass_env: TOKEN}\n", needs_bc))
    assert "+    - bc" in fix.messages[-1]


def test_a_login_that_an_early_round_lacked_can_still_be_allowed(fix, tmp_path):
    login = Grant("login", "files.invalid")

    def outcome(environment):
        if "clang" in environment.name:
            return needs_bc(environment)
        Consent(tmp_path).note_asked([login])
        return failed("test")

    fix("matrix: {compiler: [gcc-12, clang-14]}", outcome)
    assert (Consent(tmp_path).asked(), Consent(tmp_path).kept()) == ({login}, set())
