import pytest

from envgen.engine import connection
from envgen.errors import EngineError
from envgen.progress import NullProgress
from envgen.secrets import redact
from envgen.settings import Settings
from support import envgen, envgen_json


def test_a_stopped_engine_is_named_with_what_to_do(tmp_path):
    stopped = {"DOCKER_HOST": f"unix://{tmp_path}/docker.sock"}
    said = envgen("build", "cuda10-stub", env=stopped, status=3).stderr
    assert f"{tmp_path}/docker.sock is not running" in said
    assert "systemctl start docker" in said
    check = envgen_json("doctor", env=stopped, status=3)["checks"][0]
    assert (check["name"], check["status"]) == ("engine", "problem")
    assert "systemctl start docker" in check["fix"]


def test_an_unknown_context_is_named(monkeypatch):
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    said = envgen("build", "cuda10-stub", env={"DOCKER_CONTEXT": "nowhere"}, status=3).stderr
    assert "no Docker context nowhere" in said


@pytest.mark.parametrize(
    ("error", "installed", "engine", "message"),
    [
        (PermissionError(13, "Permission denied"), True, "auto", "Join the group `docker`"),
        (ConnectionRefusedError(), True, "auto", "(?s)is not running.*doctor --setup"),
        (FileNotFoundError(), False, "docker", "No container engine is installed"),
    ],
)
def test_denied_stopped_and_missing_are_told_apart(
    tmp_path, monkeypatch, error, installed, engine, message
):
    def refuse(**_):
        raise error

    monkeypatch.delenv("DOCKER_HOST", raising=False)
    monkeypatch.setenv("DOCKER_CONTEXT", "default")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(connection.docker, "from_env", refuse)
    monkeypatch.setattr(connection, "_docker_is_installed", lambda: installed)
    with pytest.raises(EngineError, match=message):
        connection.connect(Settings(home=tmp_path, engine=engine), NullProgress())


@pytest.mark.parametrize("variable", ["ENVGEN_BASES", "ENVGEN_ENGINE", "ENVGEN_TIMEOUT"])
def test_a_bad_setting_is_named(variable):
    assert variable in envgen("build", "cuda10-stub", env={variable: "soon"}, status=2).stderr


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://ci:p@ss@host/a", "https://host/a"),
        ("https://token@host/t/secret/conda-forge/a?signature=b", "https://host/conda-forge/a"),
        ("http://host/pool/main/t/tzdata/a.deb", "http://host/pool/main/t/tzdata/a.deb"),
        ("ssh://git@host/a.git", "ssh://git@host/a.git"),
        ("socks5://ci:secret@host", "socks5://host"),
    ],
)
def test_a_message_loses_credentials_and_nothing_else(address, shown):
    assert redact(f"at {address} now") == f"at {shown} now"
