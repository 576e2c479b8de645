"""The host's side of a download: where a URL leads, whether a step may go there, and HTTP."""

import ipaddress
import re
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import requests

from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.secrets import redact
from envgen.settings import Settings
from envgen.util import log

MAX_FILE_SIZE = 8 * 2**30
_MAX_REDIRECTS = 20
_SECRET_HEADER = re.compile("(?i)auth|cookie|token|key|secret")


class FetchError(DownloadError):
    """A request failed. The step gets `status` as the answer."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(redact(message))
        self.status = status


def destination(settings: Settings, url: str) -> str:
    """Apply ENVGEN_REWRITE, and refuse a URL on this machine that no setting names."""
    rewrite = settings.rewrite_for(url)
    target = settings.rewritten(url)
    if rewrite:
        climbs = ".." in re.split(r"[/\\]", unquote(url.removeprefix(rewrite[0]).partition("?")[0]))
        if climbs or _origin(target) != _origin(rewrite[1]):
            raise FetchError(f"it would leave {rewrite[1]}, which ENVGEN_REWRITE names", 403)
        return target
    if not re.match(r"(https?|ssh|git)://\w|https?://\[|\w[\w.-]*@\w[\w.-]*:", url):
        raise FetchError("it is not a URL of a server", 403)
    if is_local(_origin(url)[1]) and not _is_named(settings, url):
        raise FetchError(
            "it is a loopback or link-local address, which a step may reach through the host only "
            "if ENVGEN_REWRITE names it",
            403,
        )
    return target


def is_local(host: str) -> bool:
    """Whether a host is this machine or link-local. One that only a proxy can find is neither."""
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return host.rstrip(".").endswith("localhost")
    for *_, (text, *_) in found:
        address = ipaddress.ip_address(text)
        address = getattr(address, "ipv4_mapped", None) or address
        if address.is_loopback or address.is_link_local or address.is_unspecified:
            return True
    return False


def _is_named(settings: Settings, url: str) -> bool:
    """Whether a URL lies below a mirror, or below the replacement of a rewrite."""
    named = [*(new for _, new in settings.rewrites), *settings.mirrors.values()]
    path = unquote(urlsplit(url).path)
    return ".." not in path.split("/") and any(
        _origin(each) == _origin(url) and path.startswith(urlsplit(each).path) for each in named
    )


def _origin(url: str) -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(url if "://" in url else f"ssh://{url.partition(':')[0]}")
        return parts.scheme, parts.hostname or "", parts.port
    except ValueError as error:
        raise FetchError(f"it is not a valid URL: {error}", 400) from None


@contextmanager
def request(
    settings: Settings, method: str, url: str, headers: Mapping[str, str], body: bytes = b""
) -> Iterator[requests.Response]:
    """Make a step's request, and check each redirect as if the step had asked for it.

    The step's own credentials go only to the host that it named. The host's netrc serves only
    to read, and never replaces the step's.
    """
    asked, previous = _origin(url), None
    target = destination(settings, url)
    for _ in range(_MAX_REDIRECTS):
        web.require_network(settings, url)
        sent = {
            name: value
            for name, value in headers.items()
            if _origin(target) == asked or not _SECRET_HEADER.search(name)
        }
        own_login = method != "GET" or any(name.lower() == "authorization" for name in sent)
        log.debug(f"{method} {redact(target)}")
        try:
            with web.session().request(
                method,
                target,
                headers=sent | {"Accept-Encoding": "identity"},
                data=body or None,
                auth=(lambda prepared: prepared) if own_login else None,
                stream=True,
                allow_redirects=False,
                timeout=settings.timeout,
            ) as response:
                if method != "GET" or not response.is_redirect:
                    yield response
                    return
        except requests.RequestException as error:
            raise FetchError(web.cause_of(error)) from None
        previous, target = target, urljoin(target, response.headers["Location"])
        if _origin(target) != _origin(previous):
            target = destination(settings, target)
        if target.startswith("file:"):
            raise FetchError("it redirects to a URL that ENVGEN_REWRITE makes a file")
    raise FetchError("it redirects too many times")


def fetch(settings: Settings, url: str, headers: Mapping[str, str], path: Path) -> str:
    """Write what a URL holds to `path`, and give its content type."""
    target = destination(settings, url)
    if target.startswith("file:"):
        source = Path(unquote(urlsplit(target).path))
        if not source.is_file():
            raise FetchError(f"{source} does not exist", 404)
        check_size(source.stat().st_size)
        web.download(settings, target, path)
        return ""
    with request(settings, "GET", url, headers) as response, path.open("wb") as file:
        if not response.ok:
            status = response.status_code
            raise FetchError(f"the server answered {status} {response.reason}", status)
        length = response.headers.get("Content-Length", "")
        check_size(int(length) if length.isdecimal() else 0)
        response.raw.headers.discard("Content-Encoding")  # a .gz file stays as it is
        for chunk in response.iter_content(2**20):
            file.write(chunk)
            check_size(file.tell())
        return "".join(filter(str.isprintable, response.headers.get("Content-Type", "")))


def check_size(size: int) -> None:
    if size > MAX_FILE_SIZE:
        limit = f"{MAX_FILE_SIZE / 2**30:g} GiB"
        raise FetchError(f"it is past the limit of {limit}; use project.mounts for it", 413)
