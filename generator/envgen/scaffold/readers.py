"""Reads the build files that need no more than patterns, and the sources' own includes."""

import re

from envgen.buildsystems.reading import own_file
from envgen.scaffold.scan import ProjectScan, uncommented, wanted_setting

_MESON_KINDS = {
    "dependency": "library",
    "find_library": "library",
    "find_program": "program",
    "has_header": "header",
}
_MESON_CALL = re.compile(
    rf"\b({'|'.join(_MESON_KINDS)})\s*\(\s*+\[?\s*'([^']+)'((?:[^()]|\([^()]*\)){{0,600}})"
)
_MESON_PROGRAMS = {
    r"import\('python3?'\)": "python3",
    r"import\('i18n'\)": "msgfmt",
    r"\bproject\([^()]*'cuda'": "nvcc",
    r"\bproject\([^()]*'fortran'": "gfortran",
}
_MACRO_PROGRAMS = {
    "AC_PROG_YACC": "bison",
    "A[CM]_PROG_LEX": "flex",
    "AM_PATH_PYTHON": "python3",
    "AC_PROG_F(C|77)": "gfortran",
    "AM_GNU_GETTEXT": "msgfmt",
    "GTK_DOC_CHECK": "gtkdocize",
}
_MACRO = re.compile(r"\b((?:AC|PKG)_[A-Z_]+)\(([^,)]*),?([^,)]*)(,?)")
_CONDITIONAL = re.compile(r"^ *if(n?eq|n?def)?\b.*?(^ *endif|\Z)", re.MULTILINE | re.DOTALL)
_LINKED = re.compile(r"(?<![\w-])-l([\w+.-]+)")
_BUILT = re.compile(r"lib(?=([\w+.-]{1,100}?)\.(?:a|so)\b)")
_MODULES = re.compile(r"(?:pkg-config|PKG_?CONFIG[)}]) +([\w+.-][\w+. -]*)")
_PROGRAM = re.compile(r"(?m)(?:^\t[@-]?|=[ \t]*|/bin/)([a-z][\w+-]*)(?!\S)")
_DIRECTIVE = re.compile(r'^[ \t]*#[ \t]*(if|endif|include)(\w*)[ \t]*[<"]?([^\s>"]*)', re.MULTILINE)


def meson(survey: ProjectScan) -> None:
    for file, text in survey.files(r"meson\.build"):
        text = uncommented(text)
        for found in _MESON_CALL.finditer(text):
            call, name, rest = found.groups()
            line = text[max(found.start() - 1000, 0) : found.start()].rpartition("\n")[2]
            nested = line[:1].isspace()  # most often in an if
            optional = call == "has_header" or re.search(
                r"required\s*:\s*(?!\s|true)|fallback", rest
            )
            survey.want(_MESON_KINDS[call], name, file, required=not (optional or nested))
            for part in re.findall(r"'([a-z_]+)'", rest) if name == "boost" else ():
                survey.want("library", f"boost_{part}", file, required=False)
        for pattern, program in _MESON_PROGRAMS.items():
            if re.search(pattern, text):
                survey.want("program", program, file, required=True)
        if version := re.search(r"meson_version\s*:\s*'\s*>=?\s*(1\.[1-9]\d?|[2-9]\.\d\d?)", text):
            survey.pip[f"meson>={version[1]}"] = survey.name(file)  # newer than Debian 12's
    options = survey.text(survey.root / "meson.options")
    options = options or survey.text(survey.root / "meson_options.txt")
    for option in re.split(r"\boption\s*\(", uncommented(options))[1:]:
        name = re.match(r"\s*'([^']+)'", option)
        default = re.search(r"value\s*:\s*'?(true|false|enabled|disabled)\b", option)
        if name and default and (on := wanted_setting(name[1])) is not None:
            values = (
                ("false", "true") if default[1] in ("false", "true") else ("disabled", "enabled")
            )
            if values[on] != default[1]:
                survey.switch(f"-D{name[1]}={values[on]}", name[1])
    for file in sorted(survey.root.glob("subprojects/*.wrap")):
        if own_file(file, survey.root):
            survey.network["configure"] = f"{survey.name(file)} downloads"
            break


def autotools(survey: ProjectScan) -> None:
    for file, text in survey.files(r"configure\.(ac|in)"):
        text = re.sub(r"[][\"]|\bdnl\b.*|\\\n", "", uncommented(text))
        for macro, first, second, more in _MACRO.findall(text):
            first = first.strip()
            if macro == "PKG_CHECK_MODULES":
                survey.want_modules(second, file, required=not more)
            elif macro == "AC_CHECK_LIB":
                survey.want("library", first, file, required=False)
            elif macro == "AC_SEARCH_LIBS":
                survey.want_modules(second, file, required=False)
            elif macro.startswith("AC_CHECK_HEADER"):
                for header in first.split():
                    survey.want("header", header, file, required=False)
            elif re.fullmatch("AC_(CHECK|PATH)_PROGS?", macro):
                survey.want("program", second.strip().partition(" ")[0], file, required=False)
            elif macro == "AC_ARG_ENABLE" and wanted_setting(first) and "--enable-" in second:
                survey.switch(f"--enable-{first.replace('_', '-')}", first)
        for pattern, program in _MACRO_PROGRAMS.items():
            if re.search(pattern, text):
                survey.want("program", program, file, required=True)
    _makefiles(survey, r"Makefile\.am")
    survey.in_source = (survey.root / "Makefile.am").is_file()


def make(survey: ProjectScan) -> None:
    _makefiles(survey, r"(GNUm|[Mm])akefile|.*\.mk")


def _makefiles(survey: ProjectScan, names: str) -> None:
    for file, text in survey.files(names):
        text = uncommented(text.replace("\\\n", " "))
        always = _CONDITIONAL.sub("", text)
        built, always_linked = set(_BUILT.findall(text)), set(_LINKED.findall(always))
        for name in _LINKED.findall(text):
            if name not in built:
                survey.want("library", name, file, required=name in always_linked)
        always_asked = set(_MODULES.findall(always))
        for words in _MODULES.findall(text):
            modules = re.sub(r"(?<!\S)(-\S+|\d)\b", "", words)
            survey.want_modules(modules, file, required=words in always_asked)
        for program in dict.fromkeys(_PROGRAM.findall(text)):
            compiles = program in ("nvcc", "mpicc", "mpicxx", "gfortran")
            survey.want("program", program, file, required=compiles and program in always)
        for recipe in re.findall(r"(?m)^\t.*", text):
            survey.note_downloads(recipe, "build", file)


def python(survey: ProjectScan) -> None:
    """The harness reads a package's own requirements at every run, so they are not copied."""
    survey.want("program", "python3", survey.root / "pyproject.toml", required=True)
    for name in ("setup.py", "setup.cfg", "pyproject.toml"):
        text = survey.text(survey.root / name)
        if found := re.search(
            r"""(?:requires-python|python_requires) *= *["']?([^"'\n]{1,200})""", text
        ):
            wanted = found[1].strip(" ,")
            survey.axes["python"] = (wanted, f"{name} asks for {wanted}")
        if "CUDAExtension" in text:
            survey.want("program", "nvcc", survey.root / name, required=False)
        for libraries in re.findall(r"\blibraries *= *\[([^]]*)", text):
            survey.want_modules(re.sub("[\"']", "", libraries), survey.root / name, required=True)


def bazel(survey: ProjectScan) -> None:
    survey.want("program", "bazel", survey.root / "MODULE.bazel", required=True)
    survey.network["configure"] = "Bazel fetches its dependencies"
    if found := re.match(r"\s*(\d{1,9})\.", survey.text(survey.root / ".bazelversion")):
        survey.axes["bazel"] = (f"=={found[1]}.*", ".bazelversion names this major version")
    for file, text in survey.files(r"BUILD(\.bazel)?"):
        for name in re.findall(r'"-l([\w+.-]+)"', text):
            survey.want("library", name, file, required=True)
        if re.search(r"\bpy_(test|binary)\(", text):
            survey.want("program", "python3", file, required=True)


def includes(survey: ProjectScan) -> None:
    """The headers that sources include outside any #if, and that the project does not hold."""
    for file, text in survey.files(r".*\.(c|cc|cpp|cxx|cu|h|hh|hpp|cuh)", quietly=True):
        depth = 0
        for number, (directive, variety, name) in enumerate(_DIRECTIVE.findall(text)):
            guard = number == 0 and variety == "ndef"
            if directive != "include":
                depth += -1 if directive == "endif" else not guard
            elif depth <= 0 and not survey.holds(name):
                survey.want("header", name, file, required=False)
