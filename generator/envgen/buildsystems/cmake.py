"""CMake with Ninja, and CTest."""

import shlex

from envgen.buildsystems.base import BUILD, JOBS, BuildSystem, Commands
from envgen.model import Project


def _commands(project: Project, pattern: str | None) -> Commands:
    chosen = any(option.startswith("-G") for option in project.options)
    options = shlex.join(project.options if chosen else ("-GNinja", *project.options))
    only = f" -R {shlex.quote(pattern)}" if pattern else ""
    # -H and -T Test work in every version, unlike -S (3.13) and --output-junit (3.21).
    return {
        "configure": (f"cmake -H. -B{BUILD} {options}",),
        "build": (f"cmake --build {BUILD} -- -j{JOBS}",),
        "test": (
            f"cd {BUILD}; touch -a DartConfiguration.tcl;"
            f" ctest -T Test --no-compress-output --output-on-failure{only}",
        ),
    }


CMAKE = BuildSystem(
    name="cmake",
    files=("CMakeLists.txt",),
    commands=_commands,
    reports=("{build}/Testing/*/Test.xml",),
)
