"""Tells whether a project's options, preset, targets and GPU tests can reach its commands.

A default command is asked for with and without the setting. The user's own are shell code, so they
are given the benefit of any doubt.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from envgen.buildsystems import BuildSystem, detect
from envgen.buildsystems.base import Commands, Subset
from envgen.buildsystems.reading import text_of
from envgen.formats import googletest
from envgen.project import Project

TARGETS_VARIABLE = "ENVGEN_BUILD_TARGETS"

# A file that is sourced, and a loop with no list, read the arguments without naming them.
_READS_ARGUMENTS = re.compile(
    r"\$\{?[!#]?[@*1-9]|\$\{?#|\$\{!|\bBASH_ARGV\b|\b(eval|getopts)\b|\bfor\s+\w+\s*(;|\n|do\b)"
    r"|(^|[\n;&|({]|\b(then|do|else))\s*(\.|source)\s"
)


def unreached(project: Project) -> Iterator[str]:
    """Say which settings no command can get, each with its fix."""
    if not (project.options or project.preset or project.build_targets or project.needs_gpu):
        return
    system = detect(project)
    own = [command for _, commands in project.commands for command in commands]
    if not (system or _own_build(project) or project.system):
        return  # its source may be given later, with --source
    defaults = _defaults(system, project)

    def is_default_without(changed: Project) -> bool:
        return _defaults(system, changed) == defaults

    reads_options = any(map(_READS_ARGUMENTS.search, own))
    if project.options and not reads_options and is_default_without(replace(project, options=())):
        yield (
            f"the options {shlex.join(project.options)} reach no command; "
            'add "$@" to your own command that should get them, or remove them'
        )
    names_preset = any(project.preset and project.preset in command for command in own)
    if project.preset and not names_preset and is_default_without(replace(project, preset=None)):
        yield (
            f"the preset {project.preset} reaches no command, since envgen does not configure "
            "this project with CMake; name it in your own command, or remove it"
        )
    if (
        project.build_targets
        and is_default_without(replace(project, build_targets=()))
        and not _may_read_targets(system, project, own)
    ):
        yield (
            f"the build targets {shlex.join(project.build_targets)} reach no command; "
            f"use ${TARGETS_VARIABLE} in project.build, or remove them"
        )
    reaches_programs = all(map(googletest.may_name_cases, project.needs_gpu))
    if not reaches_programs and is_default_without(replace(project, needs_gpu=())):
        yield (
            "needs_gpu reaches no command, since only envgen's own test commands for CTest, Meson "
            "and pytest can leave out tests that are not GoogleTest's; put the commands that need "
            "a GPU in gpu_test"
        )


def _own_build(project: Project) -> tuple[str, ...]:
    return (*(project.commands_of("configure") or ()), *(project.commands_of("build") or ()))


def _defaults(system: BuildSystem | None, project: Project) -> Commands:
    """Give the commands of the steps that are left to the build system."""
    if system is None:
        return {}
    subset = Subset(targets=shlex.join(project.build_targets), left_out=project.needs_gpu)
    commands = system.commands(project, subset)
    return {step: each for step, each in commands.items() if project.uses_default(step)}


def _may_read_targets(system: BuildSystem | None, project: Project, own: Sequence[str]) -> bool:
    """Tell whether a command or a build file names the variable, or a script may."""
    build_files = [text_of(project.top / name) for name in system.files] if system else []
    if any(TARGETS_VARIABLE in text for text in (*own, *build_files)):
        return True
    for command in _own_build(project):
        if re.search(r"(^|[\n;&|(])\s*[\"']?[\w.-]*[/$]", command):  # a program given by its path
            return True
        words = re.findall(r"[\w@+./-]+", command)
        scripts = [word for word in words if not word.endswith((".c", ".cc", ".cpp", ".cu"))]
        if any(os.path.isfile(project.top / word) for word in scripts):  # noqa: PTH113
            return True
    return False
