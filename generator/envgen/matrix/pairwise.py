"""Cover every valid pair of values with few combinations, without listing the product.

A lock of version 1 has no rows, and counts on those that this search gives. Copy it into
`lockfile/migrations/v1` before you change them.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from math import prod

Combination = dict[str, str]
Choice = tuple[str, str]
Pair = frozenset[Choice]
Judge = Callable[[Combination], bool]

MAX_STEPS = 2000  # of the search for one pair's combination
MAX_TRIES = 300  # whole combinations, when the one that the search found is not valid


def cover(
    axes: Mapping[str, Sequence[str]],
    possible: Judge,
    valid: Judge,
    beside: Sequence[Combination] = (),
) -> tuple[list[Combination], list[Combination]]:
    """The covering combinations, and an invalid part or whole for each pair that none holds.

    `valid` judges a whole combination. `possible` judges a part, and may say no only if no
    valid combination holds that part. The pairs that the combinations in `beside` hold
    need no other.
    """
    fixed = {axis: values[0] for axis, values in axes.items() if len(values) == 1}
    return _Cover(axes, fixed, possible, valid).run(beside) if possible(fixed) else ([], [fixed])


class _Cover:
    def __init__(
        self, axes: Mapping[str, Sequence[str]], fixed: Combination, possible: Judge, valid: Judge
    ) -> None:
        self.axes, self.fixed, self.possible, self.valid = axes, fixed, possible, valid
        self.free = sorted(axes.keys() - self.fixed, key=lambda axis: (-len(axes[axis]), axis))
        self.impossible: list[Combination] = []
        self.choices = {
            axis: [(axis, value) for value in axes[axis] if self.admit((axis, value))]
            for axis in self.free
        }
        self.pairs = [
            frozenset(pair)
            for first, second in combinations(self.choices.values(), 2)
            for pair in product(first, second)
            if self.admit(*pair)
        ]
        self.compatible = set(self.pairs)
        self.open = set(self.pairs)
        self.wanted = Counter(choice for pair in self.pairs for choice in pair)  # by open pairs
        self.random = random.Random(0)
        self.steps = 0

    def admit(self, *choices: Choice) -> bool:
        part = self.fixed | dict(choices)
        if not (possible := self.possible(part)):
            self.impossible.append(part)
        return possible

    def run(self, beside: Sequence[Combination]) -> tuple[list[Combination], list[Combination]]:
        rows, failures = [], {}
        for given in beside:
            self.close(given)
        for pair in self.pairs:
            if pair not in self.open:
                continue
            start = self.fixed | dict(sorted(pair))
            self.steps = 0
            found = self.extend(start)
            first = found if isinstance(found, dict) else None
            hopeless = not first and self.steps <= MAX_STEPS
            row = None if hopeless else next(filter(self.valid, self.tries(start, first)), None)
            if row:
                rows.append(row)
            else:
                failures[pair] = first or start
            self.close(row or start)
        covered = set().union(*map(self.pairs_of, rows))
        missed = [part for pair, part in failures.items() if pair not in covered]
        return sorted(self.needed(rows), key=self.position), self.impossible + missed

    def close(self, row: Combination) -> None:
        for closed in self.pairs_of(row) & self.open:
            self.open.remove(closed)
            self.wanted.subtract(closed)

    def extend(self, row: Combination) -> Combination | set[str]:
        """A possible combination that holds `row`, or else the axes of `row` that are to blame.

        Knowing them, the search backs up past every choice that had no part in a dead end.
        """
        axis = next((axis for axis in self.free if axis not in row), None)
        if axis is None:
            return row
        blamed: set[str] = set()
        refused = []
        for _, value in self.best_first(self.choices[axis], row):
            self.steps += 1
            if not self.possible(longer := row | {axis: value}):
                refused.append(longer)
                continue
            outcome = self.extend(longer)
            if isinstance(outcome, dict) or axis not in outcome or self.steps > MAX_STEPS:
                return outcome
            blamed |= outcome
        return blamed.union(*map(self.culprits, refused)) - {axis}

    def culprits(self, row: Combination) -> set[str]:
        """The axes of a smallest part of `row` that is still impossible."""
        for axis in reversed(self.free):
            shorter = {key: value for key, value in row.items() if key != axis}
            if axis in row and not self.possible(shorter):
                row = shorter
        return set(row)

    def tries(self, start: Combination, first: Combination | None) -> Iterator[Combination]:
        """`first`, its neighbours, and then all that hold `start`, or a sample of them."""
        rest = [
            [choice for choice in choices if self.fits(choice, start)]
            for axis, choices in self.choices.items()
            if axis not in start
        ]
        if first:
            yield first
            changes = [one for choices in rest for one in choices if one not in first.items()]
            for axis, value in self.best_first(changes, first):
                if self.fits((axis, value), first):
                    yield first | {axis: value}
        if prod(map(len, rest)) <= MAX_TRIES:
            yield from (start | dict(choices) for choices in product(*rest))
            return
        for _ in range(MAX_TRIES):
            row = dict(start)
            for choices in rest:
                fitting = [choice for choice in choices if self.fits(choice, row)] or choices
                # Only random() is promised to give the same numbers in every version of Python.
                row.update([fitting[int(self.random.random() * len(fitting))]])
            yield row

    def fits(self, choice: Choice, row: Combination) -> bool:
        return self.compatible.issuperset(self.pairs_with(choice, row))

    def best_first(self, choices: Sequence[Choice], row: Combination) -> list[Choice]:
        def gain(choice: Choice) -> tuple[int, int]:
            return len(self.open.intersection(self.pairs_with(choice, row))), self.wanted[choice]

        return sorted(choices, key=gain, reverse=True)

    def pairs_with(self, choice: Choice, row: Combination) -> Iterator[Pair]:
        others = (axis for axis in self.free if axis in row and axis != choice[0])
        return (frozenset((choice, (axis, row[axis]))) for axis in others)

    def pairs_of(self, row: Combination) -> set[Pair]:
        chosen = [(axis, row[axis]) for axis in self.free if axis in row]
        return set(map(frozenset, combinations(chosen, 2)))

    def needed(self, rows: list[Combination]) -> list[Combination]:
        """`rows`, less those whose every pair the others hold."""
        counts = Counter(pair for row in rows for pair in self.pairs_of(row))
        kept = []
        for row in rows:
            if all(counts[pair] > 1 for pair in self.pairs_of(row)):
                counts.subtract(self.pairs_of(row))
            else:
                kept.append(row)
        return kept

    def position(self, row: Combination) -> list[int]:
        return [values.index(row[axis]) for axis, values in self.axes.items()]
