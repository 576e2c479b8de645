"""Repeats the commands with which a job builds and installs something, into envgen's prefix."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from envgen.buildsystems import SYSTEMS
from envgen.buildsystems.command_line import Invocation, split
from envgen.layout import PREFIX
from envgen.scaffold.ci import carrying
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Build, Command, Job, is_known

_HELPERS = re.compile(r"autoreconf|autoconf|automake|aclocal|libtoolize|patch|sed|cp|ln|mv|chmod")
_INTERPRETERS = re.compile(r"(ba)?sh|python[\d.]*|perl")
_GIT_VERBS = frozenset({"checkout", "switch", "reset", "fetch", "submodule", "apply"})
_PREFIX_OPTION = re.compile(
    r"(-DCMAKE_INSTALL_PREFIX(?::\w+)?|--(?:install-)?prefix|PREFIX|prefix)=(.*)", re.DOTALL
)
_TAKE_A_VALUE = {"-D": "-D", "--prefix": "--prefix=", "--install-prefix": "--install-prefix="}
_NEEDLESS = re.compile(r"-DCMAKE_(\w+_LAUNCHER|MAKE_PROGRAM|TOOLCHAIN_FILE)\b|--user$|DESTDIR=")
_FLAGS = ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS")
_SYSTEM_DIRECTORIES = ("/usr/include", "/usr/local/include", "/usr/local/lib", "/usr/local/share")


@dataclass(kw_only=True)
class Work:
    """What a job does with one source tree."""

    commands: list[Command] = field(default_factory=list)
    build_directories: list[str] = field(default_factory=list)  # those outside the tree
    prefixes: list[str] = field(default_factory=list)  # into which it installs
    builds: bool = False


def work_on(root: str, commands: Sequence[Command], job: Job, files: Files) -> Work:
    """Pick the commands that prepare, build and install the source in a directory."""
    work = Work()
    for command in commands:
        files.budget.spend(1 + len(command.words) // 5)
        command = replace(command, words=_with_values_joined(command.words))
        asked = _invocation(command)
        places = [root, *work.build_directories]
        if asked and not asked.compiles:  # it configures
            tree = command.path(asked.tree or ".")
            if not _is_in(command.path(asked.source), places):
                if tree in work.build_directories:  # which now serves another source
                    break
                continue
            if not _is_in(tree, places) and not is_shared(tree, job, files):
                work.build_directories.append(tree)
        elif not _acts_on(command, asked, places):
            continue
        if command.program != "git" or command not in work.commands[-10:]:
            work.commands.append(command)
        work.builds |= _builds(command, asked)
        for word in command.words:
            if prefix := _PREFIX_OPTION.fullmatch(word):
                work.prefixes.append(command.path(prefix[2]))
    return work


def work_of(part: Build, build: Build, job: Job, files: Files) -> Work:
    """Pick the commands that build a part of the checkout, before another build."""
    commands = [part.command]
    for command in job.commands[job.position_of(part.command) + 1 : job.position_of(build.command)]:
        if command.compiles and command.directory == part.command.directory:
            commands.append(command)
    return work_on(job.checkout, commands, job, files)


def is_shared(directory: str, job: Job, files: Files) -> bool:
    """Tell whether a directory has more than what the job puts there, or may."""
    if not is_known(directory) or _is_in(job.checkout, [directory]):
        return True
    if re.fullmatch(r"/usr(/local)?|/opt|/tmp|/root|/ci/\w+|/home/\w+", directory):
        return True
    return files.has_directory(job.name_of(directory) or UNKNOWN)


def _is_in(path: str, directories: Sequence[str]) -> bool:
    return any(f"{path}/".startswith(posixpath.join(each, "")) for each in directories)


def _with_values_joined(words: Sequence[str]) -> tuple[str, ...]:
    joined, rest = [], iter(words)
    for word in rest:
        joined.append(_TAKE_A_VALUE[word] + next(rest, "") if word in _TAKE_A_VALUE else word)
    return tuple(joined)


def _invocation(command: Command) -> Invocation | None:
    for system in SYSTEMS.values():
        if asked := system.read_command(command.words):
            return asked
    return None


def _acts_on(command: Command, asked: Invocation | None, places: Sequence[str]) -> bool:
    """Tell whether a command is a part of the build in some directories, and no test."""
    words = command.words[:50]
    given = dict(split(words[1:], ("-C", "--build", "--install")))
    named = given.get("-C") or given.get("--build") or given.get("--install", ".")
    if {"test", "check", "clean"}.intersection(words) and "install" not in words:
        return False
    if asked:
        return not asked.is_implied and _is_in(command.path(asked.source), places)
    if command.compiles or (command.program == "cmake" and "--install" in given):
        return _is_in(command.path(named), places)
    if command.program == "git":
        return bool(_GIT_VERBS.intersection(words[:4])) and _is_in(command.path(named), places)
    if _HELPERS.fullmatch(command.program):
        operands = [word for word in words[1:] if not word.startswith("-")]
        if command.program == "mv" and command.path(words[-1]) in places:
            return False  # it gave the tree its name
        if command.program in ("cp", "ln", "mv", "sed", "chmod"):
            return any(_is_in(command.path(word), places) for word in operands[-2:])
        return _is_in(command.directory, places)
    script = _script_of(command)
    return bool(script) and _is_in(command.path(script), places)


def _script_of(command: Command) -> str:
    if _INTERPRETERS.fullmatch(command.program):
        script = "".join(command.words[1:2])
        return "" if script.startswith("-") else script
    return command.words[0] if "/" in command.words[0] else ""


def _builds(command: Command, asked: Invocation | None) -> bool:
    if command.compiles or (asked and asked.compiles):
        return True
    if command.program == "cp":
        return _is_in(command.path(command.words[-1]), _SYSTEM_DIRECTORIES)
    script = posixpath.basename(_script_of(command))
    is_installer = re.search("install|build", script) or script in ("b2", "waf")
    return bool(is_installer) or (bool(script) and "--install" in command.words)


def lines_for(
    work: Work,
    moved: Mapping[str, str],
    place: carrying.Place,
    env: Mapping[str, str],
    left_out: list[str],
    *,
    has_own_prefix: bool = False,
) -> list[str]:
    """Give a line of shell for each run of commands in one directory.

    `moved` has the step's path for each of the job's directories, and `env` the variables of the
    project's build, which the step has too. If the source `has_own_prefix`, its default is kept.
    """
    moved = {**moved}
    for directory in _SYSTEM_DIRECTORIES:
        moved[directory] = f"{PREFIX}/{posixpath.basename(directory)}"
    lines: list[str] = []
    previous, is_configured = "", False
    installs = any("install" in " ".join(command.words[1:20]) for command in work.commands)
    for command in work.commands:
        words = _moved_words(command, moved, place.job)
        names_prefix = any(map(_PREFIX_OPTION.fullmatch, words))
        if installs and not names_prefix and not has_own_prefix:
            words += _prefix_options(command, is_configured=is_configured)
        is_configured |= not command.compiles and any(map(_PREFIX_OPTION.fullmatch, words))
        variables = _variables(command, moved, env)
        directory = carrying.relocated(command.directory, moved)
        command = replace(command, words=tuple(words), env=variables, inline=tuple(variables))
        text = place.words(command, left_out)
        if directory.startswith(PREFIX):
            directory = carrying.quoted(directory)
        else:
            directory = place.path(directory) or "."
        if directory == previous:
            lines[-1] += f" && {text}"
        elif directory == ".":
            lines.append(text)
        elif not directory.strip("./"):
            lines.append(f"cd {directory} && {text}")
        else:
            lines.append(f"mkdir -p {directory} && cd {directory} && {text}")
        previous = directory
    return lines


def _moved_words(command: Command, moved: Mapping[str, str], job: Job) -> list[str]:
    words = []
    start = carrying.relocated(command.directory, moved)
    for word in command.words:
        if prefix := _PREFIX_OPTION.fullmatch(word):
            # A source that is installed into its own top stays so, since options point there.
            words.append(f"{prefix[1]}={moved.get(command.path(prefix[2]), PREFIX)}")
        elif not _NEEDLESS.match(word):
            words.append(_moved_word(word, command, start, moved, job))
    return words


def _moved_word(word: str, command: Command, start: str, moved: Mapping[str, str], job: Job) -> str:
    """Rewrite a word's paths. A relative one stays if it leads to the same place from `start`."""
    option, value = "", word
    if found := re.match(r"[\w:-]++=|-[SBCH]", word):
        option, value = found[0], word[found.end() :]
    path = command.path(value)
    is_tree = moved.get(path, PREFIX) != PREFIX  # a prefix may have a target's name, as `install`
    if value.startswith(("/", "-")) or not ("/" in value or value == ".." or is_tree):
        return carrying.relocated(word, moved)
    path = carrying.relocated(path, moved)
    is_there = path.startswith(PREFIX) or job.name_of(path) is not None
    if is_there and path != posixpath.normpath(posixpath.join(start, value)):
        return option + path
    return word


def _prefix_options(command: Command, *, is_configured: bool) -> list[str]:
    """Give the options that make a command install into envgen's prefix, if it takes any."""
    asked = _invocation(command)
    if asked and not asked.compiles:
        is_cmake = command.program.startswith("cmake")
        return [f"-DCMAKE_INSTALL_PREFIX={PREFIX}" if is_cmake else f"--prefix={PREFIX}"]
    if is_configured or "install" not in command.words:  # a configured tree has its prefix
        return []
    if command.program == "make":
        return [f"PREFIX={PREFIX}", f"prefix={PREFIX}"]
    return [f"--prefix={PREFIX}"] if command.program == "b2" else []


def _variables(
    command: Command, moved: Mapping[str, str], env: Mapping[str, str]
) -> dict[str, str]:
    """Give a command's own variables, and those that differ from the project's and may matter."""
    variables = {}
    for name in _FLAGS:
        if command.env.get(name, "") != env.get(name, ""):
            variables[name] = carrying.relocated(command.env.get(name, ""), moved)
    for name, value in command.env.items():
        if name in command.inline:
            variables[name] = carrying.relocated(value, moved)
        elif value != env.get(name) and not name.endswith("PATH") and name.isidentifier():
            new = carrying.relocated(value, moved)
            if new != value:
                variables[name] = new
    return variables
