"""Finding the engine, and saying what is wrong when it does not answer."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import docker
import requests
import urllib3

from envgen.engine.owners import Owner
from envgen.errors import EngineError
from envgen.model import Progress
from envgen.settings import Settings

_PLATFORMS = {"x86_64": "linux/amd64", "aarch64": "linux/arm64"}
_FAILURES = (
    docker.errors.DockerException,
    requests.RequestException,
    urllib3.exceptions.HTTPError,
    ConnectionError,
)


@dataclass(frozen=True, kw_only=True)
class Engine:
    settings: Settings
    api: docker.APIClient
    cli: tuple[str, ...]  # the client program, for image builds and terminals
    cli_env: Mapping[str, str]  # the whole environment to run it in
    owner: Owner
    podman: bool
    platform: str
    cpus: int
    memory: int
    rootless: bool  # root in a container is the caller outside
    remote: bool  # it cannot see this machine's files
    info: Mapping[str, Any]


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    """Turn whatever the `docker` package raises into an EngineError."""
    try:
        yield
    except _FAILURES as error:
        cause = getattr(error, "explanation", None) or f"it stopped answering ({error})"
        raise EngineError(f"The container engine could not {doing}: {cause}") from error


def connect(settings: Settings, progress: Progress) -> Engine:
    """The engine that DOCKER_HOST or the current context names."""
    api = docker.from_env(timeout=600, max_pool_size=32).api
    with engine_errors("describe itself"):
        info = api.info()
    return Engine(
        settings=settings,
        api=api,
        cli=(shutil.which("docker") or "docker",),
        cli_env=dict(os.environ),
        owner=Owner.of(settings.home),
        podman=False,
        platform=_PLATFORMS.get(info["Architecture"], f"linux/{info['Architecture']}"),
        cpus=info["NCPU"],
        memory=info["MemTotal"],
        rootless=any("rootless" in option for option in info.get("SecurityOptions") or ()),
        remote=False,
        info=info,
    )
