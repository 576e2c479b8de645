"""A repository's index, as a container gets it. No filter runs on the host to make it."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from envgen import paths
from envgen.errors import InputError
from envgen.source import git_settings
from envgen.source.source_scan import HashRecord
from envgen.util.git import records
from envgen.util.git_repository import Repository

_WHOLE = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
_LFS_POINTER = "^oid sha256:[0-9a-f]{64}$"


def whole(repository: Repository, index: bytes) -> bytes:
    """Join a split index with its shared part."""
    if not any(repository.own.glob("sharedindex.*")):
        return index
    with _as_file(index) as file:
        _update(repository, file, "--no-split-index")
        return file.read_bytes()


def for_copy(repository: Repository, index: bytes, copied: Collection[str], home: Path) -> bytes:
    """Flag the entries that git could not check in a copy, where they are clean on the host.

    Those are the filtered files, and the files that the copy of a subdirectory lacks. `copied`
    names that subdirectory and the files that go with it, and is empty for a whole work tree.
    """
    index = whole(repository, index)
    filters = git_settings.filtered_files(repository)
    if not (filters or copied):
        return index
    with _as_file(index) as file:
        filtered = {path for each in filters.values() for path in each}
        clean = filtered - _edited(repository, file, filters, home) if filters else set()
        if copied:
            others = [".", *(f":(literal,exclude){name}" for name in copied)]
            absent = set(records(repository.ask("ls-files", "-z", "--", *others)))
            edited = set(records(repository.ask("ls-files", "-zm", "--", *others))) - clean
            _update(repository, file, "--skip-worktree", absent - edited)
        _update(repository, file, "--assume-unchanged", clean)
        return file.read_bytes()


def entries(repository: Repository, index: bytes) -> dict[str, str] | None:
    """Give the mode of each path in an index, or None if git cannot read that."""
    with _as_file(index) as file:
        listed = repository.ask("ls-files", "-z", "--stage", index=file)
    if listed is None:
        return None
    return {record.partition("\t")[2]: record.partition(" ")[0] for record in records(listed)}


def _edited(
    repository: Repository, index: Path, filters: dict[str, list[str]], home: Path
) -> set[str]:
    """List the files whose size or times have changed, less those that LFS's hash still fits."""
    compare = ("diff-files", "-z", "--name-only", "--ignore-submodules")
    edited = set(records(repository.ask(*compare, index=index)))
    touched = edited.intersection(filters.get(git_settings.LFS, ()))
    if not touched:
        return edited
    hashes = HashRecord(paths.source_hashes(home, repository.top / ".git"))
    search = ("grep", "--cached", "--no-recurse-submodules", "--no-color", "-zaE", _LFS_POINTER)
    plain = ("-c", "grep.lineNumber=false", "-c", "grep.column=false")
    found = repository.ask(*plain, *search, "--", ":(attr:filter=lfs)", index=index, filters=True)
    for line in os.fsdecode(found or b"").splitlines():
        name, _, pointer = line.partition("\0oid sha256:")
        if name in touched:
            with suppress(OSError):
                file = repository.top / name
                if pointer.startswith(hashes.facts(str(file), file.lstat())[0]):
                    edited.discard(name)
    hashes.save()
    return edited


def _update(
    repository: Repository, index: Path, option: str, names: Collection[str] | None = None
) -> None:
    if names is not None:  # a path with a conflict takes no flag
        unmerged = records(repository.ask("ls-files", "-zu", index=index)) if names else []
        names = set(names).difference(record.partition("\t")[2] for record in unmerged)
        if not names:
            return
    given = os.fsencode("".join(f"{name}\0" for name in sorted(names or ())))
    command = (*_WHOLE, "update-index", option, "-z", "--stdin")
    if repository.ask(*command, given=given, index=index) is None:
        raise InputError(f"git cannot read {repository.top}.", "Run `git status` there to see why.")


@contextmanager
def _as_file(index: bytes) -> Iterator[Path]:
    """Give a copy that is newer than any file, so that git trusts each file's size and times."""
    with tempfile.TemporaryDirectory(prefix="envgen-git-") as directory:
        file = Path(directory, "index")
        file.write_bytes(index)
        later = file.stat().st_mtime + 2
        os.utime(file, (later, later))
        yield file
