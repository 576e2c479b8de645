"""Fetching one file into the store, whether a URL or a package index has it."""

from collections.abc import Mapping
from pathlib import Path

from envgen import limits
from envgen.downloads import package_index, upstream
from envgen.downloads.upstream import FetchError
from envgen.fetch import web
from envgen.fetch.access import Access
from envgen.fetch.store import Store
from envgen.lockfile.downloads import OTHER_INDEX, OWN_INDEX, Download


class ChangedContents(FetchError):
    """The server's file is no longer the one that is locked."""


def fetch_file(store: Store, access: Access, url: str, headers: Mapping[str, str]) -> Download:
    path, content_type = store.temporary(), ""
    try:
        if url.startswith((OWN_INDEX, OTHER_INDEX)):
            _fetch_package(store, access, url, path)
        else:
            content_type = upstream.fetch(access, url, headers, path, limits.DOWNLOAD)
        size = path.stat().st_size
        return Download(url=url, sha256=store.add(path), size=size, content_type=content_type)
    finally:
        path.unlink(missing_ok=True)


def ensure_file(
    store: Store, access: Access, locked: Download, url: str, headers: Mapping[str, str]
) -> Path:
    """Give a locked file's path. `url` is the lock's, with any secret that the lock leaves out."""
    if not store.has(locked.sha256):
        found = fetch_file(store, access, url, headers)
        if found.sha256 != locked.sha256:
            raise ChangedContents(f"its SHA-256 is now {found.sha256}, not {locked.sha256}")
    return store.path(locked.sha256)


def _fetch_package(store: Store, access: Access, url: str, path: Path) -> None:
    files = package_index.published(store, access, package_index.page_of(url))
    filename = url.rpartition("/")[2]
    if filename not in files:
        raise FetchError("the index lists no such file", 404)
    link = files[filename][0]
    if url.startswith(OTHER_INDEX):
        upstream.fetch(access, web.with_escaped_filename(link), {}, path, limits.DOWNLOAD)
    else:  # the user's settings name this index, wherever it is
        web.download(store.access(trusted=True), link, path)
