from collections.abc import Sequence

import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.outcomes import show_images
from envgen.cli.progress import showing_progress
from envgen.model import Image, Selection, Use
from envgen.workflow import Query


@click.command("build")
@options.query_options(Use.PACKAGES)
@options.locked_option
@options.offline_option
@click.option("--no-check", is_flag=True, help="Skip the components' checks.")
@options.json_option
def command(
    query: Query,
    locked: bool,
    offline: bool,
    no_check: bool,
    as_json: bool,
) -> int:
    """Build the environments' images, and check each."""
    from envgen.image.receipt import Receipt

    settings = query.settings(offline=offline)
    selections: Sequence[Selection] = query.select()
    receipt = Receipt("build", list[Image], selections, settings, locked, no_check)
    with showing_progress() as progress:
        images = receipt.replay(progress)
        if images is None:
            engine, fitting = workflow.connect(query, settings, progress, selections)
            own = receipt if fitting is selections else None
            images = workflow.build(
                fitting, engine, progress, locked=locked, check=not no_check, receipt=own
            )
            selections = fitting
    return show_images(images, [r for s in selections for r in s.rejected], as_json=as_json)
