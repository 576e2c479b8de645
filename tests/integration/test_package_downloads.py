"""The store against real servers that misbehave, and on company networks."""

import base64
import gzip
import hashlib
import ssl
from dataclasses import replace

import pytest
import trustme

from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.store import PackageFile, Store
from envgen.repositories.apt.mirrors import AptMirrors
from envgen.settings import Settings
from support.servers import serving

DATA = gzip.compress(bytes(range(256)) * 100)
FILE = PackageFile(
    name="tool",
    version="1",
    repository="debian",
    path="pool/tool_1_all.deb",
    size=len(DATA),
    sha256=hashlib.sha256(DATA).hexdigest(),
    date=1_700_000_000,
)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(web, "sleep", lambda seconds: None)
    monkeypatch.setattr("urllib3.util.retry.Retry.sleep", lambda *_: None)
    (tmp_path / "served" / "pool").mkdir(parents=True)
    (tmp_path / "served" / FILE.path).write_bytes(DATA)
    web.session.cache_clear()
    with serving(tmp_path / "served") as server:
        yield server
    web.session.cache_clear()


@pytest.fixture
def fetch(tmp_path):
    def fetch(url, file=FILE, snapshot="none", **settings):
        mirrors = {"": url, "_SNAPSHOT": snapshot, "_ARCHIVE": "none"}
        mirrors = {f"ENVGEN_MIRROR_DEBIAN{name}": value for name, value in mirrors.items()}
        settings = Settings(home=tmp_path, mirrors=mirrors, **settings)
        addresses = AptMirrors(settings, {}, dict).addresses_of(file)
        return Store(settings, tmp_path).fetch(file, lambda: addresses)

    return fetch


def cut_short(request):
    request.close_connection = True
    return request.answer(200, DATA[:10], Content_Length=len(DATA))


def stall(request):
    request.answer(200, DATA[:10], Content_Length=len(DATA))
    return request.server.closing.wait()


FAULTS = {
    "429": lambda request: request.answer(429, Retry_After=1),
    "503": lambda request: request.answer(503),
    "cut short": cut_short,
    "stalled body": stall,
    "no answer": lambda request: request.server.closing.wait(),
}


def test_a_file_is_fetched_once_and_connections_are_kept(server, fetch, tmp_path):
    assert fetch(server.url).read_bytes() == DATA
    fetch(server.url).unlink()
    fetch(server.url)
    assert len(server.requests) == 2
    assert len({request.client_address for request in server.requests}) == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(server, fetch, fault):
    server.intercept = lambda request: len(server.requests) == 1 and FAULTS[fault](request)
    assert fetch(server.url, timeout=1).read_bytes() == DATA


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_ends_with_the_name_of_the_file(server, fetch, fault, tmp_path):
    server.intercept = FAULTS[fault]
    with pytest.raises(DownloadError, match=r"Could not get tool_1_all\.deb"):
        fetch(server.url, timeout=0.2)
    assert len(server.requests) <= 5
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("body", [DATA[:-1] + b"x", DATA * 10**4], ids=["changed", "endless"])
def test_other_bytes_from_a_mirror_are_refused(server, fetch, body, tmp_path):
    server.intercept = lambda request: request.answer(200, body)
    with pytest.raises(DownloadError, match=f"not {FILE.sha256}"):
        fetch(server.url)
    assert not (tmp_path / "store").exists()


def test_a_file_labelled_as_gzip_encoded_keeps_its_bytes(server, fetch):
    server.intercept = lambda request: request.answer(200, DATA, Content_Encoding="gzip")
    assert fetch(server.url).read_bytes() == DATA


def test_a_changed_byte_in_the_store_is_mended_or_named(server, fetch):
    fetch(server.url).write_bytes(DATA[:-1] + b"x")
    with pytest.raises(DownloadError, match=r"tool_1_all\.deb, which is damaged in the store"):
        fetch(server.url, offline=True)
    assert len(server.requests) == 1
    assert fetch(server.url).read_bytes() == DATA


def test_a_file_that_is_gone_comes_from_the_snapshot_of_its_day(server, fetch, tmp_path):
    (tmp_path / "served" / "snapshot" / "20231114T221320Z").mkdir(parents=True)
    (tmp_path / "served" / "pool").rename(tmp_path / "served/snapshot/20231114T221320Z/pool")
    snapshot = f"{server.url}/snapshot"
    with pytest.raises(DownloadError, match=r"(?s)answered 404.*lock --update tool.*bundle"):
        fetch(server.url, replace(FILE, date=1), snapshot)
    assert fetch(server.url, snapshot=snapshot).read_bytes() == DATA


def test_a_proxy_is_used(server, fetch, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    assert fetch("http://mirror.invalid").read_bytes() == DATA
    assert server.requests[0].asked == f"http://mirror.invalid/{FILE.path}"


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_certificate_authority(server, fetch, tmp_path, monkeypatch, variable):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with serving(tmp_path / "served", tls) as secure:
        with pytest.raises(DownloadError, match="set SSL_CERT_FILE"):
            fetch(secure.url)
        monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
        web.session.cache_clear()
        assert fetch(secure.url).read_bytes() == DATA


def test_credentials_are_sent_and_never_shown(server, fetch, tmp_path, monkeypatch):
    right = f"Basic {base64.b64encode(b'ci:s3cret').decode()}"
    server.intercept = lambda r: r.headers["Authorization"] != right and r.answer(401)
    with pytest.raises(DownloadError, match="answered 401") as refused:
        fetch(server.url.replace("://", "://ci:wr0ng@"))
    assert "wr0ng" not in str(refused.value)
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login ci password s3cret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert fetch(server.url).read_bytes() == DATA
