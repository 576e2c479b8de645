"""The source of a component that is built in the image: an archive, or a git commit."""

import os
import tarfile
from pathlib import Path

from envgen.concurrency import run_program
from envgen.errors import DownloadError
from envgen.fetch import web
from envgen.fetch.store import File, Store
from envgen.lock.request import source_key
from envgen.model import Source
from envgen.settings import redact

REPOSITORY = "source"


def lock(store: Store, source: Source) -> File:
    path = fetch(store, source, source.sha256)
    key = source_key(source)
    size = path.stat().st_size
    return File(
        name=REPOSITORY, version=key, repository=REPOSITORY, path=key, size=size, sha256=path.name
    )


def fetch(store: Store, source: Source, sha256: str | None) -> Path:
    if source.commit is None:
        return store.download(source.url, sha256)
    if sha256 is None or not store.has(sha256):
        sha256 = store.add(_pack_commit(store, source.url, source.commit), sha256, source.url)
    return store.path(sha256)


def _pack_commit(store: Store, url: str, commit: str) -> Path:
    """A tar of a commit and its submodules, with the same bytes on every machine."""
    web.require_network(store.settings, url)
    tree = store.temporary()
    tree.mkdir()
    exact = ("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.symlinks=true")
    for arguments in (
        ["clone", "--quiet", "--no-checkout", "--", url, "."],
        ["checkout", "--quiet", "--detach", commit],
        ["submodule", "--quiet", "update", "--init", "--recursive"],
    ):
        quiet = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
        done = run_program(["git", *exact, *arguments], cwd=tree, env=quiet)
        if done.returncode:
            raise DownloadError(redact(f"Could not get {commit} of {url}:\n{done.stderr}"))
    archive = store.temporary()
    with tarfile.open(archive, "w", format=tarfile.GNU_FORMAT) as tar:
        tar.add(tree, "source", filter=_without_traces)
    return archive


def _without_traces(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if Path(entry.name).name == ".git":
        return None
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    entry.mtime, entry.uid, entry.gid, entry.uname, entry.gname = 1_000_000_000, 0, 0, "", ""
    return entry
