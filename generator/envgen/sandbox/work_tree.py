"""A fresh tree for each test, made from the last one.

The work volume has a manifest, with the inode and the change time that each file had when it was
copied. No step can set those. scripts/reset-tree.sh removes whatever differs from the manifest, and
scripts/fill-tree.sh unpacks what is then missing or was edited on the host. The host keeps the
manifest's hash, and says which version of each file the tree was given.

Archives and git's large packs go through the project's cache volume, so each is sent once.
"""

import json
import os
import tarfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from envgen.engine import volumes
from envgen.engine.containers import Container
from envgen.errors import InputError
from envgen.layout import CACHE, WORK
from envgen.sandbox.config import Sandbox, run_script
from envgen.source import large_packs, source_scan
from envgen.source.snapshot import Snapshot, SourceVersion
from envgen.source.source_scan import SourceFile, Tree
from envgen.util import log, no_follow
from envgen.util.files import digest, write_text
from envgen.util.locks import file_lock

_SHARED = f"{CACHE}/source"
_WORTH_SHARING = 2**20  # bytes of an archive


@dataclass(frozen=True, kw_only=True)
class _Held:
    """What a work volume was last given."""

    manifest: str = ""  # its hash
    place: str = ""  # the engine, and the source's path in the volume
    files: Mapping[str, str] = field(default_factory=dict)  # the identity of each


class WorkTree:
    def __init__(self, sandbox: Sandbox, snapshot: Snapshot) -> None:
        self._sandbox, self._snapshot, self._engine = sandbox, snapshot, sandbox.engine
        self._record = volumes.records(self._engine, sandbox.volumes[WORK]) / "tree.json"

    def freeze(self) -> None:
        """Keep the files that the tree is known to need from later edits."""
        held = self._held()
        files, _ = large_packs.split(self._snapshot.version.tree, _SHARED)
        self._snapshot.freeze(self._engine.owner.scratch, _outdated(files, held.files))

    def renew(self, box: Container, cache_volume: str) -> None:
        """Make the volume hold the snapshot, and nothing else but what `setup` saved."""
        source, user, held = self._snapshot.use(), self._sandbox.user, self._held()
        files, packs = large_packs.split(source.tree, _SHARED)
        self._record.unlink(missing_ok=True)
        lost = run_script(box, "reset-tree", user, held.manifest)
        kept = self._without(held.files, os.fsdecode(lost).split("\0")[:-1])
        wanted = _outdated(files, kept)
        archive = self._snapshot.archive(self._engine.owner.scratch, wanted)
        log.debug(f"{self._sandbox.job.name}: {len(wanted)} of {len(files)} files are copied")

        plan, placement = os.urandom(8).hex(), self._snapshot.placement
        stale = [name for name in kept if name in wanted or name not in files]
        lists = {"stale": map(placement.path_of, stale), **self._lists(source)}
        members = [_listing(f"{plan}/{name}", each) for name, each in lists.items()]
        shared = {store: list(_pack_members(store, each)) for store, each in packs.items()}
        holder = plan
        if archive.size >= _WORTH_SHARING:
            holder = digest(archive.file.name, archive.spans)
        content = _Member(f"{holder}/files.tar", archive.size, archive.chunks())
        if holder == plan:
            members.append(content)
        else:
            shared[holder] = [content]
        if shared:
            self._send_once(box, shared, cache_volume)
        box.put(CACHE, _tar(members))
        manifest = run_script(box, "fill-tree", user, plan, holder).decode().strip()
        identities = {name: _identity(entry) for name, entry in files.items()}
        now = _Held(manifest=manifest, place=self._place(), files=identities)
        write_text(self._record, json.dumps(vars(now)))

    def _held(self) -> _Held:
        if not (self._record.exists() and volumes.exists(self._engine, self._record.parent.name)):
            return _Held()
        try:
            held = _Held(**json.loads(self._record.read_bytes()))
        except FileNotFoundError:  # another run is renewing it
            return _Held()
        return held if held.place == self._place() else _Held()

    def _place(self) -> str:
        return digest(self._engine.address, self._snapshot.placement.directories)

    def _without(self, held: Mapping[str, str], lost: Collection[str]) -> Mapping[str, str]:
        """Leave out the paths that the volume has lost, and all that is below them."""
        placement = self._snapshot.placement
        if any(path in ("", *placement.directories) for path in lost):
            return {}
        names = set(map(placement.name_of, lost))
        if not names:
            return held
        kept = {}
        for name, identity in held.items():  # a directory comes before what it holds
            if name in names or name.rpartition("/")[0] in names:
                names.add(name)
            else:
                kept[name] = identity
        return kept

    def _lists(self, source: SourceVersion) -> dict[str, Iterable[str]]:
        """List the files whose reading is to be noticed, and those that a shell may edit."""
        sources = [
            name
            for name, entry in source.tree.items()
            if entry.kind != "directory"
            and not (name.startswith("../") or source_scan.is_git(name))
        ]
        watched = [*source.incidental, *source.test_scripts]
        unread = [*watched, *sources] if self._sandbox.options.reach else watched
        return {"watched": watched, "unread": unread, "sources": sources}

    def _send_once(
        self, box: Container, shared: Mapping[str, list["_Member"]], cache_volume: str
    ) -> None:
        """Send the directories that the cache volume lacks, each with a last file to mark it."""
        with file_lock(volumes.records(self._engine, cache_volume) / "source.lock"):
            for name in run_script(box, "find-shared", *shared).decode().split():
                box.put(CACHE, _tar([*shared[name], _Member(f"{name}/whole", 0, [])]))


def _identity(entry: SourceFile) -> str:
    """Name a file's contents, mode and time. One that was only just written has no name."""
    if entry.kind == "file" and entry.data is None:
        return entry.stat_key
    return f"{entry.kind} {entry.fingerprint}"


def _outdated(files: Tree, held: Mapping[str, str]) -> Tree:
    return {
        name: entry
        for name, entry in files.items()
        if not held.get(name) or held[name] != _identity(entry)
    }


@dataclass(frozen=True)
class _Member:
    name: str  # below _SHARED
    size: int
    chunks: Iterable[bytes]


def _listing(name: str, paths: Iterable[str]) -> _Member:
    data = os.fsencode("".join(f"{path}\0" for path in paths))
    return _Member(name, len(data), [data])


def _pack_members(store: str, files: Tree) -> Iterator[_Member]:
    for name, entry in files.items():
        size = source_scan.size_in(entry.stat_key)
        yield _Member(f"{store}/{name}", size, _read(Path(entry.path), size))


def _read(path: Path, size: int) -> Iterator[bytes]:
    try:
        with no_follow.open_file(path) as file:
            while size and (chunk := file.read(min(size, 2**20))):
                size -= len(chunk)
                yield chunk
    except FileNotFoundError:
        pass
    if size:
        raise InputError(f"{path} changed before it was copied.", "Run the command again.")


def _tar(members: Iterable[_Member]) -> Iterator[bytes]:
    """Stream an archive for unpacking in the cache volume."""
    for member in members:
        header = tarfile.TarInfo(os.path.relpath(f"{_SHARED}/{member.name}", CACHE))
        header.size, header.mode, header.mtime = member.size, 0o644, int(time.time())
        yield header.tobuf(tarfile.GNU_FORMAT)
        yield from filter(None, member.chunks)
        if member.size % tarfile.BLOCKSIZE:
            yield bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
