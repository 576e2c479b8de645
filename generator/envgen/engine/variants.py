"""Telling apart the engines that need a treatment of their own, by what `docker info` says."""

import re
import sys
from collections.abc import Mapping
from typing import Any

Info = Mapping[str, Any]


def version_of(info: Info) -> tuple[int, ...]:
    """Give the major and minor version."""
    return tuple(map(int, re.findall(r"\d+", info["ServerVersion"])[:2]))


def is_snap(info: Info) -> bool:
    """Tell whether the engine is Docker's snap.

    A snap sees its own base as the operating system, and that holds if its data has moved.
    """
    in_its_directory = info.get("DockerRootDir", "").startswith("/var/snap/")
    return bool(in_its_directory or info.get("OperatingSystem", "").startswith("Ubuntu Core"))


def maps_caller_to_root(info: Info) -> bool:
    """Tell whether the caller's files belong to root in a container.

    Docker Desktop for Linux shares files that way, and does not call itself rootless:
    https://github.com/docker/desktop-linux/issues/81. Under WSL it keeps their owners.
    """
    if any("rootless" in option for option in info.get("SecurityOptions") or ()):
        return True
    is_desktop = info.get("OperatingSystem", "").startswith("Docker Desktop")
    under_wsl = "microsoft" in info.get("KernelVersion", "").lower()
    return is_desktop and sys.platform == "linux" and not under_wsl
