"""Podman: its Docker-compatible service, and a private installation for a machine with no engine.

The private one keeps its programs, settings and storage under ENVGEN_HOME, and changes nothing of
the system's. For that reason it makes no bridge: a container with a network uses the host's.
"""

import json
import os
import re
import resource
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from envgen import paths
from envgen.engine import namespaces
from envgen.errors import EngineError
from envgen.fetch.store import Store
from envgen.progress import Progress
from envgen.settings import Settings
from envgen.util import log
from envgen.util.concurrency import run_program, sleep
from envgen.util.files import digest, write_text
from envgen.util.locks import file_lock

PODMAN = "podman"
PODMAN_SPEC = "podman >=5.6,<6"
_IDLE = 20  # seconds after which a service that nobody uses exits


@dataclass(frozen=True)
class Podman:
    command: Sequence[str]
    env: Mapping[str, str]

    def serve(self, home: Path) -> str:
        """Start the API service, and give its address. Processes share one, and keep it awake."""
        name = digest(list(self.command))[:8]
        path = _runtime_directory(home) / f"{name}.sock"
        with file_lock(paths.mutex(home, f"podman-{name}")):
            if not _ping(path):
                self._start(path)
        threading.Thread(target=_keep_awake, args=[path], daemon=True).start()
        return f"unix://{path}"

    def _start(self, path: Path) -> None:
        log_file = path.with_suffix(".log")
        command = [*self.command, "system", "service", f"--time={_IDLE}", f"unix://{path}"]
        log.command(command)
        with log_file.open("w") as output:
            service = subprocess.Popen(
                command,
                env=self.env,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + 60
        while not _ping(path):
            if service.poll() is not None or time.monotonic() > deadline:
                service.kill()
                output_text = log_file.read_text(errors="replace")
                raise EngineError("Podman does not start:", evidence=output_text)
            sleep(0.05)


def is_set_up(home: Path) -> bool:
    return (paths.podman(home) / "containers.conf").exists()


def install(settings: Settings, scratch: Path, progress: Progress) -> str:
    from envgen.fetch import tools

    prefix = tools.install(Store(settings, scratch), PODMAN, [PODMAN_SPEC], progress)
    return str(prefix / "bin" / "podman")


def private(settings: Settings, scratch: Path, progress: Progress) -> Podman:
    namespaces.require_id_ranges()
    program = Path(install(settings, scratch, progress))
    directory, runtime = paths.podman(settings.home), _runtime_directory(settings.home)
    helpers = [str(program.parents[1] / name) for name in ("bin", "lib/podman", "libexec/podman")]
    limits = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
    hard = {name: resource.getrlimit(limit)[1] for name, limit in limits.items()}
    policy = directory / ".config" / "containers" / "policy.json"
    write_text(policy, json.dumps({"default": [{"type": "insecureAcceptAnything"}]}))
    _write_toml(
        directory / "storage.conf",
        storage={
            "driver": "overlay",
            "graphroot": f"{directory}/storage",
            "runroot": f"{runtime}/run",
        },
    )
    write_text(policy.with_name("registries.conf"), _registries(settings))
    _write_toml(
        directory / "containers.conf",
        containers={
            "netns": "host",
            "default_ulimits": [f"{name}={limit}:{limit}" for name, limit in hard.items()],
        },
        engine={
            "cgroup_manager": "cgroupfs",
            "events_logger": "file",
            "lock_type": "file",
            "helper_binaries_dir": helpers,
            "tmp_dir": f"{runtime}/libpod",
        },
        network={"network_config_dir": f"{directory}/networks"},
    )
    variables = {
        "PATH": f"{program.parent}:{os.environ.get('PATH', '')}",
        "HOME": str(directory),  # where it looks for its policy and its registries
        "CONTAINERS_CONF": f"{directory}/containers.conf",
        "CONTAINERS_STORAGE_CONF": f"{directory}/storage.conf",
        "PODMAN_IGNORE_CGROUPSV1_WARNING": "1",
        "XDG_RUNTIME_DIR": str(runtime),
    }
    own = Podman([str(program)], os.environ | variables)
    if refusal := _refusal(own):
        (directory / "containers.conf").unlink(missing_ok=True)  # or it would count as set up
        raise refusal
    return own


def _refusal(own: Podman) -> EngineError | None:
    """Try a user namespace where they are restricted, since a profile may exempt this program."""
    restriction = namespaces.restriction(own.command[0], namespaces.USE_SYSTEM_PODMAN)
    trial = [*own.command, "unshare", "unshare", "--mount", "true"]
    if restriction and run_program(trial, env=own.env, cwd="/").returncode:
        return restriction
    return None


def _registries(settings: Settings) -> str:
    """Give registries.conf. As in Docker, short names are completed and loopback may use HTTP."""
    hosts = {
        (name or "").partition("/")[0] for name in (settings.registry, settings.mirror("images"))
    }
    return 'unqualified-search-registries = ["docker.io"]\n' + "".join(
        f'[[registry]]\nlocation = "{host}"\ninsecure = true\n'
        for host in sorted(hosts)
        if re.fullmatch(r"(localhost|127\.0\.0\.1)(:\d+)?", host)
    )


def _write_toml(path: Path, **tables: Mapping[str, object]) -> None:
    lines = []
    for name, table in tables.items():
        lines += [f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    write_text(path, "\n".join(lines) + "\n")


def _runtime_directory(home: Path) -> Path:
    """Make the directory for sockets.

    It is outside ENVGEN_HOME, since their paths must be short.
    """
    directory = Path(tempfile.gettempdir()) / f"envgen-{digest(os.getuid(), str(home))[:10]}"
    directory.mkdir(mode=0o700, exist_ok=True)
    if directory.lstat().st_uid != os.getuid():
        raise EngineError(f"{directory} belongs to another user.", "Remove it, or set TMPDIR.")
    return directory


def _ping(path: Path) -> bool:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(30)
            connection.connect(str(path))
            connection.sendall(b"GET /_ping HTTP/1.0\r\n\r\n")
            return b" 200 " in connection.recv(64)
    except OSError:
        return False


def _keep_awake(path: Path) -> None:
    while _ping(path):
        time.sleep(_IDLE / 4)
