"""Finds the setting under which a project that stops its own configuring would go on."""

import re
from collections.abc import Iterator, Sequence

from envgen.buildsystems import names
from envgen.buildsystems.cmake import installed_files, searches, unset_variables
from envgen.buildsystems.cmake.switches import Experiments, Settings, as_options
from envgen.buildsystems.cmake.trace import Call, Trace
from envgen.buildsystems.suggestions import BuiltTree, Suggestion
from envgen.layout import PREFIX

_PLACE = re.compile(r"CMake Error at (.+):(\d+) \((\w+)\)")
_NEAREST = 4  # conditions before a refusal, which may be those that lead to it


def way_past(tree: BuiltTree, evidence: str) -> Suggestion | None:
    experiments = Experiments(tree, tree.project.own_build_dir)
    usual = experiments.usual
    conditions = _conditions_before(usual, tree, evidence)
    # Only a first run can tell that no prefix was given, so this one cannot be tried aside.
    if any(word.startswith("CMAKE_INSTALL_PREFIX") for words in conditions[:1] for word in words):
        return _suggestion({"CMAKE_INSTALL_PREFIX": PREFIX}, "without an install prefix")
    # Which absent file a project's own error is about, only a trial can tell.
    own_errors = [
        each for each in _errors(usual) if each and each[:40] in " ".join(evidence.split())
    ]
    stops = own_errors or _stops(usual)
    if way := _way_to_installed_files(experiments, tree, stops):
        return way
    if not stops:
        return _way_past_own_mistake(experiments)
    likely = list(_named_in(conditions, usual))
    if not usual.cache.get("CMAKE_BUILD_TYPE"):
        likely.insert(0, {"CMAKE_BUILD_TYPE": "Release"})
    likely += unset_variables.settings_for(stops[0], conditions, experiments, tree)
    others = [{name: "OFF"} for name in usual.options if _may_switch_off(name, usual)]
    where, without_tests = f"at “{stops[0][:120]}”", []
    for settings in experiments.in_time([each for each in others if each not in likely], likely):
        changed = experiments.run_with(settings)
        if changed.calls and stops[0] not in _stops(changed):
            if changed.tests or not usual.tests:
                return _suggestion(settings, where)
            without_tests.append(settings)
    # A smaller build, such as one of the libraries alone, may have a part with tests of its own.
    for smaller in without_tests[:1]:
        for part in experiments.in_time(experiments.other_options()):
            changed = experiments.run_with({**smaller, **part})
            if changed.tests and stops[0] not in _stops(changed):
                return _suggestion({**smaller, **part}, where)
    return None


def _way_to_installed_files(
    experiments: Experiments, tree: BuiltTree, stops: Sequence[str]
) -> Suggestion | None:
    def helps(changed: Trace) -> bool:
        if stops:
            return bool(changed.calls) and stops[0] not in _stops(changed)
        return not changed.has_stopped  # as CMake does where a target uses a search's NOTFOUND

    if not (stops or experiments.usual.has_stopped):
        return None
    places = installed_files.places(experiments, tree, helps)
    if not places:
        return None
    return Suggestion(
        id="searched-elsewhere",
        cause="The project's own search does not look where the files are installed.",
        remedy={"project": {"options": as_options(places)}},
    )


def _way_past_own_mistake(experiments: Experiments) -> Suggestion | None:
    """Try what its authors always set, where CMake refuses a command of the project's."""
    usual = experiments.usual
    if not usual.has_stopped:
        return None
    for settings in experiments.in_time(list(unset_variables.usual_settings(usual))):
        if not experiments.run_with(settings).has_stopped:
            return _suggestion(settings, "at an error of CMake's")
    return None


def _suggestion(settings: Settings, where: str) -> Suggestion:
    return Suggestion(
        id="configure-refused",
        cause=f"Configuring stops {where}, unless given {' '.join(as_options(settings))}.",
        remedy={"project": {"options": as_options(settings)}},
    )


def _stops(run: Trace) -> list[str]:
    """List the packages that are required and absent, and then the project's own errors."""
    absent = [f"{each.name} not found" for each in searches.missing(run) if each.required]
    return [*absent, *_errors(run)]


def _errors(run: Trace) -> list[str]:
    errors = [call for call in run.calls if call.command == "message"]
    return [" ".join(" ".join(call.arguments[1:]).split()) for call in errors]


def _conditions_before(run: Trace, tree: BuiltTree, evidence: str) -> list[Sequence[str]]:
    """Give the conditions above the line of an error, the nearest first."""
    if place := _PLACE.search(evidence):
        file, line = tree.name_of(place[1]) or tree.path(place[1]), int(place[2])
    elif search := _first_failed_search(run):
        file, line = search.file, search.line
    else:
        return []
    above: dict[int, Call] = {}
    for call in run.calls:
        if call.command in ("if", "elseif") and call.file == file and call.line < line:
            above[call.line] = call
    return [above[number].arguments for number in sorted(above, reverse=True)[:_NEAREST]]


def _first_failed_search(run: Trace) -> Call | None:
    absent = {each.name for each in searches.missing(run) if each.required}
    calls = (call for call in run.own if call.command == "find_package" and call.arguments)
    return next((call for call in calls if call.arguments[0] in absent), None)


def _named_in(conditions: Sequence[Sequence[str]], run: Trace) -> Iterator[Settings]:
    """List the other values of the options that some conditions test."""
    for words in conditions:
        for position, name in enumerate(words):
            compared = words[position + 1 : position + 3]
            if len(compared) == 2 and compared[0] == "STREQUAL" and compared[1]:
                if name.isidentifier() and not name.startswith("CMAKE_"):
                    yield {name: compared[1]}
            elif name in run.options and not run.is_on(name):
                yield {name: "ON"}
            elif name in run.options and _may_switch_off(name, run):
                yield {name: "OFF"}


def _may_switch_off(name: str, run: Trace) -> bool:
    """Tell whether an option is on, and is none for the tests or the CUDA code."""
    is_needed = names.mentions_tests(name, run.project) or names.switches_cuda(name, run.project)
    return run.is_on(name) and not is_needed
