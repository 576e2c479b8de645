"""Finds the template for a file of settings that a Makefile includes, and its user must write."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from envgen.buildsystems import names
from envgen.buildsystems.make.database import ask_make
from envgen.buildsystems.suggestions import BuiltTree, Suggestion

_ABSENT_INCLUDE = re.compile(r"(?m)^\S+:\d+: ([\w./+-]+): No such file or directory$")


def absent_settings(tree: BuiltTree, evidence: str) -> Iterator[Suggestion]:
    for included in _ABSENT_INCLUDE.findall(ask_make(tree, "--dry-run"))[:1]:
        name = posixpath.basename(included)
        ranks = {path: names.rank_as_template(path, name) for path in tree.sources}
        templates = [path for path, rank in ranks.items() if rank and tree.is_own(path)]
        if not templates:
            return
        template = min(templates, key=lambda path: (ranks[path], len(path), path))
        command = shlex.join(["cp", "--", tree.project.from_directory(template), included])
        yield Suggestion(
            id="settings-not-written",
            cause=f"The Makefile includes {included}, which its user makes from a template.",
            fix=f"Add `{command}` to `project.setup`.",
            remedy={"project": {"setup": [*(tree.project.commands_of("setup") or ()), command]}},
            explains=name in evidence,
        )
