"""Finds the directories in which a checkout has build files."""

import os
from collections.abc import Iterator
from pathlib import Path

from envgen import buildsystems
from envgen.buildsystems import BuildSystem, names
from envgen.buildsystems.reading import own_directory, own_file, text_of

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu")
_DEEPEST = 3
_MOST_DIRECTORIES = 200  # in each directory
_MOST_ENTRIES = 5000  # that are counted in each


def build_directory(source: Path, system: str | None) -> str:
    """Give the subdirectory to build in. It is empty if the top has build files, or none has."""
    for directory in ("", *directories_below(source)):
        present = [each.name for each in buildsystems.present_in(source / directory)]
        if system in present or (present and not system):
            return directory
    return ""


def machine_file(source: Path, system: BuildSystem) -> str:
    """Give the likes of build/Makefile.linux, if no usual build file is for most of the sources.

    One in a directory with no sources is run from the top.
    """
    if not system.machine_files or buildsystems.present_in(source):
        return ""
    below = [_count_sources(source / each) for each in directories_below(source)]
    if 0 in below or 2 * sum(below) > _count_sources(source):
        return ""
    first = list(_own_subdirectories(source, source))
    second = [path for each in first for path in _own_subdirectories(each, source)]
    found = []
    for directory in (source, *(each for each in (*first, *second) if not _count_sources(each))):
        for path in sorted(directory.glob(system.machine_files)):
            if own_file(path, source) and path.suffix not in (".am", ".in", ".inc"):
                found.append(path.relative_to(source).as_posix())
    best = max(found, key=names.fit_to_this_machine, default="")
    return best if names.fit_to_this_machine(best) > 0 else ""


def project_apart(source: Path) -> str:
    """Give a directory with most of the sources, which the build files at the top never name."""
    largest = next(iter(directories_below(source)), "")
    if not largest or 2 * _count_sources(source / largest) <= _count_sources(source):
        return ""
    files = [name for system in buildsystems.present_in(source) for name in system.files]
    text = "\n".join(text_of(source / name, source) for name in files)
    return "" if largest.partition("/")[0] in text else largest


def directories_below(source: Path) -> list[str]:
    """List the directories with build files of the project's own, the largest first.

    They lie up to three levels down, as build/linux/release does. One with no sources is taken to
    build those that no other holds. Among ports of like size, the one for CUDA goes first. Those
    for tests go last, as a library of headers may have no others.
    """
    found, unclaimed = [], 0
    for path in _own_subdirectories(source, source):
        if builders := list(_builders(path, source, _DEEPEST)):
            found += builders
        elif not names.is_test_directory(path.name):
            unclaimed += _count_sources(path)
    sizes = {path.relative_to(source): _count_sources(path) or unclaimed for path in found}
    largest = max(sizes.values(), default=0)

    def rank(path: Path) -> tuple[bool, bool, int, int, int]:
        is_for_tests = any(map(names.is_test_directory, path.parts))
        is_large = 2 * sizes[path] >= largest
        is_for_cuda = is_large and _count_sources(source / path, names.CUDA_SUFFIXES) > 0
        fit = names.fit_to_this_machine(str(path))
        return is_for_tests, not is_for_cuda, -sizes[path], -fit, len(path.parts)

    return [path.as_posix() for path in sorted(sizes, key=rank)]


def _builders(directory: Path, source: Path, levels: int) -> Iterator[Path]:
    if buildsystems.present_in(directory):
        yield directory
    elif levels > 1:
        for path in _own_subdirectories(directory, source):
            yield from _builders(path, source, levels - 1)


def _own_subdirectories(directory: Path, source: Path) -> Iterator[Path]:
    for path in sorted(directory.iterdir())[:_MOST_DIRECTORIES]:
        is_aside = names.is_vendored(path.name) or path.name.startswith(".")
        is_aside = is_aside or (names.is_example(f"{path.name}/") and path.name != "cmake")
        if is_aside or not own_directory(path, source):
            continue
        if not any((path / name).exists() for name in (".git", *buildsystems.BUILD_MARKERS)):
            yield path


def _count_sources(directory: Path, suffixes: tuple[str, ...] = _SOURCES) -> int:
    count = seen = 0
    for parent, directories, files in os.walk(directory):
        directories[:] = [
            name
            for name in directories
            if not (names.is_vendored(name) or os.path.lexists(Path(parent, name, ".git")))
        ]
        count += sum(name.endswith(suffixes) for name in files)
        seen += len(directories) + len(files)
        if seen > _MOST_ENTRIES:
            break
    return count
