"""The errors that envgen reports to its user. Each carries the exit status it ends a run with."""

import errno
from pathlib import Path
from typing import Self


class EnvgenError(Exception):
    """The root of envgen's errors. Its text is its cause, any evidence, and then its fix."""

    exit_status = 3

    def __init__(self, cause: str, fix: str = "", *, evidence: str = "") -> None:
        self.cause = cause  # what went wrong
        self.fix = fix  # what to do next, as a sentence or as a clause in lower case
        self.evidence = evidence  # what a tool printed, or the lines that show the cause
        if evidence:
            separator = "\n"
        elif cause.endswith("."):
            separator = " "
        else:
            separator = "; " if fix[:1].islower() else "\n"
        super().__init__(separator.join(filter(None, (cause, evidence, fix))))

    @classmethod
    def wrapping(cls, context: str, error: "EnvgenError") -> Self:
        """Make an error with `context` before another's cause, and with its evidence and fix."""
        return cls(context + error.cause, error.fix, evidence=error.evidence)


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

    def __init__(
        self, cause: str, fix: str = "", *, evidence: str = "", log: Path | None = None
    ) -> None:
        super().__init__(cause, fix, evidence=evidence)
        self.log = log


class Unsolvable(EnvgenError):
    """A solver found that some packages do not exist, or cannot be had together."""

    exit_status = 2


_OS_ERROR_FIXES = {
    errno.EROFS: "Name a place that can be written.",
    errno.EACCES: "Check its owner and its permissions.",
    errno.ENOSPC: "Free some disk space, with `envgen prune` for one.",
}


def describe_os_error(error: OSError) -> str:
    """Give the file, the cause and the fix, in place of an error's number."""
    if not error.strerror:
        return str(error)
    path = error.filename2 or error.filename
    place = f"{path}: " if path else ""
    return f"{place}{error.strerror}. {_OS_ERROR_FIXES.get(error.errno or 0, '')}".strip()
