"""Engines of a test's own, with no images."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import docker

from support.tools import debian_tool


@contextmanager
def private_docker(folder, *, bridge=None):
    """Start a dockerd that keeps its data in `folder`, and yield its DOCKER_HOST.

    It has its own network namespace, with no route out. In the host's it would take over or delete
    the main engine's bridge, so it stays there only if it is given a `bridge` of its own.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    run = Path(tempfile.mkdtemp(prefix="dockerd-"))  # a socket's path must be short
    (run / "daemon.json").write_text("{}")
    address = f"unix://{run}/docker.sock"
    isolate = ["--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    command = [
        *("unshare", "--mount", *([] if bridge else isolate)),
        *(debian_tool("docker.io", "dockerd"), f"--config-file={run}/daemon.json"),
        *(f"--data-root={folder}/data", f"--exec-root={run}/exec", f"--pidfile={run}/pid"),
        *(f"--host={address}", "--iptables=false"),
        *([f"--bridge={bridge}", "--ip-forward=false"] if bridge else []),
    ]
    debian_tool("iproute2", "ip")
    log = Path(folder) / "dockerd.log"
    with log.open("w") as output:
        daemon = subprocess.Popen(command, stdout=output, stderr=output, stdin=subprocess.DEVNULL)
    try:
        while not _answers(address):
            assert daemon.poll() is None, log.read_text()
            time.sleep(0.1)
        yield address
    finally:
        daemon.terminate()
        daemon.wait()
        shutil.rmtree(run, ignore_errors=True)
        shutil.rmtree(f"{folder}/data", ignore_errors=True)


def daemon_pid(address):
    return int(Path(address.removeprefix("unix://")).with_name("pid").read_text())


def inside_network_of(address):
    """The words that run a command in a private engine's network namespace."""
    return ["nsenter", f"--target={daemon_pid(address)}", "--net"]


def _answers(address):
    try:
        docker.APIClient(address).close()
    except docker.errors.DockerException:
        return False
    return True


@contextmanager
def private_podman(home):
    """The settings for a home of its own with its own Podman, whose storage goes afterwards."""
    try:
        yield {"ENVGEN_HOME": str(home), "ENVGEN_ENGINE": "private"}
    finally:
        stop_podman(home)
        shutil.rmtree(home, ignore_errors=True)


def stop_podman(home):
    """End the services that were started from one home's Podman, and undo their mounts."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "exe").readlink().is_relative_to(home):
                os.kill(int(process.name), signal.SIGKILL)
    subprocess.run(["umount", "--lazy", f"{home}/podman/storage/overlay"], capture_output=True)
