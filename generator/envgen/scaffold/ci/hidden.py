"""Finds the builds inside programs that are not followed.

A script or a tool that a step can run becomes the entry's own command. Of any other build, only the
toolchain and the options that it spells out are known.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from envgen.buildsystems import SYSTEMS, BuildSystem
from envgen.buildsystems.cmake import command_line as cmake
from envgen.buildsystems.command_line import is_chore, split
from envgen.scaffold.ci import compilers, packagers
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import BUILDING_ACTION, UNKNOWN, Build, Command, Job, shown
from envgen.scaffold.ci.shell.changes import text_at

TOOLS = {"scons": "pip", "xmake": "conda", "waf": ""}
"""The build systems that envgen only runs, each with the list that has a package of its name."""

_TOOLS_FILES = ("SConstruct", "wscript", "xmake.lua", "CMakeLists.txt")
_MOST_COMMANDS = 20  # of one step
_BUILD_SCRIPT = re.compile(r"(\w*[_-])?(build|compile)([_-]\w*)?\.(py|pl|rb|cmake)")
_SHELL_SCRIPT = re.compile(r"[\w-]*(build|compile)[\w-]*\.sh")
_RUNS_CMAKE = re.compile(r"""(?i)cmake["', ]{1,9}(--build\b|-[DGSB])|\[\s{0,20}["']cmake["'],""")
_INTERPRETER = re.compile(r"python|perl|ruby|cmake|\0$")
_VERB = re.compile(r"-{0,2}(f|(config|update|build|compile|test|check|run|install)[\w-]{0,40})")
_SOURCE = re.compile(r"[^-].*\.(c|cc|cpp|cxx|cu)")
# Each runs the project's own build.
_PACKAGER = re.compile(
    r"(conda|colcon|rattler-build|conan|catkin|pixi) (build|mambabuild)|conan create"
    r"|dpkg-buildpackage|debuild|rpmbuild"
)
# Each builds in a way of its own, or for another language.
_OTHER_BUILDER = re.compile(
    r"(cargo|go|nix|swift|zig|dotnet|buck2?) (build|test)|R CMD|spack (install|ci)"
    r"|(mvn|gradlew?|rake|b2|nix-build)(?= |$)"
)


def builds_of(job: Job, own: BuildSystem | None, below: str, files: Files) -> list[Build]:
    """Give the job's own commands, or else a build that is known in part, or else the obstacles."""
    commands = [command for command in job.commands if not command.is_before_checkout]
    runnable, partly_known, obstacles = [], [], []
    for command in commands:
        words = [posixpath.basename(word[-100:]) for word in command.words[:20]]
        script = _script(command, job, files)
        name = script or _builder(command, words, job, files)
        if script and job.name_of(command.directory) is not None and _can_run(command, job, files):
            runnable.append(command)
        elif name and own:
            system = _native(own, below, files) if command.program in ("spack", "conan") else own
            told, env = _in_cmake_script(command, job, files)
            build = Build(
                command=command,
                source=".",
                system=system.name,
                directory=below,
                options=system.options_for_script([*told, *command.words]),
                env=env,
                switches=(*told, *command.words[1:100]),
                is_hidden=True,
                left_out=(f"what {name} sets",),
            )
            partly_known.append(build)
        elif obstacle := _obstacle(command, words, job, files):
            obstacles.append(Build(command=command, source=".", obstacle=obstacle))
    runnable = [each for each in runnable if each.is_certain] or runnable
    builds = list(_own_builds(runnable, job)) or partly_known[:1]
    return builds or obstacles or _plain_compilations(commands, job, files)


def _in_cmake_script(command: Command, job: Job, files: Files) -> tuple[list[str], dict[str, str]]:
    """Give the options and the variables that the script of `ctest -S` spells out."""
    script = dict(split(command.words[1:100], ("-S",))).get("-S", "").partition(",")[0]
    path = posixpath.normpath(posixpath.join(command.directory, script))
    return files.parsed(text_at(path, job, files) if script else "", _dashboard)


def _dashboard(text: str, _: object) -> tuple[list[str], dict[str, str]]:
    return cmake.dashboard_settings(text)


def _native(own: BuildSystem, below: str, files: Files) -> BuildSystem:
    """Give the system that builds the library, where the draft's may only wrap it."""
    for system in SYSTEMS.values():
        if files.has(posixpath.join(below, system.files[0])):
            return system
    return own


def runs_tests(command: Command) -> str:
    """Name the test runner that a command starts, if any."""
    name = command.words[2] if command.words[2:] and command.words[1] == "-m" else command.program
    return name if name in ("pytest", "ctest") else ""


def tool_of(command: Command) -> str:
    """Name the one of TOOLS that a command runs, if any."""
    names = [posixpath.basename(word[-100:]) for word in command.words[:3]]
    if _INTERPRETER.match(names[0]):
        names = [name for name in names[1:] if name != "-m"]
    name = "".join(names[:1]).lower().removesuffix(".py")
    return name if name in TOOLS else ""


def script_of(command: Command, job: Job) -> str:
    """Give the path in the checkout of the script that a command runs, if it is there."""
    words = command.words[:3] if _INTERPRETER.match(command.program) else command.words[:1]
    word = next((each for each in reversed(words[:2]) if each[:1] != "-"), "")
    word = words[2] if words[2:] and words[1].startswith("-") else word
    if word.startswith(UNKNOWN):
        return ""
    return job.name_of(posixpath.join(command.directory, word)) or ""


def _script(command: Command, job: Job, files: Files) -> str:
    """Name the tool or the script with which a command builds the project."""
    if tool := tool_of(command):
        targets = [
            w for w in command.words[1:50] if not re.search(f"(?i)^-|=|{tool}|^[\\d\0]+$", w)
        ]
        is_idle = {"--version", "--help"} & {*command.words} or any(map(is_chore, targets))
        return "" if is_idle else tool
    path = script_of(command, job)
    name = posixpath.basename(path)
    if _BUILD_SCRIPT.fullmatch(name[-100:]):
        return "" if is_chore(name) else name
    is_script = name.endswith(".py") and name != "setup.py" and not is_chore(name)
    return name if is_script and files.parsed(files.text(path), _runs_cmake) else ""


def _can_run(command: Command, job: Job, files: Files) -> bool:
    if tool_of(command):
        return files.has_directory(job.name_of(command.directory) or "")
    return files.has(script_of(command, job))


def _builder(command: Command, words: list[str], job: Job, files: Files) -> str:
    """Name the action or the packager with which a command builds the project."""
    if command.words[0] == BUILDING_ACTION:
        return words[1]
    if packager := _PACKAGER.match(" ".join(words[:2])):
        return packager[0]
    if packagers.spec_of_project(command, job, files):
        return "its Spack package"
    return next(filter(None, (each.script_run_by(command.words) for each in SYSTEMS.values())), "")


def _runs_cmake(text: str, _: object) -> bool:
    return _RUNS_CMAKE.search(text) is not None


def _own_builds(runs: Sequence[Command], job: Job) -> Iterator[Build]:
    """Group the runs of scripts and tools. One that is repeated with other settings starts anew."""
    groups: list[list[Command]] = []
    seen: set[tuple[str, ...]] = set()
    for command in runs[:100]:
        key = (tool_of(command) or script_of(command, job), *_verbs(command))
        if not groups or (key in seen and not _is_test(command)):
            groups.append([])
            seen.clear()
        seen.add(key)
        groups[-1].append(command)
    ends = [job.position_of(group[0]) for group in groups[1:]] + [len(job.commands)]
    for group, end in zip(groups, ends, strict=False):
        tests = [each for each in group[1:] if _is_test(each)]
        builds = [e for e in group[1:] if not _is_test(e) and _verbs(e) != ["install"]]
        for command in job.commands[job.position_of(group[0]) : end]:
            is_inside = job.name_of(command.directory) is not None
            if runs_tests(command) and command.is_certain and is_inside:
                tests.append(command)
        scripts = (*_TOOLS_FILES, *(script_of(each, job) for each in group[:_MOST_COMMANDS]))
        yield replace(_own_build([group[0], *builds], tests), scripts=scripts)


def _own_build(builds: Sequence[Command], tests: Sequence[Command]) -> Build:
    first = builds[0]
    switches = [word for command in builds for word in command.words[1:100]]
    env = dict(word.split("=", 1) for word in switches if word.startswith(("CC=", "CXX=")))
    if compilers.variable_for(first.program):
        env["CXX"] = first.words[0]
    return Build(
        command=first,
        source=".",
        env=env,
        switches=tuple(switches[:200]),
        is_hidden=True,
        own_build=tuple(builds[:_MOST_COMMANDS]),
        own_test=tuple(tests[:_MOST_COMMANDS]),
    )


def _verbs(command: Command) -> list[str]:
    return [word.lstrip("-") for word in command.words[1:50] if _VERB.fullmatch(word)]


def _is_test(command: Command) -> bool:
    verbs = _verbs(command)
    return bool(verbs) and all(verb.startswith(("test", "check", "run")) for verb in verbs)


def _plain_compilations(commands: Sequence[Command], job: Job, files: Files) -> list[Build]:
    """Take the commands that run a compiler on the checkout's sources, or the script that does."""
    groups: dict[str, list[Command]] = {}
    for command in commands:
        if not compilers.variable_for(command.program) and command.program != "nvcc":
            continue
        outer = command.caller or command
        for source in filter(_SOURCE.fullmatch, command.words[1:100]):
            name = job.name_of(posixpath.join(command.directory, source))
            if (
                name
                and ("*" in name or files.has(name))
                and job.name_of(outer.directory) is not None
            ):
                groups.setdefault(command.program, []).append(command)
                break
    builds = []
    for group in groups.values():
        outers = {id(each.caller or each): each.caller or each for each in group}
        build = _own_build([group[0]], ())
        builds.append(replace(build, own_build=tuple(outers.values())[:_MOST_COMMANDS]))
    return builds


def _obstacle(command: Command, words: list[str], job: Job, files: Files) -> str:
    """Say why a command that seems to build gives no entry."""
    if "compose" in " ".join(words[:2]) and words[0].startswith("docker") and "run" in words:
        return "its Docker Compose service is not in the checkout"
    if other := _OTHER_BUILDER.match(re.sub(r" -e \S+", "", " ".join(words[:4]))):
        return f"it builds with {other[0]}, which is not followed"
    position = int(words[0] in ("bash", "sh", "source", ".") and len(words) > 1)
    if _SHELL_SCRIPT.fullmatch(words[position]) and not is_chore(words[position]):
        path = job.name_of(posixpath.join(command.directory, command.words[position]))
        if path and not files.has(path):
            return f"it runs {shown(path)}, which the checkout lacks"
    return ""
