"""What is checked and said of the projects before anything is built."""

from collections.abc import Sequence
from dataclasses import replace

from envgen.buildsystems.reach import unreached
from envgen.errors import InputError
from envgen.model import Selection
from envgen.progress import Progress
from envgen.project import Project
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import ProjectSteps, require_steps
from envgen.source import checkout, source_scan
from envgen.util.text import listing


def check_projects(
    selections: Sequence[Selection], options: RunOptions, progress: Progress
) -> dict[Project, ProjectSteps]:
    """Give the steps of each distinct project, and refuse one that has nothing to build."""
    steps, warnings = inspect_projects(selections, options)
    for source in {project.source for project in steps}:
        checkout.require_consent_for_source(source, "read")
    for warning in warnings:
        progress.message(warning)
    return steps


def inspect_projects(
    selections: Sequence[Selection], options: RunOptions
) -> tuple[dict[Project, ProjectSteps], list[str]]:
    """Do as `check_projects` does, and give the warnings in place of showing them."""
    projects = dict.fromkeys(env.project for each in selections for env in each.environments)
    steps = {project: require_steps(project, options) for project in projects}
    for project in projects:  # the matrix's own settings were checked when it was read
        given = replace(project, options=options.configure_options, preset=None, build_targets=())
        if message := next(unreached(given), None):
            raise InputError(f"On the command line, {message}.")
    warnings = []
    for project in {(each.source, each.build_dir): each for each in projects}.values():
        warnings += _checkout_warnings(project)
    for project in projects:
        warnings += _option_warnings(project, steps[project], options)
    return steps, [f"warning: {warning}" for warning in dict.fromkeys(warnings)]


def _checkout_warnings(project: Project) -> list[str]:
    warnings = []
    if missing := checkout.missing_submodules(project.source):
        names = ", ".join(str(path.relative_to(project.source)) for path in missing)
        warnings.append(
            f"submodules that are not initialised: {names}."
            " Run `git submodule update --init --recursive` if the build needs them."
        )
    if checkout.is_unreadable(project.source):
        warnings.append(
            f"git cannot read {project.source}, so ignored files are copied too."
            " Run `git status` there to see why."
        )
    if left_out := source_scan.old_build(project) - {project.build_dir}:
        warnings.append(
            f"{project.build_dir} holds an old build, so the files there that git does not track"
            f" are left out: {listing(sorted(left_out), 5)}. Add any that are source to git."
        )
    return warnings


def _option_warnings(project: Project, steps: ProjectSteps, options: RunOptions) -> list[str]:
    warnings = []
    system = steps.system
    own = {step: " ".join(commands) for step, commands in project.commands}
    takes_filter = system and system.takes_filter and "test" not in own
    if options.filter and not takes_filter and "ENVGEN_FILTER" not in own.get("test", ""):
        warnings.append("--filter has no effect unless project.test reads $ENVGEN_FILTER.")
    return warnings
