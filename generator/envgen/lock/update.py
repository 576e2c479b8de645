"""A matrix's lock file: where it is, whether it will do, and rewriting it when it will not."""

import hashlib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from envgen import limits, paths, project_files
from envgen.errors import EnvgenError, InputError, Unsolvable
from envgen.lock.hash_checking import check_hashes
from envgen.lockfile import format as lock_format
from envgen.lockfile.downloads import Downloads
from envgen.lockfile.model import EVERYTHING, Lock, LockEntry
from envgen.lockfile.queries import broken_rules, check_forbidden, no_package, staleness
from envgen.lockfile.recording import changed_recipes, with_toolchains, without_fingerprints
from envgen.lockfile.request import LockRequest
from envgen.model import Environment, ExpandedMatrix, Selection
from envgen.repositories.downloader import Downloader
from envgen.util import log
from envgen.util.files import digest, is_writable, write_text
from envgen.util.locks import file_lock


@dataclass(frozen=True)
class LockResult:
    """A lock, and why some requests are not in it."""

    lock: Lock
    failures: Mapping[str, EnvgenError] = field(default_factory=dict)  # by request key
    file_hash: str = ""  # the SHA-256 of the file that held this lock

    def solved(self, environment: Environment) -> LockEntry:
        """The environment's entry. Raises what kept it from being locked or solved."""
        key = LockRequest.of(environment.recipe).key
        if key in self.failures:
            raise self.failures[key]
        entry = self.lock.entries[key]
        if entry.rejected:
            raise Unsolvable(entry.rejected)
        if reasons := broken_rules(self.lock, entry, environment.recipe, warnings=False):
            raise Unsolvable("; ".join(reasons))
        return entry


def remember(path: Path, home: Path) -> None:
    """Note that a lock is in use, so that `prune` keeps what it needs."""
    note = paths.known_locks(home) / digest(str(path.absolute()))
    if not note.exists():
        write_text(note, str(path.absolute()))


def lock_notes(home: Path) -> dict[Path, Path]:
    """Map each note of `remember` to the lock that it names, which may be gone."""
    notes = sorted(paths.known_locks(home).glob("[!.]*"))
    return {note: Path(os.fsdecode(note.read_bytes())) for note in notes}


def ensure_lock(
    selection: Selection, downloader: Downloader, *, locked: bool = False
) -> LockResult:
    """Give a lock that holds the selection. With `locked`, only the one that is there will do."""
    home = downloader.engine.settings.home
    current = load_if_current(selection, home, locked=locked)
    if current and not locked:  # a lock that was made without this check stays valid under --locked
        check_hashes(current.lock, selection.environments)
        return _with_recipes_stored(current, selection.matrix, home)
    return current or update_lockfile(selection, downloader)


def _with_recipes_stored(current: LockResult, matrix: ExpandedMatrix, home: Path) -> LockResult:
    """Store what is newly asked for, where it needs no other packages than the lock has."""
    path, lock = matrix.lock_path, current.lock
    if lock.is_version_1:
        return current
    # An edit to a build file that asks for the same must not make a committed lock dirty.
    if without_fingerprints(with_toolchains(lock, matrix)) == without_fingerprints(lock):
        return current
    if not is_writable(path.resolve().parent):
        return current
    with _writing(path, home):
        if lock_format.read(path) != lock:  # another run has changed it
            return current
        lock = with_toolchains(lock, matrix)
        return LockResult(lock, file_hash=_write(path, lock))


def load_if_current(selection: Selection, home: Path, *, locked: bool) -> LockResult | None:
    """Give the lock as it stands, if it holds the selection."""
    matrix = selection.matrix
    path = matrix.lock_path
    if locked and not path.exists():
        raise InputError(f"--locked needs {path}, which does not exist.", "Run `envgen lock`.")
    data = project_files.read(path, limits.LOCK) if path.exists() else None
    lock = Lock() if data is None else lock_format.loads(data, path)
    if locked and (changes := _staleness(lock, selection)):
        listed = "\n".join(f"  {change}" for change in changes)
        raise InputError(
            f"{path} is stale:", "Run `envgen lock`, and commit the result.", evidence=listed
        )
    if any(LockRequest.of(e.recipe).key not in lock.entries for e in selection.environments):
        for change in staleness(lock, selection.environments, complete=False):
            log.debug(f"{path} must be updated: {change}")
        return None
    check_forbidden(lock, selection.environments)
    remember(path, home)
    return LockResult(lock, file_hash=hashlib.sha256(data or b"").hexdigest())


def _staleness(lock: Lock, selection: Selection) -> list[str]:
    matrix, environments = selection.matrix, _to_lock(selection, lock)
    complete = not matrix.partial_lock and len(environments) == len(matrix.environments)
    changes = staleness(lock, environments, complete=complete)
    return [*changes, *changed_recipes(lock, matrix, environments)]


def update_lockfile(
    selection: Selection,
    downloader: Downloader,
    *,
    update: Collection[str] = (),
    replan: bool = False,
) -> LockResult:
    """Lock what is new, and in the selection move the packages in `update`, or EVERYTHING."""
    from envgen.engine import images
    from envgen.lock import inventory
    from envgen.lock.resolver import Resolvers
    from envgen.lock.revision import resolve_changes

    home, matrix = downloader.engine.settings.home, selection.matrix
    path = matrix.lock_path
    remember(path, home)
    if not is_writable(path.resolve().parent):
        raise InputError(
            f"{path} must be updated, and its directory is read-only.",
            "Run `envgen lock` in a writable checkout, or copy the matrix file and name the copy "
            "with -f and --source.",
        )
    with _writing(path, home):
        previous = lock_format.read(path)
        _check_update(update, previous, matrix, path)
        environments = _to_lock(selection, previous)
        chosen, solver = selection.environments, Resolvers(downloader, fresh=bool(update))
        start = previous if update or replan else _with_parents(previous, matrix, home)
        built = [] if replan else list(inventory.built_chains(home, images.tags(downloader.engine)))
        revised, failures = resolve_changes(
            start, environments, solver, set(update), chosen=chosen, replan=replan, built=built
        )
        if failures and (update or replan):
            raise next(iter(failures.values()))
        lock = _with_others(revised, previous, matrix)
        lock = with_toolchains(lock, matrix)
        check_forbidden(lock, environments)
        check_hashes(lock, environments)
        return LockResult(lock, failures, _write(path, lock))


def _write(path: Path, lock: Lock) -> str:
    """Write a lock unless its file already has it. Give the file's SHA-256."""
    data = lock_format.dumps(lock).encode()
    if lock.entries and not (path.exists() and project_files.read(path, limits.LOCK) == data):
        project_files.write(path, data)
    return hashlib.sha256(data).hexdigest()


def update_downloads(
    matrix: ExpandedMatrix, home: Path, change: Callable[[Downloads], Downloads]
) -> None:
    """Change the downloads of a lock as it stands now, since another run may have added some."""
    path = matrix.lock_path
    with _writing(path, home):
        lock = lock_format.read(path)
        downloads = change(lock.downloads)
        if lock.entries and downloads != lock.downloads:
            lock = with_toolchains(lock, matrix) if lock.is_version_1 else lock
            _write(path, replace(lock, downloads=downloads))


def _writing(path: Path, home: Path) -> AbstractContextManager[object]:
    return file_lock(paths.mutex(home, f"lock-{digest(str(path.resolve()))}"))


def _check_update(update: Collection[str], lock: Lock, matrix: ExpandedMatrix, path: Path) -> None:
    for name in sorted(set(update) - {file.name for file in lock.files()} - {EVERYTHING}):
        if any(name == environment.name for environment in matrix.environments):
            raise InputError(
                f"{name} is an environment, and what follows --update is a package.",
                f"Write: envgen lock {name} --update",
            )
        raise no_package(path, name, lock.files())


def _to_lock(selection: Selection, lock: Lock) -> Sequence[Environment]:
    """List the environments to lock.

    A shipped matrix may hold some that this machine cannot reach. So its lock, and that of a
    matrix which extends it, has only those that were asked of it so far.
    """
    on_demand = selection.matrix.partial_lock or selection.matrix.extends
    names = {environment.name for environment in selection.environments}
    others = [
        environment
        for environment in selection.matrix.environments
        if environment.name not in names
        and (not on_demand or LockRequest.of(environment.recipe).key in lock.entries)
    ]
    return sorted([*selection.environments, *others], key=lambda environment: environment.name)


def _with_parents(lock: Lock, matrix: ExpandedMatrix, home: Path) -> Lock:
    """Start a new base from the lock of the matrix that is extended, to share its images."""
    if not matrix.extends:
        return lock
    parents = lock_format.read(paths.builtin_lock(home, matrix.extends))
    entries = {k: e for k, e in parents.entries.items() if e.request.base_key not in lock.bases}
    return replace(lock, bases={**parents.bases, **lock.bases}, entries={**entries, **lock.entries})


def _with_others(new: Lock, previous: Lock, matrix: ExpandedMatrix) -> Lock:
    """Keep the earlier entries that nothing replaces: those that a colleague locked for another
    platform, and those whose successors could not be locked today."""
    replaced = {(n, entry.request.platform) for entry in new.entries.values() for n in entry.names}
    names = {environment.name for environment in matrix.environments}
    bases = {**previous.bases, **new.bases}
    entries = {
        key: entry
        for key, entry in previous.entries.items()
        if bases[entry.request.base_key] == previous.base_of(entry)
        if matrix.partial_lock
        or any(n in names and (n, entry.request.platform) not in replaced for n in entry.names)
    }
    for key, entry in new.entries.items():
        earlier = previous.entries.get(key)
        entries[key] = replace(entry, toolchains=earlier.toolchains if earlier else (), edition=0)
    used = {entry.request.base_key for entry in entries.values()}
    bases = {key: bases[key] for key in used}
    return replace(previous, bases=bases, entries=entries, is_version_1=False)
