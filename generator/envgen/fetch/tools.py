"""Programs that envgen needs on the host and takes from conda-forge, under ENVGEN_HOME."""

import dataclasses
import hashlib
import json
import os
import platform
import shutil
from collections.abc import Sequence
from pathlib import Path

import rattler

from envgen import paths
from envgen.consent import Grant
from envgen.errors import DownloadError, EngineError, Unsolvable
from envgen.fetch import conda, web
from envgen.fetch.store import PackageFile, Store
from envgen.progress import Progress
from envgen.util.concurrency import parallel, run_program
from envgen.util.files import write_text
from envgen.util.locks import file_lock

_BUNDLED = "bundled"
_COMPLETE = ".complete"
# Tools that are one program in one package, by their list, their name and that package's SHA-256.
_SHIPPED = (
    (
        "docker-buildx-linux-64.json",
        "docker-buildx",  # 0.19.3
        "5b305dd353101a96af582dde13bf6b1128170952401dd7b5a72855e594f6ab12",
    ),
)


def pins_of(home: Path, name: str) -> Path:
    """The list of a tool's files. With it and the store, the tool installs offline."""
    return paths.tools(home) / f"{name}-{rattler.Subdir.current()}.json"


def all_pins(home: Path) -> list[Path]:
    return sorted(
        [*paths.tools(home).glob("*.json"), *paths.tools(home).glob(f"{_BUNDLED}/*/*.json")]
    )


def read_pins(path: Path) -> list[PackageFile]:
    return [PackageFile(**entry) for entry in json.loads(path.read_bytes())]


def add_bundled(home: Path, filename: str, files: Sequence[PackageFile]) -> Grant | None:
    """Keep a bundle's list of a tool's files apart from envgen's own. Give what it asks for."""
    text = _dump(files)
    path = paths.tools(home) / _BUNDLED / hashlib.sha256(text.encode()).hexdigest() / filename
    write_text(path, text)
    is_needed = not (paths.tools(home) / filename).exists() and not _is_shipped(path)
    return _grant_for(path) if is_needed else None


def find_pins(store: Store, name: str, specs: list[str]) -> Path:
    """Give the list of the tool's packages, and last the installer.

    A bundle's list serves if it may run, or if conda-forge is out of reach.
    """
    pins = pins_of(store.settings.home, name)
    if pins.exists():
        return pins
    found = paths.tools(store.settings.home).glob(f"{_BUNDLED}/*/{pins.name}")
    bundled = sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)
    for path in bundled:
        if _is_shipped(path) or store.access().allows(_grant_for(path)):
            return path
    try:
        write_text(pins, _dump(_solve(store, name, specs)))
    except DownloadError:
        if not bundled:
            raise
        return bundled[0]
    return pins


def install(store: Store, name: str, specs: list[str], progress: Progress) -> Path:
    """The prefix that holds a tool, which is installed first if it is not there."""
    home = store.settings.home
    prefix = paths.tools(home) / name
    with file_lock(paths.mutex(home, f"tool-{name}")):
        if (prefix / _COMPLETE).exists():
            return prefix
        pins = find_pins(store, name, specs)
        if pins != pins_of(home, name) and not _is_shipped(pins):
            cause = f"{name} came in a bundle, and envgen does not know its hash"
            store.access().require([_grant_for(pins)], cause)
            prefix = pins.parent / name  # where no checkout finds it that has not allowed it
        if not (prefix / _COMPLETE).exists():
            progress.message(f"Installing {', '.join(specs)} from conda-forge in {prefix}")
            _install(store, pins, prefix)
            (prefix / _COMPLETE).touch()
    return prefix


def _install(store: Store, pins: Path, prefix: Path) -> None:
    *files, installer = read_pins(pins)
    shutil.rmtree(prefix, ignore_errors=True)
    if _is_shipped(pins):  # it needs no installer, whose hash envgen does not know
        shutil.copytree(conda.unpack(store, files[0]), prefix)
        return
    explicit = store.temporary()
    explicit.mkdir()
    fetched = parallel(lambda file: conda.fetch(store, file), files, web.CONNECTIONS)
    for file, path in zip(files, fetched, strict=True):
        (explicit / file.filename).hardlink_to(path)
    listing = ["@EXPLICIT", *(str(explicit / file.filename) for file in files)]
    write_text(explicit / "explicit.txt", "\n".join(listing))
    micromamba = conda.unpack(store, installer) / "bin" / "micromamba"
    options = ["--yes", "--offline", "--no-rc", "--no-env", f"--root-prefix={explicit}/root"]
    done = run_program(
        [str(micromamba), "create", *options, f"-p{prefix}", f"-f{explicit}/explicit.txt"],
        env=os.environ | {"HOME": str(explicit)},  # it records each prefix in ~/.conda
    )
    if done.returncode:
        raise EngineError(f"Could not install {prefix.name} in {prefix}:", evidence=done.stderr)


def _solve(store: Store, name: str, specs: list[str]) -> list[PackageFile]:
    web.require_network(store.settings, name)
    subdir = str(rattler.Subdir.current())
    system = {"__osx": platform.mac_ver()[0]}
    if subdir.startswith("linux"):
        system = {"__linux": "5", "__glibc": platform.libc_ver()[1] or "0"}
    channel = conda.Channel(store)
    try:
        return [*channel.solve(specs, subdir, system), channel.installer(subdir, system)]
    except Unsolvable as error:
        raise EngineError.wrapping(f"Could not install {name}. ", error) from None


def _dump(files: Sequence[PackageFile]) -> str:
    return json.dumps([dataclasses.asdict(file) for file in files])


def _is_shipped(pins: Path) -> bool:
    files = read_pins(pins)[:-1]
    return len(files) == 1 and (pins.name, files[0].name, files[0].sha256) in _SHIPPED


def _grant_for(bundled_pins: Path) -> Grant:
    """The hash of the list stands for each file in it."""
    return Grant("tool", bundled_pins.parent.name)
