"""One environment's downloads, whichever client makes them."""

import re
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from envgen.downloads import upstream
from envgen.downloads.files import Files
from envgen.downloads.large_files import LargeFiles
from envgen.downloads.ledger import Ledger
from envgen.downloads.messages import Answer, Request
from envgen.downloads.packages import Packages
from envgen.downloads.recorder import Recorder
from envgen.downloads.repositories import Repositories
from envgen.downloads.upstream import FetchError
from envgen.lockfile.downloads import OTHER_INDEX, OWN_INDEX, Download
from envgen.model import Finding
from envgen.util.concurrency import stop_if_interrupted

# What git and pip say when a list that holds only what is locked lacks what they look for.
_NOT_LISTED = re.compile(
    r".*(invalid reference|did not match any file|Remote branch \S+ not found|is not a tree"
    r"|(?i:couldn't) find remote ref|unknown revision|unable to read tree|Failed to checkout tag"
    r"|not a valid (object|commit)|Could not parse object|No matching distribution found"
    r"|ResolutionImpossible|No solution found when resolving).*"
)


class DownloadSession(Ledger):
    def __init__(
        self, recorder: Recorder, user: str, mask: Callable[[str], str], *, in_shell: bool = False
    ) -> None:
        super().__init__(recorder, user, mask)
        self.repositories = Repositories(self)
        self._files = Files(self)
        self._large_files = LargeFiles(self, self._files)
        # A shell may write a lock file of the project's own, which is for every platform.
        self._packages = Packages(self, self._files, whole_releases=in_shell)
        self._under_way = 0
        self._idle = threading.Condition()

    @property
    def has_packages(self) -> bool:
        return any(url.startswith((OWN_INDEX, OTHER_INDEX)) for url in self.recorder.downloads)

    @contextmanager
    def answer(self, request: Request) -> Iterator[Answer]:
        """Answer any request but git's. Once the block has ended, that is checked and counted."""
        if self._large_files.is_asked_by(request):
            answering = self._large_files.answer(request)
        elif request.method not in ("GET", "HEAD"):
            answering = self._unrecorded(request)
        elif name := self._packages.name_of(request):
            answering = self._packages.answer(request, name)
        else:
            answering = self._files.answer(request)
        with self._counted(), answering as answer:
            yield answer

    def settle(self, seconds: float) -> None:
        """Wait for the files that clients left half read, since those are locked too."""
        deadline = time.monotonic() + seconds
        with self._idle:
            while self._under_way and time.monotonic() < deadline:
                self._idle.wait(0.2)
                stop_if_interrupted()
            if self._under_way:
                self.refused.add("a download that did not end")

    def downloads(self) -> list[Download]:
        """List what was used."""
        found = dict(self.used)
        for each in self.repositories.used():
            each = replace(each, users=())
            found[each.url] = found[each.url].merged(each) if each.url in found else each
        return list(found.values())

    def adopt(self, downloads: Collection[Download]) -> None:
        """Count what a cached step had downloaded. A later step may use any ref of its clones."""
        self.entries.count(downloads)
        for download in downloads:
            self.use(self.recorder.downloads[download.url] if download.refs else download)

    def lacks_listed(self, output: str) -> bool:
        """Whether a step failed for want of a ref or a package that the lock kept from it."""
        may_list_more = self.may_fetch and not self.lists_everything
        found = _NOT_LISTED.search(output)
        if not found or not self.narrowed:
            return may_list_more and self._files.reads_an_old_index()
        if not self.may_fetch:
            named = {url for url in self.narrowed if Download(url=url).name in output}
            for url in named or self.narrowed:
                error = self.not_locked("the version that is now asked for")
                self.note(url, error, evidence=found[0].strip())
        return may_list_more

    @contextmanager
    def _unrecorded(self, request: Request) -> Iterator[Answer]:
        """Pass on a request that is no download, if the step may fetch."""
        if not self.may_fetch:
            key = self.entries.key_of(request.url)
            cause = f"The project sent {request.method} to {key}. Only downloads can be replayed."
            self.problems[key] = Finding(cause=cause, evidence="", fix="Leave that request out.")
            raise FetchError(cause, 403)
        with self.passing_on(request.url), upstream.ask(self.access, request) as answer:
            yield answer

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._idle:
            self._under_way += 1
        try:
            yield
        finally:
            with self._idle:
                self._under_way -= 1
                self._idle.notify_all()
