"""Meson."""

import shlex

from envgen.buildsystems.base import BUILD, CCACHE, JOBS, BuildSystem, Commands, Needs
from envgen.model import Packages, Project


def _commands(project: Project, pattern: str | None) -> Commands:
    again = f"$(test -f {BUILD}/build.ninja && echo --reconfigure)"
    only = f" {shlex.quote(pattern)}" if pattern else ""
    return {
        "configure": (f"{CCACHE} meson setup {again} {BUILD} {shlex.join(project.options)}",),
        "build": (f"ninja -C {BUILD} -j{JOBS}",),
        "test": (f"meson test -C {BUILD} --num-processes {JOBS} --print-errorlogs{only}",),
    }


MESON = BuildSystem(
    name="meson",
    files=("meson.build",),
    commands=_commands,
    reports=("{build}/meson-logs/testlog.json",),
    needs=lambda project: Needs(packages=Packages(apt=("meson",))),
)
