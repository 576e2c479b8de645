"""A run as it travels to a worker: one archive of its sources and locks, and a job per task."""

import io
import os
import shutil
import socket
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from envgen.errors import InputError
from envgen.lockfile import format as lock_format
from envgen.lockfile.model import Lock
from envgen.model import Environment, ExpandedMatrix, MatrixRecord, Selection
from envgen.project import Project
from envgen.sandbox.options import RunOptions
from envgen.settings import Settings
from envgen.source import git_copy, source_archive, source_scan
from envgen.util.files import digest
from envgen.util.text import quote


@dataclass(frozen=True, kw_only=True)
class WorkerJob:
    """One environment to test. The paths of its matrix and sources start from the archive's top."""

    run: str  # a random id
    origin: str  # the same for each run of a checkout, so that its build trees are found again
    name: str  # the environment's
    matrix: ExpandedMatrix
    options: RunOptions
    offline: bool


@dataclass(frozen=True, kw_only=True)
class Payload:
    archive: bytes
    jobs: Mapping[str, WorkerJob]  # by name


def pack(
    selections: Sequence[Selection], locks: Sequence[Lock], options: RunOptions, settings: Settings
) -> Payload:
    projects = [env.project for selection in selections for env in selection.environments]
    sources = {_directory_of(project): project for project in projects}
    run = os.urandom(8).hex()
    origin = digest(socket.gethostname(), str(settings.home), str(projects[0].source))
    options = replace(options, report_files=_reports_in(sources, options.report_files))
    archive, jobs = io.BytesIO(), {}
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
        for number, (selection, lock) in enumerate(zip(selections, locks, strict=True)):
            matrix = _in_archive(selection.matrix, Path(str(number)))
            source_archive.add_bytes(tar, str(matrix.lock_path), lock_format.dumps(lock).encode())
            for name, environments in _with_twins(selection).items():
                jobs[name] = WorkerJob(
                    run=run,
                    origin=origin,
                    name=name,
                    matrix=replace(matrix, environments=tuple(map(_moved, environments))),
                    options=options,
                    offline=settings.offline,
                )
        for directory, project in sources.items():
            tree = source_scan.scan(project, settings.home)
            tree |= git_copy.repositories(project.source, tree, settings.home)
            source_archive.add_tree(tar, str(directory), tree, project.source)
    return Payload(archive=archive.getvalue(), jobs=jobs)


def unpack(archive: IO[bytes], directory: Path) -> None:
    """Fill an empty directory. A link may point anywhere, so links are made after all else."""
    links = {}
    with tarfile.open(fileobj=archive, mode="r|gz") as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            is_plain = member.isfile() or member.isdir() or member.issym()
            if name.is_absolute() or ".." in name.parts or not is_plain:
                raise InputError(f"The source holds {quote(member.name)}, which is not unpacked.")
            path = directory / name
            (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
            if member.issym():
                links[path] = member.linkname
            elif contents := tar.extractfile(member):
                with path.open("xb") as file:
                    shutil.copyfileobj(contents, file)
                path.chmod(0o755 if member.mode & 0o100 else 0o644)
                os.utime(path, (member.mtime, member.mtime))
    for path, target in links.items():
        path.symlink_to(target)


def _directory_of(project: Project) -> Path:
    """Name a source in the archive. Its build directory decides which of its files are left out."""
    return Path(f"source-{digest(str(project.source), project.build_dir)}")


def _moved(environment: Environment) -> Environment:
    project = environment.project
    return replace(environment, project=replace(project, source=_directory_of(project)))


def _in_archive(matrix: ExpandedMatrix, directory: Path) -> ExpandedMatrix:
    return replace(
        matrix,
        path=directory / matrix.path.name,
        lock_path=directory / f"{matrix.path.stem}.lock",
        partial_lock=True,
        checkout=Path(),
        outside_paths=(),  # they have been read
        output_root=None,
        rejected=(),
        record=MatrixRecord(),  # a worker changes no recipe
    )


def _with_twins(selection: Selection) -> dict[str, list[Environment]]:
    """Pair each environment with one of the same axes, if any, which keeps their trees apart."""
    groups: dict[str, list[Environment]] = {}
    for environment in selection.matrix.environments:
        groups.setdefault(_axes_of(environment), []).append(environment)
    pairs = {}
    for environment in selection.environments:
        twins = [each for each in groups[_axes_of(environment)] if each.name != environment.name]
        pairs[environment.name] = [environment, *twins[:1]]
    return pairs


def _axes_of(environment: Environment) -> str:
    return digest({axis: value for axis, value in environment.toolchain.items() if value != "none"})


def _reports_in(sources: Mapping[Path, Project], reports: Sequence[Path]) -> tuple[Path, ...]:
    found = []
    for directory, project in sources.items():
        for report in map(Path.resolve, reports):
            if report.is_relative_to(project.source):
                found.append(directory / report.relative_to(project.source))
    return tuple(found)
