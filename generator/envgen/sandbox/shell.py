"""A shell or one command in an environment, as the caller, in the source directory."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from envgen.engine import terminal
from envgen.engine.connection import Engine
from envgen.engine.containers import Container
from envgen.layout import CACHE, WORK
from envgen.progress import Progress
from envgen.sandbox import compile_cache, gpus
from envgen.sandbox.config import NO_BUILD_ISOLATION, Sandbox, host_user, require_mounts, step_user
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.resources import ResourcePool
from envgen.sandbox.shell_tree import ShellTree, shell_tree
from envgen.sandbox.step_script import steps_of
from envgen.util.text import listing

if TYPE_CHECKING:
    from envgen.downloads.session import DownloadSession
    from envgen.image.tool_layer import ToolImage

INTERACTIVE = ("bash", "--rcfile", "/envgen/bashrc")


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
    require_mounts(engine, project)
    with ExitStack() as stack:
        if failed:
            from envgen.sandbox.failed_tree import failed_tree

            copy = stack.enter_context(failed_tree(sandbox, progress))
            tree = ShellTree(mounts=project.mounts, volumes={WORK: copy})
        else:
            tree = stack.enter_context(shell_tree(sandbox, progress))
        variables |= tree.variables
        mounted = tree.volumes | {CACHE: compile_cache.ensure_volume(engine, job)}
        session = _replay_session(sandbox)
        if session:
            stack.callback(_report_problems, session, progress)
            if not network and not session.has_packages:
                variables |= NO_BUILD_ISOLATION
        sandbox = replace(
            sandbox,
            volumes=mounted,
            relayed=bool(session),
            source_link=tree.source_link,
            debuggable=True,
        )
        config = sandbox.host_config(tree.mounts)
        config["mounts"] += tree.binds
        groups = ",".join(map(str, os.getgroups()))
        entrypoint = ["/envgen/shell-entrypoint", user, groups, "root" if root else "", tree.build]
        return terminal.attach(
            engine,
            sandbox.job.tag,
            [*entrypoint, *command],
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
    return replace(sandbox, uses_compile_cache=False)


def _replay_session(sandbox: Sandbox) -> "DownloadSession | None":
    if not (sandbox.job.downloads or sandbox.options.locked):  # and so the proxy is not imported
        return None
    from envgen.sandbox.replay import replay_session

    return replay_session(sandbox)


def _relaying(session: "DownloadSession", box: Container) -> AbstractContextManager[object]:
    from envgen.downloads.relay import relay

    return relay(box, session)


def _report_problems(session: "DownloadSession", progress: Progress) -> None:
    for url in sorted(session.refused):
        progress.message(f"{session.problems[url].cause} {session.problems[url].fix}")
