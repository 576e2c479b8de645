"""Reads the libraries and programs that makefiles ask for."""

import re

from envgen.buildsystems.scan import ProjectScan, uncommented

_CONDITIONAL = re.compile(r"^ *if(n?eq|n?def)?\b.*?(^ *endif|\Z)", re.MULTILINE | re.DOTALL)
_LINKED = re.compile(r"(?<![\w-])-l([\w+.-]+)")
_BUILT = re.compile(r"lib(?=([\w+.-]{1,100}?)\.(?:a|so)\b)")
_MODULES = re.compile(r"(?:pkg-config|PKG_?CONFIG[)}]) +([\w+.-][\w+. -]*)")
_PROGRAM = re.compile(r"(?m)(?:^\t[@-]?|=[ \t]*|/bin/)([a-z][\w+-]*)(?!\S)")


def read(scan: ProjectScan, names: str) -> None:
    """Read the makefiles whose names match a pattern."""
    for file, text in scan.files(names):
        text = uncommented(text.replace("\\\n", " "))
        always = _CONDITIONAL.sub("", text)
        built, always_linked = set(_BUILT.findall(text)), set(_LINKED.findall(always))
        for name in _LINKED.findall(text):
            if name not in built:
                scan.want("library", name, file, required=name in always_linked)
        always_asked = set(_MODULES.findall(always))
        for words in _MODULES.findall(text):
            modules = re.sub(r"(?<!\S)(-\S+|\d)\b", "", words)
            scan.want_modules(modules, file, required=words in always_asked)
        for program in dict.fromkeys(_PROGRAM.findall(text)):
            compiles = program in ("nvcc", "mpicc", "mpicxx", "gfortran")
            scan.want("program", program, file, required=compiles and program in always)
        for recipe in re.findall(r"(?m)^\t.*", text):
            scan.note_downloads(recipe, "build", file)
