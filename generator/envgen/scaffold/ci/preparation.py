"""Carries into `project.setup` what a job does to the checkout before it builds."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from envgen.buildsystems import SYSTEMS
from envgen.scaffold.ci import carrying, replaying
from envgen.scaffold.ci.carrying import Place
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import Build, Change, Job, is_known
from envgen.scaffold.ci.settings import name_and_value

SCRATCH_BUILD = '"$ENVGEN_STATE/installed"'
"""The one build directory of every system's `install_command`."""

_MOST_COMMANDS = 30
_NOT_FOR_THE_BUILD = re.compile(
    r"(?i)(^|/)(\.git\w*|docs?|docker|dist|wheelhouse|artifacts?|release)/|(^|/)(readme|licen[cs]e|copying"
    r"|changelog|notice|dockerfile|\.docker)[^/]*$|\.(md|rst|log|html|pdf|png|sh|ya?ml)$"
)
# The new files that a build may read. Others are reports, or are for the job's own scripts.
_SETTINGS_FILE = re.compile(
    r"(?i).*(\.(cmake|mk|mak|inc|h|hpp|c|cc|cpp|in|conf|config|cfg|toml|jam)|bazelrc|presets\.json)|make.*|setup\.py|cmakelists\.txt"
)


def changes_before(build: Build, job: Job) -> list[Change]:
    position = job.position_of(build.command)
    return [change for change in job.changes if change.position <= position]


def commands_for(build: Build, job: Job, files: Files, left_out: list[str]) -> list[str]:
    """Give the commands that change the checkout and the build directory as the job does."""
    place = Place(job=job, directory=build.directory, tree=_own_tree(build, job))
    kept: list[tuple[Change, str]] = []
    for change in changes_before(build, job):
        files.budget.spend(1 + len(kept) // 4)
        placed = [each.path for each, _ in kept]
        is_staging = build.stage and change.path.startswith(f"{build.stage}/")
        if is_staging or not _counts(change, place, placed, files):
            continue
        lines = change.text.splitlines(keepends=True)
        lines = [line for line in lines if is_known(line) and "=~/" not in line]
        if (known := "".join(lines)) and known != change.text:
            left_out.append(f"a part of {posixpath.basename(change.path)}")
            change = replace(change, text=known)
        line = _line(change, place, files) if change.is_certain else None
        if line is None:
            left_out.append(f"a change to {posixpath.basename(change.path)}")
            continue
        is_read = any(each.source == change.path for each, _ in kept)
        if not (change.editor or change.appends or is_read):  # it replaces the file
            kept = [pair for pair in kept if pair[0].path != change.path]
        if line not in [each for _, each in kept]:
            kept.append((change, line))
    if len(kept) > _MOST_COMMANDS:
        left_out.append("its changes to the checkout")
        return []
    return [line for _, line in kept]


def _own_tree(build: Build, job: Job) -> str:
    """Give the build directory, unless the source is in it."""
    source = posixpath.join(job.checkout, build.directory, "")
    return "" if source.startswith(f"{build.tree}/") else build.tree


def _counts(change: Change, place: Place, placed: Sequence[str], files: Files) -> bool:
    def is_there(path: str) -> bool:
        name = place.job.name_of(path)
        return path in placed or bool(name and (files.has(name) or files.has_directory(name)))

    name = place.job.name_of(change.path) or posixpath.basename(change.path)
    if place.path(change.path) is None or _NOT_FOR_THE_BUILD.search(name):
        return False
    if change.source and (not is_there(change.source) or change.source == change.path):
        return False
    if change.editor[:1] == ("git",):  # a patch may be for a dependency's clone
        top = place.job.name_of(change.editor[2])
        return is_there(change.path) and top is not None and files.has_directory(top)
    if is_there(change.path):
        return True
    directory = posixpath.dirname(change.path)
    is_own = directory in (place.tree, place.job.checkout) or is_there(directory)
    is_own = is_own or bool(change.source)
    return not change.editor and is_own and bool(_SETTINGS_FILE.fullmatch(posixpath.basename(name)))


def _line(change: Change, place: Place, files: Files) -> str | None:
    path = place.path(change.path)
    text = " ".join([change.text, *change.editor])
    if change.editor[:1] == ("git",):
        words = [carrying.portable("", word, place.job) for word in (*change.editor, change.path)]
        return None if None in words else shlex.join(filter(None, words))
    if not carrying.is_plain(text) or carrying.names_secret(text):
        return None
    if change.editor:
        return f"{shlex.join(change.editor)} {path}"
    if change.source:
        line = f"cp -RT {place.path(change.source)} {path}"
    else:
        lines = shlex.join(change.text.splitlines())
        line = f"printf '%s\\n' {lines} {'>>' if change.appends else '>'} {path}"
    directory = posixpath.dirname(change.path)
    name = place.job.name_of(directory)
    if name is None or not files.has_directory(name) or "ENVGEN" in (place.path(directory) or ""):
        return f"mkdir -p {place.path(directory)} && {line}"
    return line


def install_commands(
    build: Build, job: Job, files: Files, moved: Mapping[str, str], left_out: list[str]
) -> list[str]:
    """Give the commands for the parts of the checkout that the job builds first."""
    commands: list[str] = []
    place = Place(job=job, directory=build.directory)
    for earlier in build.earlier:
        if earlier.own_build:
            commands += [place.line(command, left_out) for command in earlier.own_build]
            continue
        system = SYSTEMS[earlier.system]
        directory = posixpath.relpath(f"/{earlier.directory}", f"/{build.directory}")
        if not system.loads_into_python and not system.install_command(directory):
            work = replaying.work_of(earlier, build, job, files)
            commands += replaying.lines_for(work, moved, place, build.command.env, left_out)
            continue
        options = []
        for option in earlier.options:
            name = name_and_value(option)[0]
            option = carrying.moved_option(option, earlier.command, moved)
            if carrying.is_envgens_own(option, moved) or option.endswith("="):
                continue
            if kept := carrying.portable(name, option, job, files):
                options.append(kept)
            else:
                left_out.append(name if is_known(name) else "options that it computes")
        if system.loads_into_python:
            commands.append(shlex.join(["pip", "install", f"./{directory}", *options]))
            continue
        command = system.install_command(directory, options)
        commands.append(f"rm -rf {SCRATCH_BUILD} && {command}" if commands else command)
    return commands
