import hashlib
import io
import json
import subprocess
import tarfile
from dataclasses import asdict, replace

import pytest

from envgen import limits
from envgen.consent import ConsentNeeded
from envgen.downloads.git_store import GitStore
from envgen.errors import DownloadError
from envgen.fetch import conda, tools
from envgen.fetch.store import Store
from envgen.lockfile.downloads import Download
from envgen.lockfile.format import dumps
from envgen.lockfile.model import Lock, LockedBase
from envgen.matrix import load
from envgen.progress import NullProgress
from envgen.repositories.bases import contents_of
from envgen.settings import Settings
from support import envgen
from support.locks import lock_of, package
from support.python_packages import commit, git

DATA = b"a package"
STORED = f"store/{hashlib.sha256(DATA).hexdigest()}"


@pytest.fixture
def loading(tmp_path):
    (tmp_path / "envgen.yaml").write_text("matrix: {compiler: gcc-12}\n")
    lock, _ = lock_of(load(tmp_path / "envgen.yaml").environments[0], package("g++-12"))

    def loading(members, *, status, version=1, damage=lambda data: data):
        members = {"lock": dumps(lock).encode(), **members}
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
        index = json.dumps({"version": version, "members": hashes}).encode()
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, data in {"bundle.json": index, **members}.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                tar.addfile(entry, io.BytesIO(data))
        (tmp_path / "b.tar").write_bytes(damage(archive.getvalue()))
        home = {"ENVGEN_HOME": tmp_path / "home"}
        return envgen("bundle", "--load", "b.tar", cwd=tmp_path, env=home, status=status)

    return loading


def test_a_version_1_bundle_fills_the_store_and_gives_its_lock(loading, tmp_path):
    loading({STORED: DATA}, status=0)
    assert [path.read_bytes() for path in tmp_path.glob("home/store/*/*/*")] == [DATA]
    assert "g++-12" in (tmp_path / "envgen.lock").read_text()


def test_a_different_lock_is_kept(loading, tmp_path):
    own = dumps(lock_of(load(tmp_path / "envgen.yaml").environments[0], package("other"))[0])
    (tmp_path / "envgen.lock").write_text(own)
    assert "is kept" in loading({}, status=0).stderr
    assert (tmp_path / "envgen.lock").read_text() == own
    assert "g++-12" in (tmp_path / "envgen.bundled.lock").read_text()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(DATA, b"A package"),
        lambda data: data.replace(b'"size": 1048576', b'"size": 1048577'),
        lambda data: data[:2000],
        lambda data: b"not a tar",
    ],
)
def test_nothing_of_a_damaged_bundle_is_kept(loading, tmp_path, damage):
    assert "b.tar is damaged" in loading({STORED: DATA}, damage=damage, status=2).stderr
    assert not (tmp_path / "home" / "store").exists()
    assert not (tmp_path / "envgen.lock").exists()


@pytest.mark.parametrize("name", ["../outside", "/outside", "tools/../../outside.json", "id"])
def test_a_bundle_writes_only_in_its_own_places(loading, tmp_path, name):
    assert "has no place in a bundle" in loading({name: b"[]"}, status=2).stderr
    assert not list(tmp_path.glob("outside*"))


def test_a_newer_bundle_asks_for_a_newer_envgen(loading):
    assert "Upgrade envgen" in loading({}, version=2, status=2).stderr


def tar_of(members, mode="w"):
    """A member is its bytes, or the target of a link."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=mode) as tar:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, data
            else:
                entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data) if entry.size else None)
    return archive.getvalue()


def conda_package(name, program):
    data = tar_of({f"bin/{name}": program}, "w:bz2")
    path, sha256 = f"noarch/{name}-1-0.tar.bz2", hashlib.sha256(data).hexdigest()
    return replace(package(name, repository="conda-forge"), path=path, sha256=sha256), data


@pytest.fixture
def bundled_tool(loading, tmp_path, monkeypatch):
    """Load a tool whose installer leaves a mark, and give a way to install it with no network."""
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "home"))
    script = (
        f"#!/bin/sh\ntouch {tmp_path}/ran\nfor a; do case $a in -p*) mkdir ${{a#-p}};; esac; done"
    )
    packages = dict([conda_package("it", b"tool"), conda_package("micromamba", script.encode())])
    members = {f"store/{file.sha256}": data for file, data in packages.items()}
    pins = tools.pins_of(tmp_path, "it").name
    members[f"tools/{pins}"] = json.dumps(list(map(asdict, packages))).encode()

    def install(checkout=tmp_path):
        settings = Settings.from_environment(offline=True, checkout=checkout)
        return tools.install(Store(settings, tmp_path), "it", ["it"], NullProgress())

    install.shipped = (pins, "it", next(iter(packages)).sha256)
    install.said = loading(members, status=0).stderr
    return install


def test_a_bundles_tool_runs_only_where_it_is_allowed(bundled_tool, tmp_path):
    assert "envgen allow" in bundled_tool.said
    with pytest.raises(ConsentNeeded, match=r"tool:[0-9a-f]{64}"):
        bundled_tool()
    assert not (tmp_path / "ran").exists()
    envgen("allow", cwd=tmp_path)
    assert bundled_tool().is_dir() and (tmp_path / "ran").exists()
    with pytest.raises(ConsentNeeded):
        bundled_tool(tmp_path / "another")


def test_a_tool_with_a_shipped_hash_needs_neither_consent_nor_its_installer(
    bundled_tool, tmp_path, monkeypatch
):
    monkeypatch.setattr(tools, "_SHIPPED", [bundled_tool.shipped])
    assert (bundled_tool() / "bin/it").read_text() == "tool"
    assert not (tmp_path / "ran").exists()


def test_a_locks_installer_cannot_be_a_link_to_the_host(tmp_path):
    file, data = conda_package("micromamba", __file__)
    store = Store(Settings(home=tmp_path), tmp_path)
    (tmp_path / "package").write_bytes(data)
    store.add(tmp_path / "package")
    with pytest.raises(DownloadError, match="does not give the program"):
        conda.unpack(store, file)


@pytest.mark.parametrize("changed", ["nothing", "layer", "settings"])
def test_a_saved_base_must_be_the_locked_one_and_brings_no_other_tag(loading, tmp_path, changed):
    layers, settings = [f"sha256:{hashlib.sha256(DATA).hexdigest()}"], {"Env": ["PATH=/bin"]}
    image = f"debian:12@sha256:{'0' * 64}"
    base = LockedBase(date=1, glibc="2.36", image=image, contents=contents_of(layers, settings))
    settings |= {"OnBuild": ["RUN true"]} if changed == "settings" else {}
    manifest = [{"Config": "c", "Layers": ["l"], "RepoTags": ["envgen:of-another"]}]
    saved = {
        "manifest.json": json.dumps(manifest).encode(),
        "index.json": b"envgen:of-another",
        "c": json.dumps({"rootfs": {"diff_ids": layers}, "config": settings}).encode(),
        "l": b"other" if changed == "layer" else DATA,
    }
    members = {"lock": dumps(Lock(bases={"it": base})).encode()}
    loading(members | {f"bases/{base.id}.tar": tar_of(saved)}, status=2 * (changed != "nothing"))
    kept = b"".join(path.read_bytes() for path in tmp_path.glob("home/bases/*"))
    assert (base.tag.encode() in kept) == (changed == "nothing") and b"of-another" not in kept


def test_a_pack_that_lacks_a_commits_files_does_not_hide_them(tmp_path):
    head = commit(tmp_path / "library", {"a.c": "a"})
    command = ["git", "-C", tmp_path / "library", "pack-objects", "--stdout"]
    (tmp_path / "pack").write_bytes(subprocess.check_output(command, input=head.encode()))
    store = GitStore(tmp_path, Download(url="git+https://code.invalid/library"))
    store.add_pack(tmp_path / "pack", "", [head])
    assert git(store.directory, "--git-dir=.", "for-each-ref") == ""


@pytest.mark.parametrize("limit", ["LOCK", "BUNDLE", "BUNDLE_INDEX", "ARCHIVE_MEMBERS"])
def test_a_bundle_has_limits(loading, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    assert "the limit" in loading({STORED: DATA}, status=2).stderr
