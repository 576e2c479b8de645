"""The files of a source tree that a test sees, each with a fingerprint of its contents."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from envgen import paths
from envgen.buildsystems import BUILD_MARKERS
from envgen.errors import InputError
from envgen.project import Project
from envgen.source import checkout
from envgen.util import no_follow
from envgen.util.concurrency import stop_if_interrupted
from envgen.util.files import SETTLED_NS, write_text

MAX_READ_AT_ONCE = 16 * 2**20
_MAX_DEPTH = 200  # of directories

_BUILT_SUFFIXES = (".o", ".a", ".so", ".whl", ".pyc")
_COMPILED_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>")

PYTHON_TESTS = "python tests"
GIT_DIRECTORY = ".git"
_GIT_DIRECTORY = re.compile(rb"\.git(?<!\w\.git)\b")  # and not .gitignore or a URL's end
_PYTHON_TESTS = re.compile(
    rb"(?m)^(?:(?:async )?def test(?:\w|\(\))|class Test|class \w+\(.*TestCase)"
)
# Much ML code has a test.py that evaluates a model. It takes arguments, which no test runner gives.
_TAKES_ARGUMENTS = re.compile(rb"(?m)^\w+ *= *\w+\.parse_args\(\)")


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: str  # on the host
    kind: Literal["file", "directory", "link"]
    fingerprint: str = ""  # a file's hash and mode, or a link's target
    stat_key: str = ""  # while a file has this one, it has that fingerprint
    markers: tuple[str, ...] = ()  # what its text holds: a variable's name, or a constant above
    data: bytes | None = None  # in place of the file's own


Tree = dict[str, SourceFile]
"""By path from the source directory. A directory comes before what it holds."""


class HashRecord:
    """The hashes and markers of files, kept between runs for those that have settled."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known = json.loads(path.read_bytes()) if path.exists() else {}
        self._horizon = time.time_ns() - SETTLED_NS
        self.settled: dict[str, list[str]] = {}  # by stat key

    def facts(self, path: str, status: os.stat_result) -> list[str]:
        """Give a file's hash, and then its markers."""
        key = stat_key(status)
        facts: list[str] = self._known.get(key) or _read_facts(path)
        if status.st_ctime_ns < self._horizon:
            self.settled[key] = facts
        return facts

    def save(self) -> None:
        if self.settled != self._known:
            write_text(self._path, json.dumps(self.settled))


def scan(project: Project, home: Path) -> Tree:
    """List the source, less `.git`, what git ignores, and an old build."""
    hashes = HashRecord(paths.source_hashes(home, project.source))
    source = project.source.resolve()
    tree: Tree = {}
    try:
        skipped = checkout.left_out(source)
        skipped |= old_build(project)
        skipped.add(os.path.relpath(home.resolve(), source))
        for name, found in walk(str(source), "", skipped):
            with suppress(FileNotFoundError):
                if not found.is_file(follow_symlinks=False):
                    tree[name] = link_or_directory(found)
                    continue
                status = found.stat(follow_symlinks=False)
                key, facts = stat_key(status), hashes.facts(found.path, status)
                tree[name] = _file(found.path, status, facts, key if key in hashes.settled else "")
    except PermissionError as error:
        raise InputError(
            f"{error.filename} cannot be read.", "Change its permissions, or have git ignore it."
        ) from error
    hashes.save()
    return tree


def describe(path: str, status: os.stat_result, data: bytes) -> SourceFile:
    """Make the entry for a file that was read again."""
    return _file(path, status, _facts(path, data), "")


def made_file(data: bytes) -> SourceFile:
    """Make the entry for a file that only the copy has."""
    return SourceFile("", "file", hashlib.sha256(data).hexdigest(), data=data)


def is_git(name: str) -> bool:
    return "/.git/" in f"/{name}/"


def names_git_directory(text: bytes) -> bool:
    return bool(_GIT_DIRECTORY.search(text))


def stat_key(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def size_in(key: str) -> int:
    """Give the size of the file that has a stat key."""
    return int(key.split()[1])


def is_compiled(start: bytes) -> bool:
    """Tell whether a file that starts so is a program, an object or a library."""
    return start.startswith(_COMPILED_MAGIC)


def builds_inside(project: Project) -> bool:
    """Tell whether the build directory is in the source, and is not the source or one beside it."""
    return Path(project.build_dir).parts[:1] not in ((), ("..",))


def build_dir_is_source(project: Project) -> bool:
    """Tell whether the build directory holds the project's own files, such as scripts."""
    directory = Path(os.path.normpath(project.source.resolve() / project.build_dir))
    if not no_follow.has_no_link(directory):
        return False
    if not directory.is_dir() or not any(directory.iterdir()):
        return False
    ignored = checkout.ignored(project.source)
    if ignored is not None and checkout.tracked(project.source, project.build_dir):
        return True
    files = (directory / name for name in no_follow.files_below(directory))
    return project.build_dir not in (ignored or ()) and not _looks_built(files)


def old_build(project: Project) -> set[str]:
    """List the paths in the build directory that an earlier build left, and git does not ignore."""
    build = os.path.normpath(project.build_dir)
    directory = project.source.resolve() / build
    if not builds_inside(project) or not directory.exists() or directory.is_file():
        return set()
    tracked = checkout.tracked(project.source, build)
    if not tracked:
        return set() if build_dir_is_source(project) else {build}
    if not no_follow.has_no_link(directory):
        return set()
    kept = {str(path) for name in tracked for path in (name, *Path(name).parents)}
    ignored = checkout.ignored(project.source) or set()
    untracked = {name for name, _ in walk(str(directory), f"{build}/", ignored)} - kept
    return (
        untracked if _looks_built(project.source.resolve() / name for name in untracked) else set()
    )


def _looks_built(paths: Iterator[Path]) -> bool:
    """Tell whether any path is a build system's record or a compiler's output."""
    for path in paths:
        if path.name in BUILD_MARKERS or path.suffix in _BUILT_SUFFIXES:
            return True
        with suppress(FileNotFoundError), no_follow.open_file(path) as file:
            if is_compiled(file.read(8)):
                return True
    return False


def _read_facts(path: str) -> list[str]:
    with no_follow.open_file(Path(path)) as file:
        size = os.fstat(file.fileno()).st_size
        if size <= MAX_READ_AT_ONCE:
            return _facts(path, file.read(size))
        sha256 = hashlib.sha256()
        while chunk := file.read(2**20):
            stop_if_interrupted()
            sha256.update(chunk)
    return [sha256.hexdigest()[:32]]


def _facts(path: str, data: bytes) -> list[str]:
    """Give a file's hash, and then its markers."""
    facts = [hashlib.sha256(data).hexdigest()[:32]]
    facts += [name for name in ("ENVGEN_NAME", "ENVGEN_FILTER") if name.encode() in data]
    if names_git_directory(data):
        facts.append(GIT_DIRECTORY)
    if path.endswith(".py") and _PYTHON_TESTS.search(data) and not _TAKES_ARGUMENTS.search(data):
        facts.append(PYTHON_TESTS)
    return facts


def _file(path: str, status: os.stat_result, facts: list[str], key: str) -> SourceFile:
    executable = bool(status.st_mode & 0o111)
    return SourceFile(path, "file", f"{facts[0]} {executable:d}", key, tuple(facts[1:]))


def link_or_directory(found: os.DirEntry[str]) -> SourceFile:
    if found.is_symlink():
        return SourceFile(found.path, "link", str(Path(found.path).readlink()))
    return SourceFile(found.path, "directory")


def walk(directory: str, prefix: str, skipped: set[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """List directories, files and links. Sockets and pipes are no part of a source."""
    stop_if_interrupted()
    if prefix.count("/") > _MAX_DEPTH:
        raise InputError(
            f"{prefix.partition('/')[0]} is nested deeper than the limit of {_MAX_DEPTH} "
            "directories.",
            "Have git ignore it.",
        )
    with os.scandir(directory) as listing:
        entries = sorted(listing, key=lambda found: found.name)
    if prefix and any(found.name == ".git" for found in entries):
        skipped = skipped | {prefix + name for name in checkout.left_out(Path(directory))}
    for found in entries:
        name = prefix + found.name
        if name in skipped or found.name in (".git", ".envgen"):
            continue
        if found.is_dir(follow_symlinks=False):
            yield name, found
            yield from walk(found.path, f"{name}/", skipped)
        elif found.is_symlink() or found.is_file(follow_symlinks=False):
            yield name, found
