"""Caches change what a verdict costs, never what it is. tests/heavy makes 200 edits,
with every build system.
"""

from support.random_edits import check_random_edits


def test_a_warm_verdict_equals_that_of_an_empty_cache(wide_folder):
    check_random_edits(wide_folder, "cmake", seed=0, edits=2)
