"""What `-v` and `-vv` print. It goes to the logger `envgen`, below the level INFO."""

import shlex
import sys
from collections.abc import Sequence

from envgen.secrets import mask_known

DEBUG = 10  # as in `logging`
TRACEBACKS = DEBUG - 5


def debug(message: str) -> None:
    _log(DEBUG, message)


def command(words: Sequence[str], where: str = "host") -> None:
    """Note an external command, on the host or in a container."""
    _log(DEBUG, f"{where}$ {shlex.join(map(str, words))}")


def traceback(error: BaseException) -> None:
    """Note where an error arose that is shown as a message, or that became a result."""
    _log(TRACEBACKS, type(error).__name__, error)


def _log(level: int, message: str, error: BaseException | None = None) -> None:
    if "logging" in sys.modules:  # or else nobody listens, and it is slow to import
        import logging

        logging.getLogger("envgen").log(level, "%s", mask_known(message), exc_info=error)
