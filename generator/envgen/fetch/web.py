"""HTTP with bounded retries and no credential in any message. Every request is made here.

requests itself honours the proxy variables and REQUESTS_CA_BUNDLE.
"""

import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

import requests
from requests.auth import HTTPBasicAuth
from requests.cookies import RequestsCookieJar

from envgen import limits
from envgen.consent import Grant
from envgen.errors import DownloadError
from envgen.fetch import addresses
from envgen.fetch.access import Access, BadUrl
from envgen.fetch.addresses import PrivateAddress, Server, server_of
from envgen.fetch.connections import make_session
from envgen.secrets import redact, without_credentials
from envgen.settings import Settings
from envgen.util import log
from envgen.util.concurrency import run_detached, sleep

CONNECTIONS = 8
ATTEMPTS = 3
_MAX_REDIRECTS = 20
_SECRET_HEADER = re.compile("(?i)auth|cookie|token|key|secret")


class NotFound(DownloadError):
    """The server answered that it has no such file."""


class TooLarge(DownloadError):
    """A download is past its limit."""


def ca_bundle() -> str | None:
    """The file of certificate authorities that the user set."""
    return os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE")


@functools.cache
def session(*, public_only: bool) -> requests.Session:
    client = make_session(2 * CONNECTIONS, public_only=public_only)
    client.verify = ca_bundle() or True
    return client


def with_netrc(url: str) -> str:
    """An address with netrc's credentials in it, for a program that does not read that file."""
    found = requests.utils.get_netrc_auth(url)
    if not found or urlsplit(url).username:
        return url
    return addresses.with_login(url, f"{quote(found[0], safe='')}:{quote(found[1], safe='')}")


def join(root: str, path: str) -> str:
    """Give the URL of a file below a root. S3 would read a bare `+` as a space."""
    return f"{root}/{quote(path, safe='/!,:=@')}"


def with_escaped_filename(link: str) -> str:
    """Escape `+` in the file name of an index's link, as pip does for the sake of S3."""
    parts = urlsplit(link)
    folder, slash, name = parts.path.rpartition("/")
    if "+" not in name:
        return link
    return parts._replace(path=folder + slash + name.replace("+", "%2B")).geturl()


def require_network(settings: Settings, what: str) -> None:
    if settings.offline:
        raise DownloadError(
            f"{redact(what)} is needed, and --offline allows no download.",
            "Run once with a network, or load a bundle with `envgen bundle --load`.",
        )


def without_secrets(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if not _SECRET_HEADER.search(name)}


@contextmanager
def request(
    access: Access,
    url: str,
    headers: Mapping[str, str],
    *,
    method: str = "GET",
    body: bytes = b"",
    redirected: Callable[[str], str] = str,
    follows: Callable[[str], bool] = bool,
) -> Iterator[requests.Response]:
    """Make a request, and check each redirect as if it had been asked for. The body is not read.

    Credentials in the URL or the headers go only to the server that is asked first. `redirected`
    may replace the URL of any other. A redirect is the answer unless it `follows` that location.
    """
    require_network(access.settings, url)
    if access.is_mirrored(url):
        access = replace(access, trusted=True)
    server, cookies = _server_of(url), RequestsCookieJar()
    for _ in range(_MAX_REDIRECTS):
        with _send(access, method, url, headers, body, cookies) as response:
            is_redirect = method in ("GET", "HEAD") and response.is_redirect
            if not (is_redirect and follows(_location(url, response))):
                yield response
                return
        cookies.update(response.cookies)
        login, url = addresses.login_of(url), _location(url, response)
        if _server_of(url) != server:
            url = redirected(url)
        previous, server = server, _server_of(url)
        if server != previous and not _is_upgrade(previous, server):
            headers = without_secrets(headers)
        elif not addresses.login_of(url):
            url = addresses.with_login(url, login)
    raise BadUrl(f"{redact(url)} redirects too many times")


def _server_of(url: str) -> Server:
    server = server_of(url)
    if server is None or server.scheme not in ("http", "https"):
        raise BadUrl(f"{redact(url)} is not the URL of a web server")
    return server


def _location(url: str, response: requests.Response) -> str:
    location = response.headers["Location"].encode("latin-1").decode(errors="replace")
    try:
        return urljoin(without_credentials(url), location)
    except ValueError:
        raise BadUrl(f"{redact(url)} redirects to something that is not a URL") from None


def _is_upgrade(old: Server, new: Server) -> bool:
    return (old, new) == (Server("http", old.host, 80), Server("https", old.host, 443))


def _send(
    access: Access,
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes,
    cookies: RequestsCookieJar,
) -> requests.Response:
    """Make one request. The host's netrc serves only to read, and replaces no other login."""
    server = _server_of(url)
    user, _, password = map(unquote, addresses.login_of(url).partition(":"))
    has_login = bool(password) or any(name.lower() == "authorization" for name in headers)
    wants_netrc = method in ("GET", "HEAD") and not has_login
    withheld = wants_netrc and not access.may_log_in(url)
    netrc = requests.utils.get_netrc_auth(url) if wants_netrc else None
    if netrc and not withheld:
        user, password = netrc
    # Given no `auth`, requests would read netrc.
    auth = HTTPBasicAuth(user.encode(), password.encode()) if user or password else _unchanged
    log.debug(f"{method} {redact(url)}")
    try:
        response = session(public_only=not access.may_reach(server)).request(
            method,
            url,
            headers={"Accept-Encoding": "identity", **headers},
            data=body or None,
            cookies=cookies,
            auth=auth,
            stream=True,
            allow_redirects=False,
            timeout=access.settings.timeout,
        )
    except PrivateAddress:
        raise access.address_refusal(url, server) from None
    status = response.status_code
    # Many servers answer a stranger as if a private file were not there.
    if withheld and (status == 401 or (netrc and status in (403, 404))):
        response.close()
        cause = f"{url} answered {status} {response.reason} to a request with none of your logins"
        raise access.refusal([Grant("login", server.host)], cause, status)
    return response


def _unchanged(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
    return prepared


def download(access: Access, url: str, target: Path, limit: int | None = None) -> None:
    """Write what `url` holds to `target`, stopping once it is longer than `limit`."""
    if addresses.is_file(url):
        source = access.file_of(url)
        if not source.is_file():
            raise NotFound(f"{source} does not exist")
        with source.open("rb") as file:
            return _save(url, iter(lambda: file.read(2**20), b""), target, limit)
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return run_detached(lambda: _download(access, url, target, limit))
        except requests.RequestException as error:
            if attempt == ATTEMPTS or isinstance(error, requests.exceptions.SSLError):
                raise DownloadError(redact(f"Could not fetch {url}: {cause_of(error)}")) from None
            sleep(0.2 * attempt)


def download_at_most(access: Access, url: str, target: Path, limit: int) -> None:
    download(access, url, target, limit)
    check_size(url, target.stat().st_size, limit)


def check_size(url: str, size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"{redact(url)} is past the limit of {limit // limits.MIB:,} MiB")


def cause_of(error: BaseException) -> str:
    """The innermost of a chain of errors, which is the one that a person can act on."""
    hint = ""
    if isinstance(error, requests.exceptions.SSLError):
        hint = ". For a private certificate authority, set SSL_CERT_FILE"
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"{error}{hint}"


def _download(access: Access, url: str, target: Path, limit: int | None) -> None:
    with request(access, url, {}) as response:
        if not response.ok:
            kind = NotFound if response.status_code in (403, 404, 410) else DownloadError
            raise kind(redact(f"{url} answered {response.status_code} {response.reason}"))
        # A server that labels a .gz file as gzip-encoded must not have it unpacked.
        response.raw.headers.discard("Content-Encoding")
        _save(url, response.iter_content(2**20), target, limit)


def _save(url: str, chunks: Iterable[bytes], target: Path, limit: int | None) -> None:
    with target.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            check_size(url, file.tell(), limits.DOWNLOAD)
            if limit is not None and file.tell() > limit:
                return
