from dataclasses import replace

import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.outcomes import show_problems
from envgen.cli.progress import showing_progress
from envgen.errors import EnvgenError, Unsolvable
from envgen.model import Use
from envgen.workflow import Query


@click.command("lock")
@options.query_options(Use.PACKAGES)
@click.option(
    "--update",
    multiple=True,
    is_flag=False,
    flag_value="*",
    metavar="[PACKAGE]",
    help="Move one package, or all, to the newest version that fits. NAME and --where limit it.",
)
@click.option("--replan", is_flag=True, help="Arrange the layers afresh, with the same versions.")
@options.locked_option
def command(
    query: Query,
    update: tuple[str, ...],
    replan: bool,
    locked: bool,
) -> int:
    """Lock every package of the matrix by its hash."""
    from envgen.lock.update import ensure_lock
    from envgen.lockfile.model import EVERYTHING
    from envgen.repositories.downloader import Downloader

    if locked and (update or replan):
        raise click.UsageError("--locked leaves the lock as it is, so it cannot go with a change.")
    query = replace(query, renew=EVERYTHING in update)
    settings = query.settings()
    problems: dict[str, EnvgenError] = {}
    lines, solved = [], 0
    with showing_progress() as progress:
        engine, selections = workflow.connect(query, settings, progress)
        downloader = Downloader(engine, progress)
        for selection in selections:
            if locked:
                result = ensure_lock(selection, downloader, locked=True)
            else:
                result = workflow.update_lock(selection, downloader, update, replan=replan)
            problems |= {one.name: Unsolvable(one.reason) for one in selection.rejected}
            for environment in selection.environments:
                try:
                    result.solved(environment)
                    solved += 1
                except EnvgenError as error:
                    problems[environment.name] = error
            if files := result.lock.files():
                size = sum(file.size for file in files) / 2**20
                path = selection.matrix.lock_path
                lines.append(f"{path}: {len(files)} files, {size:.0f} MiB")
    rejected = {name for name, error in problems.items() if isinstance(error, Unsolvable)}
    show_problems(
        (n, "rejected" if n in rejected else "error", str(e)) for n, e in problems.items()
    )
    for line in lines:
        click.echo(line)
    if problems.keys() - rejected:
        return 3
    return 0 if solved else 2
