"""Progress on standard error: a live table on a terminal, and plain lines elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from envgen.model import Progress
from envgen.secrets import mask_known


class _Lines:
    def update(self, name: str, activity: str) -> None:
        self.message(f"{name}: {activity}")

    def finish(self, name: str, outcome: str) -> None:
        self.message(f"{name}: {outcome}")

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
        with self._guard:
            if name in self._tasks:
                self.rows.remove_task(self._tasks.pop(name))
        self.message(f"{name}: {outcome}")

    def message(self, message: str) -> None:
        self.rows.console.print(mask_known(message), soft_wrap=True)


class _Terminal:
    """Plain lines until something is under way, since the live table is slow to import."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._guard = stack, threading.Lock()
        self._shown: Progress = _Lines()

    def update(self, name: str, activity: str) -> None:
        with self._guard:
            if isinstance(self._shown, _Lines):
                live = _Live()
                self._stack.enter_context(live.rows)
                self._shown = live
        self._shown.update(name, activity)

    def finish(self, name: str, outcome: str) -> None:
        self._shown.finish(name, outcome)

    def message(self, message: str) -> None:
        self._shown.message(message)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    with ExitStack() as stack:
        yield _Terminal(stack)
