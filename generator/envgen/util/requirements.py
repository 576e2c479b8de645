"""pip requirements that name a URL, such as `name[extra] @ git+URL@REF ; marker`. Pure."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote, urlsplit, urlunsplit

from envgen.model import Packages

GIT = "git+"
VARIABLE_USE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
LOGIN_WITH_VARIABLES = re.compile(r"(?<=://)(?=[^/\s]*\$\{)[^/\s]*@")
_WITH_URL = re.compile(
    r"\s*(?P<name>[A-Za-z0-9][\w.-]*)\s*+(?P<extras>\[[^\]]*\])?\s*@\s*(?P<url>\S+?)"
    r"(?:(?:\s+;|;\s)\s*(?P<marker>\S(?:.*\S)?))?\s*",
    re.ASCII,
)
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tar\.(gz|bz2|xz))$")


@dataclass(frozen=True, kw_only=True)
class UrlRequirement:
    name: str  # normalized
    extras: str  # with their brackets
    url: str
    marker: str

    @classmethod
    def parse(cls, text: str) -> "UrlRequirement | None":
        """Give None for a requirement that names no URL."""
        found = _WITH_URL.fullmatch(text) if "@" in text else None
        if not found:
            return None
        return cls(
            name=normalized(found["name"]),
            extras=(found["extras"] or "").replace(" ", ""),
            url=found["url"],
            marker=found["marker"] or "",
        )

    def __str__(self) -> str:
        return f"{self.name}{self.extras} @ {self.url}" + (self.marker and f" ; {self.marker}")

    @property
    def without_url(self) -> str:
        return f"{self.name}{self.extras}" + (self.marker and f"; {self.marker}")

    @property
    def is_directory(self) -> bool:
        """Whether it names a directory on this machine, which has no hash to lock."""
        is_local = self.url.startswith("file:") or not re.match(r"[\w+]+://", self.url)
        is_archive = self.url.startswith("file:") and _ARCHIVE.search(self.url.partition("#")[0])
        return is_local and not is_archive


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def fragment_of(url: str) -> dict[str, str]:
    """Read what follows `#`, such as `subdirectory=` or `sha256=`."""
    pairs = (pair.partition("=") for pair in url.partition("#")[2].split("&") if pair)
    return {key: unquote(value) for key, _, value in pairs}


def repository_and_ref(url: str) -> tuple[str, str]:
    """Split a `git+` URL. The ref is empty for the default branch."""
    parts = urlsplit(url.removeprefix(GIT))
    path, ref = parts.path.rsplit("@", 1) if "@" in parts.path else (parts.path, "")
    return urlunsplit(parts._replace(path=path, fragment="")), unquote(ref)


def with_urls_apart(packages: Packages) -> Packages:
    """Move each URL from `pip` to `pip_urls`, which has it locked. Its name stays in `pip`."""
    pip, urls = [], list(packages.pip_urls)
    for text in packages.pip:
        requirement = UrlRequirement.parse(text)
        pip.append(requirement.without_url if requirement else text)
        if requirement:
            urls.append(str(replace(requirement, extras="")))
    return replace(packages, pip=tuple(dict.fromkeys(pip)), pip_urls=tuple(dict.fromkeys(urls)))
