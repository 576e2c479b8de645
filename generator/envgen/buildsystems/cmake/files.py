"""Reading CMake's language without running it: its commands, and the conditions around tests."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from envgen import limits
from envgen.buildsystems import names
from envgen.buildsystems.reading import own_directory, own_file, text_of

# A comment or a string that is not closed runs to the end, so that nothing is searched twice.
_TOKEN = re.compile(
    r"#\[(={0,99})\[.*?(?:\]\1\]|\Z)|#[^\n]*|[()]"
    r'|"(?:[^"\\]+|\\.){0,9999}"?|(?:[^\s()#"\\]+|\\.){1,9999}',
    re.DOTALL,
)
LONGEST_WORD = 1000  # characters that are kept
_MOST_ARGUMENTS = 1000
_DEEPEST = 40  # of files that include each other, and of the blocks in one
_WORDS_PER_FILE = 10  # what it counts to look for one
_MOST_GUARDS = 500
_MOST_SWITCHES = 20  # of one condition
OPENS_BLOCK = ("if", "function", "macro")
CLOSES_BLOCK = ("endif", "endfunction", "endmacro")
_DECLARES_TESTS = re.compile(r"add_test|enable_testing|\w*(add|discover)_\w*tests?")
_OPERATORS = re.compile(
    r"AND|OR|NOT|DEFINED|EXISTS|TARGET|COMMAND|POLICY|MATCHES|IN_LIST|IS_\w+"
    r"|(STR|VERSION_)?(EQUAL|LESS|GREATER)(_EQUAL)?"
)

Switches = Mapping[str, bool]
"""The truth that each of some variables must have."""


class CMakeFiles:
    """Reads each file below a directory once, until the limit of words is reached."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._seen: set[Path] = set()
        self._words_left = limits.CMAKE_WORDS

    def claim(self, path: Path, depth: int) -> Path | None:
        """Give a file's real path, if it is to be read. `depth` counts those that include it."""
        self._words_left -= _WORDS_PER_FILE
        file = own_file(path, self._root) if depth <= _DEEPEST else None
        if file is None or file in self._seen or not file.is_relative_to(self._root):
            return None
        self._seen.add(file)
        return file

    def commands(self, file: Path) -> Iterator[tuple[str, list[str]]]:
        """Give each command's name in lower case, and its arguments without their quotes."""
        name, brackets, blocks = "", 0, 0
        words: list[str] = []
        for token in self._tokens(file):
            if brackets == 0:
                name = name if token == "(" else token.lower()
                words, brackets = [], int(token == "(")
                continue
            brackets += {"(": 1, ")": -1}.get(token, 0)
            if brackets == 0:
                blocks = max(0, blocks + (name in OPENS_BLOCK) - (name in CLOSES_BLOCK))
                if blocks > _DEEPEST:
                    return
                yield name, words
            elif len(words) < _MOST_ARGUMENTS:
                words.append(token.strip('"'))

    def _tokens(self, file: Path) -> Iterator[str]:
        for found in _TOKEN.finditer(text_of(file) if self._words_left > 0 else ""):
            self._words_left -= 1
            if self._words_left < 0:
                return
            if not found[0].startswith("#"):
                yield found[0][:LONGEST_WORD]


@dataclass(frozen=True)
class Outline:
    """What a project's CMake files say of its tests, along every branch."""

    name: str
    guards: list[list[Switches]]  # for each place that declares tests, the conditions around it
    assigned: set[str]  # the variables that its files give a value
    options: set[str]  # its own, and not a dependency's
    custom_targets: list[str]  # those with a command
    excluded: list[str]  # the programs that the default build leaves out


def outline(source: Path, below: str = "") -> Outline:
    """Read a project's CMake files. `below` is the directory of the first, from the source."""
    top = own_directory(source / below, source)
    reader = _Reader(top or source)
    if top and (first := reader.files.claim(top / "CMakeLists.txt", 0)):
        reader.walk(first, top, [], 0)
    return Outline(
        name=reader.name,
        guards=reader.guards,
        assigned=reader.assigned,
        options=reader.options,
        custom_targets=reader.custom_targets,
        excluded=reader.excluded,
    )


class _Reader:
    def __init__(self, root: Path) -> None:
        self.name = ""
        self.guards: list[list[Switches]] = []
        self.assigned: set[str] = set()
        self.options: set[str] = set()
        self.custom_targets: list[str] = []
        self.excluded: list[str] = []
        self.files = CMakeFiles(root)

    def walk(self, file: Path, directory: Path, outer: list[Switches], depth: int) -> None:
        blocks: list[Switches] = []
        for command, written in self.files.commands(file):
            words = [self._expanded(word) for word in written]
            here = [*outer, *blocks][:_DEEPEST]
            if command in OPENS_BLOCK:
                blocks.append(_switches(words) if command == "if" else {})
            elif command in ("elseif", "else") and blocks:
                blocks[-1] = _switches(words) if command == "elseif" else _negated(blocks[-1])
            elif command in CLOSES_BLOCK:
                del blocks[-1:]
            elif command == "return" and len(blocks) == 1:
                outer = [*outer, _negated(blocks[0])][:_DEEPEST]
            elif command == "add_subdirectory" and words:
                below = directory / words[0]
                if _holds_tests(words[0]):
                    self._found_tests(here)
                inner = self.files.claim(below / "CMakeLists.txt", depth + 1)
                if inner and not _is_vendored(below, words[0]):
                    self.walk(inner, below, here, depth + 1)
            elif command == "include" and words:
                for name in (words[0], f"cmake/{words[0]}.cmake"):
                    if inner := self.files.claim(directory / name, depth + 1):
                        self.walk(inner, directory, here, depth + 1)
            elif _DECLARES_TESTS.fullmatch(command):
                self._found_tests(here)
            elif words:
                self._note(command, words)

    def _found_tests(self, conditions: list[Switches]) -> None:
        if len(self.guards) < _MOST_GUARDS and conditions not in self.guards:
            self.guards.append(conditions)

    def _note(self, command: str, words: list[str]) -> None:
        if command == "project":
            self.name = self.name or words[0]
        elif command.endswith("option"):
            self.options.add(words[0])
        elif command == "set":
            self.assigned.add(words[0])
        elif command == "add_executable" and "EXCLUDE_FROM_ALL" in words:
            self.excluded.append(words[0])
        elif command == "add_custom_target":
            first = next((word for word in words[1:] if word != "ALL"), "DEPENDS")
            if "COMMAND" in words or first not in ("DEPENDS", "SOURCES", "COMMENT"):
                self.custom_targets.append(words[0])

    def _expanded(self, word: str) -> str:
        word = re.sub(r"^\$\{(CMAKE_CURRENT_(SOURCE|LIST)|PROJECT_SOURCE)_DIR\}/", "", word)
        return re.sub(r"\$\{(CMAKE_)?PROJECT_NAME\}", lambda _: self.name, word)[:LONGEST_WORD]


def _holds_tests(written: str) -> bool:
    return names.is_test_directory(Path(written).name)


def _is_vendored(directory: Path, written: str) -> bool:
    """Tell whether a subdirectory is another project, by its name, licence or repository."""
    if _holds_tests(written):
        return False
    if names.is_vendored(written) or any(map(names.is_googletest, written.split("/"))):
        return True
    return any(any(directory.glob(each)) for each in (".git", "LICENSE*", "COPYING*"))


def _switches(condition: list[str]) -> Switches:
    """Name the variables that a condition tests for truth, each with the value that meets it."""
    switches = {}
    negations = [False]  # of each open bracket
    for before, word, after in zip(["", *condition], condition, [*condition[1:], ""], strict=False):
        negated = negations[-1] != (before == "NOT")
        name = word.removeprefix("${").removesuffix("}")
        alone = before in ("", "(", "AND", "OR", "NOT") and after in ("", ")", "AND", "OR")
        if word == "(":
            negations.append(negated)
        elif word == ")":
            negations = negations[:-1] or [False]
        elif alone and re.fullmatch(r"[A-Za-z_][\w+.-]*", name) and not _OPERATORS.fullmatch(name):
            switches[name] = not negated
    return dict(islice(switches.items(), _MOST_SWITCHES))


def _negated(switches: Switches) -> Switches:
    return {name: not truth for name, truth in switches.items()}
