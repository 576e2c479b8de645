"""Where a shell works: in the user's checkout, or in a copy of it on a remote engine."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from envgen.engine import volumes
from envgen.errors import InputError
from envgen.layout import HOME, REPOSITORY, SOURCE, WORK
from envgen.progress import Progress
from envgen.project import Mount
from envgen.sandbox import git_mounts
from envgen.sandbox.config import Sandbox, run_script, sync_container
from envgen.sandbox.mount_points import mount_point
from envgen.source import checkout, git_files, source_scan
from envgen.source.snapshot import Snapshot
from envgen.util.checkouts import is_in_git_directory

_SPARE_BUILD = f"{WORK}/build"


@dataclass(kw_only=True)
class ShellTree:
    mounts: Sequence[Mount]  # the project's, each where the engine must put it
    volumes: dict[str, str]
    build: str = ""  # where the build directory's own volume is
    binds: list[Any] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    source_link: str = ""  # the target of /work/source, if the source is a subdirectory


@contextmanager
def shell_tree(sandbox: Sandbox, progress: Progress) -> Iterator[ShellTree]:
    engine, job, project = sandbox.engine, sandbox.job, sandbox.job.project
    repository = checkout.repository_of(project.source)
    is_usable = repository is not None and git_files.is_supported(repository)
    top = repository.top if repository and is_usable else project.source
    below = project.source.relative_to(top).parts
    target = REPOSITORY if below else SOURCE
    source = PurePosixPath(target, *below)
    tree = ShellTree(
        mounts=[_moved(each, source) for each in project.mounts],
        volumes={
            WORK: job.volume(engine, "shell", job.tag, *below),
            HOME: job.volume(engine, "home"),
        },
    )
    if below:
        tree.source_link = str(source.relative_to(WORK))
    with ExitStack() as stack:
        if source_scan.builds_inside(project):
            if _can_cover_build(sandbox, stack):
                tree.build = str(source / project.build_dir)
                tree.volumes[tree.build] = job.volume(engine, "build", job.tag, project.build_dir)
            else:
                tree.variables["ENVGEN_BUILD_DIR"] = _SPARE_BUILD
        elif below and project.build_dir.startswith("../"):  # or it would be in the checkout
            tree.variables["ENVGEN_BUILD_DIR"] = f"{WORK}/{project.build_dir.removeprefix('../')}"
        if engine.remote:  # each shell has a copy of its own, so that none disturbs another
            tree.volumes[target] = job.volume(engine, "copy", os.urandom(8).hex())
            stack.callback(volumes.remove, engine, tree.volumes[target])
        for name in tree.volumes.values():
            stack.enter_context(volumes.held(engine, name, shared=True))
            volumes.create(engine, name, project.source)
        if engine.remote:
            progress.message(
                "The engine cannot see this machine's files, so this is a copy of the source."
                " Edit here: changes to the copy do not come back."
            )
            receiving = {path: tree.volumes[path] for path in (WORK, target)}
            send_source(replace(sandbox, volumes=receiving), as_new=True)
        else:
            targets = [tree.build, *(each.target for each in tree.mounts)]
            covered = _covered(targets, top, target)
            tree.binds = stack.enter_context(
                git_mounts.shell_mounts(
                    engine, project.source, top, target, covered, progress.message
                )
            )
        yield tree


def send_source(sandbox: Sandbox, *, as_new: bool = False) -> None:
    """Unpack the snapshot that a test would get in the sandbox's volumes.

    With `as_new`, every file is newer than whatever an earlier build made.
    """
    engine = sandbox.engine
    snapshot = Snapshot(sandbox.job.project, engine.settings.home, (), ())
    archive = engine.owner.scratch / f"source-{os.urandom(8).hex()}.tar"
    snapshot.write_whole(archive)
    with sync_container(sandbox) as box, archive.open("rb") as file:
        archive.unlink()
        run_script(box, "setup-user", sandbox.user)
        box.put(WORK, file)
        run_script(box, "finish-copy", sandbox.user, "new" if as_new else "")


def _can_cover_build(sandbox: Sandbox, stack: ExitStack) -> bool:
    """Tell whether a volume can go over the build directory, and hold its mount point if so."""
    project = sandbox.job.project
    directory = project.source / project.build_dir
    if is_in_git_directory(Path(project.build_dir)):
        return False
    if sandbox.engine.remote:
        is_there = not (directory.is_symlink() or directory.is_file())
    else:
        is_there = (
            stack.enter_context(mount_point(sandbox.engine, directory)) and directory.is_dir()
        )
    return is_there and not source_scan.build_dir_is_source(project)


def _moved(mount: Mount, source: PurePosixPath) -> Mount:
    """Aim a mount below /work/source at its true path, since the link is not there yet."""
    target = PurePosixPath(mount.target)
    if not target.is_relative_to(SOURCE):
        return mount
    return replace(mount, target=str(source / target.relative_to(SOURCE)))


def _covered(targets: list[str], top: Path, top_target: str) -> list[Path]:
    """List the paths of the checkout that mounts at some targets hide."""
    covered = []
    for target in map(PurePosixPath, targets):
        if not target.is_relative_to(top_target):
            continue
        path = top / target.relative_to(top_target)
        # The engine makes a missing mount point, and would do so before `.git` is covered.
        if is_in_git_directory(Path(os.path.relpath(os.path.realpath(path), top))):
            raise InputError(
                f"project.mounts would put a mount at {path}, which is in git's own directory.",
                "Give it another target.",
            )
        covered.append(path)
    return covered
