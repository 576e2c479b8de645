"""300 faults at random moments. None may lose a file, leave a container or give a false pass.

The engine, the home and the project are on one small file system, so that one disk can fill.
A failure names its seed; `-k` runs that seed alone.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from pathlib import Path

import docker
import pytest

from envgen.util.files import sha256_of
from support import envgen, write_files
from support.apt_repository import FlatRepository
from support.engines import private_docker
from support.projects import snapshot, start
from support.relays import relayed
from support.servers import serving

FAULTS = 300
# It hides its failure in each of the ways that only envgen's own reading can catch.
PROJECT = {
    "Makefile": "answer: answer.c\n",
    "test.sh": """
        ./answer; status=$?
        [ $status != 1 ] || exit 1
        [ $status = 0 ] || failure='<failure message="wrong"/>'
        echo "<testsuite><testcase name='a'>$failure</testcase></testsuite>" >r.xml
    """,
}
SOURCES = {
    "passes": "int main(void) { return 0; }",
    "fails": "int main(void) { return 1; }",
    "fails only in its report": "int main(void) { return 2; }",
    "does not compile": "int main(void) { return }",
}


class Machine:
    def __init__(self, disk, vendor, relay, address):
        self.disk, self.vendor, self.relay = disk, vendor, relay
        self.project, self.home = disk / "project", disk / "home"
        self.api = docker.APIClient(address)
        self.env = {"ENVGEN_HOME": str(self.home), "DOCKER_HOST": relay.address}
        self.env["ENVGEN_TIMEOUT"] = "2"
        self.seconds = {}  # of each kind of work, with no fault
        self.checked = set()

    def prepare(self, work, source, mark):
        """Leave the next `test` that much to do: `test`, `image` or `lock`."""
        write_files(self.project, {"answer.c": f"{SOURCES[source]} // {mark}\n"})
        if work == "image":
            for image in self.api.images(filters={"label": "dev.envgen.image=image"}):
                self.api.remove_image(image["Id"], force=True, noprune=True)
            for image in self.api.images("envgen-layer")[:1]:  # the newest, which is the vendor's
                self.api.remove_image(image["Id"], force=True, noprune=True)
            for path in self.home.glob(f"store/v1/*/{sha256_of(self.package)}"):
                path.unlink()
        if work == "lock":
            self.package = self.vendor.add("alpha", version := f"1.{time.time_ns()}")
            self.vendor.publish()
            repository = {
                "name": "vendor",
                "url": f"{self.vendor.server.url}/apt",
                "key": "key.pub",
            }
            matrix = {
                "name": "app",
                "matrix": {"compiler": "gcc-12"},
                "packages": {"apt": [f"alpha={version}"]},
                "repositories": [repository | {"fingerprint": self.vendor.key.fingerprint}],
                "project": {"test": "sh test.sh", "junit": ["r.xml"], "network": False},
            }
            write_files(self.project, PROJECT | {"envgen.yaml": json.dumps(matrix)})

    def test_unhindered(self, source):
        began = time.monotonic()
        done = envgen("test", cwd=self.project, env=self.env, status=int(source != "passes"))
        assert self.statuses(0) == ["passed" if source == "passes" else "failed"], done.stderr
        return time.monotonic() - began

    def statuses(self, since):
        results = json.loads((self.project / ".envgen/results.json").read_text())["results"]
        return [result["status"] for result in results if result["started"] >= since]


@contextmanager
def small_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4g", "none", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def machine(tmp_path_factory, key, loopback_allowed):
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(tmp_path_factory.mktemp("disk")))
        address = stack.enter_context(private_docker(disk / "engine"))
        vendor = FlatRepository(tmp_path_factory.mktemp("served") / "apt", key)
        vendor.server = stack.enter_context(serving(vendor.folder.parent))
        machine = Machine(disk, vendor, stack.enter_context(relayed(address)), address)
        write_files(machine.project, {"envgen.yaml": "matrix: {compiler: gcc-12}"})
        envgen("build", cwd=machine.project, env=machine.env | {"ENVGEN_TIMEOUT": "30"})
        for work in ("lock", "image", "test"):
            machine.prepare(work, "passes", work)
            machine.seconds[work] = machine.test_unhindered("passes")
        yield machine


def send(number):
    def fault(machine, process, chance):
        process.send_signal(number)

    return fault


def kill_with_children(machine, process, chance):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def interrupt_twice(machine, process, chance):
    for _ in range(2):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        time.sleep(chance.uniform(0, 0.2))


def engine_drops(machine, process, chance):
    machine.relay.refusing = chance.random() < 0.5
    machine.relay.drop()
    time.sleep(chance.uniform(0, 0.5))
    machine.relay.refusing = False


def engine_stalls(machine, process, chance):
    machine.relay.flowing.clear()
    time.sleep(chance.uniform(0.5, 2.5))
    if chance.random() < 0.5:
        machine.relay.drop()
    machine.relay.flowing.set()


def container_dies(machine, process, chance):
    for each in machine.api.containers():
        with suppress(docker.errors.APIError):
            machine.api.kill(each["Id"])


def disk_fills(machine, process, chance):
    with (machine.disk / "filler").open("wb") as filler, suppress(OSError):
        room = chance.choice([0, 2**12, 2**16, 2**20])
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(machine.disk).free - room)


def bad_mirror(chance):
    """Spoil the first few answers: cut them short, stall in them, or refuse."""
    left, how = chance.randint(1, 6), chance.choice(["drop", "stall", "503"])
    guard = threading.Lock()

    def intercept(request):
        nonlocal left
        path = Path(request.translate_path(request.path))
        with guard:
            left -= 1
            if left < 0 or not path.is_file():
                return False
        if how == "503":
            return request.answer(503, Retry_After=0)
        request.answer(200, path.read_bytes()[:100], Content_Length=path.stat().st_size)
        time.sleep(2.5 if how == "stall" else 0)
        request.close_connection = True
        return True

    return intercept


def mirror_fails(machine, process, chance):
    machine.vendor.server.intercept = bad_mirror(chance)


KINDS = {
    "SIGKILL": send(signal.SIGKILL),
    "SIGTERM": send(signal.SIGTERM),
    "SIGHUP": send(signal.SIGHUP),
    "kill-with-children": kill_with_children,
    "interrupt-twice": interrupt_twice,
    "engine-drops": engine_drops,
    "engine-stalls": engine_stalls,
    "container-dies": container_dies,
    "disk-fills": disk_fills,
    "mirror-fails": mirror_fails,
}
CASES = {f"{seed:03}-{kind}": (seed, kind) for seed, kind in zip(range(FAULTS), cycle(KINDS))}


def assert_nothing_is_lost(machine, before):
    assert snapshot(machine.project) == before
    lock = json.loads((machine.project / "envgen.lock").read_text())
    assert {"g++-12", "alpha"} <= {file["name"] for file in lock["files"]}
    assert not any("rejected" in entry for entry in lock["environments"].values())
    for path in machine.home.glob("store/v1/*/*"):
        state = path.name, path.stat().st_ctime_ns
        assert state in machine.checked or sha256_of(path) == path.name
        machine.checked.add(state)


@pytest.mark.parametrize("case", CASES)
def test_a_fault_loses_nothing_leaves_no_container_and_gives_no_false_pass(machine, case):
    seed, kind = CASES[case]
    chance = random.Random(seed)
    source = chance.choice(list(SOURCES))
    (work,) = chance.choices(["test", "image", "lock"], [0 if kind == "mirror-fails" else 30, 8, 2])
    machine.prepare(work, source, seed)
    before, began = snapshot(machine.project), time.time()

    process = start(machine.project, "test", env=os.environ | machine.env, start_new_session=True)
    try:
        time.sleep(0 if kind == "mirror-fails" else chance.uniform(0.1, machine.seconds[work]))
        KINDS[kind](machine, process, chance)
        said = "".join(process.communicate(timeout=120))
    finally:
        process.kill()
        machine.vendor.server.intercept = lambda _: False
        (machine.disk / "filler").unlink(missing_ok=True)

    assert "Traceback" not in said or "KeyboardInterrupt" in said, said
    if source != "passes":
        assert process.returncode != 0, said
        assert not {"passed", "built"} & set(machine.statuses(began)), said
    elif kind != "disk-fills":  # which a project's own command may meet, and report in any words
        assert "failed" not in machine.statuses(began), said
    if kind in ("SIGTERM", "SIGHUP"):
        assert not machine.api.containers(all=True), said
    assert_nothing_is_lost(machine, before)
    if work == "test" and chance.random() < 0.6:
        envgen("build", cwd=machine.project, env=machine.env)
    else:  # whatever was cached on the way must be right
        machine.test_unhindered(source)
    assert not machine.api.containers(all=True)
    assert not list(machine.home.glob("running/[!.]*"))
