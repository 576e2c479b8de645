from dataclasses import replace
from pathlib import Path

import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.progress import showing_progress
from envgen.matrix import with_private_lock
from envgen.model import Use
from envgen.workflow import Query


@click.command("why")
@click.argument("name", shell_complete=options.complete_name)
@click.argument("package")
@options.file_option
@options.where_option
def command(name: str, package: str, file: Path | None, where: tuple[str, ...]) -> int:
    """Show the chain of dependencies that brings a package into an environment."""
    from envgen.lock.update import load_if_current
    from envgen.lockfile.queries import no_package, why

    query = Query(names=[name], file=file, where=where, use=Use.PACKAGES)
    selection, settings = query.select_one(), query.settings()
    environment = selection.environments[0]
    if environment.recipe.forbid:
        # Such a lock may have been refused, so solve it aside, where it harms nobody.
        environment = replace(environment, recipe=replace(environment.recipe, forbid=()))
        selection = replace(selection, environments=(environment,))
        if not load_if_current(selection, settings.home, locked=False):
            selection = replace(
                selection, matrix=with_private_lock(selection.matrix, settings.home)
            )
    with showing_progress() as progress:
        locked = workflow.lock_of(selection, settings, progress)
    entry = locked.solved(environment)
    lines, files = why(locked.lock, entry, package), locked.lock.installed(entry).values()
    click.echo("\n".join(lines) or no_package(environment.name, package, files))
    return 0 if lines else 1
