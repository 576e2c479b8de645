import random

import pytest

from envgen.util.patterns import matches, version_key


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("12", "12 12.4 12.4.1 12.4@conda gcc-12", "1 120 11.12 none any"),
        ("3.2", "3.2 3.2.1", "3.21 3"),
        ("3.10", "3.10", "3.1"),
        ("gcc-12", "gcc-12 gcc-12.3 gcc-12@conda GCC-12", "gcc-1 gcc-120 clang-12 gcc"),
        ("gcc-12@conda", "gcc-12@conda gcc-12.3@conda", "gcc-12 gcc-12@apt"),
        ("clang", "clang clang-16 clang-16@conda", "gcc-12 clangd-16"),
        ("debian", "debian:12", "ubuntu:22.04"),
        ("x86-64", "x86-64", "x86-64-v2"),
        ("61", "61", "61;75"),
        ("clang-*", "clang-16 clang-16@conda", "gcc-12"),
        ("*.4", "12.4 12.4@nvidia", "12.40"),
        ("*@conda", "gcc-12@conda", "gcc-12"),
        ("any", "12.4 any gcc-12", "none"),
        ("none", "none", "any 12"),
        (">=12", "12 12.0 13 gcc-12 12.4@conda", "11.8 none any"),
        (">12", "13", "12 12.4"),
        ("<=12.4", "12 12.4 12.4.1 9", "12.5 12.40"),
        (">= 11, < 12.4", "11 12.3.9", "10.2 12.4 12.4.1"),
        ("gcc>=13", "gcc-13 gcc-14@conda", "gcc-9 clang-16"),
        (">=gcc-13", "gcc-13", "gcc-12 clang-16"),
        ("debian>=13", "debian:13", "debian:12 ubuntu:22.04"),
        (">=x86-64-v3", "x86-64-v3 x86-64-v4", "x86-64 x86-64-v2"),
        ("!=12", "11 13.0 none", "12 12.4"),
        ("==3.21", "3.21 3.21.12", "3.2"),
    ],
)
def test_matches(pattern, yes, no):
    assert [value for value in f"{yes} {no}".split() if matches(pattern, value)] == yes.split()


def test_version_key():
    assert version_key("gcc-12.3@conda") == (12, 3)
    assert version_key("ubuntu:22.04") == (22, 4)
    assert version_key("x86-64-v3") == (3,)
    assert version_key("none") == ()
    assert sorted(["3.10", "3.9", "3.21"], key=version_key) == ["3.9", "3.10", "3.21"]


def test_a_version_is_below_within_or_above_a_bound():
    rng = random.Random(1)
    for _ in range(2000):
        bound, value = (
            ".".join(str(rng.choice([0, 1, 2, 10, 21])) for _ in range(parts))
            for parts in (rng.randint(1, 3), 3)
        )
        assert sum(matches(sign + bound, value) for sign in ("<", "", ">")) == 1
        assert matches(f">={bound}", value) != matches(f"<{bound}", value)
        assert matches(f"<={bound}", value) != matches(f">{bound}", value)
