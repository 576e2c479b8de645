"""The first line of a draft, whose checksum tells `--fix` that nothing in it is the user's yet."""

import hashlib


def stamped(text: str) -> str:
    checksum = hashlib.sha256("\n".join(text.splitlines()).encode()).hexdigest()[:8]
    return f"# Until you edit this draft ({checksum}), --fix may change anything in it.\n{text}"


def unedited_draft(text: str) -> str | None:
    """Give the text below the stamp, if it is still what `init` wrote."""
    rest = text.partition("\n")[2]
    return rest if stamped(rest).splitlines() == text.removeprefix("\ufeff").splitlines() else None
