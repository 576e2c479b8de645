"""The warning about test files that did not run, which counts only if no environment ran them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from envgen.model import Result
from envgen.util.text import listing


@dataclass(frozen=True)
class Uncollected:
    """The test files that one environment passed without."""

    files: Sequence[str] = ()
    findings: int = 0  # how many of its result's first findings are about them


def describe(files: Sequence[str]) -> str:
    return f"The test runner did not collect the tests in {listing(files, 5)}."


def without_files_run_elsewhere(tested: Sequence[tuple[Result, Uncollected]]) -> list[Result]:
    """Give each result, with its warning cut down to the files that no environment ran."""
    never_run: dict[str | None, set[str]] = {}  # by the source's hash
    for result, uncollected in tested:
        if result.status == "passed" and result.tests_expected:
            files = set(uncollected.files)
            never_run[result.source_hash] = never_run.get(result.source_hash, files) & files
    return [
        _warning_only_of(never_run.get(result.source_hash, set()), result, uncollected)
        for result, uncollected in tested
    ]


def _warning_only_of(never_run: set[str], result: Result, uncollected: Uncollected) -> Result:
    files = [name for name in uncollected.files if name in never_run]
    if len(files) == len(uncollected.files):
        return result
    if not files:
        return replace(result, findings=result.findings[uncollected.findings :])
    warning, *others = result.findings
    return replace(result, findings=(replace(warning, cause=describe(files)), *others))
