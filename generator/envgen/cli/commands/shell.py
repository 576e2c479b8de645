"""envgen shell"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from envgen import workflow
from envgen.cli.options import (
    Advising,
    F,
    locked_option,
    offline_option,
    query_options,
    with_option,
)
from envgen.cli.progress import showing_progress
from envgen.errors import InputError
from envgen.model import Selection, Use
from envgen.progress import Progress
from envgen.workflow import Query

if TYPE_CHECKING:
    from envgen.engine.connection import Engine
    from envgen.image.tool_layer import ToolImage


def shell_options(command: F) -> F:
    """Add the options that `shell` and `run` share, for `open_shell`."""
    options = (
        query_options(Use.CONTAINER, several=False, steps=True),
        click.option("--failed", is_flag=True, help="Use the build tree that the last test left."),
        click.option(
            "--root",
            is_flag=True,
            help="Run as root, to install packages that last until you exit.",
        ),
        click.option("--gpus", is_flag=True, help="Attach the engine's GPUs."),
        with_option,
        locked_option,
        offline_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def open_shell(
    program: Sequence[str],
    *,
    query: Query,
    failed: bool,
    root: bool,
    gpus: bool,
    packages: Sequence[str],
    locked: bool,
    offline: bool,
) -> int:
    from envgen.sandbox import shell
    from envgen.sandbox.options import RunOptions
    from envgen.source import checkout, git_settings

    settings = query.settings(offline=offline)
    options = RunOptions(gpus=gpus, locked=locked)
    with showing_progress() as progress:
        engine, selections = workflow.connect(query, settings, progress)
    selection = _choose(selections, query.name)
    source = selection.environments[0].project.source
    needed = []
    if not failed:
        checkout.require_consent_for_source(source, "read" if engine.remote else "write")
        needed = ["git-lfs"] if not engine.remote and git_settings.uses_lfs(source) else []
    with showing_progress() as progress:
        job = workflow.prepare_job(selection, engine, progress, locked=locked)
        tools = _tools(selection, job.tag, packages, needed, engine, progress)
    program = program or shell.INTERACTIVE
    return shell.run_interactive(
        job, engine, options, progress, program, failed=failed, root=root, tools=tools
    )


def _tools(
    selection: Selection,
    tested: str,
    given: Sequence[str],
    needed: Sequence[str],
    engine: "Engine",
    progress: Progress,
) -> "ToolImage | None":
    """Make the layer of tools. Offline, the matrix's may be left out, but not those of --with."""
    packages = {*selection.matrix.shell_packages, *needed, *given}
    if not packages:
        return None
    from envgen.image.tool_layer import ensure_tools, find_tools

    if given or not engine.settings.offline:
        return ensure_tools(selection, tested, packages, engine, progress)
    found = find_tools(engine, tested, packages)
    if found is None:
        what = "shell.packages" if selection.matrix.shell_packages else " ".join(needed)
        progress.message(f"warning: {what} is left out, since --offline allows no download.")
    return found


def _choose(selections: Sequence[Selection], name: str | None) -> Selection:
    """Give the one environment that is meant. Of several, a user at a terminal picks one."""
    found = {
        each.name: Selection(matrix=selection.matrix, environments=(each,), rejected=())
        for selection in selections
        for each in selection.environments
    }
    if name in found or len(found) == 1:
        return found.get(name or "") or found.popitem()[1]
    numbered = {str(number): each for number, each in enumerate(found, 1)}
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError(
            f"this needs one environment, and {len(found)} match.",
            "Name one, or narrow them with --where:\n  " + "\n  ".join(found),
        )
    for number, each in numbered.items():
        click.echo(f"{number:>3}  {each}", err=True)
    choice = click.Choice([*numbered, *found])
    answer = click.prompt("Environment", "1", type=choice, show_choices=False, err=True)
    return found[numbered.get(answer, answer)]


@click.command("shell", cls=Advising, epilog="For one command, use: envgen run NAME -- COMMAND")
@shell_options
def command(**options: Any) -> int:
    """Open a shell in an environment, in the source directory.

    There, `step` runs the project's steps as `envgen test` does, and `step build` only one.

    \b
    Examples:
      envgen shell                     choose among the environments of ./envgen.yaml
      envgen shell NAME --failed       in the build tree of a failed test
      envgen shell NAME --with gdb     with a debugger
    """
    return open_shell((), **options)
