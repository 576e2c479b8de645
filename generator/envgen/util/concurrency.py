"""Work on threads that Ctrl-C can end: whatever blocks registers a way to cancel it."""

import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from envgen.util import log

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

_interrupted = threading.Event()
_cancellers: set[Callable[[], object]] = set()


def stop_if_interrupted() -> None:
    if _interrupted.is_set():
        raise KeyboardInterrupt


def sleep(seconds: float) -> None:
    _interrupted.wait(seconds)
    stop_if_interrupted()


@contextmanager
def cancellable(cancel: Callable[[], object]) -> Iterator[None]:
    """Have an interrupt call `cancel`, and end this block with KeyboardInterrupt."""
    _cancellers.add(cancel)
    try:
        stop_if_interrupted()
        yield
    finally:
        _cancellers.discard(cancel)
        stop_if_interrupted()


@contextmanager
def threads(count: int) -> Iterator["ThreadPoolExecutor"]:
    """A pool that is waited for at the end, and cancelled by KeyboardInterrupt."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(max(1, count))
    first = False
    try:
        yield pool
        pool.shutdown()
    except KeyboardInterrupt:
        first = not _interrupted.is_set()
        _interrupted.set()
        _cancel_all()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        if first:
            _interrupted.clear()


def _cancel_all() -> None:
    """Cancel side by side, so that a stalled engine keeps no program on the host alive."""

    def call(cancel: Callable[[], object]) -> None:
        with suppress(Exception):
            cancel()

    calls = [threading.Thread(target=call, args=[each], daemon=True) for each in list(_cancellers)]
    for thread in calls:
        thread.start()
    for thread in calls:
        thread.join()


def parallel(function: Callable[[T], R], items: Iterable[T], count: int) -> list[R]:
    """`map` on `count` threads, which start the items in their order."""
    with threads(count) as pool:
        return list(pool.map(function, items))


@contextmanager
def in_background(work: Callable[[threading.Event], object]) -> Iterator[None]:
    """Run `work` on a thread during the block. Then set the event that it is given, and wait."""
    ended = threading.Event()
    thread = threading.Thread(target=work, args=[ended], daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def run_program(command: Sequence[str], **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a program on the host, with its output captured unless `options` sends it elsewhere."""
    log.command(command)
    streams: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "errors": "replace",
    }
    with subprocess.Popen(command, **streams | options) as process:
        try:
            with cancellable(process.terminate):
                output, errors = process.communicate()
        except KeyboardInterrupt:
            process.terminate()
            raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def run_detached(function: Callable[[], R]) -> R:
    """Call something that cannot be cancelled, such as a stalled read. An interrupt walks away."""
    from concurrent.futures import Future

    outcome: Future[R] = Future()
    ended = threading.Event()

    def call() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)
        ended.set()

    with cancellable(ended.set):
        threading.Thread(target=call, daemon=True).start()
        ended.wait()
    return outcome.result()
