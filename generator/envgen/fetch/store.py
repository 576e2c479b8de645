"""Every file that a lock names, kept under its SHA-256 and checked before each use."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from envgen import paths
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.access import Access
from envgen.secrets import redact
from envgen.settings import Settings, mirror_variable
from envgen.util.files import sha256_of


class WrongContents(DownloadError):
    """A server sent something other than the file that was asked for."""


@dataclass(frozen=True, kw_only=True)
class PackageFile:
    name: str
    version: str
    repository: str
    path: str  # relative to the repository
    size: int
    sha256: str
    needs: tuple[str, ...] = ()  # package names; `a|b` is either
    needs_first: tuple[str, ...] = ()  # those that must be set up before it is unpacked
    provides: tuple[str, ...] = ()
    date: int = 0  # of the index that listed it, which tells a snapshot service where to look
    url: str = ""  # of a pip package that no index gave: as it was asked for, less credentials
    commit: str = ""  # that a `git+` URL led to
    source: str = ""  # an apt package's Source field: `name` or `name (version)`

    @property
    def filename(self) -> str:
        return PurePosixPath(self.path).name

    def __hash__(self) -> int:
        return hash(self.sha256)


class Store:
    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings = settings
        self.folder = paths.store(settings.home)
        self.scratch = scratch
        self._checked: set[str] = set()

    def access(self, *, trusted: bool = False) -> Access:
        return Access(self.settings, trusted=trusted)

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def temporary(self) -> Path:
        """A free path on the store's file system, which goes when this process does."""
        return self.scratch / os.urandom(8).hex()

    def has(self, sha256: str) -> bool:
        """Whether the file is here and whole. A damaged one is left for `add` to replace."""
        path = self.path(sha256)
        if sha256 not in self._checked and path.exists() and sha256_of(path) == sha256:
            self._checked.add(sha256)
        return sha256 in self._checked

    def add(self, temporary: Path, expected: str | None = None, origin: str = "") -> str:
        """Move a file in, and return its SHA-256."""
        sha256 = sha256_of(temporary)
        if expected not in (None, sha256):
            temporary.unlink()
            raise WrongContents(f"{redact(origin)} has the SHA-256 {sha256}, not {expected}")
        self.path(sha256).parent.mkdir(parents=True, exist_ok=True)
        temporary.chmod(0o644)
        temporary.replace(self.path(sha256))
        self._checked.add(sha256)
        return sha256

    def download(
        self, url: str, sha256: str | None = None, size: int | None = None, *, trusted: bool = False
    ) -> Path:
        if sha256 is None or not self.has(sha256):
            temporary = self.temporary()
            web.download(self.access(trusted=trusted), url, temporary, limit=size)
            sha256 = self.add(temporary, sha256, url)
        return self.path(sha256)

    def fetch(
        self,
        file: PackageFile,
        addresses: Callable[[], Iterable[str]],
        is_trusted: Callable[[str], bool] = lambda url: False,
    ) -> Path:
        """The file's path in the store. Each address is tried in turn if it is not there."""
        if self.has(file.sha256):
            return self.path(file.sha256)
        state = "damaged in" if self.path(file.sha256).exists() else "not in"
        web.require_network(self.settings, f"{file.filename}, which is {state} the store,")
        problems = []
        for url in addresses():
            try:
                return self.download(url, file.sha256, file.size, trusted=is_trusted(url))
            except DownloadError as error:
                problems.append(f"  {error}")
        raise DownloadError(
            f"Could not get {file.filename} from {file.repository}:",
            f"Try again later, move to a version that is there with `envgen lock --update "
            f"{file.name}`, name another mirror in {mirror_variable(file.repository)}, "
            "or load a bundle that holds the file.",
            evidence="\n".join(problems),
        )
