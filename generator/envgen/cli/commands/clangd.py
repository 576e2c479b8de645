"""envgen clangd"""

from collections.abc import Sequence
from pathlib import Path

import click

from envgen import workflow
from envgen.cli.options import (
    WithTrailing,
    locked_option,
    offline_option,
    query_options,
    with_option,
)
from envgen.cli.progress import showing_progress
from envgen.errors import InputError
from envgen.model import Selection, Use
from envgen.workflow import Query

_FORM = "clangd's own options go after --, as in: envgen clangd NAME -- --clang-tidy"


@click.command("clangd", cls=WithTrailing, epilog=_FORM)
@query_options(Use.CONTAINER, several=False)
@with_option
@locked_option
@offline_option
def command(
    query: Query, packages: Sequence[str], locked: bool, offline: bool, trailing: Sequence[str]
) -> int:
    """Run clangd in an environment, as an editor's language server.

    Of several environments it takes the first that `envgen test` has written compile commands for.
    """
    from envgen.editor import clangd
    from envgen.image.tool_layer import ensure_tools

    settings = query.settings(offline=offline)
    with showing_progress() as progress:
        engine, selections = workflow.connect(query, settings, progress)
        clangd.require_local(engine)
        selection = _choose(selections, query.name, settings.home)
        job = workflow.prepare_job(selection, engine, progress, locked=locked)
        program, wanted = clangd.packages_for(job, packages)
        progress.message(f"Starting {program} in {job.name}.")
        tools = ensure_tools(selection, job.tag, wanted, engine, progress)
    return clangd.serve(job, tools, [program, *trailing], engine, progress)


def _choose(selections: Sequence[Selection], name: str | None, home: Path) -> Selection:
    """Choose an environment without a prompt, since standard input is the editor's."""
    from envgen.editor.paths import EditorPaths

    found = [(each.matrix, one) for each in selections for one in each.environments]
    if not found:
        raise InputError("No environment is left to run clangd in.", "`envgen list` says why.")
    named = [pair for pair in found if pair[1].name == name]
    tested = [pair for pair in found if EditorPaths.of(*pair, home).database.exists()]
    matrix, environment = (named or tested or found)[0]
    return Selection(matrix=matrix, environments=(environment,), rejected=())
