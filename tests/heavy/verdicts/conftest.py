import pytest

from support import no_new_interpreter  # noqa: F401
from support.planted.generate import generate
from support.projects import project_folder


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        cases = [generate(seed) for seed in range(200)]
        cases.sort(key=lambda case: case.system)  # each system needs a lock of its own
        metafunc.parametrize("case", cases, ids=lambda case: f"{case.seed}-{case.subject.axis}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, engine):
    yield from project_folder(tmp_path_factory.mktemp("planted"), engine)
