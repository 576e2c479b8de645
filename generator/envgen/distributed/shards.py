"""Splitting environments among machines. Pure, so that every machine finds the same split."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from envgen.model import Environment, Recipe, Run

_WORTH_AN_IMAGE = 0.05
"""The share of its time that the slowest shard must save, for a shard to build one more image."""


@dataclass(frozen=True, kw_only=True)
class _Item:
    name: str
    image: tuple[str, ...]  # sorts beside the images that it shares most with
    seconds: float


def durations_in(run: Run) -> dict[str, float]:
    """Give each environment's duration, except for cached results and errors."""
    return {r.name: r.seconds for r in run.results if not r.cached and r.status != "error"}


def split(
    environments: Sequence[Environment], count: int, durations: Mapping[str, float]
) -> list[dict[str, float]]:
    """Give each shard's environments by name, with the seconds that each should take.

    A shard is empty only when there are more shards than environments.
    """
    shards = _cut(_items(environments, durations), count)
    while _relieve(shards):
        pass
    return [{item.name: item.seconds for item in shard} for shard in shards]


def over_budget(
    environments: Sequence[Environment], count: int, durations: Mapping[str, float], budget: float
) -> str | None:
    """Say what is wrong, if a shard's environments add up to more than `budget` seconds."""

    def slowest(count: int) -> tuple[float, int]:
        shards = enumerate(split(environments, count, durations), 1)
        return max((sum(shard.values()), -number) for number, shard in shards)

    if not any(environment.name in durations for environment in environments):
        return "--budget cannot be checked. Give --durations the results of an uncached run."
    seconds, number = slowest(count)
    if seconds <= budget:
        return None
    what = f"shard {-number}/{count}" if count > 1 else "the run"
    problem = (
        f"{what} is expected to take {_spoken(seconds)}, over the budget of {_spoken(budget)}."
    )
    items = _items(environments, durations)
    longest = max(items, key=lambda item: item.seconds)
    if longest.seconds > budget:
        return f"{problem} No split fits, since {longest.name} takes {_spoken(longest.seconds)}."
    least = min(len(items), math.ceil(sum(item.seconds for item in items) / budget))
    enough = next((n for n in range(least, len(items)) if slowest(n)[0] <= budget), len(items))
    return f"{problem} {enough} shards would fit."


def _items(environments: Sequence[Environment], durations: Mapping[str, float]) -> list[_Item]:
    known = [durations[each.name] for each in environments if each.name in durations]
    usual = statistics.median(known or [1.0])
    items = (
        _Item(name=e.name, image=_image(e.recipe), seconds=max(durations.get(e.name, usual), 0.001))
        for e in environments
    )
    return sorted(items, key=lambda item: (item.image, item.name))


def _image(recipe: Recipe) -> tuple[str, ...]:
    """Give a sort key: the base, CUDA, and then the recipe's order, compiler before libraries."""
    parts = sorted(recipe.parts, key=lambda part: (part.name != "tools", part.name != "cuda"))
    return (recipe.base.image, *(f"{p.name} {p.version} {p.provider} {p.packages}" for p in parts))


def _cut(items: Sequence[_Item], count: int) -> list[list[_Item]]:
    """Stretches of neighbours, each as near as can be to its share of what is left.

    An environment that is longer than a share stands alone.
    """
    longest = max(items, key=lambda item: item.seconds, default=None)
    if longest and count > 1 and longest.seconds * count > sum(item.seconds for item in items):
        return [[longest], *_cut([item for item in items if item is not longest], count - 1)]
    shards, start = [], 0
    for left in range(count, 0, -1):
        room = sum(item.seconds for item in items[start:]) / left
        end = start
        while end < len(items) and (
            end == start or (len(items) - end >= left and room >= items[end].seconds / 2)
        ):
            room -= items[end].seconds
            end += 1
        shards.append(list(items[start : end if left > 1 else None]))
        start = end
    return shards


def _relieve(shards: Sequence[list[_Item]]) -> bool:
    """Make the move or swap that helps the slowest shard most, if any is worth its images."""
    loads = [sum(item.seconds for item in shard) for shard in shards]
    top = max(loads)
    slowest = shards[loads.index(top)]
    here = {item.image for item in slowest}
    best, change = top / 1000, None
    for shard, load in zip(shards, loads, strict=True):
        there = {item.image for item in shard}
        for give in slowest:
            for take in (None, *shard):
                moved = give.seconds - (take.seconds if take else 0)
                gain = min(moved, top - load - moved)
                if gain <= best:
                    continue
                images = (give.image not in there) + bool(take and take.image not in here)
                if (gain := gain - images * _WORTH_AN_IMAGE * top) > best:
                    best, change = gain, (give, take, shard)
    if change:
        give, take, shard = change
        slowest.remove(give)
        shard.append(give)
        if take:
            shard.remove(take)
            slowest.append(take)
    return bool(change)


def _spoken(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(seconds), 60)
    amounts = zip((*divmod(minutes, 60), rest), "hms", strict=True)
    return "".join(f"{amount}{unit}" for amount, unit in amounts if amount)
