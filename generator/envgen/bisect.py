"""Finding the first version on an axis that breaks a project."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from envgen import results, workflow
from envgen.engine.connection import Engine
from envgen.errors import EngineError, InputError
from envgen.matrix import with_private_lock
from envgen.model import Environment, ExpandedMatrix, Progress, Result, Selection, Toolchain
from envgen.runner.results_writer import output_directory
from envgen.sandbox.options import RunOptions
from envgen.util.patterns import version_key

_VERSIONED = re.compile(r"(.*?)(\d[\d.]*)(t?)(@\w+)?")  # t for a free-threaded Python


@dataclass(frozen=True, kw_only=True)
class BisectStep:
    """What came of one version: its result, or else why it was skipped."""

    value: str
    result: Result | None = None
    skipped: str = ""

    @property
    def bad(self) -> bool:
        return self.result is not None and self.result.status in ("failed", "timeout")

    @property
    def verdict(self) -> str:
        if not self.result:
            return f"skipped: {self.skipped}"
        return "bad" if self.bad else "good"


@dataclass(frozen=True, kw_only=True)
class BisectResult:
    last_good: BisectStep
    first_bad: BisectStep
    undecided: tuple[str, ...]  # skipped versions between the two, any of which may be the first
    trials: tuple[BisectStep, ...]


def are_versions(good: str, bad: str) -> bool:
    """Whether two values are different versions of one thing."""
    first, last = _VERSIONED.fullmatch(good), _VERSIONED.fullmatch(bad)
    return bool(first and last and first.group(1, 3) == last.group(1, 3) and first[2] != last[2])


def versions(known: Sequence[str], good: str, bad: str) -> list[str]:
    """From `good` to `bad`, up or down, with as many parts in each version as those two have."""
    first, last = _VERSIONED.fullmatch(good), _VERSIONED.fullmatch(bad)
    if not first or not last or not are_versions(good, bad):
        raise InputError(
            f"{good} and {bad} are not two versions of one thing. Give, say, gcc-11 and gcc-14."
        )
    parts = max(first[2].count("."), last[2].count(".")) + 1
    found = filter(None, map(_VERSIONED.fullmatch, known))
    kin = (each for each in found if each.group(1, 3) == first.group(1, 3))
    numbers = [".".join(each[2].split(".")[:parts]) for each in kin]
    if first[2] not in numbers or last[2] not in numbers:  # else keep their order: 98 precedes 11
        numbers = sorted([*numbers, first[2], last[2]], key=version_key)
    numbers = list(dict.fromkeys(numbers))
    start, end = numbers.index(first[2]), numbers.index(last[2])
    between = numbers[start + 1 : end] if start < end else numbers[end + 1 : start][::-1]
    provider = (first[4] or "") if first[4] == last[4] else ""
    return [good, *(first[1] + number + first[3] + provider for number in between), bad]


def search(values: Sequence[str], attempt: Callable[[str], BisectStep]) -> BisectResult:
    """Confirm that the last value is bad and the first good, then halve what lies between."""
    trials = {values[-1]: _confirmed(attempt(values[-1]), bad=True)}
    trials[values[0]] = _confirmed(attempt(values[0]), bad=False)
    low, high = 0, len(values) - 1
    while untried := [n for n in range(low + 1, high) if values[n] not in trials]:
        middle = untried[len(untried) // 2]
        trial = trials[values[middle]] = attempt(values[middle])
        if trial.result:
            low, high = (low, middle) if trial.bad else (middle, high)
    return BisectResult(
        last_good=trials[values[low]],
        first_bad=trials[values[high]],
        undecided=tuple(values[low + 1 : high]),
        trials=tuple(trials.values()),
    )


class Tester:
    """Tests versions with the other axes held where the first failure was seen."""

    def __init__(
        self,
        matrix: ExpandedMatrix,
        axis: str,
        engine: Engine,
        options: RunOptions,
        progress: Progress,
    ) -> None:
        self._matrix = with_private_lock(matrix, engine.settings.home)
        self._axis, self._engine, self._options, self._progress = axis, engine, options, progress
        self._held: dict[str, str] = {}

    def __call__(self, value: str) -> BisectStep:
        wanted = {**self._held, self._axis: value}.items()
        fitting = [e for e in self._matrix.environments if wanted <= e.toolchain.items()]
        reasons = (r.reason for r in self._matrix.rejected if wanted <= r.toolchain.items())
        trial = BisectStep(value=value, skipped=next(reasons, "`exclude` or --where leaves it out"))
        for environment in fitting:
            outcome = try_environment(
                value, self._matrix, environment, self._engine, self._options, self._progress
            )
            trial = outcome if outcome.result or not trial.result else trial
            if trial.bad:
                self._held = _distinctive(environment, self._axis, self._matrix.environments)
                break
        self._progress.message(f"{self._axis} {value} is {trial.verdict}")
        return trial


def try_environment(
    value: str,
    matrix: ExpandedMatrix,
    environment: Environment,
    engine: Engine,
    options: RunOptions,
    progress: Progress,
) -> BisectStep:
    """Test one environment, with its outputs apart from those of the last run."""
    outputs = output_directory(matrix, environment.project, options, engine.settings.home)
    results.ignore_in_git(outputs)
    selection = Selection(matrix=matrix, environments=(environment,), rejected=())
    outputs.make_directory("bisect")
    options = replace(options, output=outputs.path / "bisect")
    run = workflow.test([selection], engine, options, progress)
    if not run.results:
        return BisectStep(value=value, skipped=run.rejected[0].reason)
    (result,) = run.results
    if result.step == "image":
        return BisectStep(value=value, skipped=result.findings[0].cause)
    if result.status == "error":
        raise EngineError(f"{result.name}: {result.findings[0].cause}")
    # The matrix file need not have this environment, so no shell can be opened by its name.
    return BisectStep(value=value, result=replace(result, reproduce=""))


def _distinctive(one: Environment, axis: str, among: Sequence[Environment]) -> dict[str, str]:
    """Its values on the axes that vary on their own, not as a compiler does with its base."""
    first: dict[str, Toolchain] = {}
    free: set[str] = set()
    for each in among:
        reference = first.setdefault(each.toolchain[axis], each.toolchain)
        free.update(
            other for other, value in reference.items() if each.toolchain.get(other) != value
        )
    return {other: value for other, value in one.toolchain.items() if other in free}


def _confirmed(trial: BisectStep, bad: bool) -> BisectStep:
    role = "BAD" if bad else "GOOD"
    if not trial.result:
        raise InputError(f"{trial.value} cannot be tested, so give another {role}: {trial.skipped}")
    if trial.bad != bad:
        raise InputError(
            f"{trial.value} was given as {role}, but the project "
            f"{'fails' if trial.bad else 'does not fail'} with it. The log is {trial.result.log}"
        )
    return trial


def without_general_advice(result: Result) -> Result:
    """Drop the advice for unknown causes, which is to bisect."""
    findings = [replace(f, fix="") if f.kind == "unknown" else f for f in result.findings]
    return replace(result, findings=tuple(findings))
