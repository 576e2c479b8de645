"""The errors that envgen reports to its user. Each carries the exit status it ends a run with."""

from pathlib import Path


class EnvgenError(Exception):
    """The root of envgen's errors. Its text names the cause and says what to do next."""

    exit_status = 3


class InputError(EnvgenError):
    """A matrix, lock, bundle, setting or argument is wrong."""

    exit_status = 2


class NothingSelected(InputError):
    """The names and filters are sound, and leave no environment."""


class EngineError(EnvgenError):
    """The container engine is missing, stopped or denied, or it failed."""


class DownloadError(EnvgenError):
    """A file could not be fetched, or is not the file that was expected."""


class BuildError(EnvgenError):
    """An image could not be built, or failed its check."""

    def __init__(self, message: str, log: Path | None = None) -> None:
        super().__init__(message)
        self.log = log


class Unsolvable(EnvgenError):
    """A solver found that some packages do not exist, or cannot be had together."""

    exit_status = 2
