"""CMake with Ninja, and CTest."""

import re
import shlex
from collections.abc import Iterator, Mapping

from envgen.buildsystems.base import (
    BUILD,
    CMAKE_TOOLCHAIN_FILE,
    JOBS,
    BuildSystem,
    BuiltTree,
    Commands,
    Lead,
    Only,
    switch_lead,
    target_lead,
)
from envgen.buildsystems.cmake_files import Outline, outline
from envgen.buildsystems.names import is_about_tests, is_unusual, offers_tests, switches_tests
from envgen.buildsystems.reading import text_of
from envgen.model import Project

_MOST_WAYS = 4
_CACHE_ENTRY = re.compile(r"(?m)^([\w+.-]+):(\w+)=(.*)$")
_DESCRIBED = re.compile(r"(?m)^//(.*)\n(?://.*\n){0,10}([\w+.-]+):BOOL=")
_FALSE = re.compile(r"(?i)|0|OFF|NO|N|FALSE|IGNORE|.*NOTFOUND")
_TEST_PROJECT = re.compile(r"(?i)((?:unit_?)?test(?:s|suite)?)/CMakeLists\.txt")
# Ninja is asked afterwards, since a project can see CMAKE_EXPORT_COMPILE_COMMANDS and act on it.
_COMPILE_COMMANDS = (
    f"cd {BUILD} || exit; test -f build.ninja || exec cat compile_commands.json;"
    r" exec ninja -t compdb none $(sed -En 's/^rule ((C|CXX|CUDA)_COMPILER.*)/\1/p'"
    " rules.ninja CMakeFiles/rules.ninja)"
)


def _commands(project: Project, only: Only) -> Commands:
    # -H and -T Test work in every version, unlike -S (3.13) and --output-junit (3.21).
    words = [] if _has_option(project, "-S") else ["-H."]
    words.append(f"-B{BUILD}")
    if project.preset:  # whose own compilers would replace the environment's
        words += [f"--preset {shlex.quote(project.preset)}", "--no-warn-unused-cli"]
        words += ['-DCMAKE_C_COMPILER="$CC"', '-DCMAKE_CXX_COMPILER="$CXX"']
    if project.output.emulated:
        words.append(f"-DCMAKE_TOOLCHAIN_FILE={CMAKE_TOOLCHAIN_FILE}")
    if not _has_option(project, "-G"):
        words.append("-GNinja")
    words += map(shlex.quote, project.options)
    tests = f" -R {only.tests}" if only.tests else ""
    return {
        "configure": (f"cmake {' '.join(words)}",),
        "build": (f"cmake --build {BUILD} -- -j{JOBS} {only.targets}".rstrip(),),
        "test": (
            f"cd {BUILD}; /envgen/prepare-ctest;"
            f" ctest -T Test --no-compress-output --output-on-failure{tests}",
        ),
    }


def _has_option(project: Project, flag: str) -> bool:
    return any(option.startswith(flag) for option in project.options)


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


def _leads(tree: BuiltTree) -> Iterator[Lead]:
    below = next((each[2:] for each in tree.project.options if each.startswith("-S")), "")
    project = outline(tree.project.source, below)
    yield from _switch_leads(tree, project)

    known = targets_of(tree)
    named = [t for t in dict.fromkeys(project.custom_targets) if is_about_tests(t, project.name)]
    if targets := [target for target in named if target in known]:
        yield target_lead([f"cmake --build {BUILD} --target {each}" for each in targets], targets)

    for found in filter(None, map(_TEST_PROJECT.fullmatch, tree.sources)):
        text = text_of(tree.project.source / found[0], tree.project.source)
        separate = re.search(r"(?im)^[ \t]*project *\(", text)
        if separate and not below:
            yield Lead(
                id="tests-in-subproject",
                cause=f"{found[0]} is a project of its own.",
                remedy={"project": {"options": [f"-S{found[1]}"]}},
            )

    unbuilt = [each for each in project.excluded if is_about_tests(each) and each in known]
    if unbuilt and not tree.project.build_targets:
        yield Lead(
            id="tests-not-built",
            cause=f"The default build leaves out {', '.join(unbuilt)}.",
            remedy={"project": {"build_targets": ["all", *unbuilt]}},
        )


def targets_of(tree: BuiltTree) -> set[str]:
    """Ask Ninja."""
    listed = tree.run(f"ninja -C {shlex.quote(tree.project.build_dir)} -t targets all")
    return set(re.findall(r"(?m)^([\w.+-]+): ", listed))


def _switch_leads(tree: BuiltTree, project: Outline) -> Iterator[Lead]:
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
        yield switch_lead(as_options(way), plain=is_plain(way, project))


def _not_found(tree: BuiltTree) -> Iterator[str]:
    """A QUIET search prints nothing, but leaves its mark in the cache."""
    for name, _, value in _cache(tree):
        if name.endswith("_DIR") and value == f"{name}-NOTFOUND":
            yield name.removesuffix("_DIR").removesuffix("_INCLUDE")


CMAKE = BuildSystem(
    name="cmake",
    files=("CMakeLists.txt",),
    commands=_commands,
    reports=("{build}/Testing/*/Test.xml",),
    leads=_leads,
    not_found=_not_found,
    keep_going=f"ninja -C {BUILD} -k 0 || test -f {BUILD}/build.ninja || make -C {BUILD} -k",
    compile_commands=_COMPILE_COMMANDS,
)
