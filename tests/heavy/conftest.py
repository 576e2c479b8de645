import pytest

from support.apt_repository import FlatRepository, Key
from support.servers import serving


@pytest.fixture(scope="session")
def key():
    return Key()


@pytest.fixture
def vendor(tmp_path, key):
    """A third party's repository on loopback. `vendor.yaml` is its entry for a matrix file."""
    repository = FlatRepository(tmp_path / "served" / "apt", key)
    with serving(tmp_path / "served") as repository.server:
        repository.yaml = (
            f"repositories: [{{name: vendor, url: '{repository.server.url}/apt', key: key.pub, "
            f"fingerprint: '{key.fingerprint}'}}]\n"
        )
        yield repository
