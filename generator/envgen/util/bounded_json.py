"""JSON whose size in memory is bounded. `[],` takes three bytes in a file, and 64 once parsed."""

import json
from typing import Any

_CHUNK = 2**20
_MARKS = (b",", b"[", b"{")  # each stands before a value


def loads(data: bytes, most: int) -> Any:
    """Parse JSON of at most about `most` values. Raises ValueError for more."""
    if (encoding := json.detect_encoding(data)) != "utf-8":  # as PowerShell's `>` writes
        data = data.decode(encoding).encode()
    if sum(map(data.count, _MARKS)) > most and _count_values(data) > most:
        raise ValueError(f"it is past the limit of {most:,} values")
    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _count_values(data: bytes) -> int:
    """Count the commas and opening brackets outside them."""
    count, in_string = 0, False
    data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    for start in range(0, len(data), _CHUNK):
        pieces = data[start : start + _CHUNK].split(b'"')
        outside = b"".join(pieces[in_string::2])
        count += sum(map(outside.count, _MARKS))
        in_string ^= len(pieces) % 2 == 0
    return count
