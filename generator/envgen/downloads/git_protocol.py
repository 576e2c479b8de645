"""Version 0 of git's smart HTTP protocol, which every client speaks. Pure."""

import re
from collections.abc import Mapping

_CAPABILITIES = (
    "multi_ack_detailed no-done thin-pack side-band-64k ofs-delta shallow deepen-since deepen-not"
    " deepen-relative no-progress allow-tip-sha1-in-want allow-reachable-sha1-in-want"
    " include-tag filter"
)


def advertisement(head: str, refs: Mapping[str, str]) -> bytes:
    """Write the answer to `info/refs`. A tag's commit follows the tag."""
    order = sorted(refs, key=lambda name: (name.removesuffix("^{}"), name))
    lines = [f"{refs[name]} {name}" for name in order] or [f"{'0' * 40} capabilities^{{}}"]
    lines[0] += f"\0{_CAPABILITIES}"
    if head in refs and "HEAD" in refs:
        lines[0] += f" symref=HEAD:{head}"
    packets = b"".join(_packet(line) for line in lines)
    return _packet("# service=git-upload-pack") + b"0000" + packets + b"0000"


def wants(request: bytes) -> set[str]:
    return {found.decode() for found in re.findall(rb"want ([0-9a-f]{40})", request)}


def excluded(request: bytes) -> list[str]:
    """List the refs at which a client wants the history cut."""
    found = []
    while len(request) >= 4 and re.fullmatch(rb"[0-9a-f]{4}", request[:4]):
        length = max(4, int(request[:4], 16))
        line, request = request[4:length], request[length:]
        if line.startswith(b"deepen-not "):
            found.append(line.removeprefix(b"deepen-not ").strip().decode(errors="replace"))
    return found


def is_shallow(request: bytes) -> bool:
    """Whether a client asks for commits without their history."""
    return re.search(rb"000(cdeepen 1|ddeepen 1\n)", request) is not None


def _packet(line: str) -> bytes:
    data = f"{line}\n".encode(errors="surrogateescape")
    return b"%04x%s" % (len(data) + 4, data)
