"""How --help is laid out: commands and options in sections."""

from collections.abc import Mapping, Sequence

import click

COMMAND_SECTIONS = {
    "Commands": ("init", "test", "shell", "run", "render", "clangd"),
    "Commands for the matrix": ("list", "explain", "catalog", "allow", "export"),
    "Commands for failures": ("report", "diagnose", "bisect"),
    "Commands for the lock": ("lock", "why", "diff", "sbom", "bundle"),
    "Commands for images": ("build", "verify", "push"),
    "Other commands": ("doctor", "prune", "help"),
}
EPILOG = """\
\b
Examples:
  envgen init && envgen test      write envgen.yaml, and test in each environment
  envgen render cuda10-nostub     print the Dockerfile of a shipped environment
  envgen shell NAME --failed      open a shell where a test failed
  envgen help test                show a command's options

\b
Exit status:
  0    success
  1    a project or a comparison failed
  2    bad input, a stale lock under --locked, or nothing left to build
  3    the engine, a download or an image build failed
  130  interrupted
"""


def write_commands(group: click.Group, ctx: click.Context, formatter: click.HelpFormatter) -> None:
    """List the commands under their headings."""
    for heading, names in COMMAND_SECTIONS.items():
        rows = []
        for name in names:
            command = group.get_command(ctx, name)
            assert command
            rows.append((f"{name:8}", command.short_help or ""))
        with formatter.section(heading):
            formatter.write_dl(rows)


def write_options(
    sections: Mapping[str, Sequence[str]], ctx: click.Context, formatter: click.HelpFormatter
) -> None:
    """List a command's options under the headings that name them, and then all the others."""
    rows = {}
    for parameter in ctx.command.get_params(ctx):
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
            rows[max(parameter.opts, key=len)] = record
    width = max(len(usage) for usage, _ in rows.values())
    grouped = {heading: [rows.pop(flag) for flag in flags] for heading, flags in sections.items()}
    for heading, records in (*grouped.items(), ("Other options", list(rows.values()))):
        with formatter.section(heading):
            formatter.write_dl([(usage.ljust(width), text) for usage, text in records])
