import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.outcomes import show_images
from envgen.cli.progress import showing_progress
from envgen.model import Use
from envgen.workflow import Query

_SHOWN = 50


@click.command("verify")
@options.query_options(Use.PACKAGES)
@options.locked_option
@options.offline_option
@options.json_option
def command(
    query: Query,
    locked: bool,
    offline: bool,
    as_json: bool,
) -> int:
    """Rebuild images from the lock with no cache, and compare every file."""
    from envgen.image.ensure import ensure_images, plan_images
    from envgen.image.stages import Stage
    from envgen.image.verify import Comparison, verify
    from envgen.repositories.downloader import Downloader

    compared: dict[str, Comparison] = {}
    by_image: dict[str, Comparison] = {}
    with showing_progress() as progress:
        settings = query.settings(offline=offline)
        engine, selections = workflow.connect(query, settings, progress)
        downloader = Downloader(engine, progress)
        for selection in selections:
            plan = plan_images(selection, engine, progress, locked=locked)
            images = ensure_images(plan, engine, progress, check=False)
            if status := any(image.problem for image in images) and show_images(
                images, (), as_json=False
            ):
                return status
            for environment, final in zip(selection.environments, plan.leaves, strict=True):
                if isinstance(final, Stage):
                    if final.tag not in by_image:
                        by_image[final.tag] = verify(final, environment.name, downloader)
                    compared[environment.name] = by_image[final.tag]
    if as_json:
        options.print_json({"images": [{"name": n} | vars(c) for n, c in compared.items()]})
    else:
        for name, found in compared.items():
            ids = {True: ", and so is the image id", False: ", but not the image id", None: ""}
            if found.differences:
                click.echo(f"{name}: {len(found.differences)} of {found.files} files differ")
                click.echo("\n".join(f"  {line}" for line in found.differences[:_SHOWN]))
            else:
                click.echo(f"{name}: all {found.files} files are the same{ids[found.same_id]}")
    return int(any(found.differences for found in compared.values()))
