"""The source of a component that is built in the image: an archive, or a git commit."""

from pathlib import Path

from envgen.fetch.store import PackageFile, Store
from envgen.lockfile.request import source_key
from envgen.model import Source
from envgen.repositories import commits

REPOSITORY = "source"


def lock(store: Store, source: Source) -> PackageFile:
    path = fetch(store, source, source.sha256)
    key = source_key(source)
    size = path.stat().st_size
    return PackageFile(
        name=REPOSITORY, version=key, repository=REPOSITORY, path=key, size=size, sha256=path.name
    )


def fetch(store: Store, source: Source, sha256: str | None) -> Path:
    if source.commit is None:
        return store.download(store.access().rewritten(source.url), sha256)
    return commits.fetch(store, source.url, source.commit, sha256)
