"""Reads CMake files along the branches that a default build on Linux may take."""

import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path

from envgen.buildsystems.cmake import presets
from envgen.buildsystems.cmake.conditions import (
    PLATFORM,
    Truth,
    evaluate,
    every,
    negated,
    some,
    truth_of,
)
from envgen.buildsystems.cmake.files import (
    CLOSES_BLOCK,
    LONGEST_WORD,
    OPENS_BLOCK,
    CMakeFiles,
    outline,
)
from envgen.buildsystems.cmake.missing_tests import as_options, is_plain, options_for_tests
from envgen.buildsystems.names import builds_docs
from envgen.buildsystems.scan import ProjectScan
from envgen.util.patterns import version_key

_LANGUAGES = {"CUDA": "nvcc", "Fortran": "gfortran", "ASM_NASM": "nasm"}
_FETCHES = ("fetchcontent_declare", "cpmaddpackage", "cpmfindpackage")


def read(scan: ProjectScan) -> None:
    """Read once for the options and their defaults, and again with those that `init` sets."""
    read_with(scan, _choose_options(scan))


def read_with(scan: ProjectScan, given: Mapping[str, str]) -> None:
    reader, top = _Reader(scan, given), scan.root / scan.below
    reader.walk(top / "CMakeLists.txt", top, True, 0)
    if "preset" in scan.settings and (first := presets.first_cmake(scan)):
        reader.lowest.append((first, f"CMakePresets.json needs {first} or later"))
    if reader.lowest:
        version, why = max(reader.lowest, key=lambda each: version_key(each[0]))
        scan.axes["cmake"] = (f">={version}", why)


def _choose_options(scan: ProjectScan) -> dict[str, str]:
    """Take a preset, and switch on the options that stand between a build and its tests."""
    given, top = {}, scan.root / scan.below
    if preset := presets.choose(scan):
        scan.settings["preset"] = (preset.name, "from CMakePresets.json")
        given = dict(preset.variables)
    defaults = _Reader(ProjectScan(root=scan.root), given)
    defaults.walk(top / "CMakeLists.txt", top, True, 0)
    values = {name: bool(truth_of(value)) for name, value in (defaults.options | given).items()}
    project = outline(scan.root, scan.below)
    ways = options_for_tests(project, values)
    chosen = dict(ways[0]) if ways and is_plain(ways[0], project) else {}
    chosen |= {name: False for name in defaults.options if builds_docs(name) and values[name]}
    for option, (name, on) in zip(as_options(chosen), chosen.items(), strict=True):
        scan.switch(option, name)
        given[name] = "ON" if on else "OFF"
    return given


class _Reader:
    def __init__(self, scan: ProjectScan, given: Mapping[str, str]) -> None:
        self.scan = scan
        self.variables = {
            **PLATFORM,
            **{name: value[:LONGEST_WORD] for name, value in given.items()},
        }
        self.options: dict[str, str] = {}  # each with its default
        self.unfound: dict[str, str] = {}  # what optional searches set when they find nothing
        self.lowest: list[tuple[str, str]] = []
        self.files = CMakeFiles(scan.root)
        self.modules = {path.stem: path for path in scan.paths(r".*\.cmake")}

    def walk(
        self, path: Path, directory: Path, reached: Truth, depth: int, extra: bool = False
    ) -> None:
        """Read a file and those that it includes. `extra`: only an optional find leads to it."""
        if not (file := self.files.claim(path, depth)):
            return
        directories = _directory_variables(self.scan.root, directory, file)
        # This branch is taken; it or an earlier one is; it needs something optional.
        blocks: list[tuple[Truth, Truth, bool]] = []
        for command, words in self.files.commands(file):
            self.variables |= directories
            arguments = [self._expanded(word) for word in words]
            optional = extra or any(needs for _, _, needs in blocks)
            if command in OPENS_BLOCK:
                truth = evaluate(self._names(words), self.variables) if command == "if" else None
                blocks.append((truth, truth, command == "if" and self._needs_optional(words)))
            elif command in ("elseif", "else") and blocks:
                truth = command == "else" or evaluate(self._names(words), self.variables)
                earlier, needs = blocks[-1][1], command == "elseif" and self._needs_optional(words)
                blocks[-1] = (every(negated(earlier), truth), some(earlier, truth), needs)
            elif command in CLOSES_BLOCK:
                del blocks[-1:]
            elif (here := every(reached, *(taken for taken, _, _ in blocks))) is False:
                continue
            elif command == "return" and here:
                return
            elif command == "add_subdirectory" and arguments:
                below = directory / arguments[0]
                self.walk(below / "CMakeLists.txt", below, here, depth + 1, optional)
            elif command == "include" and arguments:
                if arguments[0] == "CTest":
                    self._settings("option", ["BUILD_TESTING", "", "ON"], here)
                module = self.modules.get(arguments[0], directory / arguments[0])
                self.walk(module, directory, here, depth + 1, optional)
            elif arguments:
                self._settings(command, arguments, here)
                self._dependencies(command, arguments, file, here, optional)
                self._downloads(command, arguments, file)
                self._versions(command, arguments, file)

    def _expanded(self, word: str) -> str:
        return re.sub(r"\$\{(\w+)\}", lambda m: self.variables.get(m[1], m[0]), word)[:LONGEST_WORD]

    def _names(self, words: list[str]) -> list[str]:
        """Expand the words of a condition, where ${NAME} means what NAME does."""
        return [
            name if (name := word.strip("${}")) in self.variables else self._expanded(word)
            for word in words
        ]

    def _needs_optional(self, condition: list[str]) -> bool:
        return evaluate(self._names(condition), ChainMap(self.unfound, self.variables)) is False

    def _settings(self, command: str, arguments: list[str], here: Truth) -> None:
        name, *rest = arguments
        if command == "project":
            self.variables["PROJECT_NAME"] = name
            self.variables.setdefault("CMAKE_PROJECT_NAME", name)
        elif command.endswith("option") or (command == "set" and "CACHE" in rest):
            value = next(iter(rest if command == "set" else rest[1:]), "OFF")
            self.options.setdefault(name, value)
            certain = here and command != "cmake_dependent_option"
            self.variables.setdefault(name, value if certain or not truth_of(value) else "?")
        elif command == "set" and here:
            self.variables[name] = " ".join(rest)[:LONGEST_WORD]
        elif command in ("set", "unset"):
            self.variables.pop(name, None)

    def _dependencies(
        self, command: str, arguments: list[str], file: Path, here: Truth, optional: bool
    ) -> None:
        scan, (first, *rest) = self.scan, arguments
        required = "REQUIRED" in rest and not optional and bool(here)
        if command.startswith("find_") and "REQUIRED" not in rest:
            self.unfound |= dict.fromkeys((first, f"{first}_FOUND", f"{first.upper()}_FOUND"), "")
        elif command == "check_language":
            self.unfound[f"CMAKE_{first}_COMPILER"] = ""
        names = [word for word in rest if not re.fullmatch(r"[A-Z_]+|[\d.]+", word)]
        if command == "find_package":
            scan.want("library", first, file, required=required)
            for part in names if first == "Boost" else ():
                scan.want("library", f"boost_{part}", file, required=False)
            if "NumPy" in names:
                scan.want("module", "numpy", file, required=required)
        elif "FIND_PACKAGE_ARGS" in rest:  # it downloads only what is not installed
            scan.want("library", first, file, required=False)
        elif command in ("pkg_check_modules", "pkg_search_module"):
            modules = " ".join(word for word in rest if not re.fullmatch("[A-Z_]+", word))
            scan.want_modules(modules, file, required=required and "check" in command)
        elif command in ("find_library", "find_path", "find_program") and names:
            kind = "header" if command == "find_path" else command.removeprefix("find_")
            scan.want(kind, names[0], file, required=required)
        elif command in ("project", "enable_language"):
            for language in _LANGUAGES.keys() & set(arguments):
                scan.want(
                    "program", _LANGUAGES[language], file, required=bool(here) and not optional
                )
        elif command == "target_link_libraries":
            for name in rest:
                if name.startswith(("CUDA::", "-l")):
                    library = name.removeprefix("CUDA::").removeprefix("-l")
                    scan.want("library", library, file, required=False)

    def _downloads(self, command: str, arguments: list[str], file: Path) -> None:
        scan, text = self.scan, " ".join(arguments)
        if command in _FETCHES or (command, arguments[0]) == ("file", "DOWNLOAD"):
            scan.network.setdefault("configure", f"{scan.name(file)} downloads")
        elif command == "externalproject_add" and re.search(r"_REPOSITORY|\bURL\b", text):
            scan.network.setdefault("build", f"{scan.name(file)} has an ExternalProject")
        elif command.startswith("add_custom_") or command == "add_test":
            scan.note_downloads(text, "test" if command == "add_test" else "build", file)

    def _versions(self, command: str, arguments: list[str], file: Path) -> None:
        text = " ".join([command, *arguments[:2]])
        if found := re.match(r"cmake_minimum_required VERSION (\d+\.\d+)", text):
            name = self.scan.name(file)
            self.lowest.append((found[1], f"{name} asks for {found[1]} or later"))


def _directory_variables(root: Path, directory: Path, file: Path) -> dict[str, str]:
    return {
        "CMAKE_SOURCE_DIR": str(root),
        "PROJECT_SOURCE_DIR": str(root),
        "CMAKE_CURRENT_SOURCE_DIR": str(directory),
        "CMAKE_CURRENT_LIST_DIR": str(file.parent),
    }
