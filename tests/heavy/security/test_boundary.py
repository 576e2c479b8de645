"""The sweeps of tests/container/test_boundary.py, with the slow commands too."""

import pytest

from support import envgen
from support.boundary import find_escapes, find_leaks
from support.every_command import QUICK, SLOW
from support.projects import lay_out, project_folder

folder = pytest.fixture(project_folder)


def test_no_secret_is_written_or_printed(folder):
    assert find_leaks(folder, QUICK + SLOW) == []


def test_no_link_leads_a_write_outside(folder):
    envgen("lock", cwd=lay_out(folder))
    assert find_escapes(folder, QUICK + SLOW) == []
