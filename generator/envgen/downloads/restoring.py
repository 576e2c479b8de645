"""Fetching a download with no step to ask for it, as `bundle` and `lock --update` do."""

from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urljoin

from envgen.downloads import package_index, packages
from envgen.downloads.files import opener_for
from envgen.downloads.headers import Headers, value_of
from envgen.downloads.messages import Answer, Request
from envgen.downloads.transfer import ChangedContents, Opener, Transfer
from envgen.errors import DownloadError
from envgen.fetch.store import Store
from envgen.lockfile.downloads import (
    LFS,
    OTHER_INDEX,
    OWN_INDEX,
    Download,
    Downloads,
    is_head,
    without_prefix,
)
from envgen.secrets import MASK


def request_of(download: Download) -> Request | None:
    """Give the request that an entry stands for, unless only a step knows all of it."""
    if download.url.startswith(LFS) or MASK in download.url + "".join(download.request.values()):
        return None
    method = "HEAD" if is_head(download.url) else "GET"
    return Request(without_prefix(download.url), download.request, method)


def leads_to(download: Download) -> str:
    """Give the URL to which an entry redirects, or nothing."""
    location = value_of(download.headers, "Location") if download.code else ""
    return location and urljoin(without_prefix(download.url), location).partition("#")[0]


def ensure_file(store: Store, locked: Download, others: Downloads) -> Path:
    """Give a locked file's path. A signed link to it is got anew from the URL that led there."""
    try:
        if not store.has(locked.sha256):
            Transfer(store, _opener(store, locked, others), has_body=True, locked=locked).wait()
    except ChangedContents as error:
        fix = f"If the change is right, accept it with `envgen lock --update {locked.name}`."
        raise DownloadError(f"{error}.", fix) from None
    return store.path(locked.sha256)


def _opener(store: Store, locked: Download, others: Downloads) -> Opener:
    origins = {leads_to(each): each for each in others.values()}
    source, request = locked, request_of(locked)
    while request is None and without_prefix(source.url) in origins:
        source = origins.pop(without_prefix(source.url))
        request = request_of(source)
    if request is None:
        raise DownloadError("only a step knows how to ask for it.", "Run `envgen test` first.")
    if not locked.url.startswith((OWN_INDEX, OTHER_INDEX)):
        asked = Request(request.url, {**request.headers, **locked.request})
        return opener_for(store.access(), asked, follow=True)

    def opened(more: Headers) -> AbstractContextManager[Answer]:
        page = package_index.page_of(locked.url)
        link = packages.link_of(
            package_index.published(store, store.access(), page, {}), locked.url
        )
        return packages.open_file(store, store.access(), locked.url, Request(link, more))

    return opened
