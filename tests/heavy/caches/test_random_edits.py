"""Caches change what a verdict costs, never what it is: 200 edits."""

import pytest

from support.projects import project_folder
from support.random_edits import BUILD_FILES, check_random_edits

folder = pytest.fixture(project_folder)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("system", BUILD_FILES)
def test_a_warm_verdict_equals_that_of_an_empty_cache(folder, system, seed):
    check_random_edits(folder, system, seed, edits=20)
