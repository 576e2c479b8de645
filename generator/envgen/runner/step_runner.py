"""Runs a project's steps in a fresh tree, in containers with and without a network.

It only records how each step ended. `explain.py` says why one failed.
"""

import os
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from envgen import limits
from envgen.downloads import git_usage
from envgen.downloads.relay import relay
from envgen.downloads.session import DownloadSession
from envgen.engine.containers import Container, TooMuchOutput, container
from envgen.layout import CACHE, ROOT, RUN
from envgen.model import Finding
from envgen.progress import Progress
from envgen.runner.step_log import StepLog
from envgen.sandbox.config import NO_BUILD_ISOLATION, Sandbox, run_script, sync_container
from envgen.sandbox.work_tree import WorkTree
from envgen.steps import Step
from envgen.util.heartbeat import heartbeat

_ENDING = 2**16
_MOST_PROBLEMS = 10
_LAST_DOWNLOADS = 600  # seconds, for those that a step left unread


@dataclass(frozen=True, kw_only=True)
class StepRun:
    """How one step ended."""

    step: Step
    exit_status: int
    timed_out: bool
    container: Container  # in which it ran
    variables: Mapping[str, str]  # those that it got beside the container's
    had_network: bool  # one of its own, and not only the proxy
    log_start: int  # the offset of its output in the log
    ending: bytes  # of its output
    dropped: int  # bytes of output that the log left out
    download_problems: tuple[Finding, ...]
    wants_unlocked: bool  # it failed for a ref or a version that the lock kept from it


class StepRunner:
    def __init__(
        self,
        sandbox: Sandbox,
        downloads: DownloadSession,
        progress: Progress,
        log: IO[bytes],
        containers: ExitStack,
    ) -> None:
        self.downloads = downloads
        self.sandbox, self._progress, self._log = sandbox, progress, log
        self._offline: Container | None = None
        self._networked: Container | None = None
        self._stop_offline = containers.enter_context(ExitStack())
        self._stop_networked = containers.enter_context(ExitStack())
        self._stop_relay = containers.enter_context(ExitStack())
        self._relayed: Container | None = None
        self._git_traces: dict[str, str | None] = {}  # by container; None if it is too long
        self.step = "source"  # the one under way, or the last
        self.jobs = 1  # that step's share of the cores
        self.seconds: dict[str, float] = {}
        self.runs: list[StepRun] = []

    def copy_source(self, tree: WorkTree) -> None:
        with self._timed("source", "copy the source"), self.volume_container() as box:
            tree.renew(box, self.sandbox.volumes[CACHE])

    def run(self, step: Step, jobs: int) -> StepRun:
        """Run a step's commands, with their output in the log."""
        sandbox, project = self.sandbox, self.sandbox.job.project
        network = project.has_direct_network(step.name) and not sandbox.engine.settings.offline
        is_recorded = project.records(step.name)
        self.jobs = jobs
        known_problems = set(self.downloads.problems)
        self.note_in_log(step.name)
        start, output = self._log.tell(), StepLog(self._log, sandbox.secrets())
        command = ["/envgen/health", "/envgen/with-env", "/envgen/bin/step", step.name]
        with self._timed(step.name, step.name):
            box = self._networked_container() if network else self.offline_container()
            self._relay_to(box if is_recorded else None)
            variables = self._download_variables(step, network) | {"ENVGEN_JOBS": str(jobs)}
            try:
                show = partial(self._show, step.name)
                with heartbeat(show, output.ending), _deadline(project.timeout, box) as late:
                    status = box.stream(command, output.write, user=sandbox.user, env=variables)
            finally:
                output.close()
        self._log.seek(max(start, self._log.tell() - _ENDING))
        ending = self._log.read()
        wants_unlocked = False
        if is_recorded:
            self.downloads.settle(1 if status else project.timeout or _LAST_DOWNLOADS)
        if not late.is_set():
            self._read_git_trace(box)
        if status and is_recorded and not late.is_set():
            wants_unlocked = self.downloads.lacks_listed(ending.decode(errors="replace"))
        problems = [v for k, v in self.downloads.problems.items() if k not in known_problems]
        run = StepRun(
            step=step,
            exit_status=status,
            timed_out=late.is_set(),
            container=box,
            variables=variables,
            had_network=network,
            log_start=start,
            ending=ending,
            dropped=output.dropped,
            download_problems=tuple(problems[:_MOST_PROBLEMS]),
            wants_unlocked=wants_unlocked,
        )
        self.runs.append(run)
        return run

    def run_aside(
        self, after: StepRun, activity: str, command: Sequence[str], file: IO[bytes]
    ) -> None:
        """Run a long command where a step ended, with its output in a file of its own."""
        sandbox = self.sandbox
        output = StepLog(file, sandbox.secrets())
        self._progress.update(sandbox.job.name, activity)
        with heartbeat(partial(self._show, activity), output.ending):
            variables = dict(after.variables)
            after.container.stream(command, output.write, user=sandbox.user, env=variables)
        output.close()

    def note_in_log(self, text: str) -> None:
        self._log.seek(0, os.SEEK_END)
        self._log.write(f"== {text}\n".encode(errors="replace"))
        self._log.flush()

    def copy_output(self, run: StepRun, file: IO[bytes]) -> None:
        """Copy the output of a step, and of those after it, to a file."""
        self._log.seek(run.log_start)
        shutil.copyfileobj(self._log, file)

    @contextmanager
    def volume_container(self) -> Iterator[Container]:
        """Give a container in which files may be removed, since it mounts nothing of the host."""
        if self.sandbox.job.project.mounts:
            with sync_container(self.sandbox) as box:
                yield box
            return
        if self._offline is None:  # the caller's script prepares it
            self._offline = self._start(self._stop_offline, network=False)
        yield self._offline

    def offline_container(self) -> Container:
        """Give the container with no network. Whatever ran with one is stopped."""
        self.stop_networked_container()
        if self._offline is None:
            self._offline = self._start(self._stop_offline, network=False)
            run_script(self._offline, "setup-user", self.sandbox.user)
        return self._offline

    def stop_networked_container(self) -> None:
        if self._networked:
            self._relay_to(None)
        self._stop_networked.close()
        self._networked = None

    def _show(self, step: str, news: str) -> None:
        self._progress.update(self.sandbox.job.name, f"{step} {news}")

    def _download_variables(self, step: Step, network: bool) -> dict[str, str]:
        """Tell the proxy whether a step may fetch what is new, and give the step's variables."""
        project = self.sandbox.job.project
        if not project.records(step.name):
            return self.sandbox.network_variables(network)
        self.downloads.step_may_fetch = project.may_download(step.name)
        # Without an index, pip builds with the requirements that are locked in the image.
        has_index = self.downloads.may_fetch or self.downloads.has_packages
        return {} if step.name in project.network and has_index else NO_BUILD_ISOLATION

    def _read_git_trace(self, box: Container) -> None:
        """Learn which refs the steps have used. Without a whole trace, all that they got count."""
        repositories = self.downloads.repositories
        if not repositories.were_fetched:
            return
        command = ["grep", "-aE", git_usage.EVENTS, f"{RUN}/git-trace"]
        try:
            status, trace = box.run(command, user=self.sandbox.user, limit=limits.BUILD_FILE)
            self._git_traces[box.id] = "" if status else trace
        except TooMuchOutput:
            self._git_traces[box.id] = None
        traces = [each for each in self._git_traces.values() if each is not None]
        is_whole = len(traces) == len(self._git_traces)
        repositories.commands = git_usage.parse_trace("\n".join(traces)) if is_whole else ()

    def _relay_to(self, box: Container | None) -> None:
        if box != self._relayed:
            self._stop_relay.close()
            self._relayed = box
            if box:
                self._stop_relay.enter_context(relay(box, self.downloads))

    def _networked_container(self) -> Container:
        if self._networked is None:
            self._networked = self._start(self._stop_networked, network=True)
            run_script(self._networked, "setup-user", self.sandbox.user)
        return self._networked

    def _start(self, stack: ExitStack, *, network: bool) -> Container:
        sandbox = self.sandbox
        config = sandbox.host_config() | _limits(sandbox)
        box = stack.enter_context(
            container(sandbox.engine, sandbox.job.tag, network=network, **config)
        )
        box.put("/", sandbox.files(network))
        return box

    @contextmanager
    def _timed(self, step: str, activity: str) -> Iterator[None]:
        self.step, began = step, time.monotonic()
        self._progress.update(self.sandbox.job.name, activity)
        try:
            yield
        finally:
            self.seconds[step] = round(time.monotonic() - began, 3)


def _limits(sandbox: Sandbox) -> dict[str, Any]:
    limits: dict[str, Any] = {"cap_drop": ["ALL"], "cap_add": []} if sandbox.user == ROOT else {}
    if sandbox.engine.info.get("MemoryLimit"):
        memory = sandbox.options.memory or sandbox.engine.memory * 4 // 5
        limits |= {"mem_limit": memory, "memswap_limit": memory}
    return limits


@contextmanager
def _deadline(seconds: float | None, box: Container) -> Iterator[threading.Event]:
    late = threading.Event()

    def end() -> None:
        late.set()
        box.kill()

    timer = threading.Timer(min(seconds or 0, threading.TIMEOUT_MAX), end)
    if seconds:
        timer.start()
    try:
        yield late
    finally:
        timer.cancel()
