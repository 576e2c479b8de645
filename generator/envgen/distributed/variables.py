"""The values of `project.pass_env`, which travel only over TLS or loopback."""

import ipaddress
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from envgen.consent import Consent, Grant
from envgen.errors import InputError
from envgen.model import Selection
from envgen.secrets import redact
from envgen.util.text import listing, plain

_ENCRYPTED = ("tls", "wss")


@dataclass(frozen=True, kw_only=True)
class Variables:
    values: Mapping[str, str] = field(default_factory=dict)
    public: Collection[str] = ()  # the names of those that the user allowed unmasked

    @classmethod
    def of(cls, selections: Sequence[Selection]) -> "Variables":
        values, public = {}, []
        for selection in selections:
            consent = Consent(selection.matrix.checkout)
            names = {name for each in selection.environments for name in each.project.pass_env}
            for name in sorted(names.intersection(os.environ)):
                values[name] = os.environ[name]
                if consent.allows(Grant("public", name)):
                    public.append(name)
        return cls(values=values, public=public)

    def require_safe_route(self, address: str, owner: str) -> None:
        """Refuse to send any value to the scheduler or worker `owner` in plain text."""
        if self.values and not is_protected(address):
            raise InputError(
                f"--cluster sends the values of project.pass_env ({listing(self.values)}) only "
                f"over TLS or to loopback, and {owner} is at {plain(redact(address))}.",
                "Start the scheduler and the workers with tls:// addresses and Dask's TLS "
                "settings. Or unset the variables here, and set them on each worker, with "
                "env:NAME in its ENVGEN_ALLOW.",
            )


def is_protected(address: str) -> bool:
    """Tell whether one of Dask's addresses is encrypted or on loopback. No name is looked up."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme in _ENCRYPTED:
            return True
        if parts.path or parts.query or parts.fragment or "@" in parts.netloc:
            return False  # Dask would take all of it for the host's name
        host = parts.hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
