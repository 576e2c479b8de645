import shutil

import pytest

from support import envgen
from support.projects import lay_out, project_folder

empty_folder = pytest.fixture(project_folder)


@pytest.fixture(scope="session")
def usual_lock(tmp_path_factory):
    folder = lay_out(tmp_path_factory.mktemp("usual"))
    envgen("lock", cwd=folder)
    return folder / "envgen.lock"


@pytest.fixture
def folder(empty_folder, usual_lock):
    """A folder with a lock for `lay_out`'s usual toolchain, so that it is solved only once."""
    shutil.copy(usual_lock, empty_folder)
    return empty_folder
