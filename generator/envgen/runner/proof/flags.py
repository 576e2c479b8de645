"""Judges `std`, `stdlib`, `cpu` and `sanitizer`, as they were after every later flag."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from envgen.runner.proof.build import Build, Judgement
from envgen.runner.proof.compilations import Compilation
from envgen.runner.proof.questions import INSTRUCTION_SETS, host_compiler
from envgen.runner.proof.tally import AGREES, UNKNOWN, Seen, tally

# The last value of __cplusplus for each standard. A draft's lies between two of them.
_STANDARDS = {"98": 199711, "11": 201103, "14": 201402, "17": 201703, "20": 202002, "23": 202302}
_NEXT_STANDARD = "26"
_LIBRARIES = {"_LIBCPP_VERSION": "libc++", "__GLIBCXX__": "libstdc++"}


def judge(build: Build, compilations: Sequence[Compilation]) -> Iterator[Judgement]:
    count, given = partial(tally, build, compilations), build.given
    if "std" in given:
        yield count(
            partial(_standard, build),
            axis="std",
            label=f"C++{given['std']}",
            fix="Have the build set a standard only where none is given (in CMake, under "
            "`if(NOT DEFINED CMAKE_CXX_STANDARD)`), or set the project's own option for it in "
            "`project.options`.",
        )
    if given.get("stdlib") in _LIBRARIES.values():
        yield count(
            partial(_library, build),
            axis="stdlib",
            label=given["stdlib"],
            fix="Have the build use $CXX, with no -stdlib of its own.",
        )
    if "cpu" in given:
        yield count(
            partial(_instructions, build),
            axis="cpu",
            label=given["cpu"],
            fix="Turn off the build's own -march and -m flags, which often have an option, in "
            "`project.options`.",
        )
    wanted = _sanitizers(build.job.project.step_needs.sanitizer_flags.split())
    if "sanitizer" in given and wanted:
        yield count(
            partial(_sanitizer, wanted),
            axis="sanitizer",
            label=f"{given['sanitizer']} sanitizer",
            fix="Have the build use $CC and $CXX, with no -fno-sanitize and no other sanitizer.",
        )


def _is_cxx(compilation: Compilation) -> bool:
    return any(language != "c" for language in compilation.command.languages)


def _standard(build: Build, compilation: Compilation) -> Seen | None:
    if not _is_cxx(compilation):
        return None
    date = build.macros(compilation).get("__cplusplus", "")
    if not date.isdecimal():
        return UNKNOWN
    found = next((name for name, last in _STANDARDS.items() if int(date) <= last), _NEXT_STANDARD)
    wanted = "98" if build.given["std"] == "03" else build.given["std"]  # one language to compilers
    return AGREES if found == wanted else Seen("differs", f"C++{found}")


def _library(build: Build, compilation: Compilation) -> Seen | None:
    for macro, name in _LIBRARIES.items():
        if macro in build.macros(compilation):
            return AGREES if name == build.given["stdlib"] else Seen("differs", name)
    return UNKNOWN if _is_cxx(compilation) else None


def _instructions(build: Build, compilation: Compilation) -> Seen:
    """Compare a compilation's instruction sets with the level's. More may be for dispatch."""
    host = host_compiler(compilation.command)
    macros, of_level = build.macros(compilation), build.macros_for_cpu(compilation)
    if not (host and macros and of_level):
        return UNKNOWN
    chosen = [word for word in host.arguments if word.startswith(("-march=", "-mcpu=", "-xHost"))]
    if chosen and chosen[-1].endswith(("=native", "Host")):  # which differs between machines
        return Seen("differs", chosen[-1])
    found, wanted = macros.keys() & INSTRUCTION_SETS, of_level.keys() & INSTRUCTION_SETS
    if found == wanted:
        return AGREES
    if missing := wanted - found:
        return Seen("differs", f"no {_widest(missing)}", is_a_lack=True)
    return Seen("excusable", _widest(found - wanted))


def _widest(macros: Iterable[str]) -> str:
    """Name the best known of some instruction sets, as people write it."""
    famous = ("__SSE4_2__", "__AVX__", "__AVX2__", "__AVX512F__")
    order = [*(name for name in INSTRUCTION_SETS if name not in famous), *famous]
    name = max(macros, key=order.index).strip("_").removeprefix("ARM_").removeprefix("FEATURE_")
    return name.replace("_", ".")


def _sanitizer(wanted: set[str], compilation: Compilation) -> Seen:
    host = host_compiler(compilation.command)
    if host is None:
        return UNKNOWN
    found = _sanitizers(host.arguments)
    if wanted <= found:
        return AGREES
    return Seen("differs", f"no {'+'.join(sorted(wanted - found))} sanitizer", is_a_lack=True)


def _sanitizers(arguments: Iterable[str]) -> set[str]:
    """Give the sanitizers that are on after the last flag."""
    found: set[str] = set()
    for word in arguments:
        if word.startswith("-fsanitize="):
            found.update(word.partition("=")[2].split(","))
        elif word.startswith("-fno-sanitize="):
            names = word.partition("=")[2].split(",")
            found = set() if "all" in names else found.difference(names)
    return found
