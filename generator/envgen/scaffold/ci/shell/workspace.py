"""The files that a job's scripts see: where each path leads, and what has been done to it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import HOME, UNKNOWN, WORKSPACE, Change, Job, is_known
from envgen.scaffold.ci.shell import changes
from envgen.scaffold.ci.shell.conditions import holds
from envgen.scaffold.ci.shell.flow import ControlFlow, Status

MOST_CHANGES = 200  # of one job
_NOT_FILES = ("/dev/", "/ci/env", "/ci/output", "/ci/path")
# Where GitHub's runners keep the workspace, for the scripts that spell it out.
_RUNNERS_WORKSPACE = re.compile(
    r"^(?:(?:/__w|/home/runner/work)/([^/]++)/\1|/github/workspace)(?=/|$)"
)


class Workspace(ControlFlow):
    def __init__(self, files: Files, job: Job) -> None:
        super().__init__(files)
        self._job = job
        self._written: dict[str, list[str]] = {}
        self._launchers: dict[str, str] = {}  # the image that printed each of these files

    def _path(self, path: str) -> str:
        if path.startswith(UNKNOWN):
            return UNKNOWN
        whole = posixpath.join(self._state.directory, re.sub("^~", HOME, path))
        if f"/{UNKNOWN}" in whole or whole.startswith(UNKNOWN) or len(whole) > 1000:
            return UNKNOWN
        return self._unmounted(posixpath.normpath(whole))

    def _unmounted(self, path: str) -> str:
        if path.startswith(WORKSPACE):
            return self._uncopied(path)
        # The runner names the workspace after the repository.
        named = (posixpath.join(posixpath.dirname(WORKSPACE), self._files.root.name), WORKSPACE)
        mounts = sorted(self._context.mounts, key=lambda mount: -len(mount[0]))  # innermost first
        for written, source in (*mounts, named):
            for target in (written, re.sub(r"^/(home/\w+|root)(?=/)", HOME, written)):
                if target and f"{path}/".startswith(f"{target}/"):
                    return source + path.removeprefix(target)
        return _RUNNERS_WORKSPACE.sub(WORKSPACE, path)

    def _uncopied(self, path: str) -> str:
        """Take a file below a missing directory with the project's name for the checkout's."""
        own, _, rest = path.removeprefix(f"{WORKSPACE}/").partition("/")
        if own != self._files.root.name or self._job.checkout != WORKSPACE:
            return path
        is_copy = self._files.has(rest) and not self._files.has_directory(own)
        return posixpath.join(WORKSPACE, rest) if is_copy else path

    def _name_in_checkout(self, path: str) -> str:
        return self._job.name_of(self._path(path)) or UNKNOWN

    def _entered(self, written: str) -> str:
        """Take a directory with the project's name, if it is no part of it, for a copy of it."""
        own, path = re.escape(self._files.root.name), self._path(written)
        name = posixpath.basename(path if is_known(self._state.directory) else written.rstrip("/"))
        is_named = re.fullmatch(rf"(?i){own}(-[\d.*\0]+)?", name[:100])
        if is_named and not self._is_directory(path):
            return self._job.checkout
        return path

    def _is_directory(self, path: str) -> bool:
        """Tell whether the checkout has a directory, or a command has made it."""
        self._budget.spend(len(self._job.commands) // 20)
        for command in self._job.commands:
            for word in command.words[1:20] if command.program == "mkdir" else ():
                if posixpath.normpath(posixpath.join(command.directory, word)) == path:
                    return True
        self._budget.spend(len(self._job.changes) // 20)
        for change in reversed(self._job.changes):
            path = change.source if change.source and change.path == path else path
        name = self._job.name_of(path)
        return name is not None and self._files.has_directory(name)

    def _write(self, file: str, text: str, *, appends: bool) -> None:
        self._written.setdefault(file, []).append(text)
        if text.strip(f"{UNKNOWN}\n") and not file.startswith(_NOT_FILES):
            self._change(Change(path=self._path(file), text=text, appends=appends))

    def _leave_out(self, what: str) -> None:
        if what not in self._job.left_out and not self._context.is_before_checkout:
            self._job.left_out += (what,)

    def _change(self, change: Change) -> None:
        job = self._job
        is_own = is_known(change.path) and not self._context.is_before_checkout
        if is_own and len(job.changes) < MOST_CHANGES:
            is_certain = self._context.is_certain
            job.changes.append(replace(change, position=len(job.commands), is_certain=is_certain))

    def _test(self, words: Sequence[str]) -> Status:
        if len(words) == 2 and words[0] == "-v":
            values = self._state.values(words[1])
            return None if values == (UNKNOWN,) else bool(values)
        return holds(
            words, lambda path: self._files.has(self._name_in_checkout(path)), self._budget
        )

    def _script(self, path: str) -> str:
        return changes.text_at(self._path(path), self._job, self._files)

    def _data(self, path: str) -> object:
        name = self._name_in_checkout(path)
        self._budget.spend(len(self._files.text(name)) // 100)
        return next(iter(self._files.documents(name)), None)
