"""The command line: the only code that prints or exits."""

import gc
import importlib
import io
import sys
from collections.abc import Sequence

import click

from envgen.cli import interrupts, verbosity
from envgen.cli.help import COMMAND_SECTIONS, EPILOG, write_commands
from envgen.errors import EnvgenError, InputError, describe_os_error
from envgen.util.patterns import nearest

COMMANDS = tuple(name for names in COMMAND_SECTIONS.values() for name in names)
_SYNONYMS = {"clean": "prune", "gc": "prune", "ls": "list", "exec": "run"}  # of other tools


class _Commands(click.Group):
    """Imports only the command that runs, from the module `cli.commands.NAME`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        for each in (command, *getattr(command, "commands", {}).values()):
            each.short_help = (each.help or "").partition("\n")[0]  # or click would cut it
            if not any(parameter.name == "verbose" for parameter in each.params):
                each.params.append(verbosity.option())
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not ctx.resilient_parsing:
            close = [_SYNONYMS[name]] if name in _SYNONYMS else nearest(name, COMMANDS)
            if close:
                ctx.fail(f"No such command {name!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_commands(self, ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text(EPILOG)


@click.group(
    cls=_Commands,
    params=[verbosity.option()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="envgen-toolchains")
def envgen() -> None:
    """Build and test a project across a matrix of locked toolchains."""


def main() -> None:
    interrupts.install_handlers()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name need not be UTF-8
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # a short command would spend a tenth of its time collecting
    status = run(sys.argv[1:])
    gc.freeze()  # spares the last collection
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run a command, print any error as a message, and give the exit status."""
    try:
        return _run_with_consent(arguments)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort as error:
        return _fail(error, "interrupted", 130)
    except EnvgenError as error:
        return _fail(error, str(error), error.exit_status)
    except OSError as error:
        return _fail(error, describe_os_error(error), 3)
    finally:
        verbosity.switch_off()


def _run_with_consent(arguments: Sequence[str]) -> int:
    """Run a command. If it is refused for want of consent, ask a user who is there, and repeat."""
    while True:
        try:
            return int(envgen.main(arguments, prog_name="envgen", standalone_mode=False))
        except InputError as error:
            from envgen.cli.consent_prompt import granted

            if not granted(error):
                raise


def _fail(error: BaseException, message: str, status: int) -> int:
    from envgen.secrets import mask_known
    from envgen.util import log

    log.traceback(error)
    click.echo(f"envgen: {mask_known(message)}", err=True)
    return status
