"""Drafts a project's envgen.yaml from its build files, and runs none of them."""

from pathlib import Path

from envgen import project_files
from envgen.catalog.catalog import DEFAULT_BASE
from envgen.matrix import own_platform
from envgen.runner.failed_system import indexed_system
from envgen.scaffold.draft import Draft, draft
from envgen.settings import Settings

__all__ = ["Draft", "draft", "write_draft"]


def write_draft(path: Path, system: str | None, settings: Settings) -> Draft:
    """Write the matrix file of the project in the same directory."""
    made = draft(path.parent, system, indexed_system(DEFAULT_BASE, own_platform(), settings))
    project_files.write(path, made.text)
    return made
