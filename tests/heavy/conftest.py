import pytest

from support.apt_repository import FlatRepository, Key
from support.folders import empty_folder, folder, shared_lock, wide_folder  # noqa: F401
from support.servers import serving


@pytest.fixture(scope="session")
def key():
    return Key()


@pytest.fixture(scope="module")
def loopback_allowed():
    """Let a matrix name a server on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENVGEN_ALLOW", "address:127.0.0.1")
        yield


@pytest.fixture
def vendor(tmp_path, key, monkeypatch):
    """A third party's repository on loopback. `vendor.yaml` is its entry for a matrix file."""
    monkeypatch.setenv("ENVGEN_ALLOW", "address:127.0.0.1")
    repository = FlatRepository(tmp_path / "served" / "apt", key)
    with serving(tmp_path / "served") as repository.server:
        repository.yaml = (
            f"repositories: [{{name: vendor, url: '{repository.server.url}/apt', key: key.pub, "
            f"fingerprint: '{key.fingerprint}'}}]\n"
        )
        yield repository
