"""Weighs the use of a component's own files against that of another copy's. Pure."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from envgen.model import VENV, AxisState
from envgen.record.model import BuildRecord, Command, Start
from envgen.runner.proof.copies import Signature, library_name
from envgen.steps import STEPS

T = TypeVar("T")

Files = Mapping[str, str]
"""Paths, each with the first step that used it."""

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*[tdm]?")
_OF_THE_IMAGE = ("/usr/", "/opt/", "/lib/", "/lib64/", "/bin/")
_SEARCHES = re.compile(r"(?:-I|-isystem|-iquote|-idirafter)(.*)")


@dataclass(frozen=True)
class Usage:
    state: AxisState
    others: Files  # those of another copy that were used


class Evidence:
    """What the steps used. `setup` is left out: it builds others' code, and may not have run."""

    def __init__(self, record: BuildRecord) -> None:
        self._record = record
        self.commands = [
            each
            for each in record.commands
            if not (each.probe or each.failed or _is_setup(each.step))
        ]
        self.started = dict(_by_step(record.started))

    @cached_property
    def compiled(self) -> Files:
        """Every file that a compiler or a linker opened."""
        files: dict[str, str] = {}
        for command in reversed(self.commands):
            files.update(dict.fromkeys(command.inputs, command.step))
        for step, paths in _by_step(self._record.read):
            files.update(dict.fromkeys(paths, step))
        return files

    @cached_property
    def loaded(self) -> Files:
        """Every program and library that ran, with the last step that it ran in."""
        return {each.path: step for step, all_ in _by_step(self._record.loaded) for each in all_}

    @cached_property
    def searched(self) -> set[str]:
        return {directory for each in self.commands for directory in _include_directories(each)}

    def with_copies(self, own: Collection[str]) -> set[str]:
        """Add the files that ran with the same code as one of these, such as a venv's python."""
        loads = [each for step in self._record.loaded.values() for each in step]
        fingerprints = {each.fingerprint for each in loads if each.path in own} - {""}
        return {*own, *(each.path for each in loads if each.fingerprint in fingerprints)}


def of_library(
    evidence: Evidence, own: Collection[str], signature: Signature, *, has_rivals: bool
) -> Usage:
    """With `has_rivals`, several libraries share one interface, and any may be swapped in."""
    compiled = [path for path in evidence.compiled if path in own]
    others = _other_copies(evidence, own, signature)
    running = evidence.with_copies(own)
    ran = [path for path in evidence.loaded if path in running]
    library_ran = any(map(library_name, ran))
    swapped = {
        path: step
        for path, step in evidence.loaded.items()
        if _is_test(step) and path not in running and signature.is_library(path)
    }
    if others:
        other_libraries = [path for path in others if library_name(path)]
        if other_libraries:  # then its headers gave only declarations
            compiled = [path for path in compiled if "/include/" not in path]
        # The loader may still have given the tests this one.
        may_have_run = library_ran and not any(path.endswith(".a") for path in other_libraries)
        return Usage("partly" if compiled or may_have_run else "contradicted", others)
    linked = [path for path in compiled if library_name(path)]
    if linked:
        is_swapped = swapped and not library_ran and not any(p.endswith(".a") for p in linked)
        if is_swapped:
            return Usage("contradicted" if has_rivals else "partly", swapped)
        return Usage("used", {})
    # The image's tools and NumPy load libraries for their own ends.
    installed = {path: step for path, step in swapped.items() if not _is_of_the_image(path)}
    if installed and not has_rivals:
        return Usage("partly" if compiled or library_ran else "contradicted", installed)
    return Usage("used" if compiled or ran else "unused", {})


def of_tool(evidence: Evidence, own: Collection[str], name: str) -> Usage:
    """Judge by the first step that runs it, since `cmake --build` only runs what was generated."""
    running = evidence.with_copies(own)
    others: dict[str, str] = {}
    own_steps = []
    for step, starts in evidence.started.items():
        for program in (each.program for each in starts):
            if posixpath.basename(program) != name:
                continue
            if program in running:
                own_steps.append(step)
            else:
                others.setdefault(program, step)
    if others:
        steps = list(evidence.started)
        first = min((*own_steps, *others.values()), key=steps.index)
        return Usage("partly" if first in own_steps else "contradicted", others)
    return Usage("used" if not running.isdisjoint(evidence.loaded) else "unused", {})


def of_python(evidence: Evidence, own: Collection[str], signature: Signature) -> Usage:
    """Another Python counts if the project is compiled against it, or its tests run in it."""
    running = evidence.with_copies(own)
    compiled_against = _other_copies(evidence, own, signature)
    others, own_steps = dict(compiled_against), set()
    for step, starts in evidence.started.items():
        for start in starts:
            if not _INTERPRETER.fullmatch(posixpath.basename(start.program)):
                continue
            if start.program in running:
                own_steps.add(step)
            elif _is_test(step) and not _is_a_tool(start):
                others.setdefault(start.program, step)
    is_compiled = any(path in own for path in evidence.compiled)
    if not others:
        is_used = is_compiled or not running.isdisjoint(evidence.loaded)
        return Usage("used" if is_used else "unused", {})
    # A configure step may only have asked it for its version.
    builds = not compiled_against and any(STEPS[step].compiles for step in own_steps)
    is_used = is_compiled or builds or any(map(_is_test, own_steps))
    return Usage("partly" if is_used else "contradicted", others)


def _other_copies(evidence: Evidence, own: Collection[str], signature: Signature) -> Files:
    """Find the headers and libraries of another copy that were compiled against or linked."""
    own_headers = {posixpath.basename(path) for path in evidence.compiled if path in own}
    others = {}
    for path, step in evidence.compiled.items():
        if path in own:
            continue
        if path.endswith(".a") or ".so" in path:
            is_copy = signature.is_library(path)
        elif not signature.may_be_header(path):
            continue
        elif posixpath.basename(path) in own_headers:  # so it may only wrap that one
            is_copy = signature.is_header(path, ())
        else:
            is_copy = signature.is_header(path, evidence.searched)
        if is_copy:
            others[path] = step
    return others


def _is_a_tool(start: Start) -> bool:
    """Tell whether an interpreter was started for one of the image's scripts, such as meson."""
    is_script = not _INTERPRETER.fullmatch(posixpath.basename(start.named))
    return is_script and start.named.startswith(_OF_THE_IMAGE)


def _is_of_the_image(path: str) -> bool:
    return path.startswith(_OF_THE_IMAGE) and not path.startswith(f"{VENV}/")


def _is_test(step: str) -> bool:
    return STEPS[step].is_test


def _is_setup(step: str) -> bool:
    return step not in STEPS or STEPS[step].cached


def _by_step(events: Mapping[str, Sequence[T]]) -> Iterator[tuple[str, Sequence[T]]]:
    return ((step, events[step]) for step in STEPS if step in events and not _is_setup(step))


def _include_directories(command: Command) -> Iterable[str]:
    words = iter(command.arguments)
    for word in words:
        if found := _SEARCHES.fullmatch(word):
            yield posixpath.normpath(posixpath.join(command.directory, found[1] or next(words, "")))
