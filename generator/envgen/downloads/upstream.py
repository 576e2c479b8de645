"""The host's side of a step's HTTP request."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.client import responses
from pathlib import Path
from urllib.parse import urljoin

import requests
import urllib3

from envgen import limits
from envgen.downloads import headers
from envgen.downloads.messages import CHUNK, Answer, Request, read_file
from envgen.errors import DownloadError
from envgen.fetch import addresses, web
from envgen.fetch.access import Access, BadUrl, Refused
from envgen.fetch.addresses import server_of
from envgen.secrets import redact, without_credentials


class FetchError(DownloadError):
    """A request failed. The step gets `status` as the answer."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(redact(message))
        self.status = status


class Broken(FetchError):
    """The connection failed, and another may not."""


def status_of(error: DownloadError | Refused) -> int:
    """Give the HTTP status that tells a step of an error."""
    if isinstance(error, FetchError | Refused):
        return error.status
    return {BadUrl: 403, web.NotFound: 404, web.TooLarge: 413}.get(type(error), 502)


@contextmanager
def ask(access: Access, request: Request, *, follow: bool = False) -> Iterator[Answer]:
    """Make a request, and give the answer with its body as it arrives.

    The step's credentials go only to the server that it named. Without `follow`, a redirect is an
    answer, unless it is a mirror's own business.
    """
    url, sent = request.url, request.headers
    if addresses.is_file(url):  # as a link on an index's page may be
        raise FetchError("it is not a URL of a server", 403)
    target = access.rewritten(url)
    if addresses.is_file(target):
        yield _from_file(access.file_of(target), request)
        return
    if server_of(target) != server_of(url):
        sent = web.without_secrets(sent)

    def follows(location: str) -> bool:
        is_within_mirror = target != url and server_of(location) == server_of(target)
        return follow or (is_within_mirror and public_url(access, location) == location)

    with (
        _broken_connections(),
        web.request(
            access,
            target,
            sent,
            method=request.method,
            body=request.body,
            redirected=access.rewritten,
            follows=follows,
        ) as response,
    ):
        fields = [
            (name, _as_asked(access, url, response.url, name, value))
            for name, value in _fields_of(response)
        ]
        yield Answer(response.status_code, fields, _body_of(response))


@contextmanager
def ask_directly(access: Access, request: Request) -> Iterator[Answer]:
    """Get a file at an address that envgen has chosen, which no setting rewrites."""
    if addresses.is_file(request.url):
        yield _from_file(access.file_of(request.url), request)
        return
    with _broken_connections(), web.request(access, request.url, request.headers) as response:
        yield Answer(response.status_code, _fields_of(response), _body_of(response))


def fetch(access: Access, request: Request, limit: int) -> Answer:
    """Get a small file, wherever it has moved to. Its body is one piece."""
    with ask(access, request, follow=True) as answer:
        contents = bytearray()
        for chunk in answer.body:
            contents += chunk
            check_size(len(contents), limit)
        return replace(answer, body=[bytes(contents)])


def failure(answer: Answer) -> FetchError:
    said = f"the server answered {answer.status} {responses.get(answer.status, '')}".strip()
    return FetchError(said, 503 if answer.is_outage else answer.status)


def public_url(access: Access, url: str, near: str = "") -> str:
    """Undo ENVGEN_REWRITE, so that no step and no lock has a mirror's address.

    Where several prefixes lead to one mirror, that of the URL `near` is taken.
    """
    pairs = [(without_credentials(new), old) for old, new in access.settings.rewrites]
    for new, old in sorted(pairs, key=lambda pair: (-len(pair[0]), not near.startswith(pair[1]))):
        if url.startswith(new):
            return old + url.removeprefix(new)
    return url


def mirror_of(access: Access, url: str) -> str:
    """Give the host to which ENVGEN_REWRITE sends a URL, if that is another than its own."""
    own, other = server_of(url), server_of(access.rewritten(url))
    return other.host if own and other and other.host != own.host else ""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        fix = "; use project.mounts for it" if limit == limits.DOWNLOAD else ""
        raise FetchError(f"it is past the limit of {limit // limits.MIB:,} MiB{fix}", 413)


def _as_asked(access: Access, asked: str, answered: str, name: str, value: str) -> str:
    """Give a header as the server that the step named would have sent it."""
    if name.lower() == "location" and answered != asked:
        place = public_url(access, urljoin(without_credentials(answered), value), asked)
        return value if urljoin(asked, value) == place else place
    for old, new in access.settings.rewrites:
        value = value.replace(without_credentials(new), old)
    return value


def _from_file(path: Path, request: Request) -> Answer:
    if request.method not in ("GET", "HEAD"):
        raise FetchError(f"ENVGEN_REWRITE sends it to {path}, which takes no {request.method}", 405)
    if not path.is_file():
        raise FetchError(f"{path} does not exist", 404)
    size = path.stat().st_size
    fields = [("Content-Type", "application/octet-stream"), ("Accept-Ranges", "bytes")]
    answer = Answer(200, [*fields, ("Content-Length", str(size))])
    return answer if request.method == "HEAD" else part_of(answer, path, request)


def part_of(answer: Answer, path: Path, request: Request) -> Answer:
    """Give an answer the body that is in a file, or the range of it that was asked for."""
    size = path.stat().st_size
    part = headers.byte_range(request.headers, size)
    if part is None:
        return replace(answer, body=read_file(path))
    fields = headers.without(answer.headers, "Content-Length")
    fields["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    fields["Content-Length"] = str(len(part))
    return Answer(206, list(fields.items()), read_file(path, part))


def _fields_of(response: requests.Response) -> list[tuple[str, str]]:
    fields = [each for each in response.raw.headers.items() if headers.is_returned(each[0])]
    if "chunked" in response.headers.get("Transfer-Encoding", "").lower():
        return [each for each in fields if each[0].lower() != "content-length"]
    return fields


def _body_of(response: requests.Response) -> Iterator[bytes]:
    with _broken_connections():
        yield from iter(partial(response.raw.read1, CHUNK, decode_content=False), b"")


@contextmanager
def _broken_connections() -> Iterator[None]:
    try:
        yield
    except requests.exceptions.SSLError as error:
        raise FetchError(web.cause_of(error)) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise Broken(web.cause_of(error)) from None
