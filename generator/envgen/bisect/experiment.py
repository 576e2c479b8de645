"""Finding which axis a failure depends on, and where on it the failure begins. Pure."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from envgen.bisect.search import BisectResult, BisectStep, are_versions, search, versions
from envgen.model import Result, Toolchain
from envgen.util.patterns import version_key

Change = tuple[str, str]
"""An axis, and another value for it."""

_VERSIONED_AXES = ("compiler", "base", "cmake", "python", "cuda")


@dataclass(frozen=True)
class Budget:
    builds: float = math.inf
    seconds: float = math.inf


class Experiment:
    """Changes one axis of a failed toolchain at a time, until one passes."""

    def __init__(
        self,
        failure: Result,
        earlier: Sequence[Result],
        values: Mapping[str, Sequence[str]],
        test: Callable[[str, Toolchain], BisectStep],
    ) -> None:
        """`values` has the known values of each axis. `test` takes a label and a toolchain."""
        self.failure, self._values, self._test = failure, values, test
        self._toolchain = _axes(failure)
        self._earlier = [each for each in earlier if each.status != "error"]
        self.trials: list[tuple[str, BisectStep]] = []  # each with its axis
        self.ran_out = False
        self.changes = self._likely_changes()

    def most_builds(self) -> int:
        """Count the builds of the longest way: each change, and then halving its versions."""
        unknown = longest = 0
        for axis, value in self.changes:
            known = self._known(axis, value)
            unknown += known is None
            if known is None or not known.bad:
                halvings = math.ceil(math.log2(len(self._between(axis, value)) - 1))
                longest = max(longest, unknown + halvings)
            if known and not known.bad:
                break
        return longest

    def run(self, budget: Budget) -> tuple[str, BisectResult] | None:
        """Give the axis that matters and its boundary, or None if nothing that was tried passed."""
        self._builds_left, self._deadline = budget.builds, time.monotonic() + budget.seconds
        for axis, value in self.changes:
            step = self._attempt(axis, value)
            if step.result and not step.bad:
                return axis, search(self._between(axis, value), partial(self._attempt, axis))
        return None

    def _attempt(self, axis: str, value: str) -> BisectStep:
        if known := self._known(axis, value):
            return known
        if self._builds_left < 1 or time.monotonic() > self._deadline:
            self.ran_out = True
            return BisectStep(value=value, skipped="the budget is spent")
        step = self._test(f"{axis} {value}", {**self._toolchain, axis: value})
        step = BisectStep(value=value, result=step.result, skipped=step.skipped)
        self._builds_left -= step.result is not None
        self.trials.append((axis, step))
        return step

    def _known(self, axis: str, value: str) -> BisectStep | None:
        for tried, step in self.trials:
            if (tried, step.value) == (axis, value):
                return step
        for result in (self.failure, *self._earlier):
            if _axes(result) == {**self._toolchain, axis: value}:
                return BisectStep(value=value, result=result)
        return None

    def _between(self, axis: str, good: str) -> list[str]:
        bad = self._toolchain.get(axis, "none")
        if axis in self._values and are_versions(good, bad):
            return versions(self._values[axis], good, bad)
        return [good, bad]

    def _likely_changes(self) -> list[Change]:
        """List what differs in the nearest passes, what the findings say, and the neighbours."""
        own = self._toolchain

        def differences(result: Result) -> list[Change]:
            other = _axes(result)
            changes = [(axis, other.get(axis, "none")) for axis in {**own, **other}]
            return [(axis, value) for axis, value in changes if own.get(axis, "none") != value]

        def distance(changes: list[Change]) -> tuple[int, int]:
            others = sum(not are_versions(v, own.get(axis, "")) for axis, v in changes)
            return len(changes), others

        passes = [differences(each) for each in self._earlier if each.status in ("passed", "built")]
        nearest = min(filter(None, passes), key=distance, default=[])
        advised = [
            change
            for finding in self.failure.findings
            for change in (finding.remedy or {}).get("matrix", {}).items()
        ]
        if len(nearest) == 1:
            return nearest
        changes = [*sorted(nearest, key=lambda c: c[0] not in dict(advised)), *advised]
        if not nearest:
            changes += self._neighbours()
        return [each for each in dict.fromkeys(changes) if own.get(each[0]) != each[1]]

    def _neighbours(self) -> list[Change]:
        """List, for each axis, a version well before this one and one well after."""
        older, newer = [], []
        for axis in _VERSIONED_AXES:
            own = self._toolchain.get(axis, "none")
            family = [each for each in self._values[axis] if are_versions(each, own)]
            before = [each for each in family if version_key(each) < version_key(own)]
            after = [each for each in family if version_key(each) > version_key(own)]
            older += [(axis, value) for value in before[-3:][:1]]
            newer += [(axis, value) for value in after[:3][-1:]]
        other = "gcc-12" if self._toolchain["compiler"].startswith("clang") else "clang-14"
        return [*older, *newer, ("compiler", other)]


def _axes(result: Result) -> dict[str, str]:
    return {axis: value for axis, value in result.toolchain.items() if axis != "gpu"}
