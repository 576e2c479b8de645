"""envgen init"""

from pathlib import Path

import click

from envgen.cli.options import offline_option, system_option
from envgen.cli.progress import showing_progress
from envgen.errors import InputError


@click.command("init")
@click.argument(
    "directory", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--force", is_flag=True, help="Replace an envgen.yaml that is there.")
@click.option("--from-ci", is_flag=True, help="Make an environment of each Linux job of its CI.")
@system_option
@offline_option
def command(directory: Path, force: bool, from_ci: bool, system: str | None, offline: bool) -> int:
    """Write a commented envgen.yaml, with what the project's build system asks for.

    It configures the project in a container. With --offline, it runs none of the project's code.
    """
    from envgen.repair.first_draft import write_draft
    from envgen.util.checkouts import DEFAULT_FILE, file_in
    from envgen.workflow import Query

    existing = file_in(directory)
    if existing and not force:
        raise InputError(f"{existing} is already there.", "Edit it, or replace it with --force.")
    path = existing or directory / DEFAULT_FILE
    settings = Query(file=path).settings(offline=offline)
    with showing_progress(summarised=False) as progress:
        made = write_draft(path, system, settings, progress, from_ci=from_ci)
    build = "builds of its CI" if made.system == "none" else f"{made.system} build"
    click.echo(f"Wrote {path} for the {build}.")
    for note in made.notes:
        click.echo(f"note: {note}", err=True)
    click.echo("Next: envgen test" if directory == Path() else f"Next: envgen test -f {path}")
    return 0
