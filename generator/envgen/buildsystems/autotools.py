"""Autoconf and Automake, and `configure` scripts written by hand."""

import re
import shlex
from collections.abc import Iterator

from envgen.buildsystems.base import (
    BUILD,
    COMPILERS,
    JOBS,
    TEST_JOBS,
    BuildSystem,
    BuiltTree,
    Commands,
    Lead,
    Needs,
    Only,
    switch_lead,
)
from envgen.buildsystems.make import target_leads
from envgen.buildsystems.names import offers_tests, switches_tests
from envgen.buildsystems.reading import text_of
from envgen.model import Packages, Project

_MOST_OPTIONS = 2000
_PACKAGE_OF_MACRO = {
    "LT_INIT": "libtool",
    "_PROG_LIBTOOL": "libtool",
    "AM_GNU_GETTEXT": "autopoint",
    "AX_": "autoconf-archive",
}


def _commands(project: Project, only: Only) -> Commands:
    options = shlex.join([*_host_option(project), *project.options])
    generate = "/envgen/generate-configure"
    if not _is_automake(project):  # only Automake is sure to build elsewhere
        return {
            "configure": (generate, f"./configure {options}"),
            "build": (f"make -j{JOBS} {only.targets}".rstrip(),),
            "test": ("make-test",),
        }
    tests = f" TESTS={only.tests}" if only.tests else ""
    return {
        "configure": (
            generate,
            # It refuses a source that was configured in place. A copy of one can be cleaned.
            "if test -f config.status && ! mountpoint -q .; then"
            " make distclean || rm -f config.status; fi",
            f'mkdir -p {BUILD}; cd {BUILD}; sh "$OLDPWD/configure" {options}',
        ),
        "build": (f"make -C {BUILD} -j{JOBS} {only.targets}".rstrip(),),
        "test": (
            f"make -C {BUILD} -k -j{TEST_JOBS} check VERBOSE=1{tests}"
            ' | tee "$ENVGEN_STATE/check.out"',
        ),
    }


def _host_option(project: Project) -> list[str]:
    """Without --build, Autoconf finds that it can run its probes, and need not guess.

    A script written by hand may refuse the option, and gets the compiler from CC.
    """
    names = ("configure.ac", "configure.in")
    is_autoconf = any((project.source / name).is_file() for name in names)
    if project.output.triple and (is_autoconf or "--host" in text_of(project.source / "configure")):
        return [f"--host={project.output.triple}"]
    return []


def _needs(project: Project, edition: int) -> Needs:
    text = text_of(project.source / "configure.ac") or text_of(project.source / "configure.in")
    wanted = ["autoconf", "automake"] if text else []  # autoreconf always runs Automake's aclocal
    wanted += [package for macro, package in _PACKAGE_OF_MACRO.items() if macro in text]
    return Needs(packages=Packages(apt=tuple(dict.fromkeys(wanted))))


def _leads(tree: BuiltTree) -> Iterator[Lead]:
    """Ask configure for its options. It lists as --enable those that are off."""
    text = tree.run("sh configure --help")
    offered = re.findall(r"(?m)^ +(--(?:enable|with)-([\w-]+))(.*(?:\n {20,}.*){0,20})", text)
    del offered[_MOST_OPTIONS:]
    options = {option: name for option, name, _ in offered}
    about_tests = [option for option, name, says in offered if offers_tests(name, says)]
    plain = [each for each in about_tests if switches_tests(options[each])]
    if plain:
        yield switch_lead(plain, plain=True)
    for option in about_tests:
        if option not in plain:
            yield switch_lead([option], plain=False)
    yield from target_leads(
        tree, ["-C", tree.project.build_dir] if _is_automake(tree.project) else []
    )


def _is_automake(project: Project) -> bool:
    return (project.source / "Makefile.am").is_file()


AUTOTOOLS = BuildSystem(
    name="autotools",
    files=("configure.ac", "configure.in", "configure"),
    commands=_commands,
    reports=("{build}/**/*.trs",),
    needs=_needs,
    leads=_leads,
    shims=(*COMPILERS, "nvcc"),
)
