"""A shell or one command in an environment, as the caller, in the source folder."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envgen.engine import terminal, volumes
from envgen.engine.connection import Engine
from envgen.engine.containers import Container
from envgen.model import Progress, Project
from envgen.sandbox import compile_cache, git_mounts, gpus, source_scan
from envgen.sandbox.config import NO_BUILD_ISOLATION, Sandbox, bind, host_user, step_user
from envgen.sandbox.failed_tree import failed_tree
from envgen.sandbox.job import Job
from envgen.sandbox.layout import CACHE, HOME, SOURCE, WORK
from envgen.sandbox.options import RunOptions
from envgen.sandbox.resources import ResourcePool
from envgen.sandbox.source_sync import sync_source
from envgen.sandbox.step_script import steps_of
from envgen.util.files import digest, write_text
from envgen.util.locks import try_lock, unlock
from envgen.util.text import listing

if TYPE_CHECKING:
    from envgen.downloads.session import DownloadSession
    from envgen.image.tool_layer import ToolImage

INTERACTIVE = ("bash", "--rcfile", "/envgen/bashrc")
_SPARE_BUILD = f"{WORK}/build"


def run_interactive(
    job: Job,
    engine: Engine,
    options: RunOptions,
    progress: Progress,
    command: Sequence[str] = INTERACTIVE,
    *,
    failed: bool = False,
    root: bool = False,
    streams: Mapping[str, Any] | None = None,
    tools: "ToolImage | None" = None,
) -> int:
    """Run a command on this process's terminal or streams, and give its exit status."""
    project, network = job.project, not engine.settings.offline
    user = step_user(engine, project) if failed else host_user(engine)
    device = gpus.ALL if options.gpus else None
    steps = steps_of(project, options)
    sandbox = Sandbox(
        engine=engine, job=job, options=options, steps=steps, user=user, volumes={}, device=device
    )
    if tools:
        sandbox = _with_tools(sandbox, tools, progress)
    variables = {name: os.environ[name] for name in ("TERM", "COLORTERM") if name in os.environ}
    if "ENVGEN_JOBS" not in sandbox.variables(network):
        variables["ENVGEN_JOBS"] = str(ResourcePool(engine, 1).jobs())
    build = ""
    with ExitStack() as stack:
        if failed:
            mounted = {WORK: stack.enter_context(failed_tree(sandbox, progress))}
        else:
            mounted = {WORK: job.volume(engine, "shell", job.tag), HOME: job.volume(engine, "home")}
            if not engine.remote and source_scan.builds_inside(project):
                if stack.enter_context(_mount_point(engine, project)):
                    build = f"{SOURCE}/{project.build_dir}"
                    mounted[build] = job.volume(engine, "build", job.tag, project.build_dir)
                else:
                    variables["ENVGEN_BUILD_DIR"] = _SPARE_BUILD
            for name in mounted.values():
                stack.enter_context(volumes.held(engine, name, shared=True))
                volumes.create(engine, name, project.source)
            if engine.remote:
                progress.message(
                    "The engine cannot see this machine's files, so this is a copy of the source."
                    " Edit here: changes to the copy do not come back."
                )
                sync_source(replace(sandbox, volumes=mounted))
        mounted[CACHE] = compile_cache.ensure_volume(engine, job)
        session = _replay_session(sandbox)
        if session:
            stack.callback(_report_problems, session, progress)
            if not network and not session.has_packages:
                variables |= NO_BUILD_ISOLATION
        sandbox = replace(sandbox, volumes=mounted, relayed=bool(session), debuggable=True)
        config = sandbox.host_config()
        if not failed and not engine.remote:
            config["mounts"].append(bind(engine, project.source, SOURCE, True))
            config["mounts"] += git_mounts.mounts(engine, project.source, config["mounts"])
            git_files = git_mounts.files(project, engine.settings.home)
            sandbox = replace(sandbox, more_files=git_files)
        groups = ",".join(map(str, os.getgroups()))
        return terminal.attach(
            engine,
            sandbox.job.tag,
            ["/envgen/shell-entrypoint", user, groups, "root" if root else "", build, *command],
            sandbox.files(network, **variables),
            streams,
            partial(_relaying, session) if session else None,
            **config | ({} if network else {"network_mode": "none"}),
        )


def _with_tools(sandbox: Sandbox, tools: "ToolImage", progress: Progress) -> Sandbox:
    sandbox = replace(sandbox, job=replace(sandbox.job, tag=tools.tag))
    if not tools.replaced:
        return sandbox
    progress.message(
        f"warning: the shell's tools need other versions of {listing(tools.replaced, 5)} than"
        " `envgen test` has, so the compile cache is off here. Try `envgen lock --update`."
    )
    return replace(sandbox, cache_policy=compile_cache.CachePolicy(mode="off"))


def _replay_session(sandbox: Sandbox) -> "DownloadSession | None":
    if not sandbox.job.downloads:  # and so the proxy is not imported
        return None
    from envgen.sandbox.replay import replay_session

    return replay_session(sandbox)


def _relaying(session: "DownloadSession", box: Container) -> AbstractContextManager[object]:
    from envgen.downloads.relay import relay

    return relay(box, session)


def _report_problems(session: "DownloadSession", progress: Progress) -> None:
    for url in sorted(session.refused):
        progress.message(f"{session.problems[url].cause} {session.problems[url].fix}")


@contextmanager
def _mount_point(engine: Engine, project: Project) -> Iterator[bool]:
    """Whether a volume can go over the build folder. The last one out removes what was made."""
    folder = project.source / project.build_dir
    name = f"mount-{digest(str(folder))}"
    record = volumes.records(engine, name).with_suffix(".json")
    with volumes.held(engine, name, shared=True) as lock:
        chain = [folder, *folder.parents]
        if missing := [str(path) for path in chain if not os.path.lexists(path)]:
            write_text(record, json.dumps(missing))
            with suppress(OSError):  # a checkout that is read-only
                folder.mkdir(parents=True, exist_ok=True)
        try:
            own = folder.is_symlink() or source_scan.build_dir_is_source(project)
            yield folder.is_dir() and not own
        finally:
            unlock(lock)
            if try_lock(lock) and record.exists():
                with suppress(OSError):
                    for path in json.loads(record.read_bytes()):
                        Path(path).rmdir()
                record.unlink()
