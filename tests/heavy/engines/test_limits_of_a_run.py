"""A run that hangs, fills the disk, or meets another."""

import json
from pathlib import Path

from envgen.engine.volumes import SOURCE_LABEL
from envgen.runner.step_log import HEAD, TAIL
from support import write_files
from support.projects import (
    CMAKE,
    lay_out,
    log_of,
    result_of,
    results_of,
    start,
    volume_for,
)


def running(**commands):
    return {name: {"project": {"test": command}} for name, command in commands.items()}


def test_a_hang_a_flood_and_a_hog_are_named_and_the_rest_finish(folder):
    variants = running(
        hang="echo last words; trap '' TERM; sleep 600",
        flood="echo first; head -c 200M /dev/zero | tr '\\0' x; echo; echo last",
        hog="tail /dev/zero",
        daemon="sleep 600 & echo started",
    )
    variants["hang"]["project"]["timeout"] = "3s"
    variants["survivor"] = {"project": {"build": "tail /dev/zero || true", "test": "false"}}
    lay_out(folder, variants=variants)
    found = results_of(folder, "--memory", "128m", status=1)
    statuses = {name: result["status"] for name, result in found.items()}
    assert statuses.pop("survivor") == "failed"
    assert "out of memory" not in str(found["survivor"]["findings"])
    assert statuses == {"hang": "timeout", "flood": "passed", "hog": "failed", "daemon": "passed"}
    assert "timeout of 3 s" in found["hang"]["findings"][0]["cause"]
    shorter = results_of(folder, "app-hang", "--timeout", "0.5s", status=1)
    assert "timeout of 0.5 s" in shorter["hang"]["findings"][0]["cause"]
    assert "out of memory" in found["hog"]["findings"][0]["cause"]
    assert "too much output" in found["flood"]["findings"][0]["cause"]
    assert Path(found["flood"]["log"]).stat().st_size < HEAD + TAIL + 2**20
    assert "\nfirst\n" in log_of(found["flood"]) and "\nlast\n" in log_of(found["flood"])


def test_a_full_disk_is_an_error_and_the_next_run_recovers(folder, engine):
    lay_out(folder, {"size": "1"}, test='head -c "$(<size)" /dev/zero >big')
    result_of(folder)
    volume = volume_for("test", engine, folder)
    engine.api.remove_volume(volume)
    small = {"type": "tmpfs", "device": "tmpfs", "o": "size=4m"}
    engine.api.create_volume(volume, driver_opts=small, labels={SOURCE_LABEL: str(folder)})

    write_files(folder, {"size": "8M"})
    result = result_of(folder, status=3)
    assert (result["status"], result["step"]) == ("error", "test")
    assert result["findings"][0]["cause"] == "The engine's disk is full."

    write_files(folder, {"size": "2", "large": "x" * 2**23})
    result = result_of(folder, status=3)
    assert (result["status"], result["step"]) == ("error", "source")

    (folder / "large").unlink()
    assert result_of(folder)["status"] == "passed"


def test_two_runs_in_one_project_are_both_right(empty_folder):
    needs = "\nif(NOT GOOD)\n  add_test(NAME bad COMMAND false)\nendif()\n"
    lay_out(empty_folder, CMAKE | {"CMakeLists.txt": CMAKE["CMakeLists.txt"] + needs})
    runs = [start(empty_folder, "test", "--json", "--", f"-DGOOD={good}") for good in ("ON", "OFF")]
    found = [json.loads(run.communicate()[0])["results"][0]["tests"] for run in runs]
    assert [(tests["passed"], tests["failed"]) for tests in found] == [(1, 0), (1, 1)]
    assert [run.returncode for run in runs] == [0, 1]
