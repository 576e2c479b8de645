"""envgen diagnose"""

from dataclasses import asdict
from pathlib import Path

import click

from envgen.cli.options import json_option, print_json


@click.command("diagnose")
@click.argument("log", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@json_option
def command(log: str, as_json: bool) -> int:
    """Explain a failed build's log, the most decisive finding first.

    LOG may come from any build, or be - for standard input.
    """
    from envgen.diagnosis import diagnose
    from envgen.report import terminal

    findings = diagnose(Path("/dev/stdin" if log == "-" else log))
    if as_json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    else:
        click.echo(terminal.findings(findings) or "The log shows no error that envgen recognises.")
    return 0
