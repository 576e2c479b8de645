"""envgen bisect"""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from envgen import matrix, results
from envgen.cli.options import (
    WithTrailing,
    file_option,
    json_option,
    offline_option,
    print_json,
    source_option,
    where_option,
)
from envgen.cli.progress import showing_progress
from envgen.errors import InputError, NothingSelected
from envgen.model import Progress, Result, Toolchain, Use
from envgen.project_files import OutputDirectory
from envgen.settings import Settings
from envgen.util.patterns import version_key
from envgen.workflow import Query

if TYPE_CHECKING:
    from envgen.bisect import BisectResult, BisectStep
    from envgen.sandbox.options import RunOptions


@click.command(
    "bisect",
    cls=WithTrailing,
    epilog="Options for the configure step go after --, as in: AXIS GOOD BAD -- -DFOO=1",
)
@click.argument("axis", required=False)
@click.argument("good", required=False)
@click.argument("bad", required=False)
@file_option
@where_option
@source_option
@click.option("--budget", metavar="N|TIME", help="With no arguments: at most N builds, or 30m.")
@offline_option
@json_option
def command(
    axis: str | None,
    good: str | None,
    bad: str | None,
    file: Path | None,
    where: tuple[str, ...],
    source: Path | None,
    budget: str | None,
    offline: bool,
    as_json: bool,
    trailing: tuple[str, ...],
) -> int:
    """Find the axis and the version at which the project breaks.

    With no arguments it starts from a failure of the last `envgen test`. Or name them, as in:
    envgen bisect compiler gcc-9 gcc-15
    """
    from envgen.sandbox.options import RunOptions

    if axis and (not bad or budget):
        raise click.UsageError("Give AXIS GOOD BAD, or no arguments. --budget is for the second.")
    query, options = (
        Query(file=file, where=where, source=source),
        RunOptions(configure_options=trailing),
    )
    settings = query.settings(offline=offline)
    with showing_progress() as progress:
        found: tuple[str, BisectResult] | None
        if axis and good and bad:
            found = axis, _between(axis, good, bad, query, settings, options, progress)
        else:
            found = _from_last_failure(query, budget, settings, options, progress)
    if found is None:
        if as_json:
            print_json({"axis": None})
        return 1
    _show(*found, as_json=as_json, summarise=not axis)
    return 0


def _between(
    axis: str,
    good: str,
    bad: str,
    query: Query,
    settings: Settings,
    options: "RunOptions",
    progress: Progress,
) -> "BisectResult":
    from envgen import bisect
    from envgen.engine.connection import connect
    from envgen.matrix.axes import read_value

    path = matrix.select((), query.file, (), source=query.source, use=Use.MATRIX)[0].matrix.path
    catalog = matrix.catalog_of(path)
    ends = [read_value(catalog, axis, text) for text in (good, bad)]
    between = bisect.versions(catalog.values(axis), *ends)
    values = list(dict.fromkeys(read_value(catalog, axis, value) for value in between))
    engine = connect(settings, progress)
    varied = matrix.vary(
        path, axis, values, query.where, platform=engine.platform, source=query.source
    )
    return bisect.search(values, bisect.Tester(varied, axis, engine, options, progress))


def _from_last_failure(
    query: Query, budget: str | None, settings: Settings, options: "RunOptions", progress: Progress
) -> "tuple[str, BisectResult] | None":
    from envgen import bisect
    from envgen.engine.connection import connect
    from envgen.experiment import Budget, Experiment
    from envgen.matrix.values import duration

    limit = Budget()
    if budget:
        limit = (
            Budget(builds=int(budget)) if budget.isdecimal() else Budget(seconds=duration(budget))
        )
    path, failure, earlier = _last_failure(query, settings)
    catalog, engine = matrix.catalog_of(path), connect(settings, progress)

    def test(label: str, toolchain: Toolchain) -> "BisectStep":
        one = matrix.with_toolchain(
            path, toolchain, failure.name, platform=engine.platform, source=query.source
        )
        if one.rejected:
            step = bisect.BisectStep(value=label, skipped=one.rejected[0].reason)
        else:
            one = matrix.with_private_lock(one, settings.home)
            step = bisect.try_environment(
                label, one, one.environments[0], engine, options, progress
            )
        progress.message(f"{label} is {step.verdict}")
        return step

    values = {axis: catalog.values(axis) for axis in catalog.axes}
    experiment = Experiment(failure, earlier, values, test)
    most = int(min(experiment.most_builds(), limit.builds))
    builds = f"{most} build{'' if most == 1 else 's'}"
    cost = f"may take up to {builds}" if most else "takes no build"
    progress.message(f"Starting from {failure.name}. This {cost}.")
    found = experiment.run(limit)
    if experiment.ran_out:
        progress.message("The budget ran out, so some versions were not tried.")
    elif found is None:
        tried = ", ".join(f"{axis} {value}" for axis, value in experiment.changes)
        progress.message(f"No one change makes it pass, of: {tried}. Look in the project itself.")
    return found


def _last_failure(query: Query, settings: Settings) -> tuple[Path, Result, tuple[Result, ...]]:
    """Give the matrix file, the first selected failure of the last run, and all its results."""
    beside = query.file.parent if query.file else query.directory
    path = OutputDirectory.of(query.source or beside, settings.home).path
    earlier = results.read(path / "results.json").results
    failures = [each for each in earlier if each.status in ("failed", "timeout")]
    for failure in failures:
        with suppress(NothingSelected):
            (selection, *_) = replace(query, names=[failure.name]).select()
            return selection.matrix.path, failure, earlier
    raise InputError("The last run has no such failure. Run `envgen test`, or give AXIS GOOD BAD.")


def _show(axis: str, found: "BisectResult", *, as_json: bool, summarise: bool) -> None:
    from envgen import bisect
    from envgen.report import terminal

    good, bad, failure = found.last_good.value, found.first_bad.value, found.first_bad.result
    assert failure
    failure = bisect.without_general_advice(failure)
    if as_json:
        print_json(
            {
                "axis": axis,
                "first_bad": bad,
                "last_good": good,
                "undecided": found.undecided,
                "trials": [
                    {"value": t.value, "status": t.result.status if t.result else "skipped"}
                    for t in found.trials
                ],
                "log": str(failure.log),
                "findings": [asdict(finding) for finding in failure.findings],
            }
        )
        return
    if summarise:
        later = bisect.are_versions(good, bad) and version_key(bad) > version_key(good)
        fails = "from" if later and not found.undecided else "with"
        words = [_spoken(axis, value) for value in (good, bad)]
        click.echo(f"It passes with {words[0]}, and fails {fails} {words[1]}.")
    else:
        click.echo(f"The first bad {axis} is {bad}.\nThe last good one is {good}.")
    if found.undecided:
        click.echo(f"Between them, these could not be tested: {', '.join(found.undecided)}.")
    click.echo(f"\n{terminal.failure(failure)}")


def _spoken(axis: str, value: str) -> str:
    return value.replace("-", " ", 1) if axis == "compiler" else f"{axis} {value}"
