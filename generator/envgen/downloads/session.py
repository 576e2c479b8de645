"""One environment's downloads: which the lock answers, which are fetched, and which refused."""

import re
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import requests

from envgen.consent import Grant
from envgen.downloads import package_index, upstream
from envgen.downloads.entries import Entries, Entry
from envgen.downloads.files import ChangedContents, ensure_file, fetch_file
from envgen.downloads.git_store import GitRemote, GitStore, objects_of, without_gone
from envgen.downloads.recorder import Recorder
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.fetch.access import Access, Refused
from envgen.lockfile.downloads import OTHER_INDEX, OWN_INDEX, Download
from envgen.model import Finding

MAX_DOWNLOADS = 5000
_NOT_ALLOWED = (401, 403)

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
        # A client may be refused and then send a login of its own, so `note_refusals` waits.
        self._access = Access(self.settings, notes_refusals=False)
        self._entries = Entries(recorder, user, mask)
        self.has_recorded = recorder.has_recorded(user)
        self.sealed = self.settings.offline or (recorder.locked and self.has_recorded)
        self.step_may_fetch = True  # by project.network
        self.lists_everything = False  # and not only the refs and packages that are locked
        self.used: dict[str, Download] = {}
        self.problems: dict[str, Finding] = {}
        self.refused: set[str] = set()  # not locked, changed or not allowed: no caching then
        self._stale: set[str] = set()
        self._narrowed: set[str] = set()
        self._advertised: dict[str, Download] = {}
        self._repositories: dict[str, tuple[Entry, Download]] = {}  # by the URL that is asked for
        self._failures: dict[str, str] = {}  # the name of each in `used`, by its label
        self._lacking: dict[str, Collection[Grant]] = {}  # by label
        self._guard = threading.RLock()

    @property
    def may_fetch(self) -> bool:
        return self.step_may_fetch and not self.sealed

    @property
    def is_stale(self) -> bool:
        """Whether a refusal fails the step, whatever the project makes of it."""
        return not self._stale.isdisjoint(self.refused)

    @property
    def has_packages(self) -> bool:
        return any(url.startswith((OWN_INDEX, OTHER_INDEX)) for url in self._recorder.downloads)

    def downloads(self) -> list[Download]:
        """List what was used. Of a repository that was only listed, that is all of its refs."""
        with self._guard:
            return list({**self._advertised, **self.used}.values())

    def adopt(self, downloads: Collection[Download]) -> None:
        """Count what a cached step or result had downloaded."""
        self._entries.count(downloads)
        for download in downloads:
            self._use(download)

    def note_refusals(self) -> None:
        """Have `envgen allow` grant what the steps' downloads lacked."""
        with self._guard:
            self._access.note({grant for grants in self._lacking.values() for grant in grants})

    def file(self, url: str, headers: Mapping[str, str]) -> tuple[Path, str]:
        """Give a file in the store, and its content type."""
        once = self._recorder.once
        fetch = partial(once, url, partial(fetch_file, self.store, self._access, url, headers))
        entry = self._entries.find(url, fetch, may_fetch=self.may_fetch)
        with self._attempt(entry) as locked:
            if locked:
                restore = partial(ensure_file, self.store, self._access, locked, url, headers)
                once((locked.url, "restored"), restore)
            found = locked or fetch()
            self._use(replace(found, url=self._entries.name_of(entry, found)))
            return self.store.path(found.sha256), found.content_type

    def package_files(self, page: str) -> list[tuple[str, str]]:
        """List a project's files on an index, each with its link's attributes."""
        entry = self._entries.find(page, None, may_fetch=self.may_fetch)
        with self._attempt(entry) as locked:
            if locked and not (self.lists_everything and self.may_fetch):
                held = self._recorder.downloads.values()
                files = [each for each in held if each.url.startswith(locked.url) and each.sha256]
                own = [each for each in files if self._user in each.users]
                self._narrowed.add(entry.key)
                listed = [(name, "") for name in dict.fromkeys(d.name for d in own or files)]
            else:
                published = partial(package_index.published, self.store, self._access, page)
                live = self._recorder.once((page, "page"), published)
                listed = [(name, attributes) for name, (_, attributes) in live.items()]
            self._use(Download(url=self._entries.name_of(entry, Download(url=entry.key))))
            return listed

    def repository(self, url: str, authorization: str) -> Download:
        """Give a repository's refs. A locked one is never moved."""
        remote, once = GitRemote(self._access, url, authorization), self._recorder.once

        def live() -> Download:
            head, refs = once((url, "refs"), remote.list_refs)
            return Download(url=url, head=head, refs=refs)

        entry = self._entries.find(url, live, may_fetch=self.may_fetch)
        with self._attempt(entry) as locked:
            found = Download(url=url)
            if locked:
                found = once((locked.url, "restored"), partial(self._restore, locked, remote))
                self._narrowed.add(entry.key)
            if not locked or (self.lists_everything and self.may_fetch):
                refs = _overlaid(found.refs, live().refs)
                found = replace(found, head=found.head or live().head, refs=refs)
            found = replace(found, url=self._entries.name_of(entry, found))
            self._advertised[found.url], self._repositories[url] = found, (entry, found)
            return found

    def repository_with(
        self, url: str, authorization: str, wants: set[str], *, shallow: bool
    ) -> GitStore:
        """Give a repository that holds the objects that a client wants, and note their refs."""
        if url not in self._repositories:
            self.repository(url, authorization)
        entry, listed = self._repositories[url]
        remote = GitRemote(self._access, url, authorization)
        with self._attempt(entry) as locked:
            used = Download(url=listed.url, head=listed.head, shallow=shallow)
            source = locked if locked and (shallow or not locked.shallow) else used
            store = GitStore(self.settings.home, source)
            if not self.may_fetch and not (source is locked and wants <= objects_of(source)):
                held = objects_of(listed) if source is locked else set()
                if lacking := wants - held - (store.history(held) if held else set()):
                    raise self._not_locked(f"the commit {min(lacking)}, or its history")
            if gone := store.ensure(wants, remote):
                raise FetchError(f"the server has no commit {min(gone)}", 404)
            reached = wants | (_peeled(listed.refs, wants) if shallow else store.history(wants))
            refs = _refs_among(listed.refs, reached)
            store.ensure(set(refs.values()), remote)
            self._use(replace(used, refs=refs, commits=tuple(sorted(wants - set(refs.values())))))
            return store

    @contextmanager
    def unrecorded(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes
    ) -> Iterator[requests.Response]:
        """Pass on a request that is no download, if the step may fetch."""
        key = self._entries.key_of(url)
        if not self.may_fetch:
            cause = f"The project sent {method} to {key}. Only downloads can be replayed."
            self.problems[key] = Finding(cause=cause, evidence="", fix="Leave that request out.")
            raise FetchError(cause, 403)
        try:
            with upstream.request(self._access, method, url, headers, body) as response:
                yield response
        except Refused as error:
            self._note(key, error)
            raise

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

    @contextmanager
    def _attempt(self, entry: Entry) -> Iterator[Download | None]:
        """Give what is locked for a URL. Whatever goes wrong in the block becomes a finding."""
        label, locked = entry.label, entry.locked
        is_held = bool(locked and not locked.status)
        try:
            if locked and locked.status and not self.may_fetch:
                raise FetchError("it also failed when the lock was recorded", locked.status)
            if not locked and not self.may_fetch:
                raise self._not_locked("it")
            if entry.key not in self.used and len(self.used) >= MAX_DOWNLOADS:
                raise FetchError(f"it is past the limit of {MAX_DOWNLOADS:,} downloads", 413)
            yield locked if is_held else None
        except (DownloadError, Refused) as error:
            if not is_held and not isinstance(error, NotLocked):
                self._record_failure(entry, error)
            self._note(label, error, was_locked=is_held)
            raise
        with self._guard:
            failure = self._failures.pop(label, "")
            if failure in self.used and self.used[failure].status:
                del self.used[failure]
            if failure or self._lacking.get(label):  # the client has tried again, with its login
                self._lacking.pop(label, None)
                self.refused.discard(label)
            if label not in self.refused:
                self.problems.pop(label, None)
            if entry.is_guess and is_held:
                self.problems.setdefault(label, _guessed(label))

    def _record_failure(self, entry: Entry, error: DownloadError | Refused) -> None:
        status = upstream.status_of(error)
        if isinstance(error, Refused) and status not in _NOT_ALLOWED:
            status = 401
        failure = Download(url=entry.key, status=status)
        name = self._failures[entry.label] = self._entries.name_of(entry, failure)
        self._use(replace(failure, url=name))
        if not self.may_fetch and status in _NOT_ALLOWED:  # replayed, and consent may cure it
            self.refused.add(entry.label)

    def _not_locked(self, what: str) -> NotLocked:
        if not self.step_may_fetch:
            return NotLocked(f"the lock lacks {what}, and project.network allows nothing new", 403)
        flag = "--offline" if self.settings.offline else "--locked"
        return NotLocked(f"the lock lacks {what}, and {flag} allows nothing new", 403)

    def _note(
        self,
        label: str,
        error: DownloadError | Refused,
        *,
        was_locked: bool = False,
        evidence: str = "",
    ) -> None:
        cause = str(error)
        fix = "Check the URL and the host's network, or name a mirror in ENVGEN_REWRITE=FROM=TO."
        if isinstance(error, Refused):
            cause, fix = error.cause, error.fix
            with self._guard:
                self._lacking[label] = error.grants
        elif isinstance(error, NotLocked):
            fix = "Run `envgen test` with a network and without --locked, and commit the lock."
            if not self.step_may_fetch:
                fix = "Allow the step in project.network for one `envgen test`, which records it."
            elif self.has_recorded:
                self._stale.add(label)
        elif isinstance(error, ChangedContents):
            name = label.partition("#")[0]
            fix = f"If the change is right, accept it with `envgen lock --update {name}`."
        elif was_locked:
            fix += " A bundle holds it too."
        if was_locked or isinstance(error, NotLocked | Refused):
            self.refused.add(label)
        if was_locked and not isinstance(error, NotLocked):
            self._stale.add(label)
        cause = f"The step wants the network to download {label}, and that failed: {cause}"
        self.problems[label] = Finding(
            id="download",
            kind="network",
            cause=self._mask(cause.rstrip(".") + "."),
            evidence=evidence,
            fix=self._mask(fix),
        )

    def _use(self, download: Download) -> None:
        with self._guard:
            earlier = self.used.get(download.url)
            download = replace(download, users=())
            self.used[download.url] = earlier.merged(download) if earlier else download

    def _restore(self, locked: Download, remote: GitRemote) -> Download:
        """A branch that has since been deleted must not stop a clone that needs only a tag."""
        gone = GitStore(self.settings.home, locked).ensure(objects_of(locked), remote)
        return replace(locked, users=(), refs=without_gone(locked.refs, gone))


def _guessed(label: str) -> Finding:
    return Finding(
        cause=f"{label} has a masked part, so it was matched to the lock only by its order.",
        evidence="",
        fix="If that part is no secret, keep it in the lock with `envgen allow --public NAME`.",
    )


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
