"""The lines of a log that can tell why it failed, without what CI systems put before them."""

import re
from collections import deque
from itertools import islice
from pathlib import Path

from envgen.diagnosis.logs import Window, windows

_MAX_TAIL = 2**19  # characters; a longer log is read only around its complaints
_MAX_EARLY = 2**18
_AROUND = 3000
_WIDEST = 1500
_MOST_PHASES = 100  # between two complaints
_MOST_BLANK = 30  # lines in a row

_PREFIX = re.compile(
    r"""^(?:
        (?:[^\t\n]{1,200}\t[^\t\n]{1,200}\t)?\ufeff?      # gh run view --log
        \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d[.,\d]*Z?\]?  # GitHub, Jenkins, GitLab
        (?:\ [0-9a-f]{2}[OE]\+?)?(?:\ |$)
      | \[?\d\d:\d\d:\d\d\]?\ \ ?                        # Jenkins
      | \#\d+\ \d+\.\d+(?:\ |$) | \d+\.\d{1,3}\           # BuildKit, and its summary
      | [A-Za-z][\w.-]{0,80}[-_]\d+\ +\|(?:\ |$)          # Compose
      | \d{1,5}:(?:\ |$)                                 # ctest -V
      | \#\#\[(?:error|warning)\] | section_(?:start|end):\d+:[\w-]+
      | \[(?:build|cmake|\ *\d+s)\]\  | [|>]\             # editors, OBS, BitBake, a quotation
    )+""",
    re.VERBOSE | re.MULTILINE,
)
_COMPLAINT = re.compile(
    r"rror[: ]|ERROR|FAIL|atal|\*\*\*|not found|ndefined |Traceback|ssert|No space|Killed"
)
# A program that dies may not have ended its line.
_MAKE_IN_MID_LINE = re.compile(r"(?<=[.:])(?=make(?:\[\d+\])?: \*\*\* )")
_PHASE = re.compile(r"(?m)^(?:\$ |== |-- Build files have|Test project |Successfully ).*")


def read_lines(log: Path) -> list[str]:
    """Read a log's end and, of a long one, what surrounds its earlier complaints."""
    early: deque[str] = deque()
    tail: deque[Window] = deque()
    size = 0
    for window in windows(log):
        tail.append(window)
        if (len(tail) - 1) * (window.end - window.start) > _MAX_TAIL or len(tail) > 3:
            old = tail.popleft()
            for stretch in _stretches(old):
                if size < _MAX_EARLY or _PHASE.match(stretch):
                    early.append(stretch)
                    size += len(stretch)
            while size > 2 * _MAX_EARLY:
                size -= len(early.popleft())
    text = "".join([*early, *(window.text[window.start : window.end] for window in tail)])
    lines, blanks = [], 0
    # configure does not end a check's line when it gives up in the middle of the check.
    text = _PREFIX.sub("", text).replace("... configure: error:", "...\nconfigure: error:")
    text = _MAKE_IN_MID_LINE.sub("\n", text)
    for line in text.split("\n"):
        line = _narrowed(line).rstrip()
        blanks = 0 if line else blanks + 1
        if blanks <= _MOST_BLANK:
            lines.append(line)
    return lines


def _stretches(window: Window) -> list[str]:
    text, found, done = window.text, [], window.start
    while complaint := _COMPLAINT.search(text, done, window.end):
        start = max(done, window.line_start(max(complaint.start() - _AROUND, 0)))
        found += _phases(text, done, start)
        done = window.line_end(min(complaint.end() + _AROUND, len(text)))
        found.append(text[start:done] + "\n")
    return found + _phases(text, done, window.end)


def _phases(text: str, start: int, end: int) -> list[str]:
    return [f"{found[0]}\n" for found in islice(_PHASE.finditer(text, start, end), _MOST_PHASES)]


def _narrowed(line: str) -> str:
    """Cut a very long line down to its complaint, or else to its start, and its end."""
    if len(line) <= _WIDEST:
        return line
    complaint = _COMPLAINT.search(line)
    start = max(complaint.start() - 250, 0) if complaint else 0
    end = start + _WIDEST - 300
    return line[start:] if end + 300 >= len(line) else f"{line[start:end]} … {line[-200:]}"
