"""The host's side of a step's HTTP request."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import requests

from envgen import limits
from envgen.errors import DownloadError
from envgen.fetch import addresses, web
from envgen.fetch.access import Access, BadUrl, Refused
from envgen.fetch.addresses import server_of
from envgen.secrets import redact


class FetchError(DownloadError):
    """A request failed. The step gets `status` as the answer."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(redact(message))
        self.status = status


def status_of(error: DownloadError | Refused) -> int:
    """Give the HTTP status that tells a step of an error."""
    if isinstance(error, FetchError | Refused):
        return error.status
    return {BadUrl: 403, web.NotFound: 404, web.TooLarge: 413}.get(type(error), 502)


@contextmanager
def request(
    access: Access, method: str, url: str, headers: Mapping[str, str], body: bytes = b""
) -> Iterator[requests.Response]:
    """Make a step's request. Its own credentials go only to the server that it named."""
    target = access.rewritten(url)
    if server_of(target) != server_of(url):
        headers = web.without_secrets(headers)
    try:
        with web.request(
            access, target, headers, method=method, body=body, redirected=access.rewritten
        ) as response:
            yield response
    except requests.RequestException as error:
        raise FetchError(web.cause_of(error)) from None


def fetch(access: Access, url: str, headers: Mapping[str, str], path: Path, limit: int) -> str:
    """Write what a URL holds to `path`, and give its content type."""
    if addresses.is_file(url):  # as a link on an index's page may be
        raise FetchError("it is not a URL of a server", 403)
    if addresses.is_file(target := access.rewritten(url)):
        source = access.file_of(target)
        if not source.is_file():
            raise FetchError(f"{source} does not exist", 404)
        _check_size(source.stat().st_size, limit)
        shutil.copyfile(source, path)
        return ""
    with request(access, "GET", url, headers) as response, path.open("wb") as file:
        if not response.ok:
            status = response.status_code
            raise FetchError(f"the server answered {status} {response.reason}", status)
        length = response.headers.get("Content-Length", "")
        _check_size(int(length) if length.isdecimal() else 0, limit)
        response.raw.headers.discard("Content-Encoding")  # a .gz file stays as it is
        for chunk in response.iter_content(2**20):
            file.write(chunk)
            _check_size(file.tell(), limit)
        return "".join(filter(str.isprintable, response.headers.get("Content-Type", "")))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        fix = "; use project.mounts for it" if limit == limits.DOWNLOAD else ""
        raise FetchError(f"it is past the limit of {limit // limits.MIB:,} MiB{fix}", 413)
