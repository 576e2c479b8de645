"""Parses bash's grammar, and leaves words as written.

It accepts more than bash does. What it cannot make sense of becomes an `Unparsed` node.
"""

import re
import shlex
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from envgen.scaffold.ci.files import Budget

_BLANK = re.compile(r"(?:[ \t\r\f\v]++|\\\r?\n|#[^\n]*+)*+")
_OPERATOR = re.compile(
    r"\d*+(?:<<<|<<-?|>[>|]|<>|[<>]&|[<>](?!\())|&>>?|&&|\|[|&]?|;;&?|;&|[;&\n()]"
)
_REDIRECTION = re.compile(r"(\d*+|&)[<>]++[-&|]?")
_HERE_DOCUMENT = re.compile(r"\d*+<<-?")
_PLAIN = re.compile(
    r"(?:[^ \t\r\f\v\n'\"`$\\;&|<>()]++|\\.?|\$\$|\$\[[^][\n]*+\]|\$(?![({']))++", re.DOTALL
)
_SUBSCRIPT = re.compile(r"\w++\[[^][\n'\"`{}]*+\](?=\+?=)")
_FLAT_QUOTATION = re.compile(r"'[^']*+'|\$'(?:[^\\']++|\\.)*+'|`(?:[^\\`]++|\\.)*+`", re.DOTALL)
# For each opener: its closer, and what counts on the way there.
_NESTING = {
    '"': ('"', re.compile(r"\\.|\$[({$]|[\"`]", re.DOTALL)),
    "${": ("}", re.compile(r"\\.|\$[({'$]|['\"`}]", re.DOTALL)),
    "(": (")", re.compile(r"\\.|\$[({'$]|['\"`()]", re.DOTALL)),
}
_ARM_ENDS = (";;", ";&", ";;&")
_ENDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}", ")", *_ARM_ENDS))
_SEPARATORS = ("\n", ";", "&")
_AFTER_WORDS = frozenset((*_SEPARATORS, "&&", "||", "|", "|&", ")", *_ARM_ENDS, ""))
_OPENERS = ("if", "case", "for", "select", "while", "until", "{", "(", "[[", "function")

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


@dataclass(frozen=True)
class Unparsed:
    """Stands for a line that is not valid, or for a missing `fi` or the like."""


Node = (
    Simple
    | Test
    | Redirected
    | Pipeline
    | Chain
    | If
    | Case
    | For
    | While
    | Group
    | Function
    | Unparsed
)


class _Invalid(Exception):
    """A quotation or a bracket is not closed, or a word is out of place."""


def parse(text: str, budget: Budget) -> Block:
    return _Parser(text, 0, budget).block()


def end_of_nested(text: str, start: int, budget: Budget) -> int:
    """Give the position after the quotation or the substitution that opens at `start`."""
    try:
        return _Lexer(text, start, budget).end_of_nested(start)
    except _Invalid:
        return len(text)


def tokens(text: str, budget: Budget) -> list[str]:
    """Split a text into words and operators, as far as it is valid."""
    found, lexer = [], _Lexer(text, 0, budget)
    with suppress(_Invalid):
        while token := lexer.take():
            found.append(token)
    return found


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


class _Lexer:
    """Reads words and operators as they are asked for. A here-document becomes a here-string."""

    def __init__(self, text: str, start: int, budget: Budget) -> None:
        self._text, self._budget = text, budget
        self._position = start
        self._previous = ""
        self._ahead: deque[tuple[str, int]] = deque()  # each token with its end
        self.end = start  # of the last token that was taken

    def peek(self) -> str:
        """Give the next token, or nothing at the end of the text."""
        if not self._ahead:
            self._read_ahead()
        return self._ahead[0][0]

    def take(self) -> str:
        self.peek()
        token, self.end = self._ahead.popleft()
        return token

    def skip_line(self, position: int) -> None:
        """Go on after the line of the first token from a position on."""
        start = _end_of(_BLANK, self._text, position)
        self._position = self.end = self._text.find("\n", start) + 1 or len(self._text)
        self._ahead.clear()

    def _read_ahead(self) -> None:
        """Read one token, or the rest of the line if here-documents follow that."""
        found = [self._token()]
        if not _HERE_DOCUMENT.fullmatch(found[0][0]):
            self._ahead += found
            return
        while found[-1][0] not in ("\n", ""):
            found.append(self._token())
        for index, (token, end) in enumerate(found[:-2]):
            if _HERE_DOCUMENT.fullmatch(token):
                delimiter, after = found[index + 1]
                word = self._here_document(delimiter)
                found[index : index + 2] = [("<<<", end), (word, after)]
        self._ahead += [*found[:-1], (found[-1][0], self._position)]

    def _here_document(self, delimiter: str) -> str:
        """Read its lines, and give them as a quoted word."""
        bare, text, lines = re.sub(r"['\"\\]", "", delimiter), self._text, []
        while (start := self._position) < len(text):
            self._budget.spend()
            self._position = text.find("\n", start) + 1 or len(text)
            if text[start : self._position].strip() == bare:
                break
            lines.append(text[start : self._position])
        body = "".join(lines).removesuffix("\n")
        return shlex.quote(body) if bare != delimiter else '"' + body.replace('"', '\\"') + '"'

    def _token(self) -> tuple[str, int]:
        self._budget.spend()
        text = self._text
        start = _end_of(_BLANK, text, self._position)
        if self._previous == "=~":
            end = self._end_of_word(start, is_regex=True)
        else:
            end = self._end_of_arithmetic(start)
        if end == start:
            end = _end_of(_OPERATOR, text, start)
        if end == start:
            end = self._end_of_word(start, is_regex=False)
        self._position, self._previous = end, text[start:end]
        return self._previous, end

    def _end_of_word(self, start: int, *, is_regex: bool) -> int:
        text = self._text
        position = _end_of(_SUBSCRIPT, text, start)
        while (position := _end_of(_PLAIN, text, position)) < len(text):
            mark = text[position]
            is_pattern = mark == "(" and (is_regex or text[position - 1] in "?*+@!")
            if is_pattern or mark in "'\"`$" or text.startswith(("<(", ">("), position):
                position = self.end_of_nested(position)
            elif mark == "(" and text[position - 1] == "=":
                position = self._end_of_array(position)
            elif mark == "|" and is_regex:
                position += 1
            else:
                break
        return position

    def _end_of_array(self, start: int) -> int:
        items = _Lexer(self._text, start + 1, self._budget)
        with self._budget.deeper():
            while (item := items.take()) != ")":
                if not item:
                    raise _Invalid
        return items.end

    def _end_of_arithmetic(self, start: int) -> int:
        """Give the position after `((...))`, or else `start`, as for a subshell in a subshell."""
        if self._text.startswith("((", start):
            with suppress(_Invalid):
                end = self.end_of_nested(start + 1)
                if self._text.startswith(")", end):
                    return end + 1
        return start

    def end_of_nested(self, start: int) -> int:
        text = self._text
        if flat := _FLAT_QUOTATION.match(text, start):
            self._budget.spend()
            return flat.end()
        with self._budget.deeper():
            if text.startswith(("$(", "<(", ">("), start):
                end = self._end_of_arithmetic(start + 1)
                if end > start + 1:
                    return end
                return _Parser(text, start + 2, self._budget).end_of_substitution()
            opener = "${" if text.startswith("${", start) else text[start]
            if opener in _NESTING:
                closer, marks = _NESTING[opener]
                position = start + len(opener)
                while found := marks.search(text, position):
                    self._budget.spend()
                    if found[0] == closer:
                        return found.end()
                    is_escape = found[0].startswith(("\\", "$$"))
                    position = found.end() if is_escape else self.end_of_nested(found.start())
        self._budget.spend((len(text) - start) // 100)  # for the search to the end
        raise _Invalid


class _Parser:
    def __init__(self, text: str, start: int, budget: Budget) -> None:
        self._budget, self._lexer = budget, _Lexer(text, start, budget)
        self._peek, self._take = self._lexer.peek, self._lexer.take
        self._awaited: tuple[str, ...] = ()  # the words that end the blocks which are open
        self._recovers = True

    def end_of_substitution(self) -> int:
        """Only the grammar tells which `)` ends `$(`. An error is left to the line around it."""
        self._recovers = False
        self._body(")")
        return self._lexer.end

    def _accept(self, *wanted: str) -> str:
        return self._take() if self._peek() in wanted else ""

    def _skip(self, *unwanted: str) -> None:
        while self._accept(*unwanted):
            pass

    def block(self, *ends: str) -> Block:
        """Parse commands up to one of `ends`, or to the end of a block around this one."""
        nodes: list[Node] = []
        outer = self._awaited
        self._awaited = awaited = (*outer, *ends)
        while True:
            start = self._lexer.end
            try:
                if self._accept(*_SEPARATORS):
                    continue
                if self._peek() in ("", *awaited):
                    break
                nodes.append(self._chain())
            except _Invalid:
                nodes.append(self._unparsed())
                self._lexer.skip_line(start)
        self._awaited = outer
        return tuple(nodes)

    def _unparsed(self) -> Unparsed:
        if not self._recovers:
            raise _Invalid
        return Unparsed()

    def _body(self, end: str) -> Block:
        nodes = self.block(end)
        return nodes if self._accept(end) else (self._unparsed(), *nodes)

    def _chain(self) -> Node:
        first, rest = self._pipeline(), []
        while sign := self._accept("&&", "||"):
            self._skip("\n")
            rest.append((sign, self._pipeline()))
        return Chain(first, tuple(rest)) if rest else first

    def _pipeline(self) -> Node:
        is_negated = False
        while self._accept("!"):
            is_negated = not is_negated
        commands = [self._command()]
        while self._accept("|", "|&"):
            self._skip("\n")
            commands.append(self._command())
        return Pipeline(tuple(commands), is_negated) if is_negated or commands[1:] else commands[0]

    def _command(self) -> Node:
        if self._peek() in _ENDS:
            raise _Invalid
        with self._budget.deeper():
            prefix = self._prefix()
            node = self._compound()
            words, file, text, appends = self._words(_ENDS if node else ())
            if self._accept("("):
                if node is not None or len(prefix + words) != 1 or not self._accept(")"):
                    raise _Invalid
                return self._function((prefix + words)[0])
        node = node or Simple(prefix + words)
        return Redirected(node, file, text, appends) if file or text else node

    def _prefix(self) -> tuple[str, ...]:
        """Take the keywords that may stand before a compound command."""
        keyword = self._accept("time", "coproc")
        if keyword == "coproc" and self._peek() not in _OPENERS:
            return (self._take(),)  # its name, or its program
        if keyword == "time":
            self._skip("-p")
        return (keyword,) if keyword else ()

    def _words(self, ends: Collection[str] = ()) -> tuple[tuple[str, ...], str, str, bool]:
        """Take the words up to an operator, and their redirections as `Redirected` has them."""
        words, file, text, appends = list[str](), "", "", False
        while self._peek() not in _AFTER_WORDS and self._peek() not in ("(", *ends):
            word = self._take()
            if not _REDIRECTION.fullmatch(word):
                words.append(word)
            elif word in (">", ">>", "1>", "1>>", "&>", ">&", ">|"):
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
        match self._accept(*_OPENERS):
            case "if":
                return self._if()
            case "case":
                return self._case()
            case "for" | "select":
                return self._for()
            case "while" | "until" as keyword:
                return While(self._body("do"), self._body("done"), keyword == "while")
            case "{":
                return Group(self._body("}"), is_subshell=False)
            case "(":
                return Group(self._body(")"), is_subshell=True)
            case "[[":
                return Test(tuple(word for word in self._up_to("]]") if word != "\n"))
            case "function":
                name = self._take()
                if self._accept("(") and not self._accept(")"):
                    return Function(name, Group(self._body(")"), is_subshell=True))
                return self._function(name)
        return None

    def _up_to(self, end: str) -> list[str]:
        words = []
        while (word := self._take()) != end:
            if not word:
                raise _Invalid
            words.append(word)
        return words

    def _function(self, name: str) -> Function:
        self._skip("\n")
        return Function(name, self._command())

    def _for(self) -> For:
        name = self._take()
        self._skip("\n")
        words = self._words()[0] if self._accept("in") else ('"$@"',)
        self._skip(*_SEPARATORS)
        opener = self._accept("do", "{")
        return For(name, words, self._body("}" if opener == "{" else "done"))

    def _if(self) -> Node:
        branches = [(self._body("then"), self.block("elif", "else", "fi"))]
        while self._accept("elif"):
            branches.append((self._body("then"), self.block("elif", "else", "fi")))
        if self._accept("else"):
            branches.append(((), self.block("fi")))
        if not self._accept("fi"):
            return Group((self._unparsed(), If(tuple(branches))), is_subshell=False)
        return If(tuple(branches))

    def _case(self) -> Case:
        word, arms = self._take(), []
        self._skip("\n", "in")
        while not self._accept("esac"):
            patterns = tuple(each for each in self._up_to(")") if each not in ("(", "|"))
            arms.append((patterns, self.block("esac", *_ARM_ENDS)))
            self._skip("\n", *_ARM_ENDS)
        return Case(word, tuple(arms))
