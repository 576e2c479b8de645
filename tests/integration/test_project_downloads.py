"""The proxy, with real clients on this machine and real servers on loopback."""

import base64

import pytest

from envgen import limits
from envgen.downloads import ledger
from envgen.errors import InputError
from envgen.fetch.access import Access, BadUrl
from envgen.lockfile.downloads import Download, DownloadUsage, load_downloads, with_usage
from envgen.settings import Settings
from support import write_files
from support.projects import git
from support.proxied import proxied_step, upstream_servers
from support.servers import serving
from support.upstream import PLAIN, SECURE

servers = pytest.fixture(upstream_servers)
step = pytest.fixture(proxied_step)


def test_loopback_is_out_of_reach_unless_a_setting_names_it(step, servers, tmp_path):
    with serving(write_files(tmp_path / "private", {"file": "private"})) as private:
        servers.plain.intercept = lambda r: r.answer(302, Location=f"{private.url}/file")
        by_name = private.url.replace("127.0.0.1", "localhost")
        for url in (f"{private.url}/file", f"{by_name}/file", f"{PLAIN}redirect"):
            assert step().get(url).status_code == 403
        assert step().shell(f"git ls-remote {private.url}/file").returncode
        assert private.requests == []


@pytest.mark.parametrize("rest", ["../outside", "a/%2e%2e/%2E%2e/outside"])
def test_a_url_cannot_climb_out_of_a_rewrite(tmp_path, rest):
    settings = Settings(home=tmp_path, rewrites=((SECURE, f"file://{tmp_path}/mirror/"),))
    with pytest.raises(BadUrl, match="would leave"):
        Access(settings).rewritten(SECURE + rest)


def test_a_wrong_rewrite_is_named(monkeypatch):
    monkeypatch.setenv("ENVGEN_REWRITE", "https://example.invalid/")
    with pytest.raises(InputError, match="FROM=TO"):
        Settings.from_environment()


def test_a_credential_goes_only_to_its_own_host_and_not_to_the_lock(step, servers, monkeypatch):
    servers.file("file", "text")
    servers.file("netrc", "machine 127.0.0.1 login me password mine")
    monkeypatch.setenv("NETRC", str(servers.root / "netrc"))
    monkeypatch.setenv("ENVGEN_ALLOW", "login:127.0.0.1")
    one = step()
    assert one.get(f"{SECURE}file?token=s3cret", headers={"X-Token": "step's"}).text == "text"
    (request,) = servers.secure.requests
    assert request.headers["Authorization"] == f"Basic {base64.b64encode(b'me:mine').decode()}"
    assert "X-Token" not in request.headers
    assert list(one.session.used) == [f"{SECURE}file?token=***"]

    assert one.post(f"{SECURE}file").ok
    assert "Authorization" not in servers.secure.requests[-1].headers


def test_the_host_verifies_the_real_server(step, servers, monkeypatch):
    servers.file("file", "text")
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    assert "CERTIFICATE_VERIFY_FAILED" in step().get(f"{SECURE}file").text


def test_the_limits_are_named(step, servers, monkeypatch):
    servers.file("large", "x" * 100)
    servers.file("small", "x")
    monkeypatch.setattr(limits, "DOWNLOAD", 99)
    monkeypatch.setattr(ledger, "MAX_DOWNLOADS", 1)
    one = step()
    assert "past the limit" in one.get(f"{PLAIN}large").text
    assert "limit of 1 downloads" in one.get(f"{PLAIN}small").text


def test_a_failure_that_was_recorded_is_replayed_and_is_no_refusal(step):
    first = step()
    assert first.get(f"{PLAIN}absent").status_code == 404
    second = step(first.session.downloads(), strict=True)
    assert second.get(f"{PLAIN}absent").status_code == 404
    assert not second.session.is_stale


def test_a_shallow_clone_locks_its_own_tag_alone(step, servers):
    commit = servers.repository("library", {"version": "1"})
    servers.repository("library", {"version": "2"}, tag="v2")
    first = step()
    assert not first.shell(f"git clone --depth 1 --branch v1 {SECURE}library").returncode
    (locked,) = first.session.downloads()
    assert (locked.commits_by_ref(), locked.shallow) == ({"refs/tags/v1": commit}, True)
    assert step([locked], strict=True).shell(f"git clone --branch v1 {SECURE}library").returncode


def test_a_branch_that_is_gone_does_not_stop_a_clone_on_another_machine(step, servers):
    library = servers.root / "library"
    servers.repository("library", {"version": "1"})
    git(library, "branch", "doomed", git(library, "commit-tree", "-mx", "HEAD^{tree}").strip())
    first, script = step(), f"git clone -q {SECURE}library; git -C library describe"
    assert first.shell(script).stdout == "v1\n"
    git(library, "branch", "-D", "doomed")
    git(library, "reflog", "expire", "--expire=now", "--all")
    git(library, "gc", "--prune=now")
    assert step(first.session.downloads(), strict=True).shell(script).stdout == "v1\n"


def test_a_newer_commit_can_be_asked_for_while_the_locked_branch_stays(step, servers):
    old = servers.repository("library", {"version": "1"})
    first = step()
    first.shell(f"git clone {SECURE}library")
    new = servers.repository("library", {"version": "2"}, tag="v2")
    script = f"git clone -q {SECURE}library; cd library; git rev-parse HEAD; git checkout -q {new}"
    second = step(first.session.downloads())
    assert second.session.lacks_listed(second.shell(script).stderr)
    third = step(first.session.downloads())
    third.session.lists_everything = True
    done = third.shell(script)
    assert (done.returncode, done.stdout) == (0, f"{old}\n")


def usage(user, *urls, complete=True):
    return DownloadUsage(user=user, downloads=[Download(url=u) for u in urls], complete=complete)


def test_what_leaves_the_lock():
    locked = with_usage({}, [usage("a amd64", "one"), usage("b amd64", "two"), usage("a arm", "x")])
    assert set(with_usage(locked, [usage("a amd64", complete=False)])) == {"one", "two", "x"}
    assert set(with_usage(locked, [usage("a amd64")])) == {"two", "x"}
    renamed, everyone = [usage("c amd64", "one")], ["c amd64", "d amd64"]
    assert set(with_usage(locked, renamed, everyone)) == {"one", "two", "x"}
    assert set(with_usage(locked, [*renamed, usage("d amd64")], everyone)) == {"one", "x"}


@pytest.mark.parametrize(
    "rows",
    [
        {"file:///file": {}},
        {"git+--upload-pack=x": {}},
        {SECURE: {"sha256": "../../x"}},
        {SECURE: {"content_type": "a\r\nb"}},
        {f"git+{SECURE}": {"commits": ["--all"]}},
        {f"git+{SECURE}": {"refs": {"refs/tags/a\nb": "0" * 40}}},
        {"head+file:///file": {}},
        {"lfs+with-00000000+file:///file": {}},
        {SECURE: {"headers": {"ETag": "a\r\nSet-Cookie: b"}}},
        {SECURE: {"headers": {"A: b\r\nC": "d"}}},
        {SECURE: {"request": {"accept": "a\nb"}}},
        {SECURE: {"code": 101}},
        {SECURE: {"status": 200}},
        {SECURE: {"size": -1}},
        {SECURE: {"text": "\ud800"}},
        {"pypi:a/": {"files": {"a-1.tar.gz": {"url": "file:///etc/passwd"}}}},
    ],
)
def test_a_value_that_could_leave_its_place_is_refused(rows):
    with pytest.raises(ValueError, match="not allowed"):
        load_downloads(rows)
