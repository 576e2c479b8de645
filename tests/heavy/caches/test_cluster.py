"""A real Dask scheduler and two workers, each with an engine and a home of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import docker
import pytest
import trustme

from envgen import results
from support import envgen, envgen_json, write_files
from support.engines import private_docker
from support.projects import CMAKE, commit, git, lay_out, log_of, project_folder, start

folder = pytest.fixture(project_folder)
LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


@contextmanager
def dask(folder, *arguments, **variables):
    with (folder / "dask.log").open("a") as log:
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(command, env=os.environ | variables, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def machines(tmp_path_factory, engine):
    """Two engines that have the image, which saves building it twice more."""
    root = tmp_path_factory.mktemp("machines")
    (image,) = envgen_json("build", cwd=lay_out(root / "project"))["images"]
    with ExitStack() as stack:
        found = {}
        for name in ("one", "two"):
            address = stack.enter_context(private_docker(root / name))
            with docker.APIClient(address, timeout=600) as api:
                list(api.load_image(engine.api.get_image(image["image"])))
            found[name] = {"DOCKER_HOST": address, "ENVGEN_HOME": str(root / name / "home")}
        yield SimpleNamespace(settings=found, lock=(root / "project/envgen.lock").read_text())


@pytest.fixture
def protocol():
    return "tcp"


def use_tls(folder, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        folder / "own.pem"
    )
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(folder / "ca.pem"))
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(folder / "own.pem"))


@pytest.fixture
def cluster(tmp_path, machines, protocol, monkeypatch):
    file = tmp_path / "scheduler.json"
    if protocol == "tls":
        use_tls(tmp_path, monkeypatch)
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            dask(
                tmp_path,
                "scheduler",
                "--port=0",
                f"--protocol={protocol}",
                f"--scheduler-file={file}",
            )
        )
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None, (tmp_path / "dask.log").read_text()
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]

        def add_worker(name, **variables):
            options = ["--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}/{name}"]
            settings = machines.settings[name] | variables
            worker = dask(tmp_path, "worker", address, f"--name={name}", *options, **settings)
            return stack.enter_context(worker)

        yield SimpleNamespace(
            address=address, file=file, scheduler=scheduler, add_worker=add_worker
        )


def wait_for(run, text):
    """The next line of a run's progress that holds a text."""
    said = ""
    while text not in (line := run.stderr.readline()):
        assert line, said
        said += line
    return line


def containers_on(machines, name):
    with docker.APIClient(machines.settings[name]["DOCKER_HOST"]) as api:
        return api.containers(all=True)


def outcomes(folder):
    run = results.read(folder / ".envgen/results.json")
    files = [path for path in (folder / ".envgen/artifacts").rglob("*") if path.is_file()]
    return (
        run.expected,
        run.rejected,
        [(r.name, r.status, r.step, r.findings, r.layers, r.count("passed")) for r in run.results],
        [(r.log, "== build" in r.log.read_text()) for r in run.results],
        [(r.tested, r.axes, r.log.with_suffix(".record.json").exists()) for r in run.results],
        {path: (path.stat().st_mode, path.read_bytes()) for path in files},
    )


def test_a_cluster_agrees_with_a_local_run_though_a_worker_dies(folder, machines, cluster):
    note = 'echo "$ENVGEN_KIND $WORD $(git rev-parse HEAD) $(readlink link)" >note; chmod +x note'
    kinds = {"a": {}, "b": {}, "broken": {"env": {"CFLAGS": "-DBROKEN"}}}
    files = {**CMAKE, "envgen.lock": machines.lock, "odd.c": "#ifdef BROKEN\n#error no\n#endif\n"}
    lay_out(folder, files, variants=kinds, setup=note, artifacts=["note"], pass_env=["WORD"])
    (folder / "link").symlink_to("main.c")
    commit(folder)
    envgen("allow", cwd=folder)
    envgen("test", cwd=folder, status=1, env={"WORD": "passed"})
    local = outcomes(folder)
    assert [row[1] for row in local[2]] == ["passed", "passed", "failed"] and len(local[5]) == 3
    (folder / ".envgen").rename(folder.with_name("local"))

    no_engine = os.environ | {"WORD": "passed", "DOCKER_HOST": f"unix://{folder}/no.sock"}
    one = cluster.add_worker("one")
    cluster.add_worker("two")
    with start(folder, "test", "--cluster", cluster.address, env=no_engine) as run:
        lost = wait_for(run, "configure (on one)").partition(":")[0]
        one.kill()
        said = run.stderr.read()
    assert run.returncode == 1 and f"{lost}: build (on two)" in said, said
    assert outcomes(folder) == local
    assert not containers_on(machines, "one") and not containers_on(machines, "two")

    arguments = ("app-a", "--cluster", cluster.file)
    (again,) = envgen_json("test", *arguments, cwd=folder, env=no_engine)["results"]
    assert (again["status"], again["cached"]) == ("passed", True)


def test_a_subdirectory_of_a_repository_keeps_its_place_on_a_worker(folder, machines, cluster):
    test = "git rev-parse --show-prefix HEAD; git status --short"
    app = lay_out(folder / "libs/app", {"envgen.lock": machines.lock}, test=test)
    head = git(commit(folder, {"other": ""}), "rev-parse", "HEAD")
    cluster.add_worker("one")
    (result,) = envgen_json("test", "--cluster", cluster.address, cwd=app)["results"]
    assert log_of(result).endswith(f"libs/app/\n{head}")


def test_workers_share_a_compile_cache(folder, machines, cluster, tmp_path):
    lay_out(folder, {**CMAKE, "envgen.lock": machines.lock})
    counts = []
    for name in ("one", "two"):
        worker = cluster.add_worker(name, ENVGEN_COMPILE_CACHE=str(tmp_path / "shared"))
        (result,) = envgen_json("test", "--cluster", cluster.address, cwd=folder)["results"]
        counts.append(result["compile_cache"])
        worker.kill()
        worker.wait()
    assert counts == [{"hits": 0, "misses": 2}, {"hits": 2, "misses": 0}]


def test_an_interrupt_or_a_lost_scheduler_ends_the_run(folder, machines, cluster):
    lay_out(folder, {"envgen.lock": machines.lock}, test="sleep 600")
    with start(folder, "test", "--cluster", cluster.address) as run:
        wait_for(run, "no worker yet")
        cluster.add_worker("two")
        wait_for(run, "test (on two)")
        run.send_signal(signal.SIGTERM)
        assert run.wait() == 130
    while containers_on(machines, "two"):
        time.sleep(0.1)

    patience = os.environ | {"ENVGEN_TIMEOUT": "5"}
    with start(folder, "test", "--cluster", cluster.address, env=patience) as run:
        wait_for(run, "test (on two)")
        cluster.scheduler.kill()
        said = run.communicate()[1]
    assert run.returncode == 3 and "scheduler dropped the run" in said, said
    gone = envgen("test", "--cluster", cluster.address, cwd=folder, status=3, env=patience)
    assert "No Dask scheduler answers" in gone.stderr


def test_a_worker_without_an_engine_is_named(folder, machines, cluster):
    lay_out(folder, {"envgen.lock": machines.lock}, test="true")
    cluster.add_worker("one", DOCKER_HOST=f"unix://{folder}/no.sock")
    (result,) = envgen_json("test", "--cluster", cluster.address, cwd=folder, status=3)["results"]
    assert result["status"] == "error"
    assert "The worker one failed: The container engine at" in result["findings"][0]["cause"]
    assert not list(Path(cluster.file).parent.glob("one/*/worker-*/tmp*"))


@pytest.mark.parametrize("protocol", ["tcp", "tls"])
def test_a_secret_reaches_the_step_and_stays_on_no_disk(folder, machines, cluster, protocol):
    secret = f"made-up-{time.time_ns()}"
    steps = {"setup": "echo $WORD $KIND", "test": f"test ${{#WORD}} = {len(secret)}"}
    lay_out(folder, {"envgen.lock": machines.lock}, pass_env=["WORD", "KIND", "UNSET"], **steps)
    envgen("allow", "--public", "KIND", cwd=folder)
    cluster.add_worker("one")
    assert cluster.address.startswith(protocol)
    env = {"WORD": secret, "KIND": "no-secret-at-all"}
    (result,) = envgen_json("test", "--cluster", cluster.file, cwd=folder, env=env)["results"]
    assert result["status"] == "passed" and "*** no-secret-at-all" in log_of(result)
    home = Path(machines.settings["one"]["ENVGEN_HOME"])
    disks = [cluster.file.parent, home, home.with_name("data") / "volumes"]
    found = subprocess.run(["grep", "-rlF", secret, *disks], capture_output=True, text=True)
    assert (found.returncode, found.stdout) == (1, "")


def test_a_worker_decides_what_a_project_reaches_of_its_machine(folder, machines, cluster):
    data = write_files(folder.with_name("data"), {"file": "from the worker"})
    asks = {"mounts": [f"{data}:/data"], "pass_env": ["OWN", "ENVGEN_ALLOW"], "network": ["test"]}
    lay_out(folder, {"envgen.lock": machines.lock}, test="cat /data/file; echo $OWN", **asks)
    arguments = ("test", "--cluster", cluster.address)
    trusting = {"cwd": folder, "env": {"ENVGEN_ALLOW": "all"}}

    worker = cluster.add_worker("one", OWN="its-own")
    (result,) = envgen_json(*arguments, status=3, **trusting)["results"]
    refusal, _, grants = result["findings"][0]["cause"].partition(": ")
    assert refusal == "The worker one does not allow the project"
    assert grants == f"env:OWN network read:{data}" and result["log"] is None
    worker.kill()
    worker.wait()

    cluster.add_worker("two", OWN="its-own", ENVGEN_ALLOW=grants)
    (result,) = envgen_json(*arguments, **trusting)["results"]
    assert "from the workerits-own" in log_of(result)
