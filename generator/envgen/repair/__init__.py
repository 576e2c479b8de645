"""`envgen test --fix`: trying changes to the matrix file, round by round, until the tests pass."""

from dataclasses import dataclass, replace

from envgen.engine.connection import Engine
from envgen.errors import InputError
from envgen.model import Run
from envgen.progress import Progress
from envgen.repair import account, second_environment
from envgen.repair.saving import Saved, save
from envgen.repair.search import Search
from envgen.repair.start import own_matrix_file
from envgen.repair.trials import Trials
from envgen.sandbox.options import RunOptions
from envgen.workflow import Query

__all__ = ["Repair", "own_matrix_file", "repair"]


@dataclass(frozen=True, kw_only=True)
class Repair:
    run: Run  # of the matrix file as it is now
    rounds: int
    diff: str
    notes: list[str]  # what was moved, and what is left for a person

    def to_json(self) -> dict[str, object]:
        return {"rounds": self.rounds, "diff": self.diff, "notes": self.notes}

    def __str__(self) -> str:
        rounds = f"{self.rounds} rounds" if self.rounds > 1 else "one round"
        title = f"--fix made these changes in {rounds}:" if self.diff else "--fix changed nothing."
        return "\n".join(filter(None, [title, self.diff, *self.notes]))


def repair(query: Query, engine: Engine, options: RunOptions, progress: Progress) -> Repair:
    """Test and fix the file of a query from `own_matrix_file`.

    However this ends, the file gains only changes that were seen to help.
    """
    trials = Trials(query, engine, options, progress)
    search = Search(trials)
    try:
        search.run()
        second = second_environment.attempt(trials)
    except BaseException:  # such as Ctrl-C
        try:
            _stop_early(trials, save(trials, search.guesses), progress)
        except InputError as error:
            progress.message(str(error))
        raise
    both = second.both if trials.file.is_current() else None
    if both:
        trials.kept = replace(trials.kept, text=both.first.text, lock=both.first.lock)
    saved = save(trials, search.guesses)
    try:
        if both:
            run = both.conclude(both.file, both.file.with_changes(()), relock=False)
        else:
            run = trials.conclude(saved.before, saved.draft, relock=bool(saved.conflicts))
    except BaseException:
        _stop_early(trials, saved, progress)
        raise
    notes = account.notes(trials, search.guesses, saved, run)
    if second.note and both is second.both:
        notes.insert(0, second.note)
    return Repair(run=run, rounds=trials.rounds + second.rounds, diff=saved.diff, notes=notes)


def _stop_early(trials: Trials, saved: Saved, progress: Progress) -> None:
    """Say what became of the file, for a run that ends with no summary."""
    trials.abandon()
    if saved.diff:
        progress.message(f"--fix stopped, and kept the changes that had helped:\n{saved.diff}")
    for line in account.conflicts(saved):
        progress.message(line)
