"""The engine's GPUs, and how a container asks for them."""

import os
from dataclasses import dataclass
from typing import Any

from docker.types import DeviceRequest

from envgen.engine.connection import Engine
from envgen.engine.containers import container
from envgen.errors import EngineError

ALL = "all"


@dataclass(frozen=True, kw_only=True)
class Gpu:
    id: str
    model: str
    driver: str


def obstacle(engine: Engine) -> EngineError | None:
    """Say why the engine would ignore a request for a GPU."""
    if engine.podman and engine.version < (5, 4):
        return EngineError(
            f"Podman {engine.info['ServerVersion']} ignores a request for a GPU through its API.",
            "Upgrade to Podman 5.4, or set ENVGEN_ENGINE=private.",
        )
    return None


def request(engine: Engine, device: str) -> dict[str, Any]:
    """Give the host configuration that attaches one device, or ALL."""
    if error := obstacle(engine):
        raise error
    if engine.podman:
        names = [f"nvidia.com/gpu={device}"]
        return {"device_requests": [DeviceRequest(driver="cdi", device_ids=names)]}
    which: dict[str, Any] = {"count": -1} if device == ALL else {"device_ids": [device]}
    abilities = [["gpu", "compute", "utility"]]
    runtime = {"runtime": "nvidia"} if engine.snap else {}  # as the snap's manual requires
    return {"device_requests": [DeviceRequest(capabilities=abilities, **which)], **runtime}


def discover(engine: Engine, image: str) -> list[Gpu]:
    """Ask from inside a container, since the engine may be on another machine."""
    query = ["nvidia-smi", "--query-gpu=index,uuid,name,driver_version", "--format=csv,noheader"]
    every_device = request(engine, ALL)
    try:
        with container(engine, image, **every_device) as probe:
            status, output = probe.run(query)
    except EngineError as error:
        status, output = 1, str(error)
    found = [] if status else visible(output, os.environ.get("CUDA_VISIBLE_DEVICES"))
    if not found:
        raise EngineError(
            "--gpus found no GPU.",
            "The engine's machine needs NVIDIA's driver and the NVIDIA Container Toolkit, and"
            " CUDA_VISIBLE_DEVICES must not hide them.",
            evidence=output.strip(),
        )
    return found


def visible(listing: str, wanted: str | None) -> list[Gpu]:
    """List the GPUs of nvidia-smi's listing that CUDA_VISIBLE_DEVICES leaves to this user."""
    rows = [line.split(", ") for line in listing.splitlines() if line.count(", ") == 3]
    names = [name.strip() for name in (wanted or "").split(",") if name.strip()]
    return [
        Gpu(id=uuid, model=model, driver=driver.strip())
        for index, uuid, model, driver in rows
        if wanted is None or any(name == index or uuid.startswith(name) for name in names)
    ]
