"""The option -v, which every command takes."""

import sys
from contextlib import ExitStack

import click

_undo = ExitStack()


def option() -> click.Option:
    return click.Option(
        ["-v", "--verbose"],
        count=True,
        expose_value=False,
        callback=_switch_on,
        help="Print each external command, and why a cache missed. -vv adds tracebacks.",
    )


def _switch_on(context: click.Context, _: click.Parameter, count: int) -> None:
    if not count:
        return
    import logging

    from envgen.secrets import redact
    from envgen.util import log

    class Printer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            # Looked up each time, since a live table replaces the stream while it shows.
            print(redact(self.format(record)), file=sys.stderr)

    total = context.meta["envgen.verbosity"] = context.meta.get("envgen.verbosity", 0) + count
    logger = logging.getLogger("envgen")
    switch_off()  # -v may stand both before the command and after it
    printer = Printer()
    logger.addHandler(printer)
    _undo.callback(logger.removeHandler, printer)
    _undo.callback(logger.setLevel, logger.level)
    logger.setLevel(logging.DEBUG if total == 1 else log.TRACEBACKS)


def switch_off() -> None:
    """Leave the logger as it was, for whatever else runs in this process."""
    _undo.close()
