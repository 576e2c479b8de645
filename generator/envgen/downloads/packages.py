"""Answering pip and uv. An index's pages change daily, so the lock holds only the files."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from envgen.downloads import package_index, upstream
from envgen.downloads.files import Files
from envgen.downloads.headers import Headers, value_of
from envgen.downloads.ledger import Ledger
from envgen.downloads.messages import Answer, Request
from envgen.downloads.package_index import METADATA, Facts, page_of
from envgen.downloads.transfer import Opener, Transfer
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.access import Access, Refused
from envgen.fetch.addresses import server_of
from envgen.fetch.store import Store
from envgen.lockfile.downloads import OWN_INDEX, Download
from envgen.secrets import without_credentials

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage


class Packages:
    def __init__(self, ledger: Ledger, files: Files, *, whole_releases: bool) -> None:
        """With `whole_releases`, a locked version is listed with its files for every platform."""
        self._ledger, self._files, self._whole_releases = ledger, files, whole_releases
        self._links: dict[str, str] = {}  # the name in the lock of each link that was given
        self._pages: dict[str, tuple[str, dict[str, Facts]]] = {}  # each one's name, and its files
        self._logins: dict[str, Request] = {}  # the request for each page

    def name_of(self, request: Request) -> str | None:
        """Give the lock's name for a project's page or file, or None if the URL is neither."""
        ledger, url = self._ledger, unquote(request.url)
        if ledger.entries.held(request.url) and url.removesuffix(METADATA) not in self._links:
            return None
        if name := self._links.get(url.removesuffix(METADATA)):
            return name + (METADATA if url.endswith(METADATA) else "")
        if name := package_index.name_in_lock(ledger.store, request):
            return name
        return self._named_by_a_lock_file(request.url)

    @contextmanager
    def answer(self, request: Request, name: str) -> Iterator[Answer]:
        ledger = self._ledger
        entry = ledger.entries.find(name, None, may_fetch=ledger.may_fetch)
        if name.endswith("/"):
            with ledger.attempt(entry) as locked:
                files = self._listing(request, name, locked)
                own = ledger.entries.name_of(entry, Download(url=entry.key))
                self._pages[name] = own, files
                ledger.use(Download(url=own))
                if locked and not (ledger.lists_everything and ledger.may_fetch):
                    ledger.narrowed.add(entry.key)
            yield package_index.render(request, self._with_links(request, name, files))
            return
        opener = self._opener(name, request.headers)
        with ledger.attempt(entry) as locked:
            if locked:
                with self._files.replayed(request, entry, locked, opener) as answer:
                    yield answer
            else:
                start = partial(Transfer, ledger.store, opener, has_body=True)
                transfer = ledger.recorder.transfer(name, start)
                answer = transfer.answer()
                if answer.status >= 300:
                    raise upstream.failure(answer)
                sizes = [each for each in answer.fields if each[0].lower() == "content-length"]
                # A client that is offered no ranges fetches all of it, also after a HEAD.
                yield replace(answer, fields=[("Content-Type", "application/octet-stream"), *sizes])
                if request.method == "HEAD":
                    return
                transfer.wait()
                found = Download(url=name, sha256=transfer.sha256, size=transfer.size)
                ledger.use(replace(found, url=ledger.entries.name_of(entry, found)))
            self._lock_facts(name)

    def _listing(self, request: Request, page: str, locked: Download | None) -> dict[str, Facts]:
        ledger = self._ledger
        self._logins[page] = request
        if not locked or (ledger.lists_everything and ledger.may_fetch):
            return self._live(page)
        held = [
            each
            for each in ledger.recorder.downloads.values()
            if each.url.startswith(locked.url) and each.sha256
        ]
        files: dict[str, Facts] = {}
        for each in [each for each in held if ledger.user in each.users] or held:
            name = each.url.removeprefix(locked.url).removesuffix(METADATA)
            name = unquote(name) if name not in locked.files else name
            files[name] = locked.files.get(name) or {"sha256": each.sha256}
        if self._whole_releases and ledger.may_fetch:
            versions = set(map(package_index.version_of, files))
            with suppress(DownloadError):  # the locked files need no server
                live = self._live(page).items()
                return {k: v for k, v in live if package_index.version_of(k) in versions} or files
        return files

    def _live(self, page: str) -> dict[str, Facts]:
        return {
            name: package_index.facts_of(package, self._link_to(package, page))
            for name, package in self._published(page).items()
        }

    def _published(self, page: str) -> dict[str, "DistributionPackage"]:
        ledger, asked = self._ledger, self._logins.get(page)
        headers = asked.headers if asked else {}
        read = partial(package_index.published, ledger.store, ledger.access, page, headers)
        return ledger.recorder.once((page, "page"), read)

    def _link_to(self, package: "DistributionPackage", page: str) -> str:
        """Give a file's real link, unless only this machine may know it or can follow it."""
        access = self._ledger.access
        link = upstream.public_url(access, without_credentials(package.url)).partition("#")[0]
        if not link.startswith(("http://", "https://")):
            return ""
        is_known = not page.startswith(OWN_INDEX) or _is_pypi(self._ledger.store)
        return link if is_known or access.is_mirrored(link) else ""

    def _with_links(self, request: Request, page: str, files: dict[str, Facts]) -> dict[str, Facts]:
        linked: dict[str, Facts] = {}
        for name, facts in files.items():
            link = facts.get("url") or package_index.made_up_link(request.url, name)
            self._links[unquote(link)] = page + name
            linked[name] = {**facts, "url": link}
        return linked

    def _lock_facts(self, name: str) -> None:
        """Keep what the page said of a file, so that a replay of the page says the same."""
        ledger, filename = self._ledger, name.rpartition("/")[2].removesuffix(METADATA)
        page, files = self._pages.get(page_of(name), ("", {}))
        facts = dict(files.get(filename, {}))
        link = facts.get("url", "")
        if ledger.access.is_mirrored(link) or ledger.mask(link) != link:
            del facts["url"]
        if facts.keys() - {"sha256"}:
            ledger.use(Download(url=page, files={filename: facts}))

    def _named_by_a_lock_file(self, url: str) -> str | None:
        """A client with a lock file of its own goes straight to the user's index for a file."""
        ledger = self._ledger
        is_mirrored = ledger.access.is_mirrored(url)
        project = package_index.project_of_file(url)
        if not project or not (is_mirrored or package_index.has_pypis_layout(url)):
            return None
        filename = package_index.filename_of(url)
        name = f"{OWN_INDEX}{project}/{filename}"
        if ledger.entries.held(name) or not ledger.may_fetch:
            return name
        with suppress(DownloadError, Refused):
            package = self._published(page_of(name)).get(filename.removesuffix(METADATA))
            is_same = package and urlsplit(url).path.startswith(urlsplit(package.url).path)
            if package and (is_same or not _is_pypi(ledger.store)):
                return name
        return None

    def _opener(self, name: str, headers: Headers) -> Opener:
        ledger, page = self._ledger, page_of(name)

        def opened(more: Headers) -> AbstractContextManager[Answer]:
            url = link_of(self._published(page), name)
            login, asked = value_of(headers, "Authorization"), self._logins.get(page)
            is_its_server = asked and server_of(url) == server_of(asked.url)
            if login and is_its_server and not page.startswith(OWN_INDEX):
                more = {"Authorization": login, **more}
            return open_file(ledger.store, ledger.access, name, Request(url, more))

        return opened


def link_of(published: dict[str, "DistributionPackage"], name: str) -> str:
    filename = name.rpartition("/")[2]
    package = published.get(filename.removesuffix(METADATA))
    if package is None:
        raise FetchError("the index lists no such file", 404)
    link = web.with_escaped_filename(package.url.partition("#")[0])
    path, mark, query = link.partition("?")
    return path + (METADATA if filename.endswith(METADATA) else "") + mark + query


def open_file(
    store: Store, access: Access, name: str, request: Request
) -> AbstractContextManager[Answer]:
    if name.startswith(OWN_INDEX):  # the user's settings name this index, wherever it is
        return upstream.ask_directly(store.access(trusted=True), request)
    return upstream.ask(access, request, follow=True)


def _is_pypi(store: Store) -> bool:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    from envgen.repositories.pip import pypi

    return pypi.index_url(store) == PYPI_SIMPLE_ENDPOINT
