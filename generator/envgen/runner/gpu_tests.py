"""Tells which tests failed for want of a GPU, from their requests to the driver.

A test may only count the devices, do without one, and then fail for a fault of its own. So it must
have tried to use a device, or else say that it found none.
"""

import re
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from envgen.buildsystems import BuildSystem
from envgen.buildsystems.base import Subset
from envgen.buildsystems.suggestions import BuiltTree
from envgen.diagnosis import speaks_of_missing_gpu
from envgen.formats import googletest
from envgen.layout import STATE
from envgen.model import Case, Finding
from envgen.util.text import counted, listing

SET_ASIDE = "It needs a GPU, and runs only with --gpus."

_ONLY_LOOKS = re.compile(r"GetDeviceCount|DeviceGetCount|GetVersion|cuda(Get|PeekAt)LastError")
_USES = re.compile(r"_*cu(da|blas|dnn|fft|rand|solver|sparse)?[A-Z]\w+")
_RAISED = re.compile(r"(?m)^E +\S.*|^\S+:\d+: \w+$")  # in pytest's traceback
_HINTS_AT_GPU = re.compile(r"(?im)^E .*(cuda|cublas|cudnn|gpu|device|driver)")
_MOST_TRIALS = 20
_MOST_FILES = 300  # whose functions are looked up
_MOST_NAMES = 20  # that are listed one by one, where a pattern would do
_CASES_AT_ONCE = 40
_SECONDS_FOR_CASES = 300
_NO_TEST = "-"  # a name that leaves nothing out
_REPORT = f"{STATE}/cases.json"


@dataclass
class Ask:
    """One request to the driver. sandbox/watcher/driver.c has the format."""

    succeeded: bool = False  # its process then exited with 0
    program: str = ""
    directory: str = ""
    processes: list[str] = field(default_factory=list)  # its own command, and its parents'
    functions: list[str] = field(default_factory=list)  # its callers, as far as they are exported
    others: dict[str, list[str]] = field(default_factory=dict)  # their offsets, by file


def parse_asks(text: str) -> list[Ask]:
    asks: list[Ask] = []
    by_pid: dict[str, list[Ask]] = {}
    for line in text.split("\n"):
        kind, _, rest = line.partition(" ")
        if kind == "ask":
            asks.append(Ask())
            by_pid.setdefault(rest, []).append(asks[-1])
        elif kind == "succeeded":
            for ask in by_pid.pop(rest, ()):
                ask.succeeded = True
        elif kind == "program" and asks:
            asks[-1].program = rest
        elif kind == "directory" and asks:
            asks[-1].directory = rest
        elif kind == "process" and asks:
            asks[-1].processes.append(rest)
        elif kind == "frame" and asks and (frame := re.fullmatch(r"([0-9a-f]+) (\S+) (/.+)", rest)):
            offset, function, file = frame.groups()
            if function != "?":
                asks[-1].functions.append(function)
            elif not file.startswith(("/usr/lib/", "/lib/", "/opt/", "/envgen/")):
                asks[-1].others.setdefault(file, []).append(offset)
    return asks


def matches_any(patterns: Sequence[str], name: str) -> bool:
    """Tell whether entries of `project.needs_gpu` name a test."""
    return any(re.fullmatch(".*".join(map(re.escape, p.split("*"))), name) for p in patterns)


class GpuTests:
    """Looks into the test step of an environment that has CUDA and no GPU."""

    def __init__(self, tree: BuiltTree, system: BuildSystem | None) -> None:
        self._tree, self._system = tree, system
        self._asks = parse_asks(tree.run(f"head -c 8M {STATE}/record/test/driver"))
        self._functions_at = cache(self._look_up)

    def finding(self, cases: Sequence[Case], output: str, *, tries: bool) -> Finding | None:
        """Name the tests, with the settings that set them aside. `tries` may run more commands."""
        project, system = self._tree.project, self._system
        if not self._asks:
            return None
        if tries and (of_parts := self._of_googletest_cases()):
            return of_parts
        if own := project.commands_of("test"):
            return self._of_commands(own, output, tries=tries)
        if system is None:
            return None
        usual = system.commands(project, Subset())["test"]
        if usual != system.commands(project, Subset(left_out=(_NO_TEST,)))["test"]:
            return self._of_cases(system, cases, tries=tries)
        # This runner leaves no test out, so all of it goes, unless that would hide another test.
        others = [
            c for c in cases if c.status != "skipped" and not speaks_of_missing_gpu(c.message)
        ]
        return None if others else self._of_commands(usual, output, tries=tries)

    def unnoticed(self) -> Finding | None:
        """Name the project's own commands that try to use a device, and exit with 0 without one."""
        commands = self._tree.project.commands_of("test") or ()
        if not commands or not any(map(self._tried_device, self._asks)):
            return None
        moved = []
        for command in commands:
            report = self._tree.run(shlex.join(["/envgen/try-command", f"{command}\nexit 1"]))
            if any(map(self._tried_device, parse_asks(report.partition("\0")[2]))):
                moved.append(command)
        return self._to_move(commands, moved) if moved else None

    def _of_cases(
        self, system: BuildSystem, cases: Sequence[Case], *, tries: bool
    ) -> Finding | None:
        commands = system.test_commands(self._tree)
        if tries and not commands and not cases:
            return _to_list(self._fatal_without_gpu(system), everyone=None)
        named = {case.name: _name_among(commands, case.name) for case in cases}
        failed = [case for case in cases if case.status == "failed"]
        if commands:
            needy = [
                case for case in failed if self._explains(case, commands.get(named[case.name]))
            ]
        else:
            needy = self._in_one_process(system, failed, tries=tries)
        return _to_list([named[case.name] for case in needy], set(named.values()))

    def _in_one_process(
        self, system: BuildSystem, failed: Sequence[Case], *, tries: bool
    ) -> list[Case]:
        """Go by the messages, since a process asks only once. If they only hint, try a test alone.

        It stands for all that raised the same exception at the same line.
        """
        needy, tried = [], dict[str, bool]()
        for case in failed:
            raised = "\n".join(_RAISED.findall(case.message))
            may_try = tries and len(tried) < _MOST_TRIALS and _HINTS_AT_GPU.search(raised)
            if speaks_of_missing_gpu(case.message):
                needy.append(case)
                continue
            if may_try and raised not in tried:
                (command,) = system.commands(self._tree.project, Subset(only=case.name))["test"]
                tried[raised] = self._fails_for_gpu(command)
            if tried.get(raised):
                needy.append(case)
        return needy

    def _fatal_without_gpu(self, system: BuildSystem) -> list[str]:
        """Find the tests that end the runner's process, by leaving each out and running again.

        Native code often exits when the driver refuses it, and then no report is written.
        """
        project, fatal = self._tree.project, list[str]()
        deadline = time.monotonic() + _SECONDS_FOR_CASES

        def command(subset: Subset) -> str:
            (test,) = system.commands(project, subset)["test"]
            return f"{system.uncaptured_output}; {test}"

        while time.monotonic() < deadline:
            rest = Subset(left_out=(*project.needs_gpu, *fatal, _NO_TEST))
            self._tree.run(shlex.join(["/envgen/try-command", command(rest)]))
            name = system.test_that_ended_process(self._tree)
            if not name or name in fatal or not self._fails_for_gpu(command(Subset(only=name))):
                break
            fatal.append(name)
        return fatal

    def _of_googletest_cases(self) -> Finding | None:
        """Find the cases that need a GPU in programs that also have some that do not."""
        printed = self._tree.run("/envgen/list-googletests").split("\0")
        listings = map(googletest.listed_cases, printed[1::2])
        cases_of = dict(zip(printed[::2], map(list, listings), strict=False))
        asks = {
            ask.program: ask
            for ask in self._asks
            if not ask.succeeded and "--gtest_filter" not in "".join(ask.processes[:1])
        }
        deadline = time.monotonic() + _SECONDS_FOR_CASES
        names, others = list[str](), set[str]()
        for program, listed in cases_of.items():
            cases = [name for name in listed if not matches_any(self._tree.project.needs_gpu, name)]
            needy = self._needy_cases(asks[program], cases, deadline) if program in asks else []
            others.update(set(cases) - set(needy))
            if len(needy) < len(cases):  # or else the whole program is set aside
                names += needy
        # The filter holds for every program, and two may be built from the same tests.
        return _to_list([name for name in names if name not in others], {*names, *others})

    def _needy_cases(self, ask: Ask, cases: Sequence[str], deadline: float) -> list[str]:
        """Run cases by themselves, since a process asks the driver only once.

        Of a test's parameters that fail with the very same message, one stands for all.
        """
        words = [ask.program, *"".join(ask.processes[:1]).split()[1:]]
        command = f"cd {shlex.quote(ask.directory)} && exec {shlex.join(words)}"
        report = self._tree.ask_json(
            f"rm -f {_REPORT}; (export GTEST_OUTPUT=json:{_REPORT}; {command}) &>/dev/null "
            f"</dev/null; cat {_REPORT}"
        )
        alike = googletest.failed_alike(report, cases)
        trial = shlex.join(["/envgen/try-command", command])
        needy = set()
        for start in range(0, len(alike), _CASES_AT_ONCE):
            batch = alike[start : start + _CASES_AT_ONCE]
            lines = [f"GTEST_FILTER='{group[0]}' {trial}; printf '\\1'" for group in batch]
            reports = self._tree.run("\n".join(lines)).split("\1")[:-1]
            if len(reports) != len(batch) or time.monotonic() > deadline:
                return []
            for group, printed in zip(batch, reports, strict=True):
                if self._failed_for_gpu(printed):
                    needy.update(group)
        return [name for name in cases if name in needy]

    def _explains(self, case: Case, words: Sequence[str] | None) -> bool:
        command = " ".join(words or ())
        asks = [ask for ask in self._asks if command and _is_below(ask, command)]
        return self._lacked_gpu(asks, case.message)

    def _of_commands(self, commands: Sequence[str], output: str, *, tries: bool) -> Finding | None:
        """Move the command that failed to `gpu_test`, with each later one that fails as it did."""
        started = [n for n, each in enumerate(commands) if f"$ {each}\n" in output]
        if not started and len(commands) > 1:  # its line is beyond the end that was kept
            return None
        failed = started[-1] if started else 0
        if tries:  # run alone, so that no request of an earlier command counts
            lacked_gpu = self._fails_for_gpu(commands[failed])
        else:
            lacked_gpu = speaks_of_missing_gpu(output.rpartition(f"$ {commands[failed]}\n")[2])
        if not lacked_gpu:
            return None
        later = filter(self._fails_for_gpu, commands[failed + 1 :] if tries else ())
        return self._to_move(commands, [commands[failed], *later])

    def _to_move(self, commands: Sequence[str], moved: Sequence[str]) -> Finding:
        first_lines = ["`" + each.partition("\n")[0][:200] + "`" for each in moved]
        earlier = self._tree.project.commands_of("gpu_test") or ()
        kept = [each for each in commands if each not in moved]
        return _finding(
            f"{listing(first_lines, 3)} asked for a GPU, and this run has none.",
            "move it to `project.gpu_test`",
            {"test": kept or "none", "gpu_test": [*earlier, *moved]},
        )

    def _fails_for_gpu(self, command: str) -> bool:
        return self._failed_for_gpu(self._tree.run(shlex.join(["/envgen/try-command", command])))

    def _failed_for_gpu(self, report: str) -> bool:
        output, _, asks = report.partition("\0")
        # It may run several programs, and one that did without a GPU explains no failure.
        return self._lacked_gpu([ask for ask in parse_asks(asks) if not ask.succeeded], output)

    def _lacked_gpu(self, asks: Sequence[Ask], output: str) -> bool:
        return bool(asks) and (speaks_of_missing_gpu(output) or any(map(self._uses_device, asks)))

    def _uses_device(self, ask: Ask) -> bool:
        return not ask.succeeded and self._tried_device(ask)

    def _tried_device(self, ask: Ask) -> bool:
        functions = list(ask.functions)
        for file, offsets in ask.others.items():  # a static runtime exports nothing
            functions += self._functions_at(file, tuple(offsets))
        return any(map(_USES.fullmatch, functions)) and not any(map(_ONLY_LOOKS.search, functions))

    def _look_up(self, file: str, offsets: tuple[str, ...]) -> list[str]:
        if self._functions_at.cache_info().currsize >= _MOST_FILES:
            return []
        printed = self._tree.run(shlex.join(["addr2line", "-f", "-e", file, *offsets]))
        return printed.split("\n")[::2]  # each function is followed by its source line


def _is_below(ask: Ask, command: str) -> bool:
    """A script's process has its interpreter before the command."""
    return any(f" {each}".endswith(f" {command}") for each in ask.processes)


def _name_among(commands: Mapping[str, Sequence[str]], reported: str) -> str:
    """Give a test's own name. A report may put its suite or its project before that."""
    for start in (0, *(found.end() for found in re.finditer(r" / |:", reported))):
        if reported[start:] in commands:
            return reported[start:]
    return reported


def _shortened(names: Mapping[str, None], everyone: set[str]) -> Iterator[str]:
    """Give the names, or where there are many, the shortest prefixes that take in no other test."""
    if len(names) <= _MOST_NAMES:
        yield from names
        return
    taken = {prefix for other in everyone - names.keys() for prefix in _prefixes(other)}
    groups: dict[str, list[str]] = {}
    for name in names:
        prefix = next((each for each in _prefixes(name) if each not in taken), name)
        groups.setdefault(prefix, []).append(name)
    for prefix, members in groups.items():
        yield f"{prefix}*" if len(members) > 1 else members[0]


def _prefixes(name: str) -> Iterator[str]:
    return (name[: found.end()] for found in re.finditer(r"[./[]|[A-Za-z_](?=\d)", name))


def _to_list(names: Sequence[str], everyone: set[str] | None) -> Finding | None:
    """`everyone` names all the tests, if they are known, so that patterns can stand for some."""
    if not names:
        return None
    entries = names if everyone is None else _shortened(dict.fromkeys(names), everyone)
    return _finding(
        f"{counted(len(names), 'test')} asked for a GPU, and this run has none: "
        f"{listing(names, 3)}.",
        "list them in `project.needs_gpu`",
        {"needs_gpu": list(entries)},
    )


def _finding(cause: str, way: str, settings: Mapping[str, object]) -> Finding:
    return Finding(
        id="tests-need-gpu",
        kind="gpu-tests",
        cause=cause,
        evidence="",
        fix=f"Run `envgen test --gpus` on a machine with one, or {way}, as `--fix` does.",
        remedy={"project": dict(settings)},
    )
