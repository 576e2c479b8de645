"""Where each repository is today. A lock names repositories, and never their addresses."""

import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache

from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.store import PackageFile
from envgen.model import Base
from envgen.settings import Settings, mirror_variable
from envgen.util.concurrency import run_program

# Where files and whole releases go when the mirrors drop them. Each is a repository like any
# other: a mirror setting moves it, and `none` switches it off.
_FALLBACKS = {
    "debian-snapshot": "https://snapshot.debian.org/archive/debian",
    "debian-security-snapshot": "https://snapshot.debian.org/archive/debian-security",
    "debian-archive": "https://archive.debian.org/debian",
    "debian-security-archive": "https://archive.debian.org/debian-security",
    "ubuntu-snapshot": "https://snapshot.ubuntu.com/ubuntu",
    "ubuntu-archive": "https://old-releases.ubuntu.com/ubuntu",
    "ubuntu-ports-archive": "https://old-releases.ubuntu.com/ubuntu",
}
# The last day of a release whose indexes were signed again after its files had left the mirrors.
_LAST_DAYS = {"debian:11": int(datetime(2026, 8, 31, tzinfo=UTC).timestamp())}
_DAY = 24 * 60 * 60


def suites_of(base: Base, platform: str) -> dict[str, str]:
    """A distribution's suites, each with the name of its repository."""
    main = base.distribution
    if main == "ubuntu" and platform != "linux/amd64":
        main = "ubuntu-ports"
    security = "debian-security" if main == "debian" else main
    return {
        base.codename: main,
        f"{base.codename}-updates": main,
        f"{base.codename}-security": security,
    }


def host_mirror(base: Base) -> str | None:
    """Ask this machine's apt for its mirror of a base's distribution, if it has one."""
    if not shutil.which("apt-get"):
        return None
    label = f"Label: {base.distribution.title()}"
    listed = run_program(["apt-get", "indextargets", "--format", "$(REPO_URI)", label]).stdout
    return next((url.rstrip("/") for url in listed.split() if url.startswith("http")), None)


class AptMirrors:
    """The user's settings, then the addresses in a recipe, then the base image's own sources."""

    def __init__(
        self,
        settings: Settings,
        given: Mapping[str, str],
        of_base: Callable[[], Mapping[str, str]],
        base_name: str = "",
    ) -> None:
        self._last_day = _LAST_DAYS.get(base_name)
        self._settings = settings
        self._given = given
        self._of_base = cache(of_base)

    def address(self, repository: str) -> str | None:
        url = (
            self._settings.mirror(repository)
            or self._given.get(repository)
            or self._fallback(repository)
            or (None if _is_fallback(repository) else self._of_base().get(repository))
        )
        return None if url in (None, "none") else str(url).rstrip("/")

    def _fallback(self, repository: str) -> str | None:
        if repository == "ubuntu-ports-snapshot":  # one service holds every architecture
            return self.address("ubuntu-snapshot")
        return _FALLBACKS.get(repository)

    def roots(self, repository: str) -> list[str]:
        """The mirror, and then the archive of retired releases."""
        return list(filter(None, map(self.address, (repository, f"{repository}-archive"))))

    def addresses_of(self, file: PackageFile) -> Iterator[str]:
        mirror = self.address(file.repository)
        if mirror is None:
            raise DownloadError(
                f"{file.filename} comes from {file.repository}, whose address is not known.",
                f"Set {mirror_variable(file.repository)}.",
            )
        yield web.join(mirror, file.path)
        if file.date and (snapshot := self.address(f"{file.repository}-snapshot")):
            for date in self._snapshot_dates(file):
                stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(date))
                yield web.join(f"{snapshot}/{stamp}", file.path)
        if archive := self.address(f"{file.repository}-archive"):
            yield web.join(archive, file.path)

    def _snapshot_dates(self, file: PackageFile) -> list[int]:
        days = [file.date]
        if self._last_day and file.date > self._last_day and file.repository not in self._given:
            days.insert(0, self._last_day)
        # A snapshot is taken some hours after the index that it holds.
        return [date for day in days for date in (day + _DAY, day)]


def _is_fallback(repository: str) -> bool:
    return repository.endswith(("-snapshot", "-archive"))
