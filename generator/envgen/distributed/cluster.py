"""Testing on Dask's workers. Dask schedules, and runs again what a lost worker had begun.

The run reaches the workers as a plugin, which the scheduler also gives to those that join later.
Each task starts `distributed.worker`, and so an ordinary local run of one environment.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import distributed

from envgen import limits, project_files
from envgen.distributed import payload, plugins, replies
from envgen.distributed.variables import Variables
from envgen.downloads.recorder import Recorder, user_of
from envgen.engine.owners import Owner
from envgen.errors import EngineError, EnvgenError, InputError
from envgen.fetch.store import Store
from envgen.image.ensure import failed_image
from envgen.lock.update import LockResult
from envgen.lockfile.downloads import DownloadUsage
from envgen.model import Environment, Run, Selection
from envgen.progress import Progress
from envgen.runner.preflight import check_projects
from envgen.runner.results_writer import ResultsWriter, output_directory
from envgen.sandbox.options import RunOptions
from envgen.secrets import redact
from envgen.settings import Settings
from envgen.util import typed_json
from envgen.util.text import plain

_LONGEST_EVENT = 2000  # characters
_MOST_MESSAGES = 1000


@contextmanager
def connected(address: str, selections: Sequence[Selection], settings: Settings) -> Iterator[Any]:
    """Connect to the scheduler at an address, or to the one that a scheduler file describes."""
    address, variables = address.strip(), Variables.of(selections)
    try:
        if Path(address).is_file():
            described = project_files.read_named(Path(address), limits.SCHEDULER_FILE)
            address = typed_json.load(str, json.loads(described)["address"])
        if not address:  # Dask would start a cluster of its own
            raise ValueError("it is empty")
        variables.require_safe_route(address, "the scheduler")
        client = distributed.Client(address, timeout=settings.timeout, set_as_default=False)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            f"--cluster {redact(address)}: {error}.",
            "Give a Dask scheduler's address, such as tcp://HOST:8786, or its scheduler file.",
        ) from None
    except (OSError, RuntimeError) as error:
        raise EngineError(f"No Dask scheduler answers at {redact(address)}: {error}") from None
    with client:
        for worker in client.nthreads():
            variables.require_safe_route(worker, "a worker")
        yield client


def run_tests(
    client: Any,
    selections: Sequence[Selection],
    locks: Sequence[LockResult],
    settings: Settings,
    options: RunOptions,
    progress: Progress,
    mine: Sequence[Selection],
    durations: Mapping[str, float],
) -> Run:
    """Test `mine`, this shard's part of the selections, on the workers. It needs no engine here."""
    with ResultsWriter(selections, options, settings.home) as writer, ExitStack() as stack:
        check_projects(mine, options, progress)
        lock_of = {each.matrix.path: lock for each, lock in zip(selections, locks, strict=True)}
        jobs: dict[str, tuple[Environment, Recorder]] = {}
        store = Store(settings, Owner.of(settings.home).scratch)
        for selection in mine:
            locked = lock_of[selection.matrix.path]
            downloads = locked.lock.downloads
            recorder = Recorder(selection.matrix, downloads, store, locked=options.locked)
            stack.callback(recorder.save, progress)
            for environment in selection.environments:
                try:
                    locked.solved(environment)
                except EnvgenError as error:
                    writer.add_without_image(failed_image(environment.name, error))
                else:
                    jobs[environment.name] = environment, recorder
        if not jobs:
            return writer.run
        packed = payload.pack(mine, [lock_of[s.matrix.path].lock for s in mine], options, settings)
        run = stack.enter_context(
            _shipped(client, packed.archive, Variables.of(mine), jobs, progress)
        )
        tasks = {}
        for name in jobs:
            job, priority = typed_json.dumps(packed.jobs[name]), durations.get(name, 0)
            key = f"{run}-{name}"
            tasks[client.submit(plugins.test, run, name, job, key=key, priority=priority)] = name
        for task in distributed.as_completed(tasks, loop=client.loop):
            environment, recorder = jobs.pop(tasks.pop(task))
            output = output_directory(recorder.matrix, environment.project, options, settings.home)
            reply = _reply_of(task)
            result, used = replies.receive(reply, environment, output, options, recorder.downloads)
            user = user_of(recorder.matrix, environment)
            complete = used is not None and options.builds_as_usual
            recorder.add(DownloadUsage(user=user, downloads=used or (), complete=complete))
            writer.add(result)
            progress.verdict(result)
            task.release()  # or a lost worker's results would be computed again
        writer.narrow_warnings()
    return writer.run


@contextmanager
def _shipped(
    client: Any,
    archive: bytes,
    variables: Variables,
    unfinished: Collection[str],
    progress: Progress,
) -> Iterator[str]:
    """Give the run to the workers, and hear their progress. Taking it back ends their tests."""
    name, said = plugins.name_for(client.id), set[str]()
    plugin = plugins.PayloadPlugin(archive, len(unfinished), has_variables=bool(variables.values))

    def hear(event: tuple[float, list[str]]) -> None:
        environment, worker, kind, text = (plain(str(each)[:_LONGEST_EVENT]) for each in event[1])
        if kind == "doing" and environment in unfinished:
            progress.update(environment, f"{text} (on {worker})")
        elif kind == "say" and text not in said and len(said) < _MOST_MESSAGES:
            said.add(text)
            progress.message(text)

    try:
        try:
            for abandoned in client.run_on_scheduler(plugins.abandoned):
                with suppress(ValueError):  # another run was quicker
                    client.unregister_worker_plugin(abandoned)
            client.subscribe_topic(name, hear)
            if variables.values:
                keeper = plugins.VariablesPlugin(client.id, typed_json.dumps(variables))
                client.register_plugin(keeper, name=name)
            client.register_plugin(plugin, name=name)
        except (ImportError, AttributeError) as error:
            raise EngineError(
                f"The cluster cannot take the run ({error}).",
                "Install this version of envgen beside Dask's scheduler and each of its workers.",
            ) from None
        if not client.nthreads():
            progress.message("The cluster has no worker yet. The tests start when one joins.")
        yield name
    finally:
        with suppress(Exception):  # the scheduler may be gone, and that is reported already
            client.unregister_worker_plugin(name)


def _reply_of(task: Any) -> object:
    try:
        return task.result()
    except distributed.KilledWorker:
        return {"problem": "Each worker that took this environment died."}
    except CancelledError as error:
        raise EngineError(f"The cluster's scheduler dropped the run: {error}") from None
    except Exception as error:  # whatever the worker raised
        return {"problem": f"The worker failed, or its answer was lost: {error!r}"}
