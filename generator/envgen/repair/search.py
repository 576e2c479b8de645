"""The loop: follow the remedies, try each guess, and keep only what gets further."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, replace

from envgen import catalog
from envgen.model import FindingKind, Rejected, Result
from envgen.repair import cuda
from envgen.repair.changes import TEST, Change, combined
from envgen.repair.coverage import (
    does_nothing,
    found_what_it_lacked,
    hides_broken_source,
    hides_failed_test,
    is_for_another_machine,
    lacked_its_programs,
    leaves_the_code_unused,
    no_longer_started,
    reaches_more,
    with_earlier_reach,
)
from envgen.repair.guesses import Guess, Guesses, Kind
from envgen.repair.outcomes import (
    Outcome,
    Phase,
    fails_alike,
    findings_of,
    has,
    has_failed,
    is_worse,
    phase_of,
    ran_tests,
    shows_same_error,
    tests_run,
)
from envgen.repair.trials import State, Trials
from envgen.util.patterns import version_key

# These may fail only because they are run from the wrong directory, so each directory is tried.
_COMMANDS: tuple[FindingKind, ...] = ("test-script", "test-program")
_ALWAYS_ALLOWED: tuple[FindingKind, ...] = ("test-package", "gpu-tests")
# These build what failed, where another system may build less.
_BUILD_FIXES: tuple[Kind, ...] = ("toolchain", "layout")


@dataclass(frozen=True, kw_only=True)
class _Branch:
    """Where in the search a state lies."""

    indexes: Collection[int]
    taken: tuple[Guess, ...] = ()  # the guesses that led here
    passed_over: tuple[Guess, ...] = ()  # those that an outer level tries by itself
    keeps_toolchain: bool = False  # other environments work with it, and are not being tried

    def allows(self, guess: Guess) -> bool:
        if self.keeps_toolchain and guess.kind in ("toolchain", "cuda"):
            return False
        kinds = [each.kind for each in self.taken]
        if guess.lead == "test-package" and any(each.lead == guess.lead for each in self.taken):
            return guess not in self.passed_over  # or every order of them would be tried
        if guess.kind == "suggestion":
            return guess.lead in _ALWAYS_ALLOWED or guess not in self.passed_over
        if guess.kind == "cuda":  # a build may get as far as to need it only with older tools
            return set(kinds) <= {"date", *_BUILD_FIXES}
        if guess.kind == "system":
            return set(kinds) <= ({"cuda"} if guess.lead == "cuda-switch" else set())
        return guess.kind not in kinds


class Search:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self.guesses = Guesses(trials)
        self._for_gpu: set[str] = set()  # the sources of the programs that have been set aside

    def run(self, *, keeps_toolchain: bool = False) -> None:
        """Search to the end. The best state so far is always the trials' `kept`."""
        first = self._trials.first
        self._settle(first, _Branch(indexes=first.outcomes.keys(), keeps_toolchain=keeps_toolchain))

    def _settle(self, state: State, branch: _Branch) -> State:
        seen = {state.changes}
        while better := self._by_remedies(state, branch) or self._by_guesses(state, branch):
            if better.changes in seen:  # two remedies undo each other
                break
            seen.add(better.changes)
            state = better
            if not branch.taken:
                self._trials.kept = state
        return state

    def _by_remedies(self, state: State, branch: _Branch) -> State | None:
        """Try all that is missing at once. If that does no good, try the first remedy alone."""
        for gather in (True, False):
            new = self.guesses.remedies(state, branch.indexes, gather=gather)
            trial = self._trials.attempt(combined((*state.changes, *new)), state) if new else None
            if trial and (newest := _at_newest_where_rejected(new, trial)) != new:
                new = newest
                trial = self._trials.attempt(combined((*state.changes, *new)), state)
            if trial:
                helped = [each for each in new if _helped(each, state, trial, self._for_gpu)]
                if better := self._only(helped, state, trial):
                    return better
        return None

    def _by_guesses(self, state: State, branch: _Branch) -> State | None:
        """Take the first guess that gets tests to run, or else the first that gets further."""
        guesses = self.guesses.guesses(state, branch.indexes)
        second_best: tuple[set[int], State] | None = None
        failed_command = None
        dated: list[Change] = []  # the packages that ran with the Python of their time
        # The failures seen so far, which a later guess must not merely avoid.
        failures: dict[int, list[Outcome]] = {n: [] for n in branch.indexes}
        for guess in filter(branch.allows, guesses):
            if failed_command not in (None, guess.lead):  # or other tests could hide its failure
                continue
            if guess.kind == "date" and guess.changes[0] in dated:
                continue
            trial = self._trials.attempt(combined((*state.changes, *guess.changes)), state)
            if trial is None:
                continue
            if guess.kind == "date" and all(ran_tests(trial.outcomes[n]) for n in guess.users):
                dated.append(guess.changes[0])
            if all(fails_alike(trial.outcomes[n], state.outcomes[n]) for n in guess.users):
                continue  # what lies below it is tried at this level
            for n in guess.users if guess.lead == "gpu-tests" else ():
                self._for_gpu |= no_longer_started(trial.outcomes[n], state.outcomes[n])
            below = replace(
                branch,
                indexes=guess.users,
                taken=(*branch.taken, guess),
                # Another build system may take an option that this one did not pass on.
                passed_over=() if guess.kind == "system" else (*branch.passed_over, *guesses),
            )
            end = self._settle(trial, below)
            pairs = {}
            for n in guess.users:
                before, after = state.outcomes[n], end.outcomes[n]
                if guess.kind == "system":
                    after = with_earlier_reach(after, trial.outcomes[n])
                if not _evades(guess, before, after, failures[n], self._for_gpu):
                    pairs[n] = before, after
            winners = {n for n, pair in pairs.items() if _succeeds(guess, *pair)}
            if winners and (better := self._only_for(winners, state, end)):
                return better
            nearer = {n for n, pair in pairs.items() if _gets_nearer(guess, branch, *pair)}
            failing = [n for n in nearer if has_failed(end.outcomes[n])]
            if guess.lead == "test-script":
                failing = [n for n in failing if not is_for_another_machine(end.outcomes[n])]
            had_failed = any(failures.values())
            for n in failing:
                failures[n].append(end.outcomes[n])
            if failing and guess.lead in _COMMANDS:  # a later one found what the earlier lacked
                failed_command, second_best = guess.lead, (nearer, end)
            elif nearer and (not second_best or (failing and not had_failed)):
                second_best = nearer, end
        return self._only_for(second_best[0], state, second_best[1]) if second_best else None

    def _only_for(self, indexes: set[int], state: State, end: State) -> State | None:
        new = [each for each in end.changes if each not in state.changes and each.users & indexes]
        return self._only([replace(each, users=each.users & indexes) for each in new], state, end)

    def _only(self, useful: Sequence[Change], state: State, trial: State) -> State | None:
        """Take back the rest of a trial's changes. An axis must harm no other environment."""
        changes = combined((*state.changes, *useful))
        if changes == state.changes:
            return None
        result = trial if changes == trial.changes else self._trials.attempt(changes, trial, state)
        users = {index for change in useful for index in change.users}
        others = state.outcomes.keys() - users
        if not result or any(is_worse(result.outcomes[n], state.outcomes[n]) for n in others):
            return None
        return result


def _at_newest_where_rejected(changes: Sequence[Change], trial: State) -> list[Change]:
    """Name a version for each new axis whose usual one does not go with what else was locked."""
    result = []
    for change in changes:
        (index,) = change.users
        outcome = trial.outcomes[index]
        is_blamed = isinstance(outcome, Rejected) and f"{change.axis} " in outcome.reason
        if change.axis and change.value == "any" and is_blamed:
            versions = list(filter(version_key, catalog.load().values(change.axis)))
            result.append(replace(change, value=max(versions, key=version_key, default="any")))
        else:
            result.append(change)
    return result


def _helped(change: Change, state: State, trial: State, for_gpu: Set[str]) -> bool:
    """Tell whether a change's environment got further, or past what the change was for."""
    (index,) = change.users
    old, new = (each.matrix.environments[index].toolchain for each in (state, trial))
    if change.axis and old.get(change.axis) == new.get(change.axis):
        return False  # an `include` entry has a value of its own
    before, after = state.outcomes[index], trial.outcomes[index]
    goes_on = reaches_more(after, before)
    if hides_failed_test(after, before, for_gpu) or (is_worse(after, before) and not goes_on):
        return False
    causes = {finding.cause for finding in findings_of(after)} if has_failed(after) else set()
    asked = {finding.cause for finding in findings_of(before) if finding.remedy}
    if phase_of(after) > phase_of(before) or goes_on:
        return change.reason not in causes
    unnamed = (f for f in findings_of(before) if f.id == "looked-for" or f.kind == "optional")
    if change.reason in (each.cause for each in unnamed):
        return not shows_same_error(after, before)  # it may have done as well without
    return change.reason not in causes and bool(asked - causes)


def _evades(
    guess: Guess, before: Outcome, after: Outcome, failures: Sequence[Outcome], for_gpu: Set[str]
) -> bool:
    """Tell whether a guess only gets around a failure: its state's, or an earlier guess's."""
    if guess.kind in _BUILD_FIXES:  # under which the project itself may pick other sources
        return False
    if guess.kind == "system" and does_nothing(after):
        return True
    if guess.lead == "gpu-tests":  # the one kind of failure that may be set aside
        return False
    if guess.kind == "system" and guess.lead == "cuda-switch":
        return tests_run(after) < tests_run(before)
    if any(each.keys == TEST for each in guess.changes):
        is_target = guess.lead not in _COMMANDS  # a script's next directory may have them
        if _is_idle(after, before) or (is_target and lacked_its_programs(after, before)):
            return True
    if guess.lead == "cuda-switch" and not (isinstance(before, Result) and before.exit_status):
        return False  # no step had failed, and CUDA sources may take the place of others
    for failure in filter(has_failed, (before, *failures)):
        if hides_failed_test(after, failure, for_gpu) or hides_broken_source(after, failure):
            return True
        if guess.lead in _COMMANDS and phase_of(failure) is Phase.TESTS:
            data_only = guess.lead == "test-program"
            if not found_what_it_lacked(after, failure, data_only=data_only):
                return True
    return False


def _is_idle(after: Outcome, before: Outcome) -> bool:
    return ran_tests(after) and not tests_run(after) and leaves_the_code_unused(after, before)


def _succeeds(guess: Guess, before: Outcome, after: Outcome) -> bool:
    """Tell whether a guess worked. A test that now runs and fails counts: that is the verdict."""
    if guess.lead == "gpu-tests":
        return phase_of(after) >= Phase.TESTS
    if guess.kind == "cuda" or guess.lead == "cuda-switch":
        return isinstance(after, Result) and bool(after.reach.cuda) and not cuda.is_left_out(after)
    if guess.lead == "sources-left-out":
        return reaches_more(after, before)
    if guess.kind == "date":
        had_no_tests = phase_of(before) <= Phase.BUILD
        return phase_of(after) is Phase.END and (ran_tests(after) or had_no_tests)
    if phase_of(before) >= Phase.TESTS:
        return ran_tests(after) and tests_run(after) > tests_run(before)
    if guess.lead in _COMMANDS:
        return phase_of(after) is Phase.END
    return ran_tests(after) or (guess.kind in _BUILD_FIXES and phase_of(after) is Phase.END)


def _gets_nearer(guess: Guess, branch: _Branch, before: Outcome, after: Outcome) -> bool:
    if guess.kind == "cuda" or guess.lead == "cuda-switch":
        return False
    if guess.kind == "date":
        is_further = phase_of(after) > phase_of(before)
        return is_further or (
            phase_of(after) is phase_of(before) and _passes(after) > _passes(before)
        )
    if guess.kind in _BUILD_FIXES:
        drops_tests = phase_of(after) is Phase.NO_TESTS and bool(branch.taken)
        return phase_of(after) > phase_of(before) and not drops_tests
    if reaches_more(after, before):  # if that code fails, that is the verdict
        return True
    if phase_of(before) is Phase.NO_TESTS and has(after, "needs-gpu"):
        return True
    # If tests that the project itself declares do not build, that is the verdict.
    certain = guess.lead == "declared-tests" or guess.lead in _COMMANDS
    return certain and phase_of(before) is Phase.NO_TESTS and has_failed(after)


def _passes(outcome: Outcome) -> int:
    return outcome.count("passed") if isinstance(outcome, Result) else 0
