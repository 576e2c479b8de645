"""Sharing images through the repository that ENVGEN_REGISTRY names."""

import re

from envgen.engine import images
from envgen.engine.connection import Engine
from envgen.errors import DownloadError, InputError
from envgen.progress import Progress


def push(engine: Engine, image: str) -> str:
    """Return the image's name in the registry."""
    name = _published(engine, image)
    images.tag(engine, image, name)
    try:
        images.push(engine, name)
    finally:
        images.remove(engine, name)
    return name


def pull(engine: Engine, image: str, platform: str, progress: Progress) -> bool:
    """Whether a registry is set and had the image."""
    if engine.settings.offline or not engine.settings.registry:
        return False
    name = _published(engine, image)
    try:
        images.pull(engine, name, platform)
    except DownloadError as error:
        if not re.search("(?i)not found|(manifest|name) unknown", str(error)):
            progress.message(f"{error}\nBuilding it instead.")
        return False
    images.tag(engine, name, image)
    images.remove(engine, name)
    return True


def _published(engine: Engine, image: str) -> str:
    registry = engine.settings.registry or ""
    if not re.fullmatch(r"[\w.-]+(:\d+)?(/[a-z0-9._-]+)+", registry):
        raise InputError(
            "The registry must be a repository with no scheme, password or tag, such as "
            "ghcr.io/you/toolchains.",
            "Log in with `docker login`.",
        )
    return f"{registry}:{image.partition(':')[2]}"
