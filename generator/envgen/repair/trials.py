"""Testing the matrix file with some changes, and putting it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from envgen import project_files, results, workflow
from envgen.config.editing import Uneditable
from envgen.config.errors import ErrorCollector
from envgen.engine.connection import Engine
from envgen.errors import BuildError, DownloadError, InputError
from envgen.matrix.definition import read
from envgen.model import Environment, ExpandedMatrix, Progress, Rejected, Result, Run, Selection
from envgen.repair.changes import Change
from envgen.repair.matrix_file import MatrixFile, with_settings
from envgen.repair.outcomes import Outcome
from envgen.runner.results_writer import output_directories
from envgen.sandbox.options import RunOptions
from envgen.workflow import Query

MOST_ROUNDS = 20


@dataclass(frozen=True, kw_only=True)
class State:
    """The file with some changes, and what came of it."""

    changes: tuple[Change, ...]
    text: str
    lock: bytes | None
    matrix: ExpandedMatrix
    outcomes: Mapping[int, Outcome]  # of each selected environment, by its place in the matrix


class Trials:
    """An environment is known by its place in the matrix, since a change may rename it."""

    def __init__(
        self, query: Query, engine: Engine, options: RunOptions, progress: Progress
    ) -> None:
        self.engine, self._progress = engine, progress
        self.options = replace(options, keep_going=True)
        self._query = replace(query, names=(), where=())
        (selection,) = query.select(engine.platform)
        matrix = selection.matrix
        self._rejected = selection.rejected
        self._chosen = [
            n for n, each in enumerate(matrix.environments) if each in selection.environments
        ]
        self.definition = read(matrix.path, ErrorCollector())
        self.file = MatrixFile(matrix.path, only_includes=self.definition.select == "include")
        self.rounds = 0
        self.refusals: list[str] = []  # why some changes could not be tried
        self._last_tested: dict[int, Environment] = {}
        self._known: dict[tuple[Change, ...], State | None] = {}
        self._kept = self.first = self._test((), self.file.original, matrix, ())

    def __enter__(self) -> "Trials":
        return self

    def __exit__(self, *_: object) -> None:
        self.file.write(self._kept.text)
        self._restore_lock(self._kept)

    def keep(self, state: State) -> None:
        """Name the state to return to at the end, or on Ctrl-C."""
        self._kept = state

    def attempt(self, changes: tuple[Change, ...], *before: State) -> State | None:
        """Test with these changes, or give None if they cannot be made.

        The lock starts from the first of `before`, and what ran there does not run again.
        """
        if changes not in self._known and self.rounds < MOST_ROUNDS:
            self._restore_lock(before[0])
            new = ", ".join(str(each) for each in changes if each not in before[0].changes)
            try:
                text, matrix = self._write(changes)
                self._progress.message(f"round {self.rounds + 1}: {new or 'take changes back'}")
                self._known[changes] = self._test(changes, text, matrix, before)
            except (InputError, DownloadError, BuildError) as error:
                self.refusals.append(f"Could not {new}: {error}")
                self._known[changes] = None
        return self._known.get(changes)

    def tried(self) -> list[State]:
        return list(filter(None, self._known.values()))

    def conclude(self, state: State) -> Run:
        """Give the results of the final file. The logs and build trees become that file's too."""
        environments = state.matrix.environments
        stale = [n for n in self._chosen if self._last_tested[n] != environments[n]]
        if stale:
            self._progress.message("Testing again with the changes that are kept.")
        outcomes = {**state.outcomes, **self._run(state.matrix, stale)}
        ended = [outcomes[n] for n in self._chosen]
        run = Run(
            expected={each.name: each.toolchain for each in ended},
            results=tuple(each for each in ended if isinstance(each, Result)),
            rejected=(*self._rejected, *(each for each in ended if isinstance(each, Rejected))),
        )
        selection = self._selection(state.matrix, self._chosen)
        for directory in output_directories([selection], self.options, self.engine.settings.home):
            results.write(directory.path / results.NAME, run)
        return run

    def _write(self, changes: Sequence[Change]) -> tuple[str, ExpandedMatrix]:
        """The axes go first, since an override names the values that follow from them."""
        text = self.file.with_axes(changes)
        toolchains = [each.toolchain for each in self._load(text).environments]
        text = with_settings(text, changes, toolchains)
        return text, self._load(text)

    def _load(self, text: str) -> ExpandedMatrix:
        self.file.write(text)
        matrix = self._query.select(self.engine.platform)[0].matrix
        first = self.first.matrix
        if len(matrix.environments) != len(first.environments):
            reasons = [each.reason for each in matrix.rejected if each not in first.rejected]
            raise Uneditable(next(iter(reasons), "the matrix would have other environments"))
        for old, new in zip(first.environments, matrix.environments, strict=True):
            for axis, value in old.toolchain.items():
                asked = value != "any" and value in self.definition.choices.get(axis, ())
                if asked and new.toolchain.get(axis) != value:
                    raise Uneditable(f"{old.name} would not have {axis} {value}")
        return matrix

    def _test(
        self,
        changes: tuple[Change, ...],
        text: str,
        matrix: ExpandedMatrix,
        before: Sequence[State],
    ) -> State:
        outcomes = {
            n: state.outcomes[n]
            for state in before
            for n in self._chosen
            if state.matrix.environments[n] == matrix.environments[n]
        }
        if changed := [n for n in self._chosen if n not in outcomes]:
            self.rounds += 1
            outcomes |= self._run(matrix, changed)
        workflow.lock_of(
            self._selection(matrix, self._chosen), self.engine.settings, self._progress
        )
        lock = matrix.lock_path.read_bytes() if matrix.lock_path.exists() else None
        return State(changes=changes, text=text, lock=lock, matrix=matrix, outcomes=outcomes)

    def _run(self, matrix: ExpandedMatrix, places: Sequence[int]) -> dict[int, Outcome]:
        if not places:
            return {}
        self._last_tested |= {n: matrix.environments[n] for n in places}
        selection = self._selection(matrix, places)
        run = workflow.test([selection], self.engine, self.options, self._progress)
        ended: list[Outcome] = [*run.results, *run.rejected]
        by_name = {each.name: each for each in ended}
        return {n: by_name[matrix.environments[n].name] for n in places}

    def _selection(self, matrix: ExpandedMatrix, places: Sequence[int]) -> Selection:
        environments = tuple(matrix.environments[n] for n in places)
        return Selection(matrix=matrix, environments=environments, rejected=())

    def _restore_lock(self, state: State) -> None:
        path = state.matrix.lock_path
        if state.lock is None:
            project_files.remove(path)
        elif not path.exists() or path.read_bytes() != state.lock:
            project_files.write(path, state.lock)
