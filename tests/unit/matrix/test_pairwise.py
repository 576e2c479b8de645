import itertools
import random

import pytest

from envgen.errors import InputError
from envgen.matrix.pairwise import cover
from support import envgen


def pairs(rows):
    return {pair for row in rows for pair in itertools.combinations(sorted(row.items()), 2)}


def forbidding(bans):
    return lambda row: not any(ban.items() <= row.items() for ban in bans)


@pytest.mark.parametrize("seed", range(60))
def test_every_valid_pair_is_covered_by_valid_combinations(seed):
    rng = random.Random(seed)
    axes = {axis: list("1234"[: rng.randint(2, 4)]) for axis in "abcde"}
    seen, hidden = (
        [
            {axis: rng.choice(axes[axis]) for axis in rng.sample("abcde", rng.randint(2, 3))}
            for _ in range(rng.randint(0, 8))
        ]
        for _ in range(2)
    )
    valid = forbidding(seen + hidden)
    rows, impossible = cover(axes, forbidding(seen), valid)
    every = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    good = list(filter(valid, every))
    assert all(map(valid, rows))
    assert pairs(rows) == pairs(good)
    assert not any(part.items() <= row.items() for part in impossible for row in good)


def test_a_vast_product_is_not_enumerated():
    axes = {f"a{n:02}": list("12345") for n in range(15)}
    judged = []
    # a00=1 and a01=1 each pass alone, and between them forbid every value of the last axis.
    allowed = forbidding(
        [{"a00": "1", "a14": value} for value in "12"]
        + [{"a01": "1", "a14": value} for value in "345"]
    )

    def judge(row):
        judged.append(row)
        return allowed(row)

    rows, impossible = cover(axes, judge, judge)
    assert len(impossible) == 6
    assert {"a00": "1", "a01": "1"} in impossible
    assert len(pairs(rows)) == 105 * 25 - 6
    assert len(rows) < 70
    assert len(judged) < 10_000


MATRIX = """
matrix:
  base: [debian:12, debian:13]
  compiler: [gcc-12, gcc-13, gcc-14, clang-16]
  cuda: [none, 12.4, 13.0]
  driver: [stub, host]
  blas: [openblas, blis]
variants: {mode: {release: , asan: }}
exclude: [{compiler: clang, mode: asan}]
"""


def test_a_real_matrix_keeps_its_pairs_with_few_environments(load):
    every, few = load(MATRIX), load(f"{MATRIX}select: pairwise")
    assert pairs(one.toolchain for one in few.environments) == pairs(
        one.toolchain for one in every.environments
    )
    assert all(one in every.environments for one in few.environments)
    assert len(few.environments) < len(every.environments) / 4
    assert "nvcc-gcc" in {one.name: one.reason for one in few.rejected}["demo-gcc-14-cuda-12.4"]


def test_the_answer_is_the_same_in_every_process(write):
    write(f"{MATRIX}select: pairwise")
    assert len({envgen("list", env={"PYTHONHASHSEED": seed}).stdout for seed in (1, 2, 3)}) == 1


def test_single_values_that_conflict_are_rejected_once(load):
    with pytest.raises(InputError, match=r"rejected:\n  demo: .*nvcc-gcc.*$"):
        load("""
            select: pairwise
            matrix: {compiler: gcc-14, cuda: 12.4}
            variants: {a: &both {on: , off: }, b: *both, c: *both}
        """)


def test_one_axis_keeps_every_value(load):
    assert len(load("matrix: {std: [14, 17, 20]}\nselect: pairwise").environments) == 3
