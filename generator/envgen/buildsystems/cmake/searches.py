"""What a traced configure run sought and did not find, and whether it would stop for that."""

import re
from collections.abc import Iterator
from dataclasses import replace

from envgen.buildsystems.cmake.trace import Call, Trace, is_true
from envgen.buildsystems.survey import Dependency

_COMPILERS = {"CUDA": "nvcc", "Fortran": "gfortran", "ASM_NASM": "nasm"}
_FILE_SEARCHES = {
    "find_library": "library",
    "find_path": "header",
    "find_file": "header",
    "find_program": "program",
}
_KEYWORD = re.compile(r"[A-Z_]+|[\d.]+")
_CUDA_LIBRARY = re.compile(r"CUDA::(\w+)|CUDA_(\w+)_LIBRARY-NOTFOUND")
_MODULE_NAME = re.compile(r"[\w.+-]+")


def missing(trace: Trace) -> list[Dependency]:
    found: list[Dependency] = []
    packages: list[tuple[Call, int]] = []  # each search under way, and where its own searches start
    last = 0  # where what the latest failed search lacks starts
    for call in trace.calls:
        if not call.arguments:
            continue
        if call.command == "find_package":
            packages.append((call, len(found)))
        elif call.command == "envgen_sought":
            if packages and packages[-1][0].arguments[0] == call.arguments[0]:
                search, start = packages.pop()
                is_found = any(map(is_true, call.arguments[1:]))
                found[start:] = [] if is_found else _package(search, found[start:])
                last = last if is_found else start
        elif call.command == "message":
            if found and found[-1].origin == call.file:  # it gives up for the last that it lacks
                last = min(last, len(found) - 1)
                found[last:] = [replace(each, required=True) for each in found[last:]]
        elif others := list(_others(call, trace)):
            last = len(found) + len(others) - 1
            found += others
    return list(dict.fromkeys(found))


def _package(search: Call, inner: list[Dependency]) -> list[Dependency]:
    """Name a package, with the first files that the project's own module for it did not find."""
    name, *rest = search.arguments
    asked = Dependency(kind="cmake", name=name, required="REQUIRED" in rest, origin=search.file)
    components = [word for word in rest if not _KEYWORD.fullmatch(word)]
    libraries = [each for each in inner if each.kind == "library"]
    of_components = [each for each in libraries if each.name in components]
    files = dict.fromkeys([*inner[:1], *(of_components or libraries[:1])])
    parts = [replace(each, required=asked.required) for each in files]
    for component in components:
        if name == "Boost":
            parts.append(replace(asked, kind="library", name=f"boost_{component}"))
        elif component == "NumPy":
            parts.append(replace(asked, kind="module", name="numpy"))
    return [*parts, asked]


def _others(call: Call, trace: Trace) -> Iterator[Dependency]:
    variable, *rest = call.arguments
    names = [word for word in rest if not _KEYWORD.fullmatch(word)]
    sought = Dependency(kind="", name="", required="REQUIRED" in rest, origin=call.file)
    if call.command in _FILE_SEARCHES:
        if names and trace.cache.get(variable, "").endswith("-NOTFOUND"):
            name = names[0].removeprefix("include/")  # as in the search for a prefix
            yield replace(sought, kind=_FILE_SEARCHES[call.command], name=name, has_own_path=True)
    elif call.command in ("pkg_check_modules", "pkg_search_module"):
        modules = filter(None, map(_MODULE_NAME.match, names))
        for module in () if trace.is_on(f"{variable}_FOUND") else modules:
            yield replace(sought, kind="pkg-config", name=module[0])
            if call.command == "pkg_search_module":  # any one will do
                break
    elif call.command == "target_link_libraries":
        # The toolkit's module looks for every library, and makes no target for one that it lacks.
        for library in filter(None, map(_CUDA_LIBRARY.fullmatch, rest)):
            name = library[1] or library[2]
            if trace.cache.get(f"CUDA_{name}_LIBRARY", "").endswith("-NOTFOUND"):
                yield replace(sought, kind="library", name=name, required=True)
    elif call.command in ("project", "enable_language", "check_language"):
        for language in sorted(_COMPILERS.keys() & set(call.arguments)):
            if not trace.is_on(f"CMAKE_{language}_COMPILER"):
                required = call.command != "check_language"
                yield replace(sought, kind="program", name=_COMPILERS[language], required=required)
