"""One environment's downloads: which the lock answers, which are fetched, and which refused."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from envgen.downloads import package_index
from envgen.downloads.files import ChangedContents, ensure_file, fetch_file
from envgen.downloads.git_store import GitRemote, GitStore, objects_of, without_gone
from envgen.downloads.recorder import Recorder
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.lockfile.downloads import OTHER_INDEX, OWN_INDEX, Download
from envgen.model import Finding
from envgen.secrets import without_credentials

MAX_DOWNLOADS = 5000

# What git and pip say when a list that holds only what is locked lacks what they look for.
_NOT_LISTED = re.compile(
    r".*(invalid reference|did not match any file|Remote branch \S+ not found|is not a tree"
    r"|(?i:couldn't) find remote ref|unknown revision|unable to read tree|Failed to checkout tag"
    r"|not a valid (object|commit)|Could not parse object|No matching distribution found"
    r"|ResolutionImpossible|No solution found when resolving).*"
)


class NotLocked(FetchError):
    """The lock lacks a download, and nothing new may be fetched."""


class DownloadSession:
    def __init__(self, recorder: Recorder, user: str, mask: Callable[[str], str]) -> None:
        self._recorder, self._user, self._mask = recorder, user, mask
        self.store, self.settings = recorder.store, recorder.store.settings
        self.has_recorded = recorder.has_recorded(user)
        self.sealed = self.settings.offline or (recorder.locked and self.has_recorded)
        self.step_may_fetch = True  # by project.network
        self.lists_everything = False  # and not only the refs and packages that are locked
        self.used: dict[str, Download] = {}
        self.problems: dict[str, Finding] = {}
        self.refused: set[str] = set()  # not locked, or changed: no such run may be cached
        self.is_stale = False  # a refusal fails the step, whatever the project makes of it
        self._narrowed: set[str] = set()
        self._advertised: dict[str, Download] = {}
        self._guard = threading.RLock()

    @property
    def may_fetch(self) -> bool:
        return self.step_may_fetch and not self.sealed

    @property
    def has_packages(self) -> bool:
        return any(url.startswith((OWN_INDEX, OTHER_INDEX)) for url in self._recorder.downloads)

    def downloads(self) -> list[Download]:
        """List what was used. Of a repository that was only listed, that is all of its refs."""
        with self._guard:
            return list({**self._advertised, **self.used}.values())

    def adopt(self, downloads: Iterable[Download]) -> None:
        """Count what a cached step or result had downloaded."""
        for download in downloads:
            self._use(download)

    def file(self, url: str, headers: Mapping[str, str]) -> tuple[Path, str]:
        """Give a file in the store, and its content type."""
        with self._attempt(url) as (key, locked):
            if locked:
                restore = partial(ensure_file, self.store, locked, url, headers)
                found, path = locked, self._recorder.once(key, restore)
            else:
                fetched = self._recorder.once(key, lambda: fetch_file(self.store, url, headers))
                found, path = replace(fetched, url=key), self.store.path(fetched.sha256)
            self._use(found)
            return path, found.content_type

    def package_files(self, page: str) -> list[tuple[str, str]]:
        """List a project's files on an index, each with its link's attributes."""
        with self._attempt(page) as (key, locked):
            if locked and not (self.lists_everything and self.may_fetch):
                held = self._recorder.downloads.values()
                files = [each for each in held if each.url.startswith(key) and each.sha256]
                own = [each for each in files if self._user in each.users]
                self._narrowed.add(key)
                listed = [(each.url.removeprefix(key), "") for each in own or files]
            else:
                live = self._recorder.once(key, lambda: package_index.published(self.store, page))
                listed = [(name, attributes) for name, (_, attributes) in live.items()]
            self._use(Download(url=key))
            return listed

    def repository(self, url: str, authorization: str) -> Download:
        """Give a repository's refs. A locked one is never moved."""
        remote = GitRemote(self.settings, url, authorization)
        with self._attempt(url) as (key, locked):
            found = Download(url=key)
            if locked:
                found = self._recorder.once(key, lambda: self._restore_repository(locked, remote))
                self._narrowed.add(key)
            if not locked or (self.lists_everything and self.may_fetch):
                head, live = self._recorder.once((key, "refs"), remote.list_refs)
                found = replace(found, head=found.head or head, refs=_overlaid(found.refs, live))
            self._advertised[key] = found
            return found

    def repository_with(
        self, url: str, authorization: str, wants: set[str], *, shallow: bool
    ) -> GitStore:
        """Give a repository that holds the objects that a client wants, and note their refs."""
        listed = self._advertised.get(self._key(url)) or self.repository(url, authorization)
        with self._attempt(url) as (key, locked):
            used = Download(url=key, head=listed.head, shallow=shallow)
            source = locked if locked and (shallow or not locked.shallow) else used
            store = GitStore(self.settings.home, source)
            if not self.may_fetch and not (source is locked and wants <= objects_of(source)):
                held = objects_of(listed) if source is locked else set()
                if lacking := wants - held - (store.history(held) if held else set()):
                    raise self._not_locked(f"the commit {min(lacking)}, or its history")
            if gone := store.ensure(wants, GitRemote(self.settings, url, authorization)):
                raise FetchError(f"the server has no commit {min(gone)}", 404)
            reached = wants | (_peeled(listed.refs, wants) if shallow else store.history(wants))
            refs = _refs_among(listed.refs, reached)
            store.ensure(set(refs.values()), GitRemote(self.settings, url, authorization))
            self._use(replace(used, refs=refs, commits=tuple(sorted(wants - set(refs.values())))))
            return store

    def allow_unrecorded(self, method: str, url: str) -> None:
        """Let a request that is no download through, if the step may fetch."""
        key = self._key(url)
        if not self.may_fetch:
            cause = f"The project sent {method} to {key}. Only downloads can be replayed."
            self.problems[key] = Finding(cause=cause, evidence="", fix="Leave that request out.")
            raise FetchError(cause, 403)

    def lacks_listed(self, output: str) -> bool:
        """Whether a step failed for want of a ref or a package that the lock kept from it."""
        found = _NOT_LISTED.search(output)
        if not found or not self._narrowed:
            return False
        if not self.may_fetch:
            named = {url for url in self._narrowed if Download(url=url).name in output}
            for url in named or self._narrowed:
                error = self._not_locked("the version that is now asked for")
                self._note(url, error, evidence=found[0].strip())
        return self.may_fetch and not self.lists_everything

    def _key(self, url: str) -> str:
        return self._mask(without_credentials(url)).replace(" ", "%20")

    @contextmanager
    def _attempt(self, url: str) -> Iterator[tuple[str, Download | None]]:
        """Look a URL up in the lock. Whatever goes wrong in the block becomes a finding."""
        key = self._key(url)
        locked = self._recorder.downloads.get(key)
        try:
            if locked and locked.status and not self.may_fetch:
                raise FetchError("it also failed when the lock was recorded", locked.status)
            if not locked and not self.may_fetch:
                raise self._not_locked("it")
            if key not in self.used and len(self.used) >= MAX_DOWNLOADS:
                raise FetchError(f"it is past the limit of {MAX_DOWNLOADS:,} downloads", 413)
            yield key, locked if locked and not locked.status else None
        except DownloadError as error:
            failure = error if isinstance(error, FetchError) else FetchError(str(error))
            self._note(key, failure, was_locked=bool(locked and not locked.status))
            raise failure from None
        if key not in self.refused:
            self.problems.pop(key, None)

    def _not_locked(self, what: str) -> NotLocked:
        if not self.step_may_fetch:
            return NotLocked(f"the lock lacks {what}, and project.network allows nothing new", 403)
        flag = "--offline" if self.settings.offline else "--locked"
        return NotLocked(f"the lock lacks {what}, and {flag} allows nothing new", 403)

    def _note(
        self, key: str, error: FetchError, *, was_locked: bool = False, evidence: str = ""
    ) -> None:
        fix = "Check the URL and the host's network, or name a mirror in ENVGEN_REWRITE=FROM=TO."
        if isinstance(error, NotLocked):
            fix = "Run `envgen test` with a network and without --locked, and commit the lock."
            if not self.step_may_fetch:
                fix = "Allow the step in project.network for one `envgen test`, which records it."
            self.is_stale |= self.has_recorded and self.step_may_fetch
        elif isinstance(error, ChangedContents):
            fix = f"If the change is right, accept it with `envgen lock --update {key}`."
        elif was_locked:
            fix += " A bundle holds it too."
        else:
            self._use(Download(url=key, status=error.status))
        if was_locked or isinstance(error, NotLocked):
            self.refused.add(key)
            self.is_stale |= was_locked and not isinstance(error, NotLocked)
        cause = f"The step wants the network to download {key}, and that failed: {error}"
        self.problems[key] = Finding(
            id="download", cause=self._mask(cause.rstrip(".") + "."), evidence=evidence, fix=fix
        )

    def _use(self, download: Download) -> None:
        with self._guard:
            earlier = self.used.get(download.url)
            download = replace(download, users=())
            self.used[download.url] = earlier.merged(download) if earlier else download

    def _restore_repository(self, locked: Download, remote: GitRemote) -> Download:
        """A branch that has since been deleted must not stop a clone that needs only a tag."""
        gone = GitStore(self.settings.home, locked).ensure(objects_of(locked), remote)
        return replace(locked, users=(), refs=without_gone(locked.refs, gone))


def _overlaid(locked: Mapping[str, str], live: Mapping[str, str]) -> dict[str, str]:
    """Add new refs to the locked ones. Where a branch has moved, its new commits get a name."""
    refs = dict(locked)
    for name, object_id in live.items():
        if name.removesuffix("^{}") not in locked:
            refs[name] = object_id
        elif name.startswith("refs/heads/") and object_id != locked[name]:
            refs[f"refs/heads/envgen/{object_id[:12]}"] = object_id
    return refs


def _peeled(refs: Mapping[str, str], objects: set[str]) -> set[str]:
    """Give the commits of those objects that are tags."""
    return {refs.get(f"{name}^{{}}", each) for name, each in refs.items() if each in objects}


def _refs_among(refs: Mapping[str, str], commits: set[str]) -> dict[str, str]:
    """Keep the refs that lead to one of some commits."""
    return {
        name: object_id
        for name, object_id in refs.items()
        if refs.get(name.removesuffix("^{}") + "^{}", object_id) in commits
    }
