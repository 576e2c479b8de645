"""Reads what configure.ac and Makefile.am ask for."""

import re

from envgen.buildsystems.make import reader as makefiles
from envgen.buildsystems.scan import ProjectScan, uncommented, wanted_setting

_MACRO_PROGRAMS = {
    "AC_PROG_YACC": "bison",
    "A[CM]_PROG_LEX": "flex",
    "AM_PATH_PYTHON": "python3",
    "AC_PROG_F(C|77)": "gfortran",
    "AM_GNU_GETTEXT": "msgfmt",
    "GTK_DOC_CHECK": "gtkdocize",
}
_MACRO = re.compile(r"\b((?:AC|PKG)_[A-Z_]+)\(([^,)]*),?([^,)]*)(,?)")


def read(scan: ProjectScan) -> None:
    for file, text in scan.files(r"configure\.(ac|in)"):
        text = re.sub(r"[][\"]|\bdnl\b.*|\\\n", "", uncommented(text))
        for macro, first, second, more in _MACRO.findall(text):
            first = first.strip()
            if macro == "PKG_CHECK_MODULES":
                scan.want_modules(second, file, required=not more)
            elif macro == "AC_CHECK_LIB":
                scan.want("library", first, file, required=False)
            elif macro == "AC_SEARCH_LIBS":
                scan.want_modules(second, file, required=False)
            elif macro.startswith("AC_CHECK_HEADER"):
                for header in first.split():
                    scan.want("header", header, file, required=False)
            elif re.fullmatch("AC_(CHECK|PATH)_PROGS?", macro):
                scan.want("program", second.strip().partition(" ")[0], file, required=False)
            elif macro == "AC_ARG_ENABLE" and wanted_setting(first) and "--enable-" in second:
                scan.switch(f"--enable-{first.replace('_', '-')}", first)
        for pattern, program in _MACRO_PROGRAMS.items():
            if re.search(pattern, text):
                scan.want("program", program, file, required=True)
    makefiles.read(scan, r"Makefile\.am")
    if (scan.root / "Makefile.am").is_file():
        scan.settings["build_dir"] = (".", "as `./configure && make` does")
