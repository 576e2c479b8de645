"""Mounting a checkout so that git's real directories, hooks and configuration are out of reach."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from envgen.engine.connection import Engine
from envgen.errors import EnvgenError, InputError, describe_os_error
from envgen.layout import GIT
from envgen.sandbox.config import bind
from envgen.sandbox.git_exchange import Exchange
from envgen.sandbox.git_guard import GitPaths, Guard
from envgen.sandbox.mount_points import mount_point
from envgen.source import checkout, git_files, git_settings
from envgen.util import log, no_follow
from envgen.util.concurrency import in_background
from envgen.util.git_config import Setting
from envgen.util.git_repository import Repository

_POLL_SECONDS = 0.1
_LOCK_SECONDS = 5  # for which the last exchange waits on the host's git

Tell = Callable[[str], object]


def read_only_mounts(engine: Engine, source: Path, target: str) -> list[Any]:
    """Mount a source for reading, with every git directory and token in it hidden."""
    mounts = _Mounts(engine, source, target, writable=False)
    paths = GitPaths.below(source, ())
    for path in (*paths.markers, *paths.hidden):
        if no_follow.has_no_link(path) and not (path in paths.markers and path.is_file()):
            mounts.hide(path)
    return mounts.all()


@contextmanager
def shell_mounts(
    engine: Engine, source: Path, top: Path, target: str, covered: Collection[Path], tell: Tell
) -> Iterator[list[Any]]:
    """Mount `top` for writing, and keep its repositories in step while the block lasts.

    `top` is the source, or the work tree that it is a part of. Other mounts hide what is `covered`.
    """
    home = engine.settings.home.resolve()
    paths = GitPaths.below(top, (*covered, home))
    if top in home.parents:  # it holds repositories that the host's git trusts
        paths.hidden.add(home)
    if top in paths.frozen_directories:
        raise InputError(
            f"core.hooksPath names all of {top}, so a shell could write git's hooks.",
            "Give the hooks a directory of their own.",
        )
    mounts = _Mounts(engine, top, target, writable=True)
    exchanges = []
    for marker, repository in paths.markers.items():
        if repository and git_files.is_supported(repository):
            checkout.require_consent(repository, source, "write")
            exchanges.append(mounts.stand_in_for(repository, tell))
        elif not marker.is_symlink():
            mounts.hide(marker)
    watched = {each for each in (source, *source.parents) if top in each.parents}
    guard = Guard(paths, tell)
    guard.accept(each for exchange in exchanges for each in exchange.submodules)
    with ExitStack() as stack:
        for path in sorted(paths.hidden):
            if not any(map(path.is_relative_to, covered)):
                mounts.hide(path)
        for path in sorted(paths.frozen_directories | paths.frozen_files):
            if not (mounts.covers(path) or any(map(path.is_relative_to, covered))):
                is_file = path in paths.frozen_files
                if stack.enter_context(mount_point(engine, path, is_file=is_file)):
                    mounts.freeze(path)
        with _exchanging(exchanges, guard, watched, tell):
            yield mounts.all()


class _Mounts:
    """The mounts of one directory of the host, and those that go over parts of it."""

    def __init__(self, engine: Engine, top: Path, target: str, *, writable: bool) -> None:
        self._engine, self._top, self._target, self._writable = engine, top, target, writable
        self._scratch = Path(tempfile.mkdtemp(dir=engine.owner.scratch)).resolve()
        self._settings = self._scratch / "settings"  # it is mounted at GIT, for reading
        (self._settings / "empty").mkdir(parents=True)
        (self._settings / "empty-file").touch()
        self._mounts: dict[str, Any] = {}
        self._closed: set[Path] = set()
        self._count = 0
        self._add(top, target, writable)

    def all(self) -> list[Any]:
        for directory, _, files in os.walk(self._settings):  # whatever the umask is
            for name in (".", *files):
                Path(directory, name).chmod(0o755 if name == "." else 0o644)
        return list(self._mounts.values())

    def covers(self, path: Path) -> bool:
        return not self._closed.isdisjoint((path, *path.parents))

    def hide(self, path: Path) -> None:
        if not self.covers(path) and path.exists():
            self._close(self._settings / ("empty" if path.is_dir() else "empty-file"), path)

    def freeze(self, path: Path) -> None:
        self._close(path, path)

    def stand_in_for(self, repository: Repository, tell: Tell) -> Exchange:
        """Put a git directory of the shell's own in the place of a repository's `.git`."""
        self._count += 1
        settings, mounted_at = self._settings / str(self._count), f"{GIT}/{self._count}"
        directory = self._scratch / str(self._count)
        for name in ("objects/info", "objects/pack", "refs/heads", "refs/tags", "info"):
            (directory / name).mkdir(parents=True)
        (settings / "git").mkdir(parents=True)
        self._add(self._settings, GIT, False)
        self._add(directory, f"{mounted_at}/git", True)

        more = git_settings.required_filters(repository)
        has_filters = bool(more and git_settings.filtered_files(repository))
        more.append(Setting("core.worktree", self._inside(repository.top)))
        more.append(Setting("core.checkstat", "minimal"))  # an engine may show other owners
        more.append(Setting("gc.auto", "0"))
        made = git_files.rules(repository) | git_settings.files(
            repository, f"{mounted_at}/git", more
        )
        (settings / "config").write_bytes(made.pop("config"))
        made["objects/info/alternates"] = self._lend_objects(repository, settings, mounted_at)
        for name, data in made.items():
            (directory / name).write_bytes(data)
        # A write to these then fails, where it would otherwise be lost in silence.
        (directory / "config").symlink_to(f"{mounted_at}/config")
        for name in ("hooks", "modules", "worktrees"):
            (directory / name).symlink_to(f"{GIT}/empty")

        marker = repository.top / ".git"
        (settings / "pointer").write_text(f"gitdir: {mounted_at}/git\n")
        stand_in = directory if marker.is_dir() else settings / "pointer"
        real = Path(os.path.realpath(marker))
        is_inside = self._top in real.parents  # the engine follows a link to anywhere else
        self._add(stand_in, self._inside(real if is_inside else marker), marker.is_dir())
        self._closed.update((marker, real))
        return Exchange(repository, directory, tell, trusts_times=has_filters)

    def _lend_objects(self, repository: Repository, settings: Path, mounted_at: str) -> bytes:
        """Mount the real objects for reading, and list them as git's alternates."""
        alternates = ""
        for number, store in enumerate(git_files.object_stores(repository)):
            (settings / f"{number}/objects").mkdir(parents=True)
            self._add(store, f"{mounted_at}/{number}/objects", False)
            alternates += f"{mounted_at}/{number}/objects\n"
            info = store / "info"
            if no_follow.has_no_link(info) and any(info.glob("*alternates")):  # the host's paths
                self._add(self._settings / "empty", f"{mounted_at}/{number}/objects/info", False)
        large = repository.path("lfs/objects")
        if large.is_dir() and no_follow.has_no_link(large):  # git-lfs looks beside an alternate
            (settings / "0/lfs/objects").mkdir(parents=True)
            self._add(large, f"{mounted_at}/0/lfs/objects", False)
        return alternates.encode()

    def _close(self, source: Path, path: Path) -> None:
        """Cover a path for reading. The directories above become mounts, which cannot be moved."""
        self._add(source, self._inside(path), False)
        self._closed.add(path)
        for parent in path.parents if self._writable else ():
            if self._top in parent.parents and self._inside(parent) not in self._mounts:
                self._add(parent, self._inside(parent), True)

    def _add(self, source: Path, target: str, writable: bool) -> None:
        if os.fsencode(target).decode(errors="replace") != target:
            raise InputError(
                f"{source} cannot be mounted, since its name is not UTF-8.", "Rename it."
            )
        self._mounts[target] = bind(self._engine, source, target, writable)

    def _inside(self, path: Path) -> str:
        return str(self._target / path.relative_to(self._top))


@contextmanager
def _exchanging(
    exchanges: Sequence[Exchange], guard: Guard, watched: set[Path], tell: Tell
) -> Iterator[None]:
    """Run the exchanges in the background, and once more when the block has ended in any way."""

    def check() -> None:
        guard.check(watched.union(*(exchange.submodules for exchange in exchanges)))

    def poll(ended: threading.Event) -> None:
        pause = _POLL_SECONDS
        while not ended.wait(pause):
            began = time.monotonic()
            for exchange in exchanges:
                try:
                    if not exchange.is_busy:
                        exchange.run()
                except (OSError, EnvgenError) as error:  # the last exchange reports what persists
                    log.debug(f"{exchange.repository.top}: {error}")
            with suppress(OSError, EnvgenError):
                check()
            pause = max(_POLL_SECONDS, 10 * (time.monotonic() - began))

    try:
        with in_background(poll):
            yield
    finally:
        failures = [failure for each in exchanges if (failure := _finish(each, tell))]
        check()
        if failures:
            raise EnvgenError("\n".join(failures))


def _finish(exchange: Exchange, tell: Tell) -> str | None:
    """Run the last exchange, and say why if it fails."""
    top = exchange.repository.top
    deadline = time.monotonic() + _LOCK_SECONDS
    while exchange.host_is_busy and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    try:
        exchange.run(last=True)
    except (OSError, EnvgenError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        return f"The shell's commits did not all reach {top}, though its edits did. {cause}"
    for command in exchange.unfinished():
        tell(
            f"warning: the shell left a git {command} unfinished in {top}, and it cannot be"
            " continued. `git status` and `git reflog` show where it stopped."
        )
    return None
