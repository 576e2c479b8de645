"""The parts of a mounted checkout that hold git's tokens, or that decide what the host's git runs.

Mounts hide or freeze them. `Guard` watches the two things that no mount can hold: a link, and a
`.git` that does not exist yet.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from envgen.consent import Grant
from envgen.project import Project
from envgen.project_files import OutputDirectory
from envgen.source import checkout
from envgen.util import no_follow
from envgen.util.git_repository import Repository, git_directories, path_text


@dataclass
class GitPaths:
    """What git has in one directory of the host. Only a marker may be a link."""

    top: Path
    markers: dict[Path, Repository | None] = field(default_factory=dict)  # each `.git`
    hidden: set[Path] = field(default_factory=set)  # other paths that may hold a token
    frozen_directories: set[Path] = field(default_factory=set)  # they need not exist
    frozen_files: set[Path] = field(default_factory=set)  # nor need these
    links: dict[Path, Path] = field(default_factory=dict)  # on the way to any of those

    @classmethod
    def below(cls, top: Path, covered: Collection[Path]) -> "GitPaths":
        """Search a directory, less the parts that other mounts cover."""
        found = cls(top)
        for directory in _work_trees(top, covered):
            found.markers[directory / ".git"] = Repository.at(directory)
            found._note_links(directory / ".git")
        around = [] if top / ".git" in found.markers else [Repository.around(top)]
        for repository in filter(None, (*found.markers.values(), *around)):
            found.add(repository)
        return found

    def add(self, repository: Repository) -> None:
        for path in checkout.private_paths(repository):
            if self.top in path.parents and path not in self.markers:
                self.hidden.add(path)
        hooks = [repository.common / "hooks"]
        for setting in (*repository.users, *repository.declared):
            if setting.name == "core.hookspath" and setting.value:
                hooks.append(setting.path_from(repository.top))
            for file in filter(None, (setting.file, setting.included)):
                self._freeze(file, self.frozen_files)
        for directory in hooks:
            self._freeze(directory, self.frozen_directories)
            with suppress(OSError):
                for hook in filter(Path.is_symlink, directory.iterdir()):
                    self._freeze(hook, self.frozen_files)
        for pointer in repository.common.glob("worktrees/*/gitdir"):  # also in ignored directories
            marker = Path(os.path.realpath(pointer.parent / path_text(pointer)))
            if marker.name == ".git" and marker not in self.markers and os.path.lexists(marker):
                self._freeze(marker, self.frozen_files)

    def _freeze(self, path: Path, kind: set[Path]) -> None:
        self._note_links(path)
        real = Path(os.path.realpath(path))
        if real.is_relative_to(self.top):
            kind.add(real)

    def _note_links(self, path: Path) -> None:
        for each in (path, *path.parents):
            link = Path(os.path.realpath(each.parent), each.name)
            is_inside = (
                self.top in link.parents and ".git" not in link.relative_to(self.top).parts[:-1]
            )
            if is_inside and link not in self.links and os.path.islink(link):  # noqa: PTH114
                self.links[link] = link.readlink()
                self._note_links(link.parent / self.links[link])


class Guard:
    """Undoes a shell's changes to where the host's git finds its configuration and hooks."""

    def __init__(self, paths: GitPaths, tell: Callable[[str], object]) -> None:
        self._paths, self._tell = paths, tell
        self._known = {_identity(marker): marker for marker in paths.markers}
        outermost = paths.markers.get(paths.top / ".git")
        homes = (outermost.own, outermost.common) if outermost else ()
        # No shell sees these, so the host's own `git submodule update` has made what is there.
        self._trusted = [home / name for home in homes for name in ("modules", "worktrees")]

    def accept(self, directories: Iterable[Path]) -> None:
        """Take the `.git` that each of these directories has now for the user's own."""
        for marker in (directory / ".git" for directory in directories):
            self._known[_identity(marker)] = marker

    def check(self, directories: Iterable[Path]) -> None:
        """Look at the links, and at the `.git` of each directory that the host's git enters."""
        for link, target in self._paths.links.items():
            if no_follow.has_no_link(link.parent) and not _leads_to(link, target):
                self._set_aside(link)
                OutputDirectory(link.parent).link(link.name, target)
        for directory in directories:
            marker = directory / ".git"
            is_new = marker not in self._paths.links and os.path.lexists(marker)
            if is_new and no_follow.has_no_link(directory) and not self._is_safe(marker):
                self._set_aside(marker)

    def _is_safe(self, marker: Path) -> bool:
        known = self._known.get(_identity(marker))
        if known == marker or (known and marker.is_dir()):  # a moved pointer leads elsewhere
            return True
        directories = git_directories(marker.parent)
        if directories is None:
            return False
        return all(any(map(each.is_relative_to, self._trusted)) for each in directories)

    def _set_aside(self, path: Path) -> None:
        if os.path.lexists(path):
            name = f"{path.name}-from-shell-{os.urandom(3).hex()}"
            OutputDirectory(path.parent).rename(path.name, name)
            self._tell(
                f"warning: {path} appeared while the shell was open, and git on the host would run"
                f" what it names. It is now {name}. Rename it back if you trust it."
            )


def require_consent_for_mounts(project: Project) -> None:
    """Ask for each of a project's mounts that would go round those which protect git's files."""
    repository = Repository.around(project.source) if project.mounts else None
    if repository is None:
        return
    paths = GitPaths(repository.top)
    paths.add(repository)
    frozen = (*paths.frozen_directories, *paths.frozen_files, *paths.links)
    asked = []
    for mount in project.mounts:
        guarded = (*paths.hidden, *frozen) if mount.writable else paths.hidden
        if any(
            mount.source.is_relative_to(each) or mount.source in each.parents for each in guarded
        ):
            asked.append(Grant("write" if mount.writable else "read", str(mount.source)))
    checkout.ask_for(asked, project.source)


def _work_trees(top: Path, covered: Collection[Path]) -> Iterator[Path]:
    """List each directory that has a `.git`. An ignored one is looked at, but not searched."""
    ignored = {top / name for name in checkout.left_out(top)}
    for name, directories, files in os.walk(top):
        directory = Path(name)
        if ".git" in directories or ".git" in files:
            yield directory
            if directory != top and directory not in ignored:
                ignored.update(directory / each for each in checkout.left_out(directory))
        if directory in ignored:
            directories.clear()
        directories[:] = [
            each
            for each in sorted(directories)
            if each not in (".git", ".envgen") and directory / each not in covered
        ]


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.lstat()
        return status.st_dev, status.st_ino
    return None


def _leads_to(link: Path, target: Path) -> bool:
    return link.is_symlink() and link.readlink() == target
