"""Finds the options and targets under which a CMake project would run more tests."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from envgen.buildsystems.base import BUILD
from envgen.buildsystems.cmake.files import Outline, outline
from envgen.buildsystems.names import (
    is_about_tests,
    is_test_directory,
    is_unusual,
    is_vendored,
    offers_tests,
    switches_tests,
)
from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import (
    BuiltTree,
    Suggestion,
    suggest_options,
    suggest_test_targets,
)
from envgen.util.text import listing

_MOST_WAYS = 4
_CACHE_ENTRY = re.compile(r"(?m)^([\w+.-]+):(\w+)=(.*)$")
_DESCRIBED = re.compile(r"(?m)^//(.*)\n(?://.*\n){0,10}([\w+.-]+):BOOL=")
_DECLARES = re.compile(r"(?im)^[ \t]*(add_test|\w+_(add|discover)_tests?) *\(")
_FALSE = re.compile(r"(?i)|0|OFF|NO|N|FALSE|IGNORE|.*NOTFOUND")


def options_for_tests(project: Outline, values: Mapping[str, bool]) -> list[dict[str, bool]]:
    """List the ways to set options so that more tests are declared, the plainest first.

    `values` has each declared option. One that nothing declares counts if its name is a switch's.
    """
    ways: list[dict[str, bool]] = []
    for conditions in project.guards:
        way = {}
        for condition in conditions:
            named = {k: v for k, v in condition.items() if is_about_tests(k, project.name)}
            for name, wanted in (named or condition).items():
                undeclared = name not in project.assigned and not name.upper().endswith("_FOUND")
                is_switch = switches_tests(name, project.name) is not None or "DEVELOPER" in name
                if values.get(name, False if undeclared and is_switch else wanted) != wanted:
                    way[name] = wanted
        backwards = any(switches_tests(k, project.name) is (not v) for k, v in way.items())
        unusual = any(is_unusual(name, project.name) for name in way)
        if way and way not in ways and not backwards and not unusual:
            ways.append(way)
    plain = {k: v for way in ways if is_plain(way, project) for k, v in way.items()}
    others = [way for way in ways if not is_plain(way, project)]
    others.sort(key=lambda way: (not any(map(is_about_tests, way)), len(way)))
    return [plain, *others] if plain else others


def is_plain(way: Mapping[str, bool], project: Outline) -> bool:
    return all(switches_tests(name, project.name) is not None for name in way)


def as_options(values: Mapping[str, bool]) -> list[str]:
    return [f"-D{name}={'ON' if on else 'OFF'}" for name, on in values.items()]


def _cache(tree: BuiltTree) -> list[tuple[str, str, str]]:
    return _CACHE_ENTRY.findall(tree.read(f"{tree.project.build_dir}/CMakeCache.txt"))


def files_that_declare_tests(tree: BuiltTree) -> list[str]:
    source = tree.project.source
    found = []
    for path in tree.sources:
        directory, _, name = path.rpartition("/")
        is_own = name == "CMakeLists.txt" and not is_vendored(directory)
        is_own = is_own and not any(f"{each}/.git" in tree.sources for each in Path(path).parents)
        if is_own and _DECLARES.search(text_of(source / path, source)):
            found.append(path)
    return found


def ways_to_tests(tree: BuiltTree) -> Iterator[Suggestion]:
    below = next((each[2:] for each in tree.project.options if each.startswith("-S")), "")
    project = outline(tree.project.source, below)
    yield from _ways_by_option(tree, project)

    known = _targets(tree)
    named = [t for t in dict.fromkeys(project.custom_targets) if is_about_tests(t, project.name)]
    if targets := [target for target in named if target in known]:
        yield suggest_test_targets(
            [f"cmake --build {BUILD} --target {each}" for each in targets], targets
        )

    for path in tree.sources:
        directory, _, name = path.rpartition("/")
        if below or name != "CMakeLists.txt" or not is_test_directory(directory):
            continue
        text = text_of(tree.project.source / path, tree.project.source)
        if re.search(r"(?im)^[ \t]*project *\(", text):
            yield Suggestion(
                id="tests-in-subproject",
                kind="declared-tests",
                cause=f"{path} is a project of its own.",
                remedy={"project": {"options": [f"-S{directory}"]}},
            )

    unbuilt = [each for each in project.excluded if is_about_tests(each) and each in known]
    if unbuilt and not tree.project.build_targets:
        yield Suggestion(
            id="tests-not-built",
            kind="declared-tests",
            cause=f"The default build leaves out {', '.join(unbuilt)}.",
            remedy={"project": {"build_targets": ["all", *unbuilt]}},
        )


def way_to_build(tree: BuiltTree, programs: Collection[str]) -> Suggestion | None:
    known = _targets(tree)
    unbuilt = [name for name in programs if name in known]
    if not unbuilt:
        return None
    return Suggestion(
        id="tests-not-built",
        kind="declared-tests",
        cause=f"The default build leaves out {listing(unbuilt, 3)}, which CTest runs.",
        remedy={"project": {"build_targets": ["all", *unbuilt]}},
    )


def _targets(tree: BuiltTree) -> set[str]:
    """Ask Ninja for the targets."""
    listed = tree.run(f"ninja -C {shlex.quote(tree.project.build_dir)} -t targets all")
    return set(re.findall(r"(?m)^([\w.+-]+): ", listed))


def _ways_by_option(tree: BuiltTree, project: Outline) -> Iterator[Suggestion]:
    kinds = ("BOOL", "UNINITIALIZED")
    values = {name: not _FALSE.fullmatch(v) for name, kind, v in _cache(tree) if kind in kinds}
    ways = options_for_tests(project, values)
    # The files may compute an option's name, or read it by way of another variable.
    prefix = project.name.upper().replace("-", "_")
    own = [name for name in values if name in project.options or name.upper().startswith(prefix)]
    off = {k: not values[k] for k in own if switches_tests(k, project.name) is (not values[k])}
    if off and not any(way.keys() >= off.keys() for way in ways):
        ways.insert(sum(is_plain(way, project) for way in ways), off)
    described = _DESCRIBED.findall(tree.read(f"{tree.project.build_dir}/CMakeCache.txt"))
    unset = {name for name in own if not values[name]}
    for says, name in described:
        if len(ways) >= _MOST_WAYS:
            break
        offered = name in unset and offers_tests(name, says, project.name)
        if offered and not any(name in way for way in ways):
            ways.append({name: True})
    for way in ways[:_MOST_WAYS]:
        yield suggest_options(as_options(way), is_test_switch=is_plain(way, project))


def not_found(tree: BuiltTree) -> Iterator[str]:
    """Name what was sought and not found. A QUIET search shows that only in the cache."""
    for name, _, value in _cache(tree):
        if name.endswith("_DIR") and value == f"{name}-NOTFOUND":
            yield name.removesuffix("_DIR").removesuffix("_INCLUDE")
