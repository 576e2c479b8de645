from dataclasses import replace

import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.outcomes import show_images
from envgen.cli.progress import showing_progress
from envgen.errors import InputError
from envgen.model import Use
from envgen.workflow import Query


@click.command("push")
@options.query_options(Use.PACKAGES)
@options.locked_option
@click.option("--registry", metavar="HOST/REPOSITORY", help="[default: $ENVGEN_REGISTRY]")
@options.json_option
def command(
    query: Query,
    locked: bool,
    registry: str | None,
    as_json: bool,
) -> int:
    """Send checked images to a registry, tagged with the hash of their inputs."""
    from envgen.image.registry import push

    settings = query.settings()
    settings = replace(settings, registry=registry or settings.registry)
    if not settings.registry:
        raise InputError(
            "There is no registry to push to.",
            "Name a repository with --registry or ENVGEN_REGISTRY: ghcr.io/you/toolchains",
        )
    with showing_progress() as progress:
        engine, selections = workflow.connect(query, settings, progress)
        images = workflow.build(selections, engine, progress, locked=locked)
        pushed = {}
        for tag in dict.fromkeys(image.image for image in images if image.image):
            progress.update(tag, "pushing")
            pushed[tag] = push(engine, tag)
            progress.finish(tag, "pushed")
    images = [replace(image, image=pushed.get(image.image or "")) for image in images]
    return show_images(images, [r for s in selections for r in s.rejected], as_json=as_json)
