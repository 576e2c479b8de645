"""What the user has allowed a checkout to reach of the host, as `envgen allow` keeps it."""

import json
import os
import shlex
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from envgen import paths
from envgen.errors import InputError
from envgen.settings import home_directory
from envgen.util.files import write_text
from envgen.util.locks import file_lock
from envgen.util.text import plain, quote

VARIABLE = "ENVGEN_ALLOW"
EVERYTHING = "all"

_MEANINGS = {
    "read": "read this path",
    "write": "read and write this path",
    "env": "read this environment variable",
    "public": "read this environment variable, whose value is then not masked",
    "login": "use your logins (netrc, git's credential helpers, SSH) for this host",
    "address": "connect to this private, loopback or link-local address",
    "network": "use the network directly, with nothing recorded or checked",
    "tool": "run the program with this SHA-256, from a bundle, on this machine",
}
_IMPLIED_BY = {"read": "write", "env": "public"}
_PATH_KINDS = ("read", "write")


@dataclass(frozen=True, order=True)
class Grant:
    """One thing that a checkout may do, written KIND:SUBJECT, such as env:HF_TOKEN."""

    kind: str
    subject: str = ""  # a path is absolute, with no link in it
    written: str = field(default="", compare=False)  # a path as the checkout spells it

    @classmethod
    def parse(cls, text: str, checkout: Path) -> "Grant":
        """Read a grant as a user writes it. A relative path starts from the checkout."""
        kind, _, subject = text.partition(":")
        if kind not in _MEANINGS or bool(subject) == (kind == "network"):
            raise InputError(
                f"{quote(text)} is not a grant.",
                "Write read:PATH, write:PATH, env:NAME, public:NAME, login:HOST, address:HOST, "
                "tool:SHA256 or network.",
            )
        if kind in _PATH_KINDS:
            subject = os.path.realpath(checkout / os.path.expanduser(subject))  # noqa: PTH111
        elif kind in ("login", "address"):
            subject = subject.lower().removeprefix("[").removesuffix("]")
        return cls(kind, subject)

    def __str__(self) -> str:
        return f"{self.kind}:{self.subject}" if self.subject else self.kind

    def covers(self, asked: "Grant") -> bool:
        if self.kind not in (asked.kind, _IMPLIED_BY.get(asked.kind)):
            return False
        if self.kind in _PATH_KINDS:
            return Path(asked.subject).is_relative_to(self.subject)
        return self.subject == asked.subject


def describe(grants: Iterable[Grant]) -> str:
    """List grants for a person, one on each line."""
    # A subject is the checkout's text, and must not pass for another line or hide one.
    words = {grant: plain(str(grant)).replace("\n", "\\n") for grant in sorted(grants)}
    width = max(map(len, words.values()), default=0)
    return "\n".join(f"  {word:{width}}  {_MEANINGS[grant.kind]}" for grant, word in words.items())


class ConsentNeeded(InputError):
    """A checkout asks for something that the user has not allowed."""

    def __init__(self, checkout: Path, grants: Collection[Grant]) -> None:
        self.checkout, self.grants = checkout, sorted(grants)
        super().__init__(
            f"{checkout} asks for your consent to:\n{describe(grants)}",
            f"If you trust it, run `envgen allow` there. In CI, list them in {VARIABLE}.",
        )


class Consent:
    """The grants of one checkout: those that are kept for its path, and those in ENVGEN_ALLOW."""

    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self._file = paths.consent(_state_directory(checkout), checkout)

    def allows(self, asked: Grant) -> bool:
        words = _words_in_environment()
        if EVERYTHING in words and asked.kind != "public":
            return True
        given = [Grant.parse(word, self.checkout) for word in words if word != EVERYTHING]
        return any(grant.covers(asked) for grant in (*given, *self.kept()))

    def missing(self, asked: Iterable[Grant]) -> set[Grant]:
        return {grant for grant in set(asked) if not self.allows(grant)}

    def require(self, asked: Iterable[Grant]) -> None:
        """Raise ConsentNeeded for what is not allowed."""
        if missing := self.missing(asked):
            raise ConsentNeeded(self.checkout, missing)

    def kept(self) -> set[Grant]:
        return self._read()["allowed"]

    def asked(self) -> set[Grant]:
        """Give what the last run turned out to need, such as a download's login."""
        return self._read()["asked"]

    def forget_asked(self) -> None:
        if self.asked():
            self.allow(())

    def note_asked(self, grants: Iterable[Grant]) -> None:
        """Have the next `envgen allow` grant something that the matrix file does not show."""
        with self._changing():
            self._write(self.kept(), self.asked().union(grants))

    def allow(self, grants: Iterable[Grant]) -> None:
        with self._changing():
            self._write(self.kept().union(grants), set())

    def revoke(self, grants: Iterable[Grant]) -> None:
        with self._changing():
            self._write(self.kept().difference(grants), set())

    def _changing(self) -> AbstractContextManager[object]:
        return file_lock(self._file.with_suffix(".lock"))

    def _read(self) -> dict[str, set[Grant]]:
        stored = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        return {key: {Grant(*row) for row in stored.get(key, ())} for key in ("allowed", "asked")}

    def _write(self, allowed: set[Grant], asked: set[Grant]) -> None:
        stored = {
            "checkout": str(self.checkout),
            "allowed": [(grant.kind, grant.subject) for grant in sorted(allowed)],
            "asked": [(grant.kind, grant.subject) for grant in sorted(asked)],
        }
        write_text(self._file, json.dumps(stored, indent=1) + "\n")


def as_variable(grants: Iterable[Grant], checkout: Path) -> str:
    """Write grants as ENVGEN_ALLOW takes them, so that they hold in a clone at any path."""
    words = []
    for grant in sorted(set(grants)):
        subject = grant.subject
        if grant.written.startswith(("/", "~")):
            subject = grant.written
        elif grant.kind in _PATH_KINDS:
            subject = os.path.relpath(subject, checkout)
        word = shlex.quote(str(Grant(grant.kind, subject)))
        words.append(f"'{word}'" if "," in word and not word.startswith("'") else word)
    return " ".join(words)


def _words_in_environment() -> list[str]:
    """Split ENVGEN_ALLOW at spaces and commas. Quotes work as in a shell."""
    words = shlex.shlex(os.environ.get(VARIABLE, ""), posix=True)
    words.whitespace += ","
    words.whitespace_split, words.commenters = True, ""
    try:
        return list(words)
    except ValueError as error:
        raise InputError(f"{VARIABLE} cannot be read: {error}.") from None


def _state_directory(checkout: Path) -> Path:
    """Give ENVGEN_HOME, unless it lies in the checkout, which could then commit its own consent."""
    home = home_directory()
    if not (home.is_relative_to(checkout) or home.resolve().is_relative_to(checkout)):
        return home
    import platformdirs

    return platformdirs.user_state_path("envgen")
