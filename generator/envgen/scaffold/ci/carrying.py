"""Rewrites a job's words and commands for a step of envgen's, where the paths are others."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from envgen.buildsystems.cmake import command_line as cmake
from envgen.layout import PREFIX, SOURCE
from envgen.scaffold.ci import compilers
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import HOME, UNKNOWN, Command, Job, is_known
from envgen.scaffold.ci.settings import name_and_value
from envgen.secrets import redact

BUILD_DIR = '"$ENVGEN_BUILD_DIR"'

_LONGEST = 5000  # characters of a text that is carried
_MOST_WORDS = 200
_SECRET_NAME = re.compile(r"(?i)token|secret|passw|credential|api_?key")
_HOST_PATH = re.compile(r"(^|[=;:,\s]|-[IL])(/\w|~)")
_JOBS_PATH = re.compile(r"/ci/(work|home|temp)")
# Make, and not the shell, expands $HOME in a variable that a workflow sets.
_PATH = re.compile(r"""(?:(?<![^\s=;:,"'])|(?<=-[IL]))(~|\$HOME|\$\{HOME\})?(/[^\s;:,"']*+)""")
_JOBS = re.compile(r"(-j|--jobs=|--parallel=|jobs=)(\0|\d+)")
_MPI_WRAPPER = re.compile(r"mpi(cc|cxx|c\+\+)")  # which an axis gives
_GLOB = re.compile(r"\w[\w./*-]*\*[\w./*-]*|\*\.\w+")


def is_plain(text: str) -> bool:
    """Tell whether a text is known, and has neither a secret nor a path of the runner's."""
    if len(text) > _LONGEST or not is_known(text) or _JOBS_PATH.search(text):
        return False
    return redact(text) == text


def names_secret(text: str) -> bool:
    return _SECRET_NAME.search(text) is not None


def paths_in(text: str) -> list[str]:
    """List the absolute paths in an option or a value."""
    return [_absolute(found) for found in _PATH.finditer(text[:_LONGEST])]


def relocated(text: str, moved: Mapping[str, str]) -> str:
    """Rewrite each absolute path that is in a directory that has moved."""

    def new_path(found: re.Match[str]) -> str:
        path = _absolute(found)
        for old in sorted(moved, key=len, reverse=True):
            if f"{path}/".startswith(f"{old}/"):
                return moved[old] + path.removeprefix(old)
        return found[0]

    return _PATH.sub(new_path, text) if moved and len(text) <= _LONGEST else text


def moved_option(option: str, command: Command, moved: Mapping[str, str]) -> str:
    """Rewrite an option's paths, also a relative one that is its whole value."""
    start, sign, value = option.rpartition("=")
    if sign and "/" in value and not value.startswith(("/", "-")):
        path = relocated(command.path(value), moved)
        if path.startswith(PREFIX):
            return start + sign + path
    return relocated(option, moved)


def is_envgens_own(option: str, moved: Mapping[str, str]) -> bool:
    """Tell whether an axis or envgen's own command decides what an option sets."""
    name, value = name_and_value(option)
    if value.startswith(PREFIX) and value.endswith(("/nvcc_wrapper", "/vcpkg.cmake")):
        return False  # a dependency's own, which takes the environment's compilers
    if name.startswith("VCPKG_"):
        return not any(path.endswith("/vcpkg") for path in moved.values())
    return name in ("PREFIX", "DESTDIR") or cmake.is_envgens_own(name)


def _absolute(found: re.Match[str]) -> str:
    return posixpath.normpath((HOME if found[1] else "") + found[2])


def quoted(word: str) -> str:
    """Quote a word for a step's shell, which has a variable for the prefix."""
    parts = [shlex.quote(part) if part else "" for part in word.split(PREFIX)]
    return '"$ENVGEN_PREFIX"'.join(parts) or "''"


def portable(name: str, text: str, job: Job, files: Files | None = None) -> str | None:
    """Give an option or a value with envgen's path for the checkout, if it means the same here.

    With `files`, what it names in the checkout must be there before any step.
    """
    rest = text[: _LONGEST + 1].replace(PREFIX, "prefix")
    for top in sorted(job.checkouts or [job.checkout], key=len, reverse=True):
        pattern = re.compile(re.escape(top) + r"(?![\w.-])")
        text, rest = pattern.sub(SOURCE, text), pattern.sub("source", rest)
    is_switch = text.rpartition("=")[2].upper() in ("ON", "OFF", "TRUE", "FALSE")
    if (names_secret(name) and not is_switch) or not is_plain(text) or _HOST_PATH.search(rest):
        return None
    for path in re.findall(rf"{SOURCE}/([^\s;:,]++)", text)[:10]:
        is_absent = files and not files.has(path) and not files.has_directory(path)
        if is_absent or posixpath.normpath(path).startswith(".."):
            return None
    return text


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where an entry's steps start."""

    job: Job
    directory: str  # from the checkout's top
    tree: str = ""  # the job's build directory, for which envgen's stands

    def path(self, path: str) -> str | None:
        """Give the shell's word for one of the job's paths, if a step has that place too."""
        if self.tree and f"{path}/".startswith(f"{self.tree}/") and is_known(path):
            rest = path.removeprefix(self.tree)
            return BUILD_DIR + (shlex.quote(rest) if rest else "")
        name = self.job.name_of(path)
        if name is None:
            return None
        relative = posixpath.relpath(f"/{name}", f"/{self.directory}")
        return shlex.quote(f"./{relative}" if relative.startswith("-") else relative)

    def line(self, command: Command, left_out: list[str]) -> str:
        """Write a command that runs in the checkout."""
        directory, words = self.path(command.directory), self.words(command, left_out)
        if directory == ".":
            return words
        return f"mkdir -p {directory} && cd {directory} && {words}"

    def words(self, command: Command, left_out: list[str]) -> str:
        """Write a command's variables and words. One that cannot be kept is left out."""
        words = []
        for name in command.inline:
            value = portable(name, command.env[name], self.job)
            if name in ("CC", "CXX") and not _MPI_WRAPPER.fullmatch(command.env[name]):
                continue
            if value is None:
                left_out.append(name)
            else:
                words.append(f"{name}={quoted(value)}")
        program, *arguments = command.words[:_MOST_WORDS]
        if arguments[:1] in (["scons"], ["pip"]):  # `python $(which scons)`, or `uv pip`
            program, *arguments = arguments
        words.append(self._program(program))
        option = ""  # the word before, if this one may be its value
        for word in arguments:
            name = word.partition("=")[0] if "=" in word or word.startswith("-") else option
            if (kept := self._argument(name, word)) is not None:
                words.append(kept)
            else:
                left_out.append(name if name and is_known(name) else "words that it computes")
                if option and name == option:
                    words.pop()
            option = word if kept and word.startswith("-") and "=" not in word else ""
        return " ".join(words)

    def _program(self, word: str) -> str:
        name = posixpath.basename(word)
        if re.fullmatch(r"python[\d.\0]*t?|\0", name):
            return "python"
        if word == name and name.endswith(".py"):  # as `uv run` takes it
            return f"python {shlex.quote(name)}"
        if variable := compilers.variable_for(name):
            return f'"${variable}"'
        if name == "cmake3":
            return "cmake"
        return quoted(portable("", word, self.job) or name)

    def _argument(self, name: str, word: str) -> str | None:
        if jobs := _JOBS.fullmatch(word):
            return f'{jobs[1]}"$ENVGEN_JOBS"'
        if name in ("-j", "--jobs", "--parallel") and (word == UNKNOWN or word.isdigit()):
            return '"$ENVGEN_JOBS"'
        start = f"{name}=" if "=" in word else ""
        compiler = re.fullmatch(r"(CC|CXX)|-DCMAKE_(C|CXX)_COMPILER(:\w+)?", name if start else "")
        if compiler and PREFIX not in word and not _MPI_WRAPPER.fullmatch(word.removeprefix(start)):
            return f'{start}"${"CXX" if "CXX" in compiler[0] else "CC"}"'
        value = posixpath.basename(word.removeprefix(start))  # a bare gcc may name only a family
        if re.search(r"g\+\+|(gcc|clang)-\d|^icp?x", value) and (
            variable := compilers.variable_for(value)
        ):
            return f'{start and shlex.quote(start)}"${variable}"'
        kept = portable(name if word != name else "", word, self.job)
        if kept is None:
            return start + BUILD_DIR if re.fullmatch(r"--build[-_]?dir", name) else None
        return kept if _GLOB.fullmatch(kept) else quoted(kept)
