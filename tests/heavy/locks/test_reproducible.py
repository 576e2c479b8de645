"""verify, on Docker and on Podman, and bundles where there is no network."""

import json
import shutil
import subprocess

import pytest

from envgen.engine.builder import Builder
from envgen.engine.connection import connect
from envgen.engine.containers import container
from envgen.fetch.store import Store
from envgen.progress import NullProgress
from envgen.settings import Settings
from support import ENVGEN, envgen, envgen_json, write_files
from support.engines import inside_network_of, private_docker, private_podman
from support.projects import CMAKE

# Debian's packages, conda-forge's compiler, CUDA, wheels, and a pip package that has no wheel.
EVERYTHING = """
    name: app
    matrix: {compiler: gcc-13, cuda: 12.4}
    packages: {apt: [fontconfig, dbus], pip: [gast==0.3.2, numpy]}
"""
CLOCK = "providers: {apt: {packages: [make], setup: ['date +%N >/etc/built-at']}}"


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    project = write_files(
        tmp_path_factory.mktemp("everything"), {"envgen.yaml": EVERYTHING, **CMAKE}
    )
    envgen("bundle", "--out", project.parent / "everything.tar", cwd=project)
    return project, project.parent / "everything.tar"


def test_a_bundle_builds_tests_and_verifies_on_an_empty_engine_with_no_route(everything, tmp_path):
    project = write_files(tmp_path / "project", {"envgen.yaml": EVERYTHING, **CMAKE})
    with private_docker(tmp_path / "engine") as address:

        def isolated(*arguments):
            settings = [f"DOCKER_HOST={address}", f"ENVGEN_HOME={tmp_path / 'home'}"]
            command = [*inside_network_of(address), "env", *settings, *ENVGEN, *arguments]
            done = subprocess.run(command, cwd=project, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        isolated("bundle", "--load", everything[1])
        (result,) = json.loads(isolated("test", "--locked", "--offline", "--json"))["results"]
        assert (result["status"], result["tests"]["passed"]) == ("passed", 1)
        assert isolated("run", "--", "python", "-c", "import gast, numpy; print(1)") == "1\n"
        assert "files are the same" in isolated("verify", "--offline")

        # prune frees nothing that the lock needs, and all of it once the lock is gone.
        isolated("prune")
        assert '"cached"' in isolated("build", "--offline", "--json")
        stored = len(list(tmp_path.glob("home/store/*/*/*")))
        (project / "envgen.lock").unlink()
        isolated("prune", "--build-cache")
        assert len(list(tmp_path.glob("home/store/*/*/*"))) < stored / 10
        listed = subprocess.check_output(["docker", f"--host={address}", "images", "--quiet"])
        assert listed == b""
    shutil.rmtree(tmp_path / "home")


def test_podman_gives_one_image_id_from_two_empty_storages(everything, tmp_path, monkeypatch):
    project, bundle = everything
    ids = set()
    for name in ("one", "two"):
        with private_podman(tmp_path / name) as settings:
            envgen("bundle", "--load", bundle, cwd=project, env=settings)
            (row,) = envgen_json("build", "--locked", cwd=project, env=settings)["images"]
            podman = connect(Settings(home=tmp_path / name, engine="private"), NullProgress())
            ids.add(podman.api.inspect_image(row["image"])["Id"])
            if name == "one":
                (found,) = envgen_json("verify", cwd=project, env=settings)["images"]
                assert (found["differences"], found["same_id"]) == ([], True)
                (result,) = envgen_json("test", cwd=project, env=settings)["results"]
                assert result["status"] == "passed"
    assert len(ids) == 1


def test_verify_names_the_file_that_holds_the_time(tmp_path):
    matrix = "name: app\ncomponents: [clock.yaml]\nmatrix: {clock: any}\n"
    write_files(tmp_path, {"envgen.yaml": matrix, "clock.yaml": CLOCK})
    (found,) = envgen_json("verify", cwd=tmp_path, status=1)["images"]
    assert [line.partition(": contents")[0] for line in found["differences"]] == ["/etc/built-at"]


def test_a_locked_folder_builds_by_itself_and_more_can_be_installed(tmp_path, engine):
    project = write_files(tmp_path / "project", {"envgen.yaml": "matrix: {compiler: gcc-12}\n"})
    envgen("render", "--locked", "--out", tmp_path / "context", cwd=project)
    assert not (project / "envgen.lock").exists()
    builder = Builder(engine, Store(engine.settings, engine.owner.scratch), NullProgress())
    tag = "envgen-test-locked:folder"
    command = [*builder.program(), "build", "--network=none", f"--tag={tag}", tmp_path / "context"]
    subprocess.run(command, check=True, capture_output=True)
    with container(engine, tag, network=True, network_mode="host") as box:
        script = "c++ --version && apt-get update && apt-get install --yes hello && hello"
        assert box.run(["sh", "-c", script])[1].endswith("Hello, world!\n")
    engine.api.remove_image(tag)
