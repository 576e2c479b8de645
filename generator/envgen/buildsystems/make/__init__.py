"""A Makefile written by hand, which builds in the source directory."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from envgen.buildsystems.base import JOBS, BuildSystem, Commands, Subset
from envgen.buildsystems.make import database, linking, missing_tests, paths, switches, templates
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.buildsystems.survey import Survey
from envgen.project import Project

if TYPE_CHECKING:
    from envgen.buildsystems.command_line import Invocation


class Make(BuildSystem):
    name = "make"
    files = ("Makefile", "makefile", "GNUmakefile")
    machine_files = "[Mm]akefile[._-]*"
    file_option = "--file="
    order = 60
    takes_filter = False
    runs_generated_files = True
    files_that_read_env = ("Makefile",)
    runners = ("make", "gmake")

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

    def survey(self, tree: BuiltTree) -> Survey:
        present = (name for name in map(tree.path, self.files) if name in tree.sources)
        return database.survey(tree, next(present, "make"))

    def ways_to_cuda(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return switches.ways_to_cuda(tree)

    def way_to_more_sources(self, tree: BuiltTree, compiled: Collection[str]) -> Suggestion | None:
        return switches.way_to_all(tree, compiled)

    def own_causes(self, tree: BuiltTree, evidence: str) -> Iterator[Suggestion]:
        yield from templates.absent_settings(tree, evidence)
        printed = database.read_database(tree)
        yield from paths.foreign_paths(tree, printed, evidence)
        yield from paths.unset_toolkit_paths(tree, printed)

    def options_to_link(self, tree: BuiltTree, flags: str) -> list[str]:
        return linking.options_to_link(tree, flags)

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        listing = tree.files_matching([*self.files, "Makefile.am"], r"(?im)^TESTS\b")
        return [*listing, *missing_tests.makefiles_of_tests(tree)]

    def ways_to_tests(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return missing_tests.ways_to_tests(tree)

    def ways_to_collect(self, tree: BuiltTree, test_files: Sequence[str]) -> Iterable[Suggestion]:
        usual = self.commands(tree.project, Subset())["test"]
        return missing_tests.further_targets(tree, test_files, usual)

    def read_command(self, words: Sequence[str]) -> "Invocation | None":
        from envgen.buildsystems.make import command_line

        return command_line.read(words)

    def compiles(self, words: Sequence[str]) -> bool:
        from envgen.buildsystems.make import command_line

        return command_line.compiles(words)


SYSTEM = Make()
