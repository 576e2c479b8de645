"""Where the bars of the page's two pictures go. Positions are percentages of the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from envgen.model import ImageLayer, Result


@dataclass(frozen=True, kw_only=True)
class Bar:
    left: float
    width: float
    row: int
    rows: int = 1
    results: tuple[Result, ...]
    size: int = 0  # a layer's bytes
    contents: str = ""  # a layer's


@dataclass(frozen=True, kw_only=True)
class Timeline:
    bars: tuple[Bar, ...]
    rows: int
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Layers:
    bars: tuple[Bar, ...]
    images: tuple[tuple[Result, ...], ...]  # a row for each, with the environments that use it
    stored: int
    unshared: int


def timeline(results: Sequence[Result]) -> Timeline:
    """Place each run in the first row that is free. Time in which nothing ran is left out."""
    ran = sorted((r for r in results if r.seconds > 0 and not r.cached), key=lambda r: r.started)
    placed: list[tuple[float, int, Result]] = []
    ends: list[float] = []
    idle = ran[0].started if ran else 0.0
    for result in ran:
        start = min(result.started - idle, max(ends, default=0))
        idle = result.started - start
        row = next((n for n, end in enumerate(ends) if end <= start + 0.01), len(ends))
        ends[row : row + 1] = [start + result.seconds]
        placed.append((start, row, result))
    span = max(ends, default=0)
    bars = (
        Bar(left=100 * start / span, width=100 * r.seconds / span, row=row, results=(r,))
        for start, row, r in placed
    )
    return Timeline(bars=tuple(bars), rows=len(ends), seconds=span)


def layers(results: Sequence[Result]) -> Layers:
    """Place each image as a row of layers, base first. A shared layer is one bar across rows."""
    users: dict[tuple[ImageLayer, ...], tuple[Result, ...]] = {}
    for result in results:
        if result.layers:
            users[result.layers] = (*users.get(result.layers, ()), result)
    chains = sorted(users)
    totals = [sum(layer.size for layer in chain) for chain in chains]
    thinnest = max([1, *totals]) / 100
    edges = [[0, *accumulate(max(each.size, thinnest) for each in chain)] for chain in chains]
    scale = 100 / max((each[-1] for each in edges), default=1)
    bars = []
    for depth in range(max(map(len, chains), default=0)):
        stems = [chain[: depth + 1] for chain in chains]
        for stem, group in groupby(range(len(chains)), key=stems.__getitem__):
            rows = list(group)
            if len(stem) > depth:
                left, right = edges[rows[0]][depth : depth + 2]
                bars.append(
                    Bar(
                        left=left * scale,
                        width=(right - left) * scale,
                        row=rows[0],
                        rows=len(rows),
                        results=tuple(r for row in rows for r in users[chains[row]]),
                        size=stem[-1].size,
                        contents=stem[-1].contents,
                    )
                )
    return Layers(
        bars=tuple(bars),
        images=tuple(users[chain] for chain in chains),
        stored=sum(bar.size for bar in bars),
        unshared=sum(totals),
    )
