from dataclasses import replace
from pathlib import Path

import click

from envgen import limits, project_files, workflow
from envgen.cli import options
from envgen.cli.progress import showing_progress
from envgen.errors import InputError
from envgen.model import Selection, Use
from envgen.settings import Settings
from envgen.workflow import Query


@click.command("render")
@options.query_options(Use.MATRIX, several=False)
@click.option(
    "--locked",
    is_flag=True,
    help="Install the lock's exact files, with no network. The lock is never written.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a directory that `docker build` accepts.",
)
def command(query: Query, locked: bool, out: Path | None) -> int:
    """Print an environment's Dockerfile.

    \b
    Examples:
      envgen render cuda10-nostub                  a shipped environment
      envgen render NAME --out ctx                 then: docker build ctx
      envgen render NAME --locked --out ctx        then: docker build --network=none ctx
    """
    from envgen.image.dockerfile import MARK, unlocked

    query = replace(query, use=Use.PACKAGES) if locked else query
    selection = query.select_one(detect=False)
    target = out / "Dockerfile" if out else None
    if (
        target
        and target.exists()
        and MARK.encode() not in project_files.read(target, limits.BUILD_FILE)
    ):
        raise InputError(
            f"{target} was not written by envgen.", "Move it, or choose another directory."
        )
    if locked:
        _render_locked(selection, query.settings(), out)
    elif target:
        project_files.write(target, unlocked(selection.environments[0]))
    else:
        click.echo(unlocked(selection.environments[0]), nl=False)
    return 0


def _render_locked(selection: Selection, settings: Settings, out: Path | None) -> None:
    from envgen.engine.connection import connect
    from envgen.image.export import locked_dockerfile, write_locked_context
    from envgen.image.stages import StageGraph
    from envgen.lock.update import load_if_current
    from envgen.repositories.downloader import Downloader

    with showing_progress() as progress:
        locked = load_if_current(selection, settings.home, locked=False)
        if locked is None:
            copy = workflow.with_copy_of_lock(selection, settings.home)
            locked = workflow.lock_of(copy, settings, progress)
            if copy.matrix.lock_path != selection.matrix.lock_path:
                progress.message(
                    f"{selection.matrix.lock_path} does not hold this environment, so these "
                    "versions are not pinned. To pin them, run `envgen lock` first."
                )
    environment = selection.environments[0]
    final = StageGraph(locked.lock).leaf(environment.recipe, locked.solved(environment))
    if out is None:
        click.echo(locked_dockerfile(final, environment), nl=False)
        return
    with showing_progress() as progress:
        downloader = Downloader(connect(settings, progress), progress)
        write_locked_context(final, environment, out, downloader)
