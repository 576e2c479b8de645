"""How a run is spread over machines, and which environments this one tests."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from envgen.errors import InputError
from envgen.model import Selection
from envgen.progress import Progress
from envgen.util.text import counted


@dataclass(frozen=True, kw_only=True)
class Sharding:
    shard: tuple[int, int] = (1, 1)  # its number, and how many there are
    durations: Sequence[Path] = ()  # earlier results
    budget: float | None = None  # seconds
    cluster: str | None = None  # the address of Dask's scheduler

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
                    f"This run would replace {path}, and all shards need the same durations.",
                    "Copy it, and give the copy to --durations.",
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
            share = f"{len(mine)} of {counted(len(environments), 'environment')}"
            progress.message(f"shard {number}/{count}: {share}")
        if self.budget:
            late = shards.over_budget(environments, count, durations, self.budget)
            if late:
                progress.message(f"warning: {late}")
        return mine


WHOLE = Sharding()
