"""envgen bisect"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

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
from envgen.util.patterns import version_key
from envgen.workflow import Query

if TYPE_CHECKING:
    from envgen.bisect.experiment import Budget
    from envgen.bisect.search import BisectResult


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
    from envgen.bisect.run import Bisection
    from envgen.sandbox.options import RunOptions

    if axis and (not bad or budget):
        raise click.UsageError("Give AXIS GOOD BAD, or no arguments. --budget is for the second.")
    query = Query(file=file, where=where, source=source)
    options = RunOptions(configure_options=trailing)
    with showing_progress() as progress:
        bisection = Bisection(query, query.settings(offline=offline), options, progress)
        found: tuple[str, BisectResult] | None
        if axis and good and bad:
            found = axis, bisection.on_axis(axis, good, bad)
        else:
            found = bisection.from_last_failure(_budget(budget))
    if found is None:
        if as_json:
            print_json({"axis": None})
        return 1
    _show(*found, as_json=as_json, summarise=not axis)
    return 0


def _budget(text: str | None) -> "Budget":
    from envgen.bisect.experiment import Budget
    from envgen.matrix.values import duration

    if not text:
        return Budget()
    return Budget(builds=int(text)) if text.isdecimal() else Budget(seconds=duration(text))


def _show(axis: str, found: "BisectResult", *, as_json: bool, summarise: bool) -> None:
    from envgen.bisect.search import are_versions
    from envgen.report import terminal

    good, bad, failure = found.last_good.value, found.first_bad.value, found.failure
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
        later = are_versions(good, bad) and version_key(bad) > version_key(good)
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
