"""Judges `cuda_arch` by the architectures that the device's compilers were given."""

import re
from collections.abc import Collection, Iterator

from envgen.catalog.flags import architectures
from envgen.model import AxisUse
from envgen.record.model import Command
from envgen.runner.proof.build import Build, Judgement
from envgen.runner.proof.compilations import Compilation, of_the_project
from envgen.runner.proof.questions import is_nvcc
from envgen.runner.proof.tally import AGREES, UNKNOWN, Seen, tally

_NAME = re.compile(r"(?:-[a-z-]+=)?(?:sm|compute|lto)_(\d{2,3}[af]?)")
_HOLD_ONE = frozenset(("-ptx", "--ptx", "-cubin", "--cubin", "-optix-ir", "--optix-ir"))
_FIX = (
    "Have the build set architectures only where none are given (in CMake, under "
    "`if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)`), or set the project's own option for them in "
    "`project.options`."
)


def judge(build: Build) -> Iterator[Judgement]:
    found = {each: _compiled_for(each.command) for each in build.compilations if each.is_cuda}
    deciding = [each for each in of_the_project(build.compilations) if found.get(each)]
    together = {number for each in deciding or found for number in found[each]}
    if not together:
        return
    value = build.given.get("cuda_arch")
    if value is None:
        use = AxisUse(axis="cuda_arch", value="", state="used", phrase=_named(together))
        yield Judgement(use, continues=True, is_judged=False)
        return
    wanted = architectures(value)
    # Each file may be for an architecture of its own, but together they must cover them all.
    is_covered = all(_covers(together, number) for number in wanted)
    if value in ("all", "all-major"):
        is_covered = len(together) > 1
    if all(_HOLD_ONE.intersection(each.command.arguments) for each in deciding):
        is_covered = True

    def observe(compilation: Compilation) -> Seen | None:
        numbers = found.get(compilation)
        if not numbers:
            return UNKNOWN if compilation.is_cuda else None
        if is_covered and (not wanted or any(_covers(numbers, each) for each in wanted)):
            return AGREES
        return Seen("differs", _named(numbers))

    label = _named(wanted or together) if wanted or is_covered else value
    yield tally(build, build.compilations, observe, axis="cuda_arch", label=label, fix=_FIX)


def _compiled_for(command: Command) -> set[str]:
    """List the architectures of a command's machine code and PTX, such as `80` and `90a`."""
    children = [each for each in command.children if each.program.endswith(("cicc", "ptxas"))]
    words = [word for each in children for word in each.arguments]
    if not is_nvcc(command.program) and not words:  # clang made only PTX
        words = [word for word in command.arguments if word.startswith(("--cuda-gpu", "--offload"))]
    return {found[1] for found in map(_NAME.fullmatch, words) if found}


def _covers(numbers: Collection[str], wanted: str) -> bool:
    return any(wanted in (number, number.rstrip("af")) for number in numbers)


def _named(numbers: Collection[str]) -> str:
    ordered = sorted(set(numbers), key=lambda number: (int(number.rstrip("af")), number))
    return " ".join(f"sm_{number}" for number in ordered)
