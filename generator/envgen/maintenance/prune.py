"""What envgen keeps on disk, and which of it no lock needs."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from envgen import paths
from envgen.downloads.git_store import directory_of
from envgen.engine import images, usage, volumes
from envgen.engine.connection import Engine
from envgen.fetch import tools
from envgen.fetch.store import Store
from envgen.lock import inventory
from envgen.lock.update import lock_notes
from envgen.lockfile import format as lock_format
from envgen.repositories.bases import saved_copy

_IDLE = 30 * 24 * 60 * 60


@dataclass(frozen=True)
class DiskItem:
    kind: str
    size: int
    needed: bool
    remove: Callable[[], object]


def list_disk_items(engine: Engine, disk: usage.Usage, *, everything: bool) -> Iterator[DiskItem]:
    """Give all that this home keeps. Remove each item before taking the next, which it may free."""
    home = engine.settings.home
    locks = [] if everything else [lock_format.read(path) for path in lock_notes(home).values()]
    files = {file.sha256 for lock in locks for file in lock.files()}
    files |= {f.sha256 for pins in tools.all_pins(home) for f in tools.read_pins(pins)}
    downloads = [download for lock in locks for download in lock.downloads.values()]
    files |= {download.sha256 for download in downloads}
    repositories = {directory_of(home, each) for each in downloads if each.is_repository}
    copies = {saved_copy(home, base) for lock in locks for base in lock.bases.values()}
    entries = {lock.id_of(entry) for lock in locks for entry in lock.entries.values()}
    store = Store(engine.settings, engine.owner.scratch)

    def is_of_an_image(passed_check: Path) -> bool:
        return images.inspect(engine, passed_check.name.partition("-")[0]) is not None

    yield from _volumes(engine, disk, everything)
    yield from _images(engine, disk, entries)
    yield from _files("build trees", paths.payloads(home).glob("*"), lambda _: False)
    yield from _files("build trees", paths.outputs(home).glob("*"), lambda _: not everything)
    yield from _files("store", store.folder.glob("*/*"), lambda path: path.name in files)
    yield from _files("store", paths.git_store(home).glob("*"), repositories.__contains__)
    yield from _files("store", paths.saved_bases(home).glob("*"), copies.__contains__)
    yield from _files("indexes and logs", _disposable(home), lambda _: False)
    yield from _files("indexes and logs", paths.passed_checks(home).glob("*"), is_of_an_image)
    yield from _files("tools", paths.tools(home).glob("*"), lambda _: True)
    yield from _files("tools", paths.solver_roots(home).glob("*"), lambda _: True)


def _disposable(home: Path) -> Iterator[Path]:
    """List what is made again when it is needed, or is needed no more."""
    for directory in (paths.indexes(home), paths.logs(home), paths.mutexes(home)):
        yield from directory.glob("*")
    yield from paths.receipts(home).glob("*")
    yield from paths.all_source_hashes(home)
    yield from (note for note, lock in lock_notes(home).items() if not lock.exists())


def _files(kind: str, found: Iterable[Path], needed: Callable[[Path], bool]) -> Iterator[DiskItem]:
    for path in found:
        size = sum(inner.lstat().st_size for inner in (path, *path.rglob("*")))
        remove = partial(shutil.rmtree, path) if path.is_dir() else path.unlink
        yield DiskItem(kind, size, needed(path), remove)


def _images(engine: Engine, disk: usage.Usage, entries: set[str]) -> Iterator[DiskItem]:
    records = list(inventory.records(engine.settings.home))
    needed = {tag for _, entry, tags in records if entry in entries for tag in tags}
    own: dict[tuple[int, str], int] = {}  # each image's size beyond its parent's, by its depth
    for _, _, tags in records:
        sizes = [0, *(disk.images.get(tag, 0) for tag in tags)]
        for depth, tag in enumerate(tags):
            if tag in disk.images:
                own[depth, tag] = max(0, sizes[depth + 1] - sizes[depth])
    for (_, tag), size in sorted(own.items(), reverse=True):
        yield DiskItem("images", size, tag in needed, partial(images.remove, engine, tag))
    for tag, size in disk.images.items():
        if tag.startswith("envgen-seed:"):
            yield DiskItem("images", size, bool(entries), partial(images.remove, engine, tag))
    for path, entry, tags in records:
        yield DiskItem(
            "images", 0, entry in entries, partial(_forget, engine, path, set(tags) - needed)
        )


def _forget(engine: Engine, record: Path, tags: Iterable[str]) -> None:
    """Drop an image's record, unless one of its layers is in use and must be tried again."""
    if not any(images.inspect(engine, tag) for tag in tags):
        record.unlink()


def _volumes(engine: Engine, disk: usage.Usage, everything: bool) -> Iterator[DiskItem]:
    """List the volumes. A shell's home holds personal files, so it stays while its project does."""
    for volume in disk.volumes:
        needed = volume.source.exists()
        if not volume.name.startswith("envgen-home-"):
            idle = time.time() - volumes.last_used(engine, volume.name) > _IDLE
            needed &= not (everything or idle)
        kind = "compile caches" if volume.name.startswith("envgen-cache-") else "build trees"
        yield DiskItem(kind, volume.size, needed, partial(volumes.remove, engine, volume.name))
