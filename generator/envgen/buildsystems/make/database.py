"""Asks make what it would run, and what its variables are."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from envgen.buildsystems.suggestions import BuiltTree
from envgen.buildsystems.survey import Dependency, PlannedCommand, Survey, words_of

_VARIABLE = re.compile(r"(?m)^# makefile \(from '(.*)', line \d+\)\n([\w.]+) :?= (.*)$")
_UNDEFINED = re.compile(r"undefined variable [`'](\w+)'")
_DIRECTORY = re.compile(r"\S+: (Entering|Leaving) directory [`'](.*)'")
_COMPILER = re.compile(r"(.*[/-])?(cc|c\+\+|gcc|g\+\+|clang(\+\+)?|nvcc)(-\d+)?")
_NO_MODULE = re.compile(r"(?m)^(?:No package|Package) '([\w.+-]+)'.* (?:not )?found")
_SUB_MAKE = re.compile(r"(?m)^\S+\[\d+\]: Entering directory")
_PLAIN_CALL = re.compile(r"(?m)^(?:cd ([\w./-]+) *(?:&&|;) *)?(make(?: +[\w./=+-]+)*) *$")
_MOST_CALLS = 8
_MOST_NAMES = 200


def ask_make(tree: BuiltTree, *arguments: str) -> str:
    """Give what make prints. A dry run goes on into each recipe that calls `make` by that name."""
    given = [*tree.project.options, *arguments]
    printed = _run(tree, ["make", *given])
    if "--dry-run" not in arguments:
        return printed
    # As with $(MAKE), it inherits the variables and the flags, and no target.
    inherited = [each for each in given if each.startswith("--") or "=" in each]
    inherited = [each for each in inherited if not each.startswith("--file=")]
    for directory, words in list(dict.fromkeys(_calls_left_out(printed)))[:_MOST_CALLS]:
        printed += _run(tree, [*words, *inherited, "--print-directory"], directory)
    return printed


def _run(tree: BuiltTree, words: Sequence[str], directory: str = ".") -> str:
    command = f"cd {shlex.quote(directory)} && LC_ALL=C {shlex.join(words)}"
    return tree.run(f"{{ {command}; }} 2>&1 </dev/null || true")


def _calls_left_out(printed: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    if _SUB_MAKE.search(printed):  # the Makefile uses $(MAKE), which a dry run follows by itself
        return
    for directory, call in _PLAIN_CALL.findall(printed):
        yield directory or ".", tuple(call.split())


def planned_by(printed: str) -> list[PlannedCommand]:
    directories, commands = ["."], []
    for line in printed.replace("\\\n", " ").splitlines():
        if moved := _DIRECTORY.fullmatch(line):
            directories = [*directories, moved[2]] if moved[1] == "Entering" else directories[:-1]
        elif (words := words_of(line)) and directories:
            commands.append(PlannedCommand(directories[-1], words))
    return commands


def sources_in(tree: BuiltTree, commands: Sequence[PlannedCommand]) -> set[str]:
    paths = {posixpath.join(each.directory, word) for each in commands for word in each.words}
    return set(map(tree.name_of, paths)) - {""}


def survey(tree: BuiltTree, makefile: str) -> Survey:
    """Read a dry run. The image says which of its programs and libraries are there."""
    printed = ask_make(tree, "--dry-run", "--keep-going", "--print-directory")
    commands = planned_by(printed)
    compilations = [each for each in commands if _COMPILER.fullmatch(each.words[0])]
    words = {word for each in commands for word in each.words}
    made = {posixpath.basename(word).partition(".")[0] for word in words}
    libraries = {word[2:] for word in words if re.fullmatch(r"-l[\w.+-]+", word)}
    programs = {posixpath.basename(each.words[0]) for each in commands} - made - {""}
    programs |= {posixpath.basename(each.words[0]) for each in compilations}
    programs |= {each.words[0] for each in commands if re.fullmatch(r"[a-z][\w+-]*", each.words[0])}
    checks = [f"type -- {shlex.quote(name)}" for name in sorted(programs)[:_MOST_NAMES]]
    sought = [("program", name) for name in sorted(programs)[:_MOST_NAMES]]
    for name in sorted(each for each in libraries if f"lib{each}" not in made)[:_MOST_NAMES]:
        checks.append(f"cc -shared -o /dev/null -x c /dev/null -l{name}")
        sought.append(("library", name))
    script = "".join(f"{check} &>/dev/null || echo {n}\n" for n, check in enumerate(checks))
    absent = tree.run(f"export ENVGEN_UNWATCHED=1\n{script}").split()
    lacking = [each for number, each in enumerate(sought) if str(number) in absent]
    lacking += [("pkg-config", name) for name in dict.fromkeys(_NO_MODULE.findall(printed))]
    return Survey(
        missing=[
            Dependency(kind=kind, name=name, required=True, origin=makefile)
            for kind, name in lacking
        ],
        sources=sources_in(tree, compilations),
        commands=compilations,
    )


def read_database(tree: BuiltTree) -> str:
    return ask_make(tree, "-npq", ".envgen-nothing")


def variables_in(database: str) -> list[tuple[str, str, str]]:
    """List what the makefiles set: each file, name and value."""
    return _VARIABLE.findall(database)


def undefined_variables(tree: BuiltTree) -> list[str]:
    """Name the variables that the makefiles or the build's commands use, and nothing sets."""
    printed = ask_make(tree, "--dry-run", "--keep-going", "--warn-undefined-variables")
    return list(dict.fromkeys(_UNDEFINED.findall(printed)))
