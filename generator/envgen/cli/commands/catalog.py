"""`envgen catalog`: the axes, components and rules that exist."""

import textwrap
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from envgen.catalog.listing import describe
from envgen.cli.options import file_option, json_option, print_json


@click.command("catalog")
@click.argument("topic", required=False, metavar="[AXIS|COMPONENT|rules]")
@file_option
@json_option
def command(topic: str | None, file: Path | None, as_json: bool) -> int:
    """Show the axes, components, rules and shipped matrices.

    \b
    Examples:
      envgen catalog          every axis with its values, and the shipped matrices
      envgen catalog cuda     one component's versions, by provider
      envgen catalog rules    the combinations that are rejected, and why
    """
    from envgen.matrix import catalog_of
    from envgen.matrix.definition import builtin_files

    data = describe(catalog_of(file), topic)
    if not topic:
        data["matrices"] = {name: _opening_comment(path) for name, path in builtin_files().items()}
    if as_json:
        print_json(data)
    else:
        click.echo("\n".join(_details(data) if topic else _overview(data)))
    return 0


def _opening_comment(path: Path) -> str:
    lines = takewhile(lambda line: line.startswith("#"), path.read_text("utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in lines)


def _overview(data: Mapping[str, Any]) -> Iterator[str]:
    yield from (_row(axis, values) for axis, values in data["axes"].items())
    yield _row("cuda_libs", data["cuda_libs"])
    yield click.style("\nShipped matrices", bold=True)
    yield from (_row(name, [summary], width=21) for name, summary in data["matrices"].items())
    yield "\n`envgen catalog AXIS` shows who provides what, and `envgen catalog rules` the rules."
    yield "A version that is not listed may be given too: `envgen lock` tells whether it exists."
    yield "`envgen list MATRIX` shows the environments of a shipped matrix."


def _details(data: Mapping[str, Any]) -> Iterator[str]:
    yield from (_row(axis, values) for axis, values in data["axes"].items())
    if data["cuda_libs"]:
        yield _row("cuda_libs", data["cuda_libs"])
    for component in data["components"]:
        yield f"\n{click.style(component['name'], bold=True)}: {component['summary']}".rstrip(": ")
        for provider, by_base in component["providers"].items():
            for base, versions in by_base.items():
                yield _row(f"  {provider} on {base}".removesuffix(" on any"), versions, width=26)
    for rule in data["rules"]:
        yield f"\n{click.style(rule['name'], bold=True)} ({rule['level']})"
        yield _row("  when", [" or ".join(rule["when"])])
        if rule["unless"]:
            yield _row("  unless", [rule["unless"]])
        yield _row("  reason", [rule["reason"]])
        if rule["source"]:
            yield _row("  source", [rule["source"]])


def _row(label: str, words: list[str], width: int = 12) -> str:
    return textwrap.fill(
        " ".join(words),
        width=100,
        initial_indent=f"{label} ".ljust(width),
        subsequent_indent=" " * width,
        break_on_hyphens=False,
    )
