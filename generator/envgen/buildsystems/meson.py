"""Meson."""

import json
import re
import shlex
from collections.abc import Iterator

from envgen.buildsystems.base import (
    BUILD,
    JOBS,
    MESON_CROSS_FILE,
    TEST_JOBS,
    BuildSystem,
    BuiltTree,
    Commands,
    Lead,
    Needs,
    Only,
    switch_lead,
)
from envgen.buildsystems.names import is_unusual, offers_tests, switches_tests
from envgen.buildsystems.reading import text_of
from envgen.model import Packages, Project

_DEEPEST = 40
_OPPOSITES: dict[str | bool, str] = {
    False: "true",
    True: "false",
    "disabled": "enabled",
    "false": "true",
}
_DECLARES_TESTS = re.compile(r"(?<![\w.])test *\(|subdir *\(\s*'[\w/-]*test")
# A Meson that writes no meson-info is older than 0.50, and may lack --reconfigure. It sets a
# directory up again once this file is gone, and keeps what was compiled.
_FORGET_OLD_SETUP = f"test -d {BUILD}/meson-info || rm -f {BUILD}/meson-private/coredata.dat"
_COMPILE = "$([[ $(meson --version) < 0.54 ]] && echo ninja || echo meson compile)"


def _commands(project: Project, only: Only) -> Commands:
    again = f"$(test -f {BUILD}/build.ninja -a -d {BUILD}/meson-info && echo --reconfigure)"
    build = f"ninja -C {BUILD} -j{JOBS}"
    test = f"meson test -C {BUILD} --num-processes {TEST_JOBS} --print-errorlogs"
    options = ["--cross-file", MESON_CROSS_FILE] if project.output.emulated else []
    if project.output.sanitizer_flags:  # clang leaves a library's runtime to the program
        options.append("-Db_lundef=false")
    options += project.options
    if only.targets:
        build = f"{_COMPILE} -C {BUILD} -j{JOBS} {only.targets}"
        test += " --no-rebuild"
    return {
        "configure": (
            _FORGET_OLD_SETUP,
            f"meson setup {again} {BUILD} {shlex.join(options)}",
        ),
        "build": (build,),
        "test": (f"{test} {only.tests}".rstrip(),),
    }


def _leads(tree: BuiltTree) -> Iterator[Lead]:
    """Take the options and their values from Meson itself."""
    guards = _guards(tree)
    plain, others = [], []
    for name, value, description in _own_switches(tree):
        wanted = switches_tests(name)
        if value not in _OPPOSITES or (value is True) != (wanted is False):
            continue
        switch = f"-D{name}={_OPPOSITES[value]}"
        if wanted is not None:
            plain.append(switch)
        elif offers_tests(name, description) or (name in guards and not is_unusual(name)):
            others.append(switch)
    if plain:
        yield switch_lead(plain, plain=True)
    for switch in others:
        yield switch_lead([switch], plain=False)


def _own_switches(tree: BuiltTree) -> list[tuple[str, str | bool, str]]:
    """List the name, value and description of each option that the project itself declares."""
    listed = tree.read(f"{tree.project.build_dir}/meson-info/intro-buildoptions.json")
    switches = []
    try:
        for option in json.loads(listed or "[]"):
            name, value = str(option["name"]), option["value"]
            is_switch = option["type"] in ("boolean", "combo") and isinstance(value, str | bool)
            if option["section"] == "user" and is_switch and ":" not in name:
                switches.append((name, value, str(option["description"])))
    except (ValueError, LookupError, TypeError, RecursionError):  # a step may have written it
        return []
    return switches


def _guards(tree: BuiltTree) -> set[str]:
    """Name the options in the conditions around tests."""
    guards, source = set(), tree.project.source
    for name in tree.sources:
        if name.rpartition("/")[2] != "meson.build":
            continue
        conditions: list[list[str]] = []  # the options of each open `if` that are not yet taken
        for line in map(str.strip, text_of(source / name, source).splitlines()):
            if re.match(r"if\b", line):
                conditions.append(re.findall(r"get_option\('([\w-]+)'", line))
            elif line.startswith("endif"):
                del conditions[-1:]
            elif _DECLARES_TESTS.search(line) or ("subdir_done" in line and "test" in name):
                for options in conditions[:_DEEPEST]:
                    guards.update(options)
                    options.clear()
    return guards


MESON = BuildSystem(
    name="meson",
    files=("meson.build",),
    commands=_commands,
    reports=("{build}/meson-logs/testlog.json",),
    needs=lambda project, edition: Needs(packages=Packages(apt=("meson",))),
    leads=_leads,
    keep_going=f"ninja -C {BUILD} -k 0",
    compile_commands=f"cat {BUILD}/compile_commands.json",
)
