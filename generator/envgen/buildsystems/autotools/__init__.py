"""Autoconf and Automake, and `configure` scripts written by hand."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING

from envgen.buildsystems.base import (
    BUILD,
    JOBS,
    TEST_JOBS,
    BuildSystem,
    Commands,
    Needs,
    Subset,
)
from envgen.buildsystems.make.missing_tests import ways_by_target
from envgen.buildsystems.names import is_test_directory, offers_tests, switches_cuda, switches_tests
from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import (
    BuiltTree,
    Suggestion,
    extended,
    suggest_cuda,
    suggest_options,
)
from envgen.buildsystems.survey import Survey
from envgen.layout import STATE
from envgen.model import Case, Packages
from envgen.project import Project

if TYPE_CHECKING:
    from envgen.buildsystems.command_line import Invocation

_MOST_OPTIONS = 2000
_MAINTAINER_MODE = "--enable-maintainer-mode"
_PACKAGE_OF_MACRO = {
    "LT_INIT": "libtool",
    "_PROG_LIBTOOL": "libtool",
    "AM_GNU_GETTEXT": "autopoint",
    "AX_": "autoconf-archive",
}


class Autotools(BuildSystem):
    name = "autotools"
    files = ("configure.ac", "configure.in", "configure")
    order = 30
    build_markers = ("config.status",)
    reports = ("{build}/**/*.trs",)
    fallback_report = f"{STATE}/check.out"  # the serial harness only prints its results
    probe_paths = ("/conftest.", "/conftest/")

    def needs(self, project: Project) -> Needs:
        text = _autoconf_input(project)
        wanted = ["autoconf", "automake"] if text else []  # autoreconf always runs aclocal
        wanted += [package for macro, package in _PACKAGE_OF_MACRO.items() if macro in text]
        return Needs(packages=Packages(apt=tuple(dict.fromkeys(wanted))))

    def commands(self, project: Project, subset: Subset) -> Commands:
        of_toolchain = _accepted(project, project.step_needs.options_for(self.name))
        options = shlex.join([*of_toolchain, *project.options])
        generate = self.script("generate-configure")
        if _MAINTAINER_MODE in project.options:
            generate += f" {_MAINTAINER_MODE}"
        if not _is_automake(project):  # only Automake is sure to build elsewhere
            return {
                "configure": (generate, f"./configure {options}"),
                "build": (f"make -j{JOBS} {subset.targets}".rstrip(),),
                "test": ("make-test",),
            }
        tests = f" TESTS={subset.tests}" if subset.tests else ""
        jobs, afterwards = TEST_JOBS, ""
        if _has_own_rules_for_tests(project):
            jobs, afterwards = '"${ENVGEN_TEST_JOBS:-1}"', f" && {self.script('note-no-results')}"
        return {
            "configure": (
                generate,
                # It refuses a source that was configured in place. A copy of one can be cleaned.
                "if test -f config.status && ! mountpoint -q .; then"
                " make distclean || rm -f config.status; fi",
                f'mkdir -p {BUILD}; cd {BUILD}; sh "$OLDPWD/configure" {options}',
            ),
            "build": (f"make -C {BUILD} -j{JOBS} {subset.targets}".rstrip(),),
            "test": (
                f"make -C {BUILD} -k -j{jobs} check VERBOSE=1{tests}"
                f' | tee "$ENVGEN_STATE/check.out"{afterwards}',
            ),
        }

    def builds_in_source(self, directory: Path) -> bool:
        return (directory / "Makefile.am").is_file()

    def survey(self, tree: BuiltTree) -> Survey:
        from envgen.buildsystems.autotools import config_log

        return config_log.survey(tree)

    def ways_to_cuda(self, tree: BuiltTree) -> Iterator[Suggestion]:
        for option, name, _ in _offered(tree):
            if switches_cuda(name):
                yield suggest_cuda(option, {"project": {"options": [option]}})

    def options_to_link(self, tree: BuiltTree, flags: str) -> list[str]:
        return [extended(tree.project.options, "LIBS=", flags)]

    def read_report(self, path: PurePosixPath, report: IO[bytes]) -> Iterable[Case] | None:
        from envgen.buildsystems.autotools.report import read_serial, read_trs

        if path.suffix == ".trs":
            return read_trs(path.stem, report.read())
        if path.name == "check.out":
            return read_serial(report.read())
        return None

    def files_that_declare_tests(self, tree: BuiltTree) -> list[str]:
        return tree.files_matching(["Makefile.am"], r"(?m)^TESTS\b")

    def ways_to_tests(self, tree: BuiltTree) -> Iterator[Suggestion]:
        switches, others = [], []
        for option, name, description in _offered(tree):
            if not offers_tests(name, description):
                continue
            if switches_tests(name):
                switches.append(option)
            else:
                others.append(option)
        if switches:
            yield suggest_options(switches, is_test_switch=True)
        if tree.has_run_tests:
            return
        for option in others:
            yield suggest_options([option], is_test_switch=False)
        project = tree.project
        if _is_automake(project):
            yield from ways_by_target(tree, ["-C", project.own_build_dir], usual=["check"])
        else:
            yield from ways_by_target(tree, [], usual=["test", "check"])

    def ways_past_absent_file(self, project: Project) -> Iterator[Suggestion]:
        # A release has the generated files that a checkout makes only in this mode.
        if "AM_MAINTAINER_MODE" in _autoconf_input(project):
            yield Suggestion(
                id="maintainer-mode",
                cause="A checkout needs the files that only maintainer mode generates.",
                remedy={"project": {"options": [_MAINTAINER_MODE]}},
            )
        if project.own_build_dir != ".":
            yield Suggestion(
                id="builds-in-source",
                cause="It builds only in its source.",
                remedy={"project": {"build_dir": "."}},
            )

    def packages_for(self, program: str) -> tuple[str, ...]:
        is_generator = program.startswith(("autoconf", "autoreconf", "autogen"))
        return ("autoconf", "automake", "libtool") if is_generator else ()

    def read_command(self, words: Sequence[str]) -> "Invocation | None":
        from envgen.buildsystems.autotools import command_line

        return command_line.read(words)


def _offered(tree: BuiltTree) -> list[tuple[str, str, str]]:
    """Ask configure for each option that is off, with its bare name and its description."""
    text = tree.run("sh configure --help")
    offered = re.findall(r"(?m)^ +(--(?:enable|with)-([\w-]+))(.*(?:\n {20,}.*){0,20})", text)
    return offered[:_MOST_OPTIONS]


def _accepted(project: Project, options: list[str]) -> list[str]:
    """Leave out the options that a script written by hand does not mention, and may refuse."""
    names = ("configure.ac", "configure.in")
    if not options or any((project.top / name).is_file() for name in names):
        return options
    script = text_of(project.top / "configure")
    return [option for option in options if option.partition("=")[0] in script]


def _autoconf_input(project: Project) -> str:
    return text_of(project.top / "configure.ac") or text_of(project.top / "configure.in")


def _is_automake(project: Project) -> bool:
    return (project.top / "Makefile.am").is_file()


def _has_own_rules_for_tests(project: Project) -> bool:
    """Tell whether the tests' Makefile is written by hand. It may run them before it builds."""
    directories = [each for each in project.top.iterdir() if is_test_directory(each.name)]
    return any(
        any(each.glob("Makefile*")) and not (each / "Makefile.am").exists() for each in directories
    )


SYSTEM = Autotools()
