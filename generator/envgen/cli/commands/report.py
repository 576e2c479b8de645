"""envgen report"""

from dataclasses import replace
from pathlib import Path

import click

from envgen.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("report")
@click.argument("paths", nargs=-1, metavar="[RESULTS]...", type=click.Path(path_type=Path))
@click.option("--out", type=_FILE, help="The page to write.  [default: .envgen/report.html]")
@click.option("--junit", type=_FILE, help="Also write JUnit XML.")
@click.option(
    "--strict", is_flag=True, help="Exit 1 if `test --strict` would fail, or a result is missing."
)
def command(paths: tuple[Path, ...], out: Path | None, junit: Path | None, strict: bool) -> int:
    """Merge test results, and write them as one HTML page.

    RESULTS are results files, or directories that hold them. The default is the last run's.

    \b
    Examples:
      envgen report                             the last run, as .envgen/report.html
      envgen report shards/ --junit junit.xml   the results of several shards
    """
    from envgen import results
    from envgen.project_files import OutputDirectory
    from envgen.report import page, publish, terminal
    from envgen.report.exit_notes import exit_notes
    from envgen.settings import Settings

    output = OutputDirectory.of(Path(), Settings.from_environment().home)
    directory = output.path
    if directory.is_relative_to(Path.cwd()):
        directory = directory.relative_to(Path.cwd())
    files = results.files_in(paths or [directory / "results.json"])
    runs = [results.read(file) for file in files]
    run = results.merge(runs)
    if len(runs) == 1:  # whose own exit status stands
        run = replace(run, mixed_sources=())
    if not out:
        out = directory / "report.html"
        results.ignore_in_git(output)
        output.remove("report.html")  # it may be a link
    for target in filter(None, (out, junit)):
        if target.resolve() in map(Path.resolve, files):
            raise InputError(f"{target} holds results.", "Name another file for the report.")
    page.write(run, out)
    gaps = results.gaps(run)
    publish(run, gaps, junit, strict=strict)
    # `test` has shown the summary of one run, and nothing has shown that of several.
    click.echo(terminal.summary(run) if len(runs) > 1 else terminal.conclusion(run))
    click.echo(f"report: {out}")
    for line in exit_notes(run, strict=strict):
        click.echo(line, err=True)
    # An earlier release did not say which source a hash is of.
    hashes = {result.source_hash for result in run.results if not result.source_directory}
    if len(runs) > 1 and len(hashes - {None}) > 1:
        click.echo("warning: these results are of different versions of the source.", err=True)
    unfinished = any(not each.expected and not each.results for each in runs)
    if unfinished:
        click.echo("A run ended before it had selected any environment.", err=True)
    failed = unfinished or results.missing(run) or results.exit_status(run, strict=True)
    # No shard can fail for what only all of them together show.
    return int(bool((strict and failed) or (len(runs) > 1 and gaps)))
