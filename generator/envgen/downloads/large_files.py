"""Git LFS. An object is locked under its id, since the link to it is signed anew each time."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from envgen import limits
from envgen.downloads import upstream
from envgen.downloads.files import Files, opener_for
from envgen.downloads.headers import value_of
from envgen.downloads.ledger import Ledger
from envgen.downloads.messages import Answer, Request
from envgen.downloads.upstream import FetchError
from envgen.fetch.addresses import server_of
from envgen.lockfile.downloads import LFS, Download

_MEDIA_TYPE = "application/vnd.git-lfs+json"
_BATCH = "/objects/batch"


class LargeFiles:
    def __init__(self, ledger: Ledger, files: Files) -> None:
        self._ledger, self._files = ledger, files
        self._offered: dict[str, tuple[Download, Request | None]] = {}  # by the link that was given

    def is_asked_by(self, request: Request) -> bool:
        if request.method == "GET":
            return request.url in self._offered
        is_batch = request.url.endswith(_BATCH) and request.method == "POST"
        return (
            is_batch
            and _MEDIA_TYPE in value_of(request.headers, "Accept")
            and bool(_wanted(request))
        )

    @contextmanager
    def answer(self, request: Request) -> Iterator[Answer]:
        if request.method == "POST":
            yield self._batch(request)
            return
        ledger, (download, source) = self._ledger, self._offered[request.url]
        entry = ledger.entries.find(download.url, None, may_fetch=ledger.may_fetch)
        with ledger.attempt(entry) as locked:
            if source is None and not ledger.store.has(download.sha256):
                raise FetchError("the server gave no link to it", 404)
            opener = opener_for(ledger.access, source or request, follow=True)
            download = replace(download, url=locked.url if locked else entry.key)
            with self._files.replayed(request, entry, download, opener) as answer:
                yield answer

    def _batch(self, request: Request) -> Answer:
        """Give links that lead back here. The server is asked only for what is needed."""
        ledger, server = self._ledger, request.url.removesuffix(_BATCH)
        wanted = _wanted(request)
        real: dict[str, Request | dict[str, Any]] = {}
        names = {oid: f"{LFS}{server}/{oid}" for oid in wanted}
        held = {oid for oid in wanted if ledger.entries.held(names[oid])}
        lacks_locked = any(not ledger.store.has(oid) for oid in held)
        if (lacks_locked and not ledger.settings.offline) or (
            ledger.may_fetch and held != wanted.keys()
        ):
            with ledger.passing_on(request.url):
                answer = upstream.fetch(ledger.access, request, limits.INDEX_PAGE)
            if answer.status != 200:
                return answer
            real = _objects_in(request, b"".join(answer.body))
        objects = []
        for oid, size in wanted.items():
            said = real.get(oid)
            if isinstance(said, dict) and oid not in held:
                objects.append(said)
                continue
            source = said if isinstance(said, Request) else None
            link = f"{server}/objects/{oid}"
            self._offered[link] = Download(url=names[oid], sha256=oid, size=size), source
            actions = {"download": {"href": link}}
            objects.append({"oid": oid, "size": size, "authenticated": True, "actions": actions})
        return Answer.of(
            json.dumps({"transfer": "basic", "objects": objects}).encode(), _MEDIA_TYPE
        )


def _wanted(request: Request) -> dict[str, int]:
    """Give the size of each object that a batch wants to download."""
    try:
        batch = json.loads(request.body)
        wanted = {str(each["oid"]): int(each["size"]) for each in batch["objects"]}
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        return {}
    is_valid = all(re.fullmatch("[0-9a-f]{64}", oid) for oid in wanted)
    return wanted if is_valid and batch.get("operation") == "download" else {}


def _objects_in(batch: Request, answer: bytes) -> dict[str, Request | dict[str, Any]]:
    """Give the request for each object, or else the server's entry, which has its error."""
    found: dict[str, Request | dict[str, Any]] = {}
    try:
        for each in json.loads(answer)["objects"]:
            action = each.get("actions", {}).get("download")
            link = Request(str(action["href"]), _link_headers(batch, action)) if action else None
            found[each["oid"]] = link or each
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise FetchError("the server's answer is not that of Git LFS") from None
    return found


def _link_headers(batch: Request, action: Any) -> dict[str, str]:
    """Give the headers that the server asks for. On its own host, the step's login serves too."""
    headers = {str(name): str(value) for name, value in dict(action.get("header") or {}).items()}
    login = value_of(batch.headers, "Authorization")
    if login and not headers and server_of(str(action["href"])) == server_of(batch.url):
        return {"Authorization": login}
    return headers
