"""One environment's downloads: which the lock answers, which are fetched, and which refused."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from envgen.consent import Grant
from envgen.downloads import upstream
from envgen.downloads.entries import Entries, Entry
from envgen.downloads.messages import is_outage
from envgen.downloads.recorder import Recorder
from envgen.downloads.transfer import ChangedContents
from envgen.downloads.upstream import FetchError
from envgen.errors import DownloadError
from envgen.fetch.access import Access, Refused
from envgen.lockfile.downloads import Download, is_head, without_prefix
from envgen.model import Finding

MAX_DOWNLOADS = 5000
_NOT_ALLOWED = (401, 403)


class NotLocked(FetchError):
    """The lock lacks a download, and nothing new may be fetched."""


class Ledger:
    def __init__(self, recorder: Recorder, user: str, mask: Callable[[str], str]) -> None:
        self.recorder, self.user, self.mask = recorder, user, mask
        self.store, self.settings = recorder.store, recorder.store.settings
        # A client may be refused and then send a login of its own, so `note_refusals` waits.
        self.access = Access(self.settings, notes_refusals=False)
        self.entries = Entries(recorder, user, mask)
        self.sealed = self.settings.offline or recorder.locked
        self.step_may_fetch = True  # by project.network
        self.lists_everything = False  # and not only the refs and packages that are locked
        self.used: dict[str, Download] = {}
        self.problems: dict[str, Finding] = {}
        self.refused: set[str] = set()  # not locked, changed, down or not allowed: no caching then
        self.narrowed: set[str] = set()  # the lists that held only what is locked
        self._stale: set[str] = set()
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

    def note_refusals(self) -> None:
        """Have `envgen allow` grant what the steps' downloads lacked."""
        with self._guard:
            self.access.note({grant for grants in self._lacking.values() for grant in grants})

    @contextmanager
    def attempt(self, entry: Entry) -> Iterator[Download | None]:
        """Give what is locked for a URL. Whatever goes wrong in the block becomes a finding."""
        label, locked = entry.label, entry.locked
        is_held = bool(locked and not locked.status)
        try:
            if locked and locked.status and not self.may_fetch:
                raise FetchError("it also failed when the lock was recorded", locked.status)
            if not locked and not self.may_fetch:
                raise self.not_locked("it")
            if entry.key not in self.used and len(self.used) >= MAX_DOWNLOADS:
                raise FetchError(f"it is past the limit of {MAX_DOWNLOADS:,} downloads", 413)
            yield locked if is_held else None
        except (DownloadError, Refused) as error:
            if is_held or isinstance(error, NotLocked):
                self.note(label, error, was_locked=is_held)
            else:
                status = upstream.status_of(error)
                status = (
                    401 if isinstance(error, Refused) and status not in _NOT_ALLOWED else status
                )
                self.count_failure(entry, Download(url=entry.key, status=status), error)
            raise
        with self._guard:
            if label in self._failures:  # the client has tried again, perhaps with its login
                name = self._failures.pop(label)
                if name in self.used and self.used[name].status:
                    del self.used[name]
                self.refused.discard(label)
            if self._lacking.pop(label, None) or (is_held and label in self._stale):
                self.refused.discard(label)
            if label not in self.refused:
                self.problems.pop(label, None)
            if entry.is_guess and is_held:
                self.problems.setdefault(label, _guessed(label))

    def count_failure(
        self, entry: Entry, failure: Download, error: DownloadError | Refused
    ) -> None:
        """Record a request that failed, so that --locked repeats that. An outage is no answer."""
        label = entry.label
        name = self._failures[label] = self.entries.name_of(entry, failure)
        if self.may_fetch and is_outage(upstream.status_of(error)):
            self.refused.add(label)
        else:
            self.use(replace(failure, url=name))
        if not self.may_fetch and failure.status in _NOT_ALLOWED:  # consent may cure it
            self.refused.add(label)
        is_only_a_question = is_head(label) and failure.status == 404
        if not is_only_a_question:
            self.note(label, error)

    @contextmanager
    def passing_on(self, url: str) -> Iterator[None]:
        """Make a finding of what goes wrong with a request that the lock does not hold."""
        label = self.entries.key_of(url)
        try:
            yield
        except (DownloadError, Refused) as error:
            self.note(label, error)
            self.refused.add(label)
            raise
        with self._guard:
            if self._lacking.pop(label, None) or label in self.refused:
                self.refused.discard(label)
                self.problems.pop(label, None)

    def not_locked(self, what: str) -> NotLocked:
        if not self.step_may_fetch:
            return NotLocked(f"the lock lacks {what}, and project.network allows nothing new", 403)
        flag = "--offline" if self.settings.offline else "--locked"
        return NotLocked(f"the lock lacks {what}, and {flag} allows nothing new", 403)

    def note(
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
            fix = (
                "Run `envgen test` once, with a network and without --locked, and commit the lock."
            )
            if not self.step_may_fetch:
                fix = "Allow the step in project.network for one `envgen test`, which records it."
            elif self.recorder.locked or self.recorder.has_recorded(self.user):
                self._stale.add(label)
        elif isinstance(error, ChangedContents):
            name = without_prefix(label).partition("#")[0]
            fix = f"If the change is right, accept it with `envgen lock --update {name}`."
        elif was_locked:
            fix += " A bundle holds it too."
        if was_locked or isinstance(error, NotLocked | Refused):
            self.refused.add(label)
        if was_locked and not isinstance(error, NotLocked):
            self._stale.add(label)
        url = without_prefix(label)
        cause = f"The step wants the network to download {url}, and that failed: {cause}"
        self.problems[label] = Finding(
            id="download",
            kind="network",
            cause=self.mask(cause.rstrip(".") + "."),
            evidence=evidence,
            fix=self.mask(fix),
        )

    def use(self, download: Download) -> None:
        with self._guard:
            earlier = self.used.get(download.url)
            download = replace(download, users=())
            self.used[download.url] = earlier.merged(download) if earlier else download


def _guessed(label: str) -> Finding:
    return Finding(
        cause=f"{label} has a masked part, so it was matched to the lock only by its order.",
        evidence="",
        fix="If that part is no secret, keep it in the lock with `envgen allow --public NAME`.",
    )
