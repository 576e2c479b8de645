"""What the summary cannot say: how a command's own options led to its outcome."""

from collections.abc import Iterator

from envgen import results
from envgen.model import Run
from envgen.steps import GPU_STEPS
from envgen.util.text import listing


def exit_notes(run: Run, pattern: str | None, *, strict: bool) -> Iterator[str]:
    untested = results.untested(run)
    unmatched = [r.name for r in untested if all(case.name in GPU_STEPS for case in r.cases)]
    if pattern and unmatched:
        yield f"--filter {pattern!r} matched no test in {listing(unmatched, 3)}."
    if not strict or results.exit_status(run):
        return
    if run.rejected:
        names = listing((one.name for one in run.rejected), 3)
        yield (
            f"--strict fails this run, since the matrix rejects {names}."
            " Drop what cannot work with `exclude` in the matrix file."
        )
    if untested:
        way = "Widen --filter." if pattern else "If it has none, set `project.test: none`."
        names = listing((result.name for result in untested), 3)
        yield f"--strict fails this run, since the project ran no test in {names}. {way}"


def fix_hint(run: Run, *, shipped: bool) -> str:
    """Point to --fix if a finding has a remedy. A shipped matrix has no file to put one in."""
    unsettled = (result for result in run.results if result.status in ("failed", "built"))
    if not any(finding.remedy for result in unsettled for finding in result.findings):
        return ""
    if shipped:
        return (
            "There is no envgen.yaml yet. With --fix, envgen writes one that extends this matrix."
        )
    return "With --fix, envgen tries these fixes itself."
