"""A shell's own git directory, kept in step with the real one.

Git needs to make files in its directory, and one new file there, such as `commondir`, is enough to
give the host another configuration. No mount can forbid that, so a shell never gets the real
directory. Only objects, refs, reflogs and the index pass between the two, as data.
"""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from envgen.errors import InputError
from envgen.project_files import OutputDirectory
from envgen.source import git_files, git_index
from envgen.source.source_scan import stat_key
from envgen.util import no_follow
from envgen.util.git_repository import Repository

_REF = re.compile(rb"([0-9a-f]{40,64}|ref: refs/\S+)\n?")
_PACKED_REF = re.compile(rb"(?m)^([0-9a-f]{40,64}) (refs/\S+)\n(?:\^[0-9a-f]+\n)?")
_LFS_OBJECT = re.compile(r"[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{64}")
_LOCKS = ("index.lock", "HEAD.lock", "packed-refs.lock")
_SUBMODULE = "160000"  # its mode in an index
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or am",
    "sequencer": "cherry-pick or revert",
    "BISECT_START": "bisect",
}

State = dict[str, bytes]
"""Each file's contents by its name, where every ref counts as a file, whether packed or not."""


class Exchange:
    def __init__(
        self,
        repository: Repository,
        directory: Path,
        tell: Callable[[str], object],
        *,
        trusts_times: bool,
    ) -> None:
        """Fill `directory` with the repository's state. `tell` gets messages for the user.

        Git reads each file that is as new as the index, which fails for one whose filter is
        missing. With `trusts_times`, the shell's index is newer than all of them.
        """
        self._trusts_times = trusts_times
        self.repository, self._tell = repository, tell
        self._host = _Side(repository)
        self._shell = _Side(Repository(repository.top, directory, directory))
        self._sent_objects: set[str] = set()
        self._stamps: object = None
        self.submodules: set[Path] = set()
        """The directories that the host's git enters, or has entered since the shell opened."""

        files = self._host.read_files()
        for name, data in files.items():
            self._carry_in(name, data)
        self._host_before = _state_of(files)
        self._shell_before = _state_of(self._shell.read_files())

    @property
    def is_busy(self) -> bool:
        return self._host.is_locked() or self._shell.is_locked()

    @property
    def host_is_busy(self) -> bool:
        return self._host.is_locked()

    def unfinished(self) -> list[str]:
        """Name the commands whose state stays behind, since it may hold commands to run."""
        directory = self._shell.repository.own
        return [what for name, what in _UNFINISHED.items() if os.path.lexists(directory / name)]

    def run(self, *, last: bool = False) -> None:
        """Give each side what the other has changed since the last time."""
        stamps = self._shell.stamps(), self._host.stamps()
        if stamps == self._stamps and not last:
            return
        shell = _state_of(self._shell.read_files())
        if "HEAD" not in shell:  # the directory is being emptied, which must not reach the host
            return
        self._carry_out_objects()
        host = _state_of(self._host.read_files())
        if not last and stamps != (self._shell.stamps(), self._host.stamps()):
            return  # git is at work
        outward, inward = _changes(self._shell_before, shell), _changes(self._host_before, host)
        self._settle_conflicts(outward, inward)
        for name in sorted(outward, key=lambda name: (outward[name] is not None, name)):
            self._carry_out(name, outward[name], host)
        for name in sorted(inward, key=lambda name: (inward[name] is not None, name)):
            _put(shell, name, self._carry_in(name, inward[name]))
        self._host_before, self._shell_before, self._stamps = host, shell, stamps

    def _settle_conflicts(
        self, outward: dict[str, bytes | None], inward: dict[str, bytes | None]
    ) -> None:
        """Let the host win where both have moved a ref, and keep the shell's commit on a branch."""
        both = [name for name in outward if name in inward]
        lost = [name for name in both if _is_ref(name) and outward[name] != inward[name]]
        for name in lost:
            commit = outward[name]
            if commit and not commit.startswith(b"ref:") and not name.startswith("refs/remotes/"):
                branch = f"envgen-shell-{commit[:10].decode()}"
                outward[f"refs/heads/{branch}"] = inward[f"refs/heads/{branch}"] = commit
                self._tell(
                    f"{name} has moved on the host too. The shell's commit is on branch {branch}."
                )
        # `git status` writes the index too, so the side that has moved a ref has the true one.
        host_wins = bool(lost) or (any(map(_is_ref, inward)) and not any(map(_is_ref, outward)))
        for name in both:
            del (outward if host_wins else inward)[name]

    def _carry_in(self, name: str, data: bytes | None) -> bytes | None:
        if data is not None and name == "index":
            self._note_submodules(git_index.entries(self.repository, data) or {})
            data = git_index.whole(self.repository, data)
        time = self._host.time_of(name)
        if time and self._trusts_times:
            time += 10**9
        self._shell.write(name, data, time)
        return data

    def _carry_out(self, name: str, data: bytes | None, host: State) -> None:
        if data is not None and name == "index":
            entries = git_index.entries(self.repository, data)
            if entries is None or not all(map(_is_safe_path, entries)):
                self._tell("warning: git's index in the shell is damaged, and stays there.")
                return
            self._note_submodules(entries)
        before = self._shell_before.get(name, b"")
        if data is not None and name.startswith("logs/") and data.startswith(before):
            # The host's lines keep their URLs. The next round brings the joined log in.
            self._host.write(name, (self.repository.read(name) or b"") + data[len(before) :])
            return
        try:
            self._host.write(name, data, self._shell.time_of(name))
        except OSError:
            if name != "index" or os.access(self.repository.own, os.W_OK):
                raise
            return  # `git status` has refreshed the index of a checkout that is read-only
        _put(host, name, data)

    def _note_submodules(self, entries: Mapping[str, str]) -> None:
        for name, mode in entries.items():
            if mode == _SUBMODULE and _is_safe_path(name):
                self.submodules.add(self.repository.top / name)

    def _carry_out_objects(self) -> None:
        directory = self._shell.repository.own
        names = [f"objects/{name}" for name in git_files.object_names(directory / "objects")]
        for name in no_follow.files_below(directory / "lfs/objects"):
            if _LFS_OBJECT.fullmatch(name):
                names.append(f"lfs/objects/{name}")
        for name in sorted(names, key=lambda name: name.endswith(".idx")):  # git looks for these
            if name not in self._sent_objects and not os.path.lexists(self.repository.path(name)):
                self._host.copy_in(name, directory / name)
            self._sent_objects.add(name)


class _Side:
    """The files of one git directory."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def is_locked(self) -> bool:
        own, common = self.repository.own, self.repository.common
        return any(os.path.lexists(each / name) for each in (own, common) for name in _LOCKS)

    def stamps(self) -> dict[str, str]:
        stamps = {}
        for name in git_files.state_names(self.repository):
            with suppress(FileNotFoundError, NotADirectoryError):
                stamps[name] = stat_key(self.repository.path(name).lstat())
        return stamps

    def time_of(self, name: str) -> int | None:
        """Give the index's time, by which git knows the files that it must read to compare."""
        with suppress(FileNotFoundError):
            return self.repository.path(name).lstat().st_mtime_ns if name == "index" else None
        return None

    def read_files(self) -> dict[str, bytes]:
        files = {}
        # Packing writes packed-refs and then deletes the loose refs, so those are read first.
        for name in reversed(git_files.state_names(self.repository)):
            data = self.repository.read(name)
            if data is not None:
                files[name] = git_files.without_urls(data) if git_files.is_log(name) else data
        return files

    def write(self, name: str, data: bytes | None, time: int | None = None) -> None:
        directory, relative = self._place(name)
        if data is None:
            if name.startswith("refs/"):
                self._unpack(name)
            if self.repository.path(name).is_file():
                directory.remove(relative)
            return
        with directory.writing(relative) as file:
            file.write(data)
            file.flush()
            if time is not None:
                os.utime(file.fileno(), ns=(time, time))

    def copy_in(self, name: str, source: Path) -> None:
        directory, relative = self._place(name)
        with no_follow.open_file(source) as original, directory.writing(relative, 0o444) as copy:
            shutil.copyfileobj(original, copy)

    def _unpack(self, ref: str) -> None:
        packed = self.repository.read("packed-refs") or b""
        unwanted = os.fsencode(ref)
        kept = _PACKED_REF.sub(lambda line: b"" if line[2] == unwanted else line[0], packed)
        if kept != packed:
            self.write("packed-refs", kept)

    def _place(self, name: str) -> tuple[OutputDirectory, Path]:
        path = self.repository.path(name)
        directory = path.parents[name.count("/")]
        if not no_follow.has_no_link(directory):
            raise InputError(f"{directory} has become a link, so nothing is written there.")
        return OutputDirectory(directory), path.relative_to(directory)


def _state_of(files: Mapping[str, bytes]) -> State:
    state = {}
    for commit, ref in _PACKED_REF.findall(files.get("packed-refs", b"")):
        if _is_safe_path(name := os.fsdecode(ref)):
            state[name] = commit + b"\n"
    for name, data in files.items():
        if name != "packed-refs" and (not _is_ref(name) or _REF.fullmatch(data)):
            state[name] = data
    return state


def _changes(before: State, after: State) -> dict[str, bytes | None]:
    """Give the new contents of what differs, and None for what is gone."""
    names = before.keys() | after.keys()
    return {name: after.get(name) for name in names if before.get(name) != after.get(name)}


def _put(state: State, name: str, data: bytes | None) -> None:
    if data is None:
        state.pop(name, None)
    else:
        state[name] = data


def _is_ref(name: str) -> bool:
    return name == "HEAD" or name.startswith("refs/")


def _is_safe_path(name: str) -> bool:
    return {"", ".", "..", ".git"}.isdisjoint(name.lower().split("/"))
