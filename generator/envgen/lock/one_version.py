"""Locks the pip packages so that none is a second copy of what conda or apt installs.

A package's name on PyPI comes from its own metadata, so the packages for Python are downloaded.
"""

import re
import tarfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from envgen import limits
from envgen.errors import DownloadError, Unsolvable
from envgen.fetch import archives, conda, web
from envgen.fetch.store import PackageFile
from envgen.lockfile.model import PlacedPackage
from envgen.lockfile.request import APT, TARGET, package_name
from envgen.model import Recipe
from envgen.repositories.apt import debs
from envgen.repositories.pip.installed import Contents, Installed, contents_of, wheel_has_program
from envgen.util.concurrency import parallel
from envgen.util.text import listing

PipFiles = tuple[list[PackageFile], list[PackageFile]]
"""What pip installs, and the wheels that build it."""

# Every Python comes with these, and a virtual environment is meant to have its own.
_INSTALLERS = ("setuptools", "wheel")


@dataclass(frozen=True, kw_only=True)
class _Given:
    installed: Installed
    root: str
    file: PackageFile
    asked: bool  # the matrix or the project names its package, which did not only come along

    def __str__(self) -> str:
        giver = "apt" if self.root == APT else "conda-forge"
        return f"{self.installed.name} {self.installed.version} ({self.file.name} from {giver})"


class Unfit(Unsolvable):
    """pip needs other versions of some packages that conda's solver was free to choose."""

    specs: Sequence[str] = ()  # for conda, which may then give those
    prefix = ""


class OneVersion:
    def __init__(
        self,
        recipe: Recipe,
        items: Collection[PlacedPackage],
        fetch: Callable[[PackageFile], Path],
        solve: Callable[[Sequence[Installed]], PipFiles],
    ) -> None:
        """`solve` runs pip's solver, for an image that has some packages already."""
        self._recipe, self._fetch, self._solve_with = recipe, fetch, solve
        self._items = sorted(items, key=lambda item: (item[0], item[1].name))
        self._asked = self._asked_for()

    def solve(self, warn: Callable[[str], None]) -> PipFiles:
        given = list(self._distributions())
        try:
            solved = self._solve(given)
        except Unsolvable:
            if all(each.asked for each in given):
                raise
            given = self._that_fit(given, warn)
            solved = self._solve(given)
        if tools := list(self._tools(solved[0])):
            return self._solve([*given, *tools])
        return solved

    def _solve(self, given: Sequence[_Given]) -> PipFiles:
        try:
            return self._solve_with([each.installed for each in given])
        except Unsolvable as error:
            words = set(re.findall(r"\w(?:[\w.-]*\w)?", error.cause))
            if involved := [str(each) for each in given if each.installed.name in words]:
                raise Unsolvable(
                    f"The environment has {listing(involved)}, and pip installs no second copy.",
                    "Ask for versions that agree.",
                    evidence=error.cause,
                ) from None
            raise

    def _that_fit(self, given: Sequence[_Given], warn: Callable[[str], None]) -> list[_Given]:
        """Leave out what only came along with another apt package, and does not do for pip."""
        asked = [each for each in given if each.asked]
        wanted = {file.name: file.version for file in self._solve(asked)[0]}
        kept = [each for each in given if each.asked or each.installed.name not in wanted]
        unfit = []
        for each in given:
            if each not in kept:
                unfit.append(each)
                with suppress(Unsolvable):
                    self._solve([*kept, each])
                    kept.append(unfit.pop())
        if unfit and unfit[0].root != APT:
            raise _unfit(unfit, wanted)
        for each in unfit:
            warn(f"pip's {each.installed.name} {wanted[each.installed.name]} hides {each}.")
        return kept

    def _asked_for(self) -> list[PlacedPackage]:
        """Find the packages that were named, with those that a mere metapackage stands for."""
        names = set()
        for part in self._recipe.parts:
            if part.name not in ("tools", "python", "cmake") or part.named:
                names |= {(APT, package_name(spec, APT)) for spec in part.packages.apt}
                names |= {(part.prefix, package_name(s, part.prefix)) for s in part.packages.conda}
        named = [(root, file) for root, file in self._items if (root, file.name) in names]
        same = {(root, need, file.version) for root, file in named for need in file.needs}
        return named + [(root, f) for root, f in self._items if (root, f.name, f.version) in same]

    def _distributions(self) -> Iterator[_Given]:
        """List what the image's Python can import before pip runs."""
        python = next((part for part in self._recipe.parts if part.name == "python"), None)
        home = python.prefix if python and python.provider == "conda" else APT
        files = [file for root, file in self._items if root == home and _is_for_python(file)]
        for file, contents in zip(files, parallel(self._read, files, web.CONNECTIONS), strict=True):
            asked = (home, file) in self._asked
            for installed in contents.distributions:
                if installed.name != "pip" and (asked or installed.name not in _INSTALLERS):
                    yield _Given(installed=installed, root=home, file=file, asked=asked)

    def _tools(self, wheels: Sequence[PackageFile]) -> Iterator[_Given]:
        """Find the programs that were asked for, and that a wheel of their name would hide."""
        for wheel in wheels:
            for root, file in self._asked:
                version = re.match(r"(?:\d+:)?(\d+(?:\.\d+)*)", file.version)
                if (
                    root == TARGET
                    or not version
                    or not f"{file.name}-".startswith(f"{wheel.name}-")
                ):
                    continue
                has_program = wheel.name in self._read(file).programs
                if has_program and wheel_has_program(self._fetch(wheel), wheel.name):
                    installed = Installed(name=wheel.name, version=version[1])
                    yield _Given(installed=installed, root=root, file=file, asked=True)
                    break

    def _read(self, file: PackageFile) -> Contents:
        try:
            return _contents(self._fetch(file), file.repository == conda.REPOSITORY)
        except (StopIteration, OSError, *conda.UNREADABLE) as error:
            raise DownloadError(f"{file.filename} cannot be read: {error}.") from None


def _unfit(given: Sequence[_Given], wanted: dict[str, str]) -> Unfit:
    error = Unfit(
        f"The pip packages cannot work with {listing(map(str, given))}, and pip installs no "
        "second copy.",
        "Ask conda for a version that fits, or take the packages that need it from pip too.",
    )
    specs = []
    for each in given:
        version = wanted[each.installed.name]
        sign = "<=" if Version(version) < Version(each.installed.version) else ">="
        specs.append(f"{each.file.name}{sign}{version}")
    error.specs, error.prefix = specs, given[0].root
    return error


def _is_for_python(file: PackageFile) -> bool:
    return any(re.match(r"python3?($|[:|])", need) for need in file.needs)


@cache
def _contents(package: Path, is_conda: bool) -> Contents:
    with ExitStack() as stack:
        tar: tarfile.TarFile
        if is_conda:
            tar = conda.open_contents(package, stack)
        else:
            tar = archives.open_tar(
                stack.enter_context(debs.member(package, "data")), limits.DOWNLOAD
            )
        return contents_of(stack.enter_context(tar))
