"""The options of `envgen test` that spread a run over several machines."""

import re
from pathlib import Path

import click

from envgen.cli.options import F, duration


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"{text!r} is not I/N, such as 2/4. Shards count from 1.")
    return int(found[1]), int(found[2])


def options(command: F) -> F:
    """Add the fields of Sharding."""
    shard = click.option(
        "--shard", type=_shard, default="1/1", metavar="I/N", help="Test part I of N, from 1."
    )
    durations = click.option(
        "--durations",
        type=click.Path(exists=True, path_type=Path),
        multiple=True,
        metavar="RESULTS",
        help="Earlier results, or a directory of them, to balance the work by.",
    )
    budget = click.option(
        "--budget", type=duration, metavar="TIME", help="Warn if a shard may take longer, as in 6h."
    )
    cluster = click.option("--cluster", metavar="ADDRESS", help="Test on a Dask cluster's workers.")
    return shard(durations(budget(cluster(command))))
