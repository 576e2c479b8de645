"""Questions for an engine on a local socket, without the libraries that are slow to import."""

import json
import os
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from envgen import paths
from envgen.engine.owners import HOME_LABEL, OWNER_LABEL, is_running

LOCAL = "unix://"
_PATIENCE = 2  # seconds


def choice_of_engine() -> object:
    """Give all that decides which engine `connection.connect` finds, but for envgen's settings."""
    directory = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker")
    files = [directory / "config.json", *sorted(directory.glob("contexts/meta/*/meta.json"))]
    return (
        {name: value for name, value in os.environ.items() if name.startswith("DOCKER_")},
        [path.read_bytes().hex() for path in files if os.access(path, os.R_OK)],
        Path("/var/run/docker.sock").exists(),
    )


def is_as_left(address: str, images: Mapping[str, str], home: Path) -> bool:
    """Tell whether each tag still has its image id, and no dead run has left anything behind."""
    if not all(map(is_running, paths.running(home).glob("*.lock"))):
        return False
    try:
        labelled = {"label": [f"{HOME_LABEL}={paths.identity(home).read_text()}"]}
        for entry in _get(address, f"/containers/json?all=1&filters={quote(json.dumps(labelled))}"):
            if not is_running(paths.running(home) / f"{entry['Labels'][OWNER_LABEL]}.lock"):
                return False
        return all(_get(address, f"/images/{tag}/json")["Id"] == images[tag] for tag in images)
    except (OSError, ValueError, LookupError):
        return False  # the usual way will say what is wrong


def _get(address: str, path: str) -> Any:
    """Get JSON from the engine, by HTTP/1.0, which has no chunks and ends an answer by closing."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_PATIENCE)
        connection.connect(address.removeprefix(LOCAL))
        connection.sendall(f"GET {path} HTTP/1.0\r\nHost: engine\r\n\r\n".encode())
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    if head.split()[1] != b"200":
        raise LookupError(path)
    return json.loads(body)
