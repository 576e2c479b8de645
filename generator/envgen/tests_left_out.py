"""The warning about test files that did not run, which counts only if no environment ran them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from envgen.model import Result
from envgen.util.text import listing


def describe(files: Sequence[str]) -> str:
    return f"The test runner did not collect the tests in {listing(files, 5)}."


def narrow_warnings(results: Sequence[Result]) -> list[Result]:
    """Give each result, with its warning cut down to the files that no environment ran."""
    never_run: dict[str | None, set[str]] = {}  # by the source's hash
    for result in results:
        if result.status == "passed" and result.tests_left_out is not None:
            files = set(result.tests_left_out)
            never_run[result.source_hash] = never_run.get(result.source_hash, files) & files
    return [_warning_only_of(never_run.get(each.source_hash, set()), each) for each in results]


def _warning_only_of(never_run: set[str], result: Result) -> Result:
    kinds = [finding.kind for finding in result.findings]
    if result.status != "passed" or not result.tests_left_out or "tests-left-out" not in kinds:
        return result
    position = kinds.index("tests-left-out")
    before, (warning, *after) = result.findings[:position], result.findings[position:]
    if files := [name for name in result.tests_left_out if name in never_run]:
        after.insert(0, replace(warning, cause=describe(files)))
    else:  # the ways to run them follow the warning, and go with it
        after = list(dropwhile(lambda finding: finding.remedy, after))
    return replace(result, findings=(*before, *after))
