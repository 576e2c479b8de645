"""Compares how much of the project's own code two outcomes reached. Pure."""

import re
from collections.abc import Set
from dataclasses import replace

from envgen.formats.junit import is_load_failure
from envgen.model import Case, Reach, Result
from envgen.repair.outcomes import (
    Outcome,
    Phase,
    findings_of,
    has_failed,
    phase_of,
    tests_run,
)
from envgen.runner.gpu_tests import SET_ASIDE, matches_any

_OWN_PROGRAM_ABSENT = re.compile(r"(?m): \.\.?/\S+: (not found|No such file or directory)$")


def reaches_more(after: Outcome, before: Outcome) -> bool:
    """Tell whether more of the project's sources were compiled, or more of its programs started."""
    new, old = _reach(after), _reach(before)
    if set(new.compiled) <= set(old.compiled) and set(new.started) <= set(old.started):
        return False
    # A failure cuts a run short, so what it did not get to is no loss.
    if has_failed(after) and phase_of(before) >= Phase.NO_TESTS:
        return True
    return set(new.compiled) >= set(old.compiled) and set(new.started) >= set(old.started)


def with_earlier_reach(after: Outcome, earlier: Outcome) -> Outcome:
    """Credit a failed build with what it compiled before a remedy led it to another error."""
    if not isinstance(after, Result) or not phase_of(after) is phase_of(earlier) is Phase.BUILD:
        return after
    compiled = sorted({*after.reach.compiled, *_reach(earlier).compiled})
    return replace(after, reach=replace(after.reach, compiled=tuple(compiled)))


def does_nothing(outcome: Outcome) -> bool:
    """Tell whether a build compiled nothing and gave no test, as one that only lints does."""
    return isinstance(outcome, Result) and not outcome.reach.compiled and not outcome.cases


def leaves_the_code_unused(after: Outcome, before: Outcome) -> bool:
    """Tell whether a test command ended well with no sign that it used the project's code.

    A script may exit with 0 whatever happens, as when it finds neither its cases nor its program.
    """
    new, old = _reach(after), _reach(before)
    if has_failed(after) or new.started:
        return False
    return bool(new.compiled) or len(set(new.read) - set(old.read)) == 1  # only the script itself


def is_for_another_machine(outcome: Outcome) -> bool:
    """Tell whether a script stopped at what only its CI has, before it started any test."""
    kinds = [finding.kind for finding in findings_of(outcome)[:1]]
    return kinds == ["machine"] and not _reach(outcome).started and not tests_run(outcome)


def lacked_its_programs(after: Outcome, before: Outcome) -> bool:
    """Tell whether a test command only failed to find what some other command would build."""
    is_idle = not _reach(after).started and _reach(after).compiled == _reach(before).compiled
    if not (is_idle and has_failed(after) and not tests_run(after)):
        return False
    return any(_OWN_PROGRAM_ABSENT.search(each.evidence) for each in findings_of(after)[:1])


def no_longer_started(after: Outcome, before: Outcome) -> set[str]:
    return set(_reach(before).started) - set(_reach(after).started)


def hides_failed_test(after: Outcome, before: Outcome, for_gpu: Set[str]) -> bool:
    """Tell whether a test that failed is now skipped, or is not run at all.

    `for_gpu` are the sources of the programs that were set aside when they asked for a GPU.
    """
    if not isinstance(before, Result) or not isinstance(after, Result):
        return False
    if phase_of(before) is not Phase.TESTS or phase_of(after) < Phase.NO_TESTS:
        return False
    statuses = {case.name: case.status for case in after.cases}
    newly_aside = _set_aside(after) - _set_aside(before)
    for case in _failures_to_keep(before):
        if _is_among(newly_aside, case):  # it got as far as asking for a GPU
            continue
        if statuses.get(case.name) == "skipped":
            return True
        if case.name in statuses or (is_load_failure(case) and _was_loaded(case, after)):
            continue
        # It may now have another name, as the tests in a file that failed to load do.
        if tests_run(after) < tests_run(before) + is_load_failure(case):
            return True
    return not has_failed(after) and bool(no_longer_started(after, before) - for_gpu)


def hides_broken_source(after: Outcome, before: Outcome) -> bool:
    """Tell whether a build got further by leaving out a source that did not compile."""
    is_left_out = not set(_reach(before).broken) <= set(_reach(after).compiled)
    return has_failed(before) and phase_of(after) > phase_of(before) and is_left_out


def found_what_it_lacked(after: Outcome, before: Outcome, *, data_only: bool) -> bool:
    """Tell whether a command that failed did, from another directory, all that it did and more.

    Otherwise it may pass there only because it finds no cases. With `data_only`, starting more
    programs shows nothing, as for a list of programs that stopped at the first failure.
    """
    new, old = _reach(after), _reach(before)
    if not (set(new.read) >= set(old.read) and set(new.started) >= set(old.started)):
        return False
    return set(new.read) > set(old.read) or (not data_only and set(new.started) > set(old.started))


def _failures_to_keep(result: Result) -> list[Case]:
    """List the tests that no change may set aside.

    The only exception is a test that was seen to need a GPU.
    """
    remedies = (each.remedy or {} for each in result.findings if each.kind == "gpu-tests")
    excused = [name for each in remedies for name in each["project"].get("needs_gpu", ())]
    failed = (case for case in result.cases if case.status == "failed")
    return [case for case in failed if not matches_any(excused, case.name)]


def _was_loaded(case: Case, result: Result) -> bool:
    """Tell whether a case is named after a Python file that a run read."""
    files = (name for name in result.reach.read if name.endswith(".py"))
    modules = (f".{name.removesuffix('.py').replace('/', '.')}" for name in files)
    return any(module.endswith(f".{case.name.strip('.')}") for module in modules)


def _set_aside(result: Result) -> set[str]:
    return {case.name for case in result.cases if case.message == SET_ASIDE}


def _is_among(patterns: set[str], case: Case) -> bool:
    """Tell whether patterns name a test, or tests of the file that failed to load."""
    in_its_file = any(each.startswith(f"{case.name}.") for each in patterns)
    return in_its_file or matches_any(list(patterns), case.name)


def _reach(outcome: Outcome) -> Reach:
    return outcome.reach if isinstance(outcome, Result) else Reach()
