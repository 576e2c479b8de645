"""What a configure script last looked for, in vain, before it gave up in words of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_NAME = r"([\w./+-]+)"
_VERSION = r"(?: (?:version )?[<>=]+ ?[\d.]+)?"
_FAILED = {
    rf"checking (?:for )?{_NAME}(?<=\.h)(?: usability| presence)?\.\.\. no$": "header",
    rf"-- Looking for (?:C\+\+ include )?{_NAME}(?<=\.h) - not found": "header",
    rf"Has header \"{_NAME}\" ?: NO": "header",
    rf"checking for \S+ in -l{_NAME}\.\.\. no$": "library",
    rf"Library {_NAME} found: NO": "library",
    rf"Program {_NAME} found: NO": "program",
    rf"(?:Run-time d|D)ependency {_NAME} found: NO": "pkg-config",
    rf"-- +(?:No package|Package) '{_NAME}'.* found": "pkg-config",
    rf"-- Could NOT find {_NAME}": "cmake",
    rf"checking for {_NAME}{_VERSION}\.\.\. (?:no|not found)$": "cmake",  # it may be of any kind
}
_LACKS_PART = re.compile(rf"(?:Run-time d|D)ependency {_NAME} \(.*missing: (\w+).* found: NO")
_PROBE = re.compile(r"checking |-- |.*(?:found|\") ?: (?:YES|NO)")
_GIVES_UP = re.compile(r"configure: error|CMake Error.*\(message\)|.*ERROR: Problem", re.IGNORECASE)
_FOR_LACK = re.compile(
    r"(?i)not (?:be )?found|n[o']t find|unable to|missing|requir|need|install|not (?:met|available)"
)
_FARTHEST = 15  # lines between the probe and the error


@dataclass(frozen=True, kw_only=True)
class Probe:
    line: int
    kind: str
    name: str


def failed_probe(lines: Sequence[str], error: int, end: int) -> Probe | None:
    """Give the last probe before an error, if it failed and the error speaks of a lack."""
    message = " ".join(lines[error:end]).lstrip()
    if not _GIVES_UP.match(message):
        return None
    for number in range(error - 1, max(error - _FARTHEST, 0) - 1, -1):
        line = lines[number].strip()
        sought = failed_search(line)
        if sought and _is_about(message, sought[1]):
            return Probe(line=number, kind=sought[0], name=sought[1])
        if _PROBE.match(line):
            break
    return None


def failed_search(line: str) -> tuple[str, str] | None:
    """Give the kind and the name of what a line says was not found."""
    if found := _LACKS_PART.match(line):
        return "library", f"{found[1]}_{found[2]}".lower()
    for pattern, kind in _FAILED.items():
        if found := re.match(pattern, line):
            return kind, found[1]
    return None


def _is_about(message: str, name: str) -> bool:
    """CMake goes on after a probe for something optional, so its message must name the thing."""
    stem = re.split(r"[^a-z]", name.lower().removeprefix("lib"))[0]
    if len(stem) > 1 and stem in message.lower():
        return True
    return message.startswith("configure") and _FOR_LACK.search(message) is not None
