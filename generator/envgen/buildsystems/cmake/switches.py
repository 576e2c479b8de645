"""Finds the options that make CMake declare more, by configuring with each in turn.

Names only set the order, since there may be more options than time.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from envgen.buildsystems import names
from envgen.buildsystems.cmake import searches
from envgen.buildsystems.cmake.trace import Trace, trace
from envgen.buildsystems.suggestions import BuiltTree

Settings = Mapping[str, str]
Gain = Callable[[Trace], bool]

_SECONDS = 30  # after which only the likeliest options are still tried
_MOST_LIKELY = 8
_MOST_WAYS = 4
_VARIABLE = re.compile(r"[A-Za-z]\w*")


def as_options(settings: Settings) -> list[str]:
    return [f"-D{name}={value}" for name, value in settings.items()]


class Experiments:
    def __init__(self, tree: BuiltTree, build_dir: str) -> None:
        self._tree, self._build_dir = tree, build_dir
        self._deadline = time.monotonic() + _SECONDS

    @cached_property
    def usual(self) -> Trace:
        """The run with the options as they are."""
        return self.run_with({})

    def plain_tests(self) -> Settings:
        """Give the project's ordinary switches for tests, with any option that they depend on."""
        switches = self._test_switches(self.usual)
        runs = {name: self.run_with({name: value}) for name, value in switches.items()}
        working = {name: switches[name] for name, run in runs.items() if self._adds_tests(run)}
        if working or not switches:
            return working
        if len(switches) > 1 and self._adds_tests(self.run_with(switches)):
            return switches
        # The tests may be declared only after something that they need, and that is lacking.
        stopping = [name for name, run in runs.items() if run.has_stopped]
        if stopping and not self.usual.has_stopped:
            return {stopping[0]: switches[stopping[0]]}
        if self._tree.has_run_tests:
            return {}
        lacking = set(searches.missing(self.usual))
        for name, run in runs.items():
            if set(searches.missing(run)) - lacking:
                return {name: switches[name]}
        for gate in self.in_time(self.other_options()):
            if self._adds_tests(self.run_with({**gate, **switches})):
                return {**gate, **switches}
        return {}

    def other_tests(self) -> Iterator[Settings]:
        """List the other options under which it declares tests, or a switch for them."""
        usual, found = self.usual, 0
        switches = self._test_switches(usual)
        likely = [
            {name: "ON"}
            for name, description in self._variables(usual).items()
            if not usual.is_on(name) and name not in switches
            if names.offers_tests(name, description, usual.project) or "DEVELOPER" in name
        ][:_MOST_LIKELY]
        others = [each for each in self.other_options() if each not in likely]
        for settings in self.in_time(others, first=likely):
            changed = self.run_with(settings)
            inner = {k: v for k, v in self._test_switches(changed).items() if k not in switches}
            if inner and not self._adds_tests(changed):
                settings = {**settings, **inner}
                changed = self.run_with(settings)
            if self._adds_tests(changed):
                yield settings
                found += 1
            if found >= _MOST_WAYS:
                return

    def cuda(self) -> Iterator[Settings]:
        """List the settings under which it names more CUDA sources, or asks for CUDA."""
        usual, before = self.usual, cuda_signs(self.usual)
        likely: list[Settings] = []
        for name in self._variables(usual):
            wanted = names.switches_cuda(name, usual.project)
            if wanted is not None and wanted != usual.is_on(name):
                likely.append({name: _switch(wanted)})
        for name, value in dict.fromkeys(usual.choices()):
            if names.switches_cuda(value) and usual.cache[name] != value:
                likely.append({name: value})
        # An undeclared variable may only be one that the project derives from a declared one.
        likely.sort(key=lambda each: [(name not in usual.cache, len(name)) for name in each])
        likely = likely[:_MOST_LIKELY]
        if len(likely) > 1:
            likely.append({name: value for each in likely for name, value in each.items()})
        found = 0
        others = self.other_options()
        others.sort(key=lambda each: "cuda" not in usual.options[next(iter(each))].lower())
        for settings in self.in_time(others, first=likely):
            if cuda_signs(self.run_with(settings)) - before:
                yield settings
                found += 1
            if found >= _MOST_WAYS or (found and settings not in likely[:-1]):
                return
        if not found:
            yield from islice(self.cuda_as_value(usual.left_to_the_user()), 1)

    def cuda_as_value(self, variables: Sequence[str]) -> Iterator[Settings]:
        """List the variables that choose a backend by its name, each with its value for CUDA."""
        sources = self._tree.sources
        if not any(each.endswith(names.CUDA_SUFFIXES) or "/cuda/" in each for each in sources):
            return
        for name in variables[:_MOST_WAYS]:
            for value in ("cuda", "CUDA"):
                if cuda_signs(self.run_with({name: value})) - cuda_signs(self.usual):
                    yield {name: value}

    def run_with(self, settings: Settings) -> Trace:
        return trace(self._tree, self._build_dir, as_options(settings))

    def in_time(
        self, others: Sequence[Settings], first: Sequence[Settings] = ()
    ) -> Iterator[Settings]:
        yield from first
        for settings in others:
            if time.monotonic() > self._deadline:
                return
            yield settings

    def _adds_tests(self, changed: Trace) -> bool:
        if changed.tests - self.usual.tests:
            return True
        new = changed.files - self.usual.files
        return any(names.is_in_test_directory(name) or names.is_test_file(name) for name in new)

    def _variables(self, run: Trace) -> dict[str, str]:
        """Describe the project's options, and the variables that it tests and never declares."""
        tested = (word for words in run.conditions() for word in words)
        undeclared = [
            word for word in tested if word not in run.cache and _VARIABLE.fullmatch(word)
        ]
        variables = dict.fromkeys(undeclared, "") | run.options
        if "BUILD_TESTING" in run.cache:  # CTest's own
            variables.setdefault("BUILD_TESTING", "")
        return {k: v for k, v in variables.items() if not k.upper().endswith("_FOUND")}

    def _test_switches(self, run: Trace) -> Settings:
        switches = {}
        for name in self._variables(run):
            wanted = names.switches_tests(name, run.project)
            if wanted is not None and wanted != run.is_on(name):
                switches[name] = _switch(wanted)
        return dict(list(switches.items())[:_MOST_LIKELY])

    def other_options(self) -> list[Settings]:
        """List the options that are off, but for those of tests, documents and rare builds."""
        usual, found = self.usual, list[Settings]()
        for name in usual.options:
            is_special = names.is_unusual(name, usual.project) or names.builds_docs(name)
            if not (usual.is_on(name) or is_special or names.switches_tests(name) is not None):
                found.append({name: "ON"})
        return found


def _switch(on: bool) -> str:
    return "ON" if on else "OFF"


def cuda_signs(run: Trace) -> set[str]:
    signs = {name for name in run.files if name.endswith(names.CUDA_SUFFIXES)}
    for call in run.own:
        if call.command in ("enable_language", "project") and "CUDA" in call.arguments:
            signs.add("the language")
    return signs
