"""What the `toolchain` fixture gives a test: a container of testcontainers, ready to build in."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any
from unittest import mock

import docker
from docker.models.containers import ExecResult
from testcontainers.core import container as containers
from testcontainers.core.config import testcontainers_config
from testcontainers.core.docker_client import DockerClient

from envgen.api import as_words, completed
from envgen.downloads.relay import relay
from envgen.engine import volumes
from envgen.engine.connection import Engine, engine_errors
from envgen.engine.containers import Container
from envgen.engine.streams import STDERR, STDOUT, execute
from envgen.errors import EngineError
from envgen.layout import CACHE, WORK
from envgen.model import Toolchain
from envgen.sandbox import compile_cache
from envgen.sandbox.config import Sandbox, require_mounts, step_user
from envgen.sandbox.job import Job
from envgen.sandbox.options import RunOptions
from envgen.sandbox.replay import replay_session
from envgen.sandbox.resources import ResourcePool
from envgen.sandbox.shell_tree import send_source
from envgen.sandbox.step_script import steps_of


class _Client(DockerClient):
    """envgen's own connection, since testcontainers may find another engine, or none."""

    def __init__(self, engine: Engine) -> None:
        self.client = docker.DockerClient.__new__(docker.DockerClient)
        self.client.api = engine.api


class ToolchainContainer(containers.DockerContainer):
    """One environment, whose commands run in a copy of the source as `envgen test`'s do."""

    name: str
    axes: Toolchain

    def __init__(self, sandbox: Sandbox) -> None:
        engine, job = sandbox.engine, sandbox.job
        with mock.patch.object(containers, "DockerClient", lambda: _Client(engine)):
            super().__init__(job.tag, command="infinity")
        self.with_kwargs(
            entrypoint=["sleep"],
            user="0:0",
            labels=engine.owner.labels,
            network="none" if engine.settings.offline else None,
            use_config_proxy=False,
            **sandbox.host_config(),
        )
        self.image = job.tag  # without the prefix that the user may have set for a registry
        self.name, self.axes = job.name, job.environment.toolchain
        self._user = sandbox.user

    def run(
        self, command: str | Sequence[str], *, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Run a command in the container.

        Text is a bash script. With `check`, a failure fails the test and shows the output.
        """
        __tracebackhide__ = True
        status, pieces = self._execute(as_words(command), self._user)
        output = b"".join(data for stream, data in pieces if stream == STDOUT)
        errors = b"".join(data for stream, data in pieces if stream == STDERR)
        done = completed(command, status, output, errors)
        if check and status:
            said = done.stdout + done.stderr
            raise AssertionError(f"{self.name}: {command!r} exited with {status}\n{said}")
        return done

    def exec(self, command: Any) -> Any:
        """Run testcontainers' own call, with the environment's variables, user and directory."""
        config = containers.ExecConfig(command) if isinstance(command, str | list) else command
        words = shlex.split(config.command) if isinstance(config.command, str) else config.command
        directory = ["env", "-C", os.fspath(config.workdir)] if config.workdir else ["env"]
        variables = [f"{name}={value}" for name, value in (config.environment or {}).items()]
        status, pieces = self._execute([*directory, *variables, *words], config.user or self._user)
        return ExecResult(status, b"".join(data for _, data in pieces))

    def _execute(self, words: Sequence[str], user: str) -> tuple[int, list[tuple[int, bytes]]]:
        pieces: list[tuple[int, bytes]] = []
        api, command = self.get_docker_client().client.api, ["/envgen/with-env", *words]
        status = execute(
            api, self.get_container_id(), command, lambda *piece: pieces.append(piece), user=user
        )
        return status, pieces


@contextmanager
def started(job: Job, engine: Engine) -> Iterator[ToolchainContainer]:
    """Ryuk, an image that would have to be pulled, is not used: envgen reaps its own leftovers."""
    require_mounts(engine, job.project)
    volume = job.volume(engine, "pytest", os.urandom(8).hex())
    user, options = step_user(engine, job.project), RunOptions()
    sandbox = Sandbox(
        engine=engine,
        job=job,
        options=options,
        steps=steps_of(job.project, options),
        user=user,
        volumes={WORK: volume, CACHE: compile_cache.ensure_volume(engine, job)},
    )
    session = replay_session(sandbox)
    sandbox = replace(sandbox, relayed=bool(session))
    container = ToolchainContainer(sandbox)
    volumes.create(engine, volume, job.project.source)
    try:
        send_source(sandbox)
        with engine_errors(f"start a container from {job.tag}"), _without_ryuk():
            container.start()
        box, network = Container(engine, container.get_container_id()), not engine.settings.offline
        jobs = sandbox.variables(network).get("ENVGEN_JOBS") or str(ResourcePool(engine, 1).jobs())
        box.put("/", sandbox.files(network, ENVGEN_JOBS=jobs))
        status, output = box.run(["/envgen/setup-user", user])
        if status:
            raise EngineError("The container could not be prepared:", evidence=output.strip())
        with relay(box, session) if session else nullcontext():
            yield container
    finally:
        with suppress(docker.errors.NotFound):  # a test may have stopped it
            container.stop()
        volumes.remove(engine, volume)


@contextmanager
def _without_ryuk() -> Iterator[None]:
    before, testcontainers_config.ryuk_disabled = testcontainers_config.ryuk_disabled, True
    try:
        yield
    finally:
        testcontainers_config.ryuk_disabled = before
