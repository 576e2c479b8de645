"""Carries into `project.setup` the other projects that a job fetches and builds before its own."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from envgen.buildsystems import SYSTEMS
from envgen.layout import PREFIX
from envgen.scaffold.ci import carrying, libraries, own_commands, replaying
from envgen.scaffold.ci.fetches import Fetch, fetches_in
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import Build, Command, Job, is_known
from envgen.scaffold.ci.replaying import Work

_SOURCES = f"{PREFIX}/src"
_MOST_COMMANDS = 30  # for one dependency
_UNPACKERS = {".bz2": "bzip2", ".tbz2": "bzip2", ".zst": "zstd"}  # that not every image has


@dataclass(kw_only=True)
class Dependencies:
    commands: list[str] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)  # a step's path for each of the job's
    apt: list[str] = field(default_factory=list)  # that the commands need
    needs_python: bool = False
    pinned: dict[str, str] = field(default_factory=dict)  # the versions of those not carried
    left_out: list[str] = field(default_factory=list)


def dependencies_of(job: Job, build: Build, files: Files) -> Dependencies:
    """Carry each source that the job builds, and each that the project's build is pointed at."""
    commands = []
    for command in job.commands[: job.position_of(build.command) + 1]:
        if command.image == build.command.image:
            commands.append(command)
    files.budget.spend(len(commands))
    found, mentioned = Dependencies(), _paths_given_to(build)
    fetches = fetches_in(commands, job, files)
    works = [_work_on(fetch, commands, job, files) for fetch in fetches]
    carried = []
    for fetch, work in zip(fetches, works, strict=True):
        others = [] if fetch.command.is_before_checkout else _paths_in_others(work, works)
        is_mentioned = _has_any([fetch.root, *work.prefixes], mentioned + others, job, files)
        if fetch.command.is_before_checkout and not is_mentioned:
            continue  # an image has what any of its jobs may need
        is_needed = work.builds or is_mentioned
        if is_needed and _can_carry(fetch, work, job, files):
            _place(found, fetch, work, job, files)
            found.commands.append(_fetching(fetch, carrying.quoted(found.moved[fetch.root])))
            carried.append((fetch, work))
        elif fetch.version and (fetch.command.is_certain or is_needed):
            found.pinned[fetch.name] = fetch.version
        elif is_needed:
            found.left_out.append(fetch.name)
    for fetch, work in carried:
        _add_work(found, fetch, work, build, job, mentioned)
    return found


def _paths_given_to(build: Build) -> list[str]:
    paths = []
    for each in (build, *build.earlier):
        for word in (*each.options[:200], *each.switches, each.toolchain):
            paths += carrying.paths_in(word)
            if "/" in word:
                paths.append(each.command.path(word.rpartition("=")[2]))
        for name, value in each.command.env.items():
            if name != "PATH":
                paths += carrying.paths_in(value)
    return paths


def _paths_in_others(own: Work, works: Sequence[Work]) -> list[str]:
    """List the paths that the other dependencies' builds are given."""
    paths = []
    for work in works:
        if work is not own and work.builds:
            for command in work.commands[:_MOST_COMMANDS]:
                paths += carrying.paths_in(" ".join(command.words[:100]))
    return paths


def _has_any(directories: Sequence[str], paths: Sequence[str], job: Job, files: Files) -> bool:
    files.budget.spend(len(directories) * len(paths) // 20)
    for directory in directories:
        has_one = any(f"{path}/".startswith(f"{directory}/") for path in paths)
        if directory and has_one and not replaying.is_shared(directory, job, files):
            return True
    return False


def _work_on(fetch: Fetch, commands: Sequence[Command], job: Job, files: Files) -> Work:
    if not fetch.root or replaying.is_shared(fetch.root, job, files):
        return Work()
    start = next(at for at, command in enumerate(commands) if command is fetch.command)
    return replaying.work_on(fetch.root, commands[start + 1 : -1], job, files)


def _can_carry(fetch: Fetch, work: Work, job: Job, files: Files) -> bool:
    if libraries.is_in_catalog(fetch.name, fetch.version):
        return False
    for command in work.commands:
        if command.program == "git" and not is_known("".join(command.words)):
            return False  # its version is computed
    is_named = re.fullmatch(r"\w[\w.+-]*", fetch.name) is not None
    is_apart = bool(fetch.root) and not replaying.is_shared(fetch.root, job, files)
    is_short = len(work.commands) <= _MOST_COMMANDS
    return fetch.is_repeatable and is_named and is_apart and is_short


def _place(found: Dependencies, fetch: Fetch, work: Work, job: Job, files: Files) -> None:
    source = f"{_SOURCES}/{fetch.name}"
    if source in found.moved.values():  # it is fetched twice
        source += f"-{len(found.moved)}"
    found.moved[fetch.root] = source
    for prefix in work.prefixes:
        if prefix != fetch.root and not replaying.is_shared(prefix, job, files):
            found.moved[prefix] = PREFIX


def _add_work(
    found: Dependencies, fetch: Fetch, work: Work, build: Build, job: Job, mentioned: Sequence[str]
) -> None:
    moved = dict(found.moved)
    for number, directory in enumerate(work.build_directories, 1):
        moved[directory] = f"{moved[fetch.root]}-build{number}"
        if fetch.name in directory.lower():  # under a plainer name, it may later be the project's
            found.moved[directory] = moved[directory]
    # Some `configure` scripts install into their own tree, where the project is then sent.
    is_sent_inside = any(path.startswith(f"{fetch.root}/") for path in mentioned)
    has_own_prefix = is_sent_inside and any(each.program == "configure" for each in work.commands)
    place = carrying.Place(job=job, directory=build.directory)
    left_out: list[str] = []
    found.commands += replaying.lines_for(
        work, moved, place, build.command.env, left_out, has_own_prefix=has_own_prefix
    )
    for change in job.changes:
        if change.text and change.path.startswith(f"{fetch.root}/"):
            left_out.append(posixpath.basename(change.path))
    found.left_out += [f"{fetch.name}'s {each}" for each in left_out]
    if unpacker := _UNPACKERS.get(posixpath.splitext(fetch.url)[1]):
        found.apt.append(unpacker)
    for command in work.commands:
        found.needs_python |= own_commands.needs_python(command) or any(
            "pip" in word for word in command.words[:2]
        )
        for system in SYSTEMS.values():
            found.apt += system.packages_for(command.program)


def _fetching(fetch: Fetch, source: str) -> str:
    """Give the line that puts a source in place, also when the step is run again."""
    url = shlex.quote(fetch.url)
    if fetch.clone_options is not None:
        clone = shlex.join(["git", "clone", *fetch.clone_options])
        return f"rm -rf {source} && {clone} {url} {source}"
    start = f"mkdir -p {source} && cd {source} && curl -fsSL -o ../archive {url}"
    if not fetch.file.endswith(".zip"):
        return f"{start} && tar -xf ../archive --strip-components={fetch.stripped}"
    if not fetch.stripped:
        return f"{start} && unzip -qo ../archive"
    return f"{start} && unzip -qo ../archive -d .zip && cp -RT .zip/* ."
