"""A download on its way to the store, which any number of steps may read meanwhile."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import IO

from envgen import limits
from envgen.downloads import upstream
from envgen.downloads.headers import Headers, value_of
from envgen.downloads.messages import CHUNK, Answer, read_file
from envgen.downloads.upstream import Broken, FetchError
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.access import Refused
from envgen.fetch.store import Store
from envgen.lockfile.downloads import Download
from envgen.util.concurrency import sleep, stop_if_interrupted

Opener = Callable[[Headers], AbstractContextManager[Answer]]
"""Makes the request, with some more headers."""

_LONGEST_ERROR = 2**20  # bytes of the body of an answer that is no file


class ChangedContents(FetchError):
    """The server's file is no longer the one that is locked."""


class Transfer:
    """It starts at once, and goes on whether or not anyone reads it."""

    def __init__(
        self, store: Store, opener: Opener, *, has_body: bool, locked: Download | None = None
    ) -> None:
        self._store, self._opener, self._has_body, self._locked = store, opener, has_body, locked
        self._changed = threading.Condition()
        self._path = store.temporary()
        self._head: Answer | None = None
        self._error: BaseException | None = None
        self._has_ended = False
        self.size = 0
        self.sha256 = ""  # once a file is whole and in the store
        self.message = b""  # the body of an answer that is no file, once it is whole
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def has_failed(self) -> bool:
        return self._error is not None or (self._head is not None and self._head.status >= 400)

    def answer(self) -> Answer:
        """Wait for the server's headers."""
        self._wait_until(lambda: self._head is not None)
        assert self._head
        return replace(self._head, body=self._chunks())

    def wait(self, seconds: float | None = None) -> bool:
        """Tell whether it is whole by then. Raises whatever has ended it."""
        if seconds is not None:
            with self._changed:
                if not self._changed.wait_for(lambda: self._has_ended, seconds):
                    return False
        self._wait_until(lambda: self._has_ended)
        return True

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            while not self._changed.wait_for(lambda: self._has_ended or condition(), 0.2):
                stop_if_interrupted()
            if self._error:
                raise self._error

    def _chunks(self) -> Iterator[bytes]:
        if not self._is_file():
            self.wait()
            yield self.message
            return
        with self._changed:  # so that it does not move to the store meanwhile
            file = (self._store.path(self.sha256) if self.sha256 else self._path).open("rb")
        with file:
            while True:
                self._wait_until(lambda: self.size > file.tell())
                end = min(self.size, self._locked.size or self.size) if self._locked else self.size
                chunk = file.read(min(CHUNK, end - file.tell()))
                if not chunk:
                    break
                yield chunk
        self.wait()

    def _is_file(self) -> bool:
        return self._has_body and self._head is not None and self._head.status < 300

    def _run(self) -> None:
        error: BaseException | None = None
        try:
            with self._path.open("w+b", buffering=0) as file:
                self._receive_with_retries(file)
            self._keep()
        except (DownloadError, Refused, KeyboardInterrupt) as raised:
            error = raised
        except OSError as raised:
            error = FetchError(f"it could not be stored: {raised}")
        except BaseException as raised:
            error = raised
            raise
        finally:
            with self._changed:
                self._error, self._has_ended = error, True
                self._changed.notify_all()
            if error and self._path.exists():
                os.truncate(self._path, 0)  # a reader may yet open it

    def _receive_with_retries(self, file: IO[bytes]) -> None:
        failures = 0
        while True:
            before = self.size
            try:
                return self._receive(file)
            except Broken:
                failures = 1 if self.size > before else failures + 1
                if failures == web.ATTEMPTS:
                    raise
                sleep(0.2 * failures)

    def _receive(self, file: IO[bytes]) -> None:
        resuming = self._resuming()
        with self._opener(resuming) as answer:
            if self._locked and answer.status >= 300:
                raise upstream.failure(answer)
            content_range = value_of(answer.headers, "Content-Range")
            if (
                resuming
                and answer.status == 206
                and content_range.startswith(f"bytes {self.size}-")
            ):
                offset = self.size
            elif self._head and self._head.status != answer.status:
                raise Broken(f"the server answered {answer.status} when it was asked again")
            else:
                offset = 0
            self._begin(answer)
            if not self._is_file():
                self.message = _message_of(answer) if self._has_body else b""
                return
            for chunk in answer.body:
                self._write(file, offset, chunk)
                offset += len(chunk)
            if offset < self.size:
                raise FetchError("it changed while it was fetched")

    def _resuming(self) -> Headers:
        """Ask for only the rest, if the server can tell that its file is still the same."""
        if not (self._head and self.size and self._head.status == 200):
            return {}
        tag = value_of(self._head.headers, "ETag")
        version = "" if tag.startswith("W/") else tag
        version = version or value_of(self._head.headers, "Last-Modified")
        return {"Range": f"bytes={self.size}-", "If-Range": version} if version else {}

    def _begin(self, answer: Answer) -> None:
        length = value_of(answer.headers, "Content-Length")
        if self._has_body and length.isdecimal():
            upstream.check_size(int(length), limits.DOWNLOAD)
        with self._changed:
            self._head = self._head or replace(answer, body=())
            self._changed.notify_all()

    def _write(self, file: IO[bytes], offset: int, chunk: bytes) -> None:
        """Add what is new. What a step may already have must come the same again."""
        known = max(0, min(len(chunk), self.size - offset))
        if known and os.pread(file.fileno(), known, offset) != chunk[:known]:
            raise FetchError("it changed while it was fetched")
        upstream.check_size(offset + len(chunk), limits.DOWNLOAD)
        rest = memoryview(chunk)[known:]
        while rest:
            rest = rest[file.write(rest) :]
        with self._changed:
            self.size += len(chunk) - known
            self._changed.notify_all()

    def _keep(self) -> None:
        if not self._is_file():
            self._path.unlink()
            return
        locked, size = self._locked, self.size
        # An index that has only gained lines at its end still holds the locked file.
        if locked and 0 < locked.size < size and self._hash_of(locked.size) == locked.sha256:
            size = locked.size
            os.truncate(self._path, size)
        elif locked and (found := self._hash_of(size)) != locked.sha256:
            raise ChangedContents(f"its SHA-256 is now {found}, not {locked.sha256}", 424)
        with self._changed:
            self.size, self.sha256 = size, self._store.add(self._path)

    def _hash_of(self, size: int) -> str:
        sha256 = hashlib.sha256()
        for chunk in read_file(self._path, range(size)):
            sha256.update(chunk)
        return sha256.hexdigest()


def _message_of(answer: Answer) -> bytes:
    message = bytearray()
    for chunk in answer.body:
        message += chunk
        upstream.check_size(len(message), _LONGEST_ERROR)
    return bytes(message)
