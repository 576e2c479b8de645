"""A log of bounded size that holds no secrets."""

import os
from collections import deque
from typing import IO

from envgen.secrets import Secrets

HEAD = 16 * 2**20
TAIL = 4 * 2**20
_LONGEST_LINE = 2**16
_LONGEST_URL = 2**13
_SHOWN = 2**12


class StepLog:
    """Writes the start of a step's output as it comes, and its end when it is closed."""

    def __init__(self, file: IO[bytes], secrets: Secrets) -> None:
        self._file = file
        self._secrets = secrets
        self._pending = b""  # the start of a line, which may end in half a secret
        self._held_back = secrets.longest + _LONGEST_URL
        self._room = HEAD
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._latest = b""
        self.dropped = 0

    def ending(self) -> bytes:
        """Give the latest output. An unfinished line is left out if it may end in half a secret."""
        unfinished = b"" if self._secrets.values else self._masked(self._pending)[-_SHOWN:]
        return self._latest + unfinished

    def write(self, chunk: bytes) -> None:
        text = self._pending + chunk
        end = text.rfind(b"\n") + 1
        if len(text) - end > _LONGEST_LINE + 2 * self._held_back:
            end = self._place_to_cut(text)
        self._pending = text[end:]
        self._keep(text[:end])

    def _place_to_cut(self, line: bytes) -> int:
        """Find where to cut an endless line, so that no secret and no URL is cut in two."""
        end = len(line) - self._held_back
        end = max(line.rfind(b" ", end - _LONGEST_URL, end), 0) or end
        if self._secrets.pattern:
            whole, cut = os.fsdecode(line), len(os.fsdecode(line[:end]))
            for found in self._secrets.pattern.finditer(whole):
                if found.start() < cut < found.end():
                    return len(os.fsencode(whole[: found.end()]))
        return end

    def _masked(self, text: bytes) -> bytes:
        return os.fsencode(self._secrets.mask(os.fsdecode(text)))

    def close(self) -> None:
        if self._pending:
            self._keep(self._pending + b"\n")
        if self.dropped:
            self._file.write(f"\n[envgen left out {self.dropped:,} bytes of output]\n".encode())
        self._file.writelines(self._tail)
        self._file.flush()

    def _keep(self, text: bytes) -> None:
        text = self._masked(text)
        self._latest = (self._latest + text[-_SHOWN:])[-_SHOWN:]
        if self._room > 0:
            self._room -= len(text)
            self._file.write(text)
            self._file.flush()
        elif text:
            self._tail.append(text)
            self._tail_size += len(text)
            while self._tail_size - len(self._tail[0]) >= TAIL:
                size = len(self._tail.popleft())
                self._tail_size -= size
                self.dropped += size
