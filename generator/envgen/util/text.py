"""Pieces of messages: quoting a user's text, listing words, and suggesting a spelling."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable

from envgen.util.patterns import nearest

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[()]\w)")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """`text` less its colour codes, and all else that a terminal obeys or XML forbids."""
    return _UNPRINTABLE.sub("", _ESCAPES.sub("", text.replace("\0", "")))


def quote(text: str) -> str:
    """Quote a user's text for a message: short, and with no control characters."""
    return repr(text[:60] + "..." if len(text) > 60 else str(text))


def listing(words: Iterable[str], most: int = 12) -> str:
    """Join words with commas, and count those past `most`."""
    words = list(words)
    shown = ", ".join(words[:most])
    return f"{shown} and {len(words) - most} more" if len(words) > most else shown


def counted(number: int, noun: str, plural: str = "") -> str:
    """Give a number with its noun, as in "1 test" and "2 tests"."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def wrapped(text: str, first: str = "", rest: str = "") -> str:
    """Wrap prose to the terminal's width. `first` begins its first line, and `rest` the others.

    In a pipe or a file the lines stay whole, unless COLUMNS is set.
    """
    has_width = sys.stdout.isatty() or "COLUMNS" in os.environ
    width = max(shutil.get_terminal_size().columns, 40) if has_width else sys.maxsize
    lines: list[str] = []
    for line in text.splitlines():
        indent = line[: len(line) - len(line.lstrip())]
        lines += textwrap.wrap(
            line,
            width,
            initial_indent=rest if lines else first,
            subsequent_indent=rest + indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
    return "\n".join(lines) or first.rstrip()


def suggest(text: str, known: Iterable[str], otherwise: str = "") -> str:
    """Give the fix for an unknown word, as a clause. If none is near, `otherwise` follows."""
    known = list(known)
    if close := nearest(text, known):
        return f"did you mean {quote(close[0])}?"
    return f"use one of: {listing(known, 40)}" + (otherwise and f". {otherwise}")


def suggestion(word: str, known: Collection[str]) -> str:
    """Give the fix for an unknown word, as a sentence."""
    close = nearest(word, known)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."
