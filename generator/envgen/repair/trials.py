"""Testing the matrix file with some changes. A trial writes neither the file nor its lock."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from envgen import limits, project_files, results, workflow
from envgen.consent import Consent, Grant
from envgen.engine.connection import Engine
from envgen.errors import BuildError, DownloadError, EnvgenError, InputError
from envgen.image.ensure import plan_images
from envgen.image.stages import Stage
from envgen.matrix.asks import require_consent
from envgen.model import Environment, ExpandedMatrix, Rejected, Result, Run, Selection, Use
from envgen.progress import Progress
from envgen.project_files import OutputDirectory
from envgen.repair.changes import Change
from envgen.repair.matrix_file import Draft, MatrixFile
from envgen.repair.outcomes import Outcome
from envgen.repositories.downloader import Downloader
from envgen.runner.results_writer import output_directories
from envgen.sandbox.options import RunOptions
from envgen.util.text import listing
from envgen.workflow import Query

MOST_ROUNDS = 20
_LARGEST_FOR_A_DRAFT = 400 * limits.MIB  # of packages; a compiler with CUDA or OpenCV is less


class TooLarge(EnvgenError):
    """An image has too many packages to be made only for a draft. Its cause is their size."""

    def __init__(self, size: int, packages: Set[str]) -> None:
        super().__init__(f"{size // limits.MIB:,} MiB of packages")
        self.packages = packages


@dataclass(frozen=True, kw_only=True)
class State(Draft):
    """The file with some changes, and what came of it."""

    lock: bytes | None
    outcomes: Mapping[int, Outcome]  # of each selected environment, by its index in the matrix


@dataclass(frozen=True, kw_only=True)
class _Tested:
    """The run whose log and build tree an environment has now."""

    environment: Environment
    outcome: Outcome
    lacked: set[Grant]  # what its round was refused, such as a download's login


class Trials:
    def __init__(
        self,
        query: Query,
        engine: Engine,
        options: RunOptions,
        progress: Progress,
        lock: bytes | None = None,
    ) -> None:
        """Run the first round, which tests the file as it is, with the project's own lock.

        A query with contents of its own leaves that lock alone, and starts from `lock`.
        """
        self.engine, self._progress, self._query = engine, progress, query
        self.options = replace(options, keep_going=True, reach=True, is_partial=query.is_partial)
        self.file = MatrixFile(query, engine.platform, "" if options.survey else "--fix: ")
        self.rounds = 0
        self.refusals: list[str] = []  # why some changes could not be tried
        self._consent = Consent(self.file.matrix.checkout)
        self._trial_lock = engine.owner.scratch / "trial" / self.file.matrix.lock_path.name
        self._latest: dict[int, _Tested] = {}
        self._known: dict[tuple[Change, ...], State | None] = {}
        lock_path = self.file.matrix.lock_path
        if options.survey or query.contents:  # a survey leaves nothing in the project
            if old := lock or read_lock(lock_path):
                project_files.write(self._trial_lock, old)
            lock_path = self._trial_lock
        self.first = self._test(self.file.with_changes(()), lock_path, ())
        self.kept = self.first  # the state to save at the end, or on Ctrl-C

    def attempt(self, changes: tuple[Change, ...], *before: State) -> State | None:
        """Test with these changes, or give None if they cannot be made.

        The lock starts from the first of `before`, and what ran there does not run again.
        """
        if changes not in self._known and self.rounds < MOST_ROUNDS:
            if before[0].lock is None:
                project_files.remove(self._trial_lock)
            else:
                project_files.write(self._trial_lock, before[0].lock)
            new = listing(str(each) for each in changes if each not in before[0].changes)
            try:
                draft = self.file.with_changes(changes)
                self._progress.message(f"round {self.rounds + 1}: {new or 'take changes back'}")
                self._known[changes] = self._test(draft, self._trial_lock, before)
            except (InputError, DownloadError, BuildError) as error:
                self.refusals.append(f"Could not {new}: {error}")
                self._known[changes] = None
        return self._known.get(changes)

    def aside(
        self, text: str, lock: bytes | None, purpose: str, only: int | None = None
    ) -> "Trials | None":
        """Start the trials of a text with other environments, or give None if it cannot be run."""
        query = replace(self._query, contents=text.encode(self.file.encoding), names=(), where=())
        self._progress.message(f"trying two environments: {purpose}")
        try:
            if only is not None:
                environments = query.select(self.engine.platform)[0].matrix.environments
                if len(environments) <= only:  # the rules reject it
                    return None
                query = replace(query, names=[environments[only].name])
            return Trials(query, self.engine, self.options, self._progress, lock)
        except (InputError, DownloadError, BuildError) as error:
            self.refusals.append(f"Could not add an environment {purpose}: {error}")
            return None

    def tried(self) -> list[State]:
        return list(filter(None, self._known.values()))

    def conclude(self, file: MatrixFile, saved: Draft, *, relock: bool) -> Run:
        """Give the results of the saved file. The logs and build trees become that file's too.

        With `relock`, the lock may have entries for changes that were not saved.
        """
        matrix = saved.matrix
        tested = {}
        for index in file.chosen:
            for each in self._latest.values():
                if each.environment == matrix.environments[index]:
                    tested[index] = each
        again = [index for index in file.chosen if index not in tested]
        if again:
            self._progress.message("Testing again with the file as it is left.")
        if saved.text != self.file.text:
            # The steps saw the old file and lock. The result cache knows whether any read them.
            again += [index for index, each in tested.items() if self._is_in_cache(each)]
        for index, each in self._run(matrix, sorted(again)).items():
            if index not in tested or not (
                isinstance(each.outcome, Result) and each.outcome.cached
            ):
                tested[index] = each
        if relock:
            self._update_lock(matrix, file.chosen)
        if lacked := {grant for each in tested.values() for grant in each.lacked}:
            self._consent.note_asked(lacked)  # each round forgets those of the one before

        ended = [tested[index].outcome for index in file.chosen]
        run = Run(
            expected={each.name: each.toolchain for each in ended},
            results=tuple(each for each in ended if isinstance(each, Result)),
            rejected=(*file.rejected, *(each for each in ended if isinstance(each, Rejected))),
            project=results.project_name([_selection(matrix, file.chosen)]),
        )
        for directory in self._outputs(matrix, file.chosen):
            results.write(directory.path / results.NAME, run)
        return run

    def abandon(self) -> None:
        """Set the last trial's results aside, since they are not those of the file."""
        workflow.retire_results(self._outputs(self.file.matrix, self.file.chosen))

    def _update_lock(self, matrix: ExpandedMatrix, indexes: Sequence[int]) -> None:
        """Have a lock hold what the matrix needs, and no entry of a change that it lacks."""
        downloader = Downloader(self.engine, self._progress)
        workflow.update_lock(_selection(matrix, indexes), downloader, (), replan=False)

    def _test(self, draft: Draft, lock_path: Path, before: Sequence[State]) -> State:
        matrix, chosen = replace(draft.matrix, lock_path=lock_path), self.file.chosen
        outcomes = {
            n: state.outcomes[n]
            for state in before
            for n in chosen
            if state.matrix.environments[n] == matrix.environments[n]
        }
        if changed := [n for n in chosen if n not in outcomes]:
            self.rounds += 1
            self._latest = {n: each for n, each in self._latest.items() if n not in changed}
            self._latest |= self._run(matrix, changed)
            outcomes |= {n: self._latest[n].outcome for n in changed}
        if before:
            self._update_lock(matrix, chosen)
        return State(**vars(draft), lock=read_lock(lock_path), outcomes=outcomes)

    def _run(self, matrix: ExpandedMatrix, indexes: Sequence[int]) -> dict[int, _Tested]:
        if not indexes:
            return {}
        workflow.retire_results(self._outputs(matrix, indexes))
        selections = [_selection(matrix, indexes)]
        if self.options.survey:
            self._require_small(selections[0])
        run = workflow.test_on_engine(selections, self.engine, self.options, self._progress)
        ended: list[Outcome] = [*run.results, *run.rejected]
        by_name, lacked = {each.name: each for each in ended}, self._consent.asked()
        tested = {}
        for index in indexes:
            environment = matrix.environments[index]
            outcome = by_name[environment.name]
            tested[index] = _Tested(environment=environment, outcome=outcome, lacked=lacked)
        return tested

    def _require_small(self, selection: Selection) -> None:
        require_consent([selection], Use.TESTS)
        for leaf in plan_images(selection, self.engine, self._progress).leaves:
            stages = leaf.chain() if isinstance(leaf, Stage) else []
            size = sum(stage.size for stage in stages)
            if size > _LARGEST_FOR_A_DRAFT:
                names = {file.name for stage in stages for file in stage.files.values()}
                raise TooLarge(size, names)

    def _is_in_cache(self, tested: _Tested) -> bool:
        options, outcome = self.options, tested.outcome
        if not options.cache or options.clean or tested.environment.project.mounts:
            return False
        return isinstance(outcome, Result) and outcome.status in ("passed", "built")

    def _outputs(self, matrix: ExpandedMatrix, indexes: Sequence[int]) -> set[OutputDirectory]:
        home = self.engine.settings.home
        return output_directories([_selection(matrix, indexes)], self.options, home)


def read_lock(path: Path) -> bytes | None:
    return project_files.read(path, limits.LOCK) if path.exists() else None


def _selection(matrix: ExpandedMatrix, indexes: Sequence[int]) -> Selection:
    environments = tuple(matrix.environments[n] for n in indexes)
    return Selection(matrix=matrix, environments=environments, rejected=())
