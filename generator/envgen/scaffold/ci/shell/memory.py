"""Follows a step or a sourced file once, and repeats its effects wherever all else is the same."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace

from envgen.scaffold.ci.files import Files
from envgen.scaffold.ci.model import Change, Command, Job
from envgen.scaffold.ci.shell import syntax
from envgen.scaffold.ci.shell.flow import Status
from envgen.scaffold.ci.shell.state import State
from envgen.scaffold.ci.shell.workspace import MOST_CHANGES, Workspace

CONTAINER_ENGINES = ("docker", "podman", "nvidia-docker")


@dataclass(frozen=True, kw_only=True)
class _Effects:
    texts: Mapping[str, str]  # of the files that it read
    directories: Mapping[str, bool]  # that it looked for
    status: Status
    state: State
    functions: Mapping[str, syntax.Node]
    output: list[str]
    written: Mapping[str, list[str]]
    left_out: tuple[str, ...]
    commands: list[Command]
    changes: list[Change]
    start: int  # how many commands the job had before
    caller: Command | None


class Memory(Workspace):
    def __init__(self, files: Files, job: Job) -> None:
        super().__init__(files, job)
        self._texts: list[tuple[str, str]] = []
        self._directories: list[tuple[str, bool]] = []

    def _script(self, path: str) -> str:
        text = super()._script(path)
        self._texts.append((self._path(path), text))
        return text

    def _is_directory(self, path: str) -> bool:
        is_there = super()._is_directory(path)
        self._directories.append((path, is_there))
        return is_there

    def _once(self, script: Hashable, follow: Callable[[], Status]) -> Status:
        """Follow a script, unless this job or another has done so in the same situation."""
        if self._context.image or self._launchers:
            return follow()
        key = (script, self._situation())
        known = self._files.followed.get(key)
        if isinstance(known, _Effects) and self._finds_the_same(known):
            return self._repeat(known)
        checkouts = list(self._job.checkouts)
        effects = self._record(follow)
        # What an engine does depends on the job's images and containers.
        has_engine = any(command.program in CONTAINER_ENGINES for command in effects.commands)
        reads_own = any(change.path in effects.texts for change in effects.changes)
        if not (has_engine or reads_own or self._launchers) and checkouts == self._job.checkouts:
            self._files.followed[key] = effects
        return effects.status

    def _finds_the_same(self, effects: _Effects) -> bool:
        self._budget.spend(len(effects.texts))
        if any(self._script(path) != text for path, text in effects.texts.items()):
            return False
        return all(self._is_directory(path) == was for path, was in effects.directories.items())

    def _situation(self) -> Hashable:
        """Give all that a script's course may depend on, apart from files."""
        job, state, context = self._job, self._state, self._context
        self._budget.spend(1 + (len(state.variables) + len(self._functions)) // 50)
        return (
            (frozenset(state.variables.items()), frozenset(state.exported), state.exports_all),
            (state.directory, state.pushed, state.script, state.arguments),
            tuple(map(id, self._functions.values())),  # Files keeps each parsed script alive
            (context.is_certain, context.is_condition, context.is_before_checkout),
            (context.stdin, context.mounts, context.caller is None, self._is_logged),
            (job.image, job.runner, tuple(job.checkouts), job.left_out),
        )

    def _record(self, follow: Callable[[], Status]) -> _Effects:
        job, output = self._job, self._context.output
        start, changed, printed = len(job.commands), len(job.changes), len(output)
        self._budget.spend(len(self._written) // 10)
        lengths = {file: len(pieces) for file, pieces in self._written.items()}
        read, sought = len(self._texts), len(self._directories)
        status = follow()
        self._budget.spend((len(job.commands) - start + len(self._written)) // 10)
        return _Effects(
            texts=dict(self._texts[read:]),
            directories=dict(self._directories[sought:]),
            status=status,
            state=self._copy(),
            functions=dict(self._functions),
            output=[] if self._is_logged else output[printed:],
            written={file: each[lengths.get(file, 0) :] for file, each in self._written.items()},
            left_out=job.left_out,
            commands=job.commands[start:],
            changes=job.changes[changed:],
            start=start,
            caller=self._context.caller,
        )

    def _repeat(self, effects: _Effects) -> Status:
        job = self._job
        self._budget.spend(len(effects.commands) + len(effects.changes))
        self._budget.spend((len(effects.state.variables) + len(effects.functions)) // 50)
        shift = len(job.commands) - effects.start
        job.changes += [replace(each, position=each.position + shift) for each in effects.changes]
        del job.changes[MOST_CHANGES:]
        # A job tells its commands apart by identity, so each is copied.
        copies = {id(effects.caller): self._context.caller}
        for command in effects.commands:
            copies[id(command)] = copy = replace(command, caller=copies.get(id(command.caller)))
            job.commands.append(copy)
        job.left_out = effects.left_out
        self._state, self._functions = effects.state.copy(), dict(effects.functions)
        self._context.output.extend(self._paid_for(effects.output))
        for file, pieces in effects.written.items():
            self._written.setdefault(file, []).extend(self._paid_for(pieces))
        return effects.status

    def _paid_for(self, texts: list[str]) -> list[str]:
        self._budget.spend(len(texts) // 10 + sum(map(len, texts)) // 200)
        return texts
