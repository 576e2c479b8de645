"""Reading, writing and deleting a project's files, with no link followed out of its checkout.

Every write and delete for a project goes through this module. A checkout can commit a link at any
path, and a container that has it mounted can make one at any time. So a write first opens its
directory one name at a time, and then works relative to that descriptor.
"""

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

from envgen import paths
from envgen.consent import Consent, Grant
from envgen.errors import InputError
from envgen.util import checkouts
from envgen.util.files import digest, is_writable

OUTPUT_NAME = ".envgen"
_MAX_LINKS = 40  # as Linux has it
_DIRECTORY = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW


def read(path: Path, limit: int) -> bytes:
    """Read a regular file of at most `limit` bytes. A link out of its checkout needs consent."""
    require_consent_to_follow(path)
    return read_named(path, limit, regular=True)


def read_named(path: Path, limit: int, *, regular: bool = False) -> bytes:
    """Read a file that the user named, which may be a link or a pipe, of at most `limit` bytes."""
    status = path.stat()
    if regular and not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise InputError(f"{path} is a device or a pipe.", "Put a regular file there.")
    data = bytearray()
    if status.st_size <= limit:
        with path.open("rb") as file:
            while len(data) <= limit and (chunk := file.read(2**20)):
                data += chunk
    if max(status.st_size, len(data)) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20} MiB.")
    return bytes(data)


def require_consent_to_follow(path: Path) -> None:
    if escape := _find_escape(path):
        Consent(escape.checkout).require([Grant("read", str(escape.target))])


def leads_out(path: Path) -> bool:
    """Tell whether a path passes through a link that leaves the checkout which holds it."""
    return _find_escape(path) is not None


def write(path: Path, contents: str | bytes) -> None:
    """Write one of the user's files, such as the lock or an export. See `writing`."""
    with writing(path) as file:
        file.write(_encoded(contents))


def copy(source: Path, path: Path) -> None:
    """Copy a file of envgen's own to one of the user's, with its mode. See `writing`."""
    with source.open("rb") as original, writing(path, source.stat().st_mode & 0o777) as file:
        shutil.copyfileobj(original, file, 2**20)


@contextmanager
def writing(path: Path, mode: int | None = None) -> Iterator[IO[bytes]]:
    """Give a file whose contents replace those of `path` at once, if the block succeeds.

    A link within the checkout, a device, a pipe and the file's mode are kept.
    """
    if is_stream(path):
        with _sending(path) as file:
            yield file
        return
    target = _writable_target(path)
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    with _naming(path), _opened(target.parent) as parent, _aside(parent, target.name, mode) as file:
        yield file


def remove(path: Path) -> None:
    """Delete one of the user's files, if it is there. A link is deleted, and not its target."""
    directory = _writable_target(path.absolute().parent)
    with _naming(path), _opened(directory) as parent, suppress(FileNotFoundError):
        os.unlink(path.name, dir_fd=parent)


def make_directory(path: Path) -> None:
    with _naming(path), _opened(_writable_target(path)):
        pass


def remove_empty_directory(path: Path) -> None:
    with _naming(path), _opened(_writable_target(path.absolute().parent)) as parent:
        os.rmdir(path.name, dir_fd=parent)


def is_stream(path: Path) -> bool:
    """Tell whether a path is a device, a pipe or this process's output, and so has no contents."""
    return path.exists() and (not path.is_file() or _own_stream(path) is not None)


@dataclass(frozen=True)
class OutputDirectory:
    """A directory that envgen owns, such as `.envgen`. A link in it is replaced, never followed.

    Its methods take a path that is relative to it, or an absolute one that lies in it.
    """

    path: Path

    @classmethod
    def of(cls, directory: Path, home: Path) -> "OutputDirectory":
        """Give a directory's `.envgen`, or its stand-in under ENVGEN_HOME where that is unfit."""
        own = directory.resolve() / OUTPUT_NAME
        if own.is_symlink() or own.is_file() or not is_writable(own):
            return cls(paths.outputs(home) / digest(str(own.parent)))
        return cls(own)

    def write(self, name: str | PurePath, contents: str | bytes, mode: int | None = None) -> None:
        with self.writing(name, mode) as file:
            file.write(_encoded(contents))

    def copy_in(self, name: str | PurePath, source: Path) -> None:
        with source.open("rb") as original, self.writing(name, source.stat().st_mode) as copy:
            shutil.copyfileobj(original, copy)

    @contextmanager
    def writing(self, name: str | PurePath, mode: int | None = None) -> Iterator[IO[bytes]]:
        """Give a file that takes the place of `name`, if the block succeeds."""
        with self._parent(name) as (parent, last):
            if _is_directory(parent, last):
                _remove(parent, last)
            with _aside(parent, last, mode and mode & 0o777) as file:
                yield file

    def create(self, name: str | PurePath) -> IO[bytes]:
        """Open a new file in place, for a log that others read while it grows."""
        with self._parent(name) as (parent, last):
            _remove(parent, last)
            return _new_file(parent, last)

    def read(self, name: str | PurePath, limit: int) -> bytes | None:
        """Give a file's contents, or None if no regular file is there."""
        return read_named(self.path / name, limit) if self.holds(name) else None

    def holds(self, name: str | PurePath) -> bool:
        """Tell whether a regular file is there, with no link on the way."""
        path = self.path.resolve() / self._relative(name)
        return path.is_file() and Path(os.path.realpath(path)) == path

    def make_directory(self, name: str | PurePath) -> None:
        with self._parent(self._relative(name) / "file"):
            pass

    def remove(self, name: str | PurePath) -> None:
        """Delete a file, a link or a whole directory, if it is there."""
        if os.path.lexists(self.path / name):
            with self._parent(name) as (parent, last):
                _remove(parent, last)

    def rename(self, name: str, new: str) -> None:
        """Rename a file that lies directly in this directory."""
        with self._parent(name) as (parent, last):
            if _is_directory(parent, new):
                _remove(parent, new)
            os.replace(last, new, src_dir_fd=parent, dst_dir_fd=parent)

    def link(self, name: str | PurePath, target: PurePath) -> None:
        with self._parent(name) as (parent, last):
            _remove(parent, last)
            with suppress(FileExistsError):  # another run has just made it
                os.symlink(target, last, dir_fd=parent)

    def _relative(self, name: str | PurePath) -> PurePath:
        path = self.path / name
        if not path.is_relative_to(self.path) or ".." in path.relative_to(self.path).parts:
            raise InputError(f"{name} would lie outside {self.path}, so it is not written.")
        return path.relative_to(self.path)

    @contextmanager
    def _parent(self, name: str | PurePath) -> Iterator[tuple[int, str]]:
        """Open the directory that holds `name`, and give it with the last part of that name."""
        relative = self._relative(name)
        root = _writable_target(self.path.absolute().parent) / self.path.name
        with _naming(self.path / relative), _opened(root, relative.parent) as parent:
            yield parent, relative.name


@dataclass(frozen=True)
class _Escape:
    link: Path
    checkout: Path
    target: Path  # where the whole path leads


def _links_on(path: Path) -> Iterator[Path]:
    """Give each link that the system would follow for a path, with no link in its own path."""
    reached, ahead, followed = Path("/"), list(path.absolute().parts[1:]), 0
    while ahead:
        name = ahead.pop(0)
        step = reached.parent if name == ".." else reached / name
        if not step.is_symlink():
            reached = step
            continue
        followed += 1
        if followed > _MAX_LINKS:
            raise InputError(f"{path} is a loop of links.", "Remove it.")
        yield step
        reached, ahead = Path("/"), [*(step.parent / step.readlink()).parts[1:], *ahead]


def _find_escape(path: Path, *, writing: bool = False) -> _Escape | None:
    for link in _links_on(path):
        checkout, target = checkouts.holding(link.parent), Path(os.path.realpath(path))
        if checkout is None:
            continue
        if not target.is_relative_to(checkout) or (
            writing and checkouts.is_in_git_directory(target.relative_to(checkout))
        ):
            return _Escape(link, checkout, target)
    return None


def _writable_target(path: Path) -> Path:
    if escape := _find_escape(path, writing=True):
        raise InputError(
            f"{escape.link} is a link that leads to {escape.target}, and envgen writes through no "
            "link out of a checkout or into its .git.",
            "Remove the link, or name the real path.",
        )
    return Path(os.path.realpath(path))


@contextmanager
def _opened(directory: Path, below: PurePath | None = None) -> Iterator[int]:
    """Open a directory whose path has no link, making what is missing.

    In the part `below` it, a link or a file that is in the way is deleted.
    """
    names = [(name, False) for name in directory.parts[1:]]
    names += [(name, True) for name in (below.parts if below else ())]
    descriptor = os.open("/", _DIRECTORY)
    try:
        for name, is_owned in names:
            if not _is_directory(descriptor, name):
                if is_owned:
                    # Another thread may have put the directory there meanwhile.
                    with suppress(FileNotFoundError, IsADirectoryError, PermissionError):
                        os.unlink(name, dir_fd=descriptor)
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
            inner = os.open(name, _DIRECTORY, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = inner
        yield descriptor
    finally:
        os.close(descriptor)


def _is_directory(parent: int, name: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode)
    except FileNotFoundError:
        return False


def _remove(parent: int, name: str) -> None:
    with suppress(FileNotFoundError):
        if _is_directory(parent, name):
            shutil.rmtree(name, dir_fd=parent)
        else:
            os.unlink(name, dir_fd=parent)


def _new_file(parent: int, name: str) -> IO[bytes]:
    return os.fdopen(os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=parent), "w+b")


@contextmanager
def _aside(parent: int, name: str, mode: int | None) -> Iterator[IO[bytes]]:
    temporary = f".{name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        with _new_file(parent, temporary) as file:
            yield file
            if mode is not None:
                os.fchmod(file.fileno(), mode)
        os.replace(temporary, name, src_dir_fd=parent, dst_dir_fd=parent)
    finally:
        with suppress(OSError):  # on a read-only file system, even if there is none
            os.unlink(temporary, dir_fd=parent)


@contextmanager
def _sending(path: Path) -> Iterator[IO[bytes]]:
    """Give a file whose contents go to a device or a pipe, if the block succeeds."""
    # Opening /dev/stdout again would start at the beginning of a file that it is sent to.
    descriptor = _own_stream(path)
    if descriptor is None:
        _writable_target(path)
    with tempfile.TemporaryFile() as contents:
        yield contents
        contents.seek(0)
        with path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as out:
            shutil.copyfileobj(contents, out)


def _own_stream(path: Path) -> int | None:
    """Give the descriptor of standard output or error, if that is what the path leads to."""
    for descriptor in (1, 2):
        with suppress(OSError):  # it may be closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Have an error name the whole path, and not the part that a descriptor was asked for."""
    try:
        yield
    except OSError as error:
        is_partial = error.filename is not None and not Path(str(error.filename)).is_absolute()
        if is_partial or error.errno == errno.ENOSPC:
            error.filename, error.filename2 = str(path), None
        raise


def _encoded(contents: str | bytes) -> bytes:
    return contents.encode(errors="surrogateescape") if isinstance(contents, str) else contents
