"""envgen allow"""

from pathlib import Path

import click

from envgen.cli.options import file_option, source_option
from envgen.consent import Consent, ConsentNeeded, Grant, describe
from envgen.matrix.asks import asked_by
from envgen.model import Use
from envgen.util.checkouts import file_in
from envgen.workflow import Query


@click.command("allow")
@click.argument("words", nargs=-1, metavar="[GRANT]...")
@file_option
@source_option
@click.option("--public", multiple=True, metavar="NAME", help="Allow a variable, unmasked.")
@click.option("--list", "listing", is_flag=True, help="Show what is allowed, and change nothing.")
@click.option("--revoke", is_flag=True, help="Withdraw each GRANT, or with none, all of them.")
def command(
    words: tuple[str, ...],
    file: Path | None,
    source: Path | None,
    public: tuple[str, ...],
    listing: bool,
    revoke: bool,
) -> int:
    """Let this checkout reach what it asks of the host.

    With no GRANT, it allows all that the matrix asks for, and what a run was refused. A GRANT is
    read:PATH, write:PATH, env:NAME, public:NAME, login:HOST, address:HOST, tool:SHA256 or network.
    """
    if listing and (revoke or words or public):
        raise click.UsageError("--list changes nothing, so it stands alone.")
    query = Query(file=file, source=source, use=Use.MATRIX)
    consent = Consent(query.checkout)
    named = {Grant.parse(word, Path.cwd()) for word in words}
    named |= {Grant("public", name) for name in public}
    if listing:
        _show(f"{consent.checkout} is allowed to:", consent.kept(), "Nothing is allowed")
    elif revoke:
        revoked = consent.kept() & named if named else consent.kept()
        consent.revoke(revoked)
        _show(f"{consent.checkout} is no longer allowed to:", revoked, "Nothing is revoked")
    else:
        before = consent.kept()
        consent.allow(named if words else named | consent.asked())
        try:
            if not words:
                _allow_matrix(query, consent)
        finally:
            new = consent.kept() - before
            _show(f"{consent.checkout} is now allowed to:", new, "Nothing more is asked")
    return 0


def _allow_matrix(query: Query, consent: Consent) -> None:
    """Grant what the matrix asks. A file that may now be read can ask for more."""
    if not (query.file or file_in(query.directory) or (query.source and file_in(query.source))):
        return
    while True:
        try:
            selections = query.select()
            break
        except ConsentNeeded as needed:
            consent.allow(needed.grants)
    for selection in selections:
        asked = asked_by(selection, Use.TESTS)
        consent.allow(each for each in asked if not any(g.covers(each) for g in consent.kept()))


def _show(heading: str, grants: set[Grant], otherwise: str) -> None:
    click.echo(f"{heading}\n{describe(grants)}" if grants else f"{otherwise}.")
