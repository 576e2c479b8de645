"""envgen init"""

from pathlib import Path

import click

from envgen.cli.options import offline_option, system_option
from envgen.errors import InputError


@click.command("init")
@click.argument(
    "directory", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--force", is_flag=True, help="Replace an envgen.yaml that is there.")
@system_option
@offline_option
def command(directory: Path, force: bool, system: str | None, offline: bool) -> int:
    """Write a commented envgen.yaml from the project's build files."""
    from envgen.scaffold import write_draft
    from envgen.settings import Settings
    from envgen.util.checkouts import DEFAULT_FILE, file_in

    existing = file_in(directory)
    if existing and not force:
        raise InputError(f"{existing} is already there.", "Edit it, or replace it with --force.")
    path = existing or directory / DEFAULT_FILE
    made = write_draft(path, system, Settings.from_environment(offline=offline))
    click.echo(f"Wrote {path} from the {made.system} files.")
    for note in made.notes:
        click.echo(f"note: {note}", err=True)
    click.echo("Next: envgen test" if directory == Path() else f"Next: envgen test -f {path}")
    return 0
