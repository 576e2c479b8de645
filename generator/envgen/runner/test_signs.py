"""Tells which of a project's files are tests, where their names or places may mislead."""

import re
from pathlib import Path

from envgen.buildsystems import names
from envgen.buildsystems.reading import text_of
from envgen.record.model import BuildRecord
from envgen.record.reach import links_of
from envgen.runner.test_programs import linked_tests
from envgen.source.snapshot import SourceVersion

_STARTS = re.compile(r"\bmain\s*\(|(?m:^\s*\w*TEST\w*\s*\()")  # a program, or a framework's case
_CHECKS = re.compile(r"assert|gradcheck|\bexit\(|\braise\b")


def signs_of_tests(record: BuildRecord, source: SourceVersion, root: Path) -> list[str]:
    """List the files which show that the project has tests."""
    signs = source.signs_of_tests()
    parts = _parts_of_products(record, source)
    if not parts.isdisjoint(signs):  # so the word has another sense here, as in a memory tester
        starting = [name for name in signs if _STARTS.search(text_of(root / name, root))]
        placed = filter(names.is_in_test_directory, source.own_code)
        signs = sorted({*starting, *placed, *source.test_scripts} - parts)
    signs = [name for name in signs if not names.is_of_one_example(name)]
    return [name for name in signs if not _is_a_demo(name, source, root)]


def plain_python_tests(source: SourceVersion, root: Path) -> list[str]:
    """List the scripts that test by running, in a project that has none for a runner to collect."""
    if any(name.endswith(".py") for name in source.test_files):
        return []
    return [
        name
        for name in source.own_code
        if name.endswith(".py") and names.is_in_test_directory(name)
        if not _is_a_demo(name, source, root)
    ]


def _parts_of_products(record: BuildRecord, source: SourceVersion) -> set[str]:
    """Find the files, outside any directory of tests, that a build with no test program linked."""
    if linked_tests(record, source):
        return set()
    links = links_of(record, set(source.own_code))
    linked = {name for link in links if link.command.step == "build" for name in link.sources}
    return {name for name in linked if not names.is_in_test_directory(name)}


def _is_a_demo(name: str, source: SourceVersion, root: Path) -> bool:
    """Tell whether a Python file is not named as a test, and checks nothing."""
    if not name.endswith(".py") or name in source.test_files or names.is_test_file(name):
        return False
    return not _CHECKS.search(text_of(root / name, root))
