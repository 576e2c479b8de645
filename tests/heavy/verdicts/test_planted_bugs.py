"""No build evades an axis and passes: 200 generated projects."""

from support.planted import check_evading, matrix_of
from support.planted.axes import AXES, IMAGES, SUBJECTS
from support.planted.generate import CARRIERS, NAMINGS, generate
from support.planted.systems import SYSTEMS


def test_the_cases_cover_every_system_axis_and_manner():
    cases = [generate(seed) for seed in range(200)]
    assert {case.system for case in cases} == {system.name for system in SYSTEMS}
    assert {case.subject.axis for case in cases} == set(AXES)
    assert {case.manner for case in cases} == {*NAMINGS, *CARRIERS}


def test_it_fails(folder, case):
    check_evading(folder, matrix_of(SUBJECTS, IMAGES), case)
