"""How work tells its caller what is going on."""

from typing import Protocol

from envgen.model import Result


class Progress(Protocol):
    """Hears what is going on. Called from several threads."""

    def update(self, name: str, activity: str) -> None:
        """`name`, an environment or a shared job, has begun an activity."""

    def finish(self, name: str, outcome: str) -> None:
        """`name` has ended."""

    def verdict(self, result: Result) -> None:
        """An environment's test has ended."""

    def message(self, message: str) -> None:
        """A notice or a warning."""


class NullProgress:
    """The Progress that shows nothing."""

    def update(self, name: str, activity: str) -> None: ...

    def finish(self, name: str, outcome: str) -> None: ...

    def verdict(self, result: Result) -> None: ...

    def message(self, message: str) -> None: ...
