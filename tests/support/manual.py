"""The manual's pages, and the files and commands that a page gives its reader."""

import re
from dataclasses import dataclass, field

from support import ROOT

PAGES = sorted(
    [
        *(ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")),
        *ROOT.glob("docs/**/*.md"),
    ]
)
FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```\n")
PROMPT = re.compile(r"(?:\((\S+)\) /work/source )?\$ (.*)")  # `$ ls`, `(app) /work/source $ ls`


@dataclass
class File:
    name: str
    text: str


@dataclass
class Command:
    line: str
    shell: str | None = None  # the environment in whose shell it is typed
    output: list[str] | None = field(default_factory=list)  # None if the page shows none
    status: int = 0


def walk_through(page):
    """List a page's files and commands, in order.

    An `sh` block holds commands, and a `console` block commands with their output. The last one
    exits with N if the next paragraph says "exit status is N". Any other block is a file, whose
    name ends the paragraph before it.
    """
    pieces = FENCE.split(page.read_text("utf-8"))
    actions = []
    for index in range(1, len(pieces), 3):
        before, language, body, after = pieces[index - 1 : index + 3]
        if language == "sh":
            actions += [Command(line, output=None) for line in body.splitlines()]
        elif language == "console":
            actions += _transcript(body)
            paragraph = " ".join(after.strip().partition("\n\n")[0].split())
            if stated := re.search(r"exit status is (\d+)", paragraph):
                actions[-1].status = int(stated[1])
        else:
            named = re.search(r"`([\w.]+)`:\s*$", before)
            assert named, f"{page.name} does not say which file holds:\n{body}"
            actions.append(File(named[1], body))
    return actions


def _transcript(body):
    commands = []
    for line in body.splitlines():
        if typed := PROMPT.fullmatch(line):
            commands.append(Command(typed[2], shell=typed[1]))
        else:
            commands[-1].output.append(line)
    return commands


def shows(shown, output):
    """Tell whether output is as a page shows it, but for `...`, spacing, colours and durations."""
    pieces = _plain("\n".join(shown)).split("...")
    pattern = ".*".join(re.escape(piece.strip()) for piece in pieces)
    return re.fullmatch(pattern, _plain(output)) is not None


def _plain(text):
    text = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text)
    text = re.sub(r"(?<= )(\d+m ?)?\d+(\.\d)?s\b", "TIME", text)  # 3.5s and 1m15s
    return " ".join(text.split())
