"""Cover every valid pair of values with few combinations, without listing the product."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, product

Combination = dict[str, str]
Choice = tuple[str, str]
Pair = tuple[Choice, Choice]

MOST_TRIES = 200
"""Whole combinations tried for one pair, when none fails for a reason that its parts show."""


def cover(
    axes: Mapping[str, Sequence[str]],
    possible: Callable[[Combination], bool],
    valid: Callable[[Combination], bool],
) -> tuple[list[Combination], list[Combination]]:
    """The covering combinations, and the values and pairs that no valid combination holds.

    `valid` judges a whole combination. `possible` judges a part, and may say no only if no
    valid combination holds that part.
    """
    return _Cover(axes, possible, valid).run()


class _Cover:
    def __init__(
        self,
        axes: Mapping[str, Sequence[str]],
        possible: Callable[[Combination], bool],
        valid: Callable[[Combination], bool],
    ) -> None:
        self.axes, self.possible, self.valid = axes, possible, valid
        self.fixed = {axis: values[0] for axis, values in axes.items() if len(values) == 1}
        self.free = sorted(axes.keys() - self.fixed, key=lambda axis: (-len(axes[axis]), axis))
        self.open: set[frozenset[Choice]] = set()
        self.wanted: Counter[Choice] = Counter()  # how many open pairs hold each value
        self.refused: list[Combination] = []  # the whole ones tried for the present pair

    def run(self) -> tuple[list[Combination], list[Combination]]:
        impossible: list[Combination] = []
        choices: dict[str, list[Choice]] = {axis: [] for axis in self.free}
        for axis in self.free:
            for value in self.axes[axis]:
                if self.possible(self.fixed | {axis: value}):
                    choices[axis].append((axis, value))
                else:
                    impossible.append(self.fixed | {axis: value})
        pairs: list[Pair] = [
            pair
            for first, second in combinations(self.free, 2)
            for pair in product(choices[first], choices[second])
        ]
        self.open.update(map(frozenset, pairs))
        self.wanted.update(choice for pair in pairs for choice in pair)
        rows = []
        for pair in pairs:
            if frozenset(pair) not in self.open:
                continue
            self.refused.clear()
            start = self.fixed | dict(pair)
            if self.possible(start) and isinstance(row := self.extend(start), dict):
                rows.append(row)
            else:
                impossible.append(self.refused[0] if self.refused else start)
                row = start
            for covered in self.pairs_of(row) & self.open:
                self.open.remove(covered)
                self.wanted.subtract(covered)
        return sorted(self.needed(rows), key=self.position), impossible

    def extend(self, row: Combination) -> Combination | set[str]:
        """A valid combination that holds `row`, or else the axes of `row` that are to blame.

        Knowing them, the search backs up past every choice that had no part in a dead end.
        """
        axis = next((axis for axis in self.free if axis not in row), None)
        if axis is None:
            if self.valid(row):
                return row
            self.refused.append(row)
            return set(row)
        blamed: set[str] = set()
        refused = []
        for value in sorted(self.axes[axis], key=lambda value: self.rank((axis, value), row)):
            longer = row | {axis: value}
            if not self.possible(longer):
                refused.append(longer)
                continue
            outcome = self.extend(longer)
            if isinstance(outcome, dict) or axis not in outcome or len(self.refused) >= MOST_TRIES:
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

    def rank(self, choice: Choice, row: Combination) -> tuple[int, int]:
        gain = sum(frozenset((choice, other)) in self.open for other in row.items())
        return -gain, -self.wanted[choice]

    def pairs_of(self, row: Combination) -> set[frozenset[Choice]]:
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
