"""conda-forge: its index, fetched by our own HTTP client, and py-rattler's solver."""

import asyncio
import functools
import shutil
import tarfile
import threading
import time
import zipfile
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import IO, Any, cast

import rattler
import zstandard
from rattler.exceptions import InvalidMatchSpecError, SolverError

from envgen import limits, paths
from envgen.errors import DownloadError, Unsolvable
from envgen.fetch import archives, client_config, web
from envgen.fetch.store import PackageFile, Store
from envgen.secrets import redact
from envgen.settings import mirror_variable
from envgen.util.files import digest

REPOSITORY = "conda-forge"
SUBDIRS = {"linux/amd64": "linux-64", "linux/arm64": "linux-aarch64"}
_INDEX_LIFE = 30 * 60
UNREADABLE = (ValueError, EOFError, tarfile.TarError, zipfile.BadZipFile, zstandard.ZstdError)


def channel_url(store: Store) -> str:
    return (
        store.settings.mirror(REPOSITORY)
        or client_config.conda_channel(REPOSITORY)
        or str(_default_channel().base_url)[:-1]
    )


def index_urls(store: Store, subdir: str) -> list[str]:
    """List the forms of an index, the smallest first. A mirror may have only one."""
    return [f"{channel_url(store)}/{subdir}/repodata.json{ending}" for ending in (".zst", "")]


def _default_channel() -> rattler.Channel:
    # rattler's own root is the working directory, and it refuses one whose name is not UTF-8.
    return rattler.Channel(REPOSITORY, rattler.ChannelConfig(root_dir="/"))


def fetch(store: Store, file: PackageFile) -> Path:
    return store.fetch(file, lambda: [web.join(channel_url(store), file.path)], lambda url: True)


@functools.cache
def unpack(store: Store, file: PackageFile) -> Path:
    """Give a scratch directory whose `bin` holds the program of a package that is just that.

    A lock may name any archive here, so nothing else of it is unpacked, and no link.
    """
    directory, name = store.temporary(), f"bin/{file.name}"
    (directory / "bin").mkdir(parents=True)
    try:
        with ExitStack() as stack:
            tar = stack.enter_context(open_contents(fetch(store, file), stack))
            program = next(each for each in tar if each.name == name and each.isfile())
            with (directory / name).open("wb") as copy:
                shutil.copyfileobj(cast(IO[bytes], tar.extractfile(program)), copy)
    except (StopIteration, *UNREADABLE) as error:
        raise DownloadError(
            f"{file.filename} does not give the program {name}: {str(error) or 'it has none'}.",
            f"Run `envgen lock --update {file.name}`.",
        ) from None
    (directory / name).chmod(0o755)
    return directory


def open_contents(package: Path, stack: ExitStack) -> tarfile.TarFile:
    """Open a .tar.bz2, or the tar of files in a .conda."""
    if not zipfile.is_zipfile(package):
        return archives.open_tar(package, limits.DOWNLOAD)
    outer = stack.enter_context(zipfile.ZipFile(package))
    inner: Any = outer.open(next(name for name in outer.namelist() if name.startswith("pkg-")))
    return archives.open_tar(stack.enter_context(zstandard.open(inner)), limits.DOWNLOAD)


class Channel:
    def __init__(self, store: Store, *, fresh: bool = False) -> None:
        self._store = store
        self._life = 0 if fresh else _INDEX_LIFE
        self._indexes: dict[str, rattler.SparseRepoData] = {}
        self._guard = threading.Lock()

    def solve(
        self,
        specs: Sequence[str],
        subdir: str,
        system: Mapping[str, str],
        prefer: Collection[PackageFile] = (),
    ) -> list[PackageFile]:
        """`system` gives the versions of virtual packages such as `__glibc`."""
        virtual = [
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), _build_of(name, subdir)
            )
            for name, version in ({"__unix": "0"} | dict(system)).items()
        ]
        with self._guard:
            indexes = {name: self._index(name) for name in (subdir, "noarch")}
            locked = [
                record
                for file in prefer
                if (index := indexes.get(file.path.partition("/")[0]))
                for record in index.load_records(rattler.PackageName(file.name))
                if record.file_name == file.filename
            ]
            try:
                records = asyncio.run(
                    rattler.solve_with_sparse_repodata(
                        specs, [*indexes.values()], locked, virtual_packages=virtual
                    )
                )
            except (SolverError, InvalidMatchSpecError) as error:
                raise _unsolvable(specs, str(error)) from None
        return [self._file(record) for record in records]

    def names(self, subdir: str) -> list[str]:
        with self._guard:
            indexes = [self._index(each) for each in (subdir, "noarch")]
            return [name for index in indexes for name in index.package_names()]

    def versions(self, name: str, subdir: str) -> list[str]:
        return [str(each.version) for each in self._records(name, subdir)]

    def newest(self, name: str, subdir: str) -> PackageFile | None:
        records = [each for each in self._records(name, subdir) if each.sha256 and each.size]
        return self._file(max(records, key=lambda each: each.version)) if records else None

    def version_on(self, day: date, name: str, subdir: str) -> str | None:
        """Give the newest version that had been built by a day."""
        records = self._records(name, subdir)
        earlier = [r.version for r in records if r.timestamp and r.timestamp.date() <= day]
        return str(max(earlier)) if earlier else None

    def _records(self, name: str, subdir: str) -> list[rattler.RepoDataRecord]:
        with self._guard:
            indexes = [self._index(each) for each in (subdir, "noarch")]
            package = rattler.PackageName.unchecked(name)
            return [each for index in indexes for each in index.load_records(package)]

    def installer(self, subdir: str, system: Mapping[str, str]) -> PackageFile:
        """micromamba, one static program that installs exact files with no network."""
        files = self.solve(["micromamba >=2,<3"], subdir, system)
        return next(file for file in files if file.name == "micromamba")

    def _file(self, record: rattler.RepoDataRecord) -> PackageFile:
        if record.sha256 is None or record.size is None:
            raise Unsolvable(f"{REPOSITORY} lists no SHA-256 for {record.file_name}")
        needs = {spec.split()[0].partition("[")[0] for spec in record.depends}
        return PackageFile(
            name=record.name.normalized,
            version=str(record.version),
            repository=REPOSITORY,
            path=f"{record.subdir}/{record.file_name}",
            size=record.size,
            sha256=record.sha256.hex(),
            needs=tuple(sorted(name for name in needs if not name.startswith("__"))),
        )

    def _index(self, subdir: str) -> rattler.SparseRepoData:
        if subdir not in self._indexes:
            store = self._store
            urls = index_urls(store, subdir)
            path = paths.indexes(store.settings.home) / f"conda-{subdir}-{digest(urls[0])}.json"
            if not path.exists() or time.time() - path.stat().st_mtime > self._life:
                plain = _download_index(store, urls)
                path.parent.mkdir(exist_ok=True)
                plain.replace(path)
            self._indexes[subdir] = rattler.SparseRepoData(_default_channel(), subdir, path)
        return self._indexes[subdir]


def _download_index(store: Store, urls: Sequence[str]) -> Path:
    problems = []
    for url in urls:
        path = store.temporary()
        try:
            web.download(store.access(trusted=True), url, path)
            if url.endswith(".zst"):
                packed, path = path, store.temporary()
                with packed.open("rb") as source, path.open("wb") as target:
                    zstandard.ZstdDecompressor().copy_stream(source, target)
        except web.NotFound as error:
            problems.append(str(error))
            continue
        except zstandard.ZstdError:
            path.write_bytes(b"")
        with path.open("rb") as file:
            if file.read(1024).lstrip().startswith(b"{"):
                return path
        problems.append(f"{redact(url)} is not an index")  # a login page, for one
    raise DownloadError(
        f"Could not get the index of {REPOSITORY}: {'; '.join(problems)}.",
        f"Name a mirror that has it in {mirror_variable(REPOSITORY)}.",
    )


def _build_of(virtual_package: str, subdir: str) -> rattler.BuildString:
    machine = "x86_64" if subdir.endswith("-64") else "aarch64"
    return rattler.BuildString(machine if virtual_package == "__archspec" else "0")


def _unsolvable(specs: Sequence[str], tree: str) -> Unsolvable:
    lines = [line[:160] for line in tree.strip().splitlines()]
    shown = lines if len(lines) <= 12 else [*lines[:12], "..."]
    cause = f"{REPOSITORY} cannot give {', '.join(specs)} together:"
    return Unsolvable(cause, evidence="\n".join(shown))
