"""Answering a step's git clients, and finding out which refs they used."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO

from envgen.downloads import git_protocol, git_usage
from envgen.downloads.entries import Entry
from envgen.downloads.git_store import GitRemote, GitStore, objects_of, without_gone
from envgen.downloads.git_usage import GitCommand
from envgen.downloads.ledger import Ledger
from envgen.downloads.upstream import FetchError
from envgen.lockfile.downloads import Download


@dataclass
class _Listed:
    """A repository whose refs a client was given."""

    entry: Entry
    download: Download
    wants: set[str] = field(default_factory=set)
    is_traced: bool = True  # only git's own program has fetched from it


class Repositories:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._listed: dict[str, _Listed] = {}  # by the URL that is asked for
        self._fetched: dict[str, Download] = {}  # by name in the lock
        self.commands: Collection[GitCommand] = ()  # those that the steps ran, as far as is known

    @property
    def were_fetched(self) -> bool:
        return bool(self._listed)

    def refs(self, url: str, authorization: str) -> Download:
        """Give a repository's refs. A locked one is never moved."""
        ledger = self._ledger
        remote, once = GitRemote(ledger.access, url, authorization), ledger.recorder.once

        def live() -> Download:
            head, refs = once((url, "refs"), remote.list_refs)
            return Download(url=url, head=head, refs=refs)

        entry = ledger.entries.find(url, live, may_fetch=ledger.may_fetch)
        with ledger.attempt(entry) as locked:
            found = Download(url=url)
            if locked:
                found = once((locked.url, "restored"), partial(self._restore, locked, remote))
                ledger.narrowed.add(entry.key)
            if not locked or (ledger.lists_everything and ledger.may_fetch):
                refs = _overlaid(found.refs, live().refs)
                found = replace(found, head=found.head or live().head, refs=refs)
            found = replace(found, url=ledger.entries.name_of(entry, found))
            self._listed.setdefault(url, _Listed(entry, found)).download = found
            return found

    def upload_pack(
        self, url: str, authorization: str, request: bytes, output: IO[bytes], *, is_traced: bool
    ) -> None:
        """Answer one round of a fetch, and note the refs that it leads to."""
        ledger, wants = self._ledger, git_protocol.wants(request)
        if not wants:  # git probes with an empty request
            return
        if url not in self._listed:
            self.refs(url, authorization)
        state = self._listed[url]
        listed, shallow = state.download, git_protocol.is_shallow(request)
        remote = GitRemote(ledger.access, url, authorization)
        if store := self._store_with_files(listed, wants):
            store.upload_pack(request, output, {})
            return
        with ledger.attempt(state.entry) as locked:
            used = Download(url=listed.url, head=listed.head, shallow=shallow)
            source = locked if locked and (shallow or not locked.shallow) else used
            store = GitStore(ledger.settings.home, source)
            if not ledger.may_fetch and not (source is locked and wants <= objects_of(source)):
                held = objects_of(listed) if source is locked else set()
                if lacking := wants - held - (store.history(held) if held else set()):
                    raise ledger.not_locked(f"the commit {min(lacking)}, or its history")
            if gone := store.ensure(wants, remote):
                raise FetchError(f"the server has no commit {min(gone)}", 404)
            reached = wants | (_peeled(listed.refs, wants) if shallow else store.history(wants))
            refs = git_usage.refs_among(listed.refs, reached)
            excluded = git_usage.named_refs(listed.refs, git_protocol.excluded(request))
            store.ensure({*refs.values(), *excluded.values()}, remote)
            commits = tuple(sorted(wants - set(refs.values())))
            used = replace(used, refs=refs | excluded, commits=commits, shallow=source.shallow)
            earlier = self._fetched.get(used.url)
            self._fetched[used.url] = earlier.merged(used) if earlier else used
            state.wants |= wants
            state.is_traced &= is_traced
        store.upload_pack(request, output, used.refs)

    def used(self) -> list[Download]:
        """List the repositories, each with only the refs that the steps used."""
        found, listed = [], dict(self._listed)
        strays = git_usage.strays(listed, self.commands)
        for url, state in listed.items():
            commands = git_usage.commands_in(url, self.commands) if state.is_traced else []
            fetched = self._fetched.get(state.download.url)
            if fetched is None:
                found.append(git_usage.only_listed(state.download, commands))
                continue
            history = GitStore(self._ledger.settings.home, fetched).history
            found.append(
                git_usage.narrowed(fetched, state.download, state.wants, commands, strays, history)
            )
        return found

    def _store_with_files(self, listed: Download, wants: set[str]) -> GitStore | None:
        """A partial clone comes back for trees and files of the commits that it has."""
        fetched = self._fetched.get(listed.url) or self._ledger.recorder.downloads.get(listed.url)
        if fetched is None or not wants.isdisjoint(listed.refs.values()):
            return None
        stores = [replace(fetched, shallow=each) for each in (False, True)]
        for store in (GitStore(self._ledger.settings.home, each) for each in stores):
            if store.has_as_files(wants):
                return store
        return None

    def _restore(self, locked: Download, remote: GitRemote) -> Download:
        """A branch that has since been deleted must not stop a clone that needs only a tag."""
        gone = GitStore(self._ledger.settings.home, locked).ensure(objects_of(locked), remote)
        return replace(locked, users=(), refs=without_gone(locked.refs, gone))


def _overlaid(locked: Mapping[str, str], live: Mapping[str, str]) -> dict[str, str]:
    """Add new refs to the locked ones. Where a branch has moved, its new commits get a name."""
    refs = dict(locked)
    for name, object_id in live.items():
        if name.removesuffix("^{}") not in locked:
            refs[name] = object_id
        elif name.startswith("refs/heads/") and object_id != locked[name]:
            refs[f"refs/heads/envgen/{object_id[:12]}"] = object_id
    return refs


def _peeled(refs: Mapping[str, str], objects: set[str]) -> set[str]:
    """Give the commits of those objects that are tags."""
    return {refs.get(f"{name}^{{}}", each) for name, each in refs.items() if each in objects}
