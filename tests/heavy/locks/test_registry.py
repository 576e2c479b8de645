"""Bases from, and images through, Debian's docker-registry on loopback."""

import json
import subprocess
from dataclasses import replace

import pytest

from envgen.engine import images
from envgen.engine.builder import Builder
from envgen.engine.connection import connect
from envgen.fetch.store import Store
from envgen.lockfile.format import read
from envgen.progress import NullProgress
from envgen.repositories.bases import registry_image
from envgen.settings import Settings
from support import envgen, envgen_json, write_files
from support.engines import private_podman
from support.locks import base_image
from support.servers import registry

MATRIX = {"envgen.yaml": "name: app\nmatrix: {compiler: gcc-12}\n"}


def publish(engine, image, name):
    images.tag(engine, image, name)
    images.push(engine, name)
    images.remove(engine, name)


@pytest.fixture
def bootstrapped(tmp_path):
    project = write_files(tmp_path / "bootstrapped", MATRIX)
    return project, envgen_json("build", cwd=project)["images"][0]["image"]


def test_a_base_is_locked_by_digest_and_survives_a_moved_tag(bootstrapped, engine, tmp_path):
    project = write_files(tmp_path / "project", MATRIX)
    with registry(tmp_path / "registry") as host, private_podman(tmp_path / "second") as second:
        publish(engine, base_image(bootstrapped[0]), f"{host}/debian:12")
        settings = {"ENVGEN_BASES": "registry", "ENVGEN_MIRROR_IMAGES": host}
        envgen("lock", cwd=project, env=settings)
        text = (project / "envgen.lock").read_text()
        (base,) = json.loads(text)["bases"].values()
        assert base["image"].startswith("debian:12@sha256:")
        assert host not in text

        publish(engine, bootstrapped[1], f"{host}/debian:12")
        envgen("build", "--locked", cwd=project, env=settings | second)
    # The tag now names an image with a toolchain. The base that was locked has none.
    assert "g++-12" in text
    images.remove(engine, f"{host}/debian:12")


def test_a_checkouts_registry_asks_and_its_base_comes_back_from_a_bundle(
    bootstrapped, engine, tmp_path
):
    with registry(tmp_path / "registry") as host:
        publish(engine, base_image(bootstrapped[0]), f"{host}/own:12")
        matrix = f"name: app\nmatrix: {{base: '{host}/own:12 (debian:12)'}}\n"
        project = write_files(tmp_path / "project", {"envgen.yaml": matrix})
        assert "address:127.0.0.1" in envgen("lock", cwd=project, status=2).stderr
        envgen("allow", cwd=project)
        envgen("bundle", "--out", tmp_path / "app.tar", cwd=project)
    (base,) = read(project / "envgen.lock").bases.values()
    assert images.remove(engine, f"{host}/own:12") and images.remove(engine, base.tag)
    with private_podman(tmp_path / "second") as second:
        envgen("bundle", "--load", tmp_path / "app.tar", cwd=project, env=second)
        podman = connect(Settings(home=tmp_path / "second", engine="private"), NullProgress())
        docker = replace(engine, settings=replace(engine.settings, home=tmp_path / "second"))
        for each in (podman, docker):
            assert registry_image(each, base, each.platform) == base.tag
    images.remove(engine, base.tag)


def test_a_registry_that_does_not_answer(tmp_path):
    write_files(tmp_path, MATRIX)
    with registry(tmp_path / "registry") as host:
        empty = {"ENVGEN_MIRROR_IMAGES": host}
        said = envgen("lock", cwd=tmp_path, env=empty | {"ENVGEN_BASES": "registry"}, status=3)
        assert f"Could not pull {host}/debian:12" in said.stderr
        said = envgen("lock", cwd=tmp_path, env=empty | {"ENVGEN_BASES": "auto"})
        assert "Bootstrapping debian:12 instead" in said.stderr


def test_a_pushed_image_is_pulled_by_a_second_engine(bootstrapped, tmp_path):
    project, image = bootstrapped
    with registry(tmp_path / "registry") as host, private_podman(tmp_path / "second") as second:
        settings = {"ENVGEN_REGISTRY": f"{host}/team/toolchains"}
        (pushed,) = envgen_json("push", cwd=project, env=settings)["images"]
        assert pushed["image"] == f"{host}/team/toolchains:{image.partition(':')[2]}"
        (pulled,) = envgen_json("build", "--locked", cwd=project, env=settings | second)["images"]
        assert (pulled["status"], pulled["image"]) == ("pulled", image)
        assert not list((tmp_path / "second").glob("logs/envgen-*"))


def test_another_platform_is_pulled_by_its_own_digest(engine, tmp_path):
    builder = Builder(engine, Store(engine.settings, engine.owner.scratch), NullProgress())
    context = write_files(tmp_path / "context", {"Dockerfile": "FROM scratch\nCOPY Dockerfile /"})
    with registry(tmp_path / "registry") as host:
        names = {f"linux/{name}": f"{host}/both:{name}" for name in ("amd64", "arm64")}
        for platform, name in names.items():
            builder.build(context, name, platform=platform, date=0, log=tmp_path / "log")
            images.push(engine, name)
            images.remove(engine, name)
        index = [*builder.program(), "imagetools", "create", f"--tag={host}/both:1"]
        subprocess.run([*index, *names.values()], check=True, capture_output=True)
        pulled = {p: builder.for_platform(f"{host}/both:1", p) for p in names}
        assert len({images.pull(engine, name, p) for p, name in pulled.items()}) == 2
    for platform, name in pulled.items():
        assert f"linux/{images.describe(engine, name)['Architecture']}" == platform
        images.remove(engine, name)
