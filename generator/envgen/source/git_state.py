"""What a step can learn from each path in the `.git` directories of a source's copy. Pure."""

import re

from envgen.source.source_scan import Tree
from envgen.util.files import digest

_IN_REPOSITORY = re.compile(r"((?:.*/)?\.git)(?:/(.*))?", re.DOTALL)


def fingerprints(tree: Tree) -> dict[str, str]:
    """Give the fingerprint of each file, and that of each directory under its name and a slash.

    A directory's is of the names in it. An object has none, since its name says what it holds.
    `HEAD` stands for all the other files too: every git command reads it, and then looks for files
    that may be absent.
    """
    found: dict[str, str] = {}
    parts: dict[str, list[str]] = {}
    for name, entry in tree.items():
        if not (match := ".git" in name and _IN_REPOSITORY.fullmatch(name)):
            continue
        repository, inside = match.groups()
        if entry.kind == "directory":
            parts.setdefault(f"{name}/", [])
        if not inside:
            continue
        directory, _, last = name.rpartition("/")
        parts.setdefault(f"{directory}/", []).append(last)
        if entry.kind == "file" and not inside.startswith("objects/"):
            found[name] = entry.fingerprint
            if inside != "FETCH_HEAD" and not inside.startswith("logs/"):
                parts.setdefault(f"{repository}/HEAD", []).append(f"{name} {entry.fingerprint}")
    return found | {name: digest(sorted(each)) for name, each in parts.items()}


def outline(tree: Tree) -> dict[str, bool]:
    """Tell which paths exist, apart from objects, and whether each holds any data."""
    return {
        name: bool(tree[name].data)
        for name in sorted(name for name in tree if ".git/" in name)
        if (match := _IN_REPOSITORY.fullmatch(name)) and not match[2].startswith("objects/")
    }
