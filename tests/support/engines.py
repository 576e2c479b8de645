"""Engines of a test's own, with no images."""

import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import docker

from support.tools import debian_tool


@contextmanager
def private_docker(folder):
    """Start a dockerd that keeps its data in `folder`, and yield its DOCKER_HOST.

    It has its own network namespace, with no route out. In the host's it would take over the main
    engine's bridge.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    run = Path(tempfile.mkdtemp(prefix="dockerd-"))  # a socket's path must be short
    (run / "daemon.json").write_text("{}")
    address = f"unix://{run}/docker.sock"
    command = [
        *("unshare", "--net", "--mount", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"),
        *(debian_tool("docker.io", "dockerd"), f"--config-file={run}/daemon.json"),
        *(f"--data-root={folder}/data", f"--exec-root={run}/exec", f"--pidfile={run}/pid"),
        *(f"--host={address}", "--iptables=false"),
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
