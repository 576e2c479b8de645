"""The login for a registry, from Docker's settings and its credential helpers."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import docker
from docker import auth
from docker.utils.config import find_config_file

from envgen.engine.connection import Engine
from envgen.fetch.access import Access, registry_of

_OF_THE_SNAP = "snap/docker/current/.docker/config.json"  # its client has a home of its own
WITHHELD = "Your logins are not used for a registry that a checkout names"


@dataclass(frozen=True)
class Login:
    registry: str
    credentials: dict[str, Any]
    broken_helper: str = ""  # why no login is used, in one sentence, and then the fix


def login_for(engine: Engine, reference: str) -> Login:
    """A helper that is missing or fails is passed over, since most images need no login."""
    registry = auth.resolve_index_name(auth.split_repo_name(reference)[0])
    if not _may_log_in(engine, reference):
        return Login(registry, {}, WITHHELD)
    login = _read(find_config_file(), registry)
    of_the_snap = Path.home() / _OF_THE_SNAP
    if engine.snap and not login.credentials and of_the_snap.exists():
        return _read(str(of_the_snap), registry)
    return login


def _may_log_in(engine: Engine, reference: str) -> bool:
    """A checkout names its base, and could so read any image that the user's login opens."""
    access, registry = Access(engine.settings), registry_of(reference)
    is_official = "/" not in reference.removeprefix("docker.io/").removeprefix("library/")
    return (
        is_official or access.is_own_registry(registry) or access.may_log_in(f"https://{registry}")
    )


def _read(path: Any, registry: str) -> Login:
    config: Any = auth.load_config(path)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "docker-credential-")
            return Login(registry, dict(config.resolve_authconfig(registry) or {}))
    except (docker.errors.DockerException, ValueError, LookupError, TypeError) as error:
        helper = f"docker-credential-{config.get_credential_store(registry)}"
        state = "is not on PATH" if "not installed" in str(error) else "fails"
        key = "credHelpers" if config.cred_helpers.get(registry) else "credsStore"
    without_helper = auth.resolve_authconfig({"auths": config.auths}, registry)
    return Login(
        registry,
        dict(without_helper or {}),
        f"The credential helper {helper} {state}, so its logins are not used. "
        f"Repair it, or delete `{key}` from {path} and log in again.",
    )
