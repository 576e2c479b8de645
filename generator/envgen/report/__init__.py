"""A run's results for people and for CI: terminal, Markdown, JUnit and HTML."""

import os
from pathlib import Path

from envgen.model import Run


def publish(run: Run, junit: Path | None) -> None:
    """Write what CI reads: the JUnit file if one is named, and the summary of a GitHub step."""
    if junit:
        from envgen.report.junit import write

        write(run, junit)
    if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        from envgen.report.markdown import summary

        with Path(step_summary).open("a", encoding="utf-8") as page:
            page.write(summary(run) + "\n")
