"""The lock's record of what the project itself downloads. Pure."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from envgen.util.files import digest

GIT = "git+"
OWN_INDEX = "pypi:"  # then PROJECT/ or PROJECT/FILE, on whichever index the user has set
OTHER_INDEX = "pypi+"  # then the URL of a project's page on an index that a step names itself
LFS = "lfs+"  # then the URL of a Git LFS server, and an object's id
_HEAD = "head+"
_PREFIX = re.compile(r"(lfs\+|head\+)?(with-[0-9a-f]{8}\+)?")

_OBJECT = re.compile(r"[0-9a-f]{40}")
_LINK = re.compile(r"(https?://.+)?")
_REF = re.compile(r"HEAD|refs/[^\x00-\x20\x7f]+")


@dataclass(frozen=True, kw_only=True)
class Download:
    """A file, a git repository, a project's page on a package index, or a failed request."""

    url: str  # as the project asked for it, with its secrets masked
    users: tuple[str, ...] = ()  # the environments that ask for it
    sha256: str = ""
    size: int = 0
    content_type: str = ""  # of an entry with no `headers`
    request: Mapping[str, str] = field(default_factory=dict)  # the headers that select the answer
    headers: Mapping[str, str] = field(default_factory=dict)  # the answer's
    code: int = 0  # the status of a redirect, a range, or another success but 200
    text: str = ""  # the body of a redirect or an error, if that is short
    is_index: bool = False  # a registry's list of releases, which may grow
    # Of a project's page on a Python index: what that says of each file that was taken from it.
    files: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    status: int = 0  # of a request that failed, and that the project carried on from
    head: str = ""  # the repository's default branch
    refs: Mapping[str, str] = field(default_factory=dict)  # as `git ls-remote` lists them
    commits: tuple[str, ...] = ()  # those asked for by their hash alone
    shallow: bool = False  # no history was asked for
    checked_out: tuple[str, ...] = ()  # the refs or commits that the project builds

    @property
    def is_repository(self) -> bool:
        return self.url.startswith(GIT) and not self.status

    @property
    def name(self) -> str:
        """The last part of its URL, by which `lock --update` also knows it."""
        path = re.split("[?#]", self.url)[0]
        return re.split("[/:]", path.rstrip("/"))[-1].removesuffix(".git")

    @property
    def version(self) -> str:
        """The tags or branches that are checked out of a repository, or else the commits."""
        held = [*self.commits, *(name for name in self.refs if not name.endswith("^{}"))]
        chosen = self.checked_out or (held if len(held) == 1 else ())
        commits, names = self.commits_by_ref(), []
        for each in chosen:
            commit = commits.get(each, each)
            tags = [name for name in commits if name.startswith("refs/tags/")]
            tagged = [name for name in tags if commits[name] == commit]
            if tagged:
                names.append((each if each in tagged else tagged[0]).removeprefix("refs/tags/"))
            elif each in commits and each != commit:
                branch = (self.head if each == "HEAD" else each).removeprefix("refs/heads/")
                names.append(f"{branch}@{commit[:12]}")
            else:
                names.append(commit[:12])
        return ", ".join(dict.fromkeys(names))

    def commits_by_ref(self) -> dict[str, str]:
        """Give each ref's commit, not its tag's own object. A bare commit stands for itself."""
        named = {name.removesuffix("^{}"): each for name, each in sorted(self.refs.items())}
        return named | {commit: commit for commit in self.commits}

    def covers(self, used: "Download") -> bool:
        """Whether replaying this gives a step all that it got as `used`."""
        return (
            (self.sha256, self.status, self.code) == (used.sha256, used.status, used.code)
            and (bool(self.sha256 or self.status) or self.headers == used.headers)
            and used.refs.items() <= self.refs.items()
            and set(used.commits) <= {*self.commits, *self.refs.values()}
            and (used.shallow or not self.shallow)
        )

    def merged(self, newer: "Download") -> "Download":
        """Join two records of one URL. Where they disagree, this one stands, but for an index."""
        users = tuple(sorted({*self.users, *newer.users}))
        if self.status or newer.status:
            is_over = self.status and self.status != newer.status
            return replace(newer if is_over else self, users=users)
        if newer.is_index and newer.sha256 != self.sha256:
            return replace(newer, users=users)
        refs = {**newer.refs, **self.refs}
        return replace(
            self,
            users=users,
            refs=refs,
            commits=tuple(sorted({*self.commits, *newer.commits} - set(refs.values()))),
            shallow=self.shallow and newer.shallow,
            checked_out=tuple(sorted({*self.checked_out, *newer.checked_out})),
            files={**newer.files, **self.files},
        )


Downloads = Mapping[str, Download]
"""By URL."""


def prefix_for(method: str, selecting: Mapping[str, str]) -> str:
    """Give what goes before a URL in the lock, to keep different requests for it apart."""
    prefix = _HEAD if method == "HEAD" else ""
    return f"{prefix}with-{digest(dict(selecting))[:8]}+" if selecting else prefix


def without_prefix(url: str) -> str:
    return _PREFIX.sub("", url, count=1)


def is_head(url: str) -> bool:
    return url.startswith(_HEAD)


@dataclass(frozen=True, kw_only=True)
class DownloadUsage:
    """What one environment downloaded in one run."""

    user: str
    downloads: Collection[Download]
    complete: bool  # its usual steps all ran up to the tests, so it asks for nothing else


def with_usage(
    locked: Downloads, usages: Collection[DownloadUsage], everyone: Collection[str] = ()
) -> dict[str, Download]:
    """Add what was downloaded, and drop what no environment asks for any more.

    Once `everyone` in the matrix has had a complete run, the names that have left it count no
    more. Until then a name that is unknown may be one that was changed.
    """
    complete = {usage.user for usage in usages if usage.complete}
    platforms = {user.split()[1] for user in everyone} if complete.issuperset(everyone) else set()

    def still_asks(user: str) -> bool:
        return user not in complete and platforms.isdisjoint(user.split()[1:])

    kept = {}
    for url, download in locked.items():
        if users := tuple(filter(still_asks, download.users)):
            kept[url] = replace(download, users=users)
    for usage in usages:
        for used in usage.downloads:
            if used.status and not usage.complete:
                continue
            used = replace(used, users=(usage.user,))
            before = locked.get(used.url)
            if used.status and before and before.status == used.status:
                used = replace(before, users=used.users)  # its message may differ each time
            kept[used.url] = kept[used.url].merged(used) if used.url in kept else used
    return kept


def dump_downloads(downloads: Iterable[Download]) -> dict[str, dict[str, Any]]:
    rows = {}
    for download in sorted(downloads, key=lambda each: each.url):
        fields: dict[str, Any] = asdict(download) | {"url": ""}
        for name in ("refs", "files"):
            fields[name] = dict(sorted(fields[name].items()))
        rows[download.url] = {key: value for key, value in fields.items() if value}
    return rows


def load_downloads(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, Download]:
    """Raises ValueError for a value that could not go in a path, a header or git's arguments."""
    downloads = {}
    for url, row in rows.items():
        download = downloads[url] = Download(
            url=url,
            users=tuple(map(str, row.get("users", ()))),
            sha256=row.get("sha256", ""),
            size=int(row.get("size", 0)),
            content_type=row.get("content_type", ""),
            status=int(row.get("status", 0)),
            head=row.get("head", ""),
            refs=dict(row.get("refs", {})),
            commits=tuple(row.get("commits", ())),
            shallow=bool(row.get("shallow")),
            checked_out=tuple(map(str, row.get("checked_out", ()))),
            request=_strings(row.get("request", {})),
            headers=_strings(row.get("headers", {})),
            code=int(row.get("code", 0)),
            text=str(row.get("text", "")),
            is_index=bool(row.get("is_index")),
            files={name: _strings(each) for name, each in dict(row.get("files", {})).items()},
        )
        if not (
            re.fullmatch(r"(https?://|git\+\w|pypi:|pypi\+https?://)\S+", without_prefix(url))
            and all(map(_is_header, (*download.headers.items(), *download.request.items())))
            and (download.code == 0 or 200 < download.code < 400)
            and (download.status == 0 or 400 <= download.status < 1000)
            and download.size >= 0
            and all(_LINK.fullmatch(each.get("url", "")) for each in download.files.values())
            and download.text.encode(errors="replace").decode() == download.text
            and re.fullmatch(r"([0-9a-f]{64})?", download.sha256)
            and download.content_type.isprintable()
            and all(map(_OBJECT.fullmatch, (*download.refs.values(), *download.commits)))
            and all(map(_REF.fullmatch, (*download.refs, download.head or "HEAD")))
        ):
            raise ValueError(f"the download {url!r} holds a value that is not allowed there")
    return downloads


def _strings(table: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in dict(table).items()}


def _is_header(header: tuple[str, str]) -> bool:
    name, value = header
    return bool(
        re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII)
        and re.fullmatch(r"[ -~\xa0-\xff]*", value)
    )
