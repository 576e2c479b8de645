"""Judges the C and C++ compiler, the target, and the axes that are flags."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from envgen.model import AxisUse
from envgen.runner.proof import flags, target
from envgen.runner.proof.build import Build, Judgement
from envgen.runner.proof.compilations import Compilation, files_of, of_the_project
from envgen.runner.proof.questions import host_compiler, is_nvcc
from envgen.runner.proof.tally import AGREES, UNKNOWN, Seen, tally
from envgen.util.text import counted


def judge(build: Build) -> Iterator[Judgement]:
    if not build.record.own_compilers:  # the image has no compiler, so nothing was watched
        return
    of_target, compilations = target.judge(build)
    if "compiler" in build.given:
        yield _compiler(build, compilations)
    else:
        yield from _default_compiler(build, compilations)
    if of_target:
        yield of_target
    yield from flags.judge(build, compilations)


def _compiler(build: Build, compilations: Sequence[Compilation]) -> Judgement:
    own = [program for program in build.record.own_compilers if not is_nvcc(program)]
    name = next(filter(None, map(build.compiler_name, own)), "") if compilations else ""
    return tally(
        build,
        compilations,
        partial(_observe, build, name),
        axis="compiler",
        label=name or build.given["compiler"],
        fix="Have the build take its compilers from $CC and $CXX, or name them in "
        "`project.options`, as in CC=cc CXX=c++ for make.",
        with_count=True,
    )


def _observe(build: Build, wanted: str, compilation: Compilation) -> Seen:
    host = host_compiler(compilation.command)
    if host is None:
        return UNKNOWN
    if host.program in build.record.own_compilers:
        return AGREES
    name = build.compiler_name(host.program)
    if not name or not wanted:
        return UNKNOWN
    return AGREES if name == wanted else Seen("differs", name)


def _default_compiler(build: Build, compilations: Sequence[Compilation]) -> Iterator[Judgement]:
    """Name the compiler that did most of the work, whichever that was."""
    names = {}
    for each in compilations:
        if host := host_compiler(each.command):
            names[each] = build.compiler_name(host.program) or posixpath.basename(host.program)
    deciding = Counter(names[each] for each in of_the_project(compilations) if each in names)
    for name, _ in deciding.most_common(1):
        count = len(files_of(each for each in names if names[each] == name))
        phrase = f"{name}, {counted(count, 'file')}"
        use = AxisUse(axis="compiler", value=name, state="used", phrase=phrase)
        yield Judgement(use, is_judged=False)
