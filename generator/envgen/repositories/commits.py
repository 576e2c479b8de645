"""A git commit and its submodules as one tar in the store, with the same bytes on every machine."""

import functools
import os
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

from envgen import paths
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.store import Store, WrongContents
from envgen.repositories.addresses import destination
from envgen.secrets import redact, without_credentials
from envgen.settings import Settings
from envgen.util.files import digest
from envgen.util.git import run_git
from envgen.util.locks import file_lock

_EXACT = ("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.symlinks=true")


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
    if not destination(store.settings, url).startswith("file:"):
        web.require_network(store.settings, url)
    tree = store.temporary()
    tree.mkdir()
    clone = _Clone(store.settings, url, ref)
    clone.git(tree, "clone", "-q", "--no-checkout", "--origin=origin", "--", clone.url, ".")
    commit = clone.find_commit(tree)
    clone.git(tree, "checkout", "--quiet", "--detach", commit)
    clone.add_submodules(tree)
    described = run_git(tree, "describe", "--tags", "--long", "--match=*[0-9]*").stdout.strip()
    archive = store.temporary()
    with tarfile.open(archive, "w", format=tarfile.GNU_FORMAT) as tar:
        tar.add(tree, "source", filter=_without_traces)
    shutil.rmtree(tree, ignore_errors=True)
    return Packed(sha256=store.add(archive), commit=commit, described=described)


class _Clone:
    """Runs git with the original URL, which the settings in its environment then redirect."""

    def __init__(self, settings: Settings, url: str, ref: str) -> None:
        self.settings, self.url, self.ref = settings, without_credentials(url), ref
        rewrites = list(settings.rewrites)
        if self.url != url and not settings.rewrite_for(self.url):
            # Credentials stay off the command line, and serve submodules on the same host too.
            old, new = ("/".join(each.split("/")[:3]) + "/" for each in (self.url, url))
            rewrites.append((old, new))
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        self.variables = {"GIT_CONFIG_COUNT": str(first + len(rewrites))}
        for number, (old, new) in enumerate(rewrites, first):
            self.variables[f"GIT_CONFIG_KEY_{number}"] = f"url.{new}.insteadOf"
            self.variables[f"GIT_CONFIG_VALUE_{number}"] = old

    def git(self, tree: Path, *arguments: str) -> str:
        done = run_git(tree, *_EXACT, *arguments, variables=self.variables)
        if done.returncode:
            what = f"{self.ref or 'the default branch'} of {self.url}"
            raise DownloadError(redact(f"Could not get {what}:\n{done.stderr.strip()}"))
        return done.stdout.strip()

    def find_commit(self, tree: Path) -> str:
        names = [self.ref or "HEAD", f"refs/remotes/origin/{self.ref}"]
        for name in names:
            done = run_git(tree, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
            if not done.returncode:
                return done.stdout.strip()
        # A clone lacks a pull request's ref, and a commit that no branch leads to any more.
        self.git(tree, "fetch", "--quiet", "--", "origin", names[0])
        return self.git(tree, "rev-parse", "--verify", "FETCH_HEAD^{commit}")

    def add_submodules(self, tree: Path) -> None:
        """git refuses a submodule on this machine, unless ENVGEN_REWRITE has put it there."""
        if not (tree / ".gitmodules").is_file():
            return
        self.git(tree, "submodule", "--quiet", "init")
        places = _submodule_settings(tree, "path", "--file=.gitmodules")
        links = self.git(tree, "ls-files", "--stage", "-z").split("\0")
        present = {line.partition("\t")[2] for line in links if line.startswith("160000")}
        for name, url in _submodule_settings(tree, "url", "--local").items():
            if places.get(name) not in present:
                continue
            mirrored = self.settings.rewrite_for(url) and ".." not in url and "%" not in url
            allow = ("-c", "protocol.file.allow=always") if mirrored else ()
            self.git(tree, *allow, "submodule", "--quiet", "update", "--", places[name])
            if (tree / places[name] / ".git").exists():  # `update = none` leaves it empty
                self.add_submodules(tree / places[name])


def _submodule_settings(tree: Path, key: str, place: str) -> dict[str, str]:
    listed = run_git(tree, "config", place, "-z", "--get-regexp", rf"^submodule\..*\.{key}$").stdout
    rows = (row.partition("\n") for row in listed.split("\0") if row)
    return {name.removesuffix(key): value for name, _, value in rows}


def _without_traces(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if Path(entry.name).name == ".git":
        return None
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    entry.mtime, entry.uid, entry.gid, entry.uname, entry.gname = 1_000_000_000, 0, 0, "", ""
    return entry
