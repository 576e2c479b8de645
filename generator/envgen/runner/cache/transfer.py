"""Carrying the compile cache between ENVGEN_COMPILE_CACHE and a project's volume.

scripts/transfer-cache.sh is the container's side. Steps can write all that it reads, so the host
takes from it only plain files with the names of entries, up to the cap.
"""

import io
import tarfile
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from envgen import limits
from envgen.engine import volumes
from envgen.engine.connection import Engine
from envgen.engine.containers import Container
from envgen.errors import EngineError, InputError, describe_os_error
from envgen.layout import CACHE
from envgen.progress import Progress
from envgen.runner.step_runner import StepRunner
from envgen.sandbox.cache_directory import CacheDirectory, Entry, disk_usage, parse_entries
from envgen.sandbox.config import run_script, sync_container
from envgen.sandbox.job import Job
from envgen.source.source_archive import add_bytes
from envgen.util import log
from envgen.util.concurrency import stop_if_interrupted
from envgen.util.locks import file_lock
from envgen.util.returned_tar import plain_files

_TAR_OVERHEAD = 2**14  # at most, for each file


class CacheTransfer:
    """Does nothing while the variable is unset. A failure is a warning, and never a verdict."""

    def __init__(self, engine: Engine, job: Job, progress: Progress) -> None:
        self._engine, self._job, self._progress = engine, job, progress
        self._max_size = engine.settings.compile_cache_size
        self._compiler = job.compilers.host
        self._directory: CacheDirectory | None = None
        if root := engine.settings.compile_cache:
            _check_place(root, job.project.source, engine.settings.home)
            self._directory = CacheDirectory(root, self._compiler, self._max_size)

    def carry_in(self, runner: StepRunner) -> None:
        """Give the volume those entries of this compiler that it has not had before."""
        if self._directory is None:
            return
        with self._warning_only("read"):
            held = self._directory.entries()
            if not held:
                return
            self._progress.update(self._job.name, "load the compile cache")
            records = volumes.records(self._engine, runner.sandbox.volumes[CACHE])
            with file_lock(records / f"{self._compiler}.lock"), runner.volume_container() as box:
                known = self._listing(box, runner, "known")
                new = held.keys() - known
                count = 0
                if new or len(known) > 2 * len(held):  # which keeps the volume's list short
                    count = self._send(box, runner, self._directory, held, new)
            log.debug(f"{self._job.name}: {count} files carried into the compile cache")

    def carry_out(self, runner: StepRunner, *, stopped: bool) -> None:
        """Give the directory what the steps used and it lacks. `stopped` is of their container."""
        if self._directory is None:
            return
        with self._warning_only("written"), _container(runner, stopped) as box:
            used = self._listing(box, runner, "used")
            held = self._directory.entries() if used else {}
            names = {entry.name for entry in used}
            for entry in held:
                if entry.name in names:
                    self._directory.mark_used(held[entry])
            lacking = names - {entry.name for entry in held}
            written = 0
            if new := _fitting([each for each in used if each.name in lacking], self._max_size):
                self._progress.update(self._job.name, "save the compile cache")
                for name, data in self._fetch(box, runner, new):
                    self._directory.write(name, data)
                    written += 1
                self._directory.trim()
            log.debug(f"{self._job.name}: {written} files carried out of the compile cache")

    def _send(
        self,
        box: Container,
        runner: StepRunner,
        directory: CacheDirectory,
        held: Mapping[Entry, str],
        new: Collection[Entry],
    ) -> int:
        """Unpack entries in place. A compiler that meets half of one sees that by its hash."""
        sent = []
        with tempfile.TemporaryFile(dir=self._engine.owner.scratch) as archive:
            with tarfile.open(fileobj=archive, mode="w") as tar:
                for entry in _fitting(new, self._max_size):
                    stop_if_interrupted()
                    if (data := directory.read(entry, held[entry])) is not None:
                        _add_entry(tar, entry.name, data, directory.last_use(held[entry]))
                        sent.append(entry)
                known = "".join(each.line() for each in [*(held.keys() - new), *sent])
                add_bytes(tar, f"objects/known-{self._compiler}", known.encode(), 0o666)
            archive.seek(0)
            box.put(CACHE, archive)
        size = sum(disk_usage(entry.size) for entry in sent)
        run_script(box, "transfer-cache", "count", str(size), user=runner.sandbox.user)
        return len(sent)

    def _fetch(
        self, box: Container, runner: StepRunner, entries: Collection[Entry]
    ) -> Iterator[tuple[str, bytes]]:
        request = io.BytesIO()
        with tarfile.open(fileobj=request, mode="w") as tar:
            add_bytes(tar, "wanted", "".join(f"{each.name}\n" for each in entries).encode())
        request.seek(0)
        box.put("/envgen", request)
        limit = sum(entry.size + _TAR_OVERHEAD for entry in entries)
        with self._output(box, runner, "pack", limit) as archive:
            yield from plain_entries(archive, entries)

    def _listing(self, box: Container, runner: StepRunner, action: str) -> set[Entry]:
        with self._output(box, runner, action, limits.COMPILE_CACHE_LIST) as output:
            entries = set()
            while text := output.read(limits.MIB) + output.readline(limits.MIB):
                entries |= parse_entries(text.decode(errors="replace"))
            return entries

    @contextmanager
    def _output(
        self, box: Container, runner: StepRunner, action: str, limit: int
    ) -> Iterator[IO[bytes]]:
        """Run the script as the steps' user, and give what it printed, up to `limit` bytes."""
        with tempfile.TemporaryFile(dir=self._engine.owner.scratch) as file:
            command = ["/envgen/transfer-cache", action, self._compiler]
            if status := box.stream(command, file.write, user=runner.sandbox.user, limit=limit):
                raise EngineError(f"`transfer-cache {action}` ended with status {status}.")
            file.seek(0)
            yield file

    @contextmanager
    def _warning_only(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (EngineError, OSError, tarfile.TarError) as error:
            log.traceback(error)
            cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
            self._progress.message(
                f"{self._job.name}: ENVGEN_COMPILE_CACHE was not {verb}: {cause}"
            )


def plain_entries(archive: IO[bytes], wanted: Collection[Entry]) -> Iterator[tuple[str, bytes]]:
    """Give the name and contents of each wanted entry that a tar holds as a file of that size."""
    missing = set(wanted)
    for member, file in plain_files(archive):
        entry = Entry(member.name, member.size)
        if entry in missing:
            missing.remove(entry)
            yield entry.name, file.read(entry.size)


def _add_entry(tar: tarfile.TarFile, name: str, data: bytes, last_use: float) -> None:
    """Add an entry and its directories, for every user to write, as cache.c makes them."""
    path = PurePosixPath("objects", name)
    for directory in reversed(path.parents[:-1]):
        member = tarfile.TarInfo(str(directory))
        member.type, member.mode, member.mtime = tarfile.DIRTYPE, 0o777, int(time.time())
        tar.addfile(member)
    member = tarfile.TarInfo(str(path))
    member.size, member.mode, member.mtime = len(data), 0o666, int(last_use)
    tar.addfile(member, io.BytesIO(data))


def _fitting(entries: Collection[Entry], room: int) -> list[Entry]:
    """Choose as many as fit."""
    chosen = []
    for entry in sorted(entries):
        if entry.size <= min(room, limits.COMPILE_CACHE_ENTRY):
            chosen.append(entry)
            room -= entry.size
    return chosen


def _container(runner: StepRunner, stopped: bool) -> AbstractContextManager[Container]:
    return sync_container(runner.sandbox) if stopped else runner.volume_container()


def _check_place(root: Path, source: Path, home: Path) -> None:
    try:
        real = root.resolve()
        is_other_file = real.exists() and not real.is_dir()
    except (OSError, RuntimeError):  # using it gives the warning
        return
    if is_other_file:
        raise InputError(f"ENVGEN_COMPILE_CACHE is {root}, which is not a directory.")
    if not real.is_relative_to(source.resolve()) or real.is_relative_to(home.resolve()):
        return
    if ".envgen" not in real.relative_to(source.resolve()).parts:
        raise InputError(
            f"ENVGEN_COMPILE_CACHE is {root}, which would be copied as part of the source.",
            f"Name a directory outside it, or {source / '.envgen' / 'compile-cache'}.",
        )
