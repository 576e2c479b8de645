"""Ctrl-C, SIGTERM and a closed terminal. The first cleans up, and a second ends at once."""

import os
import signal
import time
from contextlib import suppress

_SAME_PRESS = 0.1  # seconds: `timeout` signals both the process and its group
_SHOW_CURSOR = b"\x1b[?25h"  # the live table hides it
_GIVING_UP = b"\nenvgen: interrupted again. The next run removes what this one left.\n"


class _Interrupts:
    def __init__(self) -> None:
        self._first: float | None = None

    def interrupt(self, *_: object) -> None:
        if self._first is not None and time.monotonic() - self._first > _SAME_PRESS:
            _exit_at_once()
        self._start_cleaning_up()

    def hang_up(self, *_: object) -> None:
        """Handle SIGHUP. A closed terminal may send several, and none cuts the clean-up short."""
        for stream in (1, 2):  # writing to a closed terminal is an error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        self._start_cleaning_up()

    def _start_cleaning_up(self) -> None:
        if self._first is None:
            self._first = time.monotonic()
            raise KeyboardInterrupt


def install_handlers() -> None:
    interrupts = _Interrupts()
    signal.signal(signal.SIGTERM, interrupts.interrupt)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as in a script's background job
        signal.signal(signal.SIGINT, interrupts.interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, interrupts.hang_up)


def _exit_at_once() -> None:
    """Leave as after a kill. Unwinding would wait for threads that wait for a stalled engine."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # in case this write blocks too
    with suppress(OSError):
        os.write(2, _SHOW_CURSOR * os.isatty(2) + _GIVING_UP)
    os._exit(130)
