"""Which files of a repository a container may see. Whatever is not listed here stays out."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from envgen.util import no_follow
from envgen.util.git_repository import Repository, path_text

_STATE = (
    *("HEAD", "index", "packed-refs", "shallow", "logs/HEAD", "FETCH_HEAD", "ORIG_HEAD"),
    *("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"),
)
_RULES = ("info/exclude", "info/attributes", "info/sparse-checkout", "info/grafts")
_REFS_OF_A_WORKTREE = ("bisect/", "rewritten/", "worktree/")
_OBJECT = re.compile(r"[0-9a-f]{2}/[0-9a-f]{38,62}|pack/[\w-]+\.(pack|idx|rev|promisor)")
_IN_A_STORE = re.compile(r"[0-9a-f]{2}|pack|info")
_MAX_STORES = 100


def state_names(repository: Repository) -> list[str]:
    """Name the files that say what is committed, staged and checked out. Some may not exist."""
    names = list(_STATE)
    for directory in ("refs", "logs/refs"):
        for name in sorted(no_follow.files_below(repository.path(directory))):
            if not name.startswith(_REFS_OF_A_WORKTREE) and _is_ref_name(name):
                names.append(f"{directory}/{name}")
    return names


def rules(repository: Repository) -> dict[str, bytes]:
    found = {name: repository.read(name) for name in _RULES}
    return {name: data for name, data in found.items() if data is not None}


def is_log(name: str) -> bool:
    return name.startswith("logs/") or name == "FETCH_HEAD"


def without_urls(log: bytes) -> bytes:
    """Cut each line of a reflog or FETCH_HEAD at its first URL, which may hold a token."""
    lines = []
    for line in log.split(b"\n"):
        entry, tab, message = line.partition(b"\t")
        if b"://" in message:
            message = message.partition(b"://")[0].rpartition(b" ")[0]
        lines.append(entry + tab + message)
    return b"\n".join(lines)


def object_names(store: Path) -> Iterator[str]:
    return filter(_OBJECT.fullmatch, sorted(no_follow.files_below(store)))


def object_stores(repository: Repository) -> list[Path]:
    """List a repository's object directory, and those that it borrows from at any remove."""
    stores = [repository.path("objects")]
    for store in stores:  # it grows
        for line in path_text(store / "info/alternates").splitlines()[:_MAX_STORES]:
            other = Path(os.path.realpath(store / line))
            if other not in stores and len(stores) < _MAX_STORES and _is_store(other):
                stores.append(other)
    return stores


def is_supported(repository: Repository) -> bool:
    """Tell whether its refs are files. A reftable holds the reflog too, with any URL in it."""
    return not any(
        setting.name == "extensions.refstorage" and setting.value != "files"
        for setting in repository.local
    )


def _is_ref_name(name: str) -> bool:
    return not name.endswith(".lock") and "/." not in f"/{name}"


def _is_store(directory: Path) -> bool:
    try:
        if directory.name == "objects" and (directory.parent / "HEAD").is_file():
            return (directory / "pack").is_dir() or (directory.parent / "refs").is_dir()
        names = [path.name for path in directory.iterdir()]
        only_its_own = all(map(_IN_A_STORE.fullmatch, names))
        return only_its_own and any(object_names(directory))
    except OSError:
        return False
