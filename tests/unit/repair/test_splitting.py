"""When `test --fix` gives a draft a second environment, and what becomes of the first one."""

import pytest

from envgen.model import Case
from envgen.repair.stamp import stamped
from support.repairs import PASSED, failed, fixer, has, lacks

fix = pytest.fixture(fixer, name="fix")

WITH_CUDA = """\
matrix:
  cuda: 12.4                   # It has CUDA sources.
cuda_libs:
  - cublas                     # a.cu includes cublas.h.
project:
  options:
    - -DTESTS=ON               # for the tests
    - -DUSE_CUDA=ON            # for the kernels
  needs_gpu:
    - b
"""
BOTH = {"status": "passed", "cases": tuple(Case(name=name, status="passed") for name in "ab")}
BINDINGS = {"python/setup.py": "", "python/tests/test_p.py": ""}
LEAVES_OUT = PASSED | {"tests_left_out": ("python/tests/test_p.py",)}


def has_cuda(environment):
    return environment.toolchain.get("cuda", "none") != "none"


def test_only_the_settings_for_cuda_move_and_keep_their_comments(fix):
    done = fix(stamped(WITH_CUDA), lambda each: PASSED if has_cuda(each) else BOTH)
    assert done.statuses == ["passed", "passed"]
    assert done.data == {
        "matrix": {"cuda": ["12.4", "none"]},
        "project": {"options": ["-DTESTS=ON"]},
        "overrides": [
            {
                "when": {"cuda": "any"},
                "cuda_libs": ["cublas"],
                "project": {"options": ["-DUSE_CUDA=ON"], "needs_gpu": ["b"]},
            }
        ],
    }
    assert all(each in done.text for each in ("# for the kernels", "# a.cu includes cublas.h."))


def test_the_users_own_commands_for_a_gpu_all_run_without_cuda(fix):
    text = "matrix:\n  cuda: 12.4\nproject:\n  test: ./a\n  gpu_test: ./b\n"
    done = fix(stamped(text), lambda each: PASSED if has_cuda(each) else BOTH)
    assert done.data["project"] == {"test": ["./a", "./b"]}
    assert done.data["overrides"][0]["project"] == {"test": "./a", "gpu_test": "./b"}


@pytest.mark.parametrize("without", [PASSED, failed("configure"), failed("test", "It is off.")])
def test_one_that_passes_no_more_tests_is_not_added(fix, without):
    done = fix(stamped(WITH_CUDA), lambda each: PASSED if has_cuda(each) else without)
    assert (done.statuses, done.diff) == (["passed"], "")
    assert ("It is off." in done.said) == (without.get("step") == "test")


def test_a_file_that_the_user_has_edited_gains_none(fix):
    done = fix(WITH_CUDA, lambda each: PASSED if has_cuda(each) else BOTH)
    assert (done.statuses, done.text) == (["passed"], WITH_CUDA)


def test_the_second_suite_has_a_search_of_its_own_whose_changes_are_only_its(fix):
    def outcome(environment):
        if environment.project.system != "python":
            return LEAVES_OUT
        return BOTH if has(environment, "swig") else lacks("swig")

    text = "matrix: {}\nproject:\n  options:\n    - -DA=1\n"
    done = fix(stamped(text), outcome, files=BINDINGS)
    assert done.statuses == ["passed", "passed"]
    assert done.data["variants"]["suite"] == {
        "cmake": {"project": {"system": "cmake", "options": ["-DA=1"]}},
        "python": {"project": {"system": "python", "directory": "python"}},
    }
    assert [each["packages"] for each in done.data["overrides"]] == [{"apt": ["swig"]}]
    assert "project" not in done.data


def test_one_whose_axis_would_break_the_first_is_not_added(fix):
    def outcome(environment):
        has_fftw = environment.toolchain.get("fftw", "none") != "none"
        if environment.project.system != "python":
            return failed("build") if has_fftw else LEAVES_OUT
        return BOTH if has_fftw else failed("build", "No FFTW.", {"matrix": {"fftw": "any"}})

    done = fix(stamped("matrix: {}\n"), outcome, files=BINDINGS)
    assert (done.statuses, done.diff) == (["passed"], "")
