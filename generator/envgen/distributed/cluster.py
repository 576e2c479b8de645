"""Testing on Dask's workers. Dask schedules, and runs again what a lost worker had begun.

The run reaches the workers as a plugin, which the scheduler also gives to those that join later.
Each task starts `distributed.worker`, and so an ordinary local run of one environment.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import distributed

from envgen import results
from envgen.distributed import worker
from envgen.downloads.recorder import Recorder, user_of
from envgen.engine.owners import Owner
from envgen.errors import EngineError, EnvgenError, InputError, Unsolvable
from envgen.fetch.store import Store
from envgen.lock.update import LockResult
from envgen.lockfile.downloads import Download, DownloadUsage, load_downloads
from envgen.model import Environment, Finding, Image, Progress, Result, Run, Selection
from envgen.project_files import OutputDirectory
from envgen.runner.preflight import check_projects
from envgen.runner.results_writer import ResultsWriter, blank_result, output_directory
from envgen.sandbox.options import RunOptions
from envgen.secrets import redact
from envgen.settings import Settings
from envgen.workflow import narrowed

_PREFIX = "envgen-"


@dataclass(frozen=True, kw_only=True)
class WorkerReply:
    """What a worker sends back: a result, or why there is none."""

    result: Result | None = None
    problem: str = ""
    log: bytes | None = None
    downloads: Collection[Download] = ()
    artifacts: Mapping[str, tuple[int, bytes]] = field(default_factory=dict)  # mode and contents


@contextmanager
def connected(address: str, settings: Settings) -> Iterator[Any]:
    """A client of the scheduler at an address, or of the one that a scheduler file describes."""
    address = address.strip()
    try:
        if Path(address).is_file():
            address = json.loads(Path(address).read_bytes())["address"]
        if not address:  # Dask would start a cluster of its own
            raise ValueError("it is empty")
        client = distributed.Client(address, timeout=settings.timeout, set_as_default=False)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"--cluster {redact(address)}: {error}. Give a Dask scheduler's address, such as "
            "tcp://HOST:8786, or its scheduler file."
        ) from None
    except (OSError, RuntimeError) as error:
        raise EngineError(f"No Dask scheduler answers at {redact(address)}: {error}") from None
    with client:
        yield client


def run_tests(
    client: Any,
    selections: Sequence[Selection],
    locks: Sequence[LockResult],
    settings: Settings,
    options: RunOptions,
    progress: Progress,
    only: Collection[str],
    durations: Mapping[str, float],
) -> Run:
    """Like `workflow.test`, with a lock for each selection. This machine needs no engine."""
    with ResultsWriter(selections, options, settings.home) as writer, ExitStack() as stack:
        mine = narrowed(selections, only)
        check_projects(mine, options, progress)
        lock_of = {each.matrix.path: lock for each, lock in zip(selections, locks, strict=True)}
        jobs: dict[str, tuple[Environment, OutputDirectory]] = {}
        recorders = {}
        store = Store(settings, Owner.of(settings.home).scratch)
        for selection in mine:
            matrix = selection.matrix
            downloads = lock_of[matrix.path].lock.downloads
            recorder = Recorder(matrix, downloads, store, locked=options.locked)
            stack.callback(recorder.save, progress)
            for environment in selection.environments:
                image = _image_so_far(environment, lock_of[matrix.path])
                if image.problem:
                    writer.add_without_image(image)
                else:
                    outputs = output_directory(matrix, environment.project, options, settings.home)
                    jobs[environment.name] = environment, outputs
                    recorders[environment.name] = recorder
        if not jobs:
            return writer.run
        payload = worker.pack(mine, [lock_of[s.matrix.path].lock for s in mine], options, settings)
        with _shipped(client, PayloadPlugin(payload, len(jobs)), jobs, progress) as plugin_name:
            tasks = {}
            for name in jobs:
                key, priority = f"{plugin_name}-{name}", durations.get(name, 0)
                tasks[client.submit(_test, plugin_name, name, key=key, priority=priority)] = name
            for task in distributed.as_completed(tasks, loop=client.loop):
                environment, outputs = jobs.pop(tasks.pop(task))
                reply, recorder = _reply_of(task), recorders[environment.name]
                result = _receive(environment, outputs, reply, options)
                user, complete = user_of(recorder.matrix, environment), reply.result is not None
                recorder.add(DownloadUsage(user=user, downloads=reply.downloads, complete=complete))
                writer.add(result)
                progress.finish(result.name, result.status + (" (cached)" if result.cached else ""))
                task.release()  # or a lost worker's results would be computed again
    return writer.run


def _image_so_far(environment: Environment, locked: LockResult) -> Image:
    try:
        locked.solved(environment)
    except Unsolvable as error:
        return Image(name=environment.name, status="rejected", problem=str(error))
    except EnvgenError as error:
        return Image(name=environment.name, status="error", problem=str(error))
    return Image(name=environment.name, status="built")


@contextmanager
def _shipped(
    client: Any, plugin: "PayloadPlugin", unfinished: Collection[str], progress: Progress
) -> Iterator[str]:
    """Give the run to the workers, and hear their progress. Taking it back ends their tests."""
    name, said = _PREFIX + client.id, set()

    def hear(event: tuple[float, list[str]]) -> None:
        environment, worker, kind, text = event[1]
        if kind == "doing" and environment in unfinished:
            progress.update(environment, f"{text} (on {worker})")
        elif kind == "say" and text not in said:
            said.add(text)
            progress.message(text)

    try:
        try:
            for abandoned in client.run_on_scheduler(_abandoned):
                with suppress(ValueError):  # another run was quicker
                    client.unregister_worker_plugin(abandoned)
            client.subscribe_topic(name, hear)
            client.register_plugin(plugin, name=name)
        except (ImportError, AttributeError) as error:
            raise EngineError(
                f"The cluster cannot take the run ({error}). Install this version of envgen "
                "beside Dask's scheduler and each of its workers."
            ) from None
        if not client.nthreads():
            progress.message("The cluster has no worker yet. The tests start when one joins.")
        yield name
    finally:
        with suppress(Exception):  # the scheduler may be gone, and that is reported already
            client.unregister_worker_plugin(name)


def _abandoned(dask_scheduler: Any) -> list[str]:
    """The plugins of runs that were killed."""
    live = {_PREFIX + client for client in dask_scheduler.clients}
    ours = (name for name in dask_scheduler.worker_plugins if name.startswith(f"{_PREFIX}Client"))
    return [name for name in ours if name not in live]


def _reply_of(task: Any) -> WorkerReply:
    try:
        reply: WorkerReply = task.result()
    except distributed.KilledWorker:
        return WorkerReply(problem="Each worker that took this environment died.")
    except CancelledError as error:
        raise EngineError(f"The cluster's scheduler dropped the run: {error}") from None
    except OSError as error:
        return WorkerReply(problem=f"The worker failed, or its answer was lost: {error}")
    return reply


def _receive(
    environment: Environment, outputs: OutputDirectory, reply: WorkerReply, options: RunOptions
) -> Result:
    """Put the log and the artifacts where a local run does, and give the result."""
    if (result := reply.result) is None:
        fix = "Run `envgen doctor` on the worker's machine, and read the worker's log."
        finding = Finding(cause=reply.problem, evidence="", fix=fix)
        return replace(blank_result(environment), step="image", findings=(finding,))
    log, artifacts = outputs.path / results.log_of(result.name), results.artifacts_of(result.name)
    if reply.log is not None:
        outputs.write(log, reply.log)
    outputs.remove(artifacts)
    for name, (mode, contents) in reply.artifacts.items():
        outputs.write(artifacts / name, contents, mode)
    # The failed build tree stays on the worker, so a shell here would not find it.
    again = ["envgen", "test", result.name, *["--gpus"] * options.gpus, *options.reproduce_args]
    reproduce = result.reproduce and shlex.join(again)
    return replace(result, log=None if reply.log is None else log, reproduce=reproduce)


class PayloadPlugin(distributed.WorkerPlugin):
    """One run, on each worker. A task with its source as input would be drawn to one of them."""

    def __init__(self, payload: bytes, count: int) -> None:
        self._payload, self._count = payload, count
        self._version = version("envgen-toolchains")

    def setup(self, worker: Any) -> None:
        self._worker = worker
        self._running: set[subprocess.Popen[bytes]] = set()
        self._file = Path(tempfile.mkdtemp(dir=worker.local_directory)) / "consignment"
        self._file.write_bytes(self._payload)
        self._payload = b""

    def teardown(self, worker: Any) -> None:
        self._file.unlink()
        for process in list(self._running):
            assert process.stdin
            process.stdin.close()

    def test(self, topic: str, name: str) -> WorkerReply:
        label = str(self._worker.name)
        if (own := version("envgen-toolchains")) != self._version:
            return WorkerReply(problem=f"The worker {label} has envgen {own}, not {self._version}.")
        share = min(self._worker.state.nthreads, self._count)
        with tempfile.TemporaryDirectory(dir=self._file.parent) as folder:
            output, errors = Path(folder), Path(folder) / "errors"
            program = [sys.executable, "-Pm", worker.__name__, str(self._file)]
            with (
                errors.open("wb") as stderr,
                subprocess.Popen(
                    [*program, name, folder, str(share)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                ) as process,
            ):
                self._running.add(process)
                for line in process.stdout or ():
                    self._worker.log_event(topic, [name, label, *json.loads(line)])
                process.wait()
            self._running.discard(process)
            if process.returncode:
                cause = errors.read_text(errors="replace").strip()
                return WorkerReply(problem=f"The worker {label} failed: {cause or 'it was killed'}")
            return _collect(output, name)


def _test(plugin_name: str, name: str) -> WorkerReply:
    plugin = distributed.get_worker().plugins[plugin_name]
    assert isinstance(plugin, PayloadPlugin)
    return plugin.test(plugin_name, name)


def _collect(output: Path, name: str) -> WorkerReply:
    (result,) = results.read(output / "results.json").results
    folder = output / "artifacts" / name
    return WorkerReply(
        result=result,
        downloads=list(
            load_downloads(json.loads((output / "downloads.json").read_bytes())).values()
        ),
        log=result.log.read_bytes() if result.log else None,
        artifacts={
            str(path.relative_to(folder)): (path.stat().st_mode, path.read_bytes())
            for path in folder.rglob("*")
            if path.is_file()
        },
    )
