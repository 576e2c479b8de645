from dataclasses import replace

from envgen import catalog
from envgen.bisect.experiment import Budget, Experiment
from envgen.bisect.search import BisectStep
from envgen.model import Finding
from envgen.util.patterns import matches
from support.runs import result

VALUES = {axis: catalog.load().values(axis) for axis in catalog.load().axes}


def experiment(fails, failed, *passed, findings=()):
    def test(label, toolchain):
        status = "failed" if fails(toolchain) else "passed"
        return BisectStep(value=label, result=result(status, **toolchain))

    failure = replace(result("failed", **failed), findings=findings)
    return Experiment(failure, [result("passed", **each) for each in passed], VALUES, test)


def from_gcc_14(toolchain):
    return matches("gcc>=14", toolchain["compiler"])


def boundary(one, budget=Budget()):  # noqa: B008
    most = one.most_builds()
    axis, found = one.run(budget)
    assert len(one.trials) <= most
    return axis, found.last_good.value, found.first_bad.value


def test_of_the_axes_that_differ_it_finds_the_one_that_matters():
    failed, passed = {"cmake": "4.1", "compiler": "gcc-16"}, {"cmake": "3.20", "compiler": "gcc-9"}
    assert boundary(experiment(from_gcc_14, failed, passed)) == ("compiler", "gcc-13", "gcc-14")


def test_what_the_last_run_showed_is_not_built_again():
    one = experiment(
        from_gcc_14, {"compiler": "gcc-14"}, {"compiler": "clang-14"}, {"compiler": "gcc-13"}
    )
    assert (boundary(one), one.trials) == (("compiler", "gcc-13", "gcc-14"), [])


def test_with_no_pass_it_takes_the_findings_advice_and_then_the_neighbours():
    advice = Finding(cause="", evidence="", fix="", remedy={"matrix": {"compiler": "gcc-13"}})
    advised = experiment(from_gcc_14, {"compiler": "gcc-14"}, findings=(advice,))
    assert (boundary(advised)[1], len(advised.trials)) == ("gcc-13", 1)
    assert boundary(experiment(from_gcc_14, {"compiler": "gcc-15"}))[1:] == ("gcc-13", "gcc-14")


def test_a_failure_everywhere_has_no_axis():
    assert experiment(lambda _: True, {"compiler": "gcc-12"}).run(Budget()) is None


def test_the_budget_is_kept():
    one = experiment(from_gcc_14, {"compiler": "gcc-16"}, {"compiler": "gcc-7"})
    _, found = one.run(Budget(builds=1))
    assert (len(one.trials), one.ran_out, bool(found.undecided)) == (1, True, True)
