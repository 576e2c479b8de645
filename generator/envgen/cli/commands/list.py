"""`envgen list`: the environments of a matrix, and the combinations that it rejects."""

from collections.abc import Iterable, Iterator, Sequence

import click

from envgen.cli.options import json_option, print_json, query_options
from envgen.model import Environment, Selection, Use
from envgen.workflow import Query


@click.command("list")
@query_options(Use.MATRIX)
@json_option
def command(query: Query, as_json: bool) -> int:
    """Show the environments, and why any combination is rejected."""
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
    count = f"{len(environments)} environment{'' if len(environments) == 1 else 's'}"
    rejected = f", {len(selection.rejected)} rejected" if selection.rejected else ""
    yield click.style(f"{selection.matrix.name}: {count}{rejected}", bold=True)
    if environments:
        yield from _environments(environments)
    if selection.rejected:
        yield from ("", click.style("Rejected:", fg="red"))
    for one in selection.rejected:
        yield f"  {one.name}"
        yield from (f"    {line}" for line in one.reason.splitlines())


def _environments(environments: Sequence[Environment]) -> Iterator[str]:
    """A table of what varies. Reasons and warnings recur, so each is a numbered note."""
    axes = dict.fromkeys(axis for one in environments for axis in one.toolchain)
    columns = {axis: [one.toolchain.get(axis, "none") for one in environments] for axis in axes}
    varying = {axis: column for axis, column in columns.items() if len(set(column)) > 1}
    shared = [f"{axis}={columns[axis][0]}" for axis in axes if axis not in varying]
    if shared:
        yield f"All have {' '.join(shared)}"
    numbers: dict[str, int] = {}
    sources, notes = [], []
    for one in environments:
        sources.append("+".join(dict.fromkeys(part.provider for part in one.recipe.parts)))
        for note in _notes(one):
            numbers.setdefault(note, len(numbers) + 1)
        found = sorted(numbers[note] for note in _notes(one))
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
        yield from (f"[{number}] {note}" for note, number in numbers.items())


def _notes(environment: Environment) -> Iterator[str]:
    choices: dict[tuple[str, str], list[str]] = {}
    for part in environment.recipe.parts:
        if part.reason:
            choices.setdefault((part.provider, part.reason), []).append(part.name)
    for (provider, reason), parts in choices.items():
        yield f"{', '.join(parts)} from {provider}: {reason}"
    for warning in environment.warnings:
        yield f"{click.style('warning', fg='yellow')}: {warning}"


def _table(columns: Iterable[Sequence[str]]) -> Iterator[str]:
    padded = []
    for column in columns:
        width = max(map(len, column))
        padded.append([cell.ljust(width) for cell in column])
    return ("  ".join(row).rstrip() for row in zip(*padded, strict=True))
