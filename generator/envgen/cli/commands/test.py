"""envgen test"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from envgen import results, workflow
from envgen.cli import sharding
from envgen.cli.help import write_options
from envgen.cli.options import (
    WithTrailing,
    duration,
    json_option,
    locked_option,
    offline_option,
    print_json,
    query_options,
)
from envgen.cli.progress import showing_progress
from envgen.distributed.sharding import Sharding
from envgen.errors import InputError
from envgen.model import Use
from envgen.progress import Progress
from envgen.settings import Settings
from envgen.util.checkouts import file_in
from envgen.util.units import parse_size
from envgen.workflow import Query

if TYPE_CHECKING:
    from envgen.repair import Repair
    from envgen.sandbox.options import RunOptions


def _size(text: str) -> int:
    try:
        return max(parse_size(text), 2**25)  # below this an engine starts no container
    except InputError as error:
        raise click.BadParameter(str(error)) from None


_SECTIONS = {
    "Choosing environments": ("--file", "--where"),
    "Building and testing": (
        *("--source", "--system", "--build-target", "--filter", "--gpus", "--fix"),
    ),
    "Limits": ("--parallel", "--memory", "--timeout"),
    "Caches and the lock": ("--no-cache", "--clean", "--locked", "--offline"),
    "Several machines": ("--shard", "--durations", "--budget", "--cluster"),
    "Results": ("--strict", "--junit", "--json"),
}


class _Test(WithTrailing):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_options(_SECTIONS, ctx, formatter)


@click.command(
    "test",
    cls=_Test,
    epilog="Options for the configure step go after --, as in: envgen test -- -DFOO=1",
)
@query_options(Use.TESTS, steps=True)
@click.option("--fix", is_flag=True, help="Change envgen.yaml until the tests run and pass.")
@click.option("--strict", is_flag=True, help="Also fail for a rejection, or if there is no test.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML.")
@click.option("--filter", metavar="PATTERN", help="Give the test runner a pattern.")
@click.option("--gpus", is_flag=True, help="Give each environment a GPU, and run gpu_test.")
@click.option("--no-cache", "cache", flag_value=False, default=True, help="Reuse no result.")
@click.option("--clean", is_flag=True, help="Reuse no result, and run setup again.")
@click.option("--parallel", type=click.IntRange(1), metavar="N", help="Environments at a time.")
@click.option(
    "--memory", type=_size, metavar="SIZE", help="Memory for each environment, such as 8g."
)
@click.option(
    "--timeout", type=duration, metavar="TIME", help="For each step, instead of project.timeout."
)
@sharding.options
@locked_option
@offline_option
@json_option
def command(
    query: Query,
    fix: bool,
    strict: bool,
    junit: Path | None,
    offline: bool,
    as_json: bool,
    trailing: tuple[str, ...],
    shard: tuple[int, int],
    durations: tuple[Path, ...],
    budget: float | None,
    cluster: str | None,
    filter: str | None,
    gpus: bool,
    cache: bool,
    clean: bool,
    parallel: int | None,
    memory: int | None,
    timeout: float | None,
    locked: bool,
) -> int:
    """Build the project in each environment, and run its tests.

    The exit status is 1 if the project failed, and 3 if an environment could not be made or run.

    \b
    Examples:
      envgen test                            every environment of ./envgen.yaml
      envgen test --where compiler=gcc-12    only those that match
      envgen test default --source ../app    any project, in a shipped matrix
      envgen test --locked --junit out.xml   in CI
    """
    from envgen.report import junit_on_error, publish, terminal
    from envgen.report.exit_notes import exit_notes, fix_hint
    from envgen.sandbox.options import RunOptions

    query = replace(query, timeout=timeout)
    options = RunOptions(
        configure_options=trailing,
        report_files=(junit,) if junit else (),
        reproduce_args=query.arguments(),
        filter=filter,
        gpus=gpus,
        cache=cache,
        clean=clean,
        parallel=parallel,
        memory=memory,
        locked=locked,
    )
    shards = Sharding(shard=shard, durations=durations, budget=budget, cluster=cluster)
    settings = query.settings(offline=offline)
    with junit_on_error(junit), showing_progress(summarised=not fix) as progress:
        if fix:
            repaired = _fix(query, shards, settings, options, progress)
            run = repaired.run
        else:
            repaired = None
            run = workflow.test(query, settings, options, progress, shards)
    if as_json:
        print_json(results.to_json(run) | ({"fix": repaired.to_json()} if repaired else {}))
    own = replace(run, expected={result.name: result.toolchain for result in run.results})
    click.echo(terminal.summary(own), err=as_json)  # what other shards test is not missing
    publish(own, results.gaps(run), junit, strict=strict)
    if repaired:
        click.echo(f"\n{repaired}", err=as_json)
    elif hint := fix_hint(run, shipped=_names_shipped_matrix(query)):
        click.echo(hint, err=True)
    for line in exit_notes(run, strict=strict):
        click.echo(line, err=True)
    return results.exit_status(run, strict=strict)


def _names_shipped_matrix(query: Query) -> bool:
    return not (query.file or file_in(query.directory) or (query.source and file_in(query.source)))


def _fix(
    query: Query, shards: Sharding, settings: Settings, options: "RunOptions", progress: Progress
) -> "Repair":
    from envgen.repair import own_matrix_file, repair

    if options.locked:
        raise InputError("--fix changes the lock, and --locked forbids that.", "Drop one of them.")
    if not shards.is_whole:
        raise InputError(
            "--fix edits one file here, so it takes no --shard, --budget or --cluster."
        )
    own = own_matrix_file(query, settings, progress)
    engine, _ = workflow.connect(own, settings, progress)
    return repair(own, engine, options, progress)
