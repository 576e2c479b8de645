"""What envgen makes of an engine's answers. A server on loopback stands in for the engine."""

import base64
import json
import os
import ssl
import sys
from types import SimpleNamespace

import pytest

from envgen.engine import images, namespaces
from envgen.engine.connection import connect
from envgen.engine.containers import container
from envgen.engine.logins import login_for
from envgen.errors import DownloadError, EngineError
from envgen.maintenance.doctor import examine
from envgen.progress import NullProgress
from envgen.sandbox import gpus
from envgen.sandbox.config import host_user
from envgen.settings import Settings
from support import write_files
from support.certificates import engine_certificates
from support.servers import free_port, serving

INFO = {
    "OSType": "linux",
    "Architecture": "x86_64",
    "NCPU": 2,
    "MemTotal": 2**32,
    "Driver": "overlay2",
    "ServerVersion": "28.1.1",
}
IMAGE = "registry.example/debian:12"
STORED = {"registry.example": {"auth": base64.b64encode(b"ci:sesame").decode()}}


@pytest.fixture
def reach(tmp_path, monkeypatch):
    """Connect to a server, after giving it an engine's answers."""
    monkeypatch.setenv("ENVGEN_ALLOW", "login:registry.example")
    programs = {"bin/docker": "#!/bin/sh\necho --provenance\n", "bin/podman": "#!/bin/sh\n"}
    for name in programs:
        (write_files(tmp_path, programs) / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("DOCKER_CONFIG", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
        monkeypatch.delenv(name, raising=False)

    def reach(server, *, name="Engine", refusal="", **info):
        answers = {"version": {"ApiVersion": "1.41", "Components": [name]}, "info": INFO | info}

        def answer(request):
            request.rfile.read(int(request.headers.get("Content-Length", 0)))
            body = answers.get(request.path.rpartition("/")[2])
            if refusal and not body:
                return request.answer(500, json.dumps({"message": refusal}).encode())
            return request.answer(200, json.dumps(body or {}).encode())

        server.intercept = answer
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        return connect(Settings(home=tmp_path / "home"), NullProgress())

    return reach


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as found:
        yield found


def configure(home, **config):
    write_files(home, {".docker/config.json": json.dumps(config)})


def sent_login(server):
    return json.loads(base64.urlsafe_b64decode(server.requests[-1].headers["X-Registry-Auth"]))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("helper", [None, "exit 1", "echo no JSON", "echo {}"])
def test_a_broken_credential_helper_is_passed_over(reach, server, tmp_path, helper):
    if helper:
        write_files(tmp_path, {"bin/docker-credential-old": f"#!/bin/sh\n{helper}\n"})
        (tmp_path / "bin/docker-credential-old").chmod(0o755)
    configure(tmp_path, credsStore="old", auths=STORED)
    engine = reach(server)
    images.find_in_registry(engine, "debian:12")
    assert sent_login(server) == {}
    images.find_in_registry(engine, IMAGE)
    assert sent_login(server)["password"] == "sesame"

    state = "fails" if helper else "is not on PATH"
    with pytest.raises(DownloadError, match=f"credential-old {state}.*delete `credsStore` from"):
        images.pull(reach(server, refusal="no basic auth credentials"), IMAGE, "linux/amd64")


def test_doctor_names_a_broken_credential_helper(reach, server, tmp_path):
    configure(tmp_path, credHelpers={"registry.example": "old"})
    settings = Settings(home=reach(server).settings.home, registry="registry.example/images")
    check = next(c for c in examine(settings, NullProgress()) if c.name in ("logins", "registry"))
    assert "docker-credential-old is not on PATH" in check.detail
    assert f"delete `credHelpers` from {tmp_path}/.docker/config.json" in check.fix


def test_a_damaged_login_is_named(reach, server, tmp_path):
    configure(tmp_path, auths={"registry.example": {"auth": ""}})
    with pytest.raises(EngineError, match=r"A login in .*config\.json cannot be read"):
        reach(server)


def test_podman_is_left_to_its_own_logins(reach, server):
    engine = reach(server, name="Podman Engine", ServerVersion="4.9.3", refusal="unauthorized")
    with pytest.raises(DownloadError, match=r"login registry\.example"):
        images.pull(engine, IMAGE, "linux/amd64")
    assert "X-Registry-Auth" not in server.requests[-1].headers


def test_a_tls_engine_keeps_its_own_authority(reach, tmp_path, monkeypatch):
    own, other = (engine_certificates(tmp_path / name) for name in ("own", "other"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own / "server/cert.pem", own / "server/key.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(other / "client/ca.pem"))
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("DOCKER_TLS_VERIFY", "1")
    with serving(tmp_path, context) as server:
        monkeypatch.setenv("DOCKER_CERT_PATH", str(own / "client"))
        assert reach(server).cpus == 2
        for wrong, cause in {other / "client": "verify failed", own: "a file is missing"}.items():
            monkeypatch.setenv("DOCKER_CERT_PATH", str(wrong))
            with pytest.raises(EngineError, match=f"TLS with .*{cause}.*Set DOCKER_CERT_PATH"):
                reach(server)


@pytest.mark.parametrize(
    ("host", "system", "kernel", "user"),
    [
        ("linux", "Docker Desktop", "6.10.14-linuxkit", "0:0"),
        ("linux", "Docker Desktop", "5.15.167.4-microsoft-standard-WSL2", "501:20"),
        ("darwin", "Docker Desktop", "6.10.14-linuxkit", "501:20"),
        ("linux", "Ubuntu 24.04.2 LTS", "6.8.0-60-generic", "501:20"),
    ],
)
def test_a_shell_runs_as_the_owner_of_shared_files(
    reach, server, monkeypatch, host, system, kernel, user
):
    monkeypatch.setattr(sys, "platform", host)
    monkeypatch.setattr(os, "getuid", lambda: 501)
    monkeypatch.setattr(os, "getgid", lambda: 20)
    assert host_user(reach(server, OperatingSystem=system, KernelVersion=kernel)) == user


def test_a_snap_has_its_own_logins_runtime_and_view_of_files(reach, server, tmp_path):
    configure(tmp_path / "snap/docker/current", auths=STORED)
    assert not login_for(reach(server), IMAGE).credentials
    refusal = "bind source path does not exist: /srv/app"
    engine = reach(server, DockerRootDir="/var/snap/docker/common/var-lib-docker", refusal=refusal)
    assert login_for(engine, IMAGE).credentials["username"] == "ci"
    assert gpus.request(engine, "0")["runtime"] == "nvidia"
    with pytest.raises(EngineError, match="snap sees only home"), container(engine, IMAGE):
        pass


def test_podman_is_asked_for_a_gpu_only_if_it_would_listen(reach, server):
    assert gpus.request(reach(server, name="Podman Engine", ServerVersion="5.4.2"), "0")
    with pytest.raises(EngineError, match=r"^Podman 4\.9\.3 ignores a request for a GPU"):
        gpus.discover(reach(server, name="Podman Engine", ServerVersion="4.9.3"), IMAGE)
    with pytest.raises(EngineError, match=r"^Podman 3\.4\.4 is too old"):
        reach(server, name="Podman Engine", ServerVersion="3.4.4")


@pytest.mark.parametrize(
    ("setting", "refuses", "allows", "fix"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", "1", "0", "Use another."),
        ("kernel/unprivileged_userns_clone", "0", "1", "sysctl kernel.unprivileged_userns_clone=1"),
        ("user/max_user_namespaces", "0", "9", "sysctl user.max_user_namespaces=15000"),
    ],
)
def test_each_restriction_of_user_namespaces_has_its_fix(
    tmp_path, monkeypatch, setting, refuses, allows, fix
):
    monkeypatch.setattr(os, "getuid", lambda: 501)
    monkeypatch.setattr(namespaces, "_SYSCTL", write_files(tmp_path, {setting: allows}))
    assert namespaces.restriction("apptainer", "Use another.") is None
    write_files(tmp_path, {setting: refuses})
    assert namespaces.restriction("apptainer", "Use another.").fix.endswith(fix)


def test_a_registry_that_a_checkout_names_gets_no_login_unasked(monkeypatch, tmp_path):
    write_files(tmp_path, {"docker/config.json": json.dumps({"auths": STORED})})
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    engine = SimpleNamespace(settings=Settings.from_environment(), snap=False)
    assert login_for(engine, IMAGE).credentials == {}
    monkeypatch.setenv("ENVGEN_REGISTRY", "registry.example/mine")
    engine.settings = Settings.from_environment()
    assert login_for(engine, IMAGE).credentials["username"] == "ci"
