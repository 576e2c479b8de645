"""Finds the environment variables under which CMake files build their CUDA code."""

import re
from collections.abc import Iterator

from envgen.buildsystems import names
from envgen.buildsystems.reading import text_of
from envgen.buildsystems.suggestions import BuiltTree, Suggestion, suggest_cuda

_READ = re.compile(r'ENV\{(\w+)\}(?:"?\s+(?:STREQUAL|EQUAL|MATCHES)\s+"?(\w+))?')
_MOST_FILES = 40


def ways_to_cuda(tree: BuiltTree) -> Iterator[Suggestion]:
    """Read the files, since a trace shows only what an unset variable became. A build decides."""
    files = [name for name in tree.sources if name.endswith(("CMakeLists.txt", ".cmake"))]
    source, settings = tree.project.source, dict[str, str]()
    for file in sorted(filter(tree.is_own, files), key=len)[:_MOST_FILES]:
        for name, value in _READ.findall(text_of(source / file, source)):
            if names.switches_cuda(name) and not settings.get(name):
                settings[name] = value
    for name, value in settings.items():
        yield suggest_cuda(f"the variable {name}", {"env": {name: value or "1"}})
