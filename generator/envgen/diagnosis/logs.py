"""Logs as plain text, read in memory that does not grow with the file or with a line."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from envgen import limits
from envgen.errors import InputError
from envgen.util.text import plain

CHUNK = 2**18
MARGIN = 2**13


@dataclass(frozen=True, kw_only=True)
class Window:
    """A stretch of a log, `text[start:end]`, with a margin of its neighbours on both sides."""

    text: str
    start: int
    end: int
    offset: int  # of `text` in the whole log

    def line_start(self, position: int) -> int:
        floor = max(position - MARGIN, 0)
        return self.text.rfind("\n", floor, position) + 1 or floor

    def line_end(self, position: int) -> int:
        found = self.text.find("\n", position, position + MARGIN)
        return min(position + MARGIN, len(self.text)) if found < 0 else found


def windows(log: Path, skip: int = 0) -> Iterator[Window]:
    """Read a log, which may be a pipe. `skip` leaves out the first bytes of a file."""
    with log.open("rb") as data:
        _check_size(log, log.stat().st_size - skip)
        # PowerShell saves UTF-16. Given only three bytes, this goes by the byte order mark alone.
        encoding = json.detect_encoding(data.peek(3)[:3])
        if skip:
            data.seek(skip - skip % 4)
        file = io.TextIOWrapper(data, encoding, errors="replace")
        chunks = _chunks(file, log)
        before, chunk, position = "", next(chunks, None), 0
        while chunk is not None:
            following = next(chunks, None)
            yield Window(
                text=before + chunk + (following or "")[:MARGIN],
                start=len(before),
                end=len(before) + len(chunk),
                offset=position - len(before),
            )
            position += len(chunk)
            before, chunk = (before + chunk)[-MARGIN:], following


def _chunks(file: io.TextIOBase, log: Path) -> Iterator[str]:
    size = 0
    while chunk := file.read(CHUNK) + file.readline(MARGIN):
        size += len(chunk)
        _check_size(log, size)
        yield plain(chunk)


def _check_size(log: Path, size: int) -> None:
    if size > limits.LOG:
        raise InputError(
            f"{log} is larger than the limit of {limits.LOG // limits.MIB} MiB.",
            "Give its end, as in `tail -c 100M LOG | envgen diagnose -`.",
        )


def excerpt(log: Path | None, limit: int, around: str = "") -> str | None:
    """Give about `limit` characters of a log: its end, and what surrounds the line `around`.

    None if the log is not there.
    """
    if not log or not log.is_file():
        return None
    near, near_start, tail, length = "", 0, "", 0
    for window in windows(log, skip=max(log.stat().st_size - limits.LOG_EXCERPT, 0)):
        if around and not near and (found := window.text.find(around)) >= 0:
            start = max(found - limit // 6, 0)
            near, near_start = window.text[start : start + limit // 2], window.offset + start
        tail = (tail + window.text[window.start : window.end])[-limit:]
        length = window.offset + window.end
    if length <= limit:
        return tail
    if not near or near_start >= length - limit:
        return _cut(tail)
    return (_cut(near) if near_start else near).rsplit("\n", 1)[0] + "\n" + _cut(tail[limit // 2 :])


def _cut(text: str) -> str:
    return "[...]\n" + (text.partition("\n")[2] or text)
