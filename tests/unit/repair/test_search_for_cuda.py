"""What the loop of `test --fix` does for CUDA code, and for tests that need a GPU."""

from datetime import date

import pytest

from envgen.model import Case, Reach
from envgen.repair import dates
from envgen.repair.stamp import stamped
from envgen.runner.gpu_tests import SET_ASIDE
from support.repairs import PASSED, SYNTAX, failed, fixer, untested

fix = pytest.fixture(fixer, name="fix")


@pytest.mark.parametrize("compiled", [("a.c",), ("a.c", "k.cu")])
def test_cuda_is_added_only_if_that_compiles_the_projects_cuda_sources(fix, compiled):
    def outcome(environment):
        sources = compiled if environment.toolchain.get("cuda", "none") != "none" else ("a.c",)
        return PASSED | {"reach": Reach(compiled=sources, cuda=("k.cu",))}

    done = fix("matrix: {base: debian:12}", outcome)
    assert ("cuda" in done.data["matrix"]) == ("k.cu" in compiled)
    assert ("No CUDA source was compiled" in done.said) == ("k.cu" not in compiled)


def test_cuda_is_tried_when_a_build_with_cuda_sources_stops_for_no_known_cause(fix):
    def outcome(environment):
        if environment.toolchain.get("cuda", "none") == "none":
            return failed("build", "It stopped.", None) | {"reach": Reach(cuda=("k.cu",))}
        return PASSED | {"reach": Reach(compiled=("k.cu",), cuda=("k.cu",))}

    done = fix("matrix: {base: debian:12}", outcome)
    assert (done.statuses, done.rounds) == (["passed"], 2)


def test_cuda_is_tried_where_only_an_older_base_gets_as_far_as_to_need_it(fix):
    def outcome(environment):
        if environment.toolchain["base"] != "debian:11":
            return failed("build", evidence=SYNTAX) | {"reach": Reach(cuda=("k.cu",))}
        if environment.toolchain.get("cuda", "none") == "none":
            return failed("build", "It stopped.") | {"reach": Reach(cuda=("k.cu",))}
        return PASSED | {"reach": Reach(compiled=("k.cu",), cuda=("k.cu",))}

    assert fix("matrix: {}", outcome).statuses == ["passed"]


def test_tests_that_are_found_and_all_need_a_gpu_are_kept(fix):
    def outcome(environment):
        if "PYTEST_ADDOPTS" not in environment.env:
            return untested(("other", {"env": {"PYTEST_ADDOPTS": "x"}}))
        if not environment.project.needs_gpu:
            return failed("test", remedy={"project": {"needs_gpu": ["a"]}}, kind="gpu-tests")
        aside = Case(name="a", status="skipped", message=SET_ASIDE)
        return failed("build", kind="needs-gpu") | {"status": "built", "cases": (aside,)}

    assert fix("matrix: {}", outcome).statuses == ["built"]


@pytest.mark.parametrize(("aside", "is_kept"), [("a.*", True), ("b.*", False)])
def test_a_guess_stays_if_what_failed_then_only_needs_a_gpu(fix, aside, is_kept, monkeypatch):
    monkeypatch.setattr(dates, "date_of", lambda _: date(2019, 10, 2))

    def outcome(environment):
        if environment.project.needs_gpu:
            cases = (Case(name=aside, status="skipped", message=SET_ASIDE),)
            return {"status": "built", "cases": cases}
        if environment.recipe.packages.pip_before:
            return failed("test", remedy={"project": {"needs_gpu": [aside]}}, kind="gpu-tests") | {
                "cases": (Case(name=aside.replace("*", "kernel"), status="failed"),)
            }
        return failed("test")

    done = fix("matrix: {python: 3.7}\npackages: {pip: [numpy]}", outcome)
    assert done.statuses == (["built"] if is_kept else ["failed"])


def test_code_from_before_the_oldest_pytorch_gets_that_one_with_its_cuda(fix, monkeypatch):
    monkeypatch.setattr(dates, "date_of", lambda _: date(2020, 5, 1))

    def outcome(environment):
        if environment.toolchain.get("pytorch") != "any":
            return failed("build", "No torch.", {"matrix": {"pytorch": "any", "cuda": "12.4"}})
        parts = {part.name: part.version for part in environment.recipe.parts}
        return PASSED if parts["pytorch"] == "1.13" else failed("test")

    text = stamped("matrix: {python: any}\npackages: {pip: [numpy]}\n")
    done = fix(text, outcome)
    assert done.statuses == ["passed"]
    assert (done.data["matrix"]["cuda"], done.data["packages"]["pip_before"]) == (
        "11.8",
        "2022-12-27",
    )


@pytest.mark.parametrize(("others", "is_kept"), [(("host.c",), True), ((), False)])
def test_only_the_programs_that_asked_for_a_gpu_may_go_unstarted(fix, others, is_kept, monkeypatch):
    monkeypatch.setattr(dates, "date_of", lambda _: date(2019, 10, 2))

    def outcome(environment):
        if environment.project.needs_gpu:
            cases = (Case(name="kernel", status="skipped", message=SET_ASIDE),)
            return {"status": "built", "cases": cases, "reach": Reach(started=others)}
        if environment.recipe.packages.pip_before:
            aside = {"project": {"needs_gpu": ["kernel"]}}
            return failed("test", remedy=aside, kind="gpu-tests") | {
                "cases": (Case(name="kernel", status="failed"),),
                "reach": Reach(started=("kernel.c", *others)),
            }
        return failed("test") | {"cases": (), "reach": Reach(started=("kernel.c", "host.c"))}

    done = fix("matrix: {python: 3.7}\npackages: {pip: [numpy]}", outcome)
    assert done.statuses == (["built"] if is_kept else ["failed"])


def test_the_error_that_keeps_cuda_out_of_a_passing_draft_is_quoted(fix):
    def outcome(environment):
        if environment.toolchain.get("cuda", "none") == "none":
            return PASSED | {"reach": Reach(compiled=("a.c",), cuda=("k.cu",))}
        stop = failed("configure", "It stopped.", evidence="Parse error.", kind="source")
        return stop | {"reach": Reach(cuda=("k.cu",))}

    assert "  With CUDA: It stopped.\n    | Parse error." in fix("matrix: {}", outcome).said
