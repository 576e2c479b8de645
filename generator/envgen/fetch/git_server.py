"""A repository's server, as the host's git may reach it. Every clone and fetch is run here.

Unless a login is allowed, git gets none of the user's configuration but its proxy and certificate
authorities: a login may lie in a helper, a header, a cookie, a client certificate or an insteadOf.
"""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from envgen.consent import Grant
from envgen.errors import DownloadError
from envgen.fetch import addresses
from envgen.fetch.access import Access, BadUrl, replace_prefix
from envgen.fetch.addresses import Server, server_of
from envgen.secrets import redact, without_credentials
from envgen.util.git import run_git, run_unconfigured

_WEB = ("http", "https")
_LIST_REFS = "/info/refs?service=git-upload-pack"
_NEEDS_LOGIN = re.compile("could not read (Username|Password)|Authentication failed|error: 40[13]")
_REDIRECTS = re.compile(r"error: 30[12378]")
# How a network is reached, and whom it trusts.
_HARMLESS_SETTINGS = re.compile(r"http\.(proxy.*|ssl(?!cert|key).*|schannel.*|version|postbuffer)")
_NEEDS = {"login": "needs a login", "address": "is at a private, loopback or link-local address"}
_NO_REPOSITORY = {"GIT_DIR": os.devnull}


def user_settings(*arguments: str) -> list[tuple[str, str]]:
    """Ask `git config` for the user's own settings, and for no repository's."""
    listed = run_git(Path("/"), "config", "-z", *arguments, variables=_NO_REPOSITORY).stdout
    rows = (row.partition("\n") for row in listed.split("\0") if row)
    return [(name, value if has_value else "true") for name, has_value, value in rows]


@dataclass(frozen=True, kw_only=True)
class _Route:
    url: str  # for git's command line
    target: str  # where that leads, with any credentials
    logs_in: bool = False  # git gets the user's configuration
    named: bool = False  # by an insteadOf

    @property
    def server(self) -> Server:
        """An insteadOf may name a helper program of git's, as in `HELPER::ADDRESS`."""
        return server_of(self.target) or replace(_server_of(self.url), scheme="helper")


class GitServer:
    def __init__(self, access: Access, url: str, authorization: str = "") -> None:
        """`authorization` is a step's own header."""
        self._access, self._authorization = access, authorization
        self._url = Path(url).as_uri() if url.startswith("/") else url

    def asked(self) -> set[Grant]:
        """Give the grants that the URL needs by its text alone. No name is looked up."""
        route = self._route
        if addresses.is_file(route.target):
            return set() if route.named else self._for_directory(route.target)
        asked = set() if route.named else self._access.asked_by(route.target)
        server = route.server
        if server.scheme not in (*_WEB, "git") and not self._access.is_mirrored(route.target):
            asked.add(Grant("login", server.host))
        return asked

    def run(
        self,
        directory: Path,
        before: Sequence[str],
        after: Sequence[str],
        variables: Mapping[str, str] | None = None,
    ) -> subprocess.CompletedProcess[str]:
        """Run git with the repository's URL between two lists of arguments."""
        done = self._run(directory, before, after, variables or {})
        if done.returncode and _REDIRECTS.search(done.stderr) and self._follow_redirects():
            done = self._run(directory, before, after, variables or {})
        route = self._route
        has_login = route.logs_in or self._authorization or addresses.login_of(route.target)
        if done.returncode and needs_login(done.stderr) and not has_login:
            grant = Grant("login", route.server.host)
            raise self._access.refusal([grant], f"{route.target} needs a login", 401)
        return done

    def _run(
        self,
        directory: Path,
        before: Sequence[str],
        after: Sequence[str],
        variables: Mapping[str, str],
    ) -> subprocess.CompletedProcess[str]:
        route = self._route
        url, own = self._connection
        run = run_git if route.logs_in else run_unconfigured
        return run(directory, *before, "--", url, *after, variables={**own, **variables})

    @cached_property
    def _route(self) -> _Route:
        return self._find_route(self._access.rewritten(self._url))

    def _find_route(self, url: str) -> _Route:
        """Apply the user's insteadOf, and say whether their logins may be used."""
        public = without_credentials(url)
        rules = [
            (old, name.removeprefix("url.").removesuffix(".insteadof"))
            for name, old in user_settings("--get-regexp", r"^url\..*\.insteadof$")
        ]
        matching = [rule for rule in rules if public.startswith(rule[0])]
        if not matching:
            return self._direct_route(url, [new for _, new in rules])
        old, new = max(matching, key=lambda rule: len(rule[0]))
        target = replace_prefix(public, old, new, setting="git's insteadOf")
        if target.startswith("/") or addresses.is_file(target):
            target = Path(target).as_uri() if target.startswith("/") else target
            return _Route(url=public, target=target, logs_in=True, named=True)
        route = _Route(url=public, target=target, named=server_of(new) is not None)
        if self._access.may_log_in(target) or self._access.may_log_in(url):
            return replace(route, logs_in=True)
        if route.server.scheme in (*_WEB, "git"):
            return replace(
                route, url=without_credentials(target), target=without_credentials(target)
            )
        original = server_of(url)
        if original and original.scheme in _WEB and original.host == route.server.host:
            # The user has all of a host go over SSH, and a public repository does not need that.
            return _Route(url=public, target=url)
        return route

    def _direct_route(self, url: str, named: Sequence[str]) -> _Route:
        if addresses.is_file(url):
            url = addresses.path_of(url).absolute().as_uri()  # git would read `?` as a name's
            return _Route(url=url, target=url, logs_in=True)  # for safe.directory
        server = _server_of(url)
        if server.scheme not in (*_WEB, "git", "ssh"):
            raise BadUrl(f"{redact(url)} is not a URL of a git server")
        return _Route(
            url=without_credentials(url),
            target=url,
            logs_in=self._access.may_log_in(url),
            named=server in map(server_of, named),
        )

    @cached_property
    def _connection(self) -> tuple[str, dict[str, str]]:
        """Check the route, and give the URL and the environment variables that hold git to it."""
        route, access = self._route, self._access
        variables = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1"}
        if addresses.is_file(route.target):
            access.require(self.asked(), f"{route.target} is outside the checkout's own files")
            return route.url, variables | {"GIT_ALLOW_PROTOCOL": "file"}
        from envgen.fetch import web

        web.require_network(access.settings, self._url)
        server = route.server
        is_checked = not (route.named or access.may_reach(server))
        lacking = set()
        if server.scheme not in (*_WEB, "git") and not route.logs_in:
            lacking.add(Grant("login", server.host))
        if is_checked and addresses.resolves_privately(server.host):
            lacking.add(Grant("address", server.host))
        if lacking:
            needs = " and ".join(sorted(_NEEDS[grant.kind] for grant in lacking))
            raise access.refusal(lacking, f"{route.target} {needs}")
        if server.scheme in _WEB:
            return route.url, variables | self._for_http(server, is_checked=is_checked)
        if server.scheme == "git" and is_checked and not os.environ.get("GIT_PROXY_COMMAND"):
            host = {"GIT_OVERRIDE_VIRTUAL_HOST": urlsplit(route.target).netloc}
            return self._by_address(server), variables | host
        return route.url, variables

    def _for_http(self, server: Server, *, is_checked: bool) -> dict[str, str]:
        from requests.utils import get_environ_proxies, select_proxy

        from envgen.fetch import tunnel

        route = self._route
        variables: dict[str, str] = {}
        public = without_credentials(route.target)
        of_user = dict(user_settings("--get-urlmatch", "http", public))
        settings = {
            name: os.path.expanduser(value)  # noqa: PTH111
            for name, value in of_user.items()
            if _HARMLESS_SETTINGS.fullmatch(name) and not route.logs_in
        }
        proxy = of_user.get("http.proxy", select_proxy(public, get_environ_proxies(public)))
        root = "/".join(public.split("/")[:3]) + "/"
        # The user's settings for this URL would outrank those that name no URL.
        scope = f"http.{public if '=' not in public else root}"
        settings[f"{scope}.followRedirects"] = "false"  # git cannot be told which ones to follow
        if is_checked and not proxy:
            settings[f"{scope}.proxy"] = tunnel.proxy_url()
            variables |= {"no_proxy": "", "NO_PROXY": ""}
        if not route.logs_in:
            settings["http.emptyAuth"] = "false"  # Kerberos
        if self._authorization and server == server_of(self._url):
            settings[f"{scope}.extraHeader"] = f"Authorization: {self._authorization}"
        if (login := addresses.login_of(route.target)) and route.url == public:
            settings[f"url.{addresses.with_login(root, login.replace('=', '%3D'))}.insteadOf"] = (
                root
            )
        # In the environment, since any user can read a command line.
        words = [os.environ.get("GIT_CONFIG_PARAMETERS", "") if route.logs_in else ""]
        words += ["'" + f"{k}={v}".replace("'", "'\\''") + "'" for k, v in settings.items()]
        return variables | {"GIT_CONFIG_PARAMETERS": " ".join(words).strip()}

    def _by_address(self, server: Server) -> str:
        """Put the address that is checked in a git:// URL, which takes no proxy."""
        route = self._route
        try:
            address = addresses.public_addresses(server.host)[0]
        except addresses.PrivateAddress:
            raise self._access.address_refusal(route.target, server) from None
        except OSError as error:
            raise DownloadError(f"Could not find {server.host}: {error}") from None
        host = f"[{address}]" if ":" in address else address
        return f"git://{host}:{server.port}{urlsplit(route.target).path}"

    def _follow_redirects(self) -> bool:
        """Find where the repository has moved to, with each redirect checked."""
        import requests

        from envgen.fetch import web

        route, access = self._route, self._access
        if route.named:
            access = replace(access, also_named=(route.target,))
        headers = {"User-Agent": "git/2"}
        if self._authorization and server_of(route.target) == server_of(self._url):
            headers["Authorization"] = self._authorization
        try:
            url = route.target.rstrip("/") + _LIST_REFS
            with web.request(access, url, headers, redirected=access.rewritten) as response:
                moved = response.url
        except requests.RequestException:
            return False
        if not moved.endswith(_LIST_REFS):
            return False
        self._route = self._find_route(moved.removesuffix(_LIST_REFS))
        del self._connection
        return True

    def _for_directory(self, url: str) -> set[Grant]:
        """A repository in the checkout may lead git out of it, by a link or by a file's text."""
        path = addresses.path_of(url)
        if self._access.is_named_file(url) or _stands_alone(path):
            return self._access.asked_by(url)
        real = os.path.realpath(path)
        return {Grant("read", real, real)}


def needs_login(printed: str) -> bool:
    return _NEEDS_LOGIN.search(printed) is not None


def _server_of(url: str) -> Server:
    server = server_of(url)
    if server is None:
        raise BadUrl(f"{redact(url)} is not a URL of a git server")
    return server


def _stands_alone(repository: Path) -> bool:
    directory = repository / ".git" if os.path.lexists(repository / ".git") else repository
    if directory.is_symlink() or not (directory / "HEAD").is_file():
        return False
    if os.path.lexists(f"{repository}.git"):  # which git tries too
        return False
    pointers = ("alternates", "commondir")
    return not any(each.is_symlink() or each.name in pointers for each in directory.rglob("*"))
