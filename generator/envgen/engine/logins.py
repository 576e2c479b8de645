"""The login for a registry, from Docker's settings and its credential helpers."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import docker
from docker import auth
from docker.utils.config import find_config_file

from envgen.engine.connection import Engine
from envgen.errors import DownloadError, EngineError
from envgen.fetch.access import Access, registry_of

_OF_THE_SNAP = "snap/docker/current/.docker/config.json"  # its client has a home of its own
_WANTS_LOGIN = "(?i)unauthori[sz]ed|authentication|authorization|credentials|access denied|denied:"


class LoginWithheld(DownloadError):
    """A registry wants a login, and the user has not let the checkout use theirs."""


@dataclass(frozen=True)
class Login:
    registry: str
    credentials: dict[str, Any]
    withheld: bool = False  # the checkout named the registry, and has no consent for its login
    helper_error: EngineError | None = None  # the credential helper is missing, or fails

    def refusal(self, cause: str) -> DownloadError:
        """Make the error for a registry that refused a request for want of a login."""
        if self.withheld:
            return LoginWithheld(
                f"{cause}\nYour logins are not used for a registry that a checkout names"
            )
        if self.helper_error:
            return DownloadError(f"{cause}\n{self.helper_error.cause}", self.helper_error.fix)
        return DownloadError(cause, f"If it needs a login, run `docker login {self.registry}`.")


def login_for(engine: Engine, reference: str) -> Login:
    """Find the login for an image. A broken helper is skipped, since most images need none."""
    registry = auth.resolve_index_name(auth.split_repo_name(reference)[0])
    if not _may_log_in(engine, reference):
        return Login(registry, {}, withheld=True)
    login = _read(find_config_file(), registry)
    of_the_snap = Path.home() / _OF_THE_SNAP
    if engine.snap and not login.credentials and of_the_snap.exists():
        return _read(str(of_the_snap), registry)
    return login


def wants_login(answer: str) -> bool:
    """Tell whether a registry's answer asks for a login."""
    return re.search(_WANTS_LOGIN, answer) is not None


def _may_log_in(engine: Engine, reference: str) -> bool:
    """Tell whether a login may be used. With it, a checkout could read any private image."""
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
    helper_error = EngineError(
        f"The credential helper {helper} {state}, so its logins are not used.",
        f"Repair it, or delete `{key}` from {path} and log in again.",
    )
    return Login(registry, dict(without_helper or {}), helper_error=helper_error)
