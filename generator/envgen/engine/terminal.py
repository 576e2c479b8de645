"""A container that has this process's terminal, or its standard streams."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import IO, Any

from docker.types import LogConfig

from envgen.engine.connection import Engine, engine_errors
from envgen.engine.containers import Container, remove
from envgen.errors import EngineError
from envgen.util import log
from envgen.util.concurrency import sleep

_DETACH_KEYS = "ctrl-^,ctrl-_"  # the client's own choice swallows Ctrl-P


def has_terminal() -> bool:
    return all(os.isatty(stream) for stream in range(3))


def attach(
    engine: Engine,
    image: str,
    command: Sequence[str],
    files: IO[bytes],
    streams: Mapping[str, Any] | None,
    alongside: Callable[[Container], AbstractContextManager[object]] | None = None,
    **host_config: Any,
) -> int:
    """Unpack the tar `files` in a new container, run a command as root, and give its status.

    `streams` are Popen's, in place of this process's own. The block of `alongside` lasts from
    the container's start to its end.
    """
    api = engine.api
    with engine_errors(f"create a container from {image}"):
        created = api.create_container(
            image,
            entrypoint=[command[0]],
            command=list(command[1:]),
            user="0:0",
            tty=has_terminal() and not streams,
            stdin_open=True,
            labels=engine.owner.labels,
            host_config=api.create_host_config(log_config=LogConfig(type="none"), **host_config),
            use_config_proxy=False,
        )["Id"]
    try:
        Container(engine, created).put("/", files)
        start = [*engine.cli, "start", "-ai", f"--detach-keys={_DETACH_KEYS}", created]
        log.command(command, created[:12])
        log.command(start)
        with subprocess.Popen(start, env=engine.cli_env, **streams or {}) as client:
            try:
                with ExitStack() as stack:
                    if alongside and _wait_until_running(engine, created, client):
                        stack.enter_context(alongside(Container(engine, created)))
                    client.wait()
            except (KeyboardInterrupt, EngineError):
                Container(engine, created).kill()  # so that the client restores the terminal
                raise
        with engine_errors("say how a command ended"):
            state = api.inspect_container(created)["State"]
        if state["Status"] == "created":
            raise EngineError("The container did not start.", evidence=state.get("Error", ""))
        return client.returncode if state["Running"] else int(state["ExitCode"])
    finally:
        remove(engine, created)


def _wait_until_running(engine: Engine, created: str, client: subprocess.Popen[bytes]) -> bool:
    with engine_errors("start a container"):
        while client.poll() is None:
            if engine.api.inspect_container(created)["State"]["Running"]:
                return True
            sleep(0.02)
    return False
