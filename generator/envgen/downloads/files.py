"""Answering a step's GET or HEAD: from the lock, or else with what the server says."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from envgen.downloads import headers, indexes, stand_ins, upstream
from envgen.downloads.entries import Entry
from envgen.downloads.headers import Headers, value_of
from envgen.downloads.ledger import Ledger
from envgen.downloads.messages import Answer, Request
from envgen.downloads.transfer import ChangedContents, Opener, Transfer
from envgen.errors import DownloadError
from envgen.fetch.access import Access, Refused
from envgen.lockfile.downloads import Download, prefix_for
from envgen.secrets import MASK
from envgen.util.files import digest

_LONGEST_TEXT = 1024  # of the body of an error or a redirect, for the lock
_CHECK_FIRST = 4  # seconds for which a locked file is held back, to check it before it is sent


class Answered(Exception):
    """The step has had the server's own error, so there is nothing more to tell it."""


class Files:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._store, self._access = ledger, ledger.store, ledger.access
        self._aliases: dict[str, str] = {}  # a signed link's name in the lock
        self._origins: dict[str, Request] = {}  # the request that was sent on to a URL
        self._indexes: list[tuple[Request, Download]] = []  # the locked ones that were read last

    @contextmanager
    def answer(self, request: Request) -> Iterator[Answer]:
        """Give a URL's answer. Once the block has ended, that is checked and counted."""
        entry = self._find(request)
        is_index = indexes.is_index(request)
        if is_index and self._ledger.lists_everything and self._ledger.may_fetch:
            entry = replace(entry, locked=None)
        if not is_index:
            self._indexes = []
        failure = entry.locked if entry.locked and entry.locked.status else None
        if failure and failure.headers and not self._ledger.may_fetch:
            yield answer_of(failure)
            self._ledger.count_failure(entry, failure, upstream.failure(answer_of(failure)))
            return
        with suppress(Answered), self._ledger.attempt(entry) as locked:
            if locked and is_index:
                locked = self._index(request, locked)
            if locked:
                with self.replayed(request, entry, locked, self._opener(request, locked)) as answer:
                    yield answer
            else:
                with self._fresh(request, entry) as answer:
                    yield answer

    @contextmanager
    def replayed(
        self, request: Request, entry: Entry, locked: Download, opener: Opener
    ) -> Iterator[Answer]:
        """Give a locked answer. `opener` gets its file if the store lacks that."""
        answer = answer_of(locked)
        self._note_redirect(request, answer, answer)
        if not locked.sha256 or request.method == "HEAD":
            yield answer
        elif (transfer := self._restoring(locked, opener)) is None or transfer.wait(_CHECK_FIRST):
            path = self._store.path(locked.sha256)
            fields = {**answer.headers, "Content-Length": str(path.stat().st_size)}
            answer = replace(answer, fields=list(fields.items()))
            yield upstream.part_of(
                answer, path, request if _takes_ranges(locked) else Request(request.url)
            )
        else:
            yield replace(answer, body=transfer.answer().body)
            transfer.wait()
        self._ledger.use(replace(locked, url=self._ledger.entries.name_of(entry, locked)))

    def reads_an_old_index(self) -> bool:
        """Tell whether the last that was asked for were indexes, of which one has grown since."""
        for request, locked in self._indexes:
            with suppress(DownloadError, Refused):
                if self._probe(request).sha256 != locked.sha256:
                    return True
        return False

    def _find(self, request: Request) -> Entry:
        """Look for this very request, and then for an entry that answers it too."""
        ledger, url = self._ledger, self._aliases.get(request.url, request.url)
        selecting = headers.selecting(request.headers, ledger.mask)
        probe = partial(self._probe, request)

        def find(method: str, asked: Headers) -> Entry:
            name = prefix_for(method, asked) + url
            return ledger.entries.find(name, probe, may_fetch=ledger.may_fetch)

        own = find(request.method, selecting)
        if own.locked:
            return own
        candidates = []
        for method, asked in (
            (request.method, selecting),
            ("GET", selecting),
            ("GET", headers.without(selecting, "Range")),
        ):
            for varied in _subsets(headers.identifying(request.headers)):
                held = ledger.entries.held(prefix_for(method, {**asked, **varied}) + url)
                if held and (asked == selecting or _takes_ranges(held)):
                    candidates.append((method, {**asked, **varied}))
        # An entry with no headers is from a lock that had one file for a URL, however it was asked.
        if (plain := ledger.entries.held(url)) and not plain.headers:
            candidates.append(("GET", {}))
        for method, asked in candidates:
            found = find(method, asked)
            if found.locked and not (found.locked.status and ledger.may_fetch):
                return found
        return own

    def _index(self, request: Request, locked: Download) -> Download | None:
        """Give the index to serve. It may grow, since the files chosen from it are checked."""
        is_lost = locked.sha256 and not self._store.has(locked.sha256)
        if (
            is_lost
            and not self._ledger.may_fetch
            and (newer := stand_ins.find(self._store, locked))
        ):
            return newer
        try:
            if is_lost and (transfer := self._restoring(locked, self._opener(request, locked))):
                transfer.wait()
        except ChangedContents:
            if self._ledger.may_fetch:
                return None
            newer = replace(self._probe(request), url=locked.url, request=locked.request)
            stand_ins.remember(self._store, locked, newer)
            return newer
        self._indexes.append((request, locked))
        return locked

    @contextmanager
    def _fresh(self, request: Request, entry: Entry) -> Iterator[Answer]:
        ledger, transfer = self._ledger, self._transfer(request)
        answer = transfer.answer()
        varied = headers.varying(request.headers, answer.headers)
        asked = dict(sorted((headers.selecting(request.headers, ledger.mask) | varied).items()))
        name = prefix_for(request.method, asked) + self._aliases.get(request.url, request.url)
        if name != entry.url:
            entry = replace(entry, url=name, key=ledger.entries.key_of(name), locked=None)
        recorded = lasting(answer, entry.label, ledger.mask)
        self._note_redirect(request, answer, replace(answer, fields=list(recorded.items())))
        yield answer
        transfer.wait()
        found = described(self._access, request, transfer, entry.label, ledger.mask)
        found = replace(found, request=asked)
        if found.status:
            ledger.count_failure(entry, found, upstream.failure(answer))
            raise Answered
        ledger.use(replace(found, url=ledger.entries.name_of(entry, found)))

    def _note_redirect(self, request: Request, given: Answer, recorded: Answer) -> None:
        if not given.is_redirect:
            return
        place, name = (
            urljoin(request.url, value_of(each.headers, "Location")).partition("#")[0]
            for each in (given, recorded)
        )
        if place != name and _has_alias(name):
            self._aliases[place] = name
        is_usable = not _has_alias(request.url)
        self._origins[place] = request if is_usable else self._origins.get(request.url, request)

    def _opener(self, request: Request, locked: Download) -> Opener:
        """Get a locked file by its URL. If that is a link that has expired, ask for a new one."""
        origin = self._origins.get(request.url)
        part = {"Range": locked.request["range"]} if "range" in locked.request else {}
        asked = Request(request.url, headers.without(request.headers, "Range") | part)

        @contextmanager
        def opened(more: Headers) -> Iterator[Answer]:
            if not (origin and _has_alias(request.url)):
                with opener_for(self._access, asked, follow=True)(more) as answer:
                    if answer.status < 400 or not origin:
                        yield answer
                        return
            assert origin
            again = Request(origin.url, headers.without(origin.headers, "Range") | part)
            with opener_for(self._access, again, follow=True)(more) as answer:
                yield answer

        return opened

    def _restoring(self, locked: Download, opener: Opener) -> Transfer | None:
        if self._store.has(locked.sha256):
            return None
        start = partial(Transfer, self._store, opener, has_body=True, locked=locked)
        return self._ledger.recorder.transfer(locked.sha256, start)

    def _transfer(self, request: Request) -> Transfer:
        opener = opener_for(self._access, request)
        if _has_alias(request.url) and (origin := self._origins.get(request.url)):
            again = replace(request, url=origin.url, headers={**origin.headers, **request.headers})
            opener = opener_for(self._access, again, follow=True)
        who = [value_of(request.headers, name) for name in ("Authorization", "Cookie")]
        what = headers.selecting(request.headers, str), headers.identifying(request.headers)
        start = partial(Transfer, self._store, opener, has_body=request.method != "HEAD")
        return self._ledger.recorder.transfer(digest(request.method, request.url, what, who), start)

    def _probe(self, request: Request) -> Download:
        """Say what the server has now."""
        transfer = self._transfer(request)
        transfer.wait()
        if transfer.answer().status >= 400:
            raise upstream.failure(transfer.answer())
        return described(self._access, request, transfer, request.url, self._ledger.mask)


def opener_for(access: Access, request: Request, *, follow: bool = False) -> Opener:
    def opened(more: Headers) -> AbstractContextManager[Answer]:
        extended = replace(request, headers={**request.headers, **more})
        return upstream.ask(access, extended, follow=follow)

    return opened


def described(
    access: Access, request: Request, transfer: Transfer, label: str, mask: Callable[[str], str]
) -> Download:
    """Make the entry for a transfer that has ended. `label` is its name in the lock."""
    answer, text = transfer.answer(), transfer.message.decode(errors="replace")
    kept = lasting(answer, label, mask)
    has_secret = MASK in value_of(kept, "Location") or mask(text).encode() != transfer.message
    if mirror := upstream.mirror_of(access, request.url):
        has_secret |= mirror in text
        kept = {k: v for k, v in kept.items() if mirror not in v or k.lower() == "location"}
    if request.method != "HEAD":
        kept = headers.without(kept, "Content-Length")
        if len(text) > _LONGEST_TEXT or has_secret:
            text, kept = "", headers.without(kept, "Content-Encoding")
        kept["Content-Length"] = str(transfer.size or len(text.encode()))
    return Download(
        url=request.url,
        request=headers.selecting(request.headers, mask),
        status=answer.status if answer.status >= 400 else 0,
        code=answer.status if 200 < answer.status < 400 else 0,
        headers=kept or {"Content-Type": "application/octet-stream"},
        text=text,
        sha256=transfer.sha256,
        size=transfer.size,
        is_index=indexes.is_index(request),
    )


def lasting(answer: Answer, label: str, mask: Callable[[str], str]) -> dict[str, str]:
    """Give the headers to lock. A link that is masked gets a mark, to tell it from its like."""
    kept = headers.lasting(answer.headers, mask)
    for name, value in kept.items():
        if name.lower() == "location" and MASK in value:
            link = re.sub(rf"://{re.escape(MASK)}@", "://", value).partition("#")[0]
            kept[name] = f"{link}{'&' if '?' in link else '?'}envgen={digest(label)}"
    return kept


def answer_of(locked: Download) -> Answer:
    fields: Mapping[str, str] = locked.headers or {
        "Content-Type": locked.content_type or "application/octet-stream",
        "Content-Length": str(locked.size),
    }
    return Answer(locked.status or locked.code or 200, list(fields.items()), [locked.text.encode()])


def _has_alias(url: str) -> bool:
    return bool(re.search(r"[?&]envgen=[0-9a-f]{16}$", url))


def _takes_ranges(locked: Download) -> bool:
    """Tell whether an entry is a whole file, of which its server would have given any part."""
    is_whole = bool(locked.sha256) and not locked.code
    return is_whole and value_of(locked.headers, "Accept-Ranges") == "bytes"


def _subsets(values: Headers) -> list[Headers]:
    return [values, *({name: value} for name, value in values.items()), {}]
