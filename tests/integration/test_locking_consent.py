"""What locking may use of the host, with the real uv and git against servers on loopback."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from envgen import limits, matrix
from envgen.consent import Consent, ConsentNeeded
from envgen.errors import DownloadError, Unsolvable
from envgen.fetch.store import Store
from envgen.lockfile import format as lock_format
from envgen.lockfile.request import LockRequest
from envgen.matrix.asks import asked_by
from envgen.model import Packages, Repository, Source, Use
from envgen.repositories import sources
from envgen.repositories.apt.indexes import suite_of
from envgen.repositories.apt.mirrors import AptMirrors
from envgen.repositories.pip import pypi
from envgen.settings import Settings
from envgen.util.requirements import with_urls_apart
from support import envgen, write_files
from support.locks import lock_of, package
from support.python_packages import Index, commit, git, require_login, sha256, wheel
from support.servers import serving

TARGET = pypi.Target(python="3.9", machine="x86_64", glibc="2.31")
VENDOR = "https://vendor.invalid"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The user's mirror, a vendor's index that a rewrite names, and a server that nothing names."""
    monkeypatch.setenv("ENVGEN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    own, vendor = Index(tmp_path / "own/simple"), Index(tmp_path / "vendor")
    own.wheel("pip", "1.0")
    vendor.wheel("mine", "1.0")
    homes = (tmp_path / f"home-{number}" for number in range(99))
    with (
        serving(own.folder.parent) as own.server,
        serving(vendor.folder) as vendor.server,
        serving(vendor.folder) as unnamed,
    ):
        site = SimpleNamespace(own=own, vendor=vendor, unnamed=unnamed)
        site.consent = Consent(tmp_path / "checkout")
        site.settings = Settings(
            home=tmp_path,
            checkout=site.consent.checkout,
            mirrors={"ENVGEN_MIRROR_PYPI": f"{own.server.url}/simple"},
            rewrites=((VENDOR, vendor.server.url),),
        )
        site.store = lambda: Store(replace(site.settings, home=next(homes)), tmp_path)
        yield site


def solve(site, *specs, indexes=()):
    asked = with_urls_apart(Packages(pip=specs, pip_indexes=indexes))
    return [file.name for file in pypi.solve(site.store(), asked.pip, TARGET, (), asked=asked)[0]]


def allowing(site, attempt, untouched=()):
    """Give the one grant that an attempt is refused for. Once that is allowed, it must work."""
    with pytest.raises(ConsentNeeded, match="envgen allow") as caught:
        attempt()
    assert not untouched and site.consent.asked() == set(caught.value.grants)
    site.consent.allow(site.consent.asked())
    assert attempt()
    (grant,) = caught.value.grants
    return str(grant)


@pytest.mark.parametrize("way", ["index", "link", "redirect", "migrated"])
def test_uv_reaches_no_private_address_unasked(site, way):
    unnamed, index = site.unnamed, VENDOR
    attempt = lambda: solve(site, "mine", indexes=(index,))  # noqa: E731
    if way == "index":
        index = unnamed.url
    elif way == "link":
        site.vendor.page("mine", base=f"{unnamed.url}/mine/")
    elif way == "redirect":
        site.vendor.server.intercept = lambda r: r.answer(302, Location=unnamed.url + r.path)
    else:
        spec = f"mine @ {unnamed.url}/mine/mine-1.0-py3-none-any.whl"
        attempt = lambda: pypi.solve(site.store(), [spec], TARGET, ())  # noqa: E731
    assert allowing(site, attempt, unnamed.requests) == "address:127.0.0.1"


def test_an_index_that_needs_a_login_asks_and_the_users_mirror_does_not(site, tmp_path):
    write_files(tmp_path, {"netrc": "machine 127.0.0.1 login me password s3cret"})
    require_login(site.own.server)
    require_login(site.vendor.server)
    assert solve(site) == ["pip"]
    assert allowing(site, lambda: solve(site, "mine", indexes=(VENDOR,))) == "login:127.0.0.1"


def test_a_mirrors_password_is_not_lent_to_the_rest_of_its_host(site):
    mirrors = {"ENVGEN_MIRROR_PYPI": f"{require_login(site.own.server)}/simple"}
    site.settings = replace(site.settings, mirrors=mirrors)
    url = f"{site.own.server.url}/{wheel(site.own.folder.parent, 'mine').name}"
    assert allowing(site, lambda: solve(site, f"mine @ {url}")) == "login:127.0.0.1"


def test_a_link_to_a_file_outside_asks(site):
    site.vendor.page("mine", base=f"{site.vendor.folder.as_uri()}/mine/")
    grant = allowing(site, lambda: solve(site, "mine", indexes=(VENDOR,)))
    assert grant == f"read:{site.vendor.folder}/mine/mine-1.0-py3-none-any.whl"


def test_a_file_in_the_checkout_asks_only_if_it_leads_out(site):
    checkout = site.consent.checkout
    assert solve(site, f"own @ {wheel(checkout, 'own').as_uri()}") == ["own", "pip"]
    (checkout / "link").symlink_to(site.vendor.folder)
    url = f"{checkout.as_uri()}/link/mine/mine-1.0-py3-none-any.whl"
    assert allowing(site, lambda: solve(site, f"mine @ {url}")).startswith(
        f"read:{site.vendor.folder}"
    )


@pytest.mark.parametrize("kind", ["read", "address"])
def test_a_url_that_only_the_lock_has_asks(site, kind):
    path = site.vendor.wheel("mine", "1.0")
    url = path.as_uri() if kind == "read" else f"{site.unnamed.url}/mine/{path.name}"
    file = replace(package("mine", url=url), sha256=sha256(path))
    assert allowing(site, lambda: pypi.fetch(site.store(), file)).startswith(kind)


def test_a_variable_is_read_only_once_it_is_allowed(site, monkeypatch):
    monkeypatch.setenv("ENVGEN_ALLOW", "address:127.0.0.1")
    monkeypatch.setenv("INDEX_PASSWORD", "s3cret")
    index = require_login(site.unnamed).replace("s3cret", "${INDEX_PASSWORD}")
    grant = allowing(site, lambda: solve(site, "mine", indexes=(index,)), site.unnamed.requests)
    assert grant == "env:INDEX_PASSWORD"


def test_uv_is_given_no_option_as_a_requirement(site):
    requires = f'[build-system]\nrequires = ["--find-links {site.unnamed.url}/mine", "mine"]'
    site.own.source("new", "1.0", {"pyproject.toml": requires})
    with pytest.raises(Unsolvable, match="is not a requirement"):
        solve(site, "new")
    assert site.unnamed.requests == []


def test_a_page_and_a_packages_metadata_have_limits(site, monkeypatch):
    site.own.source("big", "1.0", {"pyproject.toml": "#" * 2000})
    monkeypatch.setattr(limits, "PACKAGE_METADATA", 1000)
    with pytest.raises(Unsolvable, match="past the limit"):
        solve(site, "big")
    monkeypatch.setattr(limits, "INDEX_PAGE", 10)
    with pytest.raises(DownloadError, match="past the limit"):
        solve(site, "mine", indexes=(VENDOR,))


def with_submodule(directory, url, inner):
    commit(directory, {".gitmodules": f'[submodule "in"]\npath = in\nurl = {url}\n'})
    git(directory, "update-index", "--add", "--cacheinfo", f"160000,{inner},in")
    (directory / "in").mkdir()
    return commit(directory, {})


@pytest.mark.parametrize("kind", ["read", "address"])
def test_a_submodule_is_checked_like_any_repository(site, kind):
    inner = commit(site.vendor.folder / "inner", {"b.c": "b"})
    url = f"{site.vendor.folder}/inner" if kind == "read" else f"{site.unnamed.url}/inner/.git"
    head = with_submodule(site.vendor.folder / "lib", url, inner)
    source = Source(url=f"{VENDOR}/lib/.git", commit=head)
    grant = allowing(site, lambda: sources.lock(site.store(), source), site.unnamed.requests)
    assert grant.startswith(kind)


def test_a_repository_in_the_checkout_asks_only_if_it_leads_out(site):
    own = site.consent.checkout / "own"
    assert sources.lock(site.store(), Source(url=own.as_uri(), commit=commit(own, {"a.c": "a"})))
    head = commit(site.vendor.folder / "inner", {"b.c": "b"})
    pointer = write_files(own.parent, {"pointer": f"gitdir: {site.vendor.folder}/inner/.git"})
    source = Source(url=(pointer / "pointer").as_uri(), commit=head)
    assert allowing(site, lambda: sources.lock(site.store(), source)).startswith("read:")


def test_git_lfs_runs_only_once_it_is_allowed(site, tmp_path, monkeypatch):
    files = {".gitattributes": "*.bin filter=lfs", "a.bin": "pointer"}
    source = Source(url=f"{VENDOR}/lib/.git", commit=commit(site.vendor.folder / "lib", files))
    write_files(tmp_path, {"gitconfig": '[filter "lfs"]\nsmudge = tr a-z A-Z'})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("ENVGEN_ALLOW", "login:vendor.invalid")
    assert allowing(site, lambda: sources.fetch(site.store(), source, None)) == "network"
    assert b"POINTER" in sources.fetch(site.store(), source, None).read_bytes()


def test_an_apt_key_is_checked_like_any_file(site):
    repository = Repository(name="it", url=site.unnamed.url, key="key.asc", fingerprint="0" * 40)
    mirrors = AptMirrors(site.settings, {"it": repository.url}, dict)
    with pytest.raises(ConsentNeeded, match=r"address:127\.0\.0\.1"):
        suite_of(repository, site.store(), mirrors)
    assert site.unnamed.requests == []


def test_an_apt_path_cannot_take_a_mirrors_password_out_of_it(site):
    mirrors = {"ENVGEN_MIRROR_IT": f"{require_login(site.own.server)}/apt"}
    site.settings = replace(site.settings, mirrors=mirrors)
    repository = Repository(name="it", url=VENDOR, key="../private", fingerprint="0" * 40)
    with pytest.raises(ConsentNeeded, match=r"login:127\.0\.0\.1"):
        suite_of(repository, site.store(), AptMirrors(site.settings, {}, dict))
    assert not any("Authorization" in each.headers for each in site.own.server.requests)


ASKING = {
    "matrix": {"base": "debian:12"},
    "packages": {
        "pip": ["a @ git+ssh://git@code.invalid/a", "b @ file:///srv/b-1-py3-none-any.whl"],
        "pip_indexes": ["https://me:${TOKEN}@[::1]/simple", "http://127.0.0.1:8001/simple"],
    },
    "repositories": [
        {"name": "it", "url": "http://localhost/apt", "key": "key.asc", "fingerprint": "0" * 40}
    ],
}


def test_what_a_url_shows_is_asked_before_anything_runs(tmp_path, monkeypatch):
    def asked():
        (selection,) = matrix.select((), tmp_path / "envgen.yaml", (), use=Use.MATRIX)
        return sorted(map(str, asked_by(selection, Use.PACKAGES)))

    write_files(tmp_path, {"envgen.yaml": json.dumps(ASKING)})
    assert asked() == [
        *("address:127.0.0.1", "address:::1", "address:localhost", "env:TOKEN"),
        *("login:code.invalid", "read:/srv/b-1-py3-none-any.whl"),
    ]
    envgen("list", cwd=tmp_path)
    assert "envgen allow" in envgen("lock", cwd=tmp_path, status=2).stderr
    monkeypatch.setenv("ENVGEN_MIRROR_IT", "http://127.0.0.1:8001/apt")
    rewrites = "ssh://git@code.invalid/=file:///srv/ https://[::1]/=http://127.0.0.1:8002/"
    monkeypatch.setenv("ENVGEN_REWRITE", rewrites)
    assert asked() == ["env:TOKEN"]


def test_an_older_lock_with_a_token_stays_current_and_loses_it(tmp_path):
    index = "https://wheels.invalid/t/madeup-token/simple"
    write_files(
        tmp_path, {"envgen.yaml": f"matrix: {{}}\npackages: {{pip: a, pip_indexes: {index}}}"}
    )
    (environment,) = matrix.load(tmp_path / "envgen.yaml").environments
    text = lock_format.dumps(lock_of(environment)[0])
    assert "madeup" not in text
    older = lock_format.loads(text.replace("https://wheels.invalid/simple", index).encode(), "it")
    assert LockRequest.of(environment.recipe).key in older.entries
    assert lock_format.dumps(older) == text
