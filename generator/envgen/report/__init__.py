"""A run's results for people and for CI: terminal, Markdown, JUnit and HTML."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from envgen.model import Finding, Run
from envgen.project_files import is_stream


@contextmanager
def junit_on_error(junit: Path | None) -> Iterator[None]:
    """Have the JUnit file say that the run did not end, from now until it is published."""
    if junit is None:
        yield
        return
    from envgen.report.junit import write_unfinished

    if not is_stream(junit):
        write_unfinished(junit, "The run was interrupted, or has not ended yet.")
    try:
        yield
    except Exception as error:
        write_unfinished(junit, str(error))
        raise


def publish(run: Run, gaps: Sequence[Finding], junit: Path | None, *, strict: bool = False) -> None:
    """Write what CI reads: the JUnit file if one is named, and the summary of a GitHub step."""
    if junit:
        from envgen.report.junit import write

        write(run, junit, gaps, strict=strict)
    if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        from envgen.report.markdown import summary

        with Path(step_summary).open("a", encoding="utf-8") as page:
            page.write(summary(run, gaps) + "\n")
