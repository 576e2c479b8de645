"""Finds the options and targets under which a CMake project would run more tests."""

import re
from collections.abc import Collection, Iterator

from envgen.buildsystems.base import BUILD
from envgen.buildsystems.cmake.switches import Experiments, as_options
from envgen.buildsystems.cmake.trace import Trace, cache_of, is_true
from envgen.buildsystems.names import is_about_tests, is_test_directory, switches_tests
from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import (
    BuiltTree,
    Suggestion,
    suggest_options,
    suggest_test_targets,
)
from envgen.util.text import listing

_DECLARES = re.compile(r"(?im)^[ \t]*(add_test|\w+_(add|discover)_tests?) *\(")


def files_that_declare_tests(tree: BuiltTree) -> list[str]:
    source = tree.project.source
    found = []
    for path in tree.sources:
        is_own = path.rpartition("/")[2] == "CMakeLists.txt" and tree.is_own(path)
        if is_own and _DECLARES.search(text_of(source / path, source)):
            found.append(path)
    return found


def ways_to_tests(tree: BuiltTree) -> Iterator[Suggestion]:
    by_name = _switches_by_name(tree)
    if tree.has_run_tests and not by_name:  # so a passing run is not configured again for nothing
        return
    experiments = Experiments(tree, tree.project.own_build_dir)
    plain = experiments.plain_tests() if experiments.usual.calls else by_name
    if plain:
        yield suggest_options(as_options(plain), is_test_switch=True)
    if tree.has_run_tests:
        return
    has_tests = experiments.usual.tests and tree.read(
        f"{tree.project.build_dir}/CTestTestfile.cmake"
    )
    if not plain and not has_tests:
        for settings in experiments.other_tests():
            yield suggest_options(as_options(settings), is_test_switch=False)
    yield from _ways_by_target(tree, experiments.usual)


def _switches_by_name(tree: BuiltTree) -> dict[str, str]:
    """Give the cache's switches that leave tests out, whether or not they are the project's."""
    cache, switches = cache_of(tree), {}
    for name, value in cache.items():
        wanted = switches_tests(name, cache.get("CMAKE_PROJECT_NAME", ""))
        if wanted is not None and wanted != is_true(value):
            switches[name] = "ON" if wanted else "OFF"
    return switches


def _ways_by_target(tree: BuiltTree, usual: Trace) -> Iterator[Suggestion]:
    known = _targets(tree)
    running: dict[str, str] = {}
    excluded: dict[str, None] = {}
    for call in usual.own:
        name, *rest = call.arguments or [""]
        if name not in known or not is_about_tests(name, usual.project):
            continue
        first = next((word for word in rest if word != "ALL"), "DEPENDS")
        has_command = "COMMAND" in rest or first not in ("DEPENDS", "SOURCES", "COMMENT")
        if call.command == "add_custom_target" and has_command:
            running[name] = f"cmake --build {BUILD} --target {name}"
        elif call.command == "add_executable" and "EXCLUDE_FROM_ALL" in rest:
            excluded[name] = None
    if running:
        yield suggest_test_targets(list(running.values()), running)

    has_moved = any(option.startswith("-S") for option in tree.project.options)
    for path in () if has_moved else tree.sources:
        if not path.endswith("/CMakeLists.txt") or path in usual.files:
            continue
        directory = tree.project.from_directory(path.rpartition("/")[0])
        if not is_test_directory(directory):
            continue
        text = text_of(tree.project.source / path, tree.project.source)
        if re.search(r"(?im)^[ \t]*project *\(", text):
            yield Suggestion(
                id="tests-in-subproject",
                kind="declared-tests",
                cause=f"{path} is a project of its own.",
                remedy={"project": {"options": [f"-S{directory}"]}},
            )

    if excluded and not tree.project.build_targets:
        yield Suggestion(
            id="tests-not-built",
            kind="declared-tests",
            cause=f"The default build leaves out {', '.join(excluded)}.",
            remedy={"project": {"build_targets": ["all", *excluded]}},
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
    listed = tree.run(f"ninja -C {BUILD} -t targets all")
    return set(re.findall(r"(?m)^([\w.+-]+): ", listed))


def not_found(tree: BuiltTree) -> Iterator[str]:
    """Name what was sought and not found. A QUIET search shows that only in the cache."""
    for name, value in cache_of(tree).items():
        if name.endswith("_DIR") and value == f"{name}-NOTFOUND":
            yield name.removesuffix("_DIR").removesuffix("_INCLUDE")
