"""Chooses among the configure presets of CMakePresets.json."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from envgen.buildsystems.cmake.conditions import truth_of
from envgen.buildsystems.names import is_unusual, switches_tests
from envgen.buildsystems.reading import own_file
from envgen.buildsystems.scan import ProjectScan

_MOST_FILES = 50
_MOST_PRESETS = 500
_MOST_ANCESTORS = 30
_LONGEST_PRESET = 10_000  # characters
_FIRST_CMAKE = {7: "3.27", 8: "3.28", 9: "3.30", 10: "3.31", 11: "4.3"}  # by the file's version
_FOR_ANOTHER_PURPOSE = re.compile(
    r"(?i)toolchain|vcpkg|conan|tidy|cppcheck|iwyu|what_you_use|sanitiz|coverage|msvc|mingw|xcode"
    r"|visual studio|windows|darwin|macos|osx|android|emscripten|(?<![a-z])cl(\.exe)?\"|libc\+\+"
    r"|system_name|\$env\{"
)


@dataclass(frozen=True, kw_only=True)
class Preset:
    name: str
    variables: Mapping[str, str]


def first_cmake(scan: ProjectScan) -> str | None:
    """Give the CMake that can read the presets, if that is a recent one."""
    version = _read(scan, _first_file(scan)).get("version")
    return _FIRST_CMAKE.get(version) if isinstance(version, int) else None


def choose(scan: ProjectScan) -> Preset | None:
    """Take a preset that builds the tests, or the default one, if it needs no tool of its own."""
    listed = _configure_presets(scan, _first_file(scan), set())[:_MOST_PRESETS]
    by_name = {str(each.get("name")): each for each in listed}
    usable = []
    for name, preset in by_name.items():
        merged = _inherited(name, by_name)
        about = json.dumps([name, {k: v for k, v in merged.items() if k not in _WORDS_FOR_PEOPLE}])
        if not (preset.get("hidden") or is_unusual(name) or _FOR_ANOTHER_PURPOSE.search(about)):
            variables = {key: _value(value) for key, value in merged["cacheVariables"].items()}
            usable.append(Preset(name=name, variables=variables))
    usable.sort(key=lambda each: (each.name != "default", len(each.variables)))
    default = (each for each in usable if each.name == "default" and not _says(each, False))
    return next((each for each in usable if _says(each, True)), None) or next(default, None)


_WORDS_FOR_PEOPLE = ("description", "displayName", "vendor")


def _says(preset: Preset, tests: bool) -> bool:
    """Tell whether a preset switches the tests on, or off."""
    for name, value in preset.variables.items():
        wanted = True if "DEVELOPER_MODE" in name else switches_tests(name)
        if wanted is not None and truth_of(value) is (wanted == tests):
            return True
    return False


def _first_file(scan: ProjectScan) -> Path:
    return scan.root / scan.below / "CMakePresets.json"


def _read(scan: ProjectScan, path: Path) -> dict[str, Any]:
    try:
        data = json.loads(scan.text(path))
    except (ValueError, RecursionError):  # CMake will say what is wrong, if it is asked for one
        return {}
    return data if isinstance(data, dict) else {}


def _listed(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _configure_presets(scan: ProjectScan, path: Path, seen: set[Path]) -> list[dict[str, Any]]:
    real = own_file(path, scan.root) if len(seen) < _MOST_FILES else None
    if real is None or real in seen:
        return []
    seen.add(real)
    data = _read(scan, path)
    presets = list(filter(_is_preset, _listed(data.get("configurePresets"))[:_MOST_PRESETS]))
    for name in _listed(data.get("include"))[:_MOST_FILES]:
        if isinstance(name, str):
            presets += _configure_presets(scan, path.parent / name, seen)
    return presets


def _is_preset(value: object) -> bool:
    try:
        text = json.dumps(value)
    except RecursionError:
        return False
    is_small = len(text) <= _LONGEST_PRESET and text.count("{") + text.count("[") < 500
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
    variables: dict[str, Any] = {}
    for each in reversed(lineage):
        merged |= presets[each]
        if isinstance(own := presets[each].get("cacheVariables"), dict):
            variables |= own
    return merged | {"cacheVariables": variables}


def _value(variable: object) -> str:
    return str(variable.get("value") if isinstance(variable, dict) else variable)
