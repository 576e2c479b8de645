"""A second Ctrl-C does not wait for an engine that has stalled."""

import os
import signal
import subprocess

import pytest

from support.projects import containers_under, lay_out, result_of, start, wait_for_line
from support.relays import relayed


def test_a_second_interrupt_ends_the_clean_up_and_the_next_run_finishes_it(folder, engine):
    lay_out(folder, {"hold": ""}, test="echo waiting; if test -f hold; then sleep 600; fi")
    with relayed(engine.address) as relay:
        process = start(folder, "test", env=os.environ | {"DOCKER_HOST": relay.address})
        try:
            wait_for_line(folder / ".envgen/logs/app.log", "waiting", process)
            relay.flowing.clear()
            process.send_signal(signal.SIGINT)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and "interrupted again" in said and "Traceback" not in said
    (folder / "hold").unlink()
    assert result_of(folder)["status"] == "passed"
    assert containers_under(engine, folder) == []
