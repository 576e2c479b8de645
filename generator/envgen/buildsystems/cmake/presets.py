"""Reads CMakePresets.json with the files that it includes, and chooses a configure preset."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from envgen import limits
from envgen.buildsystems.cmake.trace import is_true
from envgen.buildsystems.names import is_unusual, offers_tests, switches_tests
from envgen.buildsystems.reading import own_file, text_of
from envgen.buildsystems.scan import ProjectScan
from envgen.util.patterns import version_key

FILES = ("CMakePresets.json", "CMakeUserPresets.json")

_MOST_FILES = 50
_MOST_PRESETS = 500
_MOST_ANCESTORS = 30
_LONGEST_PRESET = 10_000  # characters
_FIRST_CMAKE = {  # by the file's version
    **{1: "3.19", 2: "3.20", 3: "3.21", 4: "3.23", 5: "3.24", 6: "3.25"},
    **{7: "3.27", 8: "3.28", 9: "3.30", 10: "3.31", 11: "4.3", 12: "4.4"},
}
_BASES_CMAKE = "3.25"  # the default base's
_MACRO = re.compile(r"\$(env|penv|vendor|)\{([^{}]*+)\}")
_FOR_ANOTHER_PURPOSE = re.compile(
    r"(?i)toolchain|vcpkg|conan|tidy|cppcheck|iwyu|what_you_use|sanitiz|coverage|msvc|mingw|xcode"
    r"|visual studio|windows|darwin|macos|osx|android|emscripten|(?<![a-z])cl(\.exe)?\"|libc\+\+"
    r"|system_name|\$(env|penv|vendor)\{"
)
_NOT_SETTINGS = (
    "description",
    "displayName",
    "vendor",
    "condition",
    "binaryDir",
    "installDir",
    "inherits",
)


@dataclass(frozen=True, kw_only=True)
class Preset:
    """A configure preset, with what it inherits. A macro that cannot be expanded stays as it is."""

    name: str
    variables: Mapping[str, str]
    environment: Mapping[str, str]
    toolchain_file: str
    is_usable: bool  # it is not hidden, and its condition holds on Linux
    is_ordinary: bool  # it needs no tool or variable of its own


class Presets:
    def __init__(self, root: Path, below: str = "", placed: Sequence[tuple[str, str]] = ()) -> None:
        """`placed` has the name and the text of each of FILES that a step will put there."""
        self._root, self._top, self._placed = root, root / below, dict(placed)
        self._named: dict[str, Preset] = {}

    def names(self) -> list[str]:
        return list(self._configure_presets)

    def named(self, name: str) -> Preset | None:
        if name in self._configure_presets and name not in self._named:
            self._named[name] = self._preset(name)
        return self._named.get(name)

    def configure_preset_of(self, workflow: str) -> str:
        """Name the configure preset with which a workflow preset starts."""
        steps = _listed(self._workflow_presets.get(workflow, {}).get("steps"))
        return str(steps[0].get("name")) if steps and isinstance(steps[0], dict) else ""

    def first_cmake(self) -> str | None:
        """Give the oldest CMake that can read all the files, or else the newest that is known."""
        versions = [data.get("version") for data in self._files.values()]
        newest = max((each for each in versions if isinstance(each, int)), default=0)
        return _FIRST_CMAKE.get(min(newest, max(_FIRST_CMAKE)))

    @cached_property
    def _files(self) -> dict[Path, dict[str, Any]]:
        files: dict[Path, dict[str, Any]] = {}
        placed = {self._top / name: text for name, text in self._placed.items()}
        pending = [self._top / FILES[0], *placed]
        while pending and len(files) < _MOST_FILES:
            path = pending.pop(0)
            real = path if path in placed else own_file(path, self._root)
            if real is None or real in files:
                continue
            files[real] = _parsed(
                placed.get(path) or text_of(path, self._root, limits.PACKAGE_FILE)
            )
            macros = self._macros() | {"fileDir": str(path.parent)}
            for name in _listed(files[real].get("include"))[:_MOST_FILES]:
                if isinstance(name, str):
                    pending.append(path.parent / _expanded(name, macros, {}))
        return files

    @cached_property
    def _configure_presets(self) -> dict[str, dict[str, Any]]:
        return self._by_name("configurePresets")

    @cached_property
    def _workflow_presets(self) -> dict[str, dict[str, Any]]:
        return self._by_name("workflowPresets")

    def _by_name(self, key: str) -> dict[str, dict[str, Any]]:
        listed = [each for data in self._files.values() for each in _listed(data.get(key))]
        return {str(each.get("name")): each for each in filter(_is_preset, listed[:_MOST_PRESETS])}

    def _macros(self) -> dict[str, str]:
        return {
            "sourceDir": os.fspath(self._top),
            "sourceParentDir": os.fspath(self._top.parent),
            "sourceDirName": self._top.name,
            "hostSystemName": "Linux",
            "pathListSep": ":",
            "dollar": "$",
        }

    def _preset(self, name: str) -> Preset:
        merged = _inherited(name, self._configure_presets)
        # This machine's paths are not the container's, and their words say nothing of the preset.
        macros = self._macros() | dict.fromkeys(
            ("sourceDir", "sourceParentDir", "sourceDirName"), "."
        )
        macros |= {"presetName": name, "generator": "Ninja"}
        written = dict(_settings(merged["environment"]))
        environment = {key: _expanded(value, macros, written) for key, value in written.items()}
        variables = {
            key: _expanded(value, macros, environment)
            for key, value in _settings(merged["cacheVariables"])
        }
        rest = {key: value for key, value in merged.items() if key not in _NOT_SETTINGS}
        # A variable such as PATH may well be extended.
        own = {key: value.replace(f"$penv{{{key}}}", "") for key, value in environment.items()}
        about = json.dumps(rest | {"cacheVariables": variables, "environment": own})
        is_hidden = self._configure_presets[name].get("hidden")
        return Preset(
            name=name,
            variables=variables,
            environment=environment,
            toolchain_file=str(merged.get("toolchainFile") or ""),
            is_usable=not is_hidden
            and _holds(merged.get("condition"), macros, environment) is True,
            is_ordinary=not is_unusual(name) and not _FOR_ANOTHER_PURPOSE.search(about),
        )


def read(scan: ProjectScan) -> None:
    presets = Presets(scan.root, scan.below)
    if preset := choose(presets):
        scan.settings["preset"] = (preset.name, "from CMakePresets.json")
        first = presets.first_cmake()
        if first and version_key(first) > version_key(_BASES_CMAKE):
            scan.axes["cmake"] = (f">={first}", f"CMakePresets.json needs {first} or later")


def choose(presets: Presets) -> Preset | None:
    """Take a preset that builds the tests, or the default one, if it needs no tool of its own."""
    every = filter(None, map(presets.named, presets.names()))
    usable = [each for each in every if each.is_usable and each.is_ordinary]
    usable.sort(key=lambda each: (each.name != "default", len(each.variables)))
    default = (each for each in usable if each.name == "default" and not _says(each, False))
    return next((each for each in usable if _says(each, True)), None) or next(default, None)


def _says(preset: Preset, tests: bool) -> bool:
    """Tell whether a preset switches the tests on, or off."""
    for name, value in preset.variables.items():
        wanted = True if "DEVELOPER_MODE" in name else switches_tests(name)
        if wanted is None and tests and value.upper() in ("ON", "TRUE") and offers_tests(name, ""):
            return True  # those of a part, as in BUILD_LIB_TESTS
        if wanted is not None and is_true(value) == (wanted == tests):
            return True
    return False


def _parsed(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):  # CMake will say what is wrong, if it is asked for one
        return {}
    return data if isinstance(data, dict) else {}


def _listed(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _is_preset(value: object) -> bool:
    try:
        text = json.dumps(value)
    except RecursionError:
        return False
    is_small = len(text) <= _LONGEST_PRESET and text.count("{") + text.count("[") < 200
    return isinstance(value, dict) and is_small


def _inherited(name: str, presets: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Merge a preset with its parents. Its own fields win, and then the first parent's."""
    lineage: list[str] = []
    pending = [name]
    while pending and len(lineage) <= _MOST_ANCESTORS:
        if (each := pending.pop()) in presets and each not in lineage:
            lineage.append(each)
            pending += map(str, reversed(_listed(presets[each].get("inherits"))))
    merged: dict[str, Any] = {}
    tables: dict[str, dict[str, Any]] = {"cacheVariables": {}, "environment": {}}
    for each in reversed(lineage):
        merged |= presets[each]
        for key, table in tables.items():
            if isinstance(own := presets[each].get(key), dict):
                table |= own
    return merged | tables


def _settings(table: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """List the variables of a table, but not those that null has unset."""
    for name, value in list(table.items())[:_MOST_PRESETS]:
        if value is not None:
            yield name, str(value.get("value") if isinstance(value, dict) else value)


def _expanded(text: str, macros: Mapping[str, str], environment: Mapping[str, str]) -> str:
    def value_of(found: re.Match[str]) -> str:
        known = {"": macros, "env": environment}.get(found[1], {})
        return known.get(found[2], found[0])[:500]

    return _MACRO.sub(value_of, text, count=20)[:_LONGEST_PRESET]


def _holds(
    condition: Any, macros: Mapping[str, str], environment: Mapping[str, str]
) -> bool | None:
    """Evaluate a preset's condition, or give None if that cannot be done here."""
    if not isinstance(condition, dict):
        return condition is not False

    def text(value: object) -> str:  # a variable that the preset does not set is taken as unset
        return _MACRO.sub("", _expanded(str(value), macros, environment))

    match condition:
        case {"type": "const", "value": value}:
            return value is True
        case {"type": "equals" | "notEquals" as kind, "lhs": left, "rhs": right}:
            return (text(left) == text(right)) == bool(kind == "equals")
        case {"type": "inList" | "notInList" as kind, "string": sought, "list": list(items)}:
            return (text(sought) in map(text, items)) == bool(kind == "inList")
        case {"type": "matches" | "notMatches" as kind, "string": subject, "regex": str(regex)}:
            names = regex.strip("^$()").split("|")
            if all(map(str.isalnum, names)):  # any other expression could take for ever
                return any(each in text(subject) for each in names) == bool(kind == "matches")
        case {"type": "not", "condition": inner}:
            result = _holds(inner, macros, environment)
            return None if result is None else not result
        case {"type": "anyOf" | "allOf" as kind, "conditions": list(parts)}:
            results = [_holds(part, macros, environment) for part in parts]
            decisive = bool(kind == "anyOf")
            if decisive in results:
                return decisive
            return None if None in results else not decisive
    return None
