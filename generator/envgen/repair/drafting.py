"""`envgen init`'s rounds, which only configure, and write down what the build system asks for."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from envgen.config.editing import commented
from envgen.engine.connection import Engine
from envgen.errors import BuildError, DownloadError, InputError
from envgen.model import Finding, Rejected, Result
from envgen.progress import Progress
from envgen.repair import cuda
from envgen.repair.changes import Change, combined
from envgen.repair.guesses import Guesses
from envgen.repair.outcomes import (
    Outcome,
    Phase,
    findings_of,
    first_error,
    has_failed,
    phase_of,
    why,
)
from envgen.repair.trials import State, TooLarge, Trials
from envgen.sandbox.options import RunOptions
from envgen.util.text import listing
from envgen.workflow import Query


@dataclass(frozen=True, kw_only=True)
class Configured:
    text: str  # of the matrix file
    notes: tuple[str, ...]  # what is left for a person
    image_error: str = ""  # why a solver refused the draft, or its packages did not install
    locked: Set[str] = frozenset()  # the packages of an image that was too large to make


def not_asked(text: str, reason: str) -> Configured:
    note = f"{reason}, so the build system was not asked what it needs. Run `envgen test --fix`."
    return Configured(text=text, notes=(note,))


def ask_build_system(query: Query, text: str, engine: Engine, progress: Progress) -> Configured:
    """Give a draft's text with what configuring it shows. Nothing in the project is written."""
    options = RunOptions(survey=True, output=engine.owner.scratch / "draft", cache=False)
    try:
        trials = Trials(query, engine, options, progress)
    except TooLarge as error:
        ended = not_asked(text, f"The image would hold {error.cause}")
        return replace(ended, locked=error.packages)
    except (InputError, DownloadError, BuildError) as error:
        return not_asked(text, f"The image could not be made ({_brief(error.cause)})")
    (outcome,) = trials.first.outcomes.values()
    if phase_of(outcome) is Phase.IMAGE:
        ended = not_asked(text, f"The image could not be made ({_brief(why(outcome))})")
        if isinstance(outcome, Rejected):
            said = outcome.reason
        else:
            said = "\n".join(f"{each.cause}\n{each.evidence}" for each in outcome.findings[:1])
        return replace(ended, image_error=_brief(said.strip().rpartition("\n")[2]))
    return _Rounds(trials).run()


class _Rounds:
    """A draft has one environment, whose index is 0."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self._guesses = trials, Guesses(trials)
        self._state = trials.first
        self._tried: set[tuple[Change, ...]] = set()
        self._untested: tuple[Change, ...] = ()  # too large to install, so the rounds have ended
        self._ways_past: set[str] = set()  # the reasons for options without which configuring stops

    def run(self) -> Configured:
        self._go_on()
        self._drop_needs_of_parts_switched_off()
        draft = self._trials.file.with_changes(combined((*self._state.changes, *self._untested)))
        return Configured(text=self._with_optional(draft.text), notes=tuple(self._notes()))

    def _go_on(self) -> None:
        while not self._untested and any(map(self._keeps, self._candidates())):
            pass

    def _drop_needs_of_parts_switched_off(self) -> None:
        """Start again from the options that got past an error, if packages were added before."""
        full, untested = self._state, self._untested
        options = tuple(each for each in full.changes if each.reason in self._ways_past)
        if not options or full.changes[: len(options)] == options or has_failed(full.outcomes[0]):
            return
        if lean := self._trials.attempt(options, full):
            self._state, self._untested = lean, ()
            self._go_on()
        if has_failed(self._state.outcomes[0]) and not self._untested:
            self._state, self._untested = full, untested

    def _candidates(self) -> Iterator[Sequence[Change]]:
        """List what to try next: all that is lacking at once, then its parts, then the rest."""
        state = self._state
        findings = [each for each in findings_of(state.outcomes[0]) if each.remedy]
        findings = [each for each in findings if each.id != "large-and-optional"]
        self._ways_past |= {each.cause for each in findings if each.id == "configure-refused"}
        optional = [each for each in findings if each.kind == "optional"]
        switches = [each for each in findings if each.kind in ("declared-tests", "cuda-switch")]
        lacking = [each for each in findings if each not in (*optional, *switches)]
        documentation = [each for each in optional if each.id == "documentation"]
        groups = [documentation, lacking, *([each] for each in lacking[:3])]
        if not has_failed(state.outcomes[0]):
            groups += [*([each] for each in switches), optional]
        yield from map(self._changes, groups)
        outcome = state.outcomes[0]
        tells_sources = isinstance(outcome, Result) and outcome.reach.compiled
        if tells_sources and not has_failed(outcome) and (proposal := cuda.proposal(state, 0)):
            yield self._guesses.changes(state, 0, *proposal)

    def _changes(self, findings: Sequence[Finding]) -> list[Change]:
        found = (self._guesses.changes(self._state, 0, f.remedy or {}, f.cause) for f in findings)
        changes = [change for each in found for change in each]
        first = {each.axis: each.value for each in reversed(changes)}
        return [each for each in changes if not each.axis or first[each.axis] == each.value]

    def _keeps(self, new: Sequence[Change]) -> bool:
        """Try some changes, with what they call for in turn, and keep them if they help."""
        before = self._state
        changes = combined((*before.changes, *new))
        if changes == before.changes or changes in self._tried:
            return False
        self._tried.add(changes)
        try:
            trial = self._trials.attempt(changes, before)
        except TooLarge:
            self._untested = tuple(new)
            return True
        if trial is None or phase_of(trial.outcomes[0]) is Phase.IMAGE:
            return False
        self._state = trial
        if has_failed(before.outcomes[0]):
            is_better = _got_further(before, trial)
        else:
            while not self._is_settled(before) and any(map(self._keeps, self._candidates())):
                pass
            is_better = self._is_settled(before)
        if not is_better:
            self._state = before
        return is_better

    def _is_settled(self, before: State) -> bool:
        return bool(self._untested) or self._has_gained(before)

    def _has_gained(self, before: State) -> bool:
        """Tell whether it configures, and CUDA that was added only as a guess has been taken up."""
        now = self._state
        if has_failed(now.outcomes[0]):
            return False
        is_guess = any(each.reason == cuda.REASON for each in now.changes[len(before.changes) :])
        return not is_guess or not cuda.is_left_out(now.outcomes[0])

    def _with_optional(self, text: str) -> str:
        """Offer the large libraries that the build can do without, as comments under `matrix`."""
        offers: dict[str, str] = {}
        for finding in findings_of(self._state.outcomes[0]):
            is_offer = finding.id == "large-and-optional"
            for axis, value in (finding.remedy or {}).get("matrix", {}).items() if is_offer else ():
                line = commented(f"  # {axis}: [none, {value}]", f"optional: {finding.cause}")
                offers.setdefault(axis, f"{line}\n")
        lines = text.splitlines(keepends=True)
        after = next(n for n, line in enumerate(lines) if line.startswith("matrix:")) + 1
        return "".join([*lines[:after], *offers.values(), *lines[after:]])

    def _notes(self) -> Iterator[str]:
        outcome = self._state.outcomes[0]
        if self._untested:
            what = listing(map(str, combined(self._untested)), 4)
            yield f"Too large to try here: {what}. `envgen test --fix` goes on from there."
        elif has_failed(outcome):
            yield f"Configuring fails. {_brief(why(outcome))} Try `envgen test --fix`."
        elif cuda.is_left_out(outcome):
            yield "Configuring does not show that the CUDA code is built. Try `envgen test --fix`."


def _got_further(before: State, after: State) -> bool:
    """Tell whether configuring, which failed, now ends or stops for something else."""
    old, new = before.outcomes[0], after.outcomes[0]
    if phase_of(new) != phase_of(old) or not isinstance(new, Result):
        return phase_of(new) > phase_of(old)
    # What the build system says that it requires is needed, whichever error comes first.
    required = [
        {f.cause for f in findings_of(each) if f.id == "sought" and f.kind != "optional"}
        for each in (old, new)
    ]
    return _stop_of(old) != _stop_of(new) or bool(required[0] - required[1])


def _stop_of(outcome: Outcome) -> list[tuple[str, str]]:
    """Give the first error, and the first but for downloads, which a build may do without."""
    findings = findings_of(outcome)
    others = [each for each in findings if each.id != "download"]
    return [first_error(findings), first_error(others)]


def _brief(text: str) -> str:
    return " ".join(text.split())[:300]
