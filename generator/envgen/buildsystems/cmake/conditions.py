"""CMake's if(), for a build on Linux, where what cannot be known is None."""

import re
from collections.abc import Mapping, Sequence

Truth = bool | None

PLATFORM = {
    **dict.fromkeys(("UNIX", "LINUX", "PROJECT_IS_TOP_LEVEL"), "ON"),
    **dict.fromkeys(("WIN32", "MSVC", "MINGW", "CYGWIN", "MSYS", "APPLE", "IOS", "BSD"), "OFF"),
    **dict.fromkeys(("ANDROID", "EMSCRIPTEN", "HAIKU", "CMAKE_CROSSCOMPILING"), "OFF"),
    "CMAKE_SYSTEM_NAME": "Linux",
}


def truth_of(value: str | None) -> Truth:
    word = (value or "?").upper()
    if word in ("ON", "TRUE", "YES", "Y", "1"):
        return True
    return False if word in ("OFF", "FALSE", "NO", "N", "0") or value == "" else None


def every(*truths: Truth) -> Truth:
    if False in truths:
        return False
    return None if None in truths else True


def negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


def some(*truths: Truth) -> Truth:
    return negated(every(*map(negated, truths)))


def evaluate(words: Sequence[str], variables: Mapping[str, str]) -> Truth:
    groups: list[list[str]] = [[]]
    for word in words:
        if word == "(":
            groups.append([])
        elif word == ")" and len(groups) > 1:
            inner = _flat(groups.pop(), variables)
            groups[-1].append({True: "ON", False: "OFF", None: "?"}[inner])
        else:
            groups[-1].append(word)
    return _flat(groups[0], variables)


def _flat(words: Sequence[str], variables: Mapping[str, str]) -> Truth:
    """AND and OR bind equally, from the left."""
    truth: Truth = True
    combine, start = every, 0
    for end, word in enumerate([*words, "AND"]):
        if word in ("AND", "OR"):
            truth = combine(truth, _test(words[start:end], variables))
            combine, start = every if word == "AND" else some, end + 1
    return truth


def _test(words: Sequence[str], variables: Mapping[str, str]) -> Truth:
    match words:
        case ["NOT", *rest] if "NOT" not in rest:
            return negated(_test(rest, variables))
        case [name]:
            return truth_of(variables.get(name, name))
        case [left, "STREQUAL", right] if left in variables and "$" not in right:
            return variables[left] == variables.get(right, right)
        case [left, "MATCHES", right] if left in variables and re.fullmatch(r"[\w|]+", right):
            return any(each in variables[left] for each in right.split("|"))
        case _:
            return None
