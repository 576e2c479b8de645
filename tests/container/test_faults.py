"""Steps that hang, flood or run out of memory or disk, and runs that are cut short or collide."""

import json
import signal

import pytest

from support import envgen, write_files
from support.projects import (
    containers_under,
    lay_out,
    result_of,
    start,
    wait_for_line,
)

WAIT = "echo waiting; if test -f hold; then sleep 600; fi"


def running(**commands):
    return {name: {"project": {"test": command}} for name, command in commands.items()}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_keeps_finished_results_and_leaves_no_container(folder, engine, ending):
    lay_out(folder, {"hold": ""}, variants=running(a="true", b=WAIT, c=WAIT))
    process = start(folder, "test", "--parallel", "1")
    wait_for_line(folder / ".envgen/logs/app-b.log", "waiting", process)
    process.send_signal(ending)
    assert process.wait(60) == 130
    stored = json.loads((folder / ".envgen/results.json").read_text())["results"]
    assert [(result["name"], result["status"]) for result in stored] == [("app-a", "passed")]
    assert containers_under(engine, folder) == []


def test_the_run_after_a_kill_cleans_up_and_trusts_nothing(folder, engine):
    lay_out(folder, {"hold": ""}, build=["test ! -e half; touch half", WAIT], test="true")
    process = start(folder, "test")
    wait_for_line(folder / ".envgen/logs/app.log", "waiting", process)
    process.kill()
    process.wait()
    assert len(containers_under(engine, folder)) == 1
    (folder / "hold").unlink()
    assert result_of(folder)["status"] == "passed"
    assert containers_under(engine, folder) == []


def test_a_container_stopped_from_outside_is_an_error_and_not_a_failure(folder, engine):
    lay_out(folder, {"hold": ""}, test=WAIT, allow_failure=True)
    process = start(folder, "test", "--json")
    wait_for_line(folder / ".envgen/logs/app.log", "waiting", process)
    (found,) = containers_under(engine, folder)
    engine.api.kill(found["Id"])
    (result,) = json.loads(process.communicate()[0])["results"]
    assert (process.returncode, result["status"], result["step"]) == (3, "error", "test")


def test_an_edit_during_a_run_reaches_no_environment(folder):
    wait = "echo waiting; until test -e /signals/go; do sleep 0.1; done"
    signals = write_files(folder.with_name("signals"), {"empty": ""})
    variants = running(a=wait) | {"b": {}}
    lay_out(
        folder,
        {"Makefile": "all:\ncheck:\n\ttrue\n"},
        variants=variants,
        mounts=[f"{signals}:/signals"],
    )
    envgen("allow", cwd=folder)
    process = start(folder, "test", "--json", "--parallel", "1")
    wait_for_line(folder / ".envgen/logs/app-a.log", "waiting", process)
    write_files(folder, {"Makefile": "all:\n\tfalse\n"})
    (signals / "go").touch()
    results = json.loads(process.communicate()[0])["results"]
    assert [result["status"] for result in results] == ["passed", "passed"]
    assert results[0]["source"] == results[1]["source"]
