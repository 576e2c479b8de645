"""Finds the builds inside programs that are not followed. Their toolchain is still known."""

import posixpath
import re
from collections.abc import Iterator

from envgen.buildsystems import SYSTEMS, BuildSystem
from envgen.buildsystems.command_line import is_chore
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import BUILDING_ACTION, UNKNOWN, Build, Command, Job, shown

_BUILD_SCRIPT = re.compile(r"(\w*[_-])?(build|compile)([_-]\w*)?\.(py|pl|rb|cmake)")
_SHELL_SCRIPT = re.compile(r"[\w-]*(build|compile)[\w-]*\.sh")
_RUNS_CMAKE = re.compile(r"""(?i)cmake["', ]{1,9}(--build\b|-[DGSB])|\[\s{0,20}["']cmake["'],""")
# Each runs the project's own build.
_PACKAGER = re.compile(
    r"(conda|colcon|rattler-build|conan|catkin|pixi) (build|mambabuild)|conan create"
    r"|spack dev-build|dpkg-buildpackage|debuild|rpmbuild"
)
# Each builds in a way of its own, or for another language.
_OTHER_BUILDER = re.compile(
    r"(cargo|go|nix|swift|zig|xmake|dotnet|buck2?) (build|test)|R CMD|spack (install|ci)"
    r"|(mvn|gradlew?|rake|scons|b2|waf|nix-build)(?= |$)"
)


def builds_of(job: Job, own: BuildSystem, files: Files) -> Iterator[Build]:
    for command in job.commands:
        words = [posixpath.basename(word[-100:]) for word in command.words[:20]]
        if name := _builder(command, words, job, files):
            if not is_chore(name):
                yield Build(
                    command=command,
                    source=".",
                    options=own.options_for_script(command.words),
                    switches=command.words[1:100],
                    is_hidden=True,
                    left_out=(f"what {name} sets",),
                )
        elif obstacle := _obstacle(command, words, job, files):
            yield Build(command=command, source=".", obstacle=obstacle)


def _builder(command: Command, words: list[str], job: Job, files: Files) -> str:
    """Name the action, the tool or the script with which a command builds the project."""
    if command.words[0] == BUILDING_ACTION:
        return words[1]
    if packager := _PACKAGER.match(" ".join(words[:2])):
        return packager[0]
    for system in SYSTEMS.values():
        if name := system.script_run_by(command.words):
            return name
    is_run = re.match(r"python|perl|ruby|cmake|uv$", words[0])
    for word, name in zip(command.words[: 3 if is_run else 1], words, strict=False):
        path = job.name_of(posixpath.join(command.directory, word))
        if word.startswith((UNKNOWN, "/")) and not path:
            continue
        if _BUILD_SCRIPT.fullmatch(name):
            return name
        is_script = path and name.endswith(".py") and name != "setup.py"
        if is_script and files.parsed(files.text(path or ""), _runs_cmake):
            return name
    return ""


def _runs_cmake(text: str, _: object) -> bool:
    return _RUNS_CMAKE.search(text) is not None


def _obstacle(command: Command, words: list[str], job: Job, files: Files) -> str:
    """Say why a command that seems to build gives no entry."""
    if "compose" in " ".join(words[:2]) and words[0].startswith("docker") and "run" in words:
        return "its Docker Compose service is not in the checkout"
    if other := _OTHER_BUILDER.match(" ".join(words[:2])):
        return f"it builds with {other[0]}, which is not followed"
    position = int(words[0] in ("bash", "sh", "source", ".") and len(words) > 1)
    if _SHELL_SCRIPT.fullmatch(words[position]) and not is_chore(words[position]):
        path = job.name_of(posixpath.join(command.directory, command.words[position]))
        if path and not files.has(path):
            return f"it runs {shown(path)}, which the checkout lacks"
    return ""
