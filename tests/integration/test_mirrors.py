"""Mirrors as companies have them: in buckets, incomplete, and named in other programs' files."""

import json
import os
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import zstandard

from envgen.errors import DownloadError, InputError
from envgen.fetch import client_config, conda
from envgen.fetch.store import Store
from envgen.model import Base
from envgen.repositories.apt.indexes import Suite, fetch_index
from envgen.repositories.apt.mirrors import AptMirrors, suites_of
from envgen.repositories.pip import pypi
from envgen.settings import Settings
from support import write_files
from support.locks import package
from support.python_packages import Index, require_login, sha256
from support.servers import serving

TARGET = pypi.Target(python="3.9", machine="x86_64", glibc="2.31")


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A home with no settings, on a machine with none."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "CONDA", "MAMBA", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    read = client_config._read
    monkeypatch.setattr(
        client_config, "_read", lambda names, *rest: read([n for n in names if n[0] != "/"], *rest)
    )
    return tmp_path / "user"


@pytest.fixture
def bucket(tmp_path):
    """Like S3, it reads a bare + as a space, and so finds no such file."""
    with serving(tmp_path / "served") as server:
        server.folder = tmp_path / "served"
        server.intercept = lambda request: "+" in request.path and request.answer(403)
        yield server


def store_with(tmp_path, **mirrors):
    mirrors = {f"ENVGEN_MIRROR_{name}": url for name, url in mirrors.items()}
    return Store(Settings(home=tmp_path, mirrors=mirrors), tmp_path)


def publish(folder, file):
    write_files(folder, {file.path: f"{file.name} {file.version}"})
    return file


def fetch_deb(store, file, base=""):
    return store.fetch(file, lambda: AptMirrors(store.settings, {}, dict, base).addresses_of(file))


@pytest.mark.parametrize("place", ["mirror", "snapshot/19700101T000001Z", "archive"])
@pytest.mark.parametrize("version", ["1+deb12u1", "1%3a2~rc1"])
def test_an_apt_file_comes_from_a_bucket(bucket, tmp_path, place, version):
    file = publish(bucket.folder / place, package("g++-12", version=version, date=1))
    store = store_with(
        tmp_path,
        DEBIAN=f"{bucket.url}/mirror",
        DEBIAN_SNAPSHOT=f"{bucket.url}/snapshot",
        DEBIAN_ARCHIVE=f"{bucket.url}/archive",
    )
    assert fetch_deb(store, file).read_text() == f"g++-12 {version}"


def test_an_apt_index_comes_from_a_bucket(bucket, tmp_path):
    folder, name = bucket.folder / "c++/dists/1+lts", "g++/binary-amd64/Packages"
    listing = write_files(folder, {name: "Package: a\n"}) / name
    release = f"Date: Thu, 01 Jan 1970 00:00:01 UTC\nSHA256:\n {sha256(listing)} 11 {name}\n"
    write_files(folder, {"InRelease": release})
    store = store_with(tmp_path, VENDOR=bucket.url)
    suite = Suite(repository="vendor", path="c++", name="1+lts", components=("g++",))
    index = fetch_index(suite, "amd64", store, AptMirrors(store.settings, {}, dict))
    assert index.files[name].read_text() == "Package: a\n"


def test_a_conda_file_comes_from_a_bucket(bucket, tmp_path):
    file = publish(bucket.folder, replace(package("x"), path="noarch/x-1!2+cpu-0.conda"))
    assert conda.fetch(store_with(tmp_path, CONDA_FORGE=bucket.url), file).read_text() == "x 1.0"


def test_a_wheel_comes_from_a_bucket_whose_links_have_a_bare_plus(bucket, tmp_path):
    index = Index(bucket.folder)
    wheel = index.wheel("fast", "1.0+cpu")
    index.page("fast")
    file = replace(package("fast"), path=f"fast/{wheel.name}", sha256=sha256(wheel))
    assert pypi.fetch(store_with(tmp_path, PYPI=bucket.url), file).name == file.sha256


def test_ubuntu_on_arm_has_the_snapshots_of_ubuntu(bucket, tmp_path):
    noble = Base(distribution="ubuntu", release="24.04", codename="noble", image="ubuntu:24.04")
    file = package("linux-libc-dev", repository=suites_of(noble, "linux/arm64")["noble"], date=1)
    publish(bucket.folder / "19700101T000001Z", file)
    mirrors = {"UBUNTU_PORTS": bucket.url, "UBUNTU_PORTS_ARCHIVE": "none"}
    with pytest.raises(DownloadError):
        fetch_deb(store_with(tmp_path, **mirrors, UBUNTU_SNAPSHOT="none"), file)
    assert fetch_deb(store_with(tmp_path, **mirrors, UBUNTU_SNAPSHOT=bucket.url), file).exists()
    unset = AptMirrors(Settings(home=tmp_path), {}, dict)
    assert unset.address("ubuntu-ports-snapshot") == unset.address("ubuntu-snapshot") is not None


@pytest.mark.parametrize("day", ["20260831T000000Z", "20260901T000000Z", "20260912T000000Z"])
def test_debian_11_is_also_looked_for_on_its_last_day(bucket, tmp_path, day):
    signed = int(datetime(2026, 9, 12, tzinfo=UTC).timestamp())
    file = publish(bucket.folder / day, package("git", repository="debian-security", date=signed))
    mirrors = dict.fromkeys(["DEBIAN_SECURITY", "DEBIAN_SECURITY_SNAPSHOT"], bucket.url)
    store = store_with(tmp_path, **mirrors, DEBIAN_SECURITY_ARCHIVE="none")
    assert fetch_deb(store, file, "debian:11").exists()


def test_the_default_index_may_have_a_login_and_absolute_links(bucket, tmp_path):
    index = Index(bucket.folder)
    index.wheel("pip", "1.0")
    index.page("pip", base=f"{bucket.url}/pip/")
    mirror = require_login(bucket)
    (file,), _ = pypi.solve(store_with(tmp_path, PYPI=mirror), [], TARGET, ())
    (tmp_path / "empty").mkdir()
    assert pypi.fetch(store_with(tmp_path / "empty", PYPI=mirror), file).name == file.sha256


def channel(folder, name):
    record = {"name": "x", "version": "1", "build": "0", "build_number": 0, "depends": []}
    record |= {"size": 1, "sha256": "0" * 64, "subdir": "noarch"}
    for subdir, packages in {"noarch": {"x-1-0.conda": record}, "linux-64": {}}.items():
        data = json.dumps({"info": {"subdir": subdir}, "packages.conda": packages}).encode()
        (folder / subdir).mkdir(parents=True)
        (folder / subdir / name).write_bytes(zstandard.compress(data) if "zst" in name else data)


def solve_conda(store):
    return [file.path for file in conda.Channel(store).solve(["x"], "linux-64", {})]


@pytest.mark.parametrize("name", ["repodata.json", "repodata.json.zst"])
def test_a_conda_mirror_needs_only_one_form_of_its_index(bucket, tmp_path, name):
    channel(bucket.folder, name)
    assert solve_conda(store_with(tmp_path, CONDA_FORGE=bucket.url)) == ["noarch/x-1-0.conda"]


def test_a_login_page_is_not_kept_as_a_conda_index(bucket, tmp_path):
    channel(bucket.folder, "repodata.json")
    store = store_with(tmp_path, CONDA_FORGE=bucket.url)
    bucket.intercept = lambda request: request.answer(200, b"<html>Log in</html>")
    with pytest.raises(DownloadError, match=r"json is not an index.*ENVGEN_MIRROR_CONDA_FORGE"):
        solve_conda(store)
    bucket.intercept = lambda request: False
    assert solve_conda(store) == ["noarch/x-1-0.conda"]


@pytest.mark.parametrize(
    "files",
    [
        {".condarc": "channel_alias: ${SERVER}/"},
        {".condarc": "custom_channels: {conda-forge: $SERVER}\nchannel_alias: $SERVER/other"},
        {".condarc": "channels: [defaults, conda-forge, $SERVER/conda-forge/]"},
        {".config/conda/condarc": "custom_multichannels: {conda-forge: [$SERVER/conda-forge]}"},
        {".mambarc": "mirrored_channels: {conda-forge: [$SERVER/conda-forge]}", ".condarc": ""},
        {".condarc": "channel_alias: $SERVER", ".conda/.condarc": "channel_alias: $SERVER/other"},
    ],
)
def test_the_mirror_in_a_condarc_is_used(bucket, tmp_path, user, monkeypatch, files):
    channel(bucket.folder / "conda-forge", "repodata.json")
    monkeypatch.setenv("SERVER", bucket.url)
    write_files(user, files)
    assert conda.channel_url(store_with(tmp_path)) == f"{bucket.url}/conda-forge"
    assert solve_conda(store_with(tmp_path)) == ["noarch/x-1-0.conda"]
    assert conda.channel_url(store_with(tmp_path, CONDA_FORGE="file:///own")) == "file:///own"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".pip/pip.conf", "[global]\nindex-url = {0}/a\nextra-index-url =\n  {0}/b"),
        (
            ".config/pip/pip.conf",
            "[global]\nindex-url={0}/c\nextra_index_url={0}/b\n[install]\nindex_url={0}/a",
        ),
        (".config/uv/uv.toml", "[pip]\nindex-url = '{0}/a'\nextra-index-url = ['{0}/b']"),
        (".config/uv/uv.toml", "[[index]]\nurl = '{0}/b'\n[[index]]\nurl='{0}/a'\ndefault=true"),
    ],
)
def test_the_indexes_in_a_file_of_pip_or_uv_are_used(bucket, tmp_path, user, name, text):
    Index(bucket.folder / "a").wheel("pip", "1.0")
    Index(bucket.folder / "b").wheel("inhouse", "1.0")
    write_files(user, {name: text.format(require_login(bucket))})
    assert pypi.index_url(store_with(tmp_path)).endswith("/a")
    files, _ = pypi.solve(store_with(tmp_path), ["inhouse"], TARGET, ())
    assert [file.name for file in files] == ["inhouse", "pip"]
    assert pypi.index_url(store_with(tmp_path, PYPI="file:///own")) == "file:///own"


def test_files_that_move_nothing_or_are_switched_off_are_passed_over(tmp_path, user, monkeypatch):
    store = store_with(tmp_path)
    defaults = conda.channel_url(store), pypi.index_url(store)
    files = {
        ".condarc": "channels: [conda-forge]\ncustom_channels:",
        ".pip/pip.conf": "[global]\nindex-url = file:///pip",
        ".config/uv/uv.toml": "index-url = 'file:///uv'",
    }
    write_files(user, files)
    assert pypi.index_url(store) == "file:///uv"
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    assert pypi.index_url(store) == "file:///pip"
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    assert (conda.channel_url(store), pypi.index_url(store)) == defaults


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".condarc", "channels: [s3cret"),
        (".condarc", "custom_channels: [s3cret]"),
        (".pip/pip.conf", "index-url = s3cret"),
        (".config/uv/uv.toml", "index-url = s3cret"),
        (".config/uv/uv.toml", "index = ['s3cret']"),
    ],
)
def test_a_malformed_file_is_named_and_not_quoted(tmp_path, user, name, text):
    write_files(user, {name: text})
    with pytest.raises(InputError, match=f"{name} is malformed.*ENVGEN_MIRROR_") as caught:
        (conda.channel_url if "conda" in name else pypi.index_url)(store_with(tmp_path))
    assert "s3cret" not in str(caught.value)
