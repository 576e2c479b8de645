"""Fetching apt's signed indexes into a tar of local repositories. apt itself verifies them."""

import io
import posixpath
import re
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urljoin

from debian.deb822 import Release

from envgen import limits
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.addresses import climbs
from envgen.fetch.store import Store, WrongContents
from envgen.model import Repository
from envgen.repositories.apt.mirrors import AptMirrors
from envgen.secrets import redact
from envgen.settings import mirror_variable

ROOT = "/envgen/repositories"


@dataclass(frozen=True, kw_only=True)
class Suite:
    repository: str
    path: str = ""
    name: str
    components: tuple[str, ...]
    optional: bool = False  # a mirror may lack it, and then it is left out
    key: bytes | None = None

    @property
    def folder(self) -> str:
        below = self.name if self.name.endswith("/") else f"dists/{self.name}"
        return posixpath.normpath(f"/{self.path}/{below}".replace("//", "/")).strip("/")


@dataclass(frozen=True, kw_only=True)
class Index:
    suite: Suite
    components: tuple[str, ...]  # those that it has
    files: dict[str, Path]  # by their path below the suite's folder
    date: int

    def source_line(self, architecture: str) -> str:
        suite = self.suite
        signer = f" signed-by={ROOT}/{suite.repository}/key.gpg" if suite.key else ""
        root = f"file:{ROOT}/{suite.repository}/{suite.path}".rstrip("/")
        return f"deb [arch={architecture}{signer}] {root} {suite.name} {' '.join(self.components)}"

    def add_to(self, tar: tarfile.TarFile) -> None:
        root = f"{ROOT}/{self.suite.repository}"
        for name, path in self.files.items():
            tar.add(path, posixpath.join(root, self.suite.folder, name), filter=_owned_by_root)
        if self.suite.key:
            add_text(tar, f"{root}/key.gpg", self.suite.key)


def add_text(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    entry = tarfile.TarInfo(name.lstrip("/"))
    entry.size = len(data)
    tar.addfile(entry, io.BytesIO(data))


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    return entry


def suite_of(repository: Repository, store: Store, mirrors: AptMirrors) -> Suite:
    """A third party's suite, trusted through the one key that has the pinned fingerprint."""
    from pysequoia import Cert

    root = _below(str(mirrors.address(repository.name)), repository.path)
    url = urljoin(f"{root}/", repository.key)
    downloaded = store.temporary()
    web.download_at_most(
        store.access(), store.access().without_borrowed_login(url), downloaded, limits.SIGNING_KEY
    )
    try:
        keys = {key.fingerprint.upper(): key for key in Cert.split_bytes(downloaded.read_bytes())}
    except RuntimeError:
        keys = {}
    wanted = repository.fingerprint.replace(" ", "").upper()
    if wanted not in keys:
        raise DownloadError(
            f"{redact(url)} holds {', '.join(keys) or 'no key'}, not the key {wanted} that the "
            f"repository {repository.name} is pinned to.",
            "If its owners have changed the key, confirm that with them, and give the new "
            "fingerprint under `repositories`.",
        )
    return Suite(
        repository=repository.name,
        path=repository.path,
        name=repository.suite,
        components=repository.components,
        key=bytes(keys[wanted]),
    )


def fetch_index(suite: Suite, architecture: str, store: Store, mirrors: AptMirrors) -> Index | None:
    problems = []
    for root in mirrors.roots(suite.repository):
        url = store.access().without_borrowed_login(_below(root, suite.folder))
        for attempt in range(1, web.ATTEMPTS + 1):
            try:
                signed = _fetch_release(url, store)
            except web.NotFound as error:
                problems.append(str(error))
                break
            try:
                return _fetch_lists(suite, url, signed, architecture, store)
            except (WrongContents, web.NotFound):  # the mirror moved on since it gave the release
                if attempt == web.ATTEMPTS:
                    raise
    if suite.optional:
        return None
    raise DownloadError(
        f"The repository {suite.repository} has no suite {suite.name}: {'; '.join(problems)}.",
        f"Name a mirror that has it in {mirror_variable(suite.repository)}.",
    )


def _below(root: str, path: str) -> str:
    """Like `web.join`, for a path from a matrix, which may have escapes already."""
    return f"{root}/{path.replace('+', '%2B')}".rstrip("/")


def _fetch_release(url: str, store: Store) -> dict[str, Path]:
    def fetch(names: Sequence[str]) -> dict[str, Path]:
        paths = {name: store.temporary() for name in names}
        for name, path in paths.items():
            web.download_at_most(store.access(), f"{url}/{name}", path, limits.APT_RELEASE)
        return paths

    try:
        return fetch(["InRelease"])
    except web.NotFound:
        return fetch(["Release", "Release.gpg"])


def _fetch_lists(
    suite: Suite, url: str, signed: dict[str, Path], architecture: str, store: Store
) -> Index | None:
    release = Release(next(iter(signed.values())).read_text(errors="replace"))
    listed = {entry["name"]: entry for entry in release.get("SHA256", ())}
    files = dict(signed)
    found = []
    for component in suite.components or ("",):
        folder = f"{component}/binary-{architecture}/" if component else ""
        names = [f"{folder}Packages{ending}" for ending in (".xz", ".gz", "")]
        if name := next((name for name in names if name in listed), None):
            sha256, size = listed[name]["sha256"], int(listed[name]["size"])
            if not re.fullmatch("[0-9a-f]{64}", sha256):  # it becomes a path in the store
                raise DownloadError(f"{redact(url)} lists no SHA-256 for {name}.")
            by_hash = release.get("Acquire-By-Hash") == "yes"
            if climbs(name):
                raise DownloadError(f"{component} is not a component of {suite.repository}.")
            try:
                path = f"{folder}by-hash/SHA256/{sha256}" if by_hash else name
                files[name] = store.download(_below(url, path), sha256, size)
            except web.NotFound:
                files[name] = store.download(_below(url, name), sha256, size)
            found.append(component)
    if not found and suite.optional and "Date" in release:  # updates are for some processors only
        return None
    if not found or "Date" not in release:
        raise DownloadError(f"{redact(url)} holds no apt index for {architecture}.")
    date = int(parsedate_to_datetime(release["Date"]).timestamp())
    return Index(suite=suite, components=tuple(filter(None, found)), files=files, date=date)
