"""No build evades an axis and passes, and no honest one fails: 200 generated pairs of projects."""

import pytest

from support import no_new_interpreter  # noqa: F401
from support.planted import check_evading, check_honest, matrix_of
from support.planted.axes import AXES, IMAGES, SUBJECTS
from support.planted.generate import CARRIERS, NAMINGS, generate
from support.planted.systems import SYSTEMS
from support.projects import project_folder

CASES = [generate(seed) for seed in range(200)]
MATRIX = matrix_of(SUBJECTS, IMAGES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, engine):
    yield from project_folder(tmp_path_factory.mktemp("planted"), engine)


def test_the_cases_cover_every_system_axis_and_manner():
    assert {case.system for case in CASES} == {system.name for system in SYSTEMS}
    assert {case.subject.axis for case in CASES} == set(AXES)
    assert {case.manner for case in CASES} == {*NAMINGS, *CARRIERS}


@pytest.mark.parametrize("check", [check_evading, check_honest], ids=["evading", "honest"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.seed}-{case.subject.axis}")
def test_the_verdict_is_right(folder, case, check):
    check(folder, MATRIX, case)
