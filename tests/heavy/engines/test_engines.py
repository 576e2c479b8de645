"""A machine with no engine or an older Podman, a user who is not root, and a remote engine."""

import json
import os
import subprocess
import time

import pytest

from support import ENVGEN, envgen, envgen_json, write_files
from support.engines import debian_podman, private_podman
from support.projects import CMAKE
from support.servers import forwarding
from support.users import UID, new_user, own_variables, without_docker

PROJECT = {"envgen.yaml": "name: app\nmatrix: {compiler: gcc-12}\n", **CMAKE}


def test_a_stopped_docker_offers_a_private_podman(tmp_path):
    write_files(tmp_path, PROJECT)
    with private_podman(tmp_path / "home"):

        def stopped(*arguments):
            command = [*without_docker('exec "$@"', installed=True), *ENVGEN, *arguments]
            env = own_variables(ENVGEN_HOME=tmp_path / "home")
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
    with new_user(PROJECT) as user:
        yield user


def test_with_no_engine_a_user_gets_a_rootless_podman_and_owns_every_file(stranger):
    project, run = stranger.project, stranger.envgen
    done = run("test", "--json")
    assert "uses its own Podman" in done.stderr
    assert json.loads(done.stdout)["results"][0]["tests"]["passed"] == 1
    run("run", "--", "sh", "-c", "step && touch made")
    assert (project / "made").exists()
    commit = "git -c user.name=A -c user.email=a@example.org commit -qm"
    run("run", "--", "git", "init", "-q")
    run("run", "--", "sh", "-c", f"git add made && {commit} Inside && ! git config a.b c")
    assert run("run", "--", "git", "log", "--format=%s").stdout == "Inside\n"
    run("run", "--failed", "--", "sh", "-c", "echo >>main.c")
    assert (project / ".envgen/edits/app-1.patch").exists()
    assert {path.lstat().st_uid for path in project.rglob("*")} == {UID}


def test_a_refused_user_namespace_is_named_with_the_cure(stranger):
    """The setting is a file in the user's mount namespace. The refusal is newuidmap's own."""
    stranger.script += """
        last=$(cat /proc/sys/kernel/cap_last_cap) boot=$(cat /proc/sys/kernel/random/boot_id)
        mount -t tmpfs none /proc/sys/kernel && mkdir /proc/sys/kernel/random
        echo $last >/proc/sys/kernel/cap_last_cap && echo $boot >/proc/sys/kernel/random/boot_id
        echo 65534 | tee /proc/sys/kernel/overflowuid >/proc/sys/kernel/overflowgid
        echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
    """
    stranger.privileges += " --no-new-privs"
    check = json.loads(stranger.envgen("doctor", "--json", status=3).stdout)["checks"][0]
    assert "AppArmor does not let" in check["detail"]
    assert "apt install podman" in check["fix"]
    assert not list(stranger.home.rglob("envgen/podman/containers.conf"))

    stranger.privileges = "--clear-groups"  # as when a profile exempts the program
    check = json.loads(stranger.envgen("doctor", "--json", status=None).stdout)["checks"][0]
    assert check["detail"].startswith("Podman 5")


def test_debian_12s_podman_runs_the_main_job_and_refuses_gpus(tmp_path, monkeypatch):
    # For a network, Podman 4.3 would add a bridge to the host, whatever containers.conf says.
    matrix = PROJECT["envgen.yaml"] + "project: {network: false}\n"
    project = write_files(tmp_path / "project", PROJECT | {"envgen.yaml": matrix})
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    with debian_podman(tmp_path / "podman", "bookworm") as path:
        options = {"cwd": project, "env": {"PATH": path, "ENVGEN_ENGINE": "podman"}}
        checks = {c["name"]: c for c in envgen_json("doctor", status=None, **options)["checks"]}
        assert checks["engine"]["detail"].startswith("Podman 4.3")
        assert "ignores a request for a GPU" in checks["GPU"]["detail"]
        envgen("lock", "--update", **options)  # apt must solve in this engine too
        (result,) = envgen_json("test", "--no-cache", **options)["results"]
        assert result["tests"]["passed"] == 1
        assert "return 42" in envgen("run", "--offline", "--", "cat", "answer.c", **options).stdout
        for command in (["test", "--gpus"], ["run", "--gpus", "--", "true"]):
            assert "Upgrade to Podman 5.4" in envgen(*command, status=3, **options).stderr


def test_debian_11s_podman_gives_way_to_a_private_one(tmp_path):
    home = tmp_path / "home"
    with debian_podman(tmp_path / "podman", "bullseye") as path, private_podman(home):

        def doctor(**variables):
            command = [*without_docker('exec "$@"'), *ENVGEN, "doctor", "--json"]
            env = own_variables(PATH=path, ENVGEN_HOME=home, **variables)
            done = subprocess.run(command, env=env, capture_output=True, text=True)
            return json.loads(done.stdout)["checks"][0], done.stderr

        check, _ = doctor(ENVGEN_ENGINE="podman")
        assert check["detail"].startswith("Podman 3.0.1 is too old")
        assert "ENVGEN_ENGINE=private" in check["fix"]
        check, said = doctor()
        assert "podman is too old, so envgen uses its own" in said
        assert check["detail"].startswith("Podman 5")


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
