"""Finds the cached variables whose default names a compiler or a toolkit of another machine."""

from collections.abc import Iterator

from envgen.buildsystems.base import BUILD
from envgen.buildsystems.cmake.trace import cache_in
from envgen.buildsystems.paths_here import is_place, place_here
from envgen.buildsystems.suggestions import BuiltTree, Suggestion

_MOST_TRIALS = 8


def ways_past(tree: BuiltTree, evidence: str) -> Iterator[Suggestion]:
    # CMake has checked what its own variables name, and what a search has found.
    cache = cache_in(tree.run(f"grep -E '^\\w+:(STRING|PATH)=' {BUILD}/CMakeCache.txt"))
    named = [
        (name, value)
        for name, value in cache.items()
        if is_place(value) and not name.startswith("CMAKE_")
        if "cuda" in value.lower() or "/bin/" in value or "/" not in value
    ]
    for name, value in named[:_MOST_TRIALS]:
        here = place_here(tree, value)
        if here and here != value:
            yield Suggestion(
                id="foreign-path",
                cause=f"{name} is {value}, which this environment does not have.",
                remedy={"project": {"options": [f"-D{name}={here}"]}},
                explains=value in evidence,
            )
