"""Choosing among the files that an index lists for one project. Pure."""

from collections.abc import Collection, Iterable, Sequence

from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version
from pypi_simple import DistributionPackage

from envgen.repositories.pip.target import Target


def version_of(package: DistributionPackage) -> Version:
    try:
        return Version(package.version or "")
    except InvalidVersion:
        return Version("0.dev0")


class Releases:
    """`locked` holds the names of the files that the lock has already."""

    def __init__(
        self, packages: Iterable[DistributionPackage], target: Target, locked: Collection[str]
    ) -> None:
        self._locked = locked
        self._all = list(packages)
        self._supported = [each for each in self._all if target.supports(each.requires_python)]
        self._wheels = [
            (rank, each)
            for each in self._all
            if each.package_type == "wheel" and (rank := target.rank(each.filename)) is not None
        ]

    def wheels(self, version: Version) -> list[DistributionPackage]:
        """List a version's wheels that fit, the best first. One that is locked stays the best."""

        def merit(entry: tuple[int, DistributionPackage]) -> tuple[object, ...]:
            rank, package = entry
            is_locked = package.filename in self._locked
            build_tag = parse_wheel_filename(package.filename)[2]
            return is_locked or not package.is_yanked, -rank, is_locked, build_tag

        own = [entry for entry in self._wheels if version_of(entry[1]) == version]
        own.sort(key=lambda entry: entry[1].filename)
        return [package for _, package in sorted(own, key=merit, reverse=True)]

    def sdists(self, bounds: Sequence[SpecifierSet]) -> list[DistributionPackage]:
        """List the source distributions, the best for these bounds first."""

        def merit(package: DistributionPackage) -> tuple[object, ...]:
            version = version_of(package)
            return (
                sum(version in bound for bound in bounds),
                package.filename in self._locked,
                not package.is_yanked,
                not version.is_prerelease,
                version,
                package.filename,
            )

        sdists = [each for each in self._supported if each.package_type == "sdist"]
        return sorted(sdists, key=merit, reverse=True)

    def with_unfit_wheels(self) -> set[Version]:
        """Find the versions that have wheels, and none that fits."""
        wheels = (each for each in self._all if each.package_type == "wheel")
        return set(map(version_of, wheels)) - {version_of(each) for _, each in self._wheels}

    def passed_over(self, chosen: Version, allowed: SpecifierSet) -> Version | None:
        """Find the newest release, if only its lack of a wheel kept it from being chosen."""
        usable = {version_of(each) for each in self._supported if not each.is_yanked}
        newer = {v for v in usable if v > chosen and not v.is_prerelease and v in allowed}
        with_wheel = {version_of(each) for _, each in self._wheels if not each.is_yanked}
        return None if newer & with_wheel else max(newer, default=None)
