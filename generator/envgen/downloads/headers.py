"""Which headers of a request or an answer are passed on, and which of them are locked. Pure."""

import re
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime

Headers = Mapping[str, str]

_OF_THE_CONNECTION = "connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*"
# envgen answers a conditional request itself, and always wants a file's own bytes.
_NOT_FORWARDED = re.compile(
    f"(?i){_OF_THE_CONNECTION}|host|expect|if-.*|accept-encoding|content-length"
)
_NOT_RETURNED = re.compile(f"(?i){_OF_THE_CONNECTION}|alt-svc")
_SECRET = "(?!www-).*auth.*|.*(cookie|token|key|secret|session|signature|nonce).*"
_OF_ONE_EXCHANGE = ".*(-id|requestid|request_id|trace.*|date|time|timing|timer|timestamp)"
# These say who asks, or how. They do not say for what.
_INCIDENTAL = re.compile(
    f"(?i){_SECRET}|{_OF_ONE_EXCHANGE}|user-agent|referer|origin|from|via|forwarded|x-forwarded-.*"
    "|cache-control|pragma|priority|baggage|accept-language|accept-charset|content-type|sec-.*"
)
# These differ from one request or cache to the next, or are only for browsers.
_PASSING = re.compile(
    f"(?i){_SECRET}|{_OF_ONE_EXCHANGE}|age|expires|via|x-(served-by|fastly|amz-cf|amz-id|ms|azure)-?.*"
    "|.*(cache(?!-control)|rate-?limit).*|cf-.*|source-age|nel|report.*|(cross-origin|access-control)-.*"
    "|server|.*-policy.*|strict-transport-security|x-(frame|xss|content-type)-.*"
)
_LONGEST = 2048  # of a value that is locked
_MOST = 32


def value_of(headers: Headers, name: str) -> str:
    return next((value for key, value in headers.items() if key.lower() == name.lower()), "")


def without(headers: Headers, *names: str) -> dict[str, str]:
    unwanted = [name.lower() for name in names]
    return {name: value for name, value in headers.items() if name.lower() not in unwanted}


def forwarded(request: Headers) -> dict[str, str]:
    if value_of(request, "If-Range"):  # the whole file is right whichever version the client has
        request = without(request, "Range")
    return {name: value for name, value in request.items() if not _NOT_FORWARDED.fullmatch(name)}


def is_returned(name: str) -> bool:
    return not _NOT_RETURNED.fullmatch(name)


def selecting(request: Headers, mask: Callable[[str], str]) -> dict[str, str]:
    """Give the headers of a request that may change what the answer holds."""
    found = {}
    for name, value in request.items():
        if not _INCIDENTAL.fullmatch(name) and (name.lower(), value) != ("accept", "*/*"):
            found[name.lower()] = _printable(mask(value))
    return dict(sorted(found.items()))


def varying(request: Headers, answer: Headers) -> dict[str, str]:
    """Give the incidental headers by which an answer says that it varies."""
    names = [name.strip() for name in value_of(answer, "Vary").lower().split(",")]
    return {name: value for name, value in identifying(request).items() if name in names}


def identifying(request: Headers) -> dict[str, str]:
    """Give the client's name and language. Its version may hold the kernel's, so it is left out."""
    values = {
        "accept-language": value_of(request, "Accept-Language"),
        "user-agent": re.split(r"[/ ]", value_of(request, "User-Agent"))[0],
    }
    return {name: _printable(value) for name, value in values.items() if value}


def lasting(answer: Headers, mask: Callable[[str], str]) -> dict[str, str]:
    """Give the headers of an answer that a replay repeats."""
    kept: dict[str, str] = {}
    for name, value in answer.items():
        if re.fullmatch(r"[\w-]+", name) and not _PASSING.fullmatch(name) and len(kept) < _MOST:
            if name.lower() == "location":  # one with no slash would not be taken for a URL
                kept[name] = _printable(mask(f"/{value}").removeprefix("/"))
            elif len(masked := _printable(mask(value))) <= _LONGEST:
                kept[name] = masked
    return dict(sorted(kept.items()))


def is_unmodified(request: Headers, answer: Headers) -> bool:
    """Tell whether a conditional request is to get 304 in place of this answer."""
    if tags := value_of(request, "If-None-Match"):
        own = value_of(answer, "ETag").removeprefix("W/")
        return any(tag.strip().removeprefix("W/") in (own, "*") for tag in tags.split(","))
    try:
        since = parsedate_to_datetime(value_of(request, "If-Modified-Since"))
        return parsedate_to_datetime(value_of(answer, "Last-Modified")) <= since
    except (ValueError, TypeError):
        return False


def byte_range(request: Headers, size: int) -> range | None:
    """Give the one range of a file that a request asks for, if the file has it."""
    found = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", value_of(request, "Range"))
    if not found or not any(found.groups()):
        return None
    if not found[1]:
        return range(max(0, size - int(found[2])), size) or None
    return range(int(found[1]), min(size, int(found[2] or size) + 1)) or None


def _printable(value: str) -> str:
    return "".join(each for each in value if each.isprintable() and ord(each) < 256)
