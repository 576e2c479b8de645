"""What belongs to a machine and not to a project: folders, mirrors and the registry."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from envgen.errors import InputError

_MIRROR = "ENVGEN_MIRROR_"


@dataclass(frozen=True, kw_only=True)
class Settings:
    home: Path
    bases: str = "auto"
    registry: str | None = None
    mirrors: Mapping[str, str] = field(default_factory=dict)
    offline: bool = False

    @classmethod
    def from_environment(cls, *, offline: bool = False) -> "Settings":
        bases = os.environ.get("ENVGEN_BASES") or "auto"
        if bases not in ("auto", "registry", "bootstrap"):
            raise InputError(f"ENVGEN_BASES is {bases!r}. Use auto, registry or bootstrap.")
        return cls(
            home=Path(os.environ.get("ENVGEN_HOME") or _default_home()).expanduser().absolute(),
            bases=bases,
            registry=os.environ.get("ENVGEN_REGISTRY", "").rstrip("/") or None,
            mirrors={k: v for k, v in os.environ.items() if k.startswith(_MIRROR) and v},
            offline=offline,
        )

    def mirror(self, repository: str) -> str | None:
        """The address that the user set for a repository, without a trailing slash."""
        return self.mirrors.get(mirror_variable(repository), "").rstrip("/") or None


def mirror_variable(repository: str) -> str:
    return _MIRROR + re.sub(r"\W", "_", repository).upper()


def _default_home() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("envgen")
