from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from envgen.cli import options
from envgen.cli.progress import showing_progress
from envgen.errors import EngineError, InputError
from envgen.matrix.selection import only_one
from envgen.model import Selection, Use
from envgen.settings import Settings
from envgen.util.checkouts import file_in
from envgen.workflow import Query

if TYPE_CHECKING:
    from envgen.maintenance.doctor import Check

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}
_OUTSIDE_A_PROJECT = "cuda10-nostub"


@click.command("doctor")
@options.query_options(Use.PACKAGES, several=False, source=False)
@click.option("--setup", is_flag=True, help="If no engine answers, set up a private Podman.")
@click.option(
    "--full",
    is_flag=True,
    help="Also lock, build, check and verify an environment, try CUDA in it, and print a report. "
    f"With no NAME: the project's first with CUDA, or with no project, {_OUTSIDE_A_PROJECT}.",
)
@options.json_option
def command(query: Query, setup: bool, full: bool, as_json: bool) -> int:
    """Check the engine, the builder, the disk, the mirrors and the GPU."""
    from envgen.engine.connection import connect
    from envgen.maintenance.doctor import examine

    if not full and (query.names or query.file or query.where):
        raise InputError("NAME, -f and --where choose the environment for --full.", "Add --full.")
    selection = _choose(query) if full else None
    settings = query.settings()
    with showing_progress() as progress:
        if setup:
            try:
                connect(settings, progress)
            except EngineError:
                connect(replace(settings, engine="private"), progress)
        checks = list(examine(settings, progress))
    if selection:
        return _full(query, selection, checks, settings, as_json)
    if as_json:
        options.print_json({"checks": [vars(check) for check in checks]})
    else:
        for check in checks:
            status = click.style(f"{check.status:8}", fg=_COLOURS[check.status])
            click.echo(f"{status}{check.name:14}{check.detail}")
            for line in check.fix.splitlines():
                click.echo(f"{'':22}{line}")
    return 3 if any(check.status == "problem" for check in checks) else 0


def _choose(query: Query, platform: str | None = None) -> Selection:
    if query.names:
        return query.select_one(platform, detect=False)
    if not query.file and not file_in(query.directory):
        return _choose(replace(query, names=[_OUTSIDE_A_PROJECT]), platform)
    (selection,) = query.select(platform, detect=False)
    with_cuda = [e for e in selection.environments if e.toolchain.get("cuda", "none") != "none"]
    return only_one([selection], (with_cuda or selection.environments)[0].name)


def _full(
    query: Query, selection: Selection, checks: Sequence["Check"], settings: Settings, as_json: bool
) -> int:
    from envgen.engine.connection import connect
    from envgen.maintenance import full_check, full_report

    statuses = {check.name: check.status for check in checks}
    stages = full_check.skipped(full_check.STAGES, "there is no engine")
    versions: dict[str, str] = {}
    if statuses["engine"] != "problem":
        with showing_progress() as progress:
            engine = connect(settings, progress)
            selection = _choose(query, engine.platform)
            progress.message(f"Trying {selection.environments[0].name}. Its image is built twice.")
            expect_gpu = statuses.get("GPU") == "ok"
            check = full_check.FullCheck(selection, engine, progress, expect_gpu=expect_gpu)
            stages = list(check.stages())
            versions |= check.versions
    report = full_report.as_data(selection, checks, stages, versions)
    if as_json:
        options.print_json(report)
    else:
        click.echo(full_report.as_markdown(report))
    return 3 if "problem" in (*statuses.values(), *(each.status for each in stages)) else 0
