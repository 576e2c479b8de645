"""What to try next: the findings' remedies, and then guesses that a trial must bear out."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from envgen import buildsystems, catalog
from envgen.buildsystems import BuildSystem
from envgen.diagnosis.search import NOTE
from envgen.fetch.store import Store
from envgen.model import Environment, FindingKind, Rejected
from envgen.repair import cuda, dates, moves
from envgen.repair.changes import Change, Constraints, changes_of, combined
from envgen.repair.coverage import does_nothing
from envgen.repair.matrix_file import MatrixFile
from envgen.repair.outcomes import (
    Outcome,
    Phase,
    failed_after_its_steps,
    findings_of,
    has,
    has_failed,
    is_compile_error,
    lacks_tests,
    phase_of,
)
from envgen.repair.trials import State, Trials
from envgen.scaffold.layout import directories_below, project_apart
from envgen.util.patterns import version_key
from envgen.util.text import listing

Kind = Literal["suggestion", "layout", "system", "toolchain", "date", "cuda"]
_Proposal = tuple[Kind, FindingKind | None, Mapping[str, Any], str]  # lead, remedy and reason

# Their remedies are tried as guesses, and stay only if a trial shows that they did what was meant.
_TO_BEAR_OUT: tuple[FindingKind, ...] = ("cuda-switch", "gpu-tests", "sources-left-out")
_FOLLOWING_AXES = ("compiler", "base", "cmake")  # which may move for another axis's sake
_MOST_DIRECTORIES = 2
_ABSENT_FILE = re.compile(
    r"(?i)no such file|file not found|no rule to make|cannot (find|stat|open)"
)


@dataclass(frozen=True, kw_only=True)
class Guess:
    kind: Kind
    lead: FindingKind | None  # the kind of the finding that it comes from, if any
    changes: tuple[Change, ...]

    @property
    def users(self) -> frozenset[int]:
        return self.changes[0].users


class Guesses:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self.objections: dict[str, None] = {}  # to remedies that only the user may apply

    def remedies(self, state: State, indexes: Collection[int], *, gather: bool) -> list[Change]:
        """Give the remedy of each failure. `gather` adds those of all else that is missing."""
        changes = []
        for index in sorted(indexes):
            outcome = state.outcomes[index]
            findings = [each for each in findings_of(outcome) if each.kind not in _TO_BEAR_OUT]
            if not has_failed(outcome):
                continue
            usable = (self.changes(state, index, f.remedy, f.cause) for f in findings if f.remedy)
            found = list(filter(None, usable))
            changes += [change for each in (found if gather else found[:1]) for change in each]
        first_for_axis = {each.axis: each.value for each in reversed(changes)}
        return [
            each for each in changes if not each.axis or first_for_axis[each.axis] == each.value
        ]

    def guesses(self, state: State, indexes: Collection[int]) -> list[Guess]:
        """List them in order. Environments that call for the same one share it."""
        shared: dict[object, Guess] = {}
        for index in sorted(indexes):
            for kind, lead, remedy, reason in self._proposals(state, index):
                if changes := self.changes(state, index, remedy, reason):
                    key = tuple((each.keys, each.value) for each in changes)
                    earlier = shared[key].changes if key in shared else ()
                    shared[key] = Guess(
                        kind=kind, lead=lead, changes=combined((*earlier, *changes))
                    )
        packages = [each for each in shared.values() if each.lead == "test-package"]
        if len(packages) > 1:  # the tests may need several at once
            together = combined(change for each in packages for change in each.changes)
            shared["together"] = replace(packages[0], changes=together)
        everyone = len(state.matrix.environments)
        # An override can add options, but cannot take those of the top level away.
        return [
            guess
            for guess in shared.values()
            if len(guess.users) == everyone or all(each.value for each in guess.changes)
        ]

    def _proposals(self, state: State, index: int) -> Iterator[_Proposal]:
        outcome, environment = state.outcomes[index], state.matrix.environments[index]
        for finding in findings_of(outcome):
            if finding.kind in _TO_BEAR_OUT and finding.remedy:
                yield "suggestion", finding.kind, finding.remedy, finding.cause
            elif finding.cause.startswith(NOTE) and finding.remedy:
                # The error changes only once a script has the last of what it lacks.
                yield "suggestion", "optional", finding.remedy, finding.cause
        if does_nothing(outcome) and phase_of(outcome) in (Phase.NO_TESTS, Phase.END):
            for remedy, reason in self._other_systems(environment, "compiles nothing"):
                yield "system", "sources-left-out", remedy, reason
        # A build that stops for no known lack may stop for want of nvcc.
        has_remedy = has_failed(outcome) and any(f.remedy for f in findings_of(outcome)[:1])
        if not has_remedy and (move := cuda.proposal(state, index)):
            yield "cuda", None, *move
        if has(outcome, "cuda-not-compiled"):
            for remedy, reason in self._other_systems(environment, "compiles no CUDA source"):
                yield "system", "cuda-switch", remedy, reason
            return
        if lacks_tests(outcome):
            for finding in findings_of(outcome):
                if other := (finding.remedy or {}).get("project", {}).get("system"):
                    remedy = self._system_remedy(environment, buildsystems.SYSTEMS[other])
                    yield "system", None, remedy, finding.cause
                elif finding.remedy:
                    yield "suggestion", finding.kind, finding.remedy, finding.cause
            if phase_of(outcome) is Phase.NO_TESTS or has(outcome, "needs-gpu"):
                yield from self._other_directories(environment, "The tests may be in {}.")
        elif isinstance(outcome, Rejected) or has_failed(outcome):
            if not failed_after_its_steps(outcome):
                engine = self._trials.engine
                store = Store(engine.settings, engine.owner.scratch)
                for remedy, reason in dates.moves(state, index, store):
                    yield "date", None, remedy, reason
            yield from self._after_failure(outcome, environment)

    def _after_failure(self, outcome: Outcome, environment: Environment) -> Iterator[_Proposal]:
        """Propose other layouts, toolchains and systems, unless it is a test that failed."""
        if phase_of(outcome) > Phase.BUILD_OF_TESTS:
            return
        yield from self._plainer_builds(outcome, environment)
        pinned = any(map(version_key, self._trials.file.definition.axes.get("compiler", ())))
        likely, unlikely = moves.toolchain_moves(outcome, environment, same_compiler=pinned)
        for remedy, reason in likely:
            yield "toolchain", None, remedy, reason
        if phase_of(outcome) in (Phase.CONFIGURE, Phase.BUILD) and not is_compile_error(outcome):
            yield from self._past_the_tools_error(outcome, environment)
            may_be_a_wrapper = phase_of(outcome) is Phase.BUILD and does_nothing(outcome)
            if environment.project.directory or may_be_a_wrapper:
                yield from self._other_directories(environment, "The project is built from {}.")
            elif does_nothing(outcome) and (directory := project_apart(environment.project.source)):
                yield _move_to(directory, environment, "The project is built from {}.")
        for remedy, reason in unlikely:
            yield "toolchain", None, remedy, reason

    def _plainer_builds(self, outcome: Outcome, environment: Environment) -> Iterator[_Proposal]:
        """Propose a build in the source directory, or with one job, as many projects need."""
        project, system = environment.project, buildsystems.detect(environment.project)
        evidence = " ".join(each.evidence for each in findings_of(outcome)[:1])
        lacks_package = any(each.remedy for each in findings_of(outcome)[:1])
        if system is None or lacks_package:
            return
        yield from self._root_first(system, environment)
        is_foreign = evidence.startswith(("/usr/", "/opt/")) and "include" in evidence.split()[0]
        if not _ABSENT_FILE.search(evidence) or is_foreign:  # as when a system header lacks one
            return
        for way in system.ways_past_absent_file(project):
            yield "layout", None, way.remedy, way.cause
        if phase_of(outcome) is Phase.BUILD:
            yield "layout", None, {"env": {"ENVGEN_JOBS": "1"}}, "It builds only with one job."

    def _root_first(self, own: BuildSystem, environment: Environment) -> Iterator[_Proposal]:
        """Propose to install the project at the root, which bindings below it may look for."""
        project = environment.project
        for system in buildsystems.present_in(project.source) if project.directory else ():
            if command := system.install_command(project.from_directory(".")):
                reason = f"The {own.name} build needs the project at the root installed."
                yield "layout", None, {"project": {"setup": command}}, reason
                return

    def _other_directories(self, environment: Environment, reason: str) -> Iterator[_Proposal]:
        project = environment.project
        others = [each for each in directories_below(project.source) if each != project.directory]
        for directory in others[:_MOST_DIRECTORIES]:
            yield _move_to(directory, environment, reason)

    def _past_the_tools_error(
        self, outcome: Outcome, environment: Environment
    ) -> Iterator[_Proposal]:
        own = buildsystems.detect(environment.project)
        evidence = " ".join(each.evidence for each in findings_of(outcome)[:1])
        if own and (way := own.way_past_error(evidence)):
            yield "system", None, way.remedy, way.cause
        for remedy, reason in self._other_systems(environment, "fails before its tests"):
            yield "system", None, remedy, reason

    def _other_systems(self, environment: Environment, fault: str) -> Iterator[moves.Move]:
        own = buildsystems.detect(environment.project)
        for other in buildsystems.present_in(environment.project.top):
            if own and other is not own:
                yield self._system_remedy(environment, other), f"The {own.name} build {fault}."

    def _system_remedy(self, environment: Environment, system: BuildSystem) -> Mapping[str, Any]:
        """Switch to another build system, and drop the options of the present one."""
        project = environment.project
        settings: dict[str, object] = {"system": system.name}
        if project.options:
            settings["options"] = []
        in_source, build_dir = system.builds_in_source(project.top), project.own_build_dir
        if build_dir in ("build", ".") and in_source != (build_dir == "."):
            settings["build_dir"] = "." if in_source else "build"
        return {"project": settings}

    def changes(
        self, state: State, index: int, remedy: Mapping[str, Any], reason: str
    ) -> Sequence[Change]:
        """Give what a remedy would add to an environment, if the user has left room for it."""
        changes = changes_of(remedy, reason, index)
        changes = [each for each in changes if not _is_in(each, state, index)]
        constraints = self.constraints(self._trials.file, index)
        is_advised = any(each.remedy == remedy for each in findings_of(state.outcomes[index]))
        for change in changes:
            if objection := constraints.objection(change):
                if is_advised:
                    self.objections[f"--fix may not {change}: {objection}."] = None
                return []
        if is_advised or "pip_before" in remedy.get("packages", ()):
            changes += _to_pass_the_rules(changes, state, index, constraints)
        # PyTorch is built either for the CPU or for CUDA, and each is a large download.
        if any(each.axis == "pytorch" for each in changes) and (
            move := cuda.proposal(state, index)
        ):
            changes += self.changes(state, index, *move)
        return changes

    def constraints(self, file: MatrixFile, index: int) -> Constraints:
        """Give what a file asks for in one environment, less what `init` would write anyway."""
        environment = file.matrix.environments[index]
        project, system = environment.project, buildsystems.detect(environment.project)
        if system and system.builds_in_source(project.top) and project.own_build_dir == ".":
            project = replace(project, build_dir=posixpath.join(project.directory, "build"))
        return Constraints(
            axes=file.definition.axes,
            project=project,
            variables=environment.env,
            options=[*project.options, *self._trials.options.configure_options],
            pip_before=environment.recipe.packages.pip_before,
            is_draft=file.is_draft,
        )


def _move_to(directory: str, environment: Environment, reason: str) -> _Proposal:
    settings: dict[str, object] = {"directory": directory}
    if environment.project.options:
        settings["options"] = []
    return "system", None, {"project": settings}, reason.format(directory)


def _to_pass_the_rules(
    changes: Sequence[Change], state: State, index: int, constraints: Constraints
) -> list[Change]:
    """Move the axes that are left open, where the rules would reject some others' new values."""
    moved = {each.axis: str(each.value) for each in changes if each.axis}
    if not moved:
        return []
    toolchain = {**state.matrix.environments[index].toolchain, **moved}
    reason = f"It goes with {listing(f'{axis} {value}' for axis, value in moved.items())}."

    def is_open(axis: str, value: str) -> bool:
        (change,) = changes_of({"matrix": {axis: value}}, reason, index)
        return axis in _FOLLOWING_AXES and axis not in moved and not constraints.objection(change)

    return changes_of({"matrix": catalog.load().mended(toolchain, is_open)}, reason, index)


def _is_in(change: Change, state: State, index: int) -> bool:
    """Tell whether an environment has already what a change would give it."""
    environment = state.matrix.environments[index]
    if change.axis:
        value = environment.toolchain.get(change.axis, "none")
        return value == change.value or (change.value == "any" and value != "none")
    if change.keys[0] == "packages":
        return change.value in getattr(environment.recipe.packages, change.keys[1])
    made = ((each.keys, each.value) for each in state.changes if index in each.users)
    return change.value in environment.project.options or (change.keys, change.value) in made
