"""What a step's download may use of the host. Every server is on loopback."""

import socket
import subprocess

import pytest

from envgen.consent import Consent
from envgen.downloads.upstream import FetchError
from envgen.fetch import addresses
from support import write_files
from support.proxied import proxied_step, upstream_servers
from support.python_packages import require_login
from support.servers import free_port, serving
from support.upstream import PLAIN

servers = pytest.fixture(upstream_servers)
step = pytest.fixture(proxied_step)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "100.64.0.1"),
        *("169.254.0.1", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1"),
        *("64:ff9b::a00:1", "2002:7f00:1::"),
    ],
)
def test_what_is_a_private_address(address):
    assert addresses.is_private(address)


@pytest.mark.parametrize("address", ["1.1.1.1", "2600::1", "203.0.113.7", "198.18.0.9"])
def test_the_internet_and_what_stands_in_for_it_are_not(address):
    assert not addresses.is_private(address)


@pytest.mark.parametrize("host", ["127.1", "0x7f.1", "2130706433", "a.localhost", "localhost."])
def test_other_spellings_of_loopback(host):
    assert addresses.looks_private(host) and not addresses.looks_private("example.org")


@pytest.mark.parametrize("url", ["http://a\\@b/", "http://a%2eb/", "ssh://-oX/a", "ext::sh", "/a"])
def test_a_url_that_programs_read_differently_has_no_server(url):
    assert addresses.server_of(url) is None


def asked(one):
    one.session.note_refusals()
    return sorted(map(str, Consent(one.session.settings.checkout).asked()))


def allow(one):
    asked(one)
    consent = Consent(one.session.settings.checkout)
    consent.allow(consent.asked())


def test_a_private_address_is_reached_once_it_is_allowed(step, tmp_path):
    with serving(write_files(tmp_path / "private", {"file": "private"})) as private:
        first = step()
        assert first.get(f"{private.url}/file").status_code == 403
        assert first.post(f"{private.url}/file").status_code == 403
        assert (asked(first), private.requests) == (["address:127.0.0.1"], [])
        assert all("envgen allow" in each.fix for each in first.session.problems.values())
        allow(first)
        assert step(first.session.downloads()).get(f"{private.url}/file").text == "private"


def test_a_step_gets_no_file_url_even_of_the_checkout(step, servers, tmp_path):
    url = (write_files(tmp_path / "checkout", {".env": "ignored"}) / ".env").as_uri()
    url = url.replace("file://", "file://localhost")
    servers.plain.intercept = lambda r: r.answer(200, f'<a href="{url}">it-1.zip</a>'.encode())
    assert step().get(f"{PLAIN}simple/it/.envgen-file/it-1.zip").status_code == 403
    with pytest.raises(FetchError, match="not a URL of a server"):
        step().session.repositories.refs(f"git+{url}", "")


@pytest.fixture
def lookups(monkeypatch):
    """Have 127.0.0.1 pass for public. A name has it for `lookups.good` answers, then another."""
    real = socket.getaddrinfo

    def lookups(host, *arguments, **options):
        if str(host).endswith(".test"):
            lookups.good -= 1
            host = "127.0.0.1" if lookups.good >= 0 else "127.0.0.2"
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", lookups)
    monkeypatch.setattr(addresses, "is_private", lambda text: text != "127.0.0.1")
    return lookups


def test_http_connects_to_the_address_that_it_checked(step, servers, lookups):
    servers.file("file", "text")
    servers.plain.intercept = lambda request: request.answer(200, b"text", Connection="close")
    url, lookups.good = servers.plain.url.replace("127.0.0.1", "moving.test"), 1
    assert step().get(f"{url}/file").text == "text"
    assert step().get(f"{url}/file").status_code == 403


def test_git_connects_to_the_address_that_was_checked(step, servers, lookups):
    commit = servers.repository("library", {"version": "1"})
    url = servers.plain.url.replace("127.0.0.1", "moving.test")  # git itself cannot find this name
    lookups.good = 99
    assert commit in step().shell(f"git ls-remote {url}/library").stdout
    lookups.good, servers.plain.requests[:] = 1, []
    assert step().shell(f"git ls-remote {url}/library").returncode
    assert servers.plain.requests == []


def test_the_git_protocol_connects_to_the_address_that_was_checked(step, servers, lookups):
    commit, port = servers.repository("library", {"version": "1"}), free_port()
    options = ["--listen=127.0.0.1", f"--port={port}", f"--base-path={servers.root}"]
    daemon = f"{subprocess.check_output(['git', '--exec-path'], text=True).strip()}/git-daemon"
    with subprocess.Popen(
        [daemon, "--verbose", "--export-all", *options], stderr=subprocess.PIPE
    ) as process:
        try:
            process.stderr.readline()
            lookups.good = 99
            found = step().session.repositories.refs(f"git+git://moving.test:{port}/library", "")
        finally:
            process.terminate()
    assert found.refs["HEAD"] == commit


def test_the_users_proxy_serves_http_and_git(step, servers, monkeypatch, lookups):
    commit, lookups.good = servers.repository("library", {"version": "1"}), 99
    servers.file("file", "text")

    def as_proxy(request):
        request.asked = request.asked.removeprefix("http://far.test")
        return servers.answer_git(request)

    servers.plain.intercept = as_proxy
    monkeypatch.setenv("http_proxy", servers.plain.url)
    assert step().get("http://far.test/file").text == "text"
    assert commit in step().shell("git ls-remote http://far.test/library").stdout
    lookups.good = 0
    assert step().get("http://far.test/file").status_code == 403


@pytest.fixture
def private(servers, tmp_path, monkeypatch):
    """The plain server wants a login. The user has a home of their own, with none yet."""
    servers.file("file", "private")
    servers.repository("library", {"version": "1"})
    require_login(servers.plain)
    refuses = servers.plain.intercept
    servers.plain.intercept = lambda request: refuses(request) or servers.answer_git(request)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("NETRC", raising=False)
    return tmp_path / "user"


NETRC = {".netrc": "machine 127.0.0.1 login me password s3cret"}


def test_netrc_is_used_once_it_is_allowed(step, private):
    write_files(private, NETRC)
    first = step()
    assert first.get(f"{PLAIN}file").status_code == 401
    assert first.session.refused and asked(first) == ["login:127.0.0.1"]
    replayed = step(first.session.downloads(), strict=True)
    assert replayed.get(f"{PLAIN}file").status_code == 401 and replayed.session.refused
    allow(first)
    assert step(first.session.downloads()).get(f"{PLAIN}file").text == "private"


def test_a_server_that_hides_a_private_file_asks_for_the_login_too(step, servers, private):
    servers.plain.intercept = lambda request: request.answer(404)
    for files, expected in (({}, []), (NETRC, ["login:127.0.0.1"])):
        write_files(private, files)
        one = step()
        assert (one.get(f"{PLAIN}file").status_code, asked(one)) == (404, expected)


def test_a_mirrors_login_serves_only_below_it(step, servers, private, monkeypatch):
    write_files(private, NETRC)
    servers.file("mirror/file", "public")
    monkeypatch.setenv("ENVGEN_MIRROR_MINE", f"{servers.plain.url}/mirror")
    assert step().get(f"{servers.plain.url}/mirror/file").text == "public"
    for path in ("file", "mirror-2/file", "mirror/%252e%252e/file", "mirror/..;/file"):
        assert step().get(f"{servers.plain.url}/{path}").status_code == 401


def test_a_step_that_then_sends_its_own_login_asks_for_nothing(step, servers, private):
    one, url = step(), servers.plain.url.replace("://", "://me:s3cret@")
    assert not one.shell(f"git clone {url}/library").returncode
    assert (asked(one), one.session.refused, one.session.problems) == ([], set(), {})
    assert [each.status for each in one.session.downloads()] == [0]


ANSWER = "echo username=me; echo password=s3cret"
GIT_LOGINS = {
    "netrc": "",
    "helper": f'[credential]\nhelper = "!f() {{{{ {ANSWER}; }}}}; f"',
    "askpass": "[core]\naskPass = {home}/ask\n[credential]\nusername = me",
    "header": '[http "{url}/"]\nextraHeader = Authorization: Basic bWU6czNjcmV0',
    "insteadOf": '[url "{with_login}/"]\ninsteadOf = {url}/',
}


@pytest.mark.parametrize("way", GIT_LOGINS)
def test_git_has_the_users_logins_once_they_are_allowed(step, servers, private, way):
    url = servers.plain.url
    config = GIT_LOGINS[way].format(
        home=private, url=url, with_login=url.replace("://", "://me:s3cret@")
    )
    write_files(private, {".gitconfig": config, "ask": "#!/bin/sh\necho s3cret"})
    write_files(private, NETRC if way == "netrc" else {})
    (private / "ask").chmod(0o755)
    first, script = step(), f"HOME=/ git clone {PLAIN}library </dev/null"
    assert first.shell(f"GIT_TERMINAL_PROMPT=0 {script}").returncode
    assert not any("Authorization" in each.headers for each in servers.plain.requests)
    assert asked(first) == ["login:127.0.0.1"]
    allow(first)
    assert not step().shell(script).returncode


def test_ssh_runs_only_once_it_is_allowed(step, servers, tmp_path, monkeypatch, lookups):
    commit, lookups.good = servers.repository("library", {"version": "1"}), 99
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\nexec git upload-pack {servers.root}/library"
    (write_files(tmp_path, {"ssh": script}) / "ssh").chmod(0o755)
    monkeypatch.setenv("GIT_SSH", str(tmp_path / "ssh"))
    first, command = step(), "git ls-remote http://scp.envgen.invalid/code.test:library"
    assert first.shell(command).returncode and not (tmp_path / "ran").exists()
    assert asked(first) == ["login:code.test"]
    allow(first)
    assert commit in step().shell(command).stdout


def test_instead_of_permits_its_address_and_ssh_is_passed_over(step, servers, private, lookups):
    commit, lookups.good = servers.repository("public", {"version": "1"}), 99
    with serving(servers.root) as other:
        other.intercept = servers.answer_git
        direct = other.url.replace("127.0.0.1", "code.test")
        rules = {
            other.url.replace("127.0.0.1", "localhost"): "http://far.test",
            "git@code.test:": direct,
        }
        config = "".join(f'[url "{new}/"]\ninsteadOf = {old}/\n' for new, old in rules.items())
        write_files(private, {".gitconfig": config})
        for url in rules.values():
            assert commit in step().shell(f"HOME=/ git ls-remote {url}/public").stdout


def test_git_follows_a_redirect_only_where_it_may_go(step, servers):
    commit = servers.repository("library", {"version": "1"})
    with serving(servers.root) as other:
        places = {"/old": f"{servers.plain.url}/library", "/away": f"{other.url}/library"}

        def redirect(request):
            name, found, rest = request.asked.partition("/info/")
            if name in places:
                return request.answer(301, Location=places[name] + found + rest)
            return servers.answer_git(request)

        servers.plain.intercept = redirect
        assert commit in step().shell(f"git ls-remote {PLAIN}old").stdout
        one = step()
        assert one.shell(f"git ls-remote {PLAIN}away").returncode
        assert (asked(one), other.requests) == (["address:127.0.0.1"], [])
