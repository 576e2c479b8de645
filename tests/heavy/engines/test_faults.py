"""Kills, interrupts and crowds, while locking, fetching and building."""

import json
import os
import random
import signal
import time
from pathlib import Path

import pytest

from envgen.engine.owners import OWNER_LABEL
from envgen.util.files import sha256_of
from support import envgen, envgen_json, write_files
from support.engines import daemon_pid, private_docker
from support.projects import CMAKE, start


def new_project(vendor, folder, packages=("alpha",)):
    """A project whose image has never been built."""
    for name in packages:
        vendor.add(name, f"1.{time.time_ns()}")
    vendor.publish()
    (folder / "envgen.lock").unlink(missing_ok=True)
    matrix = f"name: app\nmatrix: {{compiler: gcc-12}}\npackages: {{apt: {list(packages)}}}\n"
    return write_files(folder, {"envgen.yaml": matrix + vendor.yaml, **CMAKE})


def wait_until_it_says(process, words):
    said = ""
    for line in process.stderr:
        said += line
        if words in line:
            return
    pytest.fail(f"it never said {words!r}:\n{said}")


def owner_of(process, home):
    """The id under which a running envgen labels its containers."""
    opened = (path.resolve() for path in Path(f"/proc/{process.pid}/fd").iterdir())
    return next(
        path.stem for path in opened if path.parent == home / "running" and path.suffix == ".lock"
    )


def containers_of(engine, owner):
    return engine.api.containers(all=True, filters={"label": f"{OWNER_LABEL}={owner}"})


def slowly(request):
    """Send half of a package, and the rest a second later."""
    if request.path.endswith(".deb"):
        data = Path(request.translate_path(request.path)).read_bytes()
        request.answer(200, data[:100], Content_Length=len(data))
        time.sleep(1)
        return request.wfile.write(data[100:])


@pytest.mark.parametrize("seed", range(5))
def test_the_run_after_four_kills_succeeds_and_cleans_up(vendor, tmp_path, engine, seed):
    rng, home = random.Random(seed), engine.settings.home
    project = new_project(vendor, tmp_path / "project")
    vendor.server.intercept = slowly
    moments = [("reading apt", 5), ("installing", 0.9), ("installing", 4), ("app: configure", 1)]
    killed = []
    for words, longest in moments:
        process = start(project, "test", "--no-cache")
        wait_until_it_says(process, words)
        killed.append(owner_of(process, home))
        time.sleep(rng.uniform(0, longest))
        process.kill()
        process.communicate()
        for path in (project / "envgen.lock", project / ".envgen/results.json"):
            assert not path.exists() or json.loads(path.read_text())["version"]
    assert envgen_json("test", cwd=project)["results"][0]["status"] == "passed"
    for owner in killed:
        assert not containers_of(engine, owner)
        assert not list(home.glob(f"running/{owner}*"))
    recent = [p for p in home.glob("store/*/*/*") if p.stat().st_mtime > tmp_path.stat().st_mtime]
    assert recent
    assert all(sha256_of(path) == path.name for path in recent)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("moment", ["solving", "a stalled download", "building"])
def test_an_interrupt_ends_the_run_and_leaves_no_container(
    vendor, tmp_path, engine, moment, ending
):
    project = new_project(vendor, tmp_path / "project")
    if moment == "a stalled download":
        vendor.server.intercept = lambda r: r.path.endswith(".deb") and r.server.closing.wait()
    process = start(project, "build", env=os.environ | {"ENVGEN_TIMEOUT": "600"})
    wait_until_it_says(process, "reading apt" if moment == "solving" else "installing")
    owner = owner_of(process, engine.settings.home)
    time.sleep(2)
    process.send_signal(ending)
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert not containers_of(engine, owner)


def test_four_runs_at_once_on_one_store_with_a_prune_beside_them(vendor, tmp_path):
    first = new_project(vendor, tmp_path / "first")
    matrix = (first / "envgen.yaml").read_text()
    others = [write_files(tmp_path / name, {"envgen.yaml": matrix, **CMAKE}) for name in "ab"]
    runs = [start(folder, "test", "--json") for folder in (first, first, *others)]
    wait_until_it_says(runs[-1], "reading apt")
    assert "nothing is freed" in envgen("prune", "--all").stderr
    for run in runs:
        output, errors = run.communicate()
        assert run.returncode == 0, errors
        assert json.loads(output)["results"][0]["status"] == "passed"
    assert len({(folder / "envgen.lock").read_text() for folder in (first, *others)}) == 1


def test_an_engine_that_stops_midway_is_an_error_and_the_next_run_recovers(tmp_path):
    project = write_files(
        tmp_path / "project", {"envgen.yaml": "matrix: {compiler: gcc-12}", **CMAKE}
    )
    envgen("lock", cwd=project)
    with private_docker(tmp_path / "engine") as address:
        process = start(project, "test", "--json", env=os.environ | {"DOCKER_HOST": address})
        wait_until_it_says(process, "installing")
        time.sleep(3)
        os.kill(daemon_pid(address), signal.SIGTERM)
        output, errors = process.communicate()
    assert process.returncode == 3, errors
    assert [result["status"] for result in json.loads(output)["results"]] == ["error"]
    assert envgen_json("test", cwd=project)["results"][0]["status"] == "passed"
