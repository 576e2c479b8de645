"""The examples that need only Python beside a compiler."""

import shutil
import zipfile

import pytest

from support import copy_example, envgen
from support.projects import project_folder, result_of

folder = pytest.fixture(project_folder)


def test_rolling_builds_tests_and_delivers_a_wheel_offline(folder):
    project = copy_example("rolling", folder)
    envgen("build", cwd=project)
    result = result_of(project, "--offline")
    assert (result["status"], result["tests"]["passed"]) == ("passed", 4)

    shutil.rmtree(project / ".envgen")
    assert result_of(project, "--offline")["cached"]
    (wheel,) = (project / ".envgen/artifacts/rolling").iterdir()
    assert any(name.endswith(".so") for name in zipfile.ZipFile(wheel).namelist())

    assert result_of(project, "--offline", "--filter", "empty")["tests"]["passed"] == 1
