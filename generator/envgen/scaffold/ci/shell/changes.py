"""Reads the commands that only change files, and gives a file's text after such changes."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from envgen.buildsystems.command_line import program_of, split
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Change, Job

_MOST_FILES = 20  # of one command
_RSYNC_VALUES = ("--exclude", "--include", "--exclude-from", "--filter")


def changes_by(
    words: Sequence[str], path: Callable[[str], str], is_directory: Callable[[str], bool]
) -> Iterator[Change]:
    """`path` makes a path absolute, and `is_directory` takes such a one."""
    match [program_of(words), *words[1:100]]:
        case ["rsync", *rest]:
            operands = [value for option, value in split(rest, _RSYNC_VALUES) if not option]
            if operands[1:] and ":" not in "".join(operands):
                operands = [f"{each}." if each.endswith("/") else each for each in operands]
                yield from _copies(operands, path, is_directory, is_link=False)
        case ["cp" | "mv" | "ln", *rest] | ["cmake", "-E", "copy" | "copy_if_different", *rest]:
            operands = [re.sub(r"(^|(?<=/))\*$", ".", w) for w in rest if not w.startswith("-")]
            if operands[1:] and "-t" not in rest:
                is_link = program_of(words) == "ln" and not any(
                    "r" in w for w in rest if w[:1] == "-"
                )
                yield from _copies(operands, path, is_directory, is_link=is_link)
        case ["sed" | "perl" as program, *rest]:
            yield from _edits(program, rest, path)
        case ["git", "apply", *rest] | ["patch", *rest]:
            pairs = list(split(rest, ("-p", "-i", "-d")))
            given = dict(pairs)
            editor = ("git", "-C", path(given.get("-d", ".")), "apply", f"-p{given.get('-p', 1)}")
            for option, value in pairs[:_MOST_FILES]:
                if option == ("-i" if program_of(words) == "patch" else ""):
                    yield Change(path=path(value), editor=editor)


def _copies(
    operands: Sequence[str],
    path: Callable[[str], str],
    is_directory: Callable[[str], bool],
    *,
    is_link: bool,
) -> Iterator[Change]:
    *sources, written = operands
    is_into = bool(sources[1:]) or written.endswith(("/", ".")) or is_directory(path(written))
    for source in sources[:_MOST_FILES]:
        target = path(written)
        if is_into:
            target = path(posixpath.join(written, posixpath.basename(source.rstrip("/"))))
        if is_link:  # whose path starts from the link's directory
            source = posixpath.join(posixpath.dirname(target), source)
        yield Change(path=target, source=path(source))


def _edits(program: str, words: Sequence[str], path: Callable[[str], str]) -> Iterator[Change]:
    editor, operands, rest = [program], [], iter(words)
    has_script = is_in_place = False
    for word in rest:
        if not word.startswith("-"):
            operands.append(word)
            continue
        editor.append(word)
        is_in_place |= word.startswith("--in-place") or (word[1:2] != "-" and "i" in word[:4])
        if word in ("-e", "--expression") or (word[1:2] != "-" and word.endswith("e")):
            editor.append(next(rest, UNKNOWN))
            has_script = True
    if operands and not has_script:
        editor.append(operands.pop(0))
    for file in operands[:_MOST_FILES] if is_in_place else ():
        yield Change(path=path(file), editor=tuple(editor))


def text_at(path: str, job: Job, files: Files, changes: Sequence[Change] | None = None) -> str:
    """Give a file's text after some changes, or else all of the job's. An edit is not applied."""
    changes = job.changes if changes is None else changes
    files.budget.spend(len(changes) // 20)
    pieces = []
    for change in reversed(changes):
        if change.path != path or change.editor:
            continue
        if change.source:
            path = change.source
            continue
        pieces.append(files.budget.spend_on(change.text))
        if not change.appends:
            return "".join(reversed(pieces))
    return "".join([files.text(job.name_of(path) or UNKNOWN), *reversed(pieces)])


def origin_of(path: str, job: Job, files: Files, changes: Sequence[Change]) -> str | None:
    """Name the checkout's file of which a path has a copy after some changes, if any."""
    files.budget.spend(len(changes) // 20)
    for change in reversed(changes):
        if change.source and f"{path}/".startswith(f"{change.path}/"):
            name = job.name_of(change.source + path.removeprefix(change.path))
            if name and files.has(name):
                return name
    return None
