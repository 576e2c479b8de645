"""The repositories that go with a copy of the source, each made to stand alone."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from envgen.source import checkout, git_files, git_index, git_settings, source_scan
from envgen.source.source_scan import SourceFile, Tree, made_file
from envgen.util import git_config, no_follow
from envgen.util.git_config import Setting
from envgen.util.git_repository import Repository

_RULES_ABOVE = (".gitignore", ".gitattributes", ".gitmodules", ".mailmap")


def repositories(source: Path, tree: Tree, home: Path) -> Tree:
    """Make a `.git` directory for the checkout and each submodule, wherever theirs really are.

    The names start from the source, so those for a subdirectory's repository start with `../`.
    """
    source, entries = source.resolve(), Tree()
    if outermost := checkout.repository_of(source):
        checkout.require_consent(outermost, source, "read")
        above = _rules_above(outermost, source) if git_files.is_supported(outermost) else {}
        entries |= {os.path.relpath(path, source): made_file(data) for path, data in above.items()}
        copied = [str(path.relative_to(outermost.top)) for path in (source, *above)]
        entries |= _repository(outermost, source, [] if outermost.top == source else copied, home)
    for name, entry in tree.items():
        if entry.kind != "directory" or not os.path.lexists(f"{entry.path}/.git"):
            continue
        if repository := Repository.at(source / name):
            checkout.require_consent(repository, source, "read")
            entries |= _repository(repository, source, [], home)
    return entries


def _rules_above(repository: Repository, source: Path) -> dict[Path, bytes]:
    """Read git's files in the directories between the top and the source."""
    found = {}
    for directory in source.parents:
        for name in _RULES_ABOVE if directory.is_relative_to(repository.top) else ():
            data = no_follow.read_file(directory / name, git_config.MAX_SIZE)
            if data is not None:
                found[directory / name] = data
    return found


def _repository(repository: Repository, source: Path, copied: list[str], home: Path) -> Tree:
    if not git_files.is_supported(repository):
        return {}
    # A subdirectory's copy is also found from /work, by a link.
    more = [Setting("core.worktree", "..")] if copied else []
    made = git_files.rules(repository) | git_settings.files(repository, ".git", more)
    for name in git_files.state_names(repository):
        data = repository.read(name)
        if data is None or name.endswith("_MSG"):
            continue
        if name == "index":
            data = git_index.for_copy(repository, data, copied, home)
        made[name] = git_files.without_urls(data) if git_files.is_log(name) else data
    files = {name: made_file(data) for name, data in made.items()} | _objects(repository)

    root = os.path.relpath(repository.top / ".git", source)
    directories = {"hooks", "objects/info", "objects/pack", "refs/heads", "refs/tags"}
    for name in (*directories, *files):
        directories.update(map(str, PurePosixPath(name).parents[:-1]))
    entries = {root: SourceFile("", "directory")}
    entries |= {f"{root}/{name}": SourceFile("", "directory") for name in sorted(directories)}
    return entries | {f"{root}/{name}": entry for name, entry in files.items()}


def _objects(repository: Repository) -> Tree:
    """List a repository's objects, together with those that it borrows."""
    entries: Tree = {}
    for store in reversed(git_files.object_stores(repository)):
        for name in git_files.object_names(store):
            with suppress(FileNotFoundError):
                path = f"{store}/{name}"
                key = source_scan.stat_key(os.lstat(path))
                entries[f"objects/{name}"] = SourceFile(path, "file", key, key)
    return entries
