"""A real apt whose answers must not be taken at their word."""

import json
import re

import pytest

import support
from envgen.engine import images
from envgen.engine.connection import connect
from envgen.engine.containers import container, export_files
from envgen.engine.streams import STDOUT, execute
from envgen.errors import EngineError, Unsolvable
from envgen.fetch.store import Store
from envgen.matrix import load
from envgen.progress import NullProgress
from envgen.repositories import bootstrap
from envgen.repositories.apt import solver
from envgen.repositories.apt.indexes import fetch_index, suite_of
from envgen.repositories.apt.mirrors import AptMirrors
from envgen.settings import Settings
from support import envgen, write_files
from support.engines import private_podman
from support.locks import base_image
from support.servers import registry

MATRIX = "name: app\nmatrix: {compiler: gcc-12}\n"
LOSSES = {
    "all": lambda output: b"",
    "end": lambda output: output[: len(output) // 2],
}


@pytest.fixture
def apt(engine, vendor, tmp_path, monkeypatch, request):
    """apt over the vendor's packages. Like apt 1.6, it takes unknown names as patterns."""
    monkeypatch.setattr(solver, "_CONFIG", solver._CONFIG.replace('Only "true"', 'Only "false"'))
    for name in ("libfoo1-2", "libfoo3.4", "tool", "g++"):
        vendor.add(name, "1")
    vendor.publish()
    text = f"matrix: {{base: '{getattr(request, 'param', 'debian:12')}'}}\n{vendor.yaml}"
    recipe = load(write_files(tmp_path, {"e.yaml": text}) / "e.yaml").environments[0].recipe
    (repository,) = (each for part in recipe.parts for each in part.repositories)
    store = Store(engine.settings, engine.owner.scratch)
    mirrors = AptMirrors(engine.settings, {"vendor": repository.url}, dict)
    index = fetch_index(suite_of(repository, store, mirrors), "amd64", store, mirrors)
    image = bootstrap.solver_image(engine, recipe.base, NullProgress())
    with solver.apt_in(engine, image, [index], "amd64", current=True) as apt:
        yield apt


def lose_output(monkeypatch, word, loss):
    """Have the engine lose output of each command that holds a word."""

    def lossy(api, container_id, command, sink, **options):
        pieces = []
        status = execute(api, container_id, command, lambda _, data: pieces.append(data), **options)
        output = b"".join(pieces)
        sink(STDOUT, LOSSES[loss](output) if word in command else output)
        return status

    monkeypatch.setattr("envgen.engine.containers.execute", lossy)


@pytest.mark.parametrize("apt", ["debian:11", "debian:12", "debian:13"], indirect=True)
def test_names_are_exact_and_versions_are_compared(apt):
    assert len(apt.solve(["g++", "libfoo3.4=1"], {})) == 2
    for name in ("libfoo1.2", "libfoo3.", "libfoo++", "tool+"):
        with pytest.raises(Unsolvable, match=f"Unable to locate package {re.escape(name)}"):
            apt.solve([name], {})
    versions = {"g++": "1", "tool": "2", "libfoo3.4": "0.9", "own": "5"}
    apt.assume_installed(
        [f"Package: {n}\nVersion: {v}\nArchitecture: all" for n, v in versions.items()]
    )
    assert apt.solve(["g++"], {}) == []
    assert apt.behind() == {"tool": ("2", "1")}
    assert apt.solves_from_nothing(["tool=1"]) and not apt.solves_from_nothing(["own"])
    assert apt.solve(["own"], {}) == []


def test_lost_output_is_never_an_answer(apt):
    apt.assume_installed(["Package: tool\nVersion: 2\nArchitecture: all"])
    actions = {
        "update": apt.update,
        "cat": apt.installed,
        "madison": apt.behind,
        "install": lambda: apt.solve(["g++"], {}),
        "show": lambda: apt.solve(["g++"], {}),
        "pkgnames": lambda: apt.solve(["none.such"], {}),
    }
    for word, action in actions.items():
        for loss in LOSSES:
            with pytest.MonkeyPatch.context() as patch:
                lose_output(patch, word, loss)
                with pytest.raises(EngineError, match="lost the output"):
                    action()


@pytest.fixture(scope="module")
def mirror_of_images(engine, tmp_path_factory):
    """`debian:12` has a libc6 that is newer than the mirror's, and `own:12` a newer sed."""
    folder = write_files(tmp_path_factory.mktemp("bases"), {"envgen.yaml": MATRIX})
    envgen("build", cwd=folder)
    with (folder / "base.tar").open("wb") as archive:
        export_files(engine, base_image(folder), archive)
    with registry(folder / "registry") as host, private_podman(folder / "home") as variables:
        mirrors = {"ENVGEN_MIRROR_IMAGES": host}
        settings = Settings(home=folder / "home", engine="private", mirrors=mirrors)
        podman = connect(settings, NullProgress())
        images.import_tar(podman, folder / "base.tar", "plain:12")
        for name, newer in {"debian": "libc6", "own": "sed"}.items():
            with container(podman, "plain:12") as box:
                edit = f"/^Package: {newer}$/,/^$/s/^Version: .*/&+newer/"
                assert box.run(["sed", "-i", edit, "/var/lib/dpkg/status"])[0] == 0
                podman.api.commit(box.id, f"{host}/{name}", "12")
            images.push(podman, f"{host}/{name}:12")
        yield variables | mirrors | {"ENVGEN_BASES": "registry"}


@pytest.mark.parametrize("base", ["debian:12", "HOST/debian:12 (debian:12)"])
def test_a_mirror_older_than_the_base_is_an_error(mirror_of_images, tmp_path, base):
    base = base.replace("HOST", mirror_of_images["ENVGEN_MIRROR_IMAGES"])
    write_files(tmp_path, {"envgen.yaml": f"matrix: {{base: '{base}'}}\n"})
    said = envgen("lock", cwd=tmp_path, env=mirror_of_images, status=3).stderr
    said = " ".join(said.split())
    assert re.search(r"mirror is older than the base.* libc6 \S+newer.*ENVGEN_MIRROR_DEBIAN", said)
    assert not (tmp_path / "envgen.lock").exists()


def test_a_custom_base_with_a_newer_package_is_locked_and_listed(mirror_of_images, tmp_path):
    text = "name: app\nmatrix: {base: 'own:12 (debian:12)'}\n"
    text += "include: [{name: wrong, packages: {apt: [no-such-package]}}]"
    write_files(tmp_path, {"envgen.yaml": text})
    envgen("lock", cwd=tmp_path, env=mirror_of_images, status=None)
    entries = json.loads((tmp_path / "envgen.lock").read_text())["environments"].values()
    assert [entry["names"] for entry in entries if "rejected" in entry] == [["wrong"]]
    components = json.loads(envgen("sbom", "app", cwd=tmp_path).stdout)["components"]
    purls = {each["name"]: each.get("purl") for each in components}
    assert "newer" in purls["sed"] and purls["libc6"].endswith("upstream=glibc")
    assert "upstream=util-linux%402." in purls["bsdutils"]
    assert purls["g++-12"].endswith("upstream=gcc-12")


@pytest.mark.parametrize("word", ["dpkg-query", "indextargets", "install"])
def test_no_lock_is_written_from_lost_output(mirror_of_images, tmp_path, monkeypatch, word):
    monkeypatch.setattr(support, "launch", support.in_this_process)
    lose_output(monkeypatch, word, "all")
    write_files(tmp_path, {"envgen.yaml": "matrix: {base: 'own:12 (debian:12)'}\n"})
    said = envgen("lock", cwd=tmp_path, env=mirror_of_images, status=3).stderr
    assert "lost the output" in said
    assert not (tmp_path / "envgen.lock").exists()
