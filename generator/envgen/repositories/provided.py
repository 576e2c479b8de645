"""What a package's files provide to a build, such as a header or a CMake package. Pure."""

import re
from collections.abc import Iterator

_TRIPLET = r"(?:\w+-linux-gnu\w*/)?"
_PYTHON = r"(?:lib/python3[.\d]*/)?(?:dist|site)-packages/"
_ENTRY = re.compile(
    rf"""^(?:usr/)?(?:
        include/{_TRIPLET}(?P<header>\S+)
      | s?bin/(?P<program>[^/\s]+)
      | (?:lib/{_TRIPLET}|share/)pkgconfig/(?P<pkgconfig>[^/\s]+)\.pc
      | (?:lib|share)/\S*/(?P<cmake>[^/\s]+?)(?:Config|-config)\.cmake
      | lib/{_TRIPLET}lib(?P<library>[^/\s]+\.(?:so[.\d]*|a))
      | src/(?P<source>\S+\.(?:c|cc|cpp|cxx))
      | share/aclocal/(?P<macro>[^/\s]+)\.m4
      | (?:lib/{_TRIPLET}|share/)perl5?/(?:[\d.]+/)?(?P<perl>\S+\.pm)
      | {_PYTHON}(?P<pypi>[\w.]+?)(?:\._\w+)?(?:-\d[^/\s]*)?\.(?:egg|dist)-info
        (?:/PKG-INFO|/METADATA)?
      | {_PYTHON}(?P<module>\w+)(?:/__init__\.py|\.py|\.cpython\S+)
    )\s+(?P<packages>\S+)$""",
    re.VERBOSE | re.MULTILINE,
)


def things_in(listing: str) -> Iterator[tuple[str, str, str]]:
    """Give the kind, the name and the package of each thing, from lines as Contents has them."""
    for match in _ENTRY.finditer(listing):
        kind, name = next((k, v) for k, v in match.groupdict().items() if v)
        for package in match["packages"].split(","):
            yield kind, name.lower() if kind == "cmake" else name, package.rpartition("/")[2]


def spellings(kind: str, name: str) -> list[tuple[str, str]]:
    """List what to look for, in order. CMake's own Find modules look for libraries and programs."""
    bare = name.lower().removeprefix("lib")
    libraries = [("library", f"{each}{end}") for each in (name, bare) for end in (".so", ".a")]
    pkgconfig = [("pkgconfig", each) for each in (name, bare, f"lib{bare}")]
    if kind == "library" and ".so" in name:
        return [("library", name.removeprefix("lib"))]
    if kind == "macro":  # autoconf-archive names each file after its macro
        words = name.lower().split("_")
        starts = [words[:count] for count in range(len(words), 0, -1)]
        return [("macro", joint.join(start)) for start in starts for joint in "_-"]
    return {
        "library": [*libraries, *pkgconfig],
        "pkg-config": [pkgconfig[0], ("cmake", name.lower()), *pkgconfig[1:]],
        "cmake": [("cmake", name.lower()), *pkgconfig, *libraries, ("program", name.lower())],
        "program": [("program", name.removeprefix("/usr").removeprefix("/bin/"))],
        "module": [("module", name.partition(".")[0])],
    }.get(kind, [(kind, name)])
