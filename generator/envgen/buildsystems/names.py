"""What the name of an option, a target or a program says about tests."""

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
    r"|spell|experimental|nightly|continuous|timeout|verbose|only"
)
_DOCS = re.compile(r"(\w+_)?(gtk_?doc|docs?|documentation|doxygen|man(_?pages)?|introspection)")
_ABOUT_TESTS = re.compile(r"(?<![a-z])((unit|self|run|all|g)?test(s|er|ing|suite|all)?|checks?)\b")


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:_LONGEST])).lower()


@functools.lru_cache(maxsize=4096)
def _own_words(name: str, project: str) -> str:
    """Drop the project's name, which may hold any word."""
    letters = "_?".join(re.sub(r"[\W_]", "", project[:_LONGEST].lower()))
    return re.sub(rf"^(lib)?{letters}_", "", _words(name))


def is_unusual(name: str, project: str = "") -> bool:
    """Whether it stands for tests or checks that an ordinary run leaves out."""
    return _UNUSUAL.search(_own_words(name, project)) is not None


def is_about_tests(name: str, project: str = "") -> bool:
    words = re.sub(r"[_\d]", " ", _own_words(name, project))
    return _ABOUT_TESTS.search(words) is not None and not is_unusual(name, project)


def offers_tests(option: str, description: str, project: str = "") -> bool:
    """Whether an option that is off would add tests, going by its name or its description."""
    if is_unusual(option, project) or re.search(rf"(^|_)({_NEGATIONS})_", _words(option)):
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


def builds_docs(option: str) -> bool:
    words = _words(option)
    return bool(_DOCS.fullmatch(words)) and not re.search(rf"(^|_)({_NEGATIONS}|install)_", words)
