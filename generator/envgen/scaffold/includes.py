"""Reads the headers that a project's sources include."""

import re

from envgen.buildsystems.scan import ProjectScan

_DIRECTIVE = re.compile(r'^[ \t]*#[ \t]*(if|endif|include)(\w*)[ \t]*[<"]?([^\s>"]*)', re.MULTILINE)


def read(scan: ProjectScan) -> None:
    """Ask for the headers that are included outside any #if, unless the project holds them."""
    for file, text in scan.files(r".*\.(c|cc|cpp|cxx|cu|h|hh|hpp|cuh)", quietly=True):
        depth = 0
        for number, (directive, variety, name) in enumerate(_DIRECTIVE.findall(text)):
            guard = number == 0 and variety == "ndef"
            if directive != "include":
                depth += -1 if directive == "endif" else not guard
            elif depth <= 0 and not scan.holds(name):
                scan.want("header", name, file, required=False)
