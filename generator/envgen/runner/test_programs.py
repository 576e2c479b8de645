"""Finds the test programs among those that a build linked. Pure."""

import posixpath
from pathlib import PurePosixPath

from envgen.buildsystems import names
from envgen.record.model import BuildRecord
from envgen.record.reach import Link, links_of
from envgen.record.usage import fingerprints_loaded
from envgen.source.snapshot import SourceVersion


def linked_tests(record: BuildRecord, source: SourceVersion) -> list[str]:
    """List the programs that the build step made of test code, by their paths from the source."""
    tools = fingerprints_loaded(record, ["build"])
    test_files, found = set(source.test_files), set()
    for link in links_of(record, set(source.own_code)):
        if link.command.step != "build" or link.output.kind != "program" or _is_fuzzer(link):
            continue
        path = _path_of(link, record)
        directory, name = posixpath.split(path)
        if names.is_vendored(directory):
            continue
        tests = {each for each in link.sources if each in test_files}
        tests.update(filter(names.is_in_test_directory, link.sources))
        # The product may hold a self-test, and a generator may lie among the tests.
        is_product = any(
            PurePosixPath(each).stem in ("main", name) for each in link.sources - tests
        )
        is_placed = bool(tests) or names.mentions_tests(posixpath.basename(directory))
        is_tool = link.output.fingerprint in tools
        is_other = is_product or is_tool or names.is_benchmark(name)
        if names.mentions_tests(name) or (is_placed and not is_other):
            found.add(path)
    return sorted(found)


def linked_by_test_step(record: BuildRecord) -> list[str]:
    """List the programs that only the test step made. They are tests, whatever their names."""
    made: dict[str, set[str]] = {"build": set(), "test": set()}
    for link in links_of(record, ()):
        if link.command.step in made and link.output.kind == "program" and not _is_fuzzer(link):
            made[link.command.step].add(_path_of(link, record))
    return sorted(made["test"] - made["build"])


def _path_of(link: Link, record: BuildRecord) -> str:
    path = posixpath.relpath(link.output.path, record.root)
    return f"/{path}".replace("/.libs/", "/")[1:]  # libtool's script finds the libraries


def _is_fuzzer(link: Link) -> bool:
    """Tell whether it has libFuzzer's `main`, which never returns."""
    options = (each.partition("=") for each in link.command.arguments)
    return any(name == "-fsanitize" and "fuzzer" in value.split(",") for name, _, value in options)
