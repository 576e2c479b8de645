"""Showing what became of images, for the commands that make them."""

import textwrap
from collections.abc import Sequence

import click

from envgen.cli.options import print_json
from envgen.model import Image, Rejected

_COLOURS = {"error": "red", "rejected": "yellow"}


def show_images(images: Sequence[Image], rejected: Sequence[Rejected], *, as_json: bool) -> int:
    """Print the outcomes, and return the exit status."""
    problems: dict[tuple[str, object], list[str]] = {}
    for refusal in rejected:
        problems.setdefault((refusal.reason, None), []).append(f"{refusal.name} (rejected)")
    for image in images:
        if image.problem:
            problems.setdefault((image.problem, image.log), []).append(
                f"{image.name} ({image.status})"
            )
    for (problem, log), names in problems.items():
        text = f"{problem}\nLog: {log}" if log else problem
        click.echo(f"{', '.join(names)}:\n{textwrap.indent(text, '  ')}", err=True)
    if as_json:
        rows = [
            {"name": i.name, "image": i.image, "status": i.status, "problem": i.problem or None}
            for i in images
        ]
        print_json({"images": rows})
    else:
        width = max((len(image.name) for image in images), default=0)
        for image in images:
            status = click.style(f"{image.status:8}", fg=_COLOURS.get(image.status, "green"))
            click.echo(f"{image.name:{width}}  {status}  {image.image or ''}".rstrip())
    statuses = {image.status for image in images}
    return 3 if "error" in statuses else 2 if statuses <= {"rejected"} else 0
