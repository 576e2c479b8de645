"""A lock and every file that it needs, as one tar archive.

bundle.json     the format's version, and the SHA-256 of each other member
lock
store/SHA256    each package
bases/ID.tar    each base from a registry, as `docker save` writes it
git/ID.pack     each repository that the project downloads, and git/ID.shallow where it is cut
tools/NAME.json the files of a program that envgen may have to install on the host
"""

import io
import json
import lzma
import re
import shutil
import tarfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, cast

import zstandard

from envgen import limits, paths, project_files
from envgen.consent import Grant
from envgen.downloads.git_store import GitRemote, GitStore, objects_of
from envgen.downloads.restoring import ensure_file
from envgen.engine import builder, images, podman
from envgen.engine.connection import DOCKER_CLI
from envgen.errors import DownloadError, InputError, Unsolvable
from envgen.fetch import archives, conda, tools, web
from envgen.fetch.store import PackageFile, Store
from envgen.lock.update import LockResult
from envgen.lockfile import format as lock_format
from envgen.lockfile.downloads import Download
from envgen.lockfile.model import LockedBase
from envgen.maintenance import saved_image
from envgen.model import Environment, Recipe
from envgen.repositories import bases
from envgen.repositories.downloader import Downloader
from envgen.secrets import mask_urls
from envgen.util import bounded_json
from envgen.util.concurrency import parallel
from envgen.util.files import sha256_of

VERSION = 1
_MEMBER = re.compile(
    r"lock|store/[0-9a-f]{64}|bases/[0-9a-f]{16}\.tar|tools/\w[\w-]*\.json"
    r"|git/[0-9a-f]{16}\.(pack|shallow)"
)
_DAMAGED = (
    *(tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError),
    *(ValueError, LookupError, TypeError, AttributeError, RecursionError),
)


def write(
    locked: LockResult, environments: Sequence[Environment], downloader: Downloader, out: Path
) -> int:
    """Bundle the whole lock with the files of some environments. Return how many files."""
    store, engine = downloader.store, downloader.engine
    members = {"lock": store.temporary()}
    members["lock"].write_text(lock_format.dumps(locked.lock))
    needed: dict[PackageFile, tuple[Recipe, LockedBase]] = {}
    for environment in environments:
        try:
            entry, recipe = locked.solved(environment), environment.recipe
        except Unsolvable:
            downloader.progress.message(
                f"{environment.name} is rejected, so it has no files to bundle."
            )
            continue
        base = locked.lock.base_of(entry)
        needed |= dict.fromkeys((*base.packages, *entry.files()), (recipe, base))
        if base.image and (name := f"bases/{base.id}.tar") not in members:
            members[name] = store.temporary()
            images.save(engine, bases.registry_image(engine, base, recipe.platform), members[name])
    stored = parallel(lambda file: downloader.fetch(file, *needed[file]), needed, web.CONNECTIONS)
    for download in locked.lock.downloads.values():
        try:
            if download.sha256:
                stored.append(ensure_file(store, download, locked.lock.downloads))
            elif download.is_repository:
                members |= _pack(download, store)
        except DownloadError as error:
            context = f"Could not bundle {mask_urls(download.url)}: "
            raise DownloadError.wrapping(context, error) from None
    listed = {pins.name for pins in tools.all_pins(engine.settings.home)}
    programs = {builder.BUILDX: builder.BUILDX_SPEC}
    if podman.is_set_up(engine.settings.home):
        programs[podman.PODMAN] = podman.PODMAN_SPEC
    if tools.pins_of(engine.settings.home, DOCKER_CLI).name in listed:
        programs[DOCKER_CLI] = DOCKER_CLI
    for name, spec in programs.items():
        pins = tools.find_pins(store, name, [spec])
        stored += [conda.fetch(store, file) for file in tools.read_pins(pins)]
        members[f"tools/{pins.name}"] = pins
    hashes = {name: sha256_of(path) for name, path in members.items()}
    members |= {f"store/{path.name}": path for path in sorted(stored)}
    hashes |= {f"store/{path.name}": path.name for path in sorted(stored)}
    with project_files.writing(out) as archive, tarfile.open(fileobj=archive, mode="w") as tar:
        index = json.dumps({"version": VERSION, "members": hashes}, indent=1).encode()
        _add(tar, "bundle.json", len(index), io.BytesIO(index))
        for name, path in members.items():
            with path.open("rb") as data:
                _add(tar, name, path.stat().st_size, data)
    return len(members)


def _pack(download: Download, store: Store) -> dict[str, Path]:
    repository, objects = GitStore(store.settings.home, download), objects_of(download)
    gone = repository.ensure(objects, GitRemote(store.access(), download.url))
    pack, shallow = store.temporary(), store.temporary()
    shallow.write_text(repository.export(objects - gone, pack))
    name = f"git/{repository.directory.name}"
    return {f"{name}.pack": pack, f"{name}.shallow": shallow}


def _add(tar: tarfile.TarFile, name: str, size: int, data: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = size
    tar.addfile(entry, data)


def load(path: Path, store: Store) -> tuple[bytes, set[Grant]]:
    """Check a bundle and, only if all of it is whole, put its files under ENVGEN_HOME.

    Give its lock's file, and the consent that its tools would need to run.
    """
    home, pins, saved = store.settings.home, {}, {}
    try:
        unpacked = _unpack(path, store)
        text = unpacked["lock"].read_bytes()
        lock = lock_format.loads(text, f"The lock in {path}")
        for name, temporary in unpacked.items():
            if name.startswith("tools/"):
                rows = bounded_json.loads(temporary.read_bytes(), limits.LOCK_VALUES)
                pins[name.removeprefix("tools/")] = [lock_format.load_file(row) for row in rows]
        for base in lock.bases.values():
            if image := unpacked.pop(f"bases/{base.id}.tar", None):
                saved[base] = store.temporary()
                saved_image.copy_checked(image, saved[base], base)
                image.unlink()
    except archives.TooLarge as error:
        raise InputError(f"{path} is refused: {error}.") from None
    except _DAMAGED as error:
        raise InputError(
            f"{path} is damaged, or is not a bundle: {error}.", "Copy it again."
        ) from None
    for download in lock.downloads.values():
        repository = GitStore(home, download)
        pack, cuts = (
            unpacked.get(f"git/{repository.directory.name}.{e}") for e in ("pack", "shallow")
        )
        if pack and cuts:
            repository.add_pack(pack, cuts.read_text(errors="replace"), objects_of(download))
    for name, temporary in unpacked.items():
        if name.startswith("store/"):
            store.add(temporary)
    for base, temporary in saved.items():
        paths.saved_bases(home).mkdir(exist_ok=True)
        temporary.replace(bases.saved_copy(home, base))
    grants = [tools.add_bundled(home, filename, files) for filename, files in pins.items()]
    return text, set(filter(None, grants))


def _unpack(path: Path, store: Store) -> dict[str, Path]:
    unpacked = {}
    with archives.open_tar(path, limits.BUNDLE) as tar:
        entries = {entry.name: entry for entry in tar}
        for name, sha256 in _read_index(tar, path).items():
            entry = entries[name]
            if not (_MEMBER.fullmatch(name) and entry.isfile()):
                raise ValueError(f"{name!r} has no place in a bundle")
            if entry.size > (limit := _limit_of(name)):
                raise archives.TooLarge(f"{name} is past the limit of {limit // limits.MIB:,} MiB")
            unpacked[name] = store.temporary()
            with unpacked[name].open("wb") as target:
                shutil.copyfileobj(cast(IO[bytes], tar.extractfile(entry)), target)
            if sha256_of(unpacked[name]) != sha256:
                raise ValueError(f"{name} does not have its SHA-256")
    return unpacked


def _limit_of(member: str) -> int:
    if member.endswith((".json", ".shallow")):
        return limits.BUNDLE_INDEX
    if member.startswith("bases/"):
        return limits.BUNDLE
    return limits.LOCK if member == "lock" else limits.DOWNLOAD


def _read_index(tar: tarfile.TarFile, path: Path) -> Mapping[str, str]:
    name = "bundle.json"
    data = archives.read_member(tar.extractfile(name), name, limits.BUNDLE_INDEX)
    index = bounded_json.loads(data, limits.LOCK_VALUES)
    if index["version"] != VERSION:
        raise InputError(
            f"{path} is a bundle of version {index['version']}, and this envgen reads version "
            f"{VERSION}.",
            "Upgrade envgen.",
        )
    return cast(Mapping[str, str], index["members"])
