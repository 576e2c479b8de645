"""envgen shell"""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from envgen.cli.options import (
    F,
    complete_name,
    file_option,
    locked_option,
    offline_option,
    source_option,
    where_option,
)
from envgen.cli.progress import showing_progress
from envgen.model import Selection


def visit_options(command: F) -> F:
    """What `shell` and `run` share, for `visit`."""
    options = (
        click.argument("name", required=False, shell_complete=complete_name),
        file_option,
        where_option,
        source_option,
        click.option("--failed", is_flag=True, help="Use the build tree that the last test left."),
        click.option("--root", is_flag=True, help="Be root, to install something for a try."),
        click.option("--gpus", is_flag=True, help="Attach the engine's GPUs."),
        locked_option,
        offline_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def visit(
    program: Sequence[str],
    *,
    name: str | None,
    file: Path | None,
    where: tuple[str, ...],
    source: Path | None,
    failed: bool,
    root: bool,
    gpus: bool,
    locked: bool,
    offline: bool,
) -> int:
    from envgen import matrix
    from envgen.engine.connection import connect
    from envgen.harness import Options, shell
    from envgen.settings import Settings

    signal.signal(signal.SIGHUP, signal.default_int_handler)  # the terminal's window was closed
    if sys.stdin.isatty() and sys.stderr.isatty():
        name = _choose(matrix.select([name] if name else [], file, where, source=source), name)
    selection = matrix.select_one(name, file, where, source=source)
    options = Options(gpus=gpus, locked=locked)
    with showing_progress() as progress:
        engine = connect(Settings.from_environment(offline=offline), progress)
        if selection.environments[0].recipe.platform != engine.platform:
            selection = matrix.select_one(
                name, file, where, platform=engine.platform, source=source
            )
        job = shell.prepare(selection, engine, options, progress)
    program = program or shell.INTERACTIVE
    return shell.visit(job, engine, options, progress, program, failed=failed, root=root)


def _choose(selections: Sequence[Selection], given: str | None) -> str:
    names = [each.name for selection in selections for each in selection.environments]
    if given in names or len(names) == 1:
        return given if given in names else names[0]
    for number, name in enumerate(names, 1):
        click.echo(f"{number:3}  {name}", err=True)
    choices = {str(number): name for number, name in enumerate(names, 1)} | {n: n for n in names}
    kind = click.Choice(list(choices))
    return choices[click.prompt("Environment", "1", type=kind, show_choices=False, err=True)]


@click.command("shell")
@visit_options
def command(**options: Any) -> int:
    """Open a shell in an environment, in the source folder.

    There, `step build` and `step test` run the project's steps as `envgen test` does.
    """
    return visit((), **options)
