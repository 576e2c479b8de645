"""The program that tests one environment on a cluster's worker.

`python -m envgen.distributed.worker ARCHIVE OUTPUT SHARE` takes the archive as a file descriptor.
It reads a line of JSON for the job and one for the variables, prints its progress as lines of JSON,
and ends early when its standard input closes.
"""

import json
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from envgen import consent, paths, workflow
from envgen.consent import ConsentNeeded, Grant
from envgen.distributed.payload import WorkerJob, unpack
from envgen.distributed.replies import DOWNLOADS
from envgen.distributed.variables import Variables
from envgen.downloads.recorder import user_of
from envgen.engine import volumes
from envgen.engine.connection import Engine, connect
from envgen.errors import EnvgenError
from envgen.lockfile import format as lock_format
from envgen.lockfile.downloads import dump_downloads
from envgen.model import Environment, Result, Selection
from envgen.project import Project
from envgen.project_files import OUTPUT_NAME
from envgen.secrets import mask_known
from envgen.settings import Settings
from envgen.util import typed_json
from envgen.util.concurrency import sleep
from envgen.util.files import write_text
from envgen.util.locks import try_lock

NOT_ALLOWED = 77  # the exit status with which it prints the grants that it lacks


def _test(
    job: WorkerJob, variables: Variables, archive: IO[bytes], output: Path, share: int
) -> None:
    """Test one environment. This machine's cores are divided among `share` of them."""
    progress = _JsonProgress(job.name)
    settings = Settings.from_environment(offline=job.offline)
    # This stands for the checkout, so only ENVGEN_ALLOW lets the job reach anything beyond it.
    checkout = paths.payloads(settings.home).resolve() / job.origin
    engine = connect(replace(settings, checkout=checkout), progress)
    with _unpacked(job, archive, checkout, engine):
        selection = _selection(job, checkout)
        (environment,) = selection.environments
        _adopt(variables, environment.project, checkout)
        reports = tuple(checkout / path for path in job.options.report_files)
        options = replace(job.options, output=output, report_files=reports)
        engine = replace(engine, cpus=-(-engine.cpus // share))
        workflow.test_on_engine([selection], engine, options, progress)
        user = user_of(selection.matrix, environment)
        downloads = lock_format.read(selection.matrix.lock_path).downloads.values()
        own = dump_downloads(each for each in downloads if user in each.users)
        write_text(output / DOWNLOADS, json.dumps(own))


def _adopt(variables: Variables, project: Project, checkout: Path) -> None:
    """Set the variables that were sent, and allow them. The worker's own still need its consent."""
    grants = []
    for name in project.pass_env:
        if name in variables.values or name not in os.environ:
            grants.append(Grant("public" if name in variables.public else "env", name))
    allowed = f"{os.environ.get(consent.VARIABLE, '')} {consent.as_variable(grants, checkout)}"
    os.environ.update({k: v for k, v in variables.values.items() if k in project.pass_env})
    os.environ[consent.VARIABLE] = allowed  # last, since one of them may have this name


def _selection(job: WorkerJob, checkout: Path) -> Selection:
    """Give the job's paths their places on this machine."""

    def placed(environment: Environment) -> Environment:
        project, mounts = environment.project, []
        for mount in project.mounts:
            source = os.path.realpath(mount.source)
            mounts.append(replace(mount, source=Path(source), written=source))
        unpacked = (checkout / project.source).resolve()  # a subdirectory's is a link
        project = replace(project, source=unpacked, mounts=tuple(mounts))
        return replace(environment, project=project)

    matrix = replace(
        job.matrix,
        checkout=checkout,
        path=checkout / job.matrix.path,
        lock_path=checkout / job.matrix.lock_path,
        environments=tuple(map(placed, job.matrix.environments)),
    )
    return Selection(matrix=matrix, environments=matrix.environments[:1], rejected=())


@contextmanager
def _unpacked(job: WorkerJob, archive: IO[bytes], checkout: Path, engine: Engine) -> Iterator[None]:
    """Unpack a run's payload.

    The environments of one run share a directory. Another run of that checkout waits.
    """
    stamp = checkout / OUTPUT_NAME / "run"  # that directory marks a checkout, with or without git
    while True:
        with volumes.held(engine, f"consignment-{job.origin}", shared=True) as lock:
            if stamp.exists() and stamp.read_text() == job.run:
                yield
                return
            if try_lock(lock):
                shutil.rmtree(checkout, ignore_errors=True)
                checkout.mkdir(mode=0o700, parents=True)
                archive.seek(0)
                unpack(archive, checkout)
                write_text(stamp, job.run)
        sleep(0.05)


@dataclass(frozen=True)
class _JsonProgress:
    """Tells of shared jobs, such as a layer's build, as of the environment that waits for them."""

    name: str

    def update(self, name: str, activity: str) -> None:
        self._tell("doing", activity if name == self.name else f"{name}: {activity}")

    def finish(self, name: str, outcome: str) -> None: ...

    def verdict(self, result: Result) -> None: ...

    def message(self, message: str) -> None:
        self._tell("say", message)

    def _tell(self, *event: str) -> None:
        os.write(1, json.dumps(list(map(mask_known, event))).encode() + b"\n")


def _interrupt_when_input_ends() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)


def _main(archive: str, output: str, share: str) -> int:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    job = typed_json.load(WorkerJob, json.loads(sys.stdin.buffer.readline()))
    variables = typed_json.load(Variables, json.loads(sys.stdin.buffer.readline()))
    threading.Thread(target=_interrupt_when_input_ends, daemon=True).start()
    try:
        with os.fdopen(int(archive), "rb") as file:
            _test(job, variables, file, Path(output), int(share))
    except ConsentNeeded as needed:
        print(consent.as_variable(needed.grants, needed.checkout), file=sys.stderr)
        return NOT_ALLOWED
    except (EnvgenError, OSError) as error:
        print(mask_known(str(error)), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
