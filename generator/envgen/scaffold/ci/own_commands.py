"""Picks the commands with which a job builds and tests, where no system of envgen's does that."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from envgen.buildsystems.command_line import is_chore
from envgen.buildsystems.names import is_test_script
from envgen.scaffold.ci import compilers
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Build, Command, Job, is_known

TOOLS = {"scons": "pip", "xmake": "conda", "waf": ""}
"""The build systems that envgen only runs, each with the list that has a package of its name."""

_TOOLS_FILES = ("SConstruct", "wscript", "xmake.lua", "CMakeLists.txt")
_FEW_OPTIONS = 4  # with more, what is known of a build is likely most of it
_MOST_COMMANDS = 20  # of one step
_BUILD_SCRIPT = re.compile(r"(\w*[_-])?(build|compile)([_-]\w*)?\.(py|pl|rb|cmake)")
_RUNS_CMAKE = re.compile(
    r"""(?i)cmake["', ]{1,9}(--build\b|-[DGSB])|\[\s{0,20}["'](c?make|ninja)["'],"""
)
_INTERPRETER = re.compile(r"python|perl|ruby|cmake|\0$")
_VERB = re.compile(r"-{0,2}(f|(config|update|build|compile|test|check|run|install)[\w-]{0,40})")
_SOURCE = re.compile(r"[^-].*\.(c|cc|cpp|cxx|cu)")
_NO_BUILDER = re.compile(
    r"(?i)(?<![a-z])(plan|check|generate|get|list|report|parse|update|compare)"
)
_PREPARES_MACHINE = re.compile(r"(?i)install|setup|dep|download|fetch|env|cache|version")
_GENERATORS = {
    "qmake": "qt5-qmake",
    "qmake6": "qmake6",
    "gn": "generate-ninja",
    "premake4": "premake4",
}
_NOT_IN_A_STEP = ("apt", "apt-get", "yum", "dnf", "docker", "podman", "conda", "spack", "module")


def builds_of(job: Job, files: Files) -> list[Build]:
    """Give the builds by a tool such as SCons, or by a script that is not followed."""
    runs = []
    for command in _in_checkout(job):
        if script_name(command, job, files) and _can_run(command, job, files):
            runs.append(command)
    return list(_own_builds([each for each in runs if each.is_certain] or runs, job))


def last_resort(job: Job, files: Files) -> list[Build]:
    """Give the builds of a job in which nothing else was recognised."""
    return _generated(job, files) or _plain_compilations(_in_checkout(job), job, files)


def by_its_script(build: Build, job: Job) -> Build:
    """Run a build's shell script itself, if what it makes of its arguments was not followed."""
    script = build.command.caller
    is_blind = UNKNOWN in build.options and len(build.options) <= _FEW_OPTIONS
    if script is None or not is_blind or job.name_of(script.directory) is None:
        return build
    arguments = script.words[2 if script.program in ("bash", "sh") else 1 :]
    inside = [command for command in job.commands if command.caller is script]
    if not arguments or not is_known("".join(arguments)) or script.image != build.command.image:
        return build
    if any(command.program in _NOT_IN_A_STEP for command in inside):
        return build
    names = [job.name_of(posixpath.join(script.directory, word)) for word in script.words[:2]]
    return replace(
        _own_build([script], ()),
        env=dict(build.command.env) | dict(build.env),
        switches=build.options,
        scripts=tuple(filter(None, names)),
    )


def packages_for(command: Command) -> Iterator[tuple[str, str]]:
    """Give the packages that have a command's program, each after the name of its list."""
    tool = tool_of(command)
    if TOOLS.get(tool):
        yield TOOLS[tool], tool
    if command.program in _GENERATORS:
        yield "apt", _GENERATORS[command.program]
    if runs_tests(command) == "pytest":
        yield "pip", "pytest"


def needs_python(command: Command) -> bool:
    return tool_of(command) == "waf" or bool(re.search(r"^python|\.py$", command.program))


def _in_checkout(job: Job) -> list[Command]:
    commands = [command for command in job.commands if not command.is_before_checkout]
    return [command for command in commands if job.name_of(command.directory) is not None]


def _generated(job: Job, files: Files) -> list[Build]:
    """Take a script or a generator that writes build files, with the commands that run those."""
    groups: list[list[Command]] = []
    for command in _in_checkout(job):
        directory, script = job.name_of(command.directory) or "", script_of(command, job)
        if command.compiles:
            if groups and "install" not in command.words and command.is_certain:
                groups[-1].append(command)
        elif command.invocations:
            groups.append([])  # it configures a dependency
        elif command.program in _GENERATORS or (script and files.has(script)):
            name = posixpath.basename(script)
            is_configuring = not _PREPARES_MACHINE.search(name) and not is_chore(name)
            if is_configuring and (files.has_directory(directory) or "build" in directory):
                groups.append([command])
    builds = []
    for group in (each[:_MOST_COMMANDS] for each in groups):
        if group[1:] and not group[0].compiles:
            tests = [command for command in group[2:] if {"test", "check"} & {*command.words}]
            build = _own_build([each for each in group if each not in tests], tests)
            builds.append(replace(build, scripts=(script_of(group[0], job),)))
    return builds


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
    if word.startswith(UNKNOWN) or not word.strip("./"):
        return ""
    return job.name_of(posixpath.join(command.directory, word)) or ""


def script_name(command: Command, job: Job, files: Files) -> str:
    """Name the tool or the script with which a command builds the project."""
    if tool := tool_of(command):
        targets = [
            w for w in command.words[1:50] if not re.search(f"(?i)^-|=|{tool}|^[\\d\0]+$", w)
        ]
        is_idle = {"--version", "--help"} & {*command.words} or any(map(is_chore, targets))
        return "" if is_idle else tool
    path = script_of(command, job)
    name = posixpath.basename(path)
    if is_chore(name) or _NO_BUILDER.search(name):
        return ""
    if _BUILD_SCRIPT.fullmatch(name[-100:]):
        return name
    is_script = name.endswith(".py") and name != "setup.py"
    return name if is_script and files.parsed(files.text(path), _runs_cmake) else ""


def _can_run(command: Command, job: Job, files: Files) -> bool:
    if tool_of(command):
        return files.has_directory(job.name_of(command.directory) or "")
    return files.has(script_of(command, job))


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
        for command in job.commands[job.position_of(group[0]) + 1 : end]:
            if not command.is_certain or job.name_of(command.directory) is None:
                continue
            if runs_tests(command):
                tests.append(command)
            elif "config" in posixpath.basename(script_of(group[0], job)) and command.compiles:
                builds.append(command)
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
    if any(map(is_test_script, (word.removeprefix("./") for word in command.words[:2]))):
        return True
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
