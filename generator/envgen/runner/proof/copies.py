"""Recognises another copy of a component by the names of the files that it owns. Pure."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from envgen.buildsystems.names import is_vendored

# A version or a wheel's hash may follow the name. libprotobuf-c is not libprotobuf.
_LIBRARY = re.compile(r"lib([\w+-]+?)\d*(?:(?:\.|-r?\d|-[0-9a-f]{8})[^/]*)?\.(a|so(\.[\d.]+)?)")
_INCLUDE = re.compile(r"/include(?:/\w+-linux-\w+)?(?:/|$)")
_SHORTEST_MARK = 3
_FEW = 3  # so many libraries are all the component itself


def library_name(path: str) -> str:
    """Give `fftw` for libfftw3.so.3.6, and nothing for a file that is no library."""
    found = _LIBRARY.fullmatch(posixpath.basename(path))
    return found[1].lower() if found else ""


class Signature:
    """The names of a component's headers and libraries that no other project would have.

    Those are the ones named after it: `gtest/gtest.h` and `fftw3.h`, but not `version.h`.
    """

    def __init__(self, files: Collection[str], names: Iterable[str], rivals: Collection[str]):
        """`names` are the component's and its packages'. `rivals` could stand in its place."""
        libraries = set(filter(None, map(library_name, files)))
        marks = {re.sub(r"^lib|[\d.]*(-.*)?$", "", name.lower()) for name in names}
        if len(libraries) <= _FEW:
            marks |= libraries
        self._marks = tuple(mark for mark in marks if len(mark) >= _SHORTEST_MARK)
        self._libraries = set(filter(self._is_named_after_it, libraries))
        self._rival = re.compile("|".join(rf"c?{re.escape(r)}([op]|_.*)?" for r in rivals) or "$.")
        self._headers: dict[str, set[str]] = {}  # as they are included, by their last name
        included = {_INCLUDE.split(path)[-1] for path in files if _INCLUDE.search(path)} - {""}
        directories = set(map(posixpath.dirname, included))
        included -= directories
        for header in included if len(included) == 1 else self._distinctive(included):
            self._headers.setdefault(posixpath.basename(header), set()).add(header)

    def is_library(self, path: str) -> bool:
        name = library_name(path)
        return bool(name) and (name in self._libraries or bool(self._rival.fullmatch(name)))

    def may_be_header(self, path: str) -> bool:
        return path.rpartition("/")[2] in self._headers

    def is_header(self, path: str, searched: Collection[str]) -> bool:
        """Tell whether a file would do for one of its headers, given the -I directories."""
        directory, name = posixpath.split(path)
        headers = self._headers.get(name, ())
        if any("/" in header and path.endswith(f"/{header}") for header in headers):
            return True
        # A project's own utils/mpi.h only wraps the library.
        is_found = directory in searched or _INCLUDE.split(directory)[-1] == ""
        return name in headers and (is_found or is_vendored(directory))

    def _distinctive(self, headers: Iterable[str]) -> Iterator[str]:
        for header in headers:
            first, *rest = header.split("/")
            # A distribution may put them all in one more directory, such as opencv4.
            if rest and any(map(self._is_named_after_it, rest)):
                yield header
                if self._is_named_after_it(first):
                    yield "/".join(rest)
            elif self._is_named_after_it(first):
                yield header

    def _is_named_after_it(self, name: str) -> bool:
        word = name.lower().partition(".")[0]
        if word.startswith(self._marks) or word.removeprefix("c").startswith(self._marks):
            return True
        return len(word) > _SHORTEST_MARK and any(mark.endswith(word) for mark in self._marks)
