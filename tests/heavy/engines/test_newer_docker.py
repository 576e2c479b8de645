"""Docker 26 as users have it: the containerd image store, no root, a login, a snap, and TLS."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import docker
import pytest
import yaml

from support import ROOT, envgen, envgen_json, write_files
from support.certificates import engine_certificates
from support.engines import CONTAINERD_STORE, daemon_pid, private_docker, tunnel
from support.locks import base_image
from support.projects import CMAKE, commit
from support.servers import LOGIN, free_port, registry
from support.users import UID, new_user, own_variables

PROJECT = {"envgen.yaml": "name: app\nmatrix: {compiler: gcc-12}\n", **CMAKE}
STALE = {"credsStore": "left-behind"}


def passed(done):
    (result,) = json.loads(done.stdout)["results"]
    return result["status"] == "passed" and not result["cached"] and result["tests"]["passed"] == 1


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    settings = CONTAINERD_STORE | {"group": str(UID)}
    with private_docker(tmp_path_factory.mktemp("engine"), newer=True, settings=settings) as found:
        Path(found.removeprefix("unix://")).parent.chmod(0o755)
        with docker.APIClient(found) as api:
            assert api.info()["ServerVersion"].startswith("26.")
            assert "containerd.snapshotter" in str(api.info()["DriverStatus"])
        yield found


@pytest.fixture(scope="module")
def built(address, tmp_path_factory):
    """A project after its first run, with a credential helper named that is not there."""
    project = write_files(tmp_path_factory.mktemp("project"), PROJECT)
    config = write_files(tmp_path_factory.mktemp("docker"), {"config.json": json.dumps(STALE)})
    env = {"DOCKER_HOST": address, "DOCKER_CONFIG": config}
    return project, envgen("test", "--json", cwd=project, env=env)


@pytest.fixture(scope="module")
def bases(address, built, tmp_path_factory):
    """A registry that asks for a login, and has a base."""
    with (
        registry(tmp_path_factory.mktemp("registry"), login=True) as host,
        tunnel(address, host.partition(":")[2], inwards=False),
        docker.APIClient(address) as api,
    ):
        api.tag(base_image(built[0]), f"{host}/debian", "12")
        login = {"username": LOGIN["Username"], "password": LOGIN["Secret"]}
        assert "error" not in api.push(f"{host}/debian", "12", auth_config=login)
        api.remove_image(f"{host}/debian:12")
        yield host


@pytest.fixture(scope="module")
def member(address, bases):
    """A member of the engine's group, who takes bases from that registry."""
    with new_user(PROJECT) as user:
        user.env |= {
            "DOCKER_HOST": address,
            "ENVGEN_BASES": "registry",
            "ENVGEN_MIRROR_IMAGES": bases,
            "PATH": f"{user.home}/bin:{user.env['PATH']}",
        }
        yield user


def log_in(user, host):
    user.write(
        {
            ".docker/config.json": json.dumps({"credHelpers": {host: "test"}}),
            "bin/docker-credential-test": f"#!/bin/sh\necho '{json.dumps(LOGIN)}'\n",
        }
    )
    (user.home / "bin/docker-credential-test").chmod(0o755)


def test_the_main_job_and_verify_on_the_containerd_store(address, built):
    project, first = built
    assert passed(first)
    assert "credential" not in first.stderr
    (image,) = envgen_json("verify", cwd=project, env={"DOCKER_HOST": address})["images"]
    assert image["files"] > 1000 and image["differences"] == []


def test_a_user_who_is_not_root_takes_a_base_that_needs_a_login(member, bases):
    assert f"run `docker login {bases}`" in member.envgen("test", status=3).stdout
    member.write({".docker/config.json": json.dumps(STALE)})
    assert "docker-credential-left-behind is not on PATH" in member.envgen("test", status=3).stdout

    log_in(member, bases)
    assert passed(member.envgen("test", "--json"))
    lock = (member.project / "envgen.lock").read_text()
    assert "debian:12@sha256:" in lock and LOGIN["Secret"] not in lock
    member.envgen("run", "--", "touch", "made")
    assert {path.lstat().st_uid for path in member.project.rglob("*")} == {UID}


def test_a_bundle_with_a_registrys_base_needs_no_network(member, bases, tmp_path):
    log_in(member, bases)
    member.envgen("bundle", "--out", "../app.tar")
    project = write_files(tmp_path / "project", PROJECT)
    with private_docker(tmp_path / "engine", newer=True, settings=CONTAINERD_STORE) as empty:
        env = {"DOCKER_HOST": empty, "ENVGEN_HOME": tmp_path / "home"}
        envgen("bundle", "--load", member.home / "app.tar", cwd=project, env=env)
        assert passed(envgen("test", "--locked", "--offline", "--json", cwd=project, env=env))
    shutil.rmtree(tmp_path / "home")


def test_a_snap_is_spared_what_its_confinement_refuses(address, built, tmp_path):
    """The engine names the snap's system, and the client on PATH is a snap that cannot build."""
    project = write_files(tmp_path / "project", PROJECT)
    shutil.copy(built[0] / "envgen.lock", project)
    files = {"os-release": 'PRETTY_NAME="Ubuntu Core 24"\n', "snap": "#!/bin/sh\nexit 1\n"}
    (write_files(tmp_path, files) / "snap").chmod(0o755)
    (tmp_path / "docker").symlink_to("snap")
    env = {"DOCKER_HOST": address, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    look = ["run", "--", "grep", "NoNewPrivs", "/proc/self/status"]
    assert envgen(*look, cwd=project, env={"DOCKER_HOST": address}).stdout.split()[1] == "1"
    inside = ["nsenter", f"--target={daemon_pid(address)}", "--mount"]
    bind = ["mount", "--bind", tmp_path / "os-release", "/etc/os-release"]
    subprocess.run([*inside, *bind], check=True)
    try:
        assert envgen(*look, cwd=project, env=env).stdout.split()[1] == "0"
        assert passed(envgen("test", "--json", "--clean", cwd=project, env=env))
        checks = {c["name"]: c for c in envgen_json("doctor", env=env, status=None)["checks"]}
    finally:
        subprocess.run([*inside, "umount", "/etc/os-release"], check=True)
    assert "no-new-privileges" in checks["snap"]["detail"]
    assert checks["builder"]["status"] == "ok"


@pytest.fixture
def service(tmp_path):
    """An empty engine that wants TLS. Yields what replaces the pipeline's host and directory."""
    certificates, port = engine_certificates(tmp_path / "certs"), free_port()
    files = {"tlscacert": "ca.pem", "tlscert": "cert.pem", "tlskey": "key.pem"}
    settings = {key: str(certificates / "server" / name) for key, name in files.items()}
    settings |= {"tlsverify": True}
    listen = f"tcp://127.0.0.1:{port}"
    with (
        private_docker(tmp_path / "engine", newer=True, settings=settings, listen=listen) as found,
        tunnel(found, port, inwards=True),
    ):
        yield {"tcp://docker:2376": listen, "/certs": str(certificates)}


def python_image(folder):
    """A PATH as in the job's image: a new Python, and the host's programs but for any engine's."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for program in Path("/usr/bin").iterdir():
        link = folder / "bin" / program.name
        if not program.name.startswith(("docker", "podman")) and not link.exists():
            link.symlink_to(program)
    return folder / "bin"


def test_the_gitlab_job_from_an_empty_home_with_no_client(built, service, tmp_path):
    project = write_files(tmp_path / "project", PROJECT)
    shutil.copy(built[0] / "envgen.lock", project)
    pipeline = yaml.safe_load(envgen("export", "gitlab", cwd=commit(project)).stdout)
    source = tmp_path / "envgen"
    for name in ("generator", "matrices"):
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    env = own_variables(
        HOME=tmp_path / "home",
        PATH=python_image(tmp_path / "python"),
        PYTHONPATH="",
        PIP_CONSTRAINT=ROOT / "constraints.txt",
        CI_PROJECT_DIR=project,
        ENVGEN_INSTALL=source,
        REQUESTS_CA_BUNDLE="/etc/ssl/certs/ca-certificates.crt",
    )
    for name, value in pipeline["envgen-test"]["variables"].items():
        for old, new in (service | {"$CI_PROJECT_DIR": str(project)}).items():
            value = value.replace(old, new)
        env[name] = value

    def run(*commands):
        options = {"cwd": project, "env": env, "capture_output": True, "text": True}
        done = subprocess.run(["/bin/bash", "-ec", "\n".join(commands)], **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    job = pipeline["envgen-test"]
    assert (
        "Installing docker-cli" in run(*pipeline[".envgen"]["before_script"], *job["script"]).stderr
    )
    run(*job["after_script"])
    run(*pipeline["envgen-report"]["script"])
    assert 'name="answer"' in (project / ".envgen/junit.xml").read_text()
    assert "tools/docker-cli-" in run("envgen bundle --out ../app.tar; tar tf ../app.tar").stdout
    for large in (project / ".envgen/home", tmp_path / "python"):
        shutil.rmtree(large)
    (tmp_path / "app.tar").unlink()
