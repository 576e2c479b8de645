"""Chooses among a job's builds. Each build system reads its own commands."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from envgen.buildsystems import SYSTEMS, BuildSystem
from envgen.buildsystems.make.command_line import cleans
from envgen.scaffold.ci import hidden
from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import UNKNOWN, Build, Command, Job, is_known, shown

_MOST_BUILDS = 32  # of one job
_NOT_THE_PROJECT = re.compile(
    r"(?i)(^|/)(docs?|(third|3rd)[_-]?party|extern(al)?|vendor|deps)(/|$)"
)
_COMPILING_MAKEFILE = re.compile(
    r"(?m)\b(CC|CXX|FC|NVCC|MAKE|gcc|cmake|nvcc|pip|setup\.py)\b|^-?include |\.(o|c|cc|cpp|cu)\b"
)


def builds_of(job: Job, files: Files, own: BuildSystem, below: str) -> list[Build]:
    """List a job's builds of the draft's directory, or else the next best that it has."""
    every = list(_all_builds(job, files))
    found = [build for build in every if not build.obstacle]
    main = [build for build in found if build.directory == below]
    others = [build for build in found if build.directory != below and _is_part(build, files)]
    lost = [build for build in every if build.obstacle]
    chosen = main or _placed(lost, job, files, below) or others
    if not chosen:
        unseen = [*hidden.builds_of(job, own, files), *(b for b in lost if b.directory != UNKNOWN)]
        unseen.sort(key=lambda build: bool(build.obstacle))
        return [replace(each, system=own.name, directory=below) for each in unseen[:1]]
    # Beside another system's build, Make runs the files which that one generated.
    chosen = [build for build in chosen if not SYSTEMS[build.system].runs_generated_files] or chosen
    chosen = [build for build in chosen if not build.is_implied] or chosen[:1]
    chosen = [build for build in chosen if build.command.is_certain] or chosen
    chosen = _joined(chosen, job)
    rest = dict.fromkeys(f"its build of {build.directory or '.'}" for build in others if main)
    left_out = (*rest, *["its later builds"] * (len(chosen) > _MOST_BUILDS))
    return [replace(each, left_out=each.left_out + left_out) for each in chosen[:_MOST_BUILDS]]


def _all_builds(job: Job, files: Files) -> Iterator[Build]:
    """Give every build. One whose source is outside the checkout has UNKNOWN for its directory."""
    last = max((n for n, command in enumerate(job.commands) if _compiles(command)), default=-1)
    for system in SYSTEMS.values():
        for number, command in enumerate(job.commands):
            asked = system.read_command(command.words)
            if asked is None or not (asked.compiles or last > number):
                continue
            build = Build(command=command, system=system.name, **vars(asked))
            source = _source_of(build)
            directory = job.name_of(source)
            if not is_known(source) and not system.runs_generated_files:
                yield replace(build, obstacle="the directory it builds is known only when it runs")
            elif directory is None:
                yield replace(build, directory=UNKNOWN, obstacle="it builds another project")
            elif _has_files(build, directory, files):
                yield replace(build, directory=directory)
            # A directory that is wholly missing is most often a dependency's clone.
            elif directory and files.has_directory(directory.partition("/")[0]):
                missing = shown(f"{directory}/{system.files[0]}")
                obstacle = f"it builds {missing}, which the checkout lacks"
                yield replace(build, directory=directory, obstacle=obstacle)
            else:
                yield replace(build, directory=UNKNOWN, obstacle="it builds another project")


def _source_of(build: Build) -> str:
    source = posixpath.join(build.command.directory, build.source)
    if build.source.startswith(UNKNOWN) or source.startswith(UNKNOWN) or f"/{UNKNOWN}" in source:
        return UNKNOWN
    return posixpath.normpath(source)  # `..` leaves a name that is partly unknown


def _has_files(build: Build, directory: str, files: Files) -> bool:
    return any(files.has(posixpath.join(directory, name)) for name in SYSTEMS[build.system].files)


def _build_file(build: Build, directory: str, files: Files) -> str:
    texts = (files.text(posixpath.join(directory, name)) for name in SYSTEMS[build.system].files)
    return next(filter(None, texts), "")


def _is_part(build: Build, files: Files) -> bool:
    """Tell whether another directory's build compiles a part of the project."""
    if _NOT_THE_PROJECT.search(build.directory):
        return False
    if not SYSTEMS[build.system].runs_generated_files:
        return True
    return files.parsed(_build_file(build, build.directory, files), _is_compiling_makefile)


def _is_compiling_makefile(text: str, _: object) -> bool:
    return not text or _COMPILING_MAKEFILE.search(text) is not None


def _placed(lost: Sequence[Build], job: Job, files: Files, below: str) -> list[Build]:
    """Pick the builds that seem to be the project's, though their source was not traced to it.

    Such a build sets options of the project's own. Or its source is unknown, and the job has
    fetched no other.
    """
    has_others = any(
        command.program in ("tar", "unzip") or "clone" in command.words[:2]
        for command in job.commands
    )
    placed = []
    for build in lost:
        if SYSTEMS[build.system].runs_generated_files or not _has_files(build, below, files):
            continue
        words = files.parsed(_build_file(build, below, files), _words)
        names = re.findall(r"(?:^| )-D(?!CMAKE_|BUILD_)(\w+)", " ".join(build.options)[:5000])
        known = [name for name in names if name in words]
        is_unknown = not is_known(_source_of(build))
        if len(known) * 2 > len(names) or (is_unknown and (known or not has_others)):
            remark = "its source directory is taken to be the project's"
            placed.append(replace(build, directory=below, obstacle="", remarks=(remark,)))
    return placed


def _words(text: str, _: object) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _joined(builds: Sequence[Build], job: Job) -> list[Build]:
    """Join the runs of Make that have the same settings, with no cleaning between them."""
    if not all(SYSTEMS[build.system].runs_generated_files for build in builds):
        return list(builds)
    # Beside runs with settings, a bare one for some targets only prepares or follows up.
    if any(map(_has_settings, builds)):
        builds = [build for build in builds if _has_settings(build) or not _is_errand(build)]
    by_command = {id(build.command): build for build in builds}
    joined: list[Build] = []
    is_clean = True
    for command in job.commands:
        is_clean |= cleans(command.words)
        if (build := by_command.get(id(command))) is None:
            continue
        if is_clean or _settings(build) != _settings(joined[-1]):
            joined.append(build)
        else:
            targets = dict.fromkeys((joined[-1].targets or ("all",)) + (build.targets or ("all",)))
            joined[-1] = replace(joined[-1], targets=() if [*targets] == ["all"] else (*targets,))
        is_clean = False
    return joined


def _is_errand(build: Build) -> bool:
    return bool(build.targets) or bool({"install", "test", "check"} & {*build.command.words})


def _has_settings(build: Build) -> bool:
    return bool(build.options or build.env or build.command.inline)


def _settings(build: Build) -> object:
    return build.directory, build.options, build.env, build.command.env, build.command.image


def _compiles(command: Command) -> bool:
    return any(system.compiles(command.words) for system in SYSTEMS.values())
