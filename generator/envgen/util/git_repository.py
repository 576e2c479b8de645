"""A checkout's repository: where its files are, and how to ask git about it safely."""

import os
import stat
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from envgen.errors import InputError
from envgen.util import git_config, no_follow
from envgen.util.git import query_git, records
from envgen.util.git_config import Setting

MAX_STATE_SIZE = 512 * 2**20  # of an index, a list of refs or a reflog

CONTENT_SETTINGS = (
    *("core.repositoryformatversion", "extensions.objectformat", "extensions.refstorage"),
    *("core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode"),
    *("core.autocrlf", "core.eol", "core.safecrlf", "core.abbrev", "core.quotepath"),
    *("core.sparsecheckout", "core.sparsecheckoutcone", "index.sparse"),
    *("diff.ignoresubmodules", "status.showuntrackedfiles"),
)
"""The settings that say how files are stored and compared. None names a program or a secret."""
RULE_FILES = {"core.excludesfile": "ignore", "core.attributesfile": "attributes"}
"""The settings that name a file of rules, each with the name of git's default file."""

# Worktrees share these. Android's `repo` and git-new-workdir make links of them.
_SHARED = ("config", "objects", "lfs", "refs", "packed-refs", "logs", "shallow", "info")
_OF_A_WORKTREE = ("logs/HEAD", "info/sparse-checkout")


@dataclass(frozen=True)
class Repository:
    """Each path is absolute, with no link in it."""

    top: Path  # of the work tree, whatever core.worktree says
    own: Path  # the git directory
    common: Path  # the main one, if this is a linked worktree
    links: Mapping[str, Path] = field(default_factory=dict)  # where some of the shared names lead

    @classmethod
    def at(cls, top: Path) -> "Repository | None":
        """Find the repository that a directory's own `.git` stands for."""
        top = top.resolve()
        directories = git_directories(top)
        if not directories or top in directories:
            return None
        own, common = directories
        if not (os.access(own / "HEAD", os.R_OK) and os.access(common / "objects", os.R_OK)):
            return None
        linked = [name for name in _SHARED if (common / name).is_symlink()]
        return cls(top, own, common, {name: _real(common / name) for name in linked})

    @classmethod
    def around(cls, directory: Path) -> "Repository | None":
        """Find the repository of the nearest `.git`, in a directory or above it."""
        directory = directory.resolve()
        for each in (directory, *directory.parents):
            if os.path.lexists(each / ".git"):
                return cls.at(each)
        return None

    def path(self, name: str) -> Path:
        """Locate a file by its name in an ordinary `.git`."""
        first, _, rest = name.partition("/")
        if first not in _SHARED or (name in _OF_A_WORKTREE and self.own != self.common):
            return self.own / name
        return self.links.get(first, self.common / first) / rest

    def read(self, name: str) -> bytes | None:
        return no_follow.read_file(self.path(name), _limit_of(name))

    @cached_property
    def declared(self) -> list[Setting]:
        """All that the repository's configuration says, with every file that it includes."""
        own = self.path("config.worktree")
        files = [self.path("config"), own] if no_follow.has_no_link(own) else [self.path("config")]
        return git_config.read_with_includes(files)

    @cached_property
    def local(self) -> list[Setting]:
        """The part of `declared` that always holds, and comes from no other file of the host."""
        places = (self.top, self.own, self.common, self.path("config"))
        found = []
        for each in self.declared:
            if each.file and not each.is_conditional and any(map(each.file.is_relative_to, places)):
                found.append(each)
        return found

    @cached_property
    def users(self) -> list[Setting]:
        """The user's and the system's settings, as they hold for this repository."""
        fields = records(self._ask(["config", "-z", "--list", "--show-origin"], settings=[]))
        found = []
        for origin, record in zip(fields[::2], fields[1::2], strict=True):
            file = Path(origin.removeprefix("file:")) if origin.startswith("file:") else None
            found.append(Setting(*git_config.split(record), file))
        return found

    def tracked(self, path: Path) -> list[str]:
        """List the tracked files at or below a path, by their paths from the top."""
        return records(self.ask("ls-files", "-z", "--", self._pathspec(path)))

    def ignores(self, path: Path) -> bool:
        name = os.fsencode(f"./{path.relative_to(self.top)}\0")
        return self.ask("check-ignore", "-z", "--stdin", given=name) is not None

    def ignored(self, directory: Path) -> list[str] | None:
        """List what is ignored below a directory, by paths from there. None if git fails."""
        options = ("-z", "-oi", "--exclude-standard", "--directory")
        listed = self.ask("-C", str(directory), "ls-files", *options)
        return None if listed is None else [name.rstrip("/") for name in records(listed)]

    def ask(
        self, *arguments: str, given: bytes = b"", index: Path | None = None, filters: bool = False
    ) -> bytes | None:
        """Run git at the top with none of the repository's settings but the harmless ones.

        Give no command that enters submodules, as `status` and `diff` do: git would read theirs.
        With `filters` the attribute `filter` holds, so the command must read no file's contents.
        """
        settings = [each for each in self.local if each.name in CONTENT_SETTINGS]
        for each in self.local:
            if each.name in RULE_FILES and _is_small_file(each.path_from(self.top)):
                settings.append(each)
        return self._ask(list(arguments), settings, given, index, filters)

    def _ask(
        self,
        arguments: list[str],
        settings: list[Setting],
        given: bytes = b"",
        index: Path | None = None,
        filters: bool = False,
    ) -> bytes | None:
        """Git takes its configuration from GIT_COMMON_DIR, so that is a directory made here."""
        for name in ("HEAD", "index", "packed-refs", "shallow", "objects/info/alternates"):
            _require_plain_file(self.path(name), _limit_of(name))
        with tempfile.TemporaryDirectory(prefix="envgen-git-") as made:
            common = Path(made)
            for name in ("objects", "refs", "packed-refs", "reftable", "shallow"):
                (common / name).symlink_to(self.common / name)
            (common / "config").write_bytes(git_config.text_of(settings))
            attributes = self.read("info/attributes") or b""
            (common / "info").mkdir()
            (common / "info/exclude").write_bytes(self.read("info/exclude") or b"")
            (common / "info/attributes").write_bytes(
                attributes if filters else attributes + b"\n* -filter\n"
            )
            variables = {
                "GIT_DIR": str(self.own),
                "GIT_COMMON_DIR": str(common),
                "GIT_WORK_TREE": str(self.top),
                "GIT_INDEX_FILE": str(index or self.path("index")),
            }
            return query_git(self.top, arguments, variables, given)

    def _pathspec(self, path: Path) -> str:
        return "." if path == self.top else f":(literal){path.relative_to(self.top)}"


def git_directories(top: Path) -> tuple[Path, Path] | None:
    """Give the git directory and the common one that a `.git` names, whether or not they exist."""
    own = _real(top / ".git")
    if not os.path.isdir(own):  # noqa: PTH112 (it may be another user's, and closed)
        pointer = path_text(own)
        if not pointer.startswith("gitdir:"):
            return None
        own = _real(top / pointer.removeprefix("gitdir:").strip())
    return own, _real(own / path_text(_real(own / "commondir")))


def path_text(path: Path) -> str:
    """Give the paths that one of git's files holds, or nothing when it cannot be read."""
    try:
        data = no_follow.read_file(path, git_config.MAX_SIZE) or b""
    except OSError:
        return ""
    return os.fsdecode(data.partition(b"\0")[0]).strip()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _limit_of(name: str) -> int:
    is_state = name in ("index", "packed-refs", "shallow") or name.startswith("logs/")
    return MAX_STATE_SIZE if is_state else git_config.MAX_SIZE


def _is_small_file(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size <= git_config.MAX_SIZE  # noqa: PTH113


def _require_plain_file(path: Path, limit: int) -> None:
    """Refuse at once a file that git would wait on, or read without end."""
    try:
        status = path.stat()
    except OSError:
        return
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path} is not a regular file.", "Remove it, or clone the project again.")
    no_follow.require_size(path, status.st_size, limit)
