"""The build systems that envgen detects. These modules only read a project's files."""

import posixpath
import re
from dataclasses import replace

from envgen.buildsystems import python
from envgen.buildsystems.autotools import AUTOTOOLS
from envgen.buildsystems.base import BuildSystem, Needs
from envgen.buildsystems.bazel import BAZEL
from envgen.buildsystems.cmake import CMAKE
from envgen.buildsystems.make import MAKE
from envgen.buildsystems.meson import MESON
from envgen.buildsystems.python import PYTHON
from envgen.errors import InputError
from envgen.model import Project

__all__ = ["BUILD_FILES", "SYSTEMS", "BuildSystem", "Needs", "detect", "needs"]

SYSTEMS = {system.name: system for system in (CMAKE, MESON, AUTOTOOLS, BAZEL, PYTHON, MAKE)}
"""By name. In a project that holds the files of several, the first wins."""

BUILD_FILES = ", ".join(system.files[0] for system in SYSTEMS.values())
"""The usual file of each system, for a message."""


def detect(project: Project) -> BuildSystem | None:
    """The system that `project.system` names, or else the one whose files are there."""
    if project.system == "none":
        return None
    if project.system:
        if project.system not in SYSTEMS:
            raise InputError(
                f"project.system is {project.system!r}. Use {', '.join(SYSTEMS)} or none."
            )
        return SYSTEMS[project.system]
    found = [system for system in SYSTEMS.values() if system.marks(project.source)]
    if PYTHON in found:
        if not python.is_package(project.source):
            found.remove(PYTHON)
        elif python.drives_native_build(project.source):
            return PYTHON
    return found[0] if found else None


def needs(project: Project, edition: int) -> Needs:
    """Read what the project's steps ask of an environment."""
    system = detect(project)
    found = python.setup_needs(project)
    if system:
        found = replace(found + system.needs(project, edition), system=system.name)
    return replace(found, files=_files_that_decide(project))


def _files_that_decide(project: Project) -> tuple[str, ...]:
    names = {"setup.cfg", *(name for system in SYSTEMS.values() for name in system.files)}
    commands = " ".join(project.setup or ())
    for word in re.findall(r"""(?<![^\s"'])(?:\.|[\w.-]+/)[\w./-]{0,200}""", commands):
        for name in ("pyproject.toml", "setup.py", "setup.cfg"):
            names.add(posixpath.normpath(f"{word}/{name}"))
    return tuple(sorted(names))
