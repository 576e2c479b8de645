"""The only patterns for the names of tests, switches, templates and vendored code."""

import functools
import re

_LONGEST = 200  # characters that count
_VERBS = "build|enable|with|compile|make|use|run|do|add|include|generate"
_NEGATIONS = "disable|skip|no|without|omit"
_TESTS = r"(all_)?((unit|self|regression)_?)?test(s|ing|suite)?(_(enabled?|build))?"
_UNUSUAL = re.compile(
    r"install|cuda|gpu|mpi(?!l)|fuzz|bench|perf|speed|network|online|slow|long|extra|integration"
    r"|cover|cov\b|valgrind|mem_?check|stress|download|fetch|extern|system|python|java|wasm"
    r"|assembly|emscripten|android|browser|sanit|[amt]san|format|style|lint|tidy|cppcheck|dist"
    r"|clean|update|manual|interactive|expensive|large|huge|root|docker|win(32|dows)|static_an"
    r"|exhaustive|spell|experimental|nightly|continuous|timeout|verbose|only"
)
_DOCS = re.compile(r"(\w+_)?(gtk_?doc|docs?|documentation|doxygen|man(_?pages)?|introspection)")
_CUDA = frozenset(("cuda", "gpu", "gpus", "nvcc", "nvidia"))
_NOT_A_SWITCH = re.compile(
    r"home|path|root|dir|arch\w*|flags|version|devices|compiler|libs?|librar\w+|inc|includes?|found"
    r"|list|clean|debug|verbose"
)
_ABOUT_TESTS = re.compile(r"(?<![a-z])((unit|self|run|all|g)?test(s|er|ing|suite|all)?|checks?)\b")
_TEST_DIRECTORY = re.compile(r"(?i)(unit_?)?test(s|ing|suite)?")  # tests, not test_data
_TEST_FILE = re.compile(  # test_io.c, io-tests.cc and IoTest.cpp, not latest.c
    r"(^|[_.-])(unit_?)?tests?[_.\d-]|^Tests?[A-Z_]|[a-z]Tests?\."
)
_RUNNER_SCRIPT = re.compile(
    r"(?i)(.*/)?(run[_-]?(all[_-]?)?(unit[_-]?)?tests?|tests?/run)\.(sh|py)"
)
_TEST_SCRIPT = re.compile(r"(?i)(tests?/)?(unit_?)?tests?\.(sh|py)|tests?/test[^/]*\.sh")
_SERVES_TESTS = re.compile(r"(?i).*(test|mock|unit|catch|criterion|python).*|(lib)?check|boost.*")
_EXAMPLES = re.compile(
    r"(?i)(.*[_-])?(examples?|samples?|demos?|tutorials?|docs?|documentation|bench(marks?)?)"
    r"|contrib|cmake|test_?data|fixtures"
)
_TEMPLATE = frozenset(("example", "sample", "template", "tmpl", "default", "dist", "def", "in"))
_USUAL_MACHINE = frozenset(
    ("linux", "gcc", "gnu", "gfortran", "generic", "unix", "debian", "ubuntu")
)
_SPECIAL_MACHINE = re.compile(
    r"(?i)mpi|atlas|acml|mkl|intel|icc|ifort|pgi|xl|arm|ppc|debug|32|macos|osx|windows|android"
)
_GOOGLETEST = re.compile(r"(?i)g(oogle)?test[\d.-]*")

CUDA_SUFFIXES = (".cu", ".cu.cc", ".cu.cpp")  # the longer ones are TensorFlow's convention

VENDORED_DIRECTORY = (
    "[^/]*(third|3rd)[_. -]?party|vendor(ed|s)?|extern(al)?s?|_?deps|subprojects|node_modules"
)
"""Matches a whole name, in either case. `find` reads it too, so it keeps to POSIX's syntax."""
_VENDORED_DIRECTORY = re.compile(VENDORED_DIRECTORY, re.IGNORECASE)


def is_vendored(directory: str) -> bool:
    """Tell whether a directory is, or lies in, one that usually holds another project's code."""
    return any(map(_VENDORED_DIRECTORY.fullmatch, directory.split("/")))


def is_example(path: str) -> bool:
    """Tell whether a file lies in a directory that an ordinary build may well leave out."""
    return any(map(_EXAMPLES.fullmatch, path.split("/")[:-1]))


def is_of_one_example(path: str) -> bool:
    """Tell whether a file lies in a single example's directory, as examples/cube/run.sh does."""
    return is_example(path.rpartition("/")[0]) and not is_in_test_directory(path)


def is_benchmark(program: str) -> bool:
    return re.search(r"(^|_)bench(marks?)?(_|\d|$)", _words(program)) is not None


def is_googletest(name: str) -> bool:
    return _GOOGLETEST.fullmatch(name) is not None


def is_test_directory(name: str) -> bool:
    return _TEST_DIRECTORY.fullmatch(name) is not None


def is_in_test_directory(path: str) -> bool:
    return any(map(is_test_directory, path.split("/")[:-1]))


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path.rpartition("/")[2]) is not None


def is_runner_script(path: str) -> bool:
    """Tell whether a script is named as one that runs all the tests, such as run_tests.sh."""
    return _RUNNER_SCRIPT.fullmatch(path) is not None


def is_test_script(path: str) -> bool:
    """Tell whether a script has a name such as test.sh, which may be one test or all."""
    return _TEST_SCRIPT.fullmatch(path) is not None


def may_serve_tests(package: str) -> bool:
    """Tell whether a package is a test framework, or is often needed only by tests."""
    return _SERVES_TESTS.fullmatch(package) is not None


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:_LONGEST])).lower()


@functools.lru_cache(maxsize=4096)
def _own_words(name: str, project: str) -> str:
    """Drop the project's name, which may hold any word."""
    letters = "_?".join(re.sub(r"[\W_]", "", project[:_LONGEST].lower()))
    return re.sub(rf"^(lib)?{letters}_", "", _words(name))


def is_unusual(name: str, project: str = "") -> bool:
    """Tell whether a name stands for tests or checks that an ordinary run leaves out."""
    return _UNUSUAL.search(_own_words(name, project)) is not None


def mentions_tests(name: str, project: str = "") -> bool:
    words = re.sub(r"[_\d]", " ", _own_words(name, project))
    return _ABOUT_TESTS.search(words) is not None


def is_about_tests(name: str, project: str = "") -> bool:
    """Tell whether an option or a target is named for the ordinary tests."""
    return mentions_tests(name, project) and not is_unusual(name, project)


def is_negation(option: str) -> bool:
    """Tell whether an option takes something away when it is on."""
    return re.search(rf"(^|_)({_NEGATIONS})_", _words(option)) is not None


def offers_tests(option: str, description: str, project: str = "") -> bool:
    """Tell whether an option that is off would add tests, by its name or its description."""
    if is_unusual(option, project) or is_negation(option):
        return False
    says = re.search(r"(?i)\b(build|enable|compile)s?( \w+){0,3} (unit.?)?test", description)
    return is_about_tests(option, project) or (bool(says) and not is_unusual(description))


def switches_tests(option: str, project: str = "") -> bool | None:
    """Give the value at which an option builds the ordinary tests, or None for any other."""
    if is_unusual(option, project):
        return None
    words = _own_words(option, project)
    if re.fullmatch(rf"(\w+_)?({_NEGATIONS})_?(build_)?{_TESTS}", words):
        return False
    if re.fullmatch(rf"((\w+_)?({_VERBS})_?|[a-z\d]+_)?{_TESTS}", words):
        return True
    return None


def switches_cuda(option: str, project: str = "") -> bool | None:
    """Give the value at which an option, a variable or a target may build the CUDA code."""
    words = _own_words(option, project).split("_")
    if any(map(_NOT_A_SWITCH.fullmatch, words)):
        return None
    if "cpu" in words and "only" in words:
        return False
    if not _CUDA.intersection(words):
        return None
    return not set(_NEGATIONS.split("|")).intersection(words)


def mentions_cuda(text: str) -> bool:
    words = _words(text.removeprefix("-D")).split("_")
    return any(word in _CUDA or word.startswith("cuda") for word in words)


def builds_docs(option: str) -> bool:
    words = _words(option)
    return bool(_DOCS.fullmatch(words)) and not re.search(rf"(^|_)({_NEGATIONS}|install)_", words)


def part_of_toolkit(variable: str) -> str | None:
    """Give the path below CUDA's directory that a variable is named for, or None for any other."""
    first, _, rest = _words(variable).partition("_")
    if first not in _CUDA:
        return None
    parts = {
        "/include": "inc|includes?",
        "/lib64": "libs?|library",
        "": "home|root|install|toolkit",
    }
    for part, words in parts.items():
        if re.fullmatch(rf"({words})_(path|dir|root)", rest):
            return part
    return "" if rest in ("home", "root", "path", "dir", "base", "prefix") else None


def part_of_prefix(variable: str) -> str | None:
    """Give the path below a library's prefix that a variable is named for, as FFTW_ROOT is."""
    parts = {
        "/include": "(inc|includes?)(_(path|dir))?",
        "/lib": "(libs?|library)_(path|dir)",
        "": "home|root|path|dir|prefix",
    }
    for part, words in parts.items():
        if re.fullmatch(rf"(?!cmake_)\w+_({words})", _words(variable)):
            return part
    return None


def is_for_nvcc(variable: str) -> bool:
    return re.fullmatch(r"(\w+_)?(nvcc|cuda_compiler)", _words(variable)) is not None


def is_for_gpu_architecture(variable: str) -> bool:
    about = r"(cuda|gpu|nvcc|sm)_(\w+_)?(arch\w*|sm|cc)|compute_cap\w*"
    return re.fullmatch(rf"(\w+_)?({about})", _words(variable)) is not None


def fit_to_this_machine(path: str) -> int:
    """Count the words of a path that name an ordinary build for Linux, less those that do not."""
    words = re.findall(r"[a-z]+|\d+", _words(path))
    usual = sum(word in _USUAL_MACHINE for word in words)
    return usual - sum(_SPECIAL_MACHINE.fullmatch(word) is not None for word in words)


def rank_as_template(path: str, name: str) -> int:
    """Rank a file as the template for one of a name: 1 is the likeliest, and 0 is none.

    It is named like make.inc.example, or for this machine, like make.inc.linux or config/gcc.inc.
    """
    wanted, words = set(_words(name).split("_")), set(_words(path.rpartition("/")[2]).split("_"))
    if wanted < words and words - wanted <= _TEMPLATE:
        return 1
    is_related = wanted <= set(_words(path).split("_")) or (
        "." in name and path.endswith(name[name.rindex(".") :])
    )
    if not (is_related and words & _USUAL_MACHINE):
        return 0
    return 3 if _SPECIAL_MACHINE.search(path.rpartition("/")[2]) else 2
