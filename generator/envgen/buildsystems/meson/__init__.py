"""Meson."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING

from envgen.buildsystems.base import BUILD, JOBS, TEST_JOBS, BuildSystem, Commands, Needs, Subset
from envgen.buildsystems.meson import introspection, missing_tests
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.buildsystems.survey import Survey
from envgen.model import Case, Packages
from envgen.project import Project

if TYPE_CHECKING:
    from envgen.buildsystems.command_line import Invocation

# A Meson that writes no meson-info is older than 0.50, and may lack --reconfigure. It sets a
# directory up again once this file is gone, and keeps what was compiled.
_FORGET_OLD_SETUP = f"test -d {BUILD}/meson-info || rm -f {BUILD}/meson-private/coredata.dat"
_COMPILE = "$([[ $(meson --version) < 0.54 ]] && echo ninja || echo meson compile)"


class Meson(BuildSystem):
    name = "meson"
    files = ("meson.build",)
    order = 20
    build_markers = ("build.ninja",)
    runners = ("meson", "ninja")
    reports = ("{build}/meson-logs/testlog.json",)
    probe_paths = ("/meson-private/",)
    keep_going = f"ninja -C {BUILD} -k 0"
    planned_commands = f"cat {BUILD}/compile_commands.json"

    def needs(self, project: Project) -> Needs:
        return Needs(packages=Packages(apt=("meson",)))

    def commands(self, project: Project, subset: Subset) -> Commands:
        again = f"$(test -f {BUILD}/build.ninja -a -d {BUILD}/meson-info && echo --reconfigure)"
        build = f"ninja -C {BUILD} -j{JOBS}"
        test = f"meson test -C {BUILD} --num-processes {TEST_JOBS} --print-errorlogs"
        options = [*project.step_needs.options_for(self.name), *project.options]
        if subset.targets:
            build = f"{_COMPILE} -C {BUILD} -j{JOBS} {subset.targets}"
            test += " --no-rebuild"
        if subset.left_out:
            test = f"{self.script('test-but')} {shlex.join(subset.left_out)} -- {test}"
        return {
            "configure": (_FORGET_OLD_SETUP, f"meson setup {again} {BUILD} {shlex.join(options)}"),
            "build": (build,),
            "test": (f"{test} {subset.tests}".rstrip(),),
        }

    def install_command(self, directory: str, options: Sequence[str] = ()) -> str:
        build = '"$ENVGEN_STATE/installed"'
        given = " ".join(['--prefix="$ENVGEN_PREFIX" --libdir=lib', *map(shlex.quote, options)])
        return f"meson setup {given} {build} {shlex.quote(directory)} && ninja -C {build} install"

    def survey(self, tree: BuiltTree) -> Survey:
        return introspection.survey(tree)

    def ways_to_cuda(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return introspection.ways_to_cuda(tree)

    def test_commands(self, tree: BuiltTree) -> Mapping[str, Sequence[str]]:
        return introspection.test_commands(tree)

    def read_report(self, path: PurePosixPath, report: IO[bytes]) -> Iterable[Case] | None:
        from envgen.buildsystems.meson.report import read

        return read(report) if path.name == "testlog.json" else None

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        return tree.files_matching(self.files, r"(?m)^[ \t]*test *\(")

    def ways_to_tests(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return missing_tests.ways_to_tests(tree)

    def packages_for(self, program: str) -> tuple[str, ...]:
        return ("meson",) if program == "meson" else ()

    def read_command(self, words: Sequence[str]) -> "Invocation | None":
        from envgen.buildsystems.meson import command_line

        return command_line.read(words)

    def compiles(self, words: Sequence[str]) -> bool:
        from envgen.buildsystems.meson import command_line

        return command_line.compiles(words)


SYSTEM = Meson()
