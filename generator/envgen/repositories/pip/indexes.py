"""Python's package indexes, in the order of their search. The first that has a project owns it."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import commonpath
from urllib.parse import urlsplit

import requests
from pypi_simple import (
    ACCEPT_ANY,
    PYPI_SIMPLE_ENDPOINT,
    DistributionPackage,
    ProjectPage,
    UnsupportedRepoVersionError,
)

from envgen import limits
from envgen.errors import DownloadError, InputError
from envgen.fetch import client_config, web
from envgen.fetch.access import Access
from envgen.fetch.addresses import is_file, lies_below, login_of, server_of, with_login
from envgen.fetch.store import Store
from envgen.lockfile.request import public_url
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


class Indexes:
    """The matrix's indexes, then the user's extra ones, then the default."""

    def __init__(self, store: Store, of_matrix: Sequence[str] = ()) -> None:
        self._store = store
        self._pages: dict[tuple[str, str], list[DistributionPackage] | None] = {}
        self._own_links: set[str] = set()
        default, *beside = _default_indexes(store)
        extra = [*_extra_indexes(), *beside]
        # Anyone may publish on PyPI, so it comes last wherever it is named.
        labelled = [
            *((url, public_url(url)) for url in of_matrix if not _is_pypi(url)),
            *((url, "an extra index") for url in extra if not _is_pypi(url)),
            (default, "the default index"),
            *((url, "PyPI") for url in extra if _is_pypi(url) and not _is_pypi(default)),
        ]
        self._own = {self._address(url) for url in (default, *extra)}  # the user's
        self._labels: dict[str, str] = {}  # by the address to ask
        for url, label in labelled:
            self._labels.setdefault(self._address(url), label)
        self.urls = list(self._labels)

    def is_own(self, url: str) -> bool:
        """Tell whether the user's settings name an index, or one of those has listed a file."""
        return without_credentials(url) in self._own_links or any(
            without_credentials(url) == without_credentials(index) for index in self._own
        )

    def published(self, name: str) -> list[DistributionPackage]:
        return next(self._listings(name), [])

    def addresses(self, name: str, filename: str) -> Iterator[str]:
        """Find a locked file. Its hash vouches for it, so any index may give it."""
        for packages in self._listings(name):
            yield from (self.with_credentials(p.url) for p in packages if p.filename == filename)

    def with_credentials(self, url: str) -> str:
        """Of several indexes on a host, the one whose path is nearest gives the credentials."""
        if login_of(url):
            return url
        lending = [each for each in self._labels if self._lends_login(each, url)]
        if not lending:
            return url
        path = f"/{urlsplit(url).path}"
        nearest = max(lending, key=lambda each: len(commonpath([f"/{urlsplit(each).path}", path])))
        return with_login(url, login_of(nearest))

    def without_addresses(self, text: str) -> str:
        """Take this machine's mirrors out of a message that the lock will keep."""
        labels = {redact(url): label for url, label in self._labels.items()}
        pattern = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        return re.sub(f"({pattern})/?", lambda found: labels[found[1]], redact(text))

    def listing(self, index: str, name: str) -> list[DistributionPackage] | None:
        """List a project's files on one index, or give None if that lacks the project."""
        if (index, name) not in self._pages:
            page = self._page(index, name)
            packages = [self._mirrored(each, index) for each in page.packages] if page else None
            if self.is_own(index):
                self._own_links.update(without_credentials(each.url) for each in packages or ())
            self._pages[index, name] = packages
        return self._pages[index, name]

    def _address(self, index: str) -> str:
        return self._store.access().rewritten(index).rstrip("/")

    def _lends_login(self, index: str, url: str) -> bool:
        """The credentials of the user's own index are one of the host's logins."""
        if not login_of(index) or server_of(index) != server_of(url):
            return False
        if index not in self._own or self.is_own(url) or lies_below(url, index):
            return True
        return self._store.access().may_log_in(url)

    def _listings(self, name: str) -> Iterator[list[DistributionPackage]]:
        for index in self.urls:
            if (packages := self.listing(index, name)) is not None:
                yield packages

    def _mirrored(self, package: DistributionPackage, index: str) -> DistributionPackage:
        url = package.url
        if server_of(url) != server_of(index):
            url = self._store.access().rewritten(url)
        return replace(package, url=web.with_escaped_filename(url))

    def _page(self, index: str, name: str) -> ProjectPage | None:
        access = self._store.access(trusted=self.is_own(index))
        if is_file(index):
            url, copy = f"{index}/{normalized(name)}/index.html", self._store.temporary()
            try:
                web.download_at_most(access, url, copy, limits.INDEX_PAGE)
            except web.NotFound:
                return None
            return ProjectPage.from_html(name, copy.read_bytes(), url)
        url = self.with_credentials(f"{index}/{normalized(name)}/")
        try:
            return run_detached(lambda: _read_page(access, url, name))
        except (requests.RequestException, UnsupportedRepoVersionError, ValueError) as error:
            problem = f"Could not list the files of {name} on {index}: {web.cause_of(error)}"
            raise DownloadError(redact(problem)) from None


def _read_page(access: Access, url: str, name: str) -> ProjectPage | None:
    with web.request(access, url, {"Accept": ACCEPT_ANY, "Accept-Encoding": "gzip"}) as response:
        contents = bytearray()
        for chunk in response.iter_content(2**20):
            contents += chunk
            web.check_size(url, len(contents), limits.INDEX_PAGE)
    if response.status_code == 404 or _is_absent_from_bucket(response, contents):
        return None
    response.raise_for_status()
    base, kind = without_credentials(response.url), response.headers.get("Content-Type", "html")
    if "json" in kind:
        return ProjectPage.from_json_data(json.loads(contents), base)
    if "html" not in kind:
        raise ValueError(f"its page is of the type {kind}")
    return ProjectPage.from_html(name, bytes(contents), base)


def _extra_indexes() -> list[str]:
    found = []
    for variable in _EXTRA_VARIABLES:
        for word in os.environ.get(variable, "").split():
            url = re.sub(r"^[\w.-]+=", "", word)  # uv lets an index have a name
            if not re.match(r"https?://[^/\[]|https?://\[.*\]|file:/", url):
                raise InputError(
                    f"{variable} holds {redact(url).rpartition('@')[2]!r}.",
                    "Give the URLs of indexes, with spaces between.",
                )
            found.append(url)
    return found


def _is_pypi(url: str) -> bool:
    return without_credentials(url).rstrip("/") == PYPI_SIMPLE_ENDPOINT.rstrip("/")


def _is_absent_from_bucket(response: requests.Response, contents: bytearray) -> bool:
    """Tell S3's answer for a missing page, as PyTorch's index gives it, from a refused login."""
    return (
        response.status_code == 403
        and "Authorization" not in response.request.headers
        and b"<Code>AccessDenied</Code>" in contents
    )
