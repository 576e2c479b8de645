"""An interrupt ends whatever blocks, and leaves the next pool able to work."""

import threading

import pytest

from envgen.util.concurrency import cancellable, parallel, run_detached, run_program, sleep, threads
from envgen.util.locks import file_lock


def wait_for_event(path):
    event = threading.Event()
    with cancellable(event.set):
        event.wait()


def wait_for_lock(path):
    with file_lock(path), file_lock(path):
        pass


BLOCKERS = {
    "event": wait_for_event,
    "lock": wait_for_lock,
    "sleep": lambda path: sleep(600),
    "program": lambda path: run_program(["sleep", "600"]),
    "detached": lambda path: run_detached(threading.Event().wait),
}


@pytest.mark.parametrize("kind", BLOCKERS)
def test_an_interrupt_cancels_what_runs_and_what_waits(tmp_path, kind):
    started = threading.Event()

    def block():
        started.set()
        BLOCKERS[kind](tmp_path / "lock")

    with pytest.raises(KeyboardInterrupt), threads(1) as pool:
        running, waiting = pool.submit(block), pool.submit(block)
        started.wait()
        raise KeyboardInterrupt
    assert isinstance(running.exception(), KeyboardInterrupt)
    assert waiting.cancelled() or isinstance(waiting.exception(), KeyboardInterrupt)
    assert parallel(lambda n: sleep(0) or n, [1, 2], 2) == [1, 2]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel(lambda n: run_detached(lambda: 1 / n), [1, 0], 2)


def test_a_cancellation_that_stalls_holds_up_no_other():
    both_called, met = threading.Barrier(2, timeout=60), []

    def cancel():
        met.append(both_called.wait())

    first, second = cancellable(cancel), cancellable(lambda: cancel())
    with pytest.raises(KeyboardInterrupt), first, second, threads(1):
        raise KeyboardInterrupt
    assert sorted(met) == [0, 1]
