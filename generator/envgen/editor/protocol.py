"""The Language Server Protocol's messages, and the file URIs in them. Pure."""

import json
import os
from collections.abc import Callable, Iterator
from typing import IO, Any
from urllib.parse import quote, unquote_to_bytes

from envgen import limits

_SCHEME = "file://"
_USERS_TEXT = ("text", "newText", "insertText", "label", "message", "query")


def messages(stream: IO[bytes], other_line: Callable[[str], object]) -> Iterator[Any]:
    """Read until the stream ends. Raises ValueError for a message that is not JSON."""
    length = None
    while line := stream.readline(limits.MIB):
        name, _, value = line.strip().partition(b":")
        if name.lower() == b"content-length":
            length = int(value)
            if not 0 <= length <= limits.COMMAND_OUTPUT:
                most = limits.COMMAND_OUTPUT // limits.MIB
                raise ValueError(f"a message is past the limit of {most} MiB")
        elif not name and length is not None:
            yield json.loads(stream.read(length).decode(errors="replace"))
            length = None
        elif length is None and not name.lower().startswith(b"content-"):
            other_line(line.decode(errors="replace").rstrip())


def frame(message: Any) -> bytes:
    body = json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def map_uris(value: Any, move: Callable[[str], str]) -> Any:
    """Give a message with `move` applied to each file URI, which may also be a key."""
    if isinstance(value, list):
        return [map_uris(item, move) for item in value]
    if isinstance(value, dict):
        return {
            map_uris(key, move): item if key in _USERS_TEXT else map_uris(item, move)
            for key, item in value.items()
        }
    return move(value) if isinstance(value, str) and value.startswith(f"{_SCHEME}/") else value


def without_unknown_options(message: Any) -> Any:
    """Drop the complaints about gcc's own options, which no setting of clangd suppresses."""
    if message.get("method") != "textDocument/publishDiagnostics":
        return message
    found = message["params"]["diagnostics"]
    kept = [each for each in found if not str(each.get("code")).startswith("drv_unknown_argument")]
    return message | {"params": message["params"] | {"diagnostics": kept}}


def path_of(uri: str) -> str:
    return os.path.normpath(os.fsdecode(unquote_to_bytes(uri.removeprefix(_SCHEME))))


def uri_of(path: str | os.PathLike[str]) -> str:
    return _SCHEME + quote(os.fsencode(path))
