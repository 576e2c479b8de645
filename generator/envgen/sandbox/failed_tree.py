"""The tree that a test left, copied for a shell so that the next test need not wait for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from envgen.engine import volumes
from envgen.engine.containers import Container
from envgen.errors import EngineError, InputError
from envgen.layout import WORK
from envgen.progress import Progress
from envgen.sandbox import failed_edits
from envgen.sandbox.config import Sandbox, run_script, sync_container, work_volume
from envgen.util.files import write_text

_TESTED = "/envgen-tested"


@contextmanager
def failed_tree(sandbox: Sandbox, progress: Progress) -> Iterator[str]:
    """Hold a volume with a copy of the last test's tree, and keep its edits as a patch."""
    job, engine = sandbox.job, sandbox.engine
    tested, copy = work_volume(job, engine), job.volume(engine, "failed", sandbox.user)
    for_shell = partial(progress.message, f"Waiting for another --failed shell of {job.name}.")
    for_test = partial(progress.message, f"Waiting for the test of {job.name} to end.")
    unsaved = volumes.records(engine, copy) / "unsaved"
    with volumes.held(engine, copy, waiting=for_shell):
        with volumes.held(engine, tested, waiting=for_test):
            # An editor's container makes the volume too, but only a test leaves records.
            if not (volumes.records(engine, tested).exists() and volumes.exists(engine, tested)):
                raise InputError(
                    f"No test has left a build tree for {job.name}.", "Run `envgen test` first."
                )
            volumes.create(engine, copy, job.project.source)
            with sync_container(replace(sandbox, volumes={WORK: copy, _TESTED: tested})) as box:
                if unsaved.exists():  # the last shell was killed
                    _save_late(sandbox, box, progress)
                run_script(box, "copy-tree", _TESTED)
                run_script(box, "edits", "begin")
        write_text(unsaved, "")
        try:
            yield copy
        finally:
            with sync_container(replace(sandbox, volumes={WORK: copy})) as box:
                failed_edits.save(sandbox, box, progress)
            unsaved.unlink()


def _save_late(sandbox: Sandbox, box: Container, progress: Progress) -> None:
    """Warn of a failure, which would otherwise keep every later shell from opening."""
    try:
        failed_edits.save(sandbox, box, progress)
    except EngineError as error:
        progress.message(f"warning: {error}")
