"""The options of `envgen test` that spread a run over several machines."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from envgen.cli.options import F, duration
from envgen.errors import InputError
from envgen.model import Progress, Run, Selection
from envgen.settings import Settings
from envgen.workflow import lock_of

if TYPE_CHECKING:
    from envgen.sandbox.options import RunOptions


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"{text!r} is not I/N, such as 2/4. Shards count from 1.")
    return int(found[1]), int(found[2])


def options(command: F) -> F:
    """Add the fields of ShardOptions."""
    shard = click.option(
        "--shard", type=_shard, default="1/1", metavar="I/N", help="Test part I of N, from 1."
    )
    durations = click.option(
        "--durations",
        type=click.Path(exists=True, path_type=Path),
        multiple=True,
        metavar="RESULTS",
        help="Earlier results, or a folder of them, to balance the work by.",
    )
    budget = click.option(
        "--budget", type=duration, metavar="TIME", help="Warn if a shard may take longer, as in 6h."
    )
    cluster = click.option("--cluster", metavar="ADDRESS", help="Test on a Dask cluster's workers.")
    return shard(durations(budget(cluster(command))))


@dataclass(frozen=True, kw_only=True)
class ShardOptions:
    shard: tuple[int, int]
    durations: Sequence[Path]
    budget: float | None
    cluster: str | None

    @property
    def is_whole(self) -> bool:
        """Whether the run is all on this machine, with no budget to keep."""
        return self.shard == (1, 1) and self.cluster is None and not self.budget

    def read_durations(self, outputs: Collection[Path]) -> dict[str, float]:
        """Read each environment's last duration. `outputs` are the directories of this run."""
        if not self.durations:
            return {}
        from envgen import results
        from envgen.distributed.shards import durations_in

        written = {directory.resolve() / "results.json" for directory in outputs}
        durations: dict[str, float] = {}
        for path in results.files_in(self.durations):
            if self.shard[1] > 1 and path.resolve() in written:
                raise InputError(
                    f"This run would replace {path}, and all shards need the same durations. "
                    "Copy it, and give the copy to --durations."
                )
            durations |= durations_in(results.read(path))
        return durations

    def own_share(
        self, selections: Sequence[Selection], durations: Mapping[str, float], progress: Progress
    ) -> set[str]:
        """Name the environments that this shard tests."""
        from envgen.distributed import shards

        number, count = self.shard
        environments = [each for selection in selections for each in selection.environments]
        mine = set(shards.split(environments, count, durations)[number - 1])
        if count > 1:
            share = f"{len(mine)} of {len(environments)} environments"
            progress.message(f"shard {number}/{count}: {share}")
        if self.budget:
            late = shards.over_budget(environments, count, durations, self.budget)
            if late:
                progress.message(f"warning: {late}")
        return mine

    def test_on_cluster(
        self,
        selections: Sequence[Selection],
        durations: Mapping[str, float],
        settings: Settings,
        options: "RunOptions",
        progress: Progress,
    ) -> Run:
        """Lock here, and have each worker call `workflow.test`."""
        if options.parallel:
            raise InputError("--parallel is for one machine. Start the workers with --nthreads N.")
        if not find_spec("distributed"):
            raise InputError("--cluster needs Dask. Install envgen with its extra `cluster`.")
        from envgen.distributed import cluster

        with cluster.connected(self.cluster or "", selections, settings) as client:
            locks = []
            for selection in selections:
                locks.append(lock_of(selection, settings, progress, locked=options.locked))
            only = self.own_share(selections, durations, progress)
            return cluster.run_tests(
                client, selections, locks, settings, options, progress, only, durations
            )
