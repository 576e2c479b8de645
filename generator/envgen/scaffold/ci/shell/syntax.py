"""Parses the part of bash that CI scripts use. It is lenient, and leaves words as written."""

import re
import shlex
from dataclasses import dataclass

from envgen.scaffold.ci.files import Budget

_BLANK = re.compile(r"(?:[ \t\r]++|\\\n|#[^\n]*+)*+")
_OPERATOR = re.compile(
    r"\d?(?:<<<|<<-?|>>|[<>]&|[<>](?!\())|&>>?|&&|\|[|&]?|;;&?|;&|[;&\n)]|\((?!\()"
)
_REDIRECTION = re.compile(r"[\d&]?[<>]+[-&]?")
_PLAIN = re.compile(r"(?:[^\s'\"`$\\;&|<>()]++|\\.|\$(?![({]))++", re.DOTALL)
_SPECIAL = re.compile(r"\\.|\$[({]|['\"`()}]|(?<=\s)#[^\n'\"})]*+(?:'[a-z][^\n]*+)?", re.DOTALL)
_CLOSERS = {"$(": ")", "(": ")", "${": "}", '"': '"', "`": "`"}
_ENDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&"))
_SEPARATORS = ("\n", ";", "&")
_AFTER_WORDS = frozenset((*_SEPARATORS, "&&", "||", "|", "|&", ")", ";;", ";&", ";;&", ""))

Block = tuple["Node", ...]


@dataclass(frozen=True)
class Simple:
    words: tuple[str, ...]


@dataclass(frozen=True)
class Test:
    words: tuple[str, ...]  # between [[ and ]]


@dataclass(frozen=True)
class Redirected:
    command: "Node"
    file: str  # that gets its standard output
    text: str  # the word that is its standard input
    appends: bool = False


@dataclass(frozen=True)
class Pipeline:
    commands: Block
    is_negated: bool


@dataclass(frozen=True)
class Chain:
    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]  # each after its && or ||


@dataclass(frozen=True)
class If:
    branches: tuple[tuple[Block, Block], ...]  # each condition with its body; `else` has none


@dataclass(frozen=True)
class Case:
    word: str
    arms: tuple[tuple[tuple[str, ...], Block], ...]


@dataclass(frozen=True)
class For:
    name: str
    words: tuple[str, ...]
    body: Block


@dataclass(frozen=True)
class While:
    condition: Block
    body: Block
    goes_on: bool  # the condition's value at which it does: False for `until`


@dataclass(frozen=True)
class Group:
    body: Block
    is_subshell: bool


@dataclass(frozen=True)
class Function:
    name: str
    body: "Node"


Node = Simple | Test | Redirected | Pipeline | Chain | If | Case | For | While | Group | Function


def parse(text: str, budget: Budget) -> Block:
    return _Parser(text, budget).script()


def end_of_nested(text: str, start: int, budget: Budget) -> int:
    """Give the position after the quotation, substitution or brackets that open at `start`."""
    closers: list[str] = []
    position = start
    while found := _SPECIAL.search(text, position):
        budget.spend()
        mark, position = found[0], found.end()
        is_quoted = closers[-1:] == ['"']
        if mark.startswith("#") and closers[-1:] != [")"]:  # no comment starts here
            position = found.start() + 1
        elif closers and mark == closers[-1]:
            closers.pop()
        elif mark == "'" and not is_quoted:
            position = text.find("'", position) + 1 or len(text)
        elif mark in _CLOSERS and not (is_quoted and mark == "("):
            closers.append(_CLOSERS[mark])
        if not closers:
            return position
    return len(text)


def tokens(text: str, budget: Budget) -> list[str]:
    """Split a script into words and operators. A here-document becomes a here-string."""
    position, previous = 0, ""
    found: list[str] = []
    delimiters: list[int] = []  # where they are among the tokens
    while (position := _end_of(_BLANK, text, position)) < len(text):
        end = _end_of(_OPERATOR, text, position)
        if previous == "=~" and text[position] not in "'\"":
            end = _end_of(re.compile(r"(?:\\.|\S)++"), text, position)
        if end == position:
            end = max(_end_of_word(text, position, budget), position + 1)
        token, position = text[position:end], end
        budget.spend()
        if previous in ("<<", "<<-"):
            delimiters.append(len(found))
        found.append(token)
        previous = token
        if token == "\n":
            for index in delimiters:
                word, position = _here_document(text, position, found[index], budget)
                found[index - 1 : index + 1] = ["<<<", word]
            delimiters = []
    return found


def _here_document(text: str, start: int, delimiter: str, budget: Budget) -> tuple[str, int]:
    """Give its text as a quoted word, and the position after its last line."""
    bare, end, position = re.sub(r"['\"\\]", "", delimiter), start, start
    while position < len(text):
        budget.spend()
        position = text.find("\n", position) + 1 or len(text)
        if text[end:position].strip() == bare:
            break
        end = position
    body = text[start:end].removesuffix("\n")
    word = shlex.quote(body) if bare != delimiter else '"' + body.replace('"', '\\"') + '"'
    return word, position


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _end_of_word(text: str, start: int, budget: Budget) -> int:
    position = start + text.startswith(("<(", ">("), start)
    while (position := _end_of(_PLAIN, text, position)) < len(text):
        opens_list = text[position] == "(" and (position == start or text[position - 1] in "=<>@")
        if text[position] not in "'\"`$" and not opens_list:
            break
        position = end_of_nested(text, position, budget)
    return position


class _Parser:
    def __init__(self, text: str, budget: Budget) -> None:
        self._budget = budget
        self._pending = tokens(text, budget)[::-1]

    def script(self) -> Block:
        nodes: list[Node] = []
        while self._pending:
            nodes += self._block()
            self._take()  # a stray `fi` or the like
        return tuple(nodes)

    def _peek(self) -> str:
        return self._pending[-1] if self._pending else ""

    def _take(self) -> str:
        return self._pending.pop() if self._pending else ""

    def _accept(self, *wanted: str) -> str:
        return self._take() if self._peek() in wanted else ""

    def _skip(self, *unwanted: str) -> None:
        while self._accept(*unwanted):
            pass

    def _block(self, end: str = "") -> Block:
        nodes = []
        self._skip(*_SEPARATORS)
        while self._pending and self._peek() not in _ENDS:
            nodes.append(self._chain())
            self._skip(*_SEPARATORS)
        self._accept(end)
        return tuple(nodes)

    def _chain(self) -> Node:
        first, rest = self._pipeline(), []
        while sign := self._accept("&&", "||"):
            self._skip("\n")
            rest.append((sign, self._pipeline()))
        return Chain(first, tuple(rest)) if rest else first

    def _pipeline(self) -> Node:
        is_negated = bool(self._accept("!"))
        commands = [self._command()]
        while self._accept("|", "|&"):
            self._skip("\n")
            commands.append(self._command())
        return Pipeline(tuple(commands), is_negated) if is_negated or commands[1:] else commands[0]

    def _command(self) -> Node:
        with self._budget.deeper():
            node = self._compound()
            words, file, text, appends = self._words()
            if node is None and self._accept("("):
                self._accept(")")
                return self._function(words[0] if words else "")
        node = node or Simple(words)
        return Redirected(node, file, text, appends) if file or text else node

    def _words(self) -> tuple[tuple[str, ...], str, str, bool]:
        """Take the words up to an operator, and their redirections as `Redirected` has them."""
        words, file, text, appends = list[str](), "", "", False
        while self._peek() not in _AFTER_WORDS and self._peek() != "(":
            word = self._take()
            if not _REDIRECTION.fullmatch(word):
                words.append(word)
            elif word in (">", ">>", "1>", "1>>", "&>", ">&"):
                file, appends = self._take(), word.endswith(">>")
            elif word == "<<<":
                text = self._take()
            elif word == "<" and words[:1] == ["patch"]:
                words += ["-i", self._take()]
            elif word == "<":
                source = self._take()
                text = f'"${source[1:]}"' if source.startswith("<(") else f'"$(cat {source})"'
            else:
                self._take()
        return tuple(words), file, text, appends

    def _compound(self) -> Node | None:
        match self._accept("if", "case", "for", "while", "until", "{", "(", "[[", "function"):
            case "if":
                return self._if()
            case "case":
                return self._case()
            case "for":
                name = self._take()
                words = self._words()[0] if self._accept("in") else ('"$@"',)
                self._skip(*_SEPARATORS, "do")
                return For(name, words, self._block("done"))
            case "while" | "until" as keyword:
                return While(self._block("do"), self._block("done"), keyword == "while")
            case "{":
                return Group(self._block("}"), is_subshell=False)
            case "(":
                return Group(self._block(")"), is_subshell=True)
            case "[[":
                inside = []
                while (word := self._take()) not in ("]]", ""):
                    inside.append(word)
                return Test(tuple(word for word in inside if word != "\n"))
            case "function":
                name = self._take()
                if self._accept("("):
                    self._accept(")")
                return self._function(name)
        return None

    def _function(self, name: str) -> Function:
        self._skip("\n")
        return Function(name, self._command())

    def _if(self) -> If:
        branches = [(self._block("then"), self._block())]
        while self._accept("elif"):
            branches.append((self._block("then"), self._block()))
        if self._accept("else"):
            branches.append(((), self._block()))
        self._accept("fi")
        return If(tuple(branches))

    def _case(self) -> Case:
        word, arms = self._take(), []
        self._skip("\n", "in")
        while self._pending and not self._accept("esac"):
            patterns = []
            while (pattern := self._take()) not in (")", ""):
                if pattern not in ("(", "|"):
                    patterns.append(pattern)
            arms.append((tuple(patterns), self._block()))
            self._skip("\n", ";;", ";&", ";;&")
        return Case(word, tuple(arms))
