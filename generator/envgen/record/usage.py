"""What the tests made of the things that were built, by the build record. Pure."""

import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from envgen.record.model import BuildRecord, Command, Output
from envgen.steps import STEPS

TEST_STEPS = tuple(step.name for step in STEPS.values() if step.is_test)
_STEP_SHELL = "/bin/./bash"  # as step.sh spells it, to tell it from a test's own shell
_HOST_MACHINES = {"linux/amd64": 62, "linux/arm64": 183}  # ELF's numbers
_DEVICE_MACHINES = (190, 224, 247)  # CUDA, AMDGPU and BPF, which no process loads as its code


@dataclass(frozen=True, kw_only=True)
class Usage:
    exercised: bool = False  # a test started or loaded something that a step had linked
    compiled: bool = False  # a test step compiled or linked
    # If none was exercised, the paths of what the build step linked, and of what the tests did.
    unused: tuple[str, ...] = ()
    unused_tests: tuple[str, ...] = ()
    for_target: bool = False  # only the target's programs count, in a cross build
    idle_runner: str = ""  # the test runner that was started, if nothing else was


def usage_of(record: BuildRecord, runners: Collection[str], cross_from: str = "") -> Usage:
    """Compare what was linked with what the tests loaded.

    `runners` are the names of test runners, and `cross_from` is the platform of a cross build.
    """
    commands = [each for each in record.commands if not each.failed and not each.probe]
    links = [(each.step, output) for each in commands for output in linked_by(each)]
    host = _HOST_MACHINES.get(cross_from)
    machines = {output.machine for each in commands for output in each.outputs}
    for_target = host is not None and bool(machines - {0, host, *_DEVICE_MACHINES})
    counting = [(step, each) for step, each in links if not for_target or each.machine != host]
    compiled = any(each.step in TEST_STEPS for each in commands)
    by_tests = fingerprints_loaded(record, TEST_STEPS)
    if any(output.fingerprint in by_tests for _, output in counting):
        return Usage(exercised=True, compiled=compiled)

    # What the build itself ran is a tool, such as a generator, whose output the tests may use.
    tools = fingerprints_loaded(record, ["build"])
    unused = [
        (step, each.path) for step, each in counting or links if each.fingerprint not in tools
    ]
    return Usage(
        compiled=compiled,
        unused=tuple(dict.fromkeys(path for step, path in unused if step == "build")),
        unused_tests=tuple(dict.fromkeys(path for step, path in unused if step in TEST_STEPS)),
        for_target=for_target,
        idle_runner=_idle_runner(record, runners),
    )


def linked_by(command: Command) -> list[Output]:
    """List the programs and libraries that a command made, unless it only tried the compiler out.

    A makefile does that with a source that it pipes in, or writes to the temporary directory.
    """
    throwaway = [each == "-" or each.startswith("/tmp/") for each in command.sources]
    if command.failed or command.probe or (throwaway and all(throwaway)):
        return []
    linked = [each for each in command.outputs if each.kind in ("program", "library")]
    return [each for each in linked if each.machine not in _DEVICE_MACHINES]


def fingerprints_loaded(record: BuildRecord, steps: Iterable[str]) -> set[str]:
    return {load.fingerprint for step in steps for load in record.loaded.get(step, ())} - {""}


def not_compiled(record: BuildRecord, files: Collection[str], tree: Collection[str]) -> set[str]:
    """Find those of some source files that no compiler read, in place or as a copy."""
    paths: set[str] = set()
    for command in record.commands if files else ():
        paths.update(command.sources, command.inputs)
    read = {record.in_source(path) or path for path in paths}
    copies = {posixpath.basename(path) for path in read if path not in tree}
    return {name for name in files if name not in read and posixpath.basename(name) not in copies}


def _idle_runner(record: BuildRecord, runners: Collection[str]) -> str:
    starts = [start for step in TEST_STEPS for start in record.started.get(step, ())]
    names = {posixpath.basename(each.named) for each in starts if each.named != _STEP_SHELL}
    names.discard("rm")  # with which step.sh ends the step's record
    # A static program tells of no start, and is only loaded.
    loaded = {load.path for step in TEST_STEPS for load in record.loaded.get(step, ())}
    others = loaded - {start.program for start in starts}
    if not names.issubset(runners) or any(".so" not in posixpath.basename(p) for p in others):
        return ""
    return min(names, default="")
