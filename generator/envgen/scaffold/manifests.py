"""Reads the lists of needs that a project keeps for package managers."""

import json
import re
from itertools import islice
from pathlib import Path
from typing import Any

from debian.deb822 import Deb822, PkgRelation

from envgen import limits
from envgen.buildsystems.names import is_about_tests
from envgen.buildsystems.python.package import setuptools_test_requirements
from envgen.buildsystems.reading import own_file
from envgen.buildsystems.scan import ProjectScan, uncommented
from envgen.errors import InputError
from envgen.formats.ini import parse_ini
from envgen.formats.requirements import logical_lines, parse_line
from envgen.util.requirements import normalized

_MOST_FILES = 100
_MOST_LINES = 50_000
_MOST_RELATIONS = 1000
_FOR_TESTS = r"(tests?|testing)[-_]requirements\.txt|requirements[-_](tests?|testing)\.txt"
_FOR_DEVELOPERS = r"dev[-_]requirements\.txt|requirements[-_]dev\.txt"
# Whole names, as PyPI normalises them: flake8-bugbear and myst-sphinx, but not blackjax or bumps.
_DEVELOPERS_TOOLS = re.compile(
    r"black|blacken-docs|build|bump(2?version|-my-version|ver)|check-manifest|cibuildwheel"
    r"|clang-(format|tidy)|codecov|coveralls|furo|ipython|isort|mypy|nox|pre-commit(-hooks)?|ruff"
    r"|py(codestyle|docstyle|flakes|right)|twine|jupyter(lab|-book)?|types-.+"
    r"|(flake8|mkdocs|mkdocstrings|pylint|tox)(-.+)?|(.+-|nb)?sphinx(contrib|ext)?(-.+)?"
)
# numpy>=2, but no URL or path, and none of tox's conditions or substitutions.
_PLAIN_REQUIREMENT = re.compile(r"(?P<name>[A-Za-z][\w.-]{0,200}+)[^@:\\/{]{0,400}")
_NOT_LINUX = re.compile(r"!\s*linux|^(?!.*(linux|!))")


def vcpkg(scan: ProjectScan) -> None:
    file = scan.root / "vcpkg.json"
    try:
        manifest = json.loads(scan.text(file) or "{}")
        needs: list[Any] = list(manifest.get("dependencies", ()))
        defaults = set(map(str, manifest.get("default-features", ())))
        for name, feature in manifest.get("features", {}).items():
            if is_about_tests(name) or name in defaults:
                needs += feature.get("dependencies", ())
        for need in needs:
            entry = {"name": need} if isinstance(need, str) else need
            here = not _NOT_LINUX.search(entry.get("platform", "linux"))
            if here and not entry["name"].startswith("vcpkg-"):
                scan.want("library", entry["name"], file, required=True)
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        scan.notes.append("vcpkg.json is not a valid manifest, so it is passed over.")


def conan(scan: ProjectScan) -> None:
    file = scan.root / "conanfile.txt"
    section = ""
    for line in map(str.strip, uncommented(scan.text(file)).splitlines()):
        if line.startswith("["):
            section = line
        elif section.endswith("requires]") and "/" in line:
            kind = "library" if section in ("[requires]", "[test_requires]") else "requirement"
            scan.want(kind, line.partition("/")[0], file, required=True)
    file = scan.root / "conanfile.py"
    for name in re.findall(r"""["']([a-z][\w+.-]*)/[\d[]""", uncommented(scan.text(file))):
        scan.want("library", name, file, required=False)


def requirements(scan: ProjectScan) -> None:
    """Read the requirements of tests. Outside Python, those at the root are often the docs'."""
    package = scan.is_python_package
    seen: set[Path] = set()
    for file in scan.paths(rf"requirements\.txt|tests?\.txt|{_FOR_TESTS}|{_FOR_DEVELOPERS}"):
        directory = scan.name(file.parent)
        listed = file.name.startswith("test") and "requirements" not in file.name
        if directory not in (("requirements",) if listed else (".", "test", "tests")):
            continue
        for_tests = directory != "." or re.fullmatch(_FOR_TESTS, file.name)
        uses_python = any(want.name.lower().startswith("python") for want in scan.wants)
        if package or uses_python or for_tests:
            _requirements_file(scan, file, seen)
    if package:
        _tox(scan)
        for origin, lines in setuptools_test_requirements(scan.root).items():
            _requirement_lines(scan, "\n".join(lines), scan.root / origin, set())


def _requirements_file(scan: ProjectScan, file: Path, seen: set[Path]) -> None:
    real = own_file(file, scan.root) if len(seen) < _MOST_FILES else None
    if real is None or real in seen or not real.is_relative_to(scan.root):
        return
    seen.add(real)
    text = scan.text(file, limits.REQUIREMENTS_FILE)
    _requirement_lines(scan, text, file, seen)


def _requirement_lines(scan: ProjectScan, text: str, file: Path, seen: set[Path]) -> None:
    """Take the plain requirements, and follow `-r`. Any other line is passed over."""
    for _, written in islice(logical_lines(text), _MOST_LINES):
        try:
            line = parse_line(written)
        except InputError:
            continue
        for option, value in line.options:
            if option == "--requirement":
                _requirements_file(scan, file.parent / value, seen)
        found = _PLAIN_REQUIREMENT.fullmatch(line.requirement)
        if found and not _DEVELOPERS_TOOLS.fullmatch(normalized(found["name"])):
            scan.want_requirement(line.requirement, file)


def _tox(scan: ProjectScan) -> None:
    file = scan.root / "tox.ini"
    text = scan.text(file)
    try:
        config = parse_ini(text, file.name)
    except InputError:
        scan.notes.append("tox.ini cannot be read, so it is passed over.")
    else:
        _requirement_lines(scan, config.get("testenv", {}).get("deps", ""), file, set())


def debian(scan: ProjectScan) -> None:
    file = scan.root / "debian" / "control"
    source = Deb822(scan.text(file))
    for field in ("Build-Depends", "Build-Depends-Arch"):
        entries = source.get(field, "").split(",")[:_MOST_RELATIONS]
        for entry in filter(None, (" ".join(each.split())[:500] for each in entries)):
            package = PkgRelation.parse_relations(entry)[0][0]
            architectures = package["arch"] or []
            here = [
                each for each in architectures if each.arch in ("amd64", "any-amd64", "linux-any")
            ]
            wanted = here[0].enabled if here else not any(each.enabled for each in architectures)
            if wanted and not re.search(r"<(!nodoc|[^!<=])", entry):
                scan.want("debian", package["name"], file, required=True)
