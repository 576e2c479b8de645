"""A Makefile written by hand, which builds in the source folder."""

import shlex

from envgen.buildsystems.base import CCACHE, JOBS, BuildSystem, Commands
from envgen.model import Project


def run_tests(make: str) -> str:
    """Run the Makefile's `test` or `check` target, and leave word that there was one."""
    return (
        f'if target=$(make-target test check); then touch "$ENVGEN_STATE/tests.ran";'
        f' {make} "$target"; fi'
    )


def _commands(project: Project, pattern: str | None) -> Commands:
    make = f"{CCACHE} {shlex.join(('make', *project.options))}"
    return {
        # Objects that came with the source are another toolchain's.
        "configure": (f"if make-target clean >/dev/null; then {make} clean || true; fi",),
        "build": (f"{make} -j{JOBS}",),
        "test": (run_tests(make),),
    }


MAKE = BuildSystem(
    name="make", files=("Makefile", "makefile", "GNUmakefile"), commands=_commands, filters=False
)
