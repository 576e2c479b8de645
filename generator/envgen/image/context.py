"""Filling a build context from the store."""

import re
import shutil
import tarfile
from collections.abc import Callable, Iterable
from pathlib import Path

from envgen.fetch.store import PackageFile, Store
from envgen.image.stages import Stage
from envgen.repositories.apt import debs


def write(
    stage: Stage, context: Path, store: Store, path_of: Callable[[PackageFile], Path]
) -> None:
    """Write a stage's folder, in scratch space. `path_of` gives each file, fetched and checked."""
    folder = context / stage.folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in stage.texts.items():
        (folder / name).write_text(text)
    for name, file in stage.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).hardlink_to(path_of(file))
    if stage.installer:
        from envgen.fetch import conda

        shutil.copy(conda.unpack(store, stage.installer) / "bin" / "micromamba", folder)
    if stage.kind == "base" and stage.files:
        merged = int(stage.recipe.base.release) >= 12
        _write_root(map(path_of, stage.files.values()), folder / "root.tar", merged=merged)


def _write_root(packages: Iterable[Path], target: Path, *, merged: bool) -> None:
    """The packages' files as one tar: enough of a system for dpkg to install them properly.

    With `merged`, /bin, /sbin and /lib are links into /usr.
    """
    links = set()

    def moved(name: str) -> str:
        if merged and (found := re.match(r"\./(s?bin|lib|lib64)(/|$)", name)):
            links.add(found[1])
            return f"./usr/{name[2:]}"
        return name

    with tarfile.open(target, "w", format=tarfile.GNU_FORMAT) as root:
        for package in packages:
            with debs.member(package, "data") as data, tarfile.open(fileobj=data, mode="r|") as tar:
                for entry in tar:
                    name = moved(entry.name)
                    is_own_link = (
                        entry.issym() and name == f"./usr/{entry.name[2:]}" and name.count("/") == 2
                    )
                    if is_own_link or re.match(r"\./usr/share/(locale|man|info)/.", name):
                        continue
                    entry.name = name
                    if entry.islnk():
                        entry.linkname = moved(entry.linkname)
                    root.addfile(entry, tar.extractfile(entry) if entry.isfile() else None)
        for name in sorted(links):
            entry = tarfile.TarInfo(f"./{name}")
            entry.type, entry.linkname, entry.mode = tarfile.SYMTYPE, f"usr/{name}", 0o777
            root.addfile(entry)
