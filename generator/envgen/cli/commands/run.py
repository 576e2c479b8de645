"""envgen run"""

from typing import Any

import click

from envgen.cli.commands.shell import visit, visit_options
from envgen.cli.commands.test import WithTrailing


@click.command("run", cls=WithTrailing)
@visit_options
def command(trailing: tuple[str, ...], **options: Any) -> int:
    """Run the command after -- in an environment, and exit with its status."""
    if not trailing:
        raise click.UsageError("Give a command after --, as in: envgen run NAME -- cmake --version")
    return visit(trailing, **options)
