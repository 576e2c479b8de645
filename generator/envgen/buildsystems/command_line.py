"""What a command line asks of a build system, and the helpers with which each system reads one."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

UNKNOWN = "\0"
"""Stands in a text for a part that only a real run knows, such as a secret or a tool's output."""

_CHORE = re.compile(
    r"[a-z]*(lint(ers?|ing)?|format(ter|ting)?|style|tidy|clean(up)?|docs?|documentation|html"
    r"|doxygen|help|spell(ing|check)?|matrix|upload)"
)
# Targets that print something, or that write or pack sources.
_IDLE_TARGET = re.compile(
    r"(info|print|show|(re)?generate)([-_].*)?|version|codegen|s?dist|.*[-_]sources?"
)
# The long options of pip, uv, conda, apt and dnf that take no value.
_INSTALLERS_SWITCH = re.compile(
    r"--(no|allow|ignore|force|disable|assume|fix|skip|non|break|strict|require|prefer|auto)[\w-]*"
    r"|--(yes|quiet|verbose|upgrade|user|pre|system|isolated|reinstall|refresh|offline|compile"
    r"|use-pep517|dry-run|all-extras|exact|frozen|locked|update-\w+|override-channels|only-deps"
    r"|only-upgrade|freeze-installed|prune|install-\w+|check-build-dependencies|best|use-local)"
)


@dataclass(frozen=True, kw_only=True)
class Invocation:
    """What a command that configures a project asks for."""

    source: str  # as the command names it
    tree: str = ""  # likewise, the build directory, if it remembers what it was told
    options: tuple[str, ...] = ()
    preset: str = ""
    workflow: str = ""  # a workflow preset of CMake's
    env: Mapping[str, str] = field(default_factory=dict)  # beside the command's own
    toolchain: str = ""  # a file or a triple for another toolchain, or a wrapper that sets one
    compiles: bool = False  # the command does that too
    is_implied: bool = False  # the command builds only what is not built yet
    targets: tuple[str, ...] = ()
    caches: tuple[str, ...] = ()  # files of settings, as the command names them
    left_out: tuple[str, ...] = ()


def is_known(text: str) -> bool:
    return UNKNOWN not in text


def program_of(words: Sequence[str]) -> str:
    return words[0].rpartition("/")[2]


def is_chore(name: str) -> bool:
    """Tell whether a target or a script is named for a manual or a check, and compiles nothing."""
    return any(map(_CHORE.fullmatch, re.findall("[a-z]+", name[:100].lower())))


def compiles_nothing(target: str) -> bool:
    return is_chore(target) or _IDLE_TARGET.fullmatch(target[:100]) is not None


def targets_in(words: Sequence[str]) -> list[str]:
    """Give the targets that a command of Make's or Ninja's, or `cmake --build`, names."""
    if "--build" in words:
        pairs = split(words[1:], ("--target", "-t"))
        return [value for option, value in pairs if option in ("--target", "-t")]
    pairs = split(words[1:], ("-C", "-f", "-j", "-k", "-l"))
    return [value for option, value in pairs if not option and "=" not in value]


def runner_compiles(words: Sequence[str]) -> bool:
    """Tell whether a command that builds some targets, or else the default, compiles anything."""
    targets = targets_in(words)
    return "--version" not in words and not (targets and all(map(compiles_nothing, targets)))


def ninja_compiles(words: Sequence[str]) -> bool:
    return program_of(words) in ("ninja", "ninja-build") and runner_compiles(words)


def split(words: Sequence[str], with_value: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Give each option with its value. A word that is no option comes as the value of none."""
    rest = iter(words)
    for word in rest:
        option, _, value = word.partition("=")
        if word in with_value:
            yield word, next(rest, "")
        elif word[:2] in with_value:
            yield word[:2], word[2:]
        elif word.startswith("-"):
            yield option, value
        elif word:
            yield "", word


def split_known(words: Sequence[str], with_value: Collection[str]) -> Iterator[tuple[str, str]]:
    """Split a package manager's arguments. An option that is not listed goes, with its value."""
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        option, has_value, value = word.partition("=")
        if not word.startswith("-"):
            yield "", word
        elif option in with_value:
            yield option, value if has_value or not rest else rest.pop()
        elif word[:2] in with_value:
            yield word[:2], word[2:]
        elif rest and not has_value and _may_be_value(option, rest[-1]):
            rest.pop()


def _may_be_value(option: str, word: str) -> bool:
    if not option.startswith("--") or option == "--" or _INSTALLERS_SWITCH.fullmatch(option):
        return False
    return word not in ("install", "create", "update", ".") and not word.startswith(("-", ".["))


def variables_apart(words: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """Take CC=… and CXX=… out of some arguments, since the compiler is an axis."""
    variables, others = {}, []
    for word in words:
        name, _, value = word.partition("=")
        if name in ("CC", "CXX"):
            variables[name] = value
        else:
            others.append(word)
    return variables, tuple(others)
