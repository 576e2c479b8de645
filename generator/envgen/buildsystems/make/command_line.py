"""Reads Make's command line."""

import re
from collections.abc import Sequence
from dataclasses import replace

from envgen.buildsystems.command_line import (
    UNKNOWN,
    Invocation,
    compiles_nothing,
    is_known,
    program_of,
    runner_compiles,
    split,
    variables_apart,
)

# These build the default target, and envgen's own steps do the rest of their work.
_USUAL_TARGETS = ("all", "default", "install", "check", "test", "tests")
_NOT_FOR_THE_BUILD = re.compile(r"(V|VERBOSE|J|JOBS|NPROCS?)=")


def read(words: Sequence[str]) -> Invocation | None:
    if program_of(words) == "emmake":
        inner = read(words[1:] or [""])
        return inner and replace(inner, toolchain="emmake")
    if not compiles(words):
        return None
    arguments = [word for word in words[1:] if word != UNKNOWN and not word.isdigit()]
    pairs = list(split(arguments, ("-C", "-f", "--directory", "--file")))
    settings, named = [], []
    for option, value in pairs:
        if option in ("-f", "--file"):
            settings.append(f"--file={value}")
        elif option or _NOT_FOR_THE_BUILD.match(value):
            continue
        elif "=" in value:
            settings.append(value)
        elif is_known(value) and not compiles_nothing(value):
            named.append("all" if value in _USUAL_TARGETS else value)
    variables, options = variables_apart(settings)
    given = dict(pairs)
    return Invocation(
        source=given.get("-C") or given.get("--directory", "."),
        options=options,
        env=variables,
        compiles=True,
        targets=() if set(named) <= {"all"} else tuple(dict.fromkeys(named[:20])),
    )


def compiles(words: Sequence[str]) -> bool:
    return program_of(words) in ("make", "gmake", "emmake") and runner_compiles(words)


def cleans(words: Sequence[str]) -> bool:
    return program_of(words) in ("make", "gmake", "git") and any("clean" in w for w in words)
