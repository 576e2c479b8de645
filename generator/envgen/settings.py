"""What belongs to a machine and not to a project: directories, mirrors and the registry."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from envgen.errors import InputError
from envgen.secrets import redact
from envgen.util.units import parse_size

_MIRROR = "ENVGEN_MIRROR_"


@dataclass(frozen=True, kw_only=True)
class Settings:
    home: Path
    bases: str = "auto"
    engine: str = "auto"
    registry: str | None = None
    mirrors: Mapping[str, str] = field(default_factory=dict)
    rewrites: tuple[tuple[str, str], ...] = ()  # prefixes of URLs, each with its replacement
    timeout: float = 30  # seconds that a server may stay silent
    offline: bool = False
    compile_cache: Path | None = None  # a directory that other machines may share
    compile_cache_size: int = 5 * 2**30  # bytes, for each project
    checkout: Path | None = None  # whose consent applies to downloads

    @classmethod
    def from_environment(cls, *, offline: bool = False, checkout: Path | None = None) -> "Settings":
        timeout = os.environ.get("ENVGEN_TIMEOUT") or "30"
        if not re.fullmatch(r"[1-9]\d*", timeout):
            raise InputError(f"ENVGEN_TIMEOUT is {timeout!r}.", "Give whole seconds, such as 30.")
        return cls(
            home=home_directory(),
            bases=_choice("ENVGEN_BASES", "registry", "bootstrap"),
            engine=_choice("ENVGEN_ENGINE", "docker", "podman", "private"),
            registry=os.environ.get("ENVGEN_REGISTRY", "").rstrip("/") or None,
            mirrors={k: v for k, v in os.environ.items() if k.startswith(_MIRROR) and v},
            rewrites=_rewrites(),
            timeout=int(timeout),
            offline=offline,
            checkout=checkout,
            compile_cache=_compile_cache(),
            compile_cache_size=_compile_cache_size(),
        )

    def mirror(self, repository: str) -> str | None:
        """The address that the user set for a repository, without a trailing slash."""
        return self.mirrors.get(mirror_variable(repository), "").rstrip("/") or None

    def rewrite_for(self, url: str) -> tuple[str, str] | None:
        """Find the longest prefix of ENVGEN_REWRITE that a URL has, with its replacement."""
        matching = [pair for pair in self.rewrites if url.startswith(pair[0])]
        return max(matching, key=lambda pair: len(pair[0]), default=None)

    def rewritten(self, url: str) -> str:
        old, new = self.rewrite_for(url) or ("", "")
        return new + url.removeprefix(old)


def home_directory() -> Path:
    return Path(os.environ.get("ENVGEN_HOME") or _default_home()).expanduser().absolute()


def mirror_variable(repository: str) -> str:
    return _MIRROR + re.sub(r"\W", "_", repository).upper()


def _choice(variable: str, *choices: str) -> str:
    value = os.environ.get(variable) or "auto"
    if value not in ("auto", *choices):
        raise InputError(f"{variable} is {value!r}.", f"Use one of auto, {', '.join(choices)}.")
    return value


def _rewrites() -> tuple[tuple[str, str], ...]:
    pairs = []
    for word in os.environ.get("ENVGEN_REWRITE", "").split():
        found = re.fullmatch(r"(.+?)=((?:https?|file|ssh|git)://.*|[\w.-]+@[\w.-]+:.*)", word)
        if not found:
            raise InputError(
                f"ENVGEN_REWRITE holds {redact(word)!r}.",
                "Give FROM=TO pairs of URL prefixes with spaces between, such as "
                "https://example.org/=file:///srv/mirror/",
            )
        pairs.append((found[1], found[2]))
    return tuple(pairs)


def _compile_cache() -> Path | None:
    value = os.environ.get("ENVGEN_COMPILE_CACHE")
    if not value:
        return None
    if "://" in value:
        raise InputError(
            f"ENVGEN_COMPILE_CACHE is {redact(value)!r}.", "Give a directory, not a URL."
        )
    try:
        return Path(value).expanduser().absolute()
    except RuntimeError:
        raise InputError(f"ENVGEN_COMPILE_CACHE is {value!r}, but that user has no home.") from None


def _compile_cache_size() -> int:
    try:
        return parse_size(os.environ.get("ENVGEN_COMPILE_CACHE_SIZE") or "5g")
    except InputError as error:
        raise InputError(f"ENVGEN_COMPILE_CACHE_SIZE: {error}.") from None


def _default_home() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("envgen")
