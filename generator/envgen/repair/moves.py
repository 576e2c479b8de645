"""Other toolchains to try, for code that is older or newer than the one that it failed with."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from envgen import catalog
from envgen.model import Environment, Rejected
from envgen.repair.outcomes import Outcome, Reach, findings_of, is_compile_error, reach
from envgen.util.git_repository import Repository
from envgen.util.patterns import version_key

Move = tuple[Mapping[str, Any], str]
"""A remedy, and its reason."""

_WANTS_NEWER = re.compile(
    r"version-(unsuitable|refused)|cmake-package-version|.*-too-old|meson-lacks-feature"
    r"|(standard|flag)-unknown|old-.*|missing-(header|cmake-package|pkg-config)"
)
_NOT_THE_TOOLCHAIN = re.compile(
    r"submodule-missing|outside-source|source-missing|windows-line-ends|out-of-memory|no-project-here"
    r"|own-file-not-found|missing-program|.*(download|network|permission|git).*"
)
# Code from before each year may need this, which is older than any base's own.
_OLD_COMPILERS = {2019: "gcc-7", 2021: "gcc-9"}
_OLD_CODE = 2023  # the year of the default base
_OLD_PYTHON = "3.8"


def toolchain_moves(
    outcome: Outcome, environment: Environment, *, same_compiler: bool
) -> tuple[list[Move], list[Move]]:
    """Give the moves that the failure points to, and those that are only worth a try.

    With `same_compiler`, a base brings only other libraries, so the error must have a known cause.
    """
    first = next(iter(findings_of(outcome)), None)
    name = (first and first.id) or ""
    if _NOT_THE_TOOLCHAIN.fullmatch(name) or (
        same_compiler and not name and is_compile_error(outcome)
    ):
        return [], []
    older, newer = _neighbouring_bases(environment)
    if isinstance(outcome, Rejected) or _WANTS_NEWER.fullmatch(name):
        is_old = _year_of(environment.project.source) < _OLD_CODE
        return newer, older if is_old or isinstance(outcome, Rejected) else []
    year = _year_of(environment.project.source)
    toolchain = environment.toolchain
    moves = [*older, *newer] if year < _OLD_CODE else [*newer, *older]
    if name == "warning-as-error":
        moves = older
    if toolchain.get("python", "none") != "none" and year < _OLD_CODE:
        moves.append(_move("python", _OLD_PYTHON, toolchain["python"]))
    if not is_compile_error(outcome):
        return [], moves if reach(outcome) is Reach.CONFIGURE or name else []
    compilers = [compiler for before, compiler in _OLD_COMPILERS.items() if year < before]
    return moves + [_move("compiler", each, toolchain["compiler"]) for each in compilers[:1]], []


def _neighbouring_bases(environment: Environment) -> tuple[list[Move], list[Move]]:
    own = environment.recipe.base
    family = [name for name in catalog.load().values("base") if name.startswith(own.distribution)]
    older = [name for name in family if version_key(name) < version_key(own.name)][-1:]
    newer = [name for name in family if version_key(name) > version_key(own.name)][:1]
    return (
        [_move("base", name, own.name) for name in older],
        [_move("base", name, own.name) for name in newer],
    )


def _move(axis: str, value: str, old: str) -> Move:
    return {"matrix": {axis: value}}, f"The project does not build with {axis} {old}."


def _year_of(source: Path) -> int:
    """Date the code by its last commit, or else by its newest file."""
    stamp = ""
    if repository := Repository.around(source):
        dated = repository.ask("-C", str(source), "log", "-1", "--format=%at", "--", ".")
        stamp = (dated or b"").decode().strip()
    if not stamp.isdigit():
        own = (path for path in source.iterdir() if "envgen" not in path.name and path.is_file())
        stamp = str(int(max((path.stat().st_mtime for path in own), default=0)))
    return datetime.fromtimestamp(int(stamp), UTC).year
