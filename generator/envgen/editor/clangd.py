"""clangd in an environment, serving an editor on this process's standard streams."""

import os
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from envgen import catalog, results
from envgen.editor import database, protocol
from envgen.editor.file_map import FileMap
from envgen.editor.paths import CHECKOUT, EditorPaths
from envgen.engine import terminal, volumes
from envgen.engine.connection import Engine
from envgen.engine.containers import Container
from envgen.errors import InputError
from envgen.image.tool_layer import ToolImage
from envgen.layout import WORK
from envgen.lockfile.request import APT, package_name
from envgen.progress import Progress
from envgen.sandbox import git_mounts
from envgen.sandbox.config import Sandbox, bind, host_user, require_mounts, work_volume
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.step_script import steps_of
from envgen.util import log

_STATE = "/envgen-clangd"
_PACKAGE = re.compile(r"clangd(-\d+)?")
_OLDEST = 12  # that reads a configuration, and notices new compile commands


def require_local(engine: Engine) -> None:
    if engine.remote:
        raise InputError(
            "clangd must read your checkout, and this engine is on another machine.",
            "Use a local engine, or a dev container: envgen export devcontainer",
        )


def packages_for(job: Job, given: Collection[str]) -> tuple[str, set[str]]:
    """Name the clangd program, and the packages of its layer. The user's own choice goes first."""
    for spec in (*given, *job.matrix.shell_packages):
        if _PACKAGE.fullmatch(name := package_name(spec, APT)):
            return name, {spec, *given}
    major = _suitable_version(job)
    packages = {f"clangd-{major}", *given}
    if not any(name.startswith("libomp") for name in job.versions):  # clang cannot read gcc's omp.h
        packages.add(f"libomp-{major}-dev")
    return f"clangd-{major}", packages


def _suitable_version(job: Job) -> int:
    """That of the environment's own clang from apt, or else the newest that its base has."""
    recipe = job.environment.recipe
    for part in recipe.parts:
        major = part.version.partition(".")[0]
        if (part.name, part.provider) == ("clang", APT) and int(major) >= _OLDEST:
            return int(major)
    versions = catalog.load().components["clang"].providers[APT].versions_on(recipe.base.name)
    return int(versions[-1].partition(".")[0])


def serve(
    job: Job, tools: ToolImage, command: Sequence[str], engine: Engine, progress: Progress
) -> int:
    """Run clangd until the editor ends it, and give its exit status."""
    require_mounts(engine, job.project)
    paths = EditorPaths.of(job.matrix, job.environment, engine.settings.home)
    tested, options = work_volume(job, engine), RunOptions()
    results.ignore_in_git(paths.output)
    paths.output.make_directory(paths.clangd)
    database.deliver(volumes.records(engine, tested), paths, job.matrix)
    if not paths.database.exists():
        progress.message(
            f"{job.name} has no compile commands, so clangd guesses the flags."
            f" `envgen test {job.name}` writes them."
        )
    volumes.create(engine, tested, job.project.source)
    sandbox = Sandbox(
        engine=engine,
        job=replace(job, tag=tools.tag),
        options=options,
        steps=steps_of(job.project, options),
        user=host_user(engine),
        volumes={WORK: tested},
    )
    with _Pipes() as pipes:
        return terminal.attach(
            engine,
            tools.tag,
            ["/envgen/language-server", sandbox.user, _groups(), *command],
            sandbox.files(network=False),
            pipes.streams,
            partial(_translating, pipes, paths, sandbox.user, progress),
            **_host_config(sandbox, paths),
        )


def _groups() -> str:
    return ",".join(map(str, os.getgroups()))


def _host_config(sandbox: Sandbox, paths: EditorPaths) -> dict[str, Any]:
    """Mount all but clangd's index read-only, so that the test's volume needs no lock."""
    config, output = sandbox.host_config(), paths.output.path
    index = output.parent.resolve() / paths.clangd.relative_to(output.parent)
    config["mounts"] = [
        *(mount | {"ReadOnly": True} for mount in config["mounts"]),
        *git_mounts.read_only_mounts(sandbox.engine, paths.project.source, CHECKOUT),
        bind(sandbox.engine, index, _STATE, True),
    ]
    return config | {"network_mode": "none"}


class _Pipes:
    """clangd's input and output. The threads that serve them close their own ends."""

    def __init__(self) -> None:
        self._input, self.to_clangd = os.pipe()
        self.from_clangd, self._output = os.pipe()
        self.streams = {"stdin": self._input, "stdout": self._output}
        self.reader: threading.Thread | None = None

    def __enter__(self) -> "_Pipes":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._input)
        os.close(self._output)
        if self.reader:
            self.reader.join(5)  # for the last answers


@contextmanager
def _translating(
    pipes: _Pipes, paths: EditorPaths, user: str, progress: Progress, box: Container
) -> Iterator[None]:
    files = FileMap(paths, box, user)

    def to_editor(message: Any) -> Any:
        return files.to_editor(protocol.without_unknown_options(message))

    inward = (os.dup(0), pipes.to_clangd, files.to_clangd, progress)
    outward = (pipes.from_clangd, os.dup(1), to_editor, progress)
    threading.Thread(target=_carry, args=inward, daemon=True).start()
    pipes.reader = threading.Thread(target=_carry, args=outward, daemon=True)
    pipes.reader.start()
    yield


def _carry(source: int, target: int, translate: Callable[[Any], Any], progress: Progress) -> None:
    """Pass messages on. When one side ends, so does the other."""
    try:
        with os.fdopen(target, "wb") as output, os.fdopen(source, "rb") as stream:
            for message in protocol.messages(stream, progress.message):
                output.write(protocol.frame(translate(message)))
                output.flush()
    except OSError as error:
        log.debug(f"The exchange with clangd ends: {error}")
    except ValueError as error:
        progress.message(f"A message is not of the Language Server Protocol: {error}")
