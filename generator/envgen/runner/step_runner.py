"""Running a project's steps in a fresh tree, in containers with and without a network."""

import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from envgen.diagnosis import System, diagnose
from envgen.diagnosis.search import NOTE
from envgen.downloads.relay import relay
from envgen.downloads.session import DownloadSession
from envgen.engine.containers import Container, container
from envgen.errors import EngineError
from envgen.layout import ROOT, WORK
from envgen.model import RECORDED_STEPS, Finding, Progress
from envgen.runner import step_failures
from envgen.runner.failed_system import ContainerSystem
from envgen.runner.step_failures import Failure
from envgen.runner.step_log import StepLog
from envgen.sandbox.config import NO_BUILD_ISOLATION, Sandbox, run_script, sync_container
from envgen.util.heartbeat import heartbeat

_ENDING = 2**16
# An error that speaks of a download, or of a file that is absent or empty.
_AFTER_A_FAILED_DOWNLOAD = re.compile(
    r"(?i)download|clon|fetch|url|http|\bgit\b|checkout|\b4[02]\d\b|distribution|requirement|hash"
    r"|extract|archive|Unknown CMake command|No such file|not (exist|f[io]u?nd|contain)|not locked"
    r"|subproject|branch|reference|\*\*\* \["
)


class LockedListLacks(Exception):
    """A step asked for a ref or a version that is not locked, and was shown only those that are."""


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
        self.step = "source"
        self.seconds: dict[str, float] = {}
        self.endings: dict[str, bytes] = {}  # of each step's output
        self.notes: list[Finding] = []

    def copy_source(self, archive: Path) -> None:
        """Empty the work volume, and unpack a snapshot there."""
        user = self.sandbox.user
        with self._timed("source"), self.volume_container() as box:
            run_script(box, "empty-tree", user)
            with archive.open("rb") as file:
                box.put(WORK, file)
            run_script(box, "finish-copy", user)

    @contextmanager
    def volume_container(self) -> Iterator[Container]:
        """A container in which files may be removed, since no directory of the host is mounted."""
        if self.sandbox.job.project.mounts:
            with sync_container(self.sandbox) as box:
                yield box
            return
        if self._offline is None:  # the caller's script prepares it
            self._offline = self._start(self._stop_offline, network=False)
        yield self._offline

    def offline_container(self) -> Container:
        """The container with no network. Whatever ran with one is stopped."""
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

    def note_in_log(self, text: str) -> None:
        self._log.seek(0, os.SEEK_END)
        self._log.write(f"== {text}\n".encode(errors="replace"))
        self._log.flush()

    def run(self, step: str, jobs: int) -> Failure | None:
        sandbox, project = self.sandbox, self.sandbox.job.project
        network = project.has_direct_network(step) and not sandbox.engine.settings.offline
        recorded = step in RECORDED_STEPS
        known_problems = set(self.downloads.problems)
        self.note_in_log(step)
        start, output = self._log.tell(), StepLog(self._log, sandbox.secrets())
        command = ["/envgen/health", "/envgen/with-env", "/envgen/bin/step", step]
        with self._timed(step):
            box = self._networked_container() if network else self.offline_container()
            self._relay_to(box if recorded else None)
            env = self._prepare_downloads(step) if recorded else sandbox.network_variables(network)
            try:
                show = partial(self._show, step)
                with heartbeat(show, output.ending), _deadline(project.timeout, box) as late:
                    env = env | {"ENVGEN_JOBS": str(jobs)}
                    status = box.stream(command, output.write, user=sandbox.user, env=env)
            finally:
                output.close()
        if output.dropped:
            self.notes.append(step_failures.too_much_output(step, output.dropped))
        self._log.seek(max(start, self._log.tell() - _ENDING))
        ending = self.endings[step] = self._log.read()
        if late.is_set():
            finding = step_failures.timed_out(step, project.timeout, ending)
            return Failure(step=step, status="timeout", findings=(finding,))
        if status and recorded and self.downloads.lacks_listed(ending.decode(errors="replace")):
            raise LockedListLacks
        problems = [v for k, v in self.downloads.problems.items() if k not in known_problems][:10]
        if not status and recorded and self.downloads.is_stale:
            return Failure(step=step, status="failed", findings=tuple(problems))
        if not status:
            self.notes += problems
            return None

        kills, free_kib = _health(box, step)
        if full := step_failures.full_disk(free_kib, ending):
            return Failure(step=step, status="error", findings=(full,))
        system = ContainerSystem(sandbox, box, no_network=not network and not recorded)
        findings = self._diagnose(start, system)
        if step == "build" and sandbox.options.keep_going and any(f.remedy for f in findings):
            findings += self._also_missing(box, env, system, findings)
        findings = _with_download_problems(findings, problems)
        if kills:
            findings.insert(0, step_failures.out_of_memory(step, ending))
        findings = findings or [step_failures.unexplained(step, status, ending)]
        if findings[0].id is None:
            findings[0] = step_failures.with_next_step(findings[0], step, no_network=not network)
        if recorded and not network and not sandbox.engine.settings.offline:
            findings = step_failures.with_direct_network(findings, step, tried=_lacked_route(box))
        return Failure(step=step, status="failed", findings=tuple(findings), exit_status=status)

    def _show(self, step: str, news: str) -> None:
        self._progress.update(self.sandbox.job.name, f"{step} {news}")

    def _prepare_downloads(self, step: str) -> dict[str, str]:
        """Say whether the step may fetch what is new, and give the variables that it needs."""
        allowed = self.sandbox.job.project.network
        self.downloads.step_may_fetch = step in allowed or (
            step == "build" and "configure" in allowed
        )
        # Without an index, pip builds with the requirements that are locked in the image.
        has_index = self.downloads.may_fetch or self.downloads.has_packages
        return {} if step in allowed and has_index else NO_BUILD_ISOLATION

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

    def _diagnose(self, start: int, system: System) -> list[Finding]:
        """Diagnose the failed step alone: those before it passed, whatever they printed."""
        with tempfile.NamedTemporaryFile(dir=self.sandbox.engine.owner.scratch) as part:
            self._log.seek(start)
            shutil.copyfileobj(self._log, part)
            part.flush()
            return diagnose(Path(part.name), system)

    def _also_missing(
        self, box: Container, env: dict[str, str], system: System, known: list[Finding]
    ) -> list[Finding]:
        """Build on past the errors, and give the further findings that have a remedy."""
        sandbox, project = self.sandbox, self.sandbox.job.project
        if not sandbox.steps.system or project.build is not None:
            return []
        limit = ["timeout", f"{project.timeout or 0:f}"]
        command = ["/envgen/with-env", *limit, "bash", "-c", sandbox.steps.system.keep_going]
        with tempfile.NamedTemporaryFile(dir=sandbox.engine.owner.scratch) as file:
            output = StepLog(file, sandbox.secrets())
            box.stream(command, output.write, user=sandbox.user, env=env)
            output.close()
            file.flush()
            findings = diagnose(Path(file.name), system)
        remedies = [None, *(each.remedy for each in known)]
        return [each for each in findings if each.remedy not in remedies]

    @contextmanager
    def _timed(self, step: str) -> Iterator[None]:
        self.step, began = step, time.monotonic()
        self._progress.update(
            self.sandbox.job.name, "copy the source" if step == "source" else step
        )
        try:
            yield
        finally:
            self.seconds[step] = round(time.monotonic() - began, 3)


def _with_download_problems(findings: list[Finding], problems: list[Finding]) -> list[Finding]:
    """Put failed downloads first, unless the build carried on to an error of another kind."""
    if not problems or not findings or _AFTER_A_FAILED_DOWNLOAD.search(findings[0].evidence):
        return problems + findings
    return findings + [replace(each, cause=NOTE + each.cause) for each in problems]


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


def _lacked_route(box: Container) -> bool:
    """Ask the kernel whether a program in a container with no network has tried to use one."""
    lines = box.run(["cat", "/proc/net/snmp"])[1].splitlines()
    rows = [line.split() for line in lines if line.startswith("Ip:")]
    return len(rows) == 2 and dict(zip(*rows, strict=False)).get("OutNoRoutes", "0") != "0"


def _health(box: Container, step: str) -> tuple[int, int]:
    """The processes that this step lost for want of memory, and the work volume's free KiB."""
    status, health = box.run(["/envgen/health"])
    if status or not re.fullmatch(r"\d+ +\d+\n", health):
        raise EngineError(f"The container stopped during {step}. Check that the engine runs.")
    kills, free_kib = map(int, health.split())
    return kills, free_kib
