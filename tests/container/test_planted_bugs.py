"""No build evades an axis and passes, and no honest one fails. tests/heavy/verdicts has 200."""

from support.planted import check_evading, check_honest, matrix_of
from support.planted.axes import SUBJECTS
from support.planted.generate import generate
from support.planted.systems import CMAKE, COMMANDS, MAKE

# These need nothing but the usual image.
FLAG_SUBJECTS = [
    each
    for each in SUBJECTS
    if each.image == "gcc" and each.axis in ("std", "cpu", "sanitizer") and "cpp" in each.languages
]


def test_a_planted_bug_fails_and_its_honest_twin_passes(folder):
    matrix = matrix_of(FLAG_SUBJECTS, {"gcc": {"compiler": "gcc-12"}})
    for seed in range(4):
        case = generate(seed, FLAG_SUBJECTS, (COMMANDS, MAKE, CMAKE))
        check_evading(folder, matrix, case)
        check_honest(folder, matrix, case)
