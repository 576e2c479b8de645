"""No honest build fails: the twins of the 200 projects with planted bugs."""

from support.planted import check_honest, matrix_of
from support.planted.axes import IMAGES, SUBJECTS


def test_it_passes(folder, case):
    check_honest(folder, matrix_of(SUBJECTS, IMAGES), case)
