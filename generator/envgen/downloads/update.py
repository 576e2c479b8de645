"""Moving a lock's downloads to what their servers have today."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from envgen.downloads import package_index
from envgen.downloads.files import fetch_file
from envgen.downloads.git_store import GitRemote, GitStore, objects_of
from envgen.downloads.recorder import user_of
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.store import Store
from envgen.lock.update import update_downloads
from envgen.lockfile.downloads import GIT, OTHER_INDEX, OWN_INDEX, Download, Downloads
from envgen.lockfile.model import EVERYTHING
from envgen.model import Selection
from envgen.progress import Progress
from envgen.secrets import MASK, mask_urls
from envgen.util.concurrency import parallel


def is_named(download: Download, names: Collection[str]) -> bool:
    """A download goes by its URL, by the last part of that, or by its project on an index."""
    url = download.url.partition("#")[0]
    known = {download.url, url, url.removeprefix(GIT), download.name}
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

    def moved(locked: Downloads) -> Downloads:
        chosen = [
            each
            for each in locked.values()
            if (EVERYTHING in names or is_named(each, names))
            and (whole or not users.isdisjoint(each.users))
        ]
        found = parallel(lambda each: _today(each, locked, store), chosen, web.CONNECTIONS)
        after = dict(locked)
        for old, new in zip(chosen, found, strict=True):
            if new is None:
                del after[old.url]
            else:
                after[old.url] = new
        if after != locked:
            progress.message(
                "The project's downloads have moved. Run `envgen test` to record what they need "
                "in turn, and commit the lock."
            )
        return after

    update_downloads(matrix, store.settings.home, moved)


def _is_from_index(download: Download) -> bool:
    return download.url.startswith((OWN_INDEX, OTHER_INDEX))


def _today(download: Download, locked: Downloads, store: Store) -> Download | None:
    """Give a download as it is now, or None if only a run of the project can tell."""
    if download.status:
        return download
    if MASK in download.url:  # it needs a secret that only a step has
        return None
    try:
        if _is_from_index(download):
            page = package_index.page_of(download.url)
            return None if _has_newer_release(page, locked, store) else download
        if not download.is_repository:
            return replace(
                fetch_file(store, store.access(), download.url, {}), users=download.users
            )
        remote = GitRemote(store.access(), download.url)
        head, live = remote.list_refs()
        names = {name.removesuffix("^{}") for name in download.refs}
        refs = {name: each for name, each in live.items() if name.removesuffix("^{}") in names}
        moved = replace(download, head=head, refs=refs)
        GitStore(store.settings.home, moved).ensure(objects_of(moved), remote)
        return moved
    except DownloadError as error:
        raise DownloadError.wrapping(
            f"Could not update {mask_urls(download.url)}: ", error
        ) from None


def _has_newer_release(page: str, locked: Downloads, store: Store) -> bool:
    from packaging.version import InvalidVersion, Version
    from pypi_simple import UnparsableFilenameError, parse_filename

    def newest(filenames: Collection[str]) -> Version:
        versions = [Version("0")]
        for filename in filenames:
            with suppress(UnparsableFilenameError, InvalidVersion):
                versions.append(Version(parse_filename(filename)[1]))
        return max(version for version in versions if not version.is_prerelease)

    held = [url.removeprefix(page) for url in locked if url.startswith(page)]
    return newest(package_index.published(store, store.access(), page)) > newest(held)
