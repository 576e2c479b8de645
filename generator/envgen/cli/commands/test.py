"""envgen test"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from envgen import results, workflow
from envgen.cli import sharding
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
from envgen.errors import InputError
from envgen.matrix.selection import file_in
from envgen.model import Run, Use
from envgen.project_files import OUTPUT_NAME
from envgen.settings import Settings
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


@click.command(
    "test",
    cls=WithTrailing,
    epilog="Options for the configure step go after --, as in: envgen test -- -DFOO=1",
)
@query_options(Use.TESTS, steps=True)
@click.option("--fix", is_flag=True, help="Change envgen.yaml until the tests run and pass.")
@click.option("--strict", is_flag=True, help="Fail if a combination is rejected or no test ran.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML.")
@click.option("--filter", metavar="PATTERN", help="Give the test runner a pattern.")
@click.option("--gpus", is_flag=True, help="Give each environment a GPU, and run gpu_test.")
@click.option("--no-cache", "cache", flag_value=False, default=True, help="Reuse no result.")
@click.option("--clean", is_flag=True, help="Reuse no result, and run setup again.")
@click.option("--parallel", type=click.IntRange(1), metavar="N", help="Environments at a time.")
@click.option("--memory", type=_size, metavar="SIZE", help="The limit for each, such as 8g.")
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
    """Build the project in each environment, and run its tests."""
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
    shards = sharding.ShardOptions(shard=shard, durations=durations, budget=budget, cluster=cluster)
    settings = query.settings(offline=offline)
    with junit_on_error(junit):
        repaired = _fix(query, shards, settings, options) if fix else None
        run = repaired.run if repaired else _test(query, shards, settings, options)
    if as_json:
        print_json(results.to_json(run) | ({"fix": repaired.to_json()} if repaired else {}))
    own = replace(run, expected={result.name: result.toolchain for result in run.results})
    click.echo(terminal.summary(own), err=as_json)  # what other shards test is not missing
    publish(own, junit, strict=strict)
    if repaired:
        click.echo(f"\n{repaired}", err=as_json)
    elif hint := fix_hint(run, shipped=_names_shipped_matrix(query)):
        click.echo(hint, err=True)
    for line in exit_notes(run, options.filter, strict=strict):
        click.echo(line, err=True)
    return results.exit_status(run, strict=strict)


def _names_shipped_matrix(query: Query) -> bool:
    return not (query.file or file_in(query.directory) or (query.source and file_in(query.source)))


def _fix(
    query: Query, shards: sharding.ShardOptions, settings: Settings, options: "RunOptions"
) -> "Repair":
    from envgen.repair import own_matrix_file, repair

    if options.locked:
        raise InputError("--fix changes the lock, and --locked forbids that. Drop one of them.")
    if not shards.is_whole:
        raise InputError(
            "--fix edits one file here, so it takes no --shard, --budget or --cluster."
        )
    with showing_progress() as progress:
        own = own_matrix_file(query, settings, progress)
        engine, _ = workflow.connect(own, settings, progress)
        return repair(own, engine, options, progress)


def _test(
    query: Query, shards: sharding.ShardOptions, settings: Settings, options: "RunOptions"
) -> Run:
    from envgen.runner.cache.receipt import RunReceipt
    from envgen.runner.results_writer import output_directories

    selections = workflow.select_for_test(query, settings.home)
    outputs = output_directories(selections, options, settings.home)
    durations = shards.read_durations([directory.path for directory in outputs])
    with showing_progress() as progress:
        for directory in outputs:
            results.retire(directory)
            if directory.path.name != OUTPUT_NAME:
                progress.message(
                    f"{OUTPUT_NAME} is read-only or is no directory, so the results go to "
                    f"{directory.path}"
                )
        if shards.cluster is not None:
            return shards.test_on_cluster(selections, durations, settings, options, progress)
        receipt = RunReceipt(selections, settings, options)
        if shards.is_whole and (run := receipt.replay(progress)):
            return run
        engine, fitting = workflow.connect(query, settings, progress, selections)
        only = shards.own_share(fitting, durations, progress)
        own = receipt if fitting is selections else None
        return workflow.test(fitting, engine, options, progress, only=only, receipt=own)
