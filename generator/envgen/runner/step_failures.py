"""What is said of a step that did not end well."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from envgen.diagnosis.search import NOTE
from envgen.model import Finding
from envgen.steps import STEPS
from envgen.util.text import plain

_NO_SPACE = re.compile(rb"(?im)^.*(No space left on device|Disk quota exceeded).*$")
# Linux's numbers, which are not every host's.
_TRY_BISECT = "`envgen bisect` finds out whether another toolchain passes."
_SIGNALS = {
    2: "SIGINT",
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGBUS",
    8: "SIGFPE",
    9: "SIGKILL",
    11: "SIGSEGV",
    13: "SIGPIPE",
    15: "SIGTERM",
}


@dataclass(frozen=True, kw_only=True)
class Failure:
    step: str
    status: Literal["failed", "timeout", "error"]
    findings: tuple[Finding, ...]
    exit_status: int | None = None

    @property
    def signal(self) -> str | None:
        """The signal that ended the step, which a shell reports as 128 and its number."""
        return _SIGNALS.get((self.exit_status or 0) - 128)


def full_disk(free_kib: int, ending: bytes) -> Finding | None:
    complaint = _NO_SPACE.search(ending)
    if free_kib >= 64 and not (complaint and free_kib < 2**20):
        return None
    return Finding(
        id="disk-full",
        kind="machine",
        cause="The engine's disk is full.",
        evidence=_last_line(complaint[0] if complaint else ending),
        fix="Free some space, with `envgen prune` for one, and run the test again.",
    )


def out_of_memory(step: str, ending: bytes) -> Finding:
    killed = re.search(rb"(?m)^.*\bKilled\b.*$", ending)
    return Finding(
        id="out-of-memory",
        kind="machine",
        cause=f"The {step} step ran out of memory, and the kernel ended a process.",
        evidence=_last_line(killed[0] if killed else ending),
        fix="Give it more with --memory or in the engine's settings, run fewer environments"
        " at once with --parallel, or set ENVGEN_JOBS lower under `env`.",
    )


def timed_out(step: str, seconds: float | None, ending: bytes) -> Finding:
    return Finding(
        id="timeout",
        cause=f"The {step} step was ended at its timeout of {seconds:g} s.",
        evidence=_last_line(ending),
        fix="Raise project.timeout or --timeout if the step is slow. If it hangs, this line was"
        " its last.",
    )


def too_much_output(step: str, dropped: int) -> Finding:
    return Finding(
        cause=f"The {step} step printed too much output: its log keeps the start and the end.",
        evidence=f"[envgen left out {dropped:,} bytes of output]",
        fix="Have it print less, or write to a file and name that under project.artifacts.",
    )


def unexplained(step: str, status: int, ending: bytes) -> Finding:
    cause = f"The {step} step ended with exit status {status}."
    if signal := _SIGNALS.get(status - 128):
        crash = " (a segmentation fault)" if signal == "SIGSEGV" else ""
        cause = f"The {step} step was ended by the signal {signal}{crash}."
    return Finding(cause=cause, evidence=_last_line(ending), fix="")


def with_next_step(finding: Finding, step: str, *, no_network: bool) -> Finding:
    """Say what to try for a failure with no known cause."""
    fix = _TRY_BISECT
    if no_network and STEPS[step].is_test:
        fix += f" The {step} step has no network; if it needs one, add it to `project.network`."
    return replace(finding, fix=fix, kind="unknown")


def with_direct_network(findings: list[Finding], step: str, *, tried: bool) -> list[Finding]:
    """Name the setting for a step that could download only through the proxy, and went round it.

    `tried` is the kernel's word. That may be a harmless lookup, so it does not outrank an error.
    """
    cause = f"A program in the {step} step tried the network directly, and not through the proxy."
    fix = (
        "Have it use https_proxy, so that its downloads are locked. Or set "
        f"`project.direct_network: [{step}]`, and run `envgen allow`."
    )
    if any(each.id == "no-network" for each in findings):
        return [replace(f, cause=cause, fix=fix) if f.id == "no-network" else f for f in findings]
    if not tried:
        return findings
    note = Finding(id="no-network", kind="network", cause=NOTE + cause, evidence="", fix=fix)
    return [*findings, note]


def _last_line(output: bytes) -> str:
    text = plain(output.decode(errors="replace"))
    return text.strip().rpartition("\n")[2][-600:]
