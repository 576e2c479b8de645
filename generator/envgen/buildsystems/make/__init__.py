"""A Makefile written by hand, which builds in the source directory."""

import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING

from envgen.buildsystems.base import JOBS, BuildSystem, Commands, Subset
from envgen.buildsystems.make import missing_tests
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.project import Project

if TYPE_CHECKING:
    from envgen.buildsystems.scan import ProjectScan


class Make(BuildSystem):
    name = "make"
    files = ("Makefile", "makefile", "GNUmakefile")
    order = 60
    takes_filter = False
    runners = ("make", "gmake")
    directory_option = "-C"

    def commands(self, project: Project, subset: Subset) -> Commands:
        given = [*project.step_needs.options_for(self.name), *project.options]
        options = "".join(f" {shlex.quote(option)}" for option in given)
        return {
            # Objects that came with the source are another toolchain's.
            "configure": (
                f"if make-target clean{options} >/dev/null; then make{options} clean || true; fi",
            ),
            "build": (f"make{options} -j{JOBS} {subset.targets}".rstrip(),),
            "test": (f"make-test{options}",),
        }

    def scan(self, scan: "ProjectScan") -> None:
        from envgen.buildsystems.make import reader

        reader.read(scan, r"(GNUm|[Mm])akefile|.*\.mk")

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        return tree.files_matching([*self.files, "Makefile.am"], r"(?im)^TESTS\b")

    def ways_to_tests(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return missing_tests.ways_to_tests(tree)


SYSTEM = Make()
