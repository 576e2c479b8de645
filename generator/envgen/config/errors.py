"""Gather what is wrong with a file, so that all of it is shown at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from envgen.consent import ConsentNeeded
from envgen.errors import InputError
from envgen.util.text import quote

MAX_ERRORS = 100


@dataclass(frozen=True, kw_only=True, order=True)
class Location:
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class LocatedError(InputError):
    """Errors that already name their locations."""


class ErrorCollector:
    def __init__(self, subject: str = "the matrix") -> None:
        self._subject = subject
        self._found: dict[tuple[Location, str], None] = {}

    def __len__(self) -> int:
        return len(self._found)

    def add(self, location: Location, message: str) -> None:
        self._found[location, message] = None
        if len(self._found) >= MAX_ERRORS:
            raise self.error()

    @contextmanager
    def at(self, location: Location, subject: str = "") -> Iterator[None]:
        """Record an InputError from the block as an error at `location`, and carry on after it."""
        try:
            yield
        except InputError as error:
            self.record(error, location, subject)

    def record(self, error: InputError, location: Location, subject: str) -> None:
        """Add an error. One that holds the errors so far ends the reading instead."""
        if isinstance(error, LocatedError | ConsentNeeded):
            raise error
        self.add(location, f"{subject}: {error}" if subject else str(error))

    def stop(self, location: Location, message: str) -> NoReturn:
        """Record an error that reading cannot go on from."""
        self.add(location, message)
        raise self.error()

    def claim(self, name: str, location: Location, taken: dict[str, Location]) -> None:
        """Add an environment's name to `taken`. Case does not count, as names become paths."""
        if first := taken.get(name.lower()):
            self.add(
                location,
                f"two environments are named {quote(name)}, the other from {first}; "
                "give an include entry a name of its own",
            )
        taken.setdefault(name.lower(), location)

    def check(self) -> None:
        if self._found:
            raise self.error()

    def error(self) -> LocatedError:
        ordered = sorted(self._found, key=lambda found: found[0])
        lines = [f"{location}: {message}" for location, message in ordered]
        if len(lines) > 1:
            more = " or more" if len(lines) >= MAX_ERRORS else ""
            lines.insert(0, f"{self._subject} has {len(lines)}{more} errors:")
        return LocatedError("\n".join(lines))
