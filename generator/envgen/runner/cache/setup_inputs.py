"""The files that `project.setup_inputs` names, as a step sees them through links. Pure."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from envgen.layout import SOURCE
from envgen.source.source_archive import link_target
from envgen.source.source_scan import Tree, is_git

_MAX_LINKS = 40  # as for Linux


@dataclass
class SetupInputs:
    files: dict[str, str] = field(default_factory=dict)  # each matching path's fingerprint
    unmatched: list[str] = field(default_factory=list)  # patterns
    leaves_source: bool = False  # a link leads to something that the copy does not hold


def find_setup_inputs(patterns: Sequence[str], tree: Tree, source: Path) -> SetupInputs:
    """Match each pattern, which names files, or directories with all that they hold."""
    view, inputs = _View(tree, source), SetupInputs()
    for written in patterns:
        pattern = posixpath.normpath(written)
        fixed = "" if pattern == "." else re.split(r"[*?[]", pattern)[0]
        matched = False
        for path, real in view.walk(fixed):
            if not _matches(path, pattern):
                continue
            matched = True
            entry = tree.get(real) if real else None
            inputs.files[path] = f"{real} {entry and entry.fingerprint}"
            if real is None:
                inputs.leaves_source = True
                inputs.files[path] += f" {view.links}"
        if not matched:
            inputs.unmatched.append(written)
    return inputs


def _matches(path: str, pattern: str) -> bool:
    spellings = (pattern, pattern.replace("**/", ""))
    return any(p == "." or fnmatchcase(path, p) or fnmatchcase(path, f"{p}/*") for p in spellings)


class _View:
    def __init__(self, tree: Tree, source: Path) -> None:
        self.links = {n: link_target(e, source) for n, e in tree.items() if e.kind == "link"}
        self._tree = tree
        self._children: dict[str, list[str]] = defaultdict(list)
        for name in tree:
            if not is_git(name):
                self._children[posixpath.dirname(name)].append(name)

    def walk(
        self, fixed: str, path: str = "", above: tuple[str, ...] = ("",)
    ) -> Iterator[tuple[str, str | None]]:
        """List each path that may start with `fixed`, and the real one behind it."""
        for child in self._children.get(above[-1], ()):
            name = posixpath.join(path, posixpath.basename(child))
            if not (name.startswith(fixed) or fixed.startswith(f"{name}/")):
                continue
            real = self._resolve(child)
            yield name, real
            if real is not None and above.count(real) < 2:  # a link may lead back up
                yield from self.walk(fixed, name, (*above, real))

    def _resolve(self, name: str) -> str | None:
        """Give the path that a name leads to, or None if that is outside the copy."""
        if name not in self.links:
            return name
        current, pending, followed = SOURCE, name.split("/"), 0
        while pending:
            current = posixpath.normpath(posixpath.join(current, pending.pop(0)))
            target = self.links.get(posixpath.relpath(current, SOURCE))
            if target is None:
                continue
            followed += 1
            if followed > _MAX_LINKS:
                return None
            current = "/" if target.startswith("/") else posixpath.dirname(current)
            pending[:0] = target.split("/")
        real = posixpath.relpath(current, SOURCE)
        if real == ".":
            return ""
        return real if real in self._tree else None
