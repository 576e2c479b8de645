"""The engine's images."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import docker
from docker.utils import parse_repository_tag

from envgen.engine.connection import Engine, engine_errors
from envgen.engine.logins import login_for, wants_login
from envgen.engine.owners import LABEL
from envgen.errors import DownloadError, EngineError
from envgen.secrets import redact
from envgen.util.concurrency import run_detached
from envgen.util.files import atomic_write

IMAGE_LABEL = f"{LABEL}.image"


def inspect(engine: Engine, reference: str) -> Mapping[str, Any] | None:
    with engine_errors(f"look for the image {reference}"):
        try:
            return dict(engine.api.inspect_image(reference))
        except docker.errors.NotFound:
            return None


def describe(engine: Engine, reference: str) -> Mapping[str, Any]:
    found = inspect(engine, reference)
    if found is None:
        raise EngineError(
            f"The image {reference} is gone from the engine.", "Run the command again."
        )
    return found


def tags(engine: Engine) -> set[str]:
    """Name the images that envgen made, without the registry that Podman puts in front."""
    with engine_errors("list the images"):
        found = engine.api.images(filters={"label": IMAGE_LABEL})
    return {name.rpartition("/")[2] for image in found for name in image["RepoTags"] or ()}


def tag(engine: Engine, reference: str, name: str) -> None:
    repository, _, label = name.rpartition(":")
    with engine_errors(f"tag {reference}"):
        engine.api.tag(reference, repository, label)


def remove(engine: Engine, name: str) -> bool:
    """Drop a tag, and with the last one the image. False if it is in use or not there."""
    with engine_errors(f"remove the image {name}"):
        try:
            engine.api.remove_image(name)
        except docker.errors.APIError:
            return False
    return True


def import_tar(engine: Engine, root: Path, name: str) -> None:
    with engine_errors(f"import {root}"), root.open("rb") as data:
        # Podman 4.3 ignores a tag that is sent apart from the name.
        engine.api.import_image_from_data(data, name, changes=[f"LABEL {IMAGE_LABEL}=seed"])
    describe(engine, name)


def save(engine: Engine, name: str, path: Path) -> None:
    with engine_errors(f"save {name}"), atomic_write(path) as aside, aside.open("wb") as file:
        file.writelines(engine.api.get_image(name))


def load(engine: Engine, path: Path) -> str:
    """Load a saved image, and return its name."""
    with engine_errors(f"load {path}"), path.open("rb") as data:
        said = str(list(engine.api.load_image(data)))
    if found := re.search(r"Loaded image(?: ID|\(s\))?: ([\w.:/-]+)", said):
        return found[1]
    raise EngineError(f"The engine could not load {path}:", evidence=said)


def pull(engine: Engine, reference: str, platform: str) -> str:
    """Pull an image, and return its manifest's digest."""
    start = partial(engine.api.pull, reference, platform=platform, stream=True, decode=True)
    _transfer(engine, "pull", reference, start)
    described = describe(engine, reference)
    if f"linux/{described['Architecture']}" != platform:
        raise DownloadError(f"{reference} has no image for {platform}.")
    name = parse_repository_tag(reference)[0]
    if "@" in reference:
        return reference.partition("@")[2]
    digests = [entry.partition("@") for entry in described["RepoDigests"]]
    return str(max(digests, key=lambda entry: entry[0].endswith(name))[2])


def find_in_registry(engine: Engine, reference: str) -> None:
    """Ask a registry for an image. Only Docker can do that without pulling it."""
    if engine.podman:
        pull(engine, reference, engine.platform)
    else:
        ask: Callable[..., Mapping[str, Any]] = engine.api.inspect_distribution
        _transfer(engine, "find", reference, lambda **login: [ask(reference, **login)])


def push(engine: Engine, reference: str) -> None:
    start = partial(engine.api.push, reference, stream=True, decode=True)
    _transfer(engine, "push", reference, start)


def _error_of(event: Mapping[str, Any]) -> str | None:
    return event.get("errorDetail", {}).get("message") or event.get("error") or None


def _transfer(
    engine: Engine, verb: str, reference: str, start: Callable[..., Iterable[Mapping[str, Any]]]
) -> None:
    """Ask a registry through the engine. A refusal comes as an error, or as a line of progress."""
    doing, login = f"{verb} {reference}", login_for(engine, reference)
    # Podman reads the file of `podman login` only if it is sent no login at all.
    own_login = engine.podman and not (login.credentials or login.withheld or login.helper_error)

    def problem() -> str | None:
        with engine_errors(doing):
            try:
                events = start(auth_config=None if own_login else login.credentials)
                return next(filter(None, map(_error_of, events)), None)
            except docker.errors.APIError as error:
                return str(error.explanation)

    if cause := run_detached(problem):
        message = redact(f"Could not {doing}: {cause}")
        raise login.refusal(message) if wants_login(cause) else DownloadError(message)
