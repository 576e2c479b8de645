"""Follows the script of `ctest -S`, for the options with which it configures the project."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from envgen.buildsystems.cmake.trace import is_true
from envgen.buildsystems.command_line import split
from envgen.buildsystems.survey import words_of
from envgen.scaffold.ci.files import Budget, Files, PastLimit
from envgen.scaffold.ci.model import UNKNOWN, Command, Job, is_known
from envgen.scaffold.ci.shell.changes import text_at
from envgen.scaffold.ci.shell.conditions import all_of, any_of, negated, parts_of, searches

_TOKEN = re.compile(
    r'#?\[=*+\[.*?(?:\]=*+\]|$)|#[^\n]*+|"(?:[^"\\]|\\.)*+"|[()]|[^\s()"#]++', re.DOTALL
)
_REFERENCE = re.compile(r"\$(ENV)?\{([\w.+-]*+)\}")
_CACHE_LINE = re.compile(r"(?m)^[ \t]*+(\w{1,80}+)(?::[A-Z]++)?=(.{1,500})")
_DEFINITION = re.compile(r"-D\s*+(\w{1,80}+)(?::[A-Z]++)?=(.*)", re.DOTALL)
_FOR_THE_BUILD = re.compile(r"CC|CXX|\w{1,4}FLAGS")
_FOR_CDASH = re.compile(r"SITE|BUILDNAME|(CTEST|DART|CDASH)_\w+|GIT_EXECUTABLE")
_MOST_ROUNDS = 32  # of a loop
_CONSTANT = re.compile(r"(?i)on|off|yes|no|true|false|y|n|\d+")
_BLOCKS = {"if": "endif", "foreach": "endforeach", "while": "endwhile"}
_BLOCKS |= {"macro": "endmacro", "function": "endfunction"}

Call = tuple[str, tuple[str, ...]]
"""A command's name, and its arguments as they are written."""


@dataclass(frozen=True, kw_only=True)
class Dashboard:
    options: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    configures: bool = False
    is_complete: bool = False  # it was seen to configure, and all the options are known


def dashboard_of(command: Command, job: Job, files: Files) -> Dashboard | None:
    """Give what a command's CTest script would configure, if it runs one."""
    pairs = list(split(command.words[1:100], ("-S", "--script", "-D", "-C")))
    given = dict(pairs)
    path, _, argument = (given.get("-S") or given.get("--script", "")).partition(",")
    if command.program != "ctest" or not path:
        return None
    variables = {"CTEST_SCRIPT_ARG": argument}
    if "-C" in given:
        variables["CTEST_CONFIGURATION_TYPE"] = given["-C"]
    for option, value in pairs:
        if option == "-D" and (definition := _DEFINITION.fullmatch(f"-D{value}")):
            variables[definition[1]] = definition[2]
    script = _Script(variables, command, files, lambda path: text_at(path, job, files))
    try:
        script.include(command.path(path))
    except PastLimit as limit:
        if files.budget.is_spent:
            raise
        files.cut_short(f"The CTest script of {job.name} in {job.file}", limit)
        return None
    return script.dashboard()


class _Script:
    def __init__(
        self, given: Mapping[str, str], command: Command, files: Files, text: Callable[[str], str]
    ) -> None:
        self._files, self._text = files, text
        self._given = given
        self._variables = {**given, "UNIX": "1", "CMAKE_CURRENT_SOURCE_DIR": command.directory}
        for name, value in command.env.items():
            self._variables[f"ENV{{{name}}}"] = value
        self._configured: list[str] | None = None
        self._can_configure = False
        self._macros: dict[str, Sequence[Call]] = {}  # each starts with its declaration

    def include(self, path: str) -> None:
        self._variables["CMAKE_CURRENT_LIST_DIR"] = posixpath.dirname(path)
        self._variables["CMAKE_CURRENT_LIST_FILE"] = path
        self._variables.setdefault("CTEST_SCRIPT_DIRECTORY", posixpath.dirname(path))
        self._variables.setdefault("CTEST_SCRIPT_NAME", posixpath.basename(path))
        calls = self._files.parsed(self._text(path), _calls)
        self._can_configure |= any(name == "ctest_configure" for name, _ in calls)
        self._run(calls)

    def dashboard(self) -> Dashboard:
        """Where no call configures, as when a file is missing, any variable may hold options."""
        items = [] if self._configured is None else list(self._configured)
        values: dict[str, str] = {}
        env = {}
        for name, value in self._variables.items():
            if name.startswith("ENV{"):
                if _FOR_THE_BUILD.fullmatch(name[4:-1]) and is_known(value):
                    env[name[4:-1]] = value
            elif re.search("(?i)cache", name):
                values.update(_CACHE_LINE.findall(value))
            elif name == "CTEST_CONFIGURE_COMMAND" or not self._can_configure:
                items += value.split(";") if ";" in value else words_of(value)
                if name in self._given and not re.match("CTEST_|CDASH_", name) and value:
                    items += [] if "-D" in value else [f"-D{name}={value}"]
        for name in ("CTEST_CONFIGURATION_TYPE", "CTEST_BUILD_CONFIGURATION"):
            if self._variables.get(name):
                values.setdefault("CMAKE_BUILD_TYPE", self._variables[name])
        for item in items:
            if definition := _DEFINITION.fullmatch(item.strip()):
                values[definition[1]] = definition[2].strip("'\"")
        options = [f"-D{k}={v.strip()}" for k, v in values.items() if not _FOR_CDASH.fullmatch(k)]
        configures = self._configured is not None
        return Dashboard(
            options=tuple(options[:100]),
            env=env,
            configures=configures,
            is_complete=configures and is_known("".join([*items, *options])),
        )

    def _run(self, calls: Sequence[Call]) -> None:
        position = 0
        with self._files.budget.deeper():
            while position < len(calls):
                name, written = calls[position]
                end = _end_of_block(calls, position, self._files.budget)
                if name == "if":
                    self._choose(_branches(calls[position:end], self._files.budget))
                elif name in ("macro", "function") and written:
                    self._macros[written[0].lower()] = calls[position:end] or [(name, written)]
                elif name == "foreach":
                    self._loop(
                        [self._expanded(each) for each in written], calls[position + 1 : end]
                    )
                elif name not in _BLOCKS:
                    self._call(name, [self._expanded(each) for each in written])
                position = end + 1

    def _loop(self, arguments: Sequence[str], body: Sequence[Call]) -> None:
        variable, *items = arguments or [""]
        if items[:2] == ["IN", "LISTS"]:
            items = [self._variables.get(name, "") for name in items[2:]]
        elif items[:1] in (["IN"], ["RANGE"]):
            items = items[2:] if "ITEMS" in items else []
        for item in [*filter(None, ";".join(items).split(";"))][:_MOST_ROUNDS]:
            self._variables[variable] = item
            self._run(body)

    def _invoke(self, macro: Sequence[Call], arguments: Sequence[str]) -> None:
        """Follow a macro, or a function as if it were one."""
        (_, (_, *parameters)), *body = macro
        self._variables |= dict(zip(parameters, arguments, strict=False))
        self._variables["ARGN"] = ";".join(arguments[len(parameters) :])
        self._run(body)

    def _call(self, name: str, arguments: list[str]) -> None:
        variables = self._variables
        match name, arguments:
            case "set", [variable, *values, "CACHE", _, _]:
                variables.setdefault(variable, ";".join(values))
            case ("set", [variable, *values, "PARENT_SCOPE"]) | ("set", [variable, *values]):
                variables[variable] = ";".join(values)
            case "list", ["APPEND", variable, *values]:
                variables[variable] = ";".join(filter(None, [variables.get(variable), *values]))
            case "string", ["APPEND", variable, *values]:
                variables[variable] = variables.get(variable, "") + "".join(values)
            case "string", ["CONCAT", variable, *values]:
                variables[variable] = "".join(values)
            case "file", ["WRITE" | "APPEND", path, *texts] if path.endswith("CMakeCache.txt"):
                variables["its cache"] = "\n".join([variables.get("its cache", ""), *texts])
            case "string", ["TOUPPER" | "TOLOWER" as change, text, variable]:
                variables[variable] = text.upper() if change == "TOUPPER" else text.lower()
            case "string", ["REPLACE", old, new, variable, *texts] if old and len(new) < 20:
                variables[variable] = "".join(texts).replace(old, new)
            case "get_filename_component", [variable, path, "PATH" | "DIRECTORY"]:
                variables[variable] = posixpath.dirname(path)
            case "get_filename_component", [variable, path, "ABSOLUTE" | "REALPATH"]:
                variables[variable] = posixpath.normpath(path)
            case _ if name in self._macros:
                self._invoke(self._macros[name], arguments)
            case "execute_process", _ if "OUTPUT_VARIABLE" in arguments[:-1]:
                variables[arguments[arguments.index("OUTPUT_VARIABLE") + 1]] = UNKNOWN
            case "include", [path, *_] if path.endswith((".cmake", ".ctest")) and is_known(path):
                directory = variables["CMAKE_CURRENT_LIST_DIR"]
                self.include(posixpath.normpath(posixpath.join(directory, path)))
                self._variables["CMAKE_CURRENT_LIST_DIR"] = directory
            case "ctest_configure", _:
                options = dict(zip(arguments, [*arguments[1:], ""], strict=False))
                self._configured = options.get("OPTIONS", "").split(";")
            case ("find_program" | "get_filename_component", [variable, *_]) | (
                "string" | "list",
                [_, *_, variable],
            ):
                variables[variable] = UNKNOWN

    def _choose(self, branches: Sequence[Sequence[Call]]) -> None:
        """Follow each branch that may run. What they set differently becomes unknown."""
        before, after = self._variables, []
        for (name, condition), *body in branches:
            result = True if name == "else" else self._holds(list(condition))
            if result is not False:
                self._files.budget.spend(len(before) // 10)
                self._variables = dict(before)
                self._run(body)
                after.append(self._variables)
                self._variables = before
            if result:
                break
        else:
            after.append(before)
        self._variables = dict(after[0])
        for other in after[1:]:
            for name in [*self._variables, *other]:
                ours, theirs = self._variables.get(name, ""), other.get(name, "")
                self._variables[name] = ours if ours == theirs else _common(ours, theirs)

    def _holds(self, words: list[str]) -> bool | None:
        with self._files.budget.deeper():
            self._files.budget.spend(len(words))
            for sign, combine in (("OR", any_of), ("AND", all_of)):
                if len(parts := parts_of(words, (sign,))) > 1:
                    return combine([self._holds(part) for part in parts])
            match words:
                case ["NOT", *rest]:
                    return negated(self._holds(rest))
                case ["(", *inside, ")"]:
                    return self._holds(inside)
                case ["DEFINED", name]:
                    value = self._variables.get(self._expanded(name))
                    return None if value == UNKNOWN else value is not None
                case [word]:
                    value = self._expanded(word)
                    if is_known(value) and not _CONSTANT.fullmatch(value):
                        value = self._variables.get(value, "")
                    return is_true(value) if is_known(value) else None
                case [left, "STREQUAL" | "EQUAL", right]:
                    left, right = self._operand(left), self._operand(right)
                    return left == right if is_known(left + right) else None
                case [left, "MATCHES", right]:
                    return searches(self._expanded(right), self._operand(left), self._files.budget)
        return None

    def _operand(self, word: str) -> str:
        value = self._expanded(word)
        return value if word.startswith('"') else self._variables.get(value, value)

    def _expanded(self, word: str) -> str:
        def value_of(found: re.Match[str]) -> str:
            name = f"ENV{{{found[2]}}}" if found[1] else found[2]
            return self._files.budget.spend_on(self._variables.get(name, ""))

        if word.startswith(("[[", "[=")):
            return self._files.budget.spend_on(word.strip("[=]"))
        if word.startswith('"'):
            word = word[1:-1].replace("\\\n", "").replace("\\n", "\n").replace('\\"', '"')
        return self._files.budget.spend_on(_REFERENCE.sub(value_of, _REFERENCE.sub(value_of, word)))


def _common(ours: str, theirs: str) -> str:
    """Keep the items or the lines that two values share."""
    sign = "\n" if "\n" in ours else ";"
    others = set(theirs.split(sign))
    shared = [item for item in ours.split(sign) if item and item in others and item != UNKNOWN]
    return sign.join([*shared, UNKNOWN])


def _calls(text: str, budget: Budget) -> list[Call]:
    calls: list[Call] = []
    name, arguments, depth = "", list[str](), 0
    for token in _TOKEN.findall(text):
        budget.spend()
        if token.startswith("#"):
            continue
        if token == ")":
            depth = max(depth - 1, 0)
            if depth == 0:
                calls.append((name, tuple(arguments)))
        if depth > 0:
            arguments.append(token)
        elif token == "(":
            arguments = []
        else:
            name = token.lower()
        if token == "(":
            depth += 1
    return calls


def _end_of_block(calls: Sequence[Call], start: int, budget: Budget) -> int:
    """Give the position of the command that closes another, or its own if it opens no block."""
    depth = 0
    for position in range(start, len(calls)):
        budget.spend()
        if calls[position][0] in _BLOCKS:
            depth += 1
        elif calls[position][0] in _BLOCKS.values():
            depth -= 1
        if depth <= 0:
            return position
    return len(calls)


def _branches(calls: Sequence[Call], budget: Budget) -> list[list[Call]]:
    """Split an `if` without its end. Each branch starts with its condition."""
    branches, position = [[calls[0]]], 1
    while position < len(calls):
        end = _end_of_block(calls, position, budget)
        if calls[position][0] in ("elseif", "else"):
            branches.append([])
        branches[-1] += calls[position : end + 1]
        position = end + 1
    return branches
