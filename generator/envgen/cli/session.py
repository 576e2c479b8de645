"""How a command that needs an engine begins."""

from collections.abc import Sequence
from pathlib import Path

from envgen.engine.connection import Engine, connect
from envgen.matrix import select
from envgen.model import Progress, Selection
from envgen.settings import Settings


def open_selections(
    settings: Settings,
    progress: Progress,
    names: Sequence[str],
    file: Path | None,
    where: Sequence[str],
    source: Path | None = None,
) -> tuple[Engine, list[Selection]]:
    """The engine, and what the arguments select. Bad input is refused before an engine is sought."""
    selections = select(names, file, where, source=source)
    engine = connect(settings, progress)
    if any(e.recipe.platform != engine.platform for s in selections for e in s.environments):
        selections = select(names, file, where, platform=engine.platform, source=source)
    for environment in (e for selection in selections for e in selection.environments):
        for warning in environment.warnings:
            progress.say(f"warning: {environment.name}: {warning}")
    return engine, selections
