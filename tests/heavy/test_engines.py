"""A machine with no engine, a user who is not root, and an engine that is reached over TCP."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import pytest

from support import ENVGEN, ROOT, envgen, envgen_json, write_files
from support.engines import private_podman, stop_podman
from support.projects import CMAKE
from support.servers import forwarding
from support.tools import debian_tool

PROJECT = {"envgen.yaml": "name: app\nmatrix: {compiler: gcc-12}\n", **CMAKE}
UID = 4321


def without_docker(script, *, installed=False):
    """A command that runs a script where Docker's socket, and perhaps its daemon, is not there."""
    hide = "mount -t tmpfs none /run"
    if not installed:
        hide += f" && mount --bind /dev/null {debian_tool('docker.io', 'dockerd')}"
    return [
        "env",
        "--unset=DOCKER_HOST",
        "unshare",
        "--mount",
        "sh",
        "-ec",
        f"{hide}\n{script}",
        "sh",
    ]


def test_a_stopped_docker_offers_a_private_podman(tmp_path):
    write_files(tmp_path, PROJECT)
    with private_podman(tmp_path / "home"):

        def stopped(*arguments):
            command = [*without_docker('exec "$@"', installed=True), *ENVGEN, *arguments]
            env = os.environ | {"ENVGEN_HOME": str(tmp_path / "home")}
            return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

        refused = stopped("lock")
        assert refused.returncode == 3
        assert "is not running" in refused.stderr
        assert "envgen doctor --setup" in refused.stderr
        checks = json.loads(stopped("doctor", "--setup", "--json").stdout)["checks"]
        assert checks[0]["detail"].startswith("Podman 5")
        assert {c["name"] for c in checks if c["status"] == "ok"} >= {"builder", "debian", "pypi"}


@pytest.fixture
def stranger():
    """Runs envgen as a real user who is not root. The user exists only in a mount namespace."""
    debian_tool("uidmap", "newuidmap")
    folder = Path(tempfile.mkdtemp(prefix="rootless-"))
    folder.chmod(0o755)
    entries = {
        "passwd": f"stranger:x:{UID}:{UID}::{folder}/home:/bin/sh",
        "group": f"stranger:x:{UID}:",
        "subuid": "stranger:500000:65536",
        "subgid": "stranger:500000:65536",
    }
    script = ""
    for name, entry in entries.items():
        (folder / name).write_text(f"{Path('/etc', name).read_text()}{entry}\n")
        script += f"mount --bind {folder}/{name} /etc/{name}\n"
    for name, source in {"code": ROOT, "libraries": sysconfig.get_path("purelib")}.items():
        (folder / name).mkdir()
        script += f"mount --bind {source} {folder}/{name}\n"
    script += f'exec setpriv --reuid={UID} --regid={UID} --clear-groups "$@"'
    project = write_files(folder / "home" / "project", PROJECT)
    subprocess.run(["chown", "-R", f"{UID}:{UID}", folder / "home"], check=True)
    env = {name: value for name, value in os.environ.items() if name != "ENVGEN_HOME"} | {
        "HOME": str(folder / "home"),
        "USER": "stranger",
        "LOGNAME": "stranger",
        "PATH": "/usr/bin:/bin",
        "PYTHONPATH": f"{folder}/code/generator:{folder}/libraries",
    }

    def run(*arguments):
        command = [*without_docker(script), "/usr/bin/python3", "-m", "envgen", *arguments]
        done = subprocess.run(
            command, cwd=project, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    yield project, run
    stop_podman(folder)
    shutil.rmtree(folder, ignore_errors=True)


def test_with_no_engine_a_user_gets_a_rootless_podman_and_owns_every_file(stranger):
    project, run = stranger
    done = run("test", "--json")
    assert "uses its own Podman" in done.stderr
    assert json.loads(done.stdout)["results"][0]["tests"]["passed"] == 1
    run("run", "--", "sh", "-c", "step && touch made")
    assert (project / "made").exists()
    assert {path.lstat().st_uid for path in project.rglob("*")} == {UID}


def test_a_remote_engine_through_a_context(tmp_path, engine, monkeypatch):
    project = write_files(tmp_path / "project", PROJECT)
    socket = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    never_built = f"{{packages: [make], setup: ['touch /{time.time_ns()}']}}"
    matrix = "name: app\ncomponents: [mark.yaml]\nmatrix: {mark: any}"
    write_files(project, {"envgen.yaml": matrix, "mark.yaml": f"providers: {{apt: {never_built}}}"})
    with forwarding(socket) as port:
        for words in (["create", "far", f"--docker=host=tcp://127.0.0.1:{port}"], ["use", "far"]):
            subprocess.run(["docker", "context", *words], check=True, capture_output=True)
        assert envgen_json("test", cwd=project)["results"][0]["status"] == "passed"
        ran = envgen("run", "--", "cat", "answer.c", cwd=project)
        assert "return 42" in ran.stdout
        assert "copy" in ran.stderr
    assert f"127.0.0.1:{port} is not running" in envgen("build", cwd=project, status=3).stderr
