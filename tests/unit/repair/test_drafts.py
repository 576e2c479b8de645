"""`--fix` may change what `init` guessed, until the user edits the draft."""

import pytest

from envgen.repair.stamp import stamped
from support.repairs import PASSED, failed, fixer

fix = pytest.fixture(fixer, name="fix")

DRAFT = "version: 1\nmatrix:\n  cuda: 12.4  # the usual one\n"


def needs_cuda_11(environment):
    if environment.toolchain["cuda"] == "11.8":
        return PASSED
    return failed("build", "CUDA 12 removed it.", {"matrix": {"cuda": "11.8"}})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_drafts_axis_moves_with_the_compiler_that_the_rules_ask_for(fix, newline):
    done = fix(stamped(DRAFT).replace("\n", newline), needs_cuda_11)
    assert done.data["matrix"] == {"cuda": "11.8", "compiler": "gcc-11"}
    assert (done.statuses, done.rounds) == (["passed"], 2)
    assert done.text.startswith("version: 1") and "usual" not in done.text


def test_an_edited_draft_is_the_users(fix):
    text = stamped(DRAFT) + "  base: debian:12\n"
    done = fix(text, needs_cuda_11)
    assert (done.text, done.statuses) == (text, ["failed"])
    assert "may not set cuda to 11.8: the matrix asks for cuda 12.4" in done.said


def test_a_compiler_that_the_user_chose_does_not_move_for_the_rules(fix):
    text = "matrix: {base: debian:12, cuda: any, compiler: clang-19}"
    done = fix(text, needs_cuda_11)
    assert "clang-19" in done.text and done.statuses == ["failed"]


@pytest.mark.parametrize("is_draft", [True, False])
def test_only_a_draft_loses_a_library_that_the_build_has_its_own_copy_of(fix, is_draft):
    def outcome(environment):
        if environment.toolchain.get("googletest", "none") == "none":
            return PASSED
        remedy = {"matrix": {"googletest": "none"}}
        return failed("build", "Another was used.", remedy, kind="axis-contradicted")

    text = "version: 1\nmatrix:\n  googletest: any\n"
    done = fix(stamped(text) if is_draft else text, outcome)
    assert done.statuses == ["passed" if is_draft else "failed"]
