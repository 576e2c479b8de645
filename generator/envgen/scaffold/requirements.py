"""Reads the requirements of a project's tests, with their indexes and URLs."""

import re
from itertools import islice
from pathlib import Path

from envgen import limits
from envgen.buildsystems.python.package import other_test_requirements
from envgen.buildsystems.reading import own_file
from envgen.buildsystems.scan import ProjectScan
from envgen.errors import InputError
from envgen.formats.ini import parse_ini
from envgen.formats.requirements import is_developers_tool, logical_lines, parse_line
from envgen.matrix import values
from envgen.matrix.requirements_file import with_name
from envgen.secrets import redact
from envgen.util.requirements import LOGIN_WITH_VARIABLES

_MOST_FILES = 100
_MOST_LINES = 50_000
_MOST_INDEXES = 20
_FOR_TESTS = r"(tests?|testing)[-_]requirements\.txt|requirements[-_](tests?|testing)\.txt"
_FOR_DEVELOPERS = r"dev[-_]requirements\.txt|requirements[-_]dev\.txt"


def read(scan: ProjectScan) -> None:
    """Outside a Python package, the requirements at the root are often the docs'."""
    package = scan.is_python_package
    uses_python = any(want.name.lower().startswith("python") for want in scan.wants)
    seen: set[Path] = set()
    for file in scan.paths(rf"requirements\.txt|tests?\.txt|{_FOR_TESTS}|{_FOR_DEVELOPERS}"):
        directory = scan.name(file.parent)
        if scan.below:
            directory = directory.removeprefix(scan.below).removeprefix("/") or "."
        listed = file.name.startswith("test") and "requirements" not in file.name
        if directory not in (("requirements",) if listed else (".", "test", "tests")):
            continue
        for_tests = directory != "." or re.fullmatch(_FOR_TESTS, file.name)
        if package or uses_python or for_tests:
            _file(scan, file, seen)
    if package:
        _tox(scan)
        for origin, lines in other_test_requirements(scan.root / scan.below).items():
            _lines(scan, "\n".join(lines), scan.root / scan.below / origin, set())


def _file(scan: ProjectScan, file: Path, seen: set[Path]) -> None:
    real = own_file(file, scan.root) if len(seen) < _MOST_FILES else None
    if real is None or real in seen or not real.is_relative_to(scan.root):
        return
    seen.add(real)
    text = scan.text(file, limits.REQUIREMENTS_FILE)
    if _holds_login(text):  # which stays out of the draft
        scan.want_requirement(f"-r {scan.name(file)}", file)
    else:
        _lines(scan, text, file, seen)


def _holds_login(text: str) -> bool:
    """Tell whether a URL has credentials written out, and not as ${VARIABLE}."""
    for _, line in islice(logical_lines(text), _MOST_LINES):
        if "://" in line:
            plain = LOGIN_WITH_VARIABLES.sub("", line[:4000]).replace("://git@", "://")
            if redact(plain) != plain:
                return True
    return False


def _lines(scan: ProjectScan, text: str, file: Path, seen: set[Path]) -> None:
    """Take the requirements, indexes and constraints, and follow `-r`."""
    main_index = ""
    for _, written in islice(logical_lines(text), _MOST_LINES):
        try:
            line = parse_line(written)
        except InputError:
            continue
        requirement = line.requirement
        for option, value in line.options:
            if option == "--requirement":
                _file(scan, file.parent / value, seen)
            elif option == "--constraint" and own_file(file.parent / value, scan.root):
                scan.want_requirement(f"-c {scan.name(file.parent / value)}", file)
            elif option == "--editable":
                requirement = value
            elif option == "--extra-index-url":
                _index(scan, value, file)
            elif option == "--index-url":
                main_index = value
            elif option == "--find-links":
                scan.note(
                    f"{scan.name(file)} has --find-links, which cannot be locked. Add an index "
                    "for those packages under packages.pip_indexes."
                )
        if requirement and not scan.has_enough_requirements:
            _requirement(scan, requirement, file)
    if main_index:  # which is asked after the extra ones
        _index(scan, main_index, file)


def _requirement(scan: ProjectScan, text: str, file: Path) -> None:
    """Pass over a path, and one of tox's conditions or substitutions."""
    try:
        requirement = values.pip_package(with_name(text)) if len(text) <= 1000 else ""
    except (InputError, RecursionError):
        return
    if requirement and not is_developers_tool(requirement) and not _holds_login(requirement):
        scan.want_requirement(requirement, file)


def _index(scan: ProjectScan, url: str, file: Path) -> None:
    try:
        if len(scan.pip_indexes) < _MOST_INDEXES and not _holds_login(url):
            scan.pip_indexes.setdefault(values.pip_index(url), scan.name(file))
    except InputError as error:
        scan.note(f"An index of {scan.name(file)} is passed over: {error.cause}.")


def _tox(scan: ProjectScan) -> None:
    file = scan.root / scan.below / "tox.ini"
    text = scan.text(file)
    try:
        config = parse_ini(text, file.name)
    except InputError:
        scan.notes.append("tox.ini cannot be read, so it is passed over.")
    else:
        _lines(scan, config.get("testenv", {}).get("deps", ""), file, set())
