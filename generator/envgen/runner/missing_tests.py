"""Explains tests that a project has and that did not run, and finds ways to run them."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from string import digits

from envgen import buildsystems
from envgen.buildsystems import BuildSystem, guessed_commands, names
from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.diagnosis import System, lookups
from envgen.diagnosis.logs import windows
from envgen.diagnosis.needs import provider
from envgen.diagnosis.probes import failed_search
from envgen.model import Case, Finding
from envgen.record.model import BuildRecord
from envgen.record.usage import not_compiled
from envgen.runner import test_signs
from envgen.runner.test_programs import linked_by_test_step, linked_tests
from envgen.source.snapshot import SourceVersion
from envgen.tests_left_out import describe
from envgen.util.text import listing

_NOT_FOUND = re.compile(
    r"(?m)^.{0,80}(Could NOT find \w|(?i:dependency|program) .{1,80} found: NO"
    r"|(?i:could not get|unable to download) |Subproject .{1,80} is buildable: NO"
    r"|(No package|Package) '.{1,80} found|(?<=^checking for )\S+( [<>=]+ \S+)?\.\.\. no$).{0,200}"
)
_MOST_LOOKUPS = 12
_MOST_FILES = 40


class MissingTests:
    """Finds what a run left out, from the tree that it built and from its log."""

    def __init__(
        self,
        tree: BuiltTree,
        build_system: BuildSystem | None,
        source: SourceVersion,
        record: BuildRecord,
        system: System,
        log: Path,
    ) -> None:
        self._tree, self._build_system, self._source = tree, build_system, source
        self._record, self._system, self._log = record, system, log
        # The build system whose own command ran the tests.
        self._test_runner = build_system if tree.project.uses_default("test") else None

    def none_ran(self, why: Finding | None, cases: Sequence[Case]) -> list[Finding]:
        """Say why no test ran, unless the project shows no sign of having any.

        `why` is what the runner itself told. Each finding's remedy is a way to try.
        """
        signs = test_signs.signs_of_tests(self._record, self._source, self._tree.project.source)
        if not signs and self._build_system:
            signs = self._build_system.files_that_declare_tests(self._tree)
        if not signs and not (why and why.kind == "no-tests"):
            return [why] if why else []
        searches = self._failed_searches()
        ways = list(self._all_ways(self._test_runner, searches)) if self._test_runner else []
        if cases:  # which another command or another build system would drop
            ways = [way for way in ways if not _replaces_runner(way)]
        runner = f"The {self._build_system.name} build" if self._build_system else "envgen"
        cause = f"No test ran. {runner} found none, though there are tests in {listing(signs, 3)}."
        shown = [line for line in searches if not line.startswith("checking")][:6]
        fixes = _in_words(ways)
        if why and why.fix:
            fixes.append(why.fix)
        if shown:
            fixes.append("The tests may need what the build did not find or could not download.")
        if not fixes:
            fixes.append("Name the command that runs them in `project.test`.")
        summary = Finding(
            id="no-test-ran",
            kind="no-tests",
            cause=why.cause if why else cause,
            evidence=why.evidence if why else "\n".join(shown),
            fix=" ".join([*fixes, "To only build, set `project.test: none`."]),
        )
        return [summary, *ways]

    def files_left_out(self, unread: Collection[str], cases: Sequence[Case]) -> tuple[str, ...]:
        """List the test files that were not compiled or read, or gave the runner no case."""
        runner, files = self._test_runner, self._source.test_files
        has_cases = runner.files_with_cases(files, cases) if runner else {}
        unused = {*unread, *self.sources_left_out()}
        return tuple(name for name in files if not has_cases.get(name, name not in unused))

    def sources_left_out(self) -> list[str]:
        """List the test files that are for a compiler, and that none read."""
        sources = set(self._source.test_files).difference(self._source.test_scripts)
        return sorted(not_compiled(self._record, sources, self._source.tree))

    def uncollected(self, left_out: Sequence[str]) -> list[Finding]:
        """Warn of test files that were left out. Any findings after the first are ways to try."""
        if not left_out:
            return []
        ways = []
        if runner := self._test_runner:
            switches = [each for each in runner.ways_to_tests(self._tree) if each.is_test_switch]
            collecting = runner.ways_to_collect(self._tree, left_out)
            ways = list(map(Suggestion.finding, [*switches, *collecting]))
            searches = self._failed_searches()
            ways += self._not_installed(runner, searches, frameworks=True)
            beside = self._text_around(left_out, runner)
            ways += self._not_installed(runner, searches, frameworks=False, named_in=beside)
        fix = "If they should run, add them to the build, or to a command in `project.test`."
        summary = Finding(
            id="tests-not-collected",
            kind="tests-left-out",
            cause=describe(left_out),
            evidence="",
            fix=" ".join([*_in_words(ways), fix]),
        )
        return [summary, *ways]

    def not_started(self, cases: Sequence[Case]) -> list[Finding]:
        """Explain the tests whose program was not found. `project.test` may run any runner."""
        findings = []
        for runner in buildsystems.SYSTEMS.values():
            programs = runner.absent_programs(cases)
            if programs and (suggestion := runner.way_to_build(self._tree, programs)):
                return [suggestion.finding()]
            for name in programs[:_MOST_LOOKUPS]:
                cause = f"The program {name} is not installed, or not on PATH."
                missed = Finding(
                    id="missing-program", kind="missing-program", cause=cause, evidence="", fix=""
                )
                findings.append(lookups.missing_thing(missed, "program", name, self._system))
        return [each for each in findings if each.remedy]

    def _all_ways(self, runner: BuildSystem, searches: list[str]) -> Iterator[Finding]:
        """List all that may make tests run, the likeliest first."""
        tree, code = self._tree, self._source.own_code
        own = list(runner.ways_to_tests(tree))
        yield from (each.finding() for each in own if each.is_test_switch)
        yield from self._not_installed(runner, searches, frameworks=True)
        yield from map(Suggestion.finding, self._with_their_programs(own))
        collecting = runner.ways_to_collect(tree, self._source.test_files)
        yield from map(Suggestion.finding, collecting)
        yield from map(Suggestion.finding, self._other_systems(runner))
        yield from map(
            Suggestion.finding, guessed_commands.scripts(tree, code, names.is_runner_script)
        )
        programs, signs = linked_tests(self._record, self._source), self._source.signs_of_tests()
        yield from map(Suggestion.finding, guessed_commands.programs(tree, programs, signs))
        yield from self._not_installed(runner, searches, frameworks=False)
        yield from map(
            Suggestion.finding, guessed_commands.scripts(tree, code, names.is_test_script)
        )
        plain = test_signs.plain_python_tests(self._source, tree.project.source)
        yield from map(Suggestion.finding, guessed_commands.python_scripts(tree, plain))

    def _with_their_programs(self, ways: Sequence[Suggestion]) -> Iterator[Suggestion]:
        """Where a target for tests only links them, have the build make it, and then run those."""
        linked, signs = linked_by_test_step(self._record), self._source.signs_of_tests()
        for way in ways:
            settings = way.remedy.get("project", {})
            if "build" in settings and linked:
                for run in guessed_commands.programs(self._tree, linked, signs):
                    yield replace(run, remedy={"project": {**settings, **run.remedy["project"]}})
            elif not way.is_test_switch:
                yield way

    def _text_around(self, tests: Sequence[str], runner: BuildSystem) -> str:
        """Give the text of some test files, and of the build files in their own directories."""
        directories = {posixpath.dirname(name) for name in tests} - {self._tree.project.directory}
        beside = [f"{each}/{name}" for each in sorted(directories) for name in runner.files]
        present = [name for name in (*beside, *tests) if name in self._tree.sources]
        source = self._tree.project.source
        return "\n".join(text_of(source / name, source) for name in present[:_MOST_FILES]).lower()

    def _failed_searches(self) -> list[str]:
        lines: dict[str, None] = {}
        for window in windows(self._log):
            for found in _NOT_FOUND.finditer(window.text, window.start, window.end):
                lines[found[0].strip()] = None
        return list(lines)

    def _not_installed(
        self,
        system: BuildSystem,
        searches: list[str],
        *,
        frameworks: bool,
        named_in: str | None = None,
    ) -> Iterator[Finding]:
        """Name the test frameworks that the build did without, or else the other packages."""
        sought = dict(system.not_found(self._tree))
        sought |= {name: kind for kind, name in filter(None, map(failed_search, searches))}
        chosen = [name for name in sought if names.may_serve_tests(name) == frameworks]
        if named_in is not None:
            chosen = [name for name in chosen if name.lower().rstrip(digits) in named_in]
        remedies = []
        for name in chosen[:_MOST_LOOKUPS]:
            kind = sought[name]
            hint = provider("library", name) or provider("program", name)
            if (hint and hint.large) or not (hint or frameworks or kind == "pkg-config"):
                continue
            cause = f"The build went on without {name}, which the tests may need."
            missed = Finding(
                id="tests-need-package", kind="test-package", cause=cause, evidence="", fix=""
            )
            found = lookups.missing_thing(missed, kind, name, self._system)
            if found.remedy and found.remedy not in remedies:
                remedies.append(found.remedy)
                yield found

    def _other_systems(self, system: BuildSystem) -> Iterator[Suggestion]:
        for other in buildsystems.present_in(self._tree.project.top):
            copied = [
                name for name in map(self._tree.path, other.files) if name in self._source.tree
            ]
            if copied and other is not system:
                yield Suggestion(
                    id="tests-in-other-system",
                    cause=f"{copied[0]} was passed over, and may hold the tests.",
                    remedy={"project": {"system": other.name}},
                )


def _replaces_runner(way: Finding) -> bool:
    return not {"test", "system"}.isdisjoint((way.remedy or {}).get("project", ()))


def _in_words(ways: Sequence[Finding]) -> list[str]:
    fixes: dict[str, str] = {}
    for way in ways:
        fixes.setdefault(way.cause, way.fix)
    return [f"{cause} {fix}" for cause, fix in fixes.items()][:3]
