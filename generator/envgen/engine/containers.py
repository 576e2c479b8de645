"""Containers that idle while commands are run in them, and that never outlive their block."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any

import docker

from envgen import limits
from envgen.engine.connection import Engine, engine_errors
from envgen.engine.owners import HOME_LABEL, OWNER_LABEL
from envgen.engine.streams import execute
from envgen.errors import EngineError
from envgen.util import log
from envgen.util.concurrency import cancellable

# One stream, since an engine may hand on two in any order. The shell itself stays silent.
_THEN_MARK = 'exec 2>/dev/null; (exec "$@" 2>&1); status=$?; printf %s "$0"; exit $status'


class TooMuchOutput(EngineError):
    """A command in a container printed more than its caller takes."""


def _limited(sink: Callable[[bytes], object], limit: int, program: str) -> Callable[[bytes], None]:
    left = limit

    def write(data: bytes) -> None:
        nonlocal left
        left -= len(data)
        if left < 0:
            raise TooMuchOutput(
                f"In the container, {program} printed more than the limit of "
                f"{limit // limits.MIB} MiB."
            )
        sink(data)

    return write


class _MarkedOutput:
    """Passes output on, less the mark. A program left in the background may print after that."""

    def __init__(self, sink: Callable[[bytes], object]) -> None:
        self.mark = f"\x1e{os.urandom(8).hex()}".encode()
        self.is_whole = False
        self._sink, self._held = sink, b""

    def write(self, _: int, data: bytes) -> None:
        before, mark, after = (self._held + data).partition(self.mark)
        self.is_whole |= bool(mark)
        text, self._held = before + after, b""
        start = text.rfind(self.mark[:1])
        if start >= 0 and self.mark.startswith(text[start:]):
            text, self._held = text[:start], text[start:]
        if text:
            self._sink(text)

    def flush(self) -> None:
        if self._held:
            self._sink(self._held)


@dataclass(frozen=True)
class Container:
    engine: Engine
    id: str
    _killed: threading.Event = field(default_factory=threading.Event, init=False, compare=False)

    def stream(
        self,
        command: Sequence[str],
        sink: Callable[[bytes], object],
        *,
        user: str = "0:0",
        env: Mapping[str, str] | None = None,
        limit: int | None = None,
    ) -> int:
        """Run a command, hand its output and errors to `sink`, and return its exit status.

        Raises TooMuchOutput, and reads no further, once it has printed more than `limit` bytes.
        A dropped connection looks like the end of the output, so the output ends with a mark.
        """
        log.command(command, self.id[:12])
        output = _MarkedOutput(sink if limit is None else _limited(sink, limit, command[0]))
        marked = ["sh", "-c", _THEN_MARK, output.mark.decode(), *command]
        with cancellable(self.kill), engine_errors("run a command"):
            status = execute(self.engine.api, self.id, marked, output.write, user=user, env=env)
        output.flush()
        by_signal = self._killed.is_set() or status > 128
        if not (output.is_whole or by_signal):
            raise EngineError(
                f"The container engine lost the output of {command[0]}, or could not start it "
                f"(status {status}).",
                "Check that the engine runs, and try again.",
            )
        return status

    def run(
        self, command: Sequence[str], *, limit: int = limits.COMMAND_OUTPUT, **options: Any
    ) -> tuple[int, str]:
        """Run a command that prints little, and give its exit status and output."""
        output = bytearray()
        status = self.stream(command, output.extend, limit=limit, **options)
        return status, output.decode(errors="replace")

    def put(self, directory: str, archive: Iterable[bytes]) -> None:
        """Unpack a tar archive in a directory of the container."""
        with cancellable(self.kill), engine_errors("copy files into a container"):
            self.engine.api.put_archive(self.id, directory, archive)

    def kill(self) -> None:
        self._killed.set()
        with suppress(EngineError), engine_errors("stop a container"):
            self.engine.api.kill(self.id)


@contextmanager
def container(
    engine: Engine, image: str, *, network: bool = False, **host_config: Any
) -> Iterator[Container]:
    """Start an image that the engine has. `host_config` is the `docker` package's HostConfig."""
    api = engine.api
    if not network:
        host_config["network_mode"] = "none"
    with engine_errors(f"create a container from {image}"):
        created = api.create_container(
            image,
            entrypoint=["sleep"],
            command=["infinity"],
            user="0:0",
            labels=engine.owner.labels,
            host_config=api.create_host_config(**host_config),
            use_config_proxy=False,
        )["Id"]
    log.debug(f"{created[:12]} is a container of {image}, with{'' if network else 'out'} a network")
    try:
        with engine_errors(f"start a container from {image}"):
            api.start(created)
        yield Container(engine, created)
    finally:
        remove(engine, created)


def export_files(engine: Engine, image: str, archive: IO[bytes]) -> None:
    """Write all of an image's files to `archive` as a tar, and rewind it. Nothing runs."""
    with engine_errors(f"read the files of {image}"):
        created = engine.api.create_container(image, ["true"], labels=engine.owner.labels)["Id"]
        try:
            for chunk in engine.api.export(created):
                archive.write(chunk)
        finally:
            remove(engine, created)
    archive.seek(0)


def reap(engine: Engine) -> None:
    """Remove the containers and scratch directories that dead users of this home left behind."""
    owner = engine.owner
    owner.sweep()
    with engine_errors("list containers"):
        found = engine.api.containers(all=True, filters={"label": f"{HOME_LABEL}={owner.home_id}"})
    for entry in found:
        if not owner.is_alive(entry["Labels"].get(OWNER_LABEL, "")):
            remove(engine, entry["Id"])


def remove(engine: Engine, container_id: str) -> None:
    """Remove the container. If that fails, the next run reaps it."""
    with suppress(EngineError), engine_errors("remove a container"):
        if engine.podman:  # its forced removal first waits for a polite stop
            with suppress(docker.errors.APIError):
                engine.api.kill(container_id)
        engine.api.remove_container(container_id, force=True, v=True)
