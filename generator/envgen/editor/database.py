"""A test's compile commands, rewritten for the host and for clangd."""

import json
import os
import posixpath
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envgen import limits
from envgen.editor import recorded
from envgen.editor.paths import CHECKOUT, DATABASE, EditorPaths
from envgen.errors import EngineError, InputError
from envgen.layout import SOURCE, WORK
from envgen.model import ExpandedMatrix
from envgen.project_files import OutputDirectory
from envgen.util import bounded_json, log
from envgen.util.files import write_text

if TYPE_CHECKING:
    from envgen.engine.containers import Container
    from envgen.record.model import BuildRecord
    from envgen.sandbox.config import Sandbox

_WORD = re.compile(r"""(?:[^\s"'\\]+|\\.|"(?:[^"\\]+|\\.){0,999}"?|'[^']*'){1,999}""", re.DOTALL)
_QUOTED = re.compile(r"""\\(.)|'([^']*)'|"((?:[^"\\]+|\\.){0,999})"?""", re.DOTALL)
_TAKES_A_DIRECTORY = ("-I", "-isystem", "-iquote", "-idirafter")
_TAKES_A_PATH = (*_TAKES_A_DIRECTORY, "-include", "-imacros", "-c")
_JOINED = re.compile(r"(-I|-isystem|-iquote|-idirafter)=?(.+)")
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_FAULTS = (OSError, InputError, ValueError, LookupError, TypeError, AttributeError)
_MOST_PATHS = 300_000  # each is looked for in the checkout, or made under .envgen
_LONGEST_PATH = 1000
_MOST_WORDS = 100_000  # of one command
_linking = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Command:
    directory: str
    file: str
    arguments: Sequence[str]  # each path is absolute, and a word of its own


def save(
    record: "BuildRecord",
    files: Collection[str],
    box: "Container",
    sandbox: "Sandbox",
    records: Path,
) -> None:
    """Keep the commands that a test ran. A test never fails for this.

    `files` are the source's. For one that was not compiled, the command is that which the build
    system plans, or else that of an earlier test.
    """
    saved = records / DATABASE
    try:
        old = saved.read_text(encoding="utf-8") if saved.exists() else "[]"
        commands = _read(list(islice(recorded.entries(record), limits.COMPILE_ENTRIES + 1)))
        compiled = {_in_source(record, command.file) for command in commands}
        if unreached := {name for name in files if name.endswith(_SOURCE_SUFFIXES)} - compiled:
            others = _planned(box, sandbox) or [
                each for each in _parse_leniently(old) if _in_source(record, each.file) in unreached
            ]
            commands += [each for each in others if _in_source(record, each.file) not in compiled]
        distinct = {(each.file, *each.arguments): each for each in commands}
        text = _dumps([distinct[key] for key in sorted(distinct)])
        if commands and text != old:
            write_text(saved, text)
    except _FAULTS as error:
        log.debug(f"{sandbox.job.name}: no {DATABASE}: {error}")


def _in_source(record: "BuildRecord", path: str) -> str:
    """Give a path from the source directory, by either of its names, or else as it is."""
    return record.in_source(path) or path.removeprefix(f"{SOURCE}/")


def _planned(box: "Container", sandbox: "Sandbox") -> list[Command]:
    system = sandbox.steps.system
    if not (system and system.planned_commands):
        return []
    script = f"exec 2>/dev/null; {system.planned_commands}"
    command = ["/envgen/with-env", "timeout", "120", "bash", "-c", script]
    try:
        status, text = box.run(command, user=sandbox.user, limit=limits.COMPILE_COMMANDS)
    except EngineError as error:
        log.debug(f"{sandbox.job.name}: the build system gave no {DATABASE}: {error}")
        return []
    return [] if status else _parse_leniently(sandbox.secrets().mask(text))


def _parse_leniently(text: str) -> list[Command]:
    try:
        return parse(text)
    except _FAULTS as error:  # the project may have made it
        log.debug(f"A {DATABASE} is left out: {error}")
        return []


def deliver(records: Path, paths: EditorPaths, matrix: ExpandedMatrix) -> None:
    """Write the saved commands under `.envgen`, unless they are there."""
    try:
        saved = records / DATABASE
        stamp = saved.stat().st_mtime_ns
        is_there = paths.output.holds(paths.database)
        if not (is_there and paths.database.stat().st_mtime_ns == stamp):
            _write(parse(saved.read_text(encoding="utf-8")), paths)
            os.utime(paths.database, ns=(stamp, stamp), follow_symlinks=False)
            _link_first(paths.output, matrix)
    except _FAULTS as error:  # the project may have made it
        log.debug(f"{paths.name}: no {DATABASE}: {error}")


def parse(text: str) -> list[Command]:
    """Read the commands. Raises ValueError for ones that are past a limit."""
    return _read(bounded_json.loads(text.encode(), limits.COMPILE_WORDS))


def _read(entries: Sequence[dict[str, Any]]) -> list[Command]:
    unquote = cache(partial(_QUOTED.sub, _unquoted))
    absolute = cache(_absolute)
    commands, room, characters = [], limits.COMPILE_WORDS, 0
    if len(entries) > limits.COMPILE_ENTRIES:
        raise ValueError(f"they are past the limit of {limits.COMPILE_ENTRIES:,} commands")
    for entry in entries:
        words = entry.get("arguments")
        if not words:
            words = [
                unquote(each[0])
                for each in islice(_WORD.finditer(entry["command"]), _MOST_WORDS + 1)
            ]
        room -= len(words)
        if room < 0:
            raise ValueError(f"they are past the limit of {limits.COMPILE_WORDS:,} words")
        if len(words) > _MOST_WORDS:
            raise ValueError(f"a command has more than {_MOST_WORDS:,} words")
        words = list(dropwhile(lambda word: word.rpartition("/")[2] == "ccache", words))
        directory, arguments = entry["directory"], [words[0]]
        for word in words[1:]:
            if arguments[-1] in _TAKES_A_PATH and not word.startswith("-"):
                arguments.append(absolute(directory, word))
            elif joined := _JOINED.fullmatch(word):
                arguments += [joined[1], absolute(directory, joined[2])]
            else:
                arguments.append(absolute(directory, word) if word == entry["file"] else word)
        file = absolute(directory, entry["file"])
        characters += sum(map(len, arguments))  # a long directory is repeated in each path
        if characters > 2 * limits.COMPILE_COMMANDS:
            raise ValueError("they are past the limit of size once their paths are absolute")
        lasting = absolute(directory, ".") if directory.startswith(f"{WORK}/") else SOURCE
        commands.append(Command(directory=lasting, file=file, arguments=arguments))
    return commands


def _unquoted(quoted: re.Match[str]) -> str:
    """Do as shlex does, whose time grows with the square of a word's length."""
    if quoted[3] is not None:
        return re.sub(r'\\(["\\])', r"\1", quoted[3])
    return quoted[1] or quoted[2]


def _absolute(directory: str, path: str) -> str:
    if max(len(directory), len(path)) > _LONGEST_PATH:
        raise ValueError(f"a path is longer than {_LONGEST_PATH:,} characters")
    return recorded.lasting_path(os.path.normpath(posixpath.join(directory, path)))


def _check_paths(commands: Sequence[Command]) -> None:
    depths = [directory.count("/") for directory in {each.directory for each in commands}]
    paths = {word for each in commands for word in each.arguments if word.startswith(WORK)}
    if sum(depths) + len(paths) > _MOST_PATHS or max(depths, default=0) > limits.RETURNED_DEPTH:
        raise ValueError("they name too many paths, or directories that are nested too deeply")


def _write(commands: Sequence[Command], paths: EditorPaths) -> None:
    _check_paths(commands)
    in_checkout = cache(paths.in_checkout)

    @cache
    def for_clangd(path: str) -> str:
        relative = in_checkout(path)
        return str(CHECKOUT / relative) if relative else path

    @cache
    def for_host(path: str) -> str:
        relative = in_checkout(path)
        return str(paths.project.source / relative if relative else paths.copy_of(path))

    adapted = [_adapted(command, for_clangd) for command in commands]
    paths.output.write(paths.clangd / DATABASE, _dumps(adapted))
    for directory in {command.directory for command in commands}:  # tools change into it
        paths.output.make_directory(paths.copy_of(directory))
    paths.output.write(paths.database, _dumps([_moved(command, for_host) for command in commands]))


def _moved(command: Command, move: Callable[[str], str]) -> Command:
    def moved(word: str) -> str:
        return move(word) if word.startswith(f"{WORK}/") else word

    return Command(
        directory=moved(command.directory),
        file=moved(command.file),
        arguments=list(map(moved, command.arguments)),
    )


def _adapted(command: Command, move: Callable[[str], str]) -> Command:
    """Rewrite a command for clangd. The test's copy, with generated headers, is searched last."""
    moved = _moved(command, move)
    arguments, late = list(moved.arguments), []
    for flag, old, new in zip(arguments, command.arguments[1:], arguments[1:], strict=False):
        if flag in _TAKES_A_DIRECTORY and old != new:
            late += ["-idirafter", old]
    if Path(arguments[0]).name == "nvcc":
        arguments = ["/envgen/host-compiler", *_as_clang(arguments[1:]), "-xcuda", moved.file]
    arguments[1:1] = late
    return Command(directory=command.directory, file=moved.file, arguments=arguments)


def _as_clang(nvcc: Sequence[str]) -> Iterator[str]:
    """Keep those of nvcc's options that decide what the code means."""
    words = iter(nvcc)
    for word in words:
        if word in (*_TAKES_A_DIRECTORY, "-include", "-D", "-U"):
            yield from (word, next(words, ""))
        elif word.startswith(("-D", "-U", "-std=")):
            yield word


def _dumps(commands: Sequence[Command]) -> str:
    return "[\n" + ",\n".join(json.dumps(vars(command)) for command in commands) + "\n]\n"


def _link_first(output: OutputDirectory, matrix: ExpandedMatrix) -> None:
    """Point `.envgen/compile_commands.json` at the first environment that has commands."""
    targets = (Path("editor", each.name, DATABASE) for each in matrix.environments)
    with _linking:
        if first := next(filter(output.holds, targets), None):
            output.link(DATABASE, first)
