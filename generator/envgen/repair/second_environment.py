"""A second environment for a draft, to run the tests that its one environment cannot."""

from dataclasses import dataclass

from envgen.config.editing import Uneditable
from envgen.model import Result
from envgen.repair import splitting
from envgen.repair.outcomes import Outcome, Phase, is_worse, phase_of, ran_tests, why
from envgen.repair.search import Search
from envgen.repair.stamp import unedited_draft
from envgen.repair.trials import Trials


@dataclass(frozen=True, kw_only=True)
class Attempt:
    note: str = ""
    rounds: int = 0
    both: Trials | None = None  # whose first round is that of the file with both environments


def attempt(trials: Trials) -> Attempt:
    """Try one in memory, with a search of its own. It is kept if more tests then pass."""
    kept = trials.kept
    if not trials.file.is_draft or len(kept.matrix.environments) != 1:
        return Attempt()
    (first,) = kept.outcomes.values()
    if not isinstance(first, Result) or phase_of(first) is not Phase.END:
        return Attempt()
    try:
        split = splitting.proposal(unedited_draft(kept.text) or kept.text, kept.matrix, first)
    except Uneditable:
        return Attempt()
    alone = split and trials.aside(split.text, kept.lock, split.purpose, only=1)
    if not split or not alone:
        return Attempt()
    Search(alone).run(keeps_toolchain=True)
    second = alone.kept.outcomes[1]
    if phase_of(second) is not Phase.END:
        note = f"No environment was added {split.purpose}, since it fails. {why(second)}"
        return Attempt(note=note if ran_tests(second) else "", rounds=alone.rounds)
    if not _runs_more(second, first):
        return Attempt(rounds=alone.rounds)
    both = trials.aside(alone.kept.text, alone.kept.lock, "with both")
    if not both or is_worse(both.first.outcomes[0], first):
        return Attempt(rounds=alone.rounds + 1)
    return Attempt(
        note=f"Added an environment {split.purpose}.", rounds=alone.rounds + 1, both=both
    )


def _runs_more(second: Outcome, first: Result) -> bool:
    if not isinstance(second, Result) or second.status != "passed":
        return False
    new, old = ({c.name for c in each.cases if c.status == "passed"} for each in (second, first))
    starts_more = set(second.reach.started) - set(first.reach.started)
    return bool(new - old or starts_more)
