import click

from envgen import workflow
from envgen.cli import options
from envgen.cli.progress import showing_progress
from envgen.model import Use
from envgen.workflow import Query


@click.command("sbom")
@options.query_options(Use.PACKAGES, several=False)
@options.locked_option
def command(query: Query, locked: bool) -> int:
    """Print an environment's bill of materials, as CycloneDX."""
    from envgen.lockfile.sbom import cyclonedx

    selection = query.select_one()
    with showing_progress() as progress:
        result = workflow.lock_of(selection, query.settings(), progress, locked=locked)
        environment = selection.environments[0]
        entry = result.solved(environment)
        base = result.lock.base_of(entry)
        if base.image and not base.installed:
            progress.message(
                "warning: The lock does not list the base image's own packages, so a scanner will "
                "miss them. Run `envgen lock --update` to add them."
            )
    options.print_json(cyclonedx(result.lock, entry, environment))
    return 0
