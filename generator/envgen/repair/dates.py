"""Moves to the pip and conda packages that were current when the code was last changed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from envgen import catalog
from envgen.catalog import for_pip
from envgen.errors import DownloadError
from envgen.fetch import conda, url_variables
from envgen.fetch.store import Store
from envgen.lockfile import format as lock_format
from envgen.lockfile.request import LockRequest
from envgen.model import Environment
from envgen.repair.outcomes import Outcome, findings_of, is_compile_error, ran_tests
from envgen.repair.trials import State
from envgen.repositories.pip.indexes import Indexes
from envgen.util.git_repository import Repository
from envgen.util.patterns import matches, version_key

_OLDEST_PYTHON = 7
_NUMPY_2 = date(2024, 6, 16)
_RECENT = timedelta(days=60)
_YEAR = timedelta(days=365)
_PLAIN_NAME = re.compile(r"[\w.-]+")
# As in `from 'name'`, `module 'name.part'` and a traceback's paths.
_PACKAGE_IN_ERROR = re.compile(r"(?:'|site-packages/)(\w+)")


def date_of(source: Path) -> date:
    """Date the code by its last commit, or else by its newest file."""
    stamp = ""
    if repository := Repository.around(source):
        dated = repository.ask("-C", str(source), "log", "-1", "--format=%at", "--", ".")
        stamp = (dated or b"").decode().strip()
    if not stamp.isdigit():
        own = (path for path in source.iterdir() if "envgen" not in path.name and path.is_file())
        stamp = str(int(max((path.stat().st_mtime for path in own), default=0)))
    return datetime.fromtimestamp(int(stamp), UTC).date()


def moves(state: State, index: int, store: Store) -> Iterator[tuple[dict[str, Any], str]]:
    environment, outcome = state.matrix.environments[index], state.outcomes[index]
    changed, packages = date_of(environment.project.source), environment.recipe.packages
    if date.today() - changed < _RECENT or _lacks_a_package(outcome):
        return
    reason = f"The code is from {changed}, and fails with later releases."
    if is_compile_error(outcome):
        # A last commit often only mends something, and takes up no new release.
        for day in (changed, changed - _YEAR):
            if bounds := _conda_bounds(environment, store, day):
                yield {"packages": {"conda": bounds}}, reason
    if packages.pip:
        yield from _pip_moves(state, index, store, changed, reason)


def _conda_bounds(environment: Environment, store: Store, day: date) -> list[str]:
    """Give an upper bound for each package under `packages.conda` that has no version."""
    channel, subdir = conda.Channel(store), conda.SUBDIRS[environment.recipe.platform]
    lists = [part.packages.conda for part in environment.recipe.parts if part.name == "packages"]
    bounds = []
    with suppress(DownloadError):
        for name in filter(_PLAIN_NAME.fullmatch, chain(*lists)):
            then = channel.version_on(day, name, subdir)
            if then and then != channel.version_on(date.max, name, subdir):
                bounds.append(f"{name}<={then}")
    return bounds


def _pip_moves(
    state: State, index: int, store: Store, changed: date, reason: str
) -> Iterator[tuple[dict[str, Any], str]]:
    """Hold back every package, or else only those that the error names.

    Their wheels are for the Pythons of that time, so one of those goes first.
    """
    environment = state.matrix.environments[index]
    day, cuda = _with_pytorch_of(changed, environment)
    python = _python_of(day, environment)
    choices: list[tuple[dict[str, Any], dict[str, str]]] = [({"pip_before": day.isoformat()}, cuda)]
    if bounds := _bounds(state, index, store, day):
        choices.append(({"pip": bounds}, cuda if "torch" in map(for_pip.name_in, bounds) else {}))
    for packages, axes in choices:
        if python:
            yield {"packages": packages, "matrix": {"python": python, **axes}}, reason
        yield {"packages": packages, "matrix": axes}, reason
    # It changed the results of mixed arithmetic, and much code from after it has not caught up.
    may_be_numpy = day > _NUMPY_2 and ran_tests(state.outcomes[index])
    if may_be_numpy and version_key(_locked(state, index).get("numpy", "")) >= (2,):
        yield {"packages": {"pip": ["numpy<2"]}}, "Its tests fail with NumPy 2."


def _lacks_a_package(outcome: Outcome) -> bool:
    """Tell whether a whole package is absent that is not known. No other release would bring it."""
    for finding in findings_of(outcome)[:1]:
        if finding.id == "missing-module" and not finding.remedy:
            return re.search(r"No module named '\w+'", finding.evidence) is not None
    return False


def _with_pytorch_of(day: date, environment: Environment) -> tuple[date, dict[str, str]]:
    """Give the nearest day that has a PyTorch, and the CUDA that goes with that one."""
    versions = {part.name: part.version for part in environment.recipe.parts}
    if "pytorch" not in versions:
        return day, {}
    known = catalog.load()
    releases = known.dated_releases("pytorch")
    day = max(day, date.fromisoformat(releases[0][0]) + _RECENT)  # by when it had its first fixes
    major = [cuda for released, cuda in releases if released <= day.isoformat()][-1]
    if major == releases[-1][1] or matches(major, versions.get("cuda", major)):
        return day, {}
    return day, {"cuda": [each for each in known.values("cuda") if matches(major, each)][-1]}


def _python_of(day: date, environment: Environment) -> str | None:
    """Give the Python of a date, if the environment's is newer."""
    minor = max(day.year - 2012, _OLDEST_PYTHON)  # 3.N came in the autumn of the year 2011 + N
    versions = {part.name: part.version for part in environment.recipe.parts}
    return f"3.{minor}" if version_key(versions.get("python", "")) > (3, minor) else None


def _bounds(state: State, index: int, store: Store, day: date) -> list[str]:
    """Give an upper bound for each locked package that the error names, and that is newer."""
    evidence = " ".join(each.evidence for each in findings_of(state.outcomes[index])[:1])
    named = set(map(canonicalize_name, _PACKAGE_IN_ERROR.findall(evidence)))
    if not named or not (locked := _locked(state, index)):
        return []
    recipe = state.matrix.environments[index].recipe
    indexes = Indexes(store, url_variables.filled(recipe.packages, store.access()).pip_indexes)
    bounds = []
    for name in sorted(named & locked.keys()):
        then = max(_releases_by(day, name, indexes), default=None)
        if then and then < Version(locked[name]):
            bounds.append(f"{name}<={then}")
    return bounds


def _locked(state: State, index: int) -> dict[str, str]:
    """Give the version of each package that an environment has from an index."""
    if state.lock is None:
        return {}
    entries = lock_format.loads(state.lock, state.matrix.lock_path).entries
    entry = entries.get(LockRequest.of(state.matrix.environments[index].recipe).key)
    return {file.name: file.version for file in entry.pip if not file.url} if entry else {}


def _releases_by(day: date, name: str, indexes: Indexes) -> Iterator[Version]:
    try:
        files = indexes.published(name)
    except DownloadError:
        return
    for file in files:
        if file.upload_time and file.upload_time.date() <= day and not file.is_yanked:
            try:
                version = Version(file.version or "")
            except InvalidVersion:
                continue
            if not version.is_prerelease:
                yield version
