"""What `--fix` says at the end."""

from envgen.model import Result, Run
from envgen.repair import cuda
from envgen.repair.guesses import Guesses
from envgen.repair.outcomes import (
    Outcome,
    Phase,
    failed_after_its_steps,
    findings_of,
    first_error,
    has_failed,
    phase_of,
    why,
)
from envgen.repair.saving import Saved
from envgen.repair.trials import MOST_ROUNDS, Trials
from envgen.util.text import listing


def notes(trials: Trials, guesses: Guesses, saved: Saved, run: Run) -> list[str]:
    """Name each move of the toolchain, and what is left for a person."""
    lines = []
    for change in saved.draft.changes:
        old = saved.before.matrix.environments[min(change.users)].toolchain.get(change.axis or "")
        if change.axis in ("base", "compiler", "cmake", "python", "std") and change.value != "any":
            before = f" from {old}" if old not in (None, "none", "any") else ""
            lines.append(f"Moved {change.axis}{before} to {change.value}. {change.reason}")
    lines += conflicts(saved)
    if all(map(cuda.is_left_out, trials.kept.outcomes.values())):
        lines.append("No CUDA source was compiled, so that part of the project is untested.")
        lines += _why_not_with_cuda(trials)

    left: dict[str, list[str]] = {}
    outcomes: list[Outcome] = [*run.results]
    outcomes += [each for each in run.rejected if each not in saved.before.rejected]
    for outcome in outcomes:
        if phase_of(outcome) is not Phase.END and not (
            isinstance(outcome, Result) and outcome.excused
        ):
            left.setdefault(_task(outcome), []).append(outcome.name)
    if not left:
        return lines
    lines.append("Left for you:")
    lines += [f"  {listing(names, 3)}: {task}" for task, names in left.items()]
    lines += [f"  {line}" for line in dict.fromkeys((*guesses.objections, *trials.refusals))]
    for state in trials.tried():
        if undone := [each for each in state.changes if each not in trials.kept.changes]:
            then = why(state.outcomes[min(undone[-1].users)])
            lines.append(f"  Tried, and taken back: {listing(map(str, undone), 5)}. Then: {then}")
    if trials.rounds >= MOST_ROUNDS:
        lines.append(f"  --fix stops after {MOST_ROUNDS} rounds. Run it again to go on from here.")
    return lines


def _why_not_with_cuda(trials: Trials) -> list[str]:
    """Quote the error of the first trial with CUDA, where the file's own build has none."""
    for state in trials.tried():
        for index, outcome in state.outcomes.items():
            is_guess = any(each.reason == cuda.REASON for each in state.changes)
            if is_guess and has_failed(outcome) and not has_failed(trials.kept.outcomes[index]):
                evidence = first_error(findings_of(outcome))[1].splitlines()
                return [f"  With CUDA: {why(outcome)}", *(f"    | {line}" for line in evidence)]
    return []


def conflicts(saved: Saved) -> list[str]:
    """Name the changes that helped, and gave way to the user's own edit."""
    if not saved.conflicts:
        return []
    title = f"You edited {saved.before.path.name} meanwhile, so --fix did not:"
    return [title, *(f"  {conflict}" for conflict in saved.conflicts)]


def _task(outcome: Outcome) -> str:
    if phase_of(outcome) is Phase.TESTS and not failed_after_its_steps(outcome):
        return f"a test fails, and --fix hides no failure. {why(outcome)}"
    return why(outcome)
