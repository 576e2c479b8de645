"""A step's request, and the answer that it gets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from envgen.downloads.headers import Headers, value_of

CHUNK = 2**18
_TRY_LATER = (408, 425, 429)


@dataclass(frozen=True)
class Request:
    url: str
    headers: Headers = field(default_factory=dict)
    method: str = "GET"
    body: bytes = b""


@dataclass(frozen=True)
class Answer:
    status: int
    fields: Sequence[tuple[str, str]]  # its headers, of which one may be repeated
    body: Iterable[bytes] = ()

    @classmethod
    def of(cls, data: bytes, content_type: str, status: int = 200) -> "Answer":
        fields = [("Content-Type", content_type), ("Content-Length", str(len(data)))]
        return cls(status, fields, [data])

    @property
    def headers(self) -> dict[str, str]:
        return dict(self.fields)

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400 and bool(value_of(self.headers, "Location"))

    @property
    def is_outage(self) -> bool:
        """Whether it says nothing of the file, and only that the server cannot give it now."""
        is_limited = value_of(self.headers, "X-RateLimit-Remaining") == "0" or bool(
            value_of(self.headers, "Retry-After")
        )
        return is_outage(self.status) or (self.status == 403 and is_limited)


def is_outage(status: int) -> bool:
    return status >= 500 or status in _TRY_LATER


def read_file(path: Path, part: range | None = None) -> Iterator[bytes]:
    part = range(path.stat().st_size) if part is None else part
    with path.open("rb") as file:
        file.seek(part.start)
        for offset in part[::CHUNK]:
            yield file.read(min(CHUNK, part.stop - offset))
