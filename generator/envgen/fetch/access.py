"""What a download may use of the host: its private addresses, its logins and its files.

A URL counts as the checkout's choice unless the user's settings name it.
"""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from envgen import project_files
from envgen.consent import VARIABLE, Consent, ConsentNeeded, Grant
from envgen.errors import DownloadError
from envgen.fetch import addresses
from envgen.fetch.addresses import Server, server_of
from envgen.secrets import redact, without_credentials
from envgen.settings import Settings
from envgen.util.checkouts import is_in_git_directory

# envgen's default apt repositories lie here. A network may point these names at a cache of its
# own, and a checkout cannot point them anywhere.
_DEFAULT_DOMAINS = (".debian.org", ".ubuntu.com", ".download.nvidia.com")
DOCKER_HUB = "docker.io"


class Refused(ConsentNeeded):
    """A download turned out to need something that the user has not allowed."""

    def __init__(self, checkout: Path, grants: Collection[Grant], cause: str, status: int) -> None:
        super().__init__(checkout, grants)
        self.cause, self.status = redact(cause), status  # a step gets `status` as the answer
        self.args = (f"{self.cause}.\n{self}",)
        self.fix = (
            "If you trust the checkout, run `envgen allow` there, which grants "
            f"{' '.join(map(str, self.grants))}. In CI, add that to {VARIABLE}."
        )


class BadUrl(DownloadError):
    """A URL cannot be followed, whatever the user allows."""


@dataclass(frozen=True)
class Access:
    settings: Settings
    trusted: bool = False  # the user's settings or envgen chose the URL, and so where it leads
    notes_refusals: bool = True  # for `envgen allow`
    also_named: tuple[str, ...] = ()  # URLs that other settings of the user's name

    @property
    def consent(self) -> Consent:
        """With no checkout, that is what ENVGEN_ALLOW grants."""
        return Consent(self.settings.checkout or Path(os.devnull))

    def allows(self, grant: Grant) -> bool:
        return self.trusted or self.consent.allows(grant)

    def refusal(self, grants: Collection[Grant], cause: str, status: int = 403) -> Refused:
        if self.notes_refusals:
            self.note(grants)
        return Refused(self.consent.checkout, grants, cause, status)

    def note(self, grants: Collection[Grant]) -> None:
        if grants and self.settings.checkout:
            self.consent.note_asked(grants)

    def require(self, grants: Collection[Grant], cause: str) -> None:
        if missing := [grant for grant in grants if not self.allows(grant)]:
            raise self.refusal(missing, cause)

    def rewritten(self, url: str) -> str:
        """Apply ENVGEN_REWRITE. A mirror is not given the credentials of the original host."""
        public = without_credentials(url)
        rewrite = self.settings.rewrite_for(public)
        return replace_prefix(public, *rewrite, setting="ENVGEN_REWRITE") if rewrite else url

    def is_mirrored(self, url: str) -> bool:
        """Tell whether a URL lies below one of the user's ENVGEN_MIRROR_ settings."""
        return any(addresses.lies_below(url, root) for root in self.settings.mirrors.values())

    def may_reach(self, server: Server) -> bool:
        """Tell whether a server may have any address, a private one too."""
        return (
            self._is_named(server)
            or server.host.endswith(_DEFAULT_DOMAINS)
            or self.allows(Grant("address", server.host))
        )

    def may_log_in(self, url: str) -> bool:
        """A grant for a host also holds for the place that ENVGEN_REWRITE sends that host to."""
        names = [url]
        names += [old for old, new in self.settings.rewrites if addresses.lies_below(url, new)]
        servers = filter(None, map(server_of, names))
        return self.is_mirrored(url) or any(self.allows(Grant("login", s.host)) for s in servers)

    def without_borrowed_login(self, url: str) -> str:
        """A checkout's path below a mirror may climb out of it, and take its password along."""
        login = addresses.login_of(url)
        is_borrowed = login and any(
            (addresses.login_of(mirror), server_of(mirror)) == (login, server_of(url))
            for mirror in self.settings.mirrors.values()
        )
        return without_credentials(url) if is_borrowed and not self.may_log_in(url) else url

    def address_refusal(self, url: str, server: Server) -> Refused:
        cause = f"{url} is at a private, loopback or link-local address"
        return self.refusal([Grant("address", server.host)], cause)

    def asked_by(self, url: str) -> set[Grant]:
        """Give the grants that a URL needs by its text alone. No name is looked up."""
        if addresses.is_file(url):
            return self._for_file(url)
        server = server_of(url)
        if server and addresses.looks_private(server.host) and not self._is_named(server):
            return {Grant("address", server.host)}
        return set()

    def file_of(self, url: str) -> Path:
        """Give the path of a `file:` URL, if it may be read."""
        self.require(self._for_file(url), f"{url} is outside the checkout's own files")
        return addresses.path_of(url)

    def is_own_registry(self, registry: str) -> bool:
        own = (self.settings.registry, self.settings.mirror("images"))
        return registry in (registry_of(f"{each}/") for each in own if each)

    def asked_by_image(self, reference: str) -> set[Grant]:
        registry = registry_of(reference)
        return set() if self.is_own_registry(registry) else self.asked_by(f"https://{registry}")

    def is_named_file(self, url: str) -> bool:
        """Tell whether a `file:` URL lies in a directory that the user's settings name."""
        is_named = any(addresses.lies_below(url, root) for root in self._named_urls())
        return is_named and not project_files.leads_out(addresses.path_of(url))

    def _named_urls(self) -> list[str]:
        rewritten = [new for _, new in self.settings.rewrites]
        return [*self.settings.mirrors.values(), *rewritten, *self.also_named]

    def _is_named(self, server: Server) -> bool:
        return any(server_of(url) == server for url in self._named_urls())

    def _for_file(self, url: str) -> set[Grant]:
        if "\0" in str(addresses.path_of(url)):
            raise BadUrl(f"{redact(url)} is not the URL of a file")
        if self.is_named_file(url):
            return set()
        path, checkout = Path(os.path.realpath(addresses.path_of(url))), self.settings.checkout
        is_inside = checkout and path.is_relative_to(checkout)
        if checkout and is_inside and not is_in_git_directory(path.relative_to(checkout)):
            return set()
        return {Grant("read", str(path), str(path))}


def replace_prefix(url: str, old: str, new: str, *, setting: str) -> str:
    """Replace the start of a URL. What follows it must not lead elsewhere."""
    rest, named = url.removeprefix(old), server_of(new)
    if addresses.climbs(rest) or (named and server_of(new + rest) != named):
        raise BadUrl(redact(f"{url} would leave {new}, which {setting} names"))
    return new + rest


def is_default_repository(url: str) -> bool:
    server = server_of(url)
    return server is not None and server.host.endswith(_DEFAULT_DOMAINS)


def registry_of(reference: str) -> str:
    """Give the host and any port of an image's registry."""
    first, slash, _ = reference.partition("/")
    is_host = slash and (first == "localhost" or "." in first or ":" in first)
    return first.lower() if is_host else DOCKER_HUB
