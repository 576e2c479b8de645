"""Finds a build's Fortran compiler, and the package that stands for it."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache

from envgen import catalog
from envgen.buildsystems import SYSTEMS
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.machines import Machine
from envgen.scaffold.ci.model import Build, Job

VARIABLES = ("CMAKE_Fortran_COMPILER", "FC")
_COMPILER = re.compile(r"gfortran(-\d\d?)?|ifx|ifort|nvfortran|lfortran|flang(-new)?(-\d\d?)?")
_USES_FORTRAN = re.compile(
    r"(?i:(project|enable_language|add_languages) ?\([^()]{0,500}\bfortran\b)"
    r"|AC_PROG_F(C|77)|\$[({](FC|F77|F90)[)}]"
)


def compiler_of(
    job: Job, build: Build, machine: Machine, variables: Mapping[str, str], files: Files
) -> str:
    """Give the compiler that a build names, or else the one that it may find on its machine."""
    given = {**build.command.env, **variables}
    for name in VARIABLES:
        if found := _COMPILER.fullmatch(posixpath.basename(given.get(name, ""))):
            return found[0]
    if machine.is_base and not (machine.is_hosted or machine.is_custom):
        return ""  # it has only what the job installs
    for command in job.commands:
        if "gfortran" in command.words and {"purge", "remove"}.intersection(command.words):
            return ""
    for name in SYSTEMS[build.system].files if build.system else ():
        if files.parsed(files.text(posixpath.join(build.directory, name)), _uses_fortran):
            return "gfortran"
    return ""


def _uses_fortran(text: str, _: object) -> bool:
    return _USES_FORTRAN.search(text) is not None


@cache
def package_for(compiler: str, base: str) -> str:
    """A base has gfortran in the versions in which it has gcc."""
    name, _, version = compiler.partition("-")
    if name != "gfortran" or not version:
        return "gfortran"
    known = catalog.load()
    axes = {"base": base, "compiler": f"gcc-{version}", "provider": "apt"}
    resolved = known.resolve(known.complete(axes, "linux/amd64"))
    if not isinstance(resolved, catalog.Resolved):
        return "gfortran"
    return "gfortran" if any("not-listed" in each for each in resolved.warnings) else compiler
