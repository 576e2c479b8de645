"""What the summary cannot say: how a command's own options led to its outcome."""

from collections.abc import Iterator

from envgen import results
from envgen.model import Result, Run
from envgen.util.text import listing, plain


def exit_notes(run: Run, *, strict: bool) -> Iterator[str]:
    for gap in results.gaps(run):
        yield plain(f"{gap.cause} {gap.fix}")
    if not strict or results.exit_status(run):
        return
    if run.rejected:
        names = listing((one.name for one in run.rejected), 3)
        yield (
            f"--strict fails this run, since the matrix rejects {names}."
            " Drop what cannot work with `exclude` in the matrix file."
        )
    ways: dict[str, list[str]] = {}
    for result in results.untested(run):
        ways.setdefault(_way_past_strict(result), []).append(result.name)
    for way, which in ways.items():
        names = listing(which, 3)
        yield f"--strict fails this run, since the project ran no test in {names}. {way}"


def _way_past_strict(result: Result) -> str:
    if result.has("filtered-out"):
        return "Widen --filter."
    if result.has("needs-gpu"):
        return "Its tests need a GPU: add --gpus, or drop --strict."
    return "If it has none, set `project.test: none`."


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
