"""What git knows of a source tree."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from envgen.consent import Consent, Grant
from envgen.util import checkouts, git_config, no_follow
from envgen.util.git_repository import Repository, path_text


def repository_of(source: Path) -> Repository | None:
    """Find the source's own repository, or the one above that tracks files in it."""
    source = source.resolve()
    repository = _repository_with_a_say(source)
    if repository and (repository.top == source or repository.tracked(source)):
        return repository
    return None


def ignored(directory: Path) -> set[str] | None:
    """List the ignored paths below a directory, or give None if git has no say there."""
    repository = _repository_with_a_say(directory.resolve())
    listed = repository.ignored(directory.resolve()) if repository else None
    return None if listed is None else set(listed)


def left_out(directory: Path) -> set[str]:
    """List the paths below a directory that no copy holds: the ignored ones, and git's own."""
    directory = directory.resolve()
    repository = _repository_with_a_say(directory)
    if repository is None:
        return set()
    names = set(repository.ignored(directory) or ())
    for path in private_paths(repository):
        if directory in path.parents:
            names.add(str(path.relative_to(directory)))
    return names


def private_paths(repository: Repository) -> set[Path]:
    """List what may hold a token: the git directories, and configuration that is not tracked."""
    paths = {repository.own, repository.common, *repository.links.values()}
    for file in {setting.file for setting in repository.declared}:
        if not file or any(map(file.is_relative_to, paths)):
            continue
        if not (file.is_relative_to(repository.top) and repository.tracked(file)):
            paths.add(file)
    return paths


def is_unreadable(checkout: Path) -> bool:
    """Tell whether it is a checkout that git refuses, or that there is no git to read."""
    if not (checkout / ".git").exists():
        return False
    repository = Repository.at(checkout)
    return repository is None or repository.ask("rev-parse") is None


def tracked(directory: Path, path: str) -> list[str]:
    """List the tracked files at or below a path in a directory, by their paths from there."""
    directory = directory.resolve()
    repository = Repository.around(directory)
    target = Path(os.path.normpath(directory / path))
    if repository is None or not target.is_relative_to(repository.top):
        return []
    return [
        os.path.relpath(repository.top / name, directory) for name in repository.tracked(target)
    ]


def head(directory: Path) -> str | None:
    """Give the commit that is checked out, or None if git has no say there."""
    repository = _repository_with_a_say(directory.resolve())
    found = repository.ask("rev-parse", "--verify", "--quiet", "HEAD") if repository else None
    return found.decode().strip() if found else None


def missing_submodules(checkout: Path) -> list[Path]:
    """List the submodules, at any depth, whose directories are there and empty."""
    return [
        directory for directory in _submodules(checkout.resolve()) if not any(directory.iterdir())
    ]


def require_consent_for_source(source: Path, kind: str) -> None:
    """Ask for what the source's own repository needs, so that nothing is built before a refusal."""
    if repository := repository_of(source):
        require_consent(repository, source, kind)


def require_consent(repository: Repository, source: Path, kind: str) -> None:
    """Ask to `read` or `write` each part of a repository that git did not make for this source."""
    outermost = repository if source.resolve().is_relative_to(repository.top) else None
    outermost = outermost or repository_of(source)
    boundary = outermost.top if outermost else source.resolve()
    ask_for([Grant(kind, str(path)) for path in _foreign_paths(repository, boundary)], source)


def ask_for(asked: Collection[Grant], source: Path) -> None:
    """Require some grants that no matrix file shows, and have `envgen allow` know of them."""
    if not asked:
        return
    consent = Consent(checkouts.root_of(source))
    if missing := consent.missing(asked):
        consent.note_asked(missing)
        consent.require(missing)


def _foreign_paths(repository: Repository, boundary: Path) -> set[Path]:
    own, common = repository.own, repository.common
    roots = [boundary, own, common]
    paths = {path for path in repository.links.values() if path.exists()}
    paths = {path for path in paths if not any(map(path.is_relative_to, roots))}
    if not _points_back(repository):
        paths |= {path for path in (own, common) if not path.is_relative_to(boundary)}
    return {path for path in paths if paths.isdisjoint(path.parents)}


def _points_back(repository: Repository) -> bool:
    """Tell whether the git directory names this work tree, as a worktree's or a submodule's does.

    A checkout can point anywhere, but it cannot make a repository outside it point back.
    """
    own, top = repository.own, repository.top
    if own != repository.common:
        marker = Path(os.path.realpath(own / path_text(own / "gitdir")))
        return own.parent == repository.common / "worktrees" and marker == top / ".git"
    for setting in repository.local:
        is_own = setting.name == "core.worktree" and setting.file and setting.file.parent == own
        if is_own and Path(os.path.realpath(own / setting.value)) == top:
            return True
    return False


def _repository_with_a_say(directory: Path) -> Repository | None:
    """Pass over the repository in whose ignored corner a directory is unpacked."""
    repository = Repository.around(directory)
    if repository and repository.top != directory and repository.ignores(directory):
        return None
    return repository


def _submodules(checkout: Path) -> Iterator[Path]:
    pending, seen = [checkout], {checkout}
    for parent in pending:  # it grows
        for setting in git_config.read(parent / ".gitmodules"):
            directory = Path(os.path.normpath(parent / setting.value))
            if setting.pattern != "submodule.*.path" or directory in seen:
                continue
            if (
                parent in directory.parents
                and no_follow.has_no_link(directory)
                and directory.is_dir()
            ):
                seen.add(directory)
                pending.append(directory)
                yield directory
