"""Signs of life from work whose output goes to a log."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from envgen.util.concurrency import in_background
from envgen.util.text import plain
from envgen.util.units import duration_text

FIRST_BEAT = 15.0  # seconds
INTERVAL = 30.0


def heartbeat(
    show: Callable[[str], object], ending: Callable[[], bytes]
) -> AbstractContextManager[None]:
    """While the block lasts, `show` its time and the last line of its output's `ending`."""
    began = time.monotonic()

    def beat(ended: threading.Event) -> None:
        pause, before, since = FIRST_BEAT, None, began
        while not ended.wait(pause):
            now, output = time.monotonic(), ending()
            if output != before:
                before, since = output, now
            text = f"for {duration_text(round(now - began))}"
            if since < now:
                text += f", silent for over {duration_text(round(now - since))}"
            line = last_line(output)
            show(f"{text}: {line}" if line else f"{text}, with no output yet")
            pause = INTERVAL

    return in_background(beat)


def last_line(output: bytes) -> str:
    """The last line that is not blank, short and with nothing that would steer a terminal."""
    text = plain(output.decode(errors="replace").replace("\r", "\n"))
    line = text.strip().rpartition("\n")[2].strip()
    return line if len(line) <= 120 else f"{line[:117]}..."
