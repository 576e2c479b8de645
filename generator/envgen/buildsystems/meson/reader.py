"""Reads what meson.build and its options ask for."""

import re

from envgen.buildsystems.reading import own_file
from envgen.buildsystems.scan import ProjectScan, uncommented, wanted_setting

_KINDS = {
    "dependency": "library",
    "find_library": "library",
    "find_program": "program",
    "has_header": "header",
}
_CALL = re.compile(
    rf"\b({'|'.join(_KINDS)})\s*\(\s*+\[?\s*'([^']+)'((?:[^()]|\([^()]*\)){{0,600}})"
)
_PROGRAMS = {
    r"import\('python3?'\)": "python3",
    r"import\('i18n'\)": "msgfmt",
    r"\bproject\([^()]*'cuda'": "nvcc",
    r"\bproject\([^()]*'fortran'": "gfortran",
}


def read(scan: ProjectScan) -> None:
    for file, text in scan.files(r"meson\.build"):
        text = uncommented(text)
        for found in _CALL.finditer(text):
            call, name, rest = found.groups()
            line = text[max(found.start() - 1000, 0) : found.start()].rpartition("\n")[2]
            nested = line[:1].isspace()  # most often in an if
            optional = call == "has_header" or re.search(
                r"required\s*:\s*(?!\s|true)|fallback", rest
            )
            scan.want(_KINDS[call], name, file, required=not (optional or nested))
            for part in re.findall(r"'([a-z_]+)'", rest) if name == "boost" else ():
                scan.want("library", f"boost_{part}", file, required=False)
        for pattern, program in _PROGRAMS.items():
            if re.search(pattern, text):
                scan.want("program", program, file, required=True)
        if version := re.search(r"meson_version\s*:\s*'\s*>=?\s*(1\.[1-9]\d?|[2-9]\.\d\d?)", text):
            scan.pip[f"meson>={version[1]}"] = scan.name(file)  # newer than Debian 12's
    _read_options(scan)
    for file in sorted(scan.root.glob("subprojects/*.wrap")):
        if own_file(file, scan.root):
            scan.network["configure"] = f"{scan.name(file)} downloads"
            break


def _read_options(scan: ProjectScan) -> None:
    options = scan.text(scan.root / "meson.options")
    options = options or scan.text(scan.root / "meson_options.txt")
    for option in re.split(r"\boption\s*\(", uncommented(options))[1:]:
        name = re.match(r"\s*'([^']+)'", option)
        default = re.search(r"value\s*:\s*'?(true|false|enabled|disabled)\b", option)
        if name and default and (on := wanted_setting(name[1])) is not None:
            values = (
                ("false", "true") if default[1] in ("false", "true") else ("disabled", "enabled")
            )
            if values[on] != default[1]:
                scan.switch(f"-D{name[1]}={values[on]}", name[1])
