"""A bundle's copy of a base. `docker load` would obey every tag in it, whoever's that is."""

import gzip
import hashlib
import io
import json
import tarfile
from pathlib import Path
from typing import IO, Any, cast

import zstandard

from envgen import limits
from envgen.fetch import archives
from envgen.lockfile.model import LockedBase
from envgen.repositories.bases import is_locked_as


def copy_checked(source: Path, target: Path, locked: LockedBase) -> None:
    """Copy the locked image alone, under its own tag. Raise ValueError if it is another."""
    with archives.open_tar(source, limits.BUNDLE) as old, tarfile.open(target, "w") as new:
        manifest = json.loads(_read(old, "manifest.json"))[0]
        config = _read(old, manifest["Config"])
        described = json.loads(config)
        layers = described["rootfs"]["diff_ids"]
        if not is_locked_as(locked, layers, described.get("config")):
            raise ValueError(f"its copy of {locked.image} is not the locked image")
        names = [f"{number}/layer.tar" for number in range(len(layers))]
        for expected, old_name, name in zip(layers, manifest["Layers"], names, strict=True):
            if _diff_id(_open(old, old_name)) != expected:
                raise ValueError(f"a layer of {locked.image} does not have its SHA-256")
            _add(new, name, _open(old, old_name))
        config_name = f"{hashlib.sha256(config).hexdigest()}.json"
        _add(new, config_name, io.BytesIO(config))
        own = {"Config": config_name, "RepoTags": [locked.tag], "Layers": names}
        _add(new, "manifest.json", io.BytesIO(json.dumps([own]).encode()))


def _open(tar: tarfile.TarFile, name: str) -> IO[bytes]:
    file = tar.extractfile(name)
    if file is None:
        raise ValueError(f"{name!r} is not a file of a saved image")
    return file


def _read(tar: tarfile.TarFile, name: str) -> bytes:
    return archives.read_member(_open(tar, name), name, limits.BUNDLE_INDEX)


def _diff_id(layer: IO[bytes]) -> str:
    """Hash a layer's tar. The containerd image store saves it compressed."""
    start = layer.read(4)
    layer.seek(0)
    stream: Any = layer
    if start.startswith(b"\x1f\x8b"):
        stream = gzip.open(layer)  # noqa: SIM115
    elif start == zstandard.FRAME_HEADER:
        stream = zstandard.ZstdDecompressor().stream_reader(layer, read_across_frames=True)
    hashed, size = hashlib.sha256(), 0
    while size <= limits.BUNDLE and (chunk := cast(bytes, stream.read(2**20))):
        hashed.update(chunk)
        size += len(chunk)
    return f"sha256:{hashed.hexdigest()}"


def _add(tar: tarfile.TarFile, name: str, data: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = data.seek(0, io.SEEK_END)
    data.seek(0)
    tar.addfile(entry, data)
