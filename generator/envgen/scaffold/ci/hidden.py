"""Finds the builds inside programs that are not followed.

If the entry cannot run such a program itself, only the toolchain and the options that are spelled
out are known.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from envgen.buildsystems import SYSTEMS, BuildSystem
from envgen.buildsystems.command_line import is_chore
from envgen.scaffold.ci import own_commands, packagers, settings
from envgen.scaffold.ci.dashboards import dashboard_of
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import BUILDING_ACTION, Build, Command, Job, shown

_MOST_BUILDS = 32
_BUILDS = re.compile(r"(--)?(build|compile)")
# Each only passes its arguments on, or is read elsewhere.
_NO_BUILDER = re.compile(
    r"(ba)?sh|docker|podman|cmake3?|ctest|pip[\d.]*|uvx?|sed|grep|printf|xargs"
)
_SHELL_SCRIPT = re.compile(r"[\w-]*(build|compile)[\w-]*\.sh")
# Each runs the project's own build.
_PACKAGER = re.compile(
    r"(conda|colcon|rattler-build|conan|catkin|pixi) (build|mambabuild)|conan create"
    r"|dpkg-buildpackage|debuild|rpmbuild|build_wheel(?= )"  # the last is multibuild's
)
# Each builds in a way of its own, or for another language.
_OTHER_BUILDER = re.compile(
    r"(cargo|go|nix|swift|zig|dotnet|buck2?) (build|test)|R CMD|spack (install|ci)"
    r"|(mvn|gradlew?|rake|b2|nix-build)(?= |$)"
)


def builds_of(job: Job, own: BuildSystem | None, below: str, files: Files) -> list[Build]:
    """Give the job's own commands, or else a build that is known in part, or else the obstacles."""
    if builds := own_commands.builds_of(job, files):
        return builds
    obstacles, found = [], dict[object, Build]()
    for command in job.commands:
        if command.is_before_checkout:
            continue
        words = [posixpath.basename(word[-100:]) for word in command.words[:20]]
        name = own_commands.script_name(command, job, files) or _builder(command, words, job, files)
        name = name or _given_options(command, job)
        if name and own and len(found) < _MOST_BUILDS:
            is_native = command.program in ("spack", "conan", "ctest") or _has_options(command)
            system = _native(own, below, files) if is_native else own
            build = _hidden(command, name, system, below, job, files)
            found.setdefault((build.options, build.is_only_tested), build)
        elif obstacle := _obstacle(command, words, job, files):
            obstacles.append(Build(command=command, source=".", obstacle=obstacle))
    # A script may be run once for each stage, and a packager once for each variant.
    builds = [build for build in found.values() if not build.is_only_tested]
    builds = [build for build in builds if build.options] or builds
    return builds or [*found.values()][:1] or obstacles


def drivers_of(job: Job, own: BuildSystem | None, below: str, files: Files) -> list[Build]:
    """Give a build for each run of a script that cannot be read, if it is told to build."""
    found: dict[tuple[str, ...], Build] = {}
    for command in job.commands:
        if command.is_before_checkout or command.is_followed or own is None:
            continue
        arguments = command.words[1:30]
        types = tuple(word for word in arguments if settings.build_type_in(word))
        if not types and not _BUILDS.fullmatch(_verb(arguments)):
            continue
        script = own_commands.script_of(command, job)
        name = posixpath.basename(script)
        if files.has(script) and name != "setup.py" and not any(map(is_chore, (name, *arguments))):
            build = _hidden(command, name, _native(own, below, files), below, job, files)
            found.setdefault(types, replace(build, remarks=("its options are not known",)))
    return [build for types, build in found.items() if types] or list(found.values())


def _verb(arguments: Sequence[str]) -> str:
    """Give a script's first argument that is neither a path nor a short option."""
    return next((word for word in arguments if re.fullmatch(r"(--)?[a-z][a-z-]*", word[:50])), "")


def _given_options(command: Command, job: Job) -> str:
    """Name a program that is not followed, if it is given CMake's options."""
    if not _has_options(command) or command.is_followed or job.name_of(command.directory) is None:
        return ""
    if _NO_BUILDER.fullmatch(command.program[:100]) or command.compiles:
        return ""
    is_read = bool(command.invocations)
    return "" if is_read or "pip" in command.words[:3] else shown(command.program)


def _has_options(command: Command) -> bool:
    return any(word.startswith("-DCMAKE_") for word in command.words[:200])


def _hidden(
    command: Command, name: str, system: BuildSystem, below: str, job: Job, files: Files
) -> Build:
    spec = packagers.spec_of_project(command, job, files)
    build = Build(
        command=command,
        source=".",
        system=system.name,
        directory=below,
        options=system.options_for_script(command.words),
        switches=(*command.words[1:100], *packagers.switches_in(spec)),
        is_hidden=True,
        left_out=(f"what {name} sets",),
    )
    dashboard = dashboard_of(command, job, files)
    if dashboard is None:
        return build
    return replace(
        build,
        options=system.options_for_script(dashboard.options),
        switches=dashboard.options,
        env=dashboard.env,
        is_only_tested=not dashboard.configures,
        is_hidden=not dashboard.is_complete,
        left_out=() if dashboard.is_complete else (f"a part of what {name} sets",),
    )


def _native(own: BuildSystem, below: str, files: Files) -> BuildSystem:
    """Give the system that builds the library, where the draft's may only wrap it."""
    for system in SYSTEMS.values():
        if files.has(posixpath.join(below, system.files[0])):
            return system
    return own


def _builder(command: Command, words: list[str], job: Job, files: Files) -> str:
    """Name the action or the packager with which a command builds the project."""
    if command.words[0] == BUILDING_ACTION:
        return words[1]
    if packager := _PACKAGER.match(" ".join(words[:2])):
        return packager[0]
    if packagers.spec_of_project(command, job, files):
        return "its Spack package"
    return next(filter(None, (each.script_run_by(command.words) for each in SYSTEMS.values())), "")


def _obstacle(command: Command, words: list[str], job: Job, files: Files) -> str:
    """Say why a command that seems to build gives no entry."""
    if "compose" in " ".join(words[:2]) and words[0].startswith("docker") and "run" in words:
        return "its Docker Compose service is not in the checkout"
    if command.program == "spack" and packagers.installs_only_dependencies(command):
        return ""
    if other := _OTHER_BUILDER.match(re.sub(r" -e \S+", "", " ".join(words[:4]))):
        return f"it builds with {other[0]}, which is not followed"
    position = int(words[0] in ("bash", "sh", "source", ".") and len(words) > 1)
    if _SHELL_SCRIPT.fullmatch(words[position]) and not is_chore(words[position]):
        path = job.name_of(posixpath.join(command.directory, command.words[position]))
        if path and not files.has(path):
            return f"it runs {shown(path)}, which the checkout lacks"
    return ""
