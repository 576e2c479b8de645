"""envgen export"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from envgen import limits, project_files, workflow
from envgen.cli.options import (
    F,
    file_option,
    locked_option,
    offline_option,
    query_options,
)
from envgen.cli.outcomes import show_images
from envgen.cli.progress import showing_progress
from envgen.consent import describe
from envgen.errors import InputError
from envgen.model import Use
from envgen.workflow import Query

if TYPE_CHECKING:
    from envgen.export.pipeline import Pipeline

_FILE = click.Path(dir_okay=False, path_type=Path)
_SUBDIRS = ("linux-64", "linux-aarch64", "osx-64", "osx-arm64", "win-64")
_force_option = click.option("--force", is_flag=True, help="Replace files that differ.")


def _text_options(command: F) -> F:
    out = click.option("--out", type=_FILE, help="The file to write.  [default: standard output]")
    return out(_force_option(command))


def _pipeline_options(command: F) -> F:
    install = click.option(
        "--install",
        metavar="PATH_OR_URL",
        help="Where pip finds envgen.  [default: the CI's variable ENVGEN_INSTALL]",
    )
    shards = click.option(
        "--shards",
        type=click.IntRange(1, 200),  # GitLab's limit, and below GitHub's
        metavar="N",
        help="Jobs to split the matrix among.  [default: one for each image, up to 4]",
    )
    durations = click.option(
        "--durations",
        type=click.Path(exists=True, path_type=Path),
        help="Committed results to balance the shards by.",
    )
    return query_options(Use.MATRIX, source=False)(
        install(shards(durations(_text_options(command))))
    )


@click.group("export")
def command() -> None:
    """Write the matrix for CI, editors, Apptainer or conda."""


@command.command()
@_pipeline_options
@click.option("--runner", default="ubuntu-latest", show_default=True, help="The runner's label.")
def github(runner: str, out: Path | None, force: bool, **options: Any) -> int:
    """Write a GitHub Actions workflow that tests the matrix in shards."""
    from envgen.export.github import workflow

    return _deliver(workflow(_pipeline(**options), runner), out, force)


@command.command()
@_pipeline_options
def gitlab(out: Path | None, force: bool, **options: Any) -> int:
    """Write a GitLab pipeline that tests the matrix in shards."""
    from envgen.export.gitlab import pipeline_file

    return _deliver(pipeline_file(_pipeline(**options)), out, force)


@command.command()
@query_options(Use.CONTAINER, source=False)
@click.option("--locked", is_flag=True, help="Use the lock's images, as `envgen build` makes them.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=".devcontainer",
    show_default=True,
    help="The directory that gets a subdirectory for each environment.",
)
@_force_option
def devcontainer(
    query: Query,
    locked: bool,
    out: Path,
    force: bool,
) -> int:
    """Write a dev container for each environment."""
    from envgen.export import devcontainer as target

    directories, status = {}, 0
    if locked:
        with showing_progress() as progress:
            settings = query.settings()
            engine, selections = workflow.connect(query, settings, progress)
            built = workflow.build(selections, engine, progress, locked=True)
            images = {image.name: image for image in built}
        if missing := [image for image in images.values() if not image.image]:
            status = show_images(missing, (), as_json=False)
    else:
        selections = query.select(detect=False)
    for each in (environment for selection in selections for environment in selection.environments):
        if warning := target.warning(each):
            click.echo(f"warning: {each.name}: {warning}", err=True)
        if not locked:
            directories[each.name] = target.unlocked(each)
            if note := target.login_note(each):
                click.echo(f"warning: {each.name}: {note}", err=True)
        elif tag := images[each.name].image:
            directories[each.name] = target.locked(
                each, tag, _arguments(Query(names=[each.name], file=query.file))
            )
    _write(
        {out / k / n: text for k, files in directories.items() for n, text in files.items()}, force
    )
    return status


@command.command()
@query_options(Use.PACKAGES, several=False, source=False)
@click.option("--out", type=_FILE, help="The file to write.  [default: NAME.sif]")
@_force_option
@locked_option
@offline_option
def apptainer(
    query: Query,
    out: Path | None,
    force: bool,
    locked: bool,
    offline: bool,
) -> int:
    """Write one environment as an Apptainer image."""
    from envgen.engine.connection import connect
    from envgen.export import apptainer as target

    selection = query.select_one()
    out = out or Path(f"{selection.environments[0].name}.sif")
    _refuse_to_replace([out] if out.is_file() else [], force)
    with showing_progress() as progress:
        engine = connect(query.settings(offline=offline), progress)
        program = target.find_program(engine, progress)
        selection = query.select_one(engine.platform)
        job = workflow.prepare_job(selection, engine, progress, locked=locked)
        target.write(job, program, out, engine, progress)
    click.echo(out)
    return 0


@command.command()
@query_options(Use.MATRIX, several=False, source=False)
@click.option("--platform", type=click.Choice(_SUBDIRS), help="[default: this machine's]")
@_text_options
def conda(
    query: Query,
    platform: str | None,
    out: Path | None,
    force: bool,
) -> int:
    """Write one environment as a conda environment.yml, for a native build."""
    import rattler

    from envgen import matrix
    from envgen.export.conda import carry_over

    selection = query.select_one(detect=False)
    catalog = matrix.catalog_of(selection.matrix.path)
    subdir = platform or str(rattler.Subdir.current())
    native = carry_over(selection.environments[0], catalog, subdir)
    for note in native.left_out:
        click.echo(f"warning: not carried over: {note}", err=True)
    return _deliver(native.text(), out, force)


@command.command()
@file_option
@_text_options
def schema(file: Path | None, out: Path | None, force: bool) -> int:
    """Print the matrix file's JSON Schema, with the project's own components."""
    import json

    from envgen.matrix import catalog_of
    from envgen.matrix.schema import json_schema

    return _deliver(json.dumps(json_schema(catalog_of(file)), indent=2) + "\n", out, force)


def _pipeline(query: Query, **options: Any) -> "Pipeline":
    from envgen.export import pipeline

    selections = query.select(detect=False)
    planned = pipeline.plan(selections, _arguments(query), **options)
    if not (lock := selections[0].matrix.path.with_suffix(".lock")).exists():
        click.echo(f"warning: CI needs {lock.name}. Run `envgen lock`, and commit it.", err=True)
    if rejected := ", ".join(each.name for each in selections[0].rejected):
        click.echo(
            f"warning: CI fails until the matrix excludes the rejected {rejected}.", err=True
        )
    if planned.grants:
        click.echo(f"The pipeline allows this checkout to:\n{describe(planned.grants)}", err=True)
    if not planned.install:
        click.echo("Set the CI variable ENVGEN_INSTALL to envgen's path or git URL.", err=True)
    return planned


def _arguments(query: Query) -> list[str]:
    """Give the arguments that make the same selection in any clone of the repository."""
    from envgen.export.pipeline import committed

    filters = [word for condition in query.where for word in ("--where", condition)]
    file = ["-f", str(committed(query.file))] if query.file else []
    return [*query.names, *file, *filters]


def _deliver(text: str, out: Path | None, force: bool) -> int:
    if out:
        _write({out: text}, force)
    else:
        click.echo(text, nl=False)
    return 0


def _write(files: Mapping[Path, str], force: bool) -> None:
    existing = [path for path in files if path.exists() and not project_files.is_stream(path)]
    old = {path: project_files.read(path, limits.BUILD_FILE) for path in existing}
    _refuse_to_replace([path for path, text in old.items() if text != files[path].encode()], force)
    for path, text in files.items():
        project_files.write(path, text)
        click.echo(path)


def _refuse_to_replace(paths: Sequence[Path], force: bool) -> None:
    if paths and not force:
        listed = ", ".join(map(str, paths))
        raise InputError(
            f"This would replace {listed}.", "Allow that with --force, or change --out."
        )
