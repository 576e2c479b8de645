"""The repositories that projects download, kept bare under ENVGEN_HOME.

A pack is not the same bytes twice, so what the lock holds, and git verifies, is each object's hash.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from envgen import limits, paths
from envgen.downloads.upstream import FetchError
from envgen.fetch.access import Access
from envgen.fetch.addresses import is_file, server_of
from envgen.fetch.git_server import GitServer, needs_login
from envgen.lockfile.downloads import GIT, Download
from envgen.util.files import digest, write_text
from envgen.util.git import run_git
from envgen.util.locks import file_lock

MAX_REFS = 50_000
_ABSENT = re.compile(r"repository '.*' not found|does not appear to be a git repository")
_KEPT = "refs/envgen/"  # then an object's hash: it is here with all that it needs


def directory_of(home: Path, download: Download) -> Path:
    """A shallow fetch would cut the history of a full repository, so each has a directory."""
    return paths.git_store(home) / digest(download.url, download.shallow)


def objects_of(download: Download) -> set[str]:
    return {*download.refs.values(), *download.commits}


class GitRemote:
    """A repository that a step asks for."""

    def __init__(self, access: Access, url: str, authorization: str = "") -> None:
        """`authorization` is the step's own header."""
        url = url.removeprefix(GIT)
        self._server = GitServer(access, url, authorization)
        self._is_server = server_of(url) is not None and not is_file(url)
        patience = max(access.settings.timeout, 120)
        self._options = ["-c", "http.lowSpeedLimit=1", "-c", f"http.lowSpeedTime={patience:.0f}"]

    def list_refs(self) -> tuple[str, dict[str, str]]:
        """Give the default branch, and the object of HEAD and of each branch and tag."""
        output = self.run(None, ["ls-remote", "--symref"], [])
        head = re.search(r"(?m)^ref: (\S+)\tHEAD$", output)
        rows = re.findall(r"(?m)^([0-9a-f]{40})\t(HEAD|refs/\S+)$", output)
        refs = {name: object_id for object_id, name in rows}
        if len(refs) > MAX_REFS:  # such as a ref for each pull request
            refs = {k: v for k, v in refs.items() if re.match("HEAD|refs/(heads|tags)/", k)}
        if len(refs) > MAX_REFS:
            raise FetchError(f"it has more than the limit of {MAX_REFS:,} branches and tags", 413)
        return head[1] if head else "", refs

    def run(self, repository: Path | None, before: list[str], after: list[str]) -> str:
        """Run git with the URL between two lists of arguments."""
        if not self._is_server:
            raise FetchError("it is not a URL of a server", 403)
        variables = {"GIT_DIR": "." if repository else os.devnull}
        done = self._server.run(repository or Path("/"), self._options + before, after, variables)
        if done.returncode:
            lines = re.findall(r"(?m)^(?:fatal|error|ssh): (.*)", done.stderr) or [done.stderr]
            status = 404 if _ABSENT.search(done.stderr) else 502
            raise FetchError(lines[0].strip(), 401 if needs_login(done.stderr) else status)
        return done.stdout


class GitStore:
    """One repository's objects on this machine."""

    def __init__(self, home: Path, download: Download) -> None:
        self.directory, self._shallow = directory_of(home, download), download.shallow
        self._mutex = paths.mutex(home, f"git-{self.directory.name}")

    def ensure(self, wanted: Collection[str], remote: GitRemote) -> set[str]:
        """Fetch the objects that are not here, and give those that the server has no more."""
        with file_lock(self._mutex):
            self._create()
            missing = set(wanted) - self._kept()
            if not missing:
                return set()
            depth = ["--depth=1"] if self._shallow else []
            fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]
            try:
                self._fetch(remote, [*fetch, *depth], missing)
            except FetchError:
                # Not every server gives an object by its hash, and one that is gone fails all.
                remote.run(self.directory, fetch, ["+refs/heads/*:refs/upstream/heads/*"])
                remote.run(self.directory, fetch, ["+refs/tags/*:refs/upstream/tags/*"])
                self._keep(self._present(missing))
                for object_id in sorted(missing - self._kept())[:20]:
                    with suppress(FetchError):
                        self._fetch(remote, [*fetch, *depth], [object_id])
            self._check_size()
            return missing - self._kept()

    def history(self, objects: Collection[str]) -> set[str]:
        """List the commits that some objects lead to."""
        return set(self._git("rev-list", "--stdin", lines=objects).split())

    def has_as_files(self, objects: Collection[str]) -> bool:
        """Tell whether some objects are all here, and are all trees or files."""
        if not (self.directory / "config").exists():
            return False
        found = self._git("cat-file", "--batch-check", lines=objects)
        return len(re.findall(r"(?m)^\w+ (?:blob|tree) ", found)) == len(objects)

    def upload_pack(self, request: bytes, output: IO[bytes], refs: Mapping[str, str]) -> None:
        """Answer one round of a client's fetch, from a repository that has just these refs."""
        with tempfile.TemporaryDirectory(prefix="envgen-git-") as name:
            view = Path(name)
            for directory in ("objects/info", "refs"):
                (view / directory).mkdir(parents=True)
            named = sorted(name for name in refs if name != "HEAD" and not name.endswith("^{}"))
            write_text(view / "packed-refs", "".join(f"{refs[each]} {each}\n" for each in named))
            write_text(view / "objects/info/alternates", f"{self.directory}/objects\n")
            write_text(view / "HEAD", "ref: refs/heads/unborn\n")
            if (self.directory / "shallow").exists():
                shutil.copy(self.directory / "shallow", view)
            (view / "request").write_bytes(request)
            settings = ("safe.bareRepository=all", "uploadpack.allowAnySHA1InWant=true")
            with (view / "request").open("rb") as given:
                run_git(
                    view,
                    *(
                        word
                        for each in (*settings, "uploadpack.allowFilter=true")
                        for word in ("-c", each)
                    ),
                    *("upload-pack", "--stateless-rpc", "."),
                    variables={"GIT_PROTOCOL": ""},
                    stdin=given,
                    stdout=output,
                )

    def export(self, objects: Collection[str], pack: Path) -> str:
        """Write some objects and their history to a pack. Give the commits at which that is cut."""
        with pack.open("wb") as output:
            self._git("pack-objects", "--revs", "--stdout", "-q", lines=objects, stdout=output)
        shallow = self.directory / "shallow"
        return shallow.read_text() if shallow.exists() else ""

    def add_pack(self, pack: Path, cut_at: str, objects: Collection[str]) -> None:
        """Take in what `export` wrote."""
        with file_lock(self._mutex), pack.open("rb") as data:
            self._create()
            self._git("index-pack", "--stdin", stdin=data)
            if self._shallow:
                shallow = self.directory / "shallow"
                known = shallow.read_text().split() if shallow.exists() else []
                if commits := self._present({*known, *re.findall("[0-9a-f]{40}", cut_at)}):
                    write_text(shallow, "".join(f"{each}\n" for each in sorted(commits)))
            self._keep(self._whole(self._present(objects)))

    def _whole(self, objects: Collection[str]) -> list[str]:
        """Leave out what a pack gave only in part. It would then never be fetched, for anyone."""

        def are_whole(some: Collection[str]) -> bool:
            try:
                self._git("rev-list", "--objects", "--quiet", "--stdin", lines=some)
            except FetchError:
                return False
            return True

        return list(objects) if are_whole(objects) else [o for o in objects if are_whole([o])]

    def _create(self) -> None:
        if not (self.directory / "config").exists():
            self.directory.mkdir(parents=True, exist_ok=True)
            self._git("init", "--quiet", "--bare", "--template=")
            self._git("config", "gc.auto", "0")
        (self.directory / "refs").mkdir(exist_ok=True)  # a CI's cache may drop empty directories

    def _fetch(self, remote: GitRemote, command: list[str], objects: Collection[str]) -> None:
        refspecs = [f"{each}:{_KEPT}{each}" for each in sorted(objects)]
        for start in range(0, len(refspecs), 1000):  # a command line has a limit
            remote.run(self.directory, command, refspecs[start : start + 1000])

    def _kept(self) -> set[str]:
        return set(self._git("for-each-ref", "--format=%(objectname)", _KEPT).split())

    def _keep(self, objects: Collection[str]) -> None:
        self._git("update-ref", "--stdin", lines=[f"update {_KEPT}{o} {o}" for o in objects])

    def _present(self, objects: Collection[str]) -> set[str]:
        found = self._git("cat-file", "--batch-check", lines=objects)
        return set(re.findall(r"(?m)^(\w+) (?:commit|tag) ", found))

    def _check_size(self) -> None:
        size = sum(path.stat().st_size for path in self.directory.glob("objects/pack/*.pack"))
        if size > limits.DOWNLOAD:
            shutil.rmtree(self.directory)
            limit = f"{limits.DOWNLOAD / 2**30:g} GiB"
            raise FetchError(f"it is past the limit of {limit}; clone it with --depth 1", 413)

    def _git(self, *arguments: str, lines: Collection[str] = (), **streams: Any) -> str:
        with tempfile.TemporaryFile("w+") as given:
            given.writelines(f"{line}\n" for line in lines)
            given.seek(0)
            streams.setdefault("stdin", given)
            variables = {"GIT_DIR": ".", "GIT_DEFAULT_HASH": "sha1"}  # whatever the user's is
            done = run_git(self.directory, *arguments, variables=variables, **streams)
        if done.returncode:
            raise FetchError(f"git failed in {self.directory}: {done.stderr.strip()}")
        return done.stdout


def without_gone(refs: Mapping[str, str], gone: Collection[str]) -> dict[str, str]:
    """Drop the refs whose objects are gone. A tag that was replaced still has its commit."""
    kept = {name: object_id for name, object_id in refs.items() if object_id not in gone}
    for name in [name for name in kept if name.endswith("^{}") and name[:-3] not in kept]:
        kept[name[:-3]] = kept.pop(name)
    return kept
