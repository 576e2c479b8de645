"""Python's package indexes, in the order of their search. The first that has a project owns it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import commonpath
from urllib.parse import unquote, urlsplit

import requests
from pypi_simple import (
    PYPI_SIMPLE_ENDPOINT,
    DistributionPackage,
    NoSuchProjectError,
    ProjectPage,
    PyPISimple,
    UnsupportedContentTypeError,
)

from envgen.errors import DownloadError, InputError
from envgen.fetch import client_config, web
from envgen.fetch.store import Store
from envgen.lockfile.request import public_url
from envgen.repositories.addresses import destination, login, origin
from envgen.secrets import redact, without_credentials
from envgen.util.concurrency import run_detached
from envgen.util.requirements import normalized

REPOSITORY = "pypi"
_DEFAULT_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
_EXTRA_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL")


def index_url(store: Store) -> str:
    """Give the user's default index."""
    return _default_indexes(store)[0]


def _default_indexes(store: Store) -> list[str]:
    """Give the default index. If a file sets it, its extra indexes follow, as PyPI may be one."""
    for url in (store.settings.mirror(REPOSITORY), *map(os.environ.get, _DEFAULT_VARIABLES)):
        if url:
            return [url]
    moved = (urls for urls in client_config.python_indexes() if not _is_pypi(urls[0]))
    return next(moved, [PYPI_SIMPLE_ENDPOINT])


def published(store: Store, name: str) -> list[DistributionPackage]:
    """List a project's files on the first of the user's own indexes that has it."""
    return Indexes(store).published(name)


def with_index_credentials(store: Store, url: str) -> str:
    """Give a file's URL the credentials of the user's index on the same host."""
    return Indexes(store).with_credentials(url)


class Indexes:
    """The matrix's indexes, then the user's extra ones, then the default."""

    def __init__(self, store: Store, of_matrix: Sequence[str] = ()) -> None:
        self._store = store
        self._pages: dict[str, list[DistributionPackage]] = {}
        default, *beside = _default_indexes(store)
        extra = [*_extra_indexes(), *beside]
        # Anyone may publish on PyPI, so it comes last wherever it is named.
        labelled = [
            *((url, public_url(url)) for url in of_matrix if not _is_pypi(url)),
            *((url, "an extra index") for url in extra if not _is_pypi(url)),
            (default, "the default index"),
            *((url, "PyPI") for url in extra if _is_pypi(url) and not _is_pypi(default)),
        ]
        self._labels: dict[str, str] = {}  # by the address to ask
        for url, label in labelled:
            self._labels.setdefault(destination(store.settings, url).rstrip("/"), label)
        self.urls = [self.with_credentials(url) for url in self._labels]

    def published(self, name: str) -> list[DistributionPackage]:
        if name not in self._pages:
            self._pages[name] = next(self._listings(name), [])
        return self._pages[name]

    def addresses(self, name: str, filename: str) -> Iterator[str]:
        """Find a locked file. Its hash vouches for it, so any index may give it."""
        for packages in self._listings(name):
            yield from (self.with_credentials(p.url) for p in packages if p.filename == filename)

    def with_credentials(self, url: str) -> str:
        """Of several indexes on a host, the one whose path is nearest gives the credentials."""
        same_host = [each for each in self._labels if login(each) and origin(each) == origin(url)]
        if login(url) or not same_host:
            return url
        path = f"/{urlsplit(url).path}"
        nearest = max(
            same_host, key=lambda each: len(commonpath([f"/{urlsplit(each).path}", path]))
        )
        return url.replace("://", f"://{login(nearest)}@", 1)

    def without_addresses(self, text: str) -> str:
        """Take this machine's mirrors out of a message that the lock will keep."""
        labels = {redact(url): label for url, label in self._labels.items()}
        pattern = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        return re.sub(f"({pattern})/?", lambda found: labels[found[1]], redact(text))

    def _listings(self, name: str) -> Iterator[list[DistributionPackage]]:
        for index in self.urls:
            if page := self._page(index, name):
                yield [self._mirrored(package, index) for package in page.packages]

    def _mirrored(self, package: DistributionPackage, index: str) -> DistributionPackage:
        url = package.url
        if origin(url) != origin(index):
            url = destination(self._store.settings, url)
        return replace(package, url=web.with_escaped_filename(url))

    def _page(self, index: str, name: str) -> ProjectPage | None:
        if index.startswith("file:"):
            path = Path(unquote(urlsplit(index).path), normalized(name), "index.html")
            if not path.is_file():
                return None
            return ProjectPage.from_html(name, path.read_bytes(), path.as_uri())
        client, timeout = PyPISimple(index, session=web.session()), self._store.settings.timeout
        try:
            return run_detached(lambda: client.get_project_page(name, timeout=timeout))
        except NoSuchProjectError:
            return None
        except (requests.RequestException, UnsupportedContentTypeError, ValueError) as error:
            if isinstance(error, requests.HTTPError) and _is_absent_from_bucket(error.response):
                return None
            problem = f"Could not list the files of {name} on {index}: {web.cause_of(error)}"
            raise DownloadError(redact(problem)) from None


def _extra_indexes() -> list[str]:
    found = []
    for variable in _EXTRA_VARIABLES:
        for word in os.environ.get(variable, "").split():
            url = re.sub(r"^[\w.-]+=", "", word)  # uv lets an index have a name
            if not re.match(r"https?://[^/\[]|https?://\[.*\]|file:/", url):
                raise InputError(
                    f"{variable} holds {redact(url).rpartition('@')[2]!r}. Give the URLs of "
                    "indexes, with spaces between."
                )
            found.append(url)
    return found


def _is_pypi(url: str) -> bool:
    return without_credentials(url).rstrip("/") == PYPI_SIMPLE_ENDPOINT.rstrip("/")


def _is_absent_from_bucket(response: requests.Response | None) -> bool:
    """Tell S3's answer for a missing page, as PyTorch's index gives it, from a refused login."""
    return (
        response is not None
        and response.status_code == 403
        and "Authorization" not in response.request.headers
        and "<Code>AccessDenied</Code>" in response.text
    )
