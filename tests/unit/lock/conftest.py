import pytest


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    """Start with no lock of a shipped matrix, and no consent."""
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("ENVGEN_ALLOW", raising=False)
