"""Runs a bisection: chooses the environments to try, and tests each."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from envgen import matrix, results, workflow
from envgen.bisect.experiment import Budget, Experiment
from envgen.bisect.search import BisectResult, BisectStep, search, versions
from envgen.engine.connection import Engine, connect
from envgen.errors import EngineError, InputError, NothingSelected
from envgen.matrix.axes import read_value
from envgen.model import ExpandedMatrix, Result, Selection, Toolchain, Use
from envgen.progress import Progress
from envgen.runner.results_writer import output_directory
from envgen.sandbox.options import RunOptions
from envgen.settings import Settings
from envgen.util.text import counted
from envgen.workflow import Query


@dataclass(frozen=True)
class Bisection:
    query: Query
    settings: Settings
    options: RunOptions
    progress: Progress

    def on_axis(self, axis: str, good: str, bad: str) -> BisectResult:
        """Bisect a named axis, in the first combination of the others that fails with `bad`."""
        query = self.query
        path = replace(query, where=(), use=Use.MATRIX).select(detect=False)[0].matrix.path
        catalog = matrix.catalog_of(path)
        ends = [read_value(catalog, axis, text) for text in (good, bad)]
        between = versions(catalog.values(axis), *ends)
        values = list(dict.fromkeys(read_value(catalog, axis, value) for value in between))
        engine = connect(self.settings, self.progress)
        candidates = {}
        for value in values:
            candidates[value] = matrix.with_toolchain(
                path,
                {axis: value},
                where=query.where,
                platform=engine.platform,
                source=query.source,
            )
        others = _independent_axes(candidates.values())
        fixed: dict[str, str] = {}

        def attempt(value: str) -> BisectStep:
            step = self._test(f"{axis} {value}", _having(candidates[value], fixed), engine)
            if step.result and step.bad:
                fixed.update((other, step.result.toolchain[other]) for other in others)
            return replace(step, value=value)

        return search(values, attempt)

    def from_last_failure(self, budget: Budget) -> tuple[str, BisectResult] | None:
        """Find the axis that a failure of the last run depends on, and bisect that."""
        path, failure, earlier = self._last_failure()
        catalog, engine = matrix.catalog_of(path), connect(self.settings, self.progress)

        def test(label: str, toolchain: Toolchain) -> BisectStep:
            changed = matrix.with_toolchain(
                path,
                toolchain,
                like=failure.name,
                platform=engine.platform,
                source=self.query.source,
            )
            return self._test(label, changed, engine)

        values = {axis: catalog.values(axis) for axis in catalog.axes}
        experiment = Experiment(failure, earlier, values, test)
        most = int(min(experiment.most_builds(), budget.builds))
        cost = f"may take up to {counted(most, 'build')}" if most else "takes no build"
        self.progress.message(f"Starting from {failure.name}. This {cost}.")
        found = experiment.run(budget)
        if experiment.ran_out:
            self.progress.message("The budget ran out, so some versions were not tried.")
        elif found is None:
            tried = ", ".join(f"{axis} {value}" for axis, value in experiment.changes)
            self.progress.message(
                f"No one change makes it pass, of: {tried}. Look in the project itself."
            )
        return found

    def _last_failure(self) -> tuple[Path, Result, tuple[Result, ...]]:
        """Give the matrix file, the first selected failure of the last run, and all its results."""
        directory = self.query.default_output(self.settings.home)
        earlier = results.read(directory.path / results.NAME).results
        for result in earlier:
            if result.status in ("failed", "timeout"):
                with suppress(NothingSelected):
                    (selection, *_) = replace(self.query, names=[result.name]).select()
                    return selection.matrix.path, result, earlier
        raise InputError(
            "The last run has no such failure.", "Run `envgen test`, or give AXIS GOOD BAD."
        )

    def _test(self, label: str, candidates: ExpandedMatrix, engine: Engine) -> BisectStep:
        """Test environments until one fails. The project's lock and results stay as they are."""
        reasons = [each.reason for each in candidates.rejected]
        reason = reasons[0] if reasons else "`exclude` or --where leaves it out"
        step = BisectStep(value=label, skipped=reason)
        private = matrix.with_private_lock(candidates, self.settings.home)
        for environment in candidates.environments:
            selection = Selection(matrix=private, environments=(environment,), rejected=())
            tried = self._test_one(label, selection, engine)
            if tried.result or not step.result:
                step = tried
            if step.bad:
                break
        self.progress.message(f"{label} is {step.verdict}")
        return step

    def _test_one(self, label: str, selection: Selection, engine: Engine) -> BisectStep:
        project = selection.environments[0].project
        output = output_directory(selection.matrix, project, self.options, self.settings.home)
        results.ignore_in_git(output)
        output.make_directory("bisect")
        options = replace(self.options, output=output.path / "bisect")
        run = workflow.test_on_engine([selection], engine, options, self.progress)
        if not run.results:
            return BisectStep(value=label, skipped=run.rejected[0].reason)
        (result,) = run.results
        if result.step == "image":
            return BisectStep(value=label, skipped=result.findings[0].cause)
        if result.status == "error":
            finding = result.findings[0]
            cause = f"{result.name}: {finding.cause}"
            raise EngineError(cause, finding.fix, evidence=finding.evidence)
        # The matrix file need not have this environment, so no shell can be opened by its name.
        return BisectStep(value=label, result=replace(result, reproduce=""))


def _having(whole: ExpandedMatrix, values: Toolchain) -> ExpandedMatrix:
    """Keep the combinations that have all these values."""
    wanted = values.items()
    return replace(
        whole,
        environments=tuple(each for each in whole.environments if wanted <= each.toolchain.items()),
        rejected=tuple(each for each in whole.rejected if wanted <= each.toolchain.items()),
    )


def _independent_axes(matrices: Iterable[ExpandedMatrix]) -> set[str]:
    """Name the axes that vary within one of the matrices. A base's default compiler is not one."""
    independent = set()
    for each in matrices:
        for environment in each.environments:
            for axis, value in each.environments[0].toolchain.items():
                if environment.toolchain.get(axis) != value:
                    independent.add(axis)
    return independent
