"""A locked environment as one Dockerfile, and as a folder that plain `docker build` accepts."""

from pathlib import Path

from envgen import project_files
from envgen.image import context, dockerfile
from envgen.image.prefetch import prefetch
from envgen.image.stages import Stage
from envgen.model import Environment
from envgen.repositories.downloader import Downloader
from envgen.util.cores import CoreBudget


def locked_dockerfile(leaf: Stage, environment: Environment) -> str:
    head = (
        f"# {environment.name}, {dockerfile.MARK} from its lock. It needs no network, only the\n"
        "# files that `envgen render --locked --out DIR` writes beside it.\n"
        "# With Podman, pass `--format docker`, or it ignores SHELL.\n"
    )
    stages = "\n".join(stage.body for stage in leaf.chain())
    return head + stages + dockerfile.run_time_variables(environment)


def write_locked_context(
    leaf: Stage, environment: Environment, folder: Path, downloader: Downloader
) -> None:
    store = downloader.store
    scratch = store.temporary()
    with prefetch(leaf.chain(), downloader, CoreBudget(downloader.engine.cpus)) as prefetcher:
        for stage in leaf.chain():
            context.write(stage, scratch, store, prefetcher.path_of)
    for path in sorted(scratch.rglob("*")):
        if path.is_dir():
            project_files.make_directory(folder / path.relative_to(scratch))
        else:
            project_files.copy(path, folder / path.relative_to(scratch))
    project_files.write(folder / "Dockerfile", locked_dockerfile(leaf, environment))
