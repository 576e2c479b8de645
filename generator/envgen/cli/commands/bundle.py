from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from envgen import project_files, workflow
from envgen.cli import options
from envgen.cli.progress import showing_progress
from envgen.consent import describe
from envgen.errors import InputError
from envgen.model import Selection, Use
from envgen.settings import Settings
from envgen.workflow import Query


@click.command("bundle")
@options.query_options(Use.PACKAGES)
@options.locked_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The archive to write.  [default: NAME.bundle.tar]",
)
@click.option(
    "--load",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Load this archive instead, for the matrix that is named.",
)
def command(
    query: Query,
    locked: bool,
    out: Path | None,
    load: Path | None,
) -> int:
    """Write a lock and all its files to one archive, or load one."""
    from envgen.lock.update import ensure_lock
    from envgen.maintenance import bundle
    from envgen.repositories.downloader import Downloader

    settings = query.settings()
    if load:
        return _load(load, _one(replace(query, use=Use.MATRIX).select()), settings)
    with showing_progress() as progress:
        engine, selections = workflow.connect(query, settings, progress)
        selection, downloader = _one(selections), Downloader(engine, progress)
        out = out or Path(f"{selection.matrix.name}.bundle.tar")
        count = bundle.write(
            ensure_lock(selection, downloader, locked=locked),
            selection.environments,
            downloader,
            out,
        )
    click.echo(f"{out}: {count} files, {out.stat().st_size / 2**20:.0f} MiB")
    return 0


def _one(selections: Sequence[Selection]) -> Selection:
    if len(selections) > 1:
        raise InputError("A bundle holds one matrix's lock.", "Name environments of one matrix.")
    return selections[0]


def _load(archive: Path, selection: Selection, settings: Settings) -> int:
    from envgen.engine.owners import Owner
    from envgen.fetch.store import Store
    from envgen.lock.update import remember
    from envgen.lockfile import format as lock_format
    from envgen.maintenance import bundle

    store = Store(settings, Owner.of(settings.home).scratch)
    text, grants = bundle.load(archive, store)
    path = selection.matrix.lock_path
    if not path.exists():
        project_files.write(path, text)
    elif lock_format.read(path) != lock_format.loads(text, archive):
        own, path = path, path.with_suffix(".bundled.lock")
        click.echo(f"{own} differs from the bundle's lock, and is kept.", err=True)
        project_files.write(path, text)
    remember(path, settings.home)
    click.echo(f"Loaded {archive}. Its lock is {path}")
    if missing := store.access().consent.missing(grants):
        store.access().note(missing)
        click.echo(
            "envgen does not know the hashes of its tools. If this machine lacks them and has no "
            f"network, it needs your consent to:\n{describe(missing)}\n"
            "If you trust the bundle, run `envgen allow`.",
            err=True,
        )
    return 0
