"""Showing what became of images, for the commands that make them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import click

from envgen.cli.options import print_json
from envgen.model import Image, Rejected
from envgen.util.text import wrapped

_COLOURS = {"error": "red", "rejected": "yellow"}


def show_problems(problems: Iterable[tuple[str, str, str]]) -> None:
    """Print each name's status and problem. Those with the same problem go together."""
    sharing: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, status, problem in problems:
        sharing[status, problem].append(name)
    for (status, problem), names in sharing.items():
        click.echo(wrapped(", ".join(names), f"{status}: ", "    "), err=True)
        click.echo(wrapped(problem, "  ", "  "), err=True)


def show_images(images: Sequence[Image], rejected: Sequence[Rejected], *, as_json: bool) -> int:
    """Print the outcomes, and return the exit status."""
    show_problems((one.name, "rejected", one.reason) for one in rejected)
    show_problems(
        (image.name, image.status, image.problem + (f"\nLog: {image.log}" if image.log else ""))
        for image in images
        if image.problem
    )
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
    if "error" in statuses:
        return 3
    return 2 if statuses <= {"rejected"} else 0
