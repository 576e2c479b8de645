"""Writing a project's first matrix file: what it declares, what its build system asks, its CI."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from envgen import limits, project_files, scaffold
from envgen.catalog.catalog import DEFAULT_BASE
from envgen.engine.connection import connect
from envgen.errors import EngineError
from envgen.matrix import own_platform
from envgen.progress import Progress
from envgen.repair import ci_steps
from envgen.repair.drafting import Configured, ask_build_system, not_asked
from envgen.repair.stamp import stamped
from envgen.runner.failed_system import indexed_system
from envgen.settings import Settings
from envgen.workflow import Query


def write_draft(
    path: Path, system: str | None, settings: Settings, progress: Progress, *, from_ci: bool = False
) -> scaffold.Draft:
    """Write the matrix file of the project in the same directory."""
    index = indexed_system(DEFAULT_BASE, own_platform(), settings)
    made = scaffold.draft(path.parent, system, index, from_ci=from_ci)
    if made.system == "none":  # there is nothing to ask
        project_files.write(path, made.text)
        configured = Configured(text=made.text, notes=())
    else:
        configured = _configured(path, made.text, settings, progress)
    left_out: dict[str, str] = {}
    for key in made.copied_lists:  # such files often pin a developer's own tools, or ancient ones
        if configured.image_error and _is_unedited(path, made.text):
            left_out[key] = configured.image_error
            lighter = scaffold.draft(path.parent, system, index, left_out=left_out)
            tried = _configured(path, lighter.text, settings, progress)
            is_blameless = tried.image_error == configured.image_error
            if is_blameless and _is_unedited(path, lighter.text):
                del left_out[key]
                project_files.write(path, made.text)
            else:
                made, configured = lighter, tried
    if configured.locked and _is_unedited(path, made.text):
        fitted = scaffold.draft(
            path.parent, system, index, left_out=left_out, locked=configured.locked
        )
        if fitted.text != made.text:
            made, configured = fitted, _configured(path, fitted.text, settings, progress)
    text, notes = configured.text, configured.notes
    run_step = partial(_step_output, path.parent, settings, progress)
    text, of_ci = scaffold.with_ci_entries(
        text,
        path.parent,
        made.system,
        index,
        live=from_ci,
        run_step=run_step if from_ci and not settings.offline else None,
    )
    if not from_ci:  # whose entries are the user's choices
        text = stamped(text)
    if _is_unedited(path, made.text):
        project_files.write(path, text)
    else:
        notes = (f"You edited {path.name} meanwhile, so it lacks what follows:\n{text}",)
    return replace(made, text=text, notes=(*made.notes, *notes, *of_ci))


def _is_unedited(path: Path, text: str) -> bool:
    return project_files.read(path, limits.YAML_FILE) == text.encode()


def _step_output(source: Path, settings: Settings, progress: Progress, script: str) -> str:
    try:
        engine = connect(settings, progress, may_install=False)
    except EngineError:
        return ""
    return ci_steps.output_of(script, source, engine, progress)


def _configured(path: Path, text: str, settings: Settings, progress: Progress) -> Configured:
    """Write a draft, and give it with what configuring the project shows."""
    project_files.write(path, text)
    if settings.offline:
        return not_asked(text, "--offline runs none of the project's code")
    try:
        engine = connect(settings, progress, may_install=False)
    except EngineError:
        return not_asked(text, "No container engine answers")
    return ask_build_system(Query(file=path), text, engine, progress)
