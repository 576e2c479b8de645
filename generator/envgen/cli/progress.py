"""Progress on standard error: a live table on a terminal, and plain lines elsewhere."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import click

from envgen.model import Result
from envgen.progress import Progress
from envgen.secrets import mask_known


class _Lines:
    def update(self, name: str, activity: str) -> None:
        self.message(f"{name}: {activity}")

    def finish(self, name: str, outcome: str) -> None:
        self.message(f"{name}: {outcome}")

    def count(self, ended: Sequence[Result]) -> None:
        """Show that the last of these has ended, and leave its verdict to the summary."""
        if not ended[-1].cached:
            self.finish(ended[-1].name, "done")

    def message(self, message: str) -> None:
        click.echo(mask_known(message), err=True)


class _Live:
    """A row for each thing under way. What has ended scrolls above the rows."""

    def __init__(self) -> None:
        from rich import console, progress

        self.rows = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", style="bold", markup=False),
            progress.TextColumn("{task.fields[activity]}", markup=False),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True, markup=False, highlight=False, emoji=False),
            transient=True,
            redirect_stdout=False,
        )
        self._tasks: dict[str, progress.TaskID] = {}
        self._guard = threading.Lock()

    def update(self, name: str, activity: str) -> None:
        with self._guard:
            if name not in self._tasks:
                self._tasks[name] = self.rows.add_task(name, total=None, activity=activity)
            self.rows.update(self._tasks[name], activity=activity)

    def finish(self, name: str, outcome: str) -> None:
        self._remove(name)
        self.message(f"{name}: {outcome}")

    def count(self, ended: Sequence[Result]) -> None:
        self._remove(ended[-1].name)
        counts = Counter(result.status for result in ended)
        self.update("so far", ", ".join(f"{count} {status}" for status, count in counts.items()))

    def _remove(self, name: str) -> None:
        with self._guard:
            if name in self._tasks:
                self.rows.remove_task(self._tasks.pop(name))

    def message(self, message: str) -> None:
        self.rows.console.print(mask_known(message), soft_wrap=True)


class _Display:
    """Shows plain lines, and on a terminal the live table once something is under way.

    The table is slow to import, so a cached run does without it.
    """

    def __init__(self, stack: ExitStack, summarised: bool) -> None:
        self._stack, self._summarised = stack, summarised
        self._guard = threading.Lock()
        self._shown: _Lines | _Live = _Lines()
        self.unshown: list[Result] = []

    def update(self, name: str, activity: str) -> None:
        with self._guard:
            if isinstance(self._shown, _Lines) and sys.stderr.isatty():
                live = _Live()
                self._stack.enter_context(live.rows)
                self._shown = live
        self._shown.update(name, activity)

    def finish(self, name: str, outcome: str) -> None:
        self._shown.finish(name, outcome)

    def verdict(self, result: Result) -> None:
        if not self._summarised:
            self.finish(result.name, result.verdict)
            return
        with self._guard:
            self.unshown.append(result)
            self._shown.count(self.unshown)

    def message(self, message: str) -> None:
        self._shown.message(message)


@contextmanager
def showing_progress(*, summarised: bool = False) -> Iterator[Progress]:
    """Give a Progress. If a summary follows, verdicts are shown only when the run is cut short."""
    with ExitStack() as stack:
        display = _Display(stack, summarised)
        try:
            yield display
        except BaseException:
            for result in list(display.unshown):
                display.finish(result.name, result.verdict)
            raise
