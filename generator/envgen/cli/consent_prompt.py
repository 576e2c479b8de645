"""Asking for consent at a terminal."""

import sys

import click

from envgen.consent import Consent, ConsentNeeded, describe
from envgen.errors import InputError


def granted(error: InputError) -> bool:
    """Ask for the consent that an error lacks, and keep it if it is given."""
    if not (isinstance(error, ConsentNeeded) and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    click.echo(f"{error.checkout} asks for your consent to:\n{describe(error.grants)}", err=True)
    if not click.confirm("Allow this checkout that from now on?", err=True):
        raise InputError("Nothing was allowed, so nothing ran.")
    Consent(error.checkout).allow(error.grants)
    return True
