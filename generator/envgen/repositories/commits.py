"""A git commit and its submodules as one tar in the store, with the same bytes on every machine."""

import functools
import os
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

from envgen import paths
from envgen.consent import Grant
from envgen.errors import DownloadError
from envgen.fetch.access import Access
from envgen.fetch.addresses import login_of, server_of, with_login
from envgen.fetch.git_server import GitServer, user_settings
from envgen.fetch.store import Store, WrongContents
from envgen.secrets import redact, without_credentials
from envgen.util.files import digest
from envgen.util.git import run_git, run_unconfigured
from envgen.util.locks import file_lock

_EXACT = ("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.symlinks=true")
_DEEPEST = 20  # of nested submodules


@dataclass(frozen=True, kw_only=True)
class Packed:
    sha256: str
    commit: str
    described: str  # TAG-DISTANCE-gHASH, or nothing if no tag with a number comes before it


def pack(store: Store, url: str, ref: str) -> Packed:
    """Store what a branch, a tag or a commit holds now. An empty ref is the default branch."""
    with file_lock(paths.mutex(store.settings.home, f"clone-{digest(redact(url), ref)}")):
        return _pack_once(store, url, ref)


def fetch(store: Store, url: str, commit: str, sha256: str | None) -> Path:
    if sha256 is None or not store.has(sha256):
        packed = pack(store, url, commit).sha256
        if sha256 not in (None, packed):
            raise WrongContents(f"{redact(url)} has the SHA-256 {packed}, not {sha256}")
        sha256 = packed
    return store.path(sha256)


@functools.cache
def _pack_once(store: Store, url: str, ref: str) -> Packed:
    """Clone once for all environments, so that they agree on a ref that moves meanwhile."""
    tree = store.temporary()
    commit = _check_out(store.access(), url, ref, tree)
    described = run_unconfigured(tree, "describe", "--tags", "--long", "--match=*[0-9]*").stdout
    archive = store.temporary()
    with tarfile.open(archive, "w", format=tarfile.GNU_FORMAT) as tar:
        tar.add(tree, "source", filter=_without_traces)
    shutil.rmtree(tree, ignore_errors=True)
    return Packed(sha256=store.add(archive), commit=commit, described=described.strip())


def _check_out(access: Access, url: str, ref: str, tree: Path, depth: int = 0) -> str:
    """Fill a directory with a ref's files and submodules, and give its commit."""
    clone = _Clone(access, url, ref, tree)
    commit = clone.fetch()
    clone.check_out(commit)
    for place, (inner_url, inner_commit) in clone.submodules().items():
        if depth == _DEEPEST or Path(os.path.realpath(tree / place)) != tree.resolve() / place:
            raise clone.error(f"its submodule {place} is nested too deeply, or lies behind a link")
        if server_of(inner_url) == server_of(url) and not login_of(inner_url):
            inner_url = with_login(inner_url, login_of(url))
        _check_out(access, inner_url, inner_commit, tree / place, depth + 1)
    return commit


class _Clone:
    """One repository. git would fetch its submodules unchecked, so each gets its own _Clone."""

    def __init__(self, access: Access, url: str, ref: str, tree: Path) -> None:
        self._access, self._server = access, GitServer(access, url)
        self._url, self._ref, self._tree = without_credentials(url), ref, tree

    def error(self, cause: str) -> DownloadError:
        what = f"{self._ref or 'the default branch'} of {self._url}"
        return DownloadError(redact(f"Could not get {what}:"), evidence=redact(cause.strip()))

    def fetch(self) -> str:
        """Clone the repository, and give the ref's commit."""
        self._tree.mkdir(exist_ok=True)
        self._from_server(["clone", "-q", "--no-checkout", "--origin=origin", "--template="], ".")
        self._git("config", "remote.origin.url", self._url)  # where relative submodules start
        names = [self._ref or "HEAD", f"refs/remotes/origin/{self._ref}"]
        for name in names:
            wanted = ("--verify", "--end-of-options", f"{name}^{{commit}}")
            done = run_unconfigured(self._tree, "rev-parse", *wanted)
            if not done.returncode:
                return done.stdout.strip()
        # A clone lacks a pull request's ref, and a commit that no branch leads to any more.
        self._from_server(["fetch", "--quiet", "--no-recurse-submodules"], names[0])
        return self._git("rev-parse", "--verify", "FETCH_HEAD^{commit}").strip()

    def check_out(self, commit: str) -> None:
        self._git("read-tree", commit)
        in_lfs = self._git("ls-files", "--", ":(attr:filter=lfs)")
        if not (in_lfs and user_settings("--get-regexp", r"^filter\.lfs\.")):
            self._git("checkout", "--quiet", "--force", "--detach", commit)
            return
        # Git LFS goes wherever the repository and its server send it, with the user's logins.
        server = server_of(self._url)
        grants = [Grant("network"), *([Grant("login", server.host)] if server else [])]
        self._access.require(grants, f"{self._url} has files that Git LFS fetches by itself")
        place = f"remote.origin.url={self._access.rewritten(self._url)}"
        command = ("checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit)
        done = run_git(self._tree, *_EXACT, "-c", place, *command)
        if done.returncode:
            raise self.error(done.stderr)

    def submodules(self) -> dict[str, tuple[str, str]]:
        """Map each submodule's path to its URL and its commit."""
        if not (self._tree / ".gitmodules").is_file():
            return {}
        self._git("submodule", "--quiet", "init")
        commits = {}
        for line in self._git("ls-files", "--stage", "-z").split("\0"):
            if line.startswith("160000"):
                commits[line.partition("\t")[2]] = line.split()[1]
        places = self._submodule_settings("path", "--file=.gitmodules")
        updates = self._submodule_settings("update", "--local")
        return {
            places[name]: (url, commits[places[name]])
            for name, url in self._submodule_settings("url", "--local").items()
            if places.get(name) in commits and updates.get(name) != "none"
        }

    def _submodule_settings(self, key: str, place: str) -> dict[str, str]:
        wanted = ("--get-regexp", rf"^submodule\..*\.{key}$")
        listed = run_unconfigured(self._tree, "config", place, "-z", *wanted).stdout
        rows = (row.partition("\n") for row in listed.split("\0") if row)
        return {name.removesuffix(key): value for name, _, value in rows}

    def _from_server(self, command: list[str], last: str) -> None:
        done = self._server.run(self._tree, command, [last])
        if done.returncode:
            raise self.error(done.stderr)

    def _git(self, *arguments: str) -> str:
        done = run_unconfigured(self._tree, *_EXACT, *arguments)
        if done.returncode:
            raise self.error(done.stderr)
        return done.stdout


def _without_traces(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if Path(entry.name).name == ".git":
        return None
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    entry.mtime, entry.uid, entry.gid, entry.uname, entry.gname = 1_000_000_000, 0, 0, "", ""
    return entry
