"""A repository that moves on, loses files and misbehaves, with a real apt solving it."""

import json
import os
import shutil
import time

import pytest

from envgen.engine.containers import container
from envgen.fetch.store import Store
from envgen.matrix import load
from envgen.progress import NullProgress
from envgen.repositories.bootstrap import default_mirrors
from support import envgen, envgen_json, write_files
from support.apt_repository import Key
from support.locks import steps_of


def matrix(vendor, packages, more=""):
    text = f"name: app\nmatrix: {{compiler: gcc-12}}\npackages: {{apt: {packages}}}\n"
    return {"envgen.yaml": text + vendor.yaml + more}


def versions(folder):
    files = json.loads((folder / "envgen.lock").read_text())["files"]
    return sorted(f"{f['name']} {f['version']}" for f in files if f["repository"] == "vendor")


def test_versions_move_only_when_asked(vendor, tmp_path):
    for name in ("alpha", "beta"):
        vendor.add(name, "1")
    vendor.publish()
    project = write_files(tmp_path / "project", matrix(vendor, "[alpha, beta]"))
    envgen("lock", cwd=project)
    first = shutil.copy(project / "envgen.lock", tmp_path / "first.lock")
    image = steps_of(project)["app"][-1].tag

    vendor.add("alpha", "2")
    vendor.add("beta", "2")
    vendor.add("gamma", "2", depends="alpha")
    vendor.add("upsilon", "2", depends="beta (>= 2)")
    vendor.publish()
    more = "include: [{name: g, packages: {apt: [gamma]}}, {name: d, packages: {apt: [upsilon]}}]"
    write_files(project, matrix(vendor, "[alpha, beta]", more))
    envgen("lock", cwd=project)
    assert versions(project) == ["alpha 1", "beta 1", "beta 2", "gamma 2", "upsilon 2"]
    steps = steps_of(project)
    assert steps["app"][-1].tag == image
    assert [step.tag for step in steps["g"][:-2]] == [step.tag for step in steps["app"][:-1]]

    write_files(project, matrix(vendor, "[alpha, beta]"))
    envgen("lock", cwd=project)
    assert (project / "envgen.lock").read_bytes() == first.read_bytes()

    envgen("lock", "--update", "alpha", cwd=project)
    changed = envgen_json("diff", first, "envgen.lock", cwd=project)["changed"]
    assert changed[0]["changes"] == [{"package": "alpha (apt)", "old": "1", "new": "2"}]
    envgen("lock", "--replan", cwd=project)
    assert versions(project) == ["alpha 2", "beta 1"]
    envgen("lock", "--update", cwd=project)
    assert versions(project) == ["alpha 2", "beta 2"]
    assert "no package omega" in envgen("lock", "--update", "omega", cwd=project, status=2).stderr


@pytest.mark.parametrize(("update", "moved"), [([], {"alpha", "beta"}), (["alpha"], {"alpha"})])
def test_an_update_moves_only_the_environments_that_are_named(vendor, tmp_path, update, moved):
    for name in ("alpha", "beta", "gamma"):
        vendor.add(name, "1")
    vendor.publish()
    other = "include: [{name: other, packages: {apt: [gamma]}}]"
    project = write_files(tmp_path / "project", matrix(vendor, "[alpha, beta]", other))
    envgen("lock", cwd=project)
    first = shutil.copy(project / "envgen.lock", tmp_path / "first.lock")
    image = steps_of(project)["other"][-1].tag

    for name in ("alpha", "beta", "gamma"):
        vendor.add(name, "2")
    vendor.publish()
    envgen("lock", "app", "--update", *update, cwd=project)
    (changed,) = envgen_json("diff", first, "envgen.lock", cwd=project)["changed"]
    assert {change["package"].removesuffix(" (apt)") for change in changed["changes"]} == moved
    assert steps_of(project)["other"][-1].tag == image


def test_only_the_locked_bytes_reach_an_image(vendor, tmp_path, engine):
    version = f"1.{os.getpid()}.{int(time.time())}"
    deb = vendor.add("alpha", version)
    vendor.publish()
    project = write_files(tmp_path / "project", matrix(vendor, "[alpha]"))
    secret = {"ENVGEN_MIRROR_VENDOR": vendor.server.url.replace("://", "://ci:s3cret@") + "/apt"}
    envgen("lock", cwd=project, env=secret)
    (file,) = (
        f
        for f in json.loads((project / "envgen.lock").read_text())["files"]
        if f["name"] == "alpha"
    )
    good = deb.read_bytes()

    deb.write_bytes(good[:-1] + b"x")
    stored = Store(engine.settings, engine.owner.scratch).path(file["sha256"])
    stored.parent.mkdir(exist_ok=True)
    stored.write_bytes(good[:-1] + b"y")
    said = envgen("build", cwd=project, env=secret, status=3).stderr
    assert f"Could not get {deb.name}" in said
    assert "s3cret" not in said + (project / "envgen.lock").read_text()

    deb.unlink()
    day = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(file["date"]))
    (tmp_path / "served" / day).mkdir()
    (tmp_path / "served" / day / deb.name).write_bytes(good)
    snapshot = secret | {"ENVGEN_MIRROR_VENDOR_SNAPSHOT": vendor.server.url}
    (row,) = envgen_json("build", cwd=project, env=snapshot)["images"]
    with container(engine, row["image"]) as box:
        assert box.run(["cat", "/usr/share/alpha/version"]) == (0, version)
        assert box.run(["grep", "-rl", "s3cret", "/etc", "/var", "/root"]) == (1, "")


def test_a_bad_signature_and_another_key_are_refused(vendor, tmp_path):
    stranger = Key()
    vendor.add("alpha", "1")
    vendor.publish(signer=stranger)
    project = write_files(tmp_path / "project", matrix(vendor, "[alpha]"))
    # Beside the pinned key, a second one in the same file earns no trust.
    (vendor.folder / "key.pub").write_bytes(vendor.key.public + stranger.public)
    assert "apt refuses" in envgen("lock", cwd=project, status=3).stderr
    (vendor.folder / "key.pub").write_bytes(stranger.public)
    said = " ".join(envgen("lock", cwd=project, status=3).stderr.split())
    assert f"holds {stranger.fingerprint}, not the key {vendor.key.fingerprint}" in said
    assert not (project / "envgen.lock").exists()


def test_an_index_that_changes_midway_is_read_again_but_not_for_ever(vendor, tmp_path):
    changes = iter(range(2, 6))

    def move_on(request):
        if request.path.endswith("Packages.gz") and (version := next(changes, None)):
            vendor.add("alpha", f"{version}.{time.time_ns()}")
            vendor.publish()

    vendor.add("alpha", f"1.{time.time_ns()}")
    vendor.publish()
    vendor.server.intercept = move_on
    project = write_files(tmp_path / "project", matrix(vendor, "[alpha]"))
    assert "Packages.gz has the SHA-256" in envgen("lock", cwd=project, status=3).stderr
    envgen("lock", cwd=project)
    assert versions(project)[0].startswith("alpha 5.")


def test_a_retired_release_comes_from_the_archive(vendor, tmp_path, engine):
    project = write_files(tmp_path / "project", {"envgen.yaml": "matrix: {base: debian:11}\n"})
    base = load(project / "envgen.yaml").environments[0].recipe.base
    moved = {
        "ENVGEN_MIRROR_DEBIAN": f"{vendor.server.url}/gone",
        "ENVGEN_MIRROR_DEBIAN_ARCHIVE": default_mirrors(engine, base, NullProgress())["debian"],
    }
    (row,) = envgen_json("build", cwd=project, env=moved)["images"]
    assert any("bullseye/InRelease" in request.path for request in vendor.server.requests)
    with container(engine, row["image"]) as box:
        assert box.run(["cat", "/etc/debian_version"])[1].startswith("11.")


def test_one_lock_holds_both_platforms(tmp_path):
    write_files(tmp_path, {"envgen.yaml": "matrix: {platform: [amd64, arm64]}\n"})
    envgen("lock", cwd=tmp_path)
    paths = [f["path"] for f in json.loads((tmp_path / "envgen.lock").read_text())["files"]]
    assert {p.rpartition("_")[2] for p in paths if "/g++-12_" in p} == {"amd64.deb", "arm64.deb"}
