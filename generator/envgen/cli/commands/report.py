"""envgen report"""

from pathlib import Path

import click

from envgen.errors import InputError

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = Path(".envgen")


@click.command("report")
@click.argument("paths", nargs=-1, metavar="[RESULTS]...", type=click.Path(path_type=Path))
@click.option("--out", type=_FILE, help="The page to write.  [default: .envgen/report.html]")
@click.option("--junit", type=_FILE, help="Also write JUnit XML.")
@click.option("--strict", is_flag=True, help="Exit 1 if an environment failed or is missing.")
def command(paths: tuple[Path, ...], out: Path | None, junit: Path | None, strict: bool) -> int:
    """Merge test results, and write them as one HTML page.

    RESULTS are results files, or folders that hold them. The default is the last run's.
    """
    from envgen import results
    from envgen.files import write_text
    from envgen.report import overview, page, publish, terminal

    files = results.files_in(paths or [_FOLDER / "results.json"])
    run = results.merge(map(results.read, files))
    if not out:
        out = _FOLDER / "report.html"
        write_text(_FOLDER / ".gitignore", "*\n")
    for target in filter(None, (out, junit)):
        if target.resolve() in map(Path.resolve, files):
            raise InputError(f"{target} holds results. Name another file for the report.")
    page.write(run, out)
    publish(run, junit)
    click.echo(f"{terminal.summary(run)}\nreport: {out}")
    failed = any(r.status == "error" or not r.allowed for r in overview.failures(run))
    return int(strict and (failed or bool(results.missing(run))))
