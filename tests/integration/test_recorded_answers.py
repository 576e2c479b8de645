"""What the recorder locks of a server's answers, also when the server fails or changes."""

import hashlib
import resource
import threading

import pytest
import requests
from pypi_simple import ACCEPT_JSON_ONLY, PYPI_SIMPLE_ENDPOINT

from envgen.downloads import files, relay, update
from envgen.downloads.restoring import ensure_file
from envgen.errors import DownloadError
from envgen.lockfile.downloads import Download
from support.proxied import proxied_step, routed_servers, text_of
from support.upstream import CDN, SECURE
from support.web_site import SIGNATURE, PythonIndex, Releases, send_file

servers = pytest.fixture(routed_servers)
step = pytest.fixture(proxied_step)
FILE = f"{SECURE}file"
RAW = {"Accept": "application/octet-stream"}


@pytest.fixture
def site(servers):
    servers.answer_with(site := Releases())
    return site


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr("urllib3.util.Retry.sleep", lambda *_: None)
    monkeypatch.setattr("envgen.downloads.transfer.sleep", lambda _: None)


def recorded(step, *urls, **options):
    first = step()
    for url in urls:
        first.get(url, **options)
    return first.lock()


def older_entry(url, data, **fields):
    return Download(url=url, sha256=hashlib.sha256(data).hexdigest(), size=len(data), **fields)


def updated(step, lock):
    by_url = {each.url: each for each in lock}
    return list(update.moved(by_url, lock, step().session.store).values())


def test_lasting_headers_are_replayed_and_no_others_are_locked(step, servers):
    lasting = {"X-Repo-Commit": "a" * 40, "X-Conan-Server-Capabilities": "revisions", "ETag": '"1"'}
    passing = {"Set-Cookie": "id=madeup", "X-Request-Id": "madeup", "X-Auth-Token": "madeup"}
    servers.answer_with(lambda request: request.answer(200, b"text", **lasting, **passing))
    first = step()
    assert (lasting | passing).items() <= dict(first.get(FILE).headers).items()
    assert "madeup" not in text_of(first.lock()) and "Date" not in text_of(first.lock())
    servers.close()
    replay = step(first.lock(), strict=True, home=first.home)
    for answer in (replay.get(FILE), replay.head(FILE)):
        assert lasting.items() <= dict(answer.headers).items()


def test_a_head_locks_no_file(step, site):
    first = step()
    assert first.head(f"{SECURE}tag/v1").headers["Content-Length"] == "10"
    assert [each.sha256 for each in first.lock()] == [""]
    assert step(first.lock(), strict=True).get(f"{SECURE}tag/v1").status_code == 403


def test_a_range_is_cut_from_a_locked_file(step, site):
    replay = step(recorded(step, f"{SECURE}tag/v1"), strict=True)
    answer = replay.get(f"{SECURE}tag/v1", headers={"Range": "bytes=-3"})
    assert (answer.status_code, answer.text) == (206, "789")


def test_a_range_of_another_version_gives_the_whole_file(step, site):
    headers = {"Range": "bytes=4-", "If-Range": '"another"'}
    first = step()
    assert first.get(f"{SECURE}tag/v1", headers=headers).text == "0123456789"
    replay = step(first.lock(), strict=True)
    assert replay.get(f"{SECURE}tag/v1", headers=headers).status_code == 200


def test_an_answer_that_varies_by_client_is_locked_for_each(step, servers):
    servers.answer_with(
        lambda r: r.answer(200, r.headers["User-Agent"][:3].encode(), Vary="User-Agent")
    )
    first = step()
    for name in ("one", "two"):
        assert first.get(FILE, headers={"User-Agent": f"{name}/1"}).text == name
    replay = step(first.lock(), strict=True, home=first.home)
    for name in ("two", "one"):
        assert replay.get(FILE, headers={"User-Agent": f"{name}/2"}).text == name


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_file_is_passed_on_while_it_arrives(step, servers, monkeypatch, is_locked):
    def send_slowly(request):
        request.answer(200, b"a" * 100, Content_Length=200)
        if has_begun.wait(60):
            request.wfile.write(b"b" * 100)
        return True

    has_begun, data = threading.Event(), b"a" * 100 + b"b" * 100
    servers.answer_with(send_slowly)
    monkeypatch.setattr(files, "_CHECK_FIRST", 0)
    body = step([older_entry(FILE, data)] * is_locked).get(FILE, stream=True).raw
    start = body.read(50)
    has_begun.set()
    assert start + body.read() == data


@pytest.mark.parametrize("changed", [b"other", b"oth", b"other and longer", b""])
@pytest.mark.parametrize("patience", [0, 60])
def test_a_changed_file_never_arrives_whole(step, servers, monkeypatch, changed, patience):
    servers.file("file", "first")
    lock = recorded(step, FILE)
    servers.file("file", changed.decode())
    monkeypatch.setattr(files, "_CHECK_FIRST", patience)
    later = step(lock)
    with pytest.raises(requests.RequestException):
        later.get(FILE).raise_for_status()
    assert later.lock() == [] and later.session.is_stale
    assert "lock --update" in later.session.problems[FILE].fix


@pytest.mark.parametrize("fault", ["no answer", "cut", "cut and resumed", "503"])
def test_a_passing_fault_is_hidden_from_the_client(step, servers, no_pauses, fault):
    def fail_once(request):
        if len(servers.secure.requests) > 1:
            return send_file(request, data)
        request.close_connection = True
        if fault.startswith("cut"):
            request.answer(200, data[:400], Content_Length=len(data), **tag)
        return request.answer(503) if fault == "503" else True

    data = bytes(range(250)) * 4
    tag = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"'} if "resumed" in fault else {}
    servers.answer_with(fail_once)
    first = step()
    assert first.get(FILE).content == data
    assert servers.secure.requests[1].headers["Range"] == ("bytes=400-" if tag else None)
    assert [each.size for each in first.lock()] == [len(data)] and not first.session.refused


def test_two_versions_of_a_file_are_never_joined(step, servers, no_pauses):
    def change(request):
        if len(servers.secure.requests) > 1:
            return send_file(request, b"b" * 10)
        request.close_connection = True
        return request.answer(200, b"a" * 5, Content_Length=10, ETag='"old"')

    servers.answer_with(change)
    first = step()
    with pytest.raises(requests.RequestException):
        first.get(FILE).raise_for_status()
    assert first.lock() == []


@pytest.mark.parametrize(
    ("status", "headers"), [(500, {}), (429, {}), (403, {"X-RateLimit-Remaining": 0}), (0, {})]
)
def test_an_outage_is_not_locked_and_keeps_a_pass_from_the_cache(
    step, servers, no_pauses, status, headers
):
    servers.answer_with(lambda request: request.answer(status, **headers))
    if not status:
        servers.close()
    first = step()
    assert first.get(FILE).status_code == (status or 502)
    assert first.lock() == [] and first.session.refused == {FILE}


def test_a_client_that_outlasts_an_outage_is_not_held_to_it(step, servers, no_pauses):
    servers.answer_with(lambda request: request.answer(503))
    first = step()
    assert first.get(FILE, headers=RAW).status_code == 503
    servers.answer_with(lambda request: request.answer(200, b"text"))
    assert first.get(FILE, headers=RAW).text == "text"
    assert len(first.lock()) == 1 and not first.session.refused and not first.session.problems


def test_a_404_is_repeated_only_where_nothing_may_be_fetched(step, servers):
    lock = recorded(step, FILE)
    servers.file("file", "text")
    assert step(lock, strict=True).get(FILE).status_code == 404
    assert step(lock).get(FILE).text == "text"


def test_a_lock_with_no_downloads_allows_none(step, servers):
    servers.file("file", "text")
    sealed = step(strict=True)
    assert sealed.get(FILE).status_code == 403 and not servers.secure.requests
    assert sealed.session.is_stale and "`envgen test` once" in sealed.session.problems[FILE].fix


@pytest.mark.parametrize("strict", [False, True])
def test_an_index_may_change_but_not_a_file_that_it_lists(step, servers, strict):
    index = "modules/dep/metadata.json"
    servers.file(index, '["1"]')
    servers.file("file", "first")
    lock = recorded(step, SECURE + index, FILE)
    servers.file(index, '["1", "2"]')
    servers.file("file", "other")
    later = step(lock, strict=strict)
    assert later.get(SECURE + index).text == '["1", "2"]' and not later.session.refused
    assert later.get(FILE).status_code == 424
    store, by_url = step().session.store, {each.url: each for each in lock}
    with pytest.raises(DownloadError, match="SHA-256 is now") as raised:
        ensure_file(store, by_url[SECURE + index], by_url)
    assert "lock --update metadata.json" in raised.value.fix

    servers.close()
    offline = step(lock if strict else later.lock(), home=later.home, offline=True)
    assert offline.get(SECURE + index).text == '["1", "2"]'


def test_signed_links_that_differ_only_in_their_secrets_stay_apart(step, site, servers):
    urls = {f"{SECURE}download/{name}": data for name, data in site.assets.items()}
    lock = recorded(step, *urls)
    assert SIGNATURE not in text_of(lock) and len(lock) == 4
    site.bucket.links.clear()
    for strict in (False, True):
        later = step(lock, strict=strict)
        for url in reversed(urls):
            assert later.get(url).content == urls[url]
        assert text_of(later.lock()) == text_of(lock) and not later.session.problems

    store, by_url = step().session.store, {each.url: each for each in lock}
    for_bundle = {ensure_file(store, each, by_url).read_bytes() for each in lock if each.sha256}
    assert for_bundle == set(urls.values())


@pytest.mark.parametrize("link", ["/bucket/a?sig={}", "a?sig={}", "?a=1&sig={}", CDN + "?sig={}"])
def test_a_redirect_leaves_no_signature_in_the_lock(step, servers, link):
    def redirect(request):
        if request.asked.endswith(f"sig={SIGNATURE}"):
            return request.answer(200, b"text")
        place = link.format(SIGNATURE)
        return request.answer(302, f'<a href="{place}">Found</a>'.encode(), Location=place)

    servers.answer_with(redirect)
    lock = recorded(step, FILE)
    assert SIGNATURE not in text_of(lock)
    assert step(lock, strict=True).get(FILE).text == "text"


def test_a_mirror_stays_out_of_the_lock(step, servers, monkeypatch):
    def mirror(request):
        here, name = f"{servers.plain.url}/mirror/", request.path.rpartition("/")[2]
        places = {"moved": f"{here}file", "inside": "/cache/file"}
        if name in places:
            return request.answer(302, f"See {here}".encode(), Location=places[name])
        if name == "absent":
            return request.answer(404, b"Not found on the server at 127.0.0.1")
        links = {"Link": f"<{here}next>; rel=next", "X-Origin": f"{servers.plain.url}/cache/1"}
        return request.answer(200, b"text", **links)

    servers.answer_with(mirror)
    monkeypatch.setenv("ENVGEN_REWRITE", f"{SECURE}={servers.plain.url}/mirror/")
    first = step()
    assert first.get(f"{SECURE}moved").url == FILE
    assert first.get(f"{SECURE}inside").links["next"]["url"] == f"{SECURE}next"
    assert first.get(f"{SECURE}absent").status_code == 404
    assert "127.0.0.1" not in text_of(first.lock())


def test_an_older_entry_answers_any_request_for_its_url(step, site):
    url, data = f"{SECURE}download/one", site.assets["one"]
    lock = [older_entry(url, data, content_type="text/x-old")]
    later = step(lock, strict=True)
    for headers in ({"Range": "bytes=2-"}, {}, RAW, {"X-Anything": "1"}):
        answer = later.get(url, headers=headers, allow_redirects=False)
        assert (answer.content, answer.headers["Content-Type"]) == (data, "text/x-old")
    assert later.head(url).headers["Content-Length"] == str(len(data))
    assert later.lock() == lock
    assert step(updated(step, lock), strict=True).get(url).headers["Accept-Ranges"] == "bytes"


def test_an_update_asks_as_the_step_did(step, servers, site):
    lock = recorded(step, f"{SECURE}api", headers=RAW)
    assert updated(step, lock) == lock
    servers.answer_with(lambda request: request.answer(200, request.headers["Accept"].encode()))
    later = step(updated(step, lock), strict=True)
    assert later.get(f"{SECURE}api", headers=RAW).text == RAW["Accept"]


@pytest.mark.parametrize("content_type", ["", "application/octet-stream"])
def test_an_update_never_gives_an_older_entrys_request_another_answer(step, site, content_type):
    url = f"{SECURE}api"
    lock = updated(step, [older_entry(url, b"the asset\n", content_type=content_type)])
    assert step(lock, strict=True).get(url, headers=RAW).status_code == 403
    assert step(lock).get(url, headers=RAW).text == "the asset\n"


def test_an_update_follows_redirects_and_signed_links(step, site):
    url = f"{SECURE}download/one"
    lock = recorded(step, url)
    assert updated(step, lock) == lock
    site.assets["one"] = b"newer"
    lock = updated(step, lock)
    assert SIGNATURE not in text_of(lock) and len(lock) == 2
    assert step(lock, strict=True).get(url).text == "newer"


def test_the_default_index_gives_hashes_and_upload_times_but_no_mirror(step, servers, monkeypatch):
    servers.wheel("tiny", "1.0")
    servers.answer_with(PythonIndex(servers.root))
    monkeypatch.setenv("ENVGEN_MIRROR_PYPI", PythonIndex.URL)
    first, accept = step(), {"Accept": ACCEPT_JSON_ONLY}
    (file,) = first.get(f"{PYPI_SIMPLE_ENDPOINT}tiny/", headers=accept).json()["files"]
    assert file["upload-time"] == "2021-06-01T10:20:30.123456Z"
    assert hashlib.sha256(first.get(file["url"]).content).hexdigest() == file["hashes"]["sha256"]
    assert "example.invalid" not in text_of(first.lock())
    servers.close()
    replay = step(first.lock(), strict=True, home=first.home)
    assert replay.get(f"{PYPI_SIMPLE_ENDPOINT}tiny/", headers=accept).json()["files"] == [file]


def test_the_hosts_default_hash_does_not_matter(step, servers, monkeypatch):
    servers.repository("library", {"version": "1"})
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert step().shell(f"git clone -q {SECURE}library; cat library/version").stdout == "1"


def test_a_low_limit_of_open_files_is_raised():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        relay._allow_many_open_files()
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] >= 1024
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
