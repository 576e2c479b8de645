"""`envgen list`: the environments of a matrix, and the combinations that it rejects."""

from collections.abc import Iterable, Iterator, Sequence

import click

from envgen.cli.options import json_option, print_json, query_options
from envgen.model import Environment, Selection, Use
from envgen.util.text import counted, wrapped
from envgen.workflow import Query


@click.command("list")
@query_options(Use.MATRIX)
@json_option
def command(query: Query, as_json: bool) -> int:
    """Show the environments, and why any combination is rejected.

    `envgen explain` and --json say why each part comes from its provider.

    \b
    Examples:
      envgen list                           the matrix in ./envgen.yaml
      envgen list cuda10                    a shipped matrix; `envgen catalog` lists them
      envgen list --where compiler=gcc-12
    """
    selections = query.select(detect=False)
    if as_json:
        print_json(_data(selections))
    else:
        click.echo("\n\n".join("\n".join(_lines(selection)) for selection in selections))
    return 0


def _data(selections: Sequence[Selection]) -> dict[str, object]:
    return {
        "environments": [
            {
                "name": one.name,
                "toolchain": dict(one.toolchain),
                "providers": {
                    part.name: {"provider": part.provider, "reason": part.reason}
                    for part in one.recipe.parts
                },
                "warnings": list(one.warnings),
            }
            for selection in selections
            for one in selection.environments
        ],
        "rejected": [
            {"name": one.name, "toolchain": dict(one.toolchain), "reason": one.reason}
            for selection in selections
            for one in selection.rejected
        ],
    }


def _lines(selection: Selection) -> Iterator[str]:
    environments = selection.environments
    count = counted(len(environments), "environment")
    rejected = f", {len(selection.rejected)} rejected" if selection.rejected else ""
    yield click.style(f"{selection.matrix.name}: {count}{rejected}", bold=True)
    if environments:
        yield from _environments(environments)
    if selection.rejected:
        yield from ("", click.style("Rejected:", fg="red"))
    for one in selection.rejected:
        yield f"  {one.name}"
        yield wrapped(one.reason, "    ", "    ")


def _environments(environments: Sequence[Environment]) -> Iterator[str]:
    """Give a table of what varies. Warnings recur, so each is a numbered note."""
    axes = dict.fromkeys(axis for one in environments for axis in one.toolchain)
    columns = {axis: [one.toolchain.get(axis, "none") for one in environments] for axis in axes}
    varying = {axis: column for axis, column in columns.items() if len(set(column)) > 1}
    shared = [f"{axis}={columns[axis][0]}" for axis in axes if axis not in varying]
    if shared:
        yield wrapped(" ".join(shared), "All have " if environments[1:] else "It has ", "  ")
    numbers: dict[str, int] = {}
    sources, notes = [], []
    for one in environments:
        sources.append("+".join(dict.fromkeys(part.provider for part in one.recipe.parts)))
        for warning in one.warnings:
            numbers.setdefault(warning, len(numbers) + 1)
        found = sorted(numbers[warning] for warning in one.warnings)
        notes.append(" ".join(f"[{number}]" for number in found))
    yield ""
    yield from _table(
        [
            ["NAME", *(one.name for one in environments)],
            *([axis.upper(), *column] for axis, column in varying.items()),
            ["FROM", *sources],
            ["NOTES" if numbers else "", *notes],
        ]
    )
    if numbers:
        yield ""
    for warning, number in numbers.items():
        text = wrapped(warning, f"[{number}] warning: ", "    ")
        yield text.replace("warning", click.style("warning", fg="yellow"), 1)


def _table(columns: Iterable[Sequence[str]]) -> Iterator[str]:
    padded = []
    for column in columns:
        width = max(map(len, column))
        padded.append([cell.ljust(width) for cell in column])
    return ("  ".join(row).rstrip() for row in zip(*padded, strict=True))
