"""Finds the options under which a Meson project would run more tests."""

import json
import re
from collections.abc import Iterator

from envgen.buildsystems.names import is_unusual, offers_tests, switches_tests
from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, suggest_options

_DEEPEST = 40
_OPPOSITES: dict[str | bool, str] = {
    False: "true",
    True: "false",
    "disabled": "enabled",
    "false": "true",
}
_DECLARES_TESTS = re.compile(r"(?<![\w.])test *\(|subdir *\(\s*'[\w/-]*test")


def ways_to_tests(tree: BuiltTree) -> Iterator[Suggestion]:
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
        yield suggest_options(plain, is_test_switch=True)
    for switch in others:
        yield suggest_options([switch], is_test_switch=False)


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
