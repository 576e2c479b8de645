"""`envgen explain`: whether one combination works, and where each part would come from."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from envgen.catalog import Catalog, Rejection, Resolved, emulation_warning
from envgen.cli.options import file_option, json_option, print_json
from envgen.errors import InputError
from envgen.model import Part
from envgen.secrets import redact
from envgen.util.text import wrapped


@click.command("explain")
@click.argument("settings", nargs=-1, required=True, metavar="AXIS=VALUE...")
@file_option
@json_option
def command(settings: tuple[str, ...], file: Path | None, as_json: bool) -> int:
    """Say whether a combination works, and where each part would come from.

    The exit status is 1 if it is rejected. The matrix file adds only its own components.

    \b
    Example:
      envgen explain compiler=gcc-14 cuda=12.4
    """
    from envgen.matrix import catalog_of, own_platform

    catalog = catalog_of(file)
    given = _read(settings, catalog)
    toolchain = catalog.complete(given, own_platform())
    outcome = catalog.resolve(toolchain)
    if isinstance(outcome, Resolved):
        emulated = emulation_warning(given, toolchain, own_platform())
        outcome = replace(outcome, warnings=(*emulated, *outcome.warnings))
    if as_json:
        print_json({"toolchain": toolchain} | _data(outcome))
    else:
        click.echo(" ".join(f"{axis}={value}" for axis, value in toolchain.items()))
        click.echo("\n".join(_lines(outcome)))
    return int(isinstance(outcome, Rejection))


def _read(settings: tuple[str, ...], catalog: Catalog) -> dict[str, str]:
    toolchain: dict[str, str] = {}
    for setting in settings:
        name, sign, text = setting.partition("=")
        if not sign or not text.strip():
            raise InputError(f"{setting!r} is not AXIS=VALUE, such as compiler=gcc-12.")
        name = name.strip().lower()
        axis = name if name in catalog.axes else name.replace("-", "_")
        value = catalog.normalize(axis, text)
        if toolchain.setdefault(axis, value) != value:
            raise InputError(f"{axis} is given twice.", "For several values, use `envgen list`.")
    return toolchain


def _data(outcome: Resolved | Rejection) -> dict[str, object]:
    if isinstance(outcome, Rejection):
        return {"works": False, "reason": outcome.reason}
    parts = [
        {key: getattr(part, key) for key in ("name", "version", "provider", "reason")}
        | {"packages": _packages(part)}
        for part in outcome.recipe.parts
    ]
    return {"works": True, "parts": parts, "env": outcome.env, "warnings": outcome.warnings}


def _packages(part: Part) -> dict[str, tuple[str, ...]]:
    own = part.packages
    lists = {"apt": own.apt, "conda": own.conda, "pip": tuple(map(redact, own.pip + own.pip_urls))}
    return lists | ({"target": own.target} if own.target else {})


def _lines(outcome: Resolved | Rejection) -> Iterator[str]:
    if isinstance(outcome, Rejection):
        text = wrapped(outcome.reason, "Rejected: ", "  ")
        yield text.replace("Rejected:", click.style("Rejected:", fg="red"), 1)
        return
    yield f"{click.style('Works,', fg='green')} as far as the rules know."
    for part in outcome.recipe.parts:
        yield f"\n{part.name} {part.version}".rstrip() + f" from {part.provider}: {part.reason}"
        for solver, packages in _packages(part).items():
            if packages:
                yield f"  {solver}: {', '.join(packages)}"
    if outcome.env or outcome.warnings:
        yield ""
    yield from (f"{name}={value}" for name, value in outcome.env.items())
    yield from (f"{click.style('warning', fg='yellow')}: {text}" for text in outcome.warnings)
