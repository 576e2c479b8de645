"""envgen help"""

import click


@click.command("help")
@click.argument("names", nargs=-1, metavar="[COMMAND]")
@click.pass_context
def command(context: click.Context, names: tuple[str, ...]) -> int:
    """Show a command's help, or this page."""
    shown = context.find_root()
    for name in names:
        if not isinstance(shown.command, click.Group):
            break
        _, found, _ = shown.command.resolve_command(shown, [name])
        assert found
        shown = click.Context(found, parent=shown, info_name=name)
    click.echo(shown.get_help())
    return 0
