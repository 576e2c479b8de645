"""Meson."""

import shlex
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING

from envgen.buildsystems.base import BUILD, JOBS, TEST_JOBS, BuildSystem, Commands, Needs, Subset
from envgen.buildsystems.meson import missing_tests
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.model import Case, Packages
from envgen.project import Project

if TYPE_CHECKING:
    from envgen.buildsystems.scan import ProjectScan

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
        return {
            "configure": (_FORGET_OLD_SETUP, f"meson setup {again} {BUILD} {shlex.join(options)}"),
            "build": (build,),
            "test": (f"{test} {subset.tests}".rstrip(),),
        }

    def scan(self, scan: "ProjectScan") -> None:
        from envgen.buildsystems.meson import reader

        reader.read(scan)

    def read_report(self, path: PurePosixPath, report: IO[bytes]) -> Iterable[Case] | None:
        from envgen.buildsystems.meson.report import read

        return read(report) if path.name == "testlog.json" else None

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        return tree.files_matching(self.files, r"(?m)^[ \t]*test *\(")

    def ways_to_tests(self, tree: BuiltTree) -> Iterable[Suggestion]:
        return missing_tests.ways_to_tests(tree)


SYSTEM = Meson()
