"""Moving a lock's downloads to what their servers have today."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from envgen.downloads import package_index, upstream
from envgen.downloads.files import described, opener_for
from envgen.downloads.git_store import GitRemote, GitStore, objects_of
from envgen.downloads.headers import value_of
from envgen.downloads.messages import Request
from envgen.downloads.package_index import METADATA
from envgen.downloads.recorder import user_of
from envgen.downloads.restoring import leads_to, request_of
from envgen.downloads.transfer import Transfer
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.store import Store
from envgen.lock.update import update_downloads
from envgen.lockfile.downloads import (
    GIT,
    LFS,
    OTHER_INDEX,
    OWN_INDEX,
    Download,
    Downloads,
    without_prefix,
)
from envgen.lockfile.model import EVERYTHING
from envgen.model import Selection
from envgen.progress import Progress
from envgen.secrets import MASK, mask_urls
from envgen.util.concurrency import parallel

_MOST_REDIRECTS = 20


def is_named(download: Download, names: Collection[str]) -> bool:
    """A download goes by its URL, by the last part of that, or by its project on an index."""
    url = without_prefix(download.url).partition("#")[0]
    last_part = re.split("[/:]", url.partition("?")[0].rstrip("/"))[-1]
    known = {download.url, url, url.removeprefix(GIT), download.name, last_part}
    if _is_from_index(download):
        known.add(Download(url=package_index.page_of(download.url)).name)
    return not known.isdisjoint(names)


def move_downloads(
    selection: Selection, names: Collection[str], store: Store, progress: Progress
) -> None:
    """Fetch the selection's downloads that `names` holds again, or with EVERYTHING all of them."""
    matrix = selection.matrix
    users = {user_of(matrix, environment) for environment in selection.environments}
    whole = selection.environments == matrix.environments and not matrix.builtin

    def change(locked: Downloads) -> Downloads:
        chosen = [
            each
            for each in locked.values()
            if (EVERYTHING in names or is_named(each, names))
            and (whole or not users.isdisjoint(each.users))
        ]
        after = moved(locked, chosen, store)
        if after != locked:
            progress.message(
                "The project's downloads have moved. Run `envgen test` to record what they need "
                "in turn, and commit the lock."
            )
        return after

    update_downloads(matrix, store.settings.home, change)


def moved(locked: Downloads, chosen: Sequence[Download], store: Store) -> Downloads:
    """Give a lock's downloads, with the chosen ones as they are today."""
    found = parallel(lambda each: _today(each, locked, store), chosen, web.CONNECTIONS)
    after = dict(locked)
    for old in chosen:
        del after[old.url]
    for new in found:
        after |= {each.url: each for each in new if each.url not in after}
    for new in found:  # what a redirect leads to takes the place of what was there
        after |= {each.url: each for each in new[1:]}
    return after


def _is_from_index(download: Download) -> bool:
    return download.url.startswith((OWN_INDEX, OTHER_INDEX))


def _today(download: Download, locked: Downloads, store: Store) -> list[Download]:
    """Give a download as it is now, or nothing if only a run of the project can tell."""
    is_signed_link = MASK in download.url and without_prefix(download.url) in map(
        leads_to, locked.values()
    )
    if download.status or download.url.startswith(LFS) or is_signed_link:
        return [download]
    request = request_of(download)
    if request is None:
        return []
    try:
        if _is_from_index(download):
            page = package_index.page_of(download.url)
            return [] if _has_newer_release(page, locked, store) else [download]
        if download.is_repository:
            return [_moved_repository(download, store)]
        chain = _ask_again(download, request, store)
    except DownloadError as error:
        raise DownloadError.wrapping(
            f"Could not update {mask_urls(download.url)}: ", error
        ) from None
    if not download.headers:  # its request is not known, and a header may have selected the file
        is_same_kind = download.content_type in ("", value_of(chain[-1].headers, "Content-Type"))
        return chain if is_same_kind or chain[-1].sha256 == download.sha256 else []
    return [download] if _ends_alike(download, chain[-1], locked) else chain


def _ask_again(download: Download, request: Request, store: Store) -> list[Download]:
    """Give the entry for a request, and then those of the redirects that it leads through."""
    chain: list[Download] = []
    name, prefix = download.url, download.url.removesuffix(without_prefix(download.url))
    for _ in range(_MOST_REDIRECTS):
        opener = opener_for(store.access(), request)
        transfer = Transfer(store, opener, has_body=request.method != "HEAD")
        transfer.wait()
        answer = transfer.answer()
        if answer.status >= 400:
            raise upstream.failure(answer)
        found = described(store.access(), request, transfer, name, mask_urls)
        chain.append(replace(found, url=name, users=download.users, request=download.request))
        if not answer.is_redirect:
            return chain
        place = urljoin(request.url, value_of(answer.headers, "Location"))
        name, request = prefix + leads_to(chain[-1]), replace(request, url=place)
    raise DownloadError("it redirects too many times")


def _ends_alike(old: Download, new: Download, locked: Downloads) -> bool:
    """Tell whether an entry, or the one that its redirects lead to, has a new one's contents."""
    prefix = old.url.removesuffix(without_prefix(old.url))
    for _ in range(_MOST_REDIRECTS):
        old = locked.get(prefix + leads_to(old), old)
    if new.sha256:
        return new.sha256 == old.sha256
    return not old.code and new.headers == old.headers


def _moved_repository(download: Download, store: Store) -> Download:
    remote = GitRemote(store.access(), download.url)
    head, live = remote.list_refs()
    names = {name.removesuffix("^{}") for name in download.refs}
    if "HEAD" in names:
        names.add(head)
    refs = {name: each for name, each in live.items() if name.removesuffix("^{}") in names}
    today = replace(download, head=download.head and head, refs=refs)
    GitStore(store.settings.home, today).ensure(objects_of(today), remote)
    return today


def _has_newer_release(page: str, locked: Downloads, store: Store) -> bool:
    from packaging.version import InvalidVersion, Version
    from pypi_simple import UnparsableFilenameError, parse_filename

    def newest(filenames: Collection[str]) -> Version:
        versions = [Version("0")]
        for filename in filenames:
            with suppress(UnparsableFilenameError, InvalidVersion):
                versions.append(Version(parse_filename(filename)[1]))
        return max(version for version in versions if not version.is_prerelease)

    held = [url.removeprefix(page).removesuffix(METADATA) for url in locked if url.startswith(page)]
    return newest(package_index.published(store, store.access(), page, {})) > newest(held)
