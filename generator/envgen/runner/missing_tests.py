"""Explaining tests that a project has and that did not run, and finding ways to run them."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath

from envgen.buildsystems import SYSTEMS, BuildSystem
from envgen.buildsystems.base import BuiltTree, Lead
from envgen.buildsystems.cmake import targets_of
from envgen.buildsystems.python import is_package
from envgen.diagnosis import System, lookups
from envgen.diagnosis.logs import windows
from envgen.diagnosis.needs import provider
from envgen.diagnosis.probes import failed_search
from envgen.model import Case, Finding
from envgen.runner.guessed_commands import RUNNER_SCRIPT, TEST_SCRIPT, programs, scripts
from envgen.source.snapshot import SourceVersion
from envgen.util.text import listing

NO_TESTS = "no-test-ran"
UNCOLLECTED = "tests-not-collected"

_DECLARES_TESTS = re.compile(r"(?im)^[ \t]*(add_test|enable_testing|test|cc_test) *\(|^TESTS\b")
_NOT_FOUND = re.compile(
    r"(?m)^.{0,80}(Could NOT find \w|(?i:dependency|program) .{1,80} found: NO"
    r"|(?i:could not get|unable to download) |Subproject .{1,80} is buildable: NO"
    r"|(No package|Package) '.{1,80} found|(?<=^checking for )\S+( [<>=]+ \S+)?\.\.\. no$).{0,200}"
)
_FRAMEWORK = re.compile(r"(?i).*(test|mock|unit|catch|criterion|python).*|(lib)?check|boost.*")
_MOST_LOOKUPS = 12


class MissingTests:
    """What a run that failed in no step says of tests that it left out."""

    def __init__(
        self,
        tree: BuiltTree,
        build_system: BuildSystem | None,
        source: SourceVersion,
        system: System,
        log: Path,
    ) -> None:
        self._tree, self._build_system, self._source = tree, build_system, source
        self._system, self._log = system, log

    def none_ran(self, why: Finding | None) -> list[Finding]:
        """Say why no test ran, unless the project shows no sign of having any.

        `why` is what the runner itself told. Each finding's remedy is a way to try.
        """
        signs = self._source.signs_of_tests() or self._declarations()
        if not signs:
            return [why] if why else []
        searches = self._failed_searches()
        leads = []
        if self._build_system and self._tree.project.test is None:
            leads = list(self._all_leads(self._build_system, searches))
        runner = f"The {self._build_system.name} build" if self._build_system else "envgen"
        cause = f"No test ran. {runner} found none, though there are tests in {listing(signs, 3)}."
        shown = [line for line in searches if not line.startswith("checking")][:6]
        fixes = _in_words(leads)
        if why and why.fix:
            fixes.append(why.fix)
        if shown:
            fixes.append("The tests may need what the build did not find or could not download.")
        summary = Finding(
            id=NO_TESTS,
            cause=why.cause if why else cause,
            evidence=why.evidence if why else "\n".join(shown),
            fix=" ".join(fixes) or "Name the command that runs them in `project.test`.",
        )
        return [summary, *leads]

    def uncollected(self, unread: Collection[str], cases: Sequence[Case]) -> list[Finding]:
        """Warn of test files that no step opened, or that gave pytest no case."""
        system, detected = self._build_system, self._tree.project.test is None
        by_pytest = detected and system is not None and system.name == "python"
        left_out = _left_out(self._source, unread, cases if by_pytest else ())
        if not left_out:
            return []
        leads = []
        if system and detected:
            switches = [
                each for each in system.leads(self._tree) if each.id == "tests-switched-off"
            ]
            leads = list(map(_finding, [*switches, *self._pytest_files(left_out)]))
            leads += self._not_installed(system, self._failed_searches(), frameworks=True)
        fix = "If they should run, add them to the build, or to a command in `project.test`."
        summary = Finding(
            id=UNCOLLECTED,
            cause=f"The test runner did not collect the tests in {listing(left_out, 5)}.",
            evidence="",
            fix=" ".join([*_in_words(leads), fix]),
        )
        return [summary, *leads]

    def not_started(self, cases: Sequence[Case]) -> list[Finding]:
        """Explain the tests whose program CTest did not find."""
        messages = "\n".join(case.message for case in cases if case.status == "failed")
        absent = re.findall(r"Unable to find executable: (\S+)", messages)
        names = list(dict.fromkeys(PurePosixPath(path).name for path in absent))
        known = targets_of(self._tree) if names else set()
        if unbuilt := [name for name in names if name in known]:
            lead = Lead(
                id="tests-not-built",
                cause=f"The default build leaves out {listing(unbuilt, 3)}, which CTest runs.",
                remedy={"project": {"build_targets": ["all", *unbuilt]}},
            )
            return [_finding(lead)]
        findings = []
        for name in names[:_MOST_LOOKUPS]:
            cause = f"The program {name} is not installed, or not on PATH."
            missed = Finding(id="missing-program", cause=cause, evidence="", fix="")
            findings.append(lookups.missing_thing(missed, "program", name, self._system))
        return [each for each in findings if each.remedy]

    def _declarations(self) -> list[str]:
        system = self._build_system
        names = (*system.files, "Makefile.am") if system else ()
        present = [name for name in names if name in self._source.tree]
        return [name for name in present if _DECLARES_TESTS.search(self._tree.read(name))]

    def _all_leads(self, system: BuildSystem, searches: list[str]) -> Iterator[Finding]:
        tree, source = self._tree, self._source
        own = list(system.leads(tree))
        yield from (_finding(lead) for lead in own if lead.id == "tests-switched-off")
        yield from self._not_installed(system, searches, frameworks=True)
        yield from (_finding(lead) for lead in own if lead.id != "tests-switched-off")
        yield from map(_finding, self._pytest_files(self._source.test_files))
        yield from map(_finding, self._other_systems(system))
        yield from map(_finding, scripts(tree, source, RUNNER_SCRIPT))
        yield from map(_finding, programs(tree, source))
        yield from self._not_installed(system, searches, frameworks=False)
        yield from map(_finding, scripts(tree, source, TEST_SCRIPT))

    def _failed_searches(self) -> list[str]:
        lines: dict[str, None] = {}
        for window in windows(self._log):
            for found in _NOT_FOUND.finditer(window.text, window.start, window.end):
                lines[found[0].strip()] = None
        return list(lines)

    def _not_installed(
        self, system: BuildSystem, searches: list[str], *, frameworks: bool
    ) -> Iterator[Finding]:
        """Name the test frameworks that the build did without, or else the other packages."""
        sought = dict.fromkeys(system.not_found(self._tree), "cmake")
        sought |= {name: kind for kind, name in filter(None, map(failed_search, searches))}
        chosen = [name for name in sought if bool(_FRAMEWORK.fullmatch(name)) == frameworks]
        remedies = []
        for name in chosen[:_MOST_LOOKUPS]:
            kind = sought[name]
            hint = provider("library", name) or provider("program", name)
            if (hint and hint.large) or not (hint or frameworks or kind == "pkg-config"):
                continue
            cause = f"The build went on without {name}, which the tests may need."
            missed = Finding(id="tests-need-package", cause=cause, evidence="", fix="")
            found = lookups.missing_thing(missed, kind, name, self._system)
            if found.remedy and found.remedy not in remedies:
                remedies.append(found.remedy)
                yield found

    def _other_systems(self, system: BuildSystem) -> Iterator[Lead]:
        source = self._tree.project.source
        for other in SYSTEMS.values():
            present = [name for name in other.files if name in self._source.tree]
            if present and other is not system and (other.name != "python" or is_package(source)):
                yield Lead(
                    id="tests-in-other-system",
                    cause=f"{present[0]} was passed over, and may hold the tests.",
                    remedy={"project": {"system": other.name}},
                )

    def _pytest_files(self, left_out: Sequence[str]) -> Iterator[Lead]:
        names = sorted({PurePosixPath(name).name for name in left_out if name.endswith(".py")})
        unusual = [name for name in names if not re.fullmatch(r"test_.*|.*_test\.py|__.*", name)]
        if unusual and self._build_system and self._build_system.name == "python":
            patterns = " ".join(["python_files=test_*.py", "*_test.py", *unusual])
            yield Lead(
                id="tests-named-otherwise",
                cause=f"pytest passes over files that are named like {unusual[0]}.",
                remedy={"env": {"PYTEST_ADDOPTS": shlex.join(["-o", patterns])}},
            )


def _in_words(leads: Sequence[Finding]) -> list[str]:
    fixes: dict[str, str] = {}
    for lead in leads:
        fixes.setdefault(lead.cause, lead.fix)
    return [f"{cause} {fix}" for cause, fix in fixes.items()][:3]


def _left_out(
    source: SourceVersion, unread: Collection[str], pytest_cases: Sequence[Case]
) -> list[str]:
    modules = {part for case in pytest_cases for part in case.name.partition("[")[0].split(".")}
    left_out = []
    for name in source.test_files:
        path = PurePosixPath(name)
        if pytest_cases and path.suffix == ".py":
            collected = path.stem in modules
        else:
            collected = name not in unread
        if not collected:
            left_out.append(name)
    return left_out


def _finding(lead: Lead) -> Finding:
    section, settings = next(iter(lead.remedy.items()))
    ((key, value),) = settings.items()
    if key in ("options", "build_targets"):
        fix = f"Add {', '.join(value)} to `project.{key}`."
    else:
        fix = f"Try `{section}.{key}: {'; '.join(value) if isinstance(value, list) else value}`."
    return Finding(id=lead.id, cause=lead.cause, evidence="", fix=fix, remedy=lead.remedy)
