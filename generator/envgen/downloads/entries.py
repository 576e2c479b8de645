"""Finding a URL's entry in the lock, where its secrets are masked.

Nothing in the lock is derived from a secret, so URLs that differ only in one look alike there.
Their entries are told apart by `#POSITION-FINGERPRINT`: the order in which an environment asks for
them, and a hash of what they hold. A URL is matched to one of them by what it gave before on this
machine, or else by what it gives now, or else by its position.
"""

import fnmatch
import glob
import hmac
import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from envgen import paths
from envgen.downloads.headers import value_of
from envgen.downloads.recorder import Recorder
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.fetch.access import Refused
from envgen.lockfile.downloads import GIT, OTHER_INDEX, OWN_INDEX, Download, without_prefix
from envgen.secrets import MASK, SECRET_PARAMETER, without_credentials
from envgen.util.files import digest, write_text
from envgen.util.locks import file_lock

_SCHEME = re.compile(r"(git\+|pypi\+)?(\w+://)?")
_ESCAPES = str.maketrans({"'": "%27", '"': "%22", "<": "%3C", ">": "%3E"})  # they end a URL in text
_MAY_SELECT = re.compile(r"(?i)key$|^code$")  # as in an object store's `?key=FILE`


@dataclass(frozen=True, kw_only=True)
class Entry:
    url: str  # as the step asked for it
    key: str  # masked
    position: int = 0  # among the URLs with that key, from 1; 0 if nothing tells them apart
    locked: Download | None = None
    is_guess: bool = False  # only its position says that it is this one

    @property
    def label(self) -> str:
        return self.key if self.position < 2 else f"{self.key}#{self.position}"


class Entries:
    """One environment's view of the lock's downloads."""

    def __init__(self, recorder: Recorder, user: str, mask: Callable[[str], str]) -> None:
        self._recorder, self._user, self._mask = recorder, user, mask
        self._seen = _SeenUrls(recorder.store.settings.home)
        self._positions: dict[str, dict[str, int]] = defaultdict(dict)
        self._guard = threading.Lock()

    def key_of(self, url: str) -> str:
        """Mask a URL. A package's name and file are its index's words, and pip needs them whole."""
        url = _plain(url)
        if prefix := url.removesuffix(without_prefix(url)):
            return prefix + self._masked(without_prefix(url))
        if url.startswith(OWN_INDEX):
            return url
        if url.startswith(OTHER_INDEX):
            index, project, filename = url.rsplit("/", 2)
            return f"{self._masked(index)}/{project}/{filename}"
        return self._masked(url)

    def held(self, url: str) -> Download | None:
        """Give any entry that a URL may have, without counting it as asked for."""
        key = self.key_of(url)
        return self._recorder.downloads.get(key) or next(iter(self._by_key.get(key, ())), None)

    def find(self, url: str, probe: Callable[[], Download] | None, *, may_fetch: bool) -> Entry:
        """Look a URL up. `probe` gives what its server has now, and is None for an index's page."""
        key, downloads = self.key_of(url), self._recorder.downloads
        entry = Entry(url=url, key=key)
        if key == _plain(url):
            return replace(entry, locked=downloads.get(key) or self._masked_failure(key))
        if probe:
            entry = replace(entry, position=self._position(key, _plain(url)))
        alike = self._by_key.get(key, [])
        for download in alike:  # an older lock may have the secret itself
            if _base(download) != key and _matches(download.url, _plain(url)):
                return replace(entry, locked=download)
        alike = [each for each in alike if _base(each) == key]
        if not probe or not alike:
            return replace(entry, locked=downloads.get(key) or self._masked_failure(key))
        alike.sort(key=lambda d: (_position(d) != entry.position, self._user not in d.users))
        return self._tell_apart(entry, alike, probe, may_fetch=may_fetch)

    def name_of(self, entry: Entry, download: Download) -> str:
        """Give the name under which the lock is to hold what a URL gave."""
        locked, recorder = entry.locked, self._recorder
        if download.status:
            suffix = f"#{entry.position}-{download.status}" if entry.position else ""
            return self._masked(entry.key) + suffix
        if locked and not locked.status:
            is_own = self._user in locked.users or _position(locked) == max(entry.position, 1)
            is_read_only = recorder.locked or recorder.store.settings.offline
            if is_read_only or (is_own and _base(locked) == entry.key):
                return locked.url
        if not entry.position:
            return entry.key
        fingerprint = _content_id(download)
        if entry.position == 1 and download.sha256 and recorder.claim(entry.key, download.sha256):
            name = entry.key
        else:
            name = f"{entry.key}#{entry.position}-{fingerprint}"
        if not entry.is_guess:
            self._seen.remember(entry.url, fingerprint)
        return name

    def count(self, downloads: Iterable[Download]) -> None:
        """Take the positions of the URLs that a cached step asked for."""
        for download in sorted(downloads, key=_position):
            self._position(_base(download), download.url)

    def _tell_apart(
        self,
        entry: Entry,
        alike: Sequence[Download],
        probe: Callable[[], Download],
        *,
        may_fetch: bool,
    ) -> Entry:
        seen = self._seen.fingerprint_of(entry.url)
        held = [each for each in alike if not each.status]
        if known := [each for each in held if _fingerprint(each) == seen]:
            return replace(entry, locked=known[0])
        in_order = alike[0] if _position(alike[0]) == entry.position else None
        # With one file in the lock and only a credential masked, this is that file, signed anew.
        is_signed = len(alike) == 1 and _hides_only_credentials(entry.key)
        guess = replace(entry, locked=in_order, is_guess=bool(in_order) and not is_signed)
        if not held or (not may_fetch and (is_signed or entry.key.startswith(GIT))):
            return guess
        try:
            live = probe()
        except (DownloadError, Refused) as error:
            is_absent = isinstance(error, FetchError) and error.status in (404, 410)
            is_another = is_absent and not is_signed and in_order and not in_order.status
            return entry if is_another else guess
        for download in held:
            is_same_file = not download.refs and _content_id(download) == _content_id(live)
            if is_same_file or (download.refs and download.refs.items() <= live.refs.items()):
                self._seen.remember(entry.url, _fingerprint(download))
                return replace(entry, locked=download)
        return guess if in_order and in_order.status else entry

    def _masked(self, url: str) -> str:
        """A variable may hold a whole URL. Its scheme stays, and says what the entry is."""
        escaped = url.translate(_ESCAPES)
        masked = self._mask(url).translate(_ESCAPES)
        scheme = _SCHEME.match(url)
        if scheme and not masked.startswith(scheme[0]):
            masked = scheme[0] + masked.removeprefix(GIT).removeprefix(OTHER_INDEX)
        masked = self._mask(masked) if "?" in masked else masked
        if masked.startswith(f"{GIT}{MASK}"):  # git@host:path
            masked = f"{GIT}ssh://{masked.removeprefix(GIT)}"
        return url if masked == escaped else masked

    def _masked_failure(self, key: str) -> Download | None:
        """No index has confirmed the name of a package that failed, so that is masked too."""
        found = self._recorder.downloads.get(self._masked(key))
        return found if found and found.status else None

    def _position(self, key: str, url: str) -> int:
        with self._guard:
            positions = self._positions[key]
            return positions.setdefault(url, len(positions) + 1)

    @cached_property
    def _by_key(self) -> dict[str, list[Download]]:
        found = defaultdict(list)
        for download in self._recorder.downloads.values():
            found[self.key_of(_base(download))].append(download)
        return dict(found)


class _SeenUrls:
    """What each masked URL gave, filed under a hash whose key stays on this machine."""

    def __init__(self, home: Path) -> None:
        self._home, self._directory = home, paths.indexes(home) / "masked-urls"

    def fingerprint_of(self, url: str) -> str | None:
        path = self._path(url)
        return path.read_text() if path.exists() else None

    def remember(self, url: str, fingerprint: str) -> None:
        write_text(self._path(url), fingerprint)

    def _path(self, url: str) -> Path:
        return self._directory / hmac.digest(self._key, os.fsencode(_plain(url)), "sha256").hex()

    @cached_property
    def _key(self) -> bytes:
        path = self._directory / "key"
        with file_lock(paths.mutex(self._home, "masked-urls")):
            if not path.exists():
                self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.write_bytes(os.urandom(32))
            return path.read_bytes()


def _plain(url: str) -> str:
    return without_credentials(url).replace(" ", "%20").replace("#", "%23")


def _base(download: Download) -> str:
    return download.url.partition("#")[0]


def _position(download: Download) -> int:
    found = re.search(r"#([0-9]{1,9})-", download.url)
    return int(found[1]) if found else 1


def _fingerprint(download: Download) -> str:
    return download.sha256[:12] or download.url.partition("#")[2].partition("-")[2]


def _content_id(download: Download) -> str:
    """Hash what an entry holds. A redirect or a HEAD has only its headers to show for that."""
    if download.sha256 or not download.headers:
        return download.sha256[:12] or digest(sorted(download.refs.items()))[:12]
    place = re.sub(r".envgen=\w+$", "", value_of(download.headers, "Location"))
    return digest(place, value_of(download.headers, "ETag"))[:12]


def _matches(masked: str, url: str) -> bool:
    pattern = "*".join(glob.escape(part) for part in masked.split(MASK))
    return fnmatch.fnmatchcase(url, pattern)


def _hides_only_credentials(key: str) -> bool:
    path, _, query = key.partition("?")
    names = [pair.partition("=")[0] for pair in query.split("&") if MASK in pair]
    return MASK not in path and all(
        SECRET_PARAMETER.search(name) and not _MAY_SELECT.fullmatch(name) for name in names
    )
