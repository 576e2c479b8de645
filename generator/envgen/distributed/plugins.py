"""The part of a run that lives in Dask's scheduler and workers."""

import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import distributed
from distributed.utils import sync

from envgen.distributed import replies, worker
from envgen.distributed.replies import WorkerReply
from envgen.distributed.variables import is_protected

_PREFIX = "envgen-"


def name_for(client_id: str) -> str:
    """Name a run's plugins, its topic of progress and the scheduler's handler for its variables."""
    return _PREFIX + client_id


def abandoned(dask_scheduler: Any) -> list[str]:
    """List the worker plugins of runs that were killed."""
    live = set(map(name_for, dask_scheduler.clients))
    ours = (name for name in dask_scheduler.worker_plugins if name.startswith(name_for("Client")))
    return [name for name in ours if name not in live]


class VariablesPlugin(distributed.SchedulerPlugin):
    """Keeps a run's variables in the scheduler's memory, for as long as its client is connected.

    A worker may join at any time and from anywhere, so each asks for them, and the answer depends
    on the very connection that it would cross.
    """

    def __init__(self, client_id: str, variables: bytes) -> None:
        self._client_id, self._variables = client_id, variables

    async def start(self, scheduler: Any) -> None:
        scheduler.handlers[name_for(self._client_id)] = self.give

    def give(self, comm: Any) -> bytes | None:
        return self._variables if is_protected(comm.peer_address) else None

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client_id:
            del scheduler.handlers[name_for(client)]
            scheduler.remove_plugin(name_for(client))


class PayloadPlugin(distributed.WorkerPlugin):
    """One run, on each worker. A task with its source as input would be drawn to one of them."""

    def __init__(self, archive: bytes, count: int, *, has_variables: bool) -> None:
        self._packed, self._count, self._has_variables = archive, count, has_variables
        self._version = version("envgen-toolchains")

    def setup(self, worker: Any) -> None:
        self._worker = worker
        self._running: set[subprocess.Popen[bytes]] = set()
        # It has no name, so not even a worker that is killed leaves it behind.
        self._archive = tempfile.TemporaryFile(dir=worker.local_directory)  # noqa: SIM115
        self._archive.write(self._packed)
        self._archive.flush()
        self._packed = b""

    def teardown(self, worker: Any) -> None:
        self._archive.close()
        for process in list(self._running):
            assert process.stdin
            process.stdin.close()

    def test(self, run: str, name: str, job: bytes) -> WorkerReply:
        label = str(self._worker.name)
        if (own := version("envgen-toolchains")) != self._version:
            return WorkerReply(problem=f"The worker {label} has envgen {own}, not {self._version}.")
        variables = b"{}"
        if self._has_variables:
            variables = sync(self._worker.loop, getattr(self._worker.scheduler, run))
        if variables is None:
            return WorkerReply(
                problem=f"The worker {label} reaches the scheduler with neither TLS nor loopback, "
                "so it is not given the values of project.pass_env.",
                fix="Start it with the scheduler's tls:// address and Dask's TLS settings.",
            )
        with tempfile.TemporaryDirectory(dir=self._worker.local_directory) as directory:
            status, said = self._run_program(run, name, b"\n".join([job, variables]), directory)
            if status == worker.NOT_ALLOWED:
                return WorkerReply(
                    problem=f"The worker {label} does not allow the project: {said}",
                    fix="If you trust the project, add that to ENVGEN_ALLOW where workers start.",
                )
            if status:
                return WorkerReply(problem=f"The worker {label} failed: {said or 'it was killed'}")
            return replies.collect(Path(directory), name)

    def _run_program(self, run: str, name: str, given: bytes, output: str) -> tuple[int, str]:
        """Give the exit status of `distributed.worker`, and its errors."""
        share = min(self._worker.state.nthreads, self._count)
        archive = self._archive.fileno()
        command = [sys.executable, "-Pm", worker.__name__, str(archive), output, str(share)]
        with tempfile.TemporaryFile(dir=output) as errors:
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=errors, pass_fds=[archive]
            )
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError), process:  # its errors say why it did not start
                process.stdin.write(given + b"\n")
                process.stdin.flush()
                self._running.add(process)
                if self._archive.closed:  # the run has ended meanwhile
                    process.stdin.close()
                for line in process.stdout:
                    self._worker.log_event(run, [name, str(self._worker.name), *json.loads(line)])
                process.wait()
            self._running.discard(process)
            errors.seek(0)
            return process.wait(), errors.read().decode(errors="replace").strip()


def test(run: str, name: str, job: bytes) -> dict[str, Any]:
    """Test one environment. This is Dask's task, and its result is plain data."""
    plugin = distributed.get_worker().plugins[run]
    assert isinstance(plugin, PayloadPlugin)
    return vars(plugin.test(run, name, job))
