"""What comes back from a container: test reports and artifacts."""

import re
import shutil
import tarfile
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from envgen import limits
from envgen.engine.containers import Container, TooMuchOutput
from envgen.errors import EngineError, InputError
from envgen.layout import GOOGLETEST_REPORTS, SOURCE, STATE
from envgen.model import Case
from envgen.runner.test_reports import MAX_MESSAGE, NotAReport, read_cases
from envgen.sandbox.config import Sandbox
from envgen.sandbox.job import Job
from envgen.util import log
from envgen.util.returned_tar import plain_files
from envgen.util.text import listing

_RAN = f"{STATE}/tests.ran"  # left by a runner that writes no report
_NONE_RAN = f"{STATE}/tests.none"  # and its reason, if it had nothing to run


@dataclass
class Reports:
    """What the files that match some patterns say."""

    cases: list[Case] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by file
    foreign: dict[str, str] = field(default_factory=dict)  # XML of another kind
    ran_uncounted: bool = False
    why_none_ran: str = ""


def collect_runner_reports(box: Container, sandbox: Sandbox) -> Reports:
    """Read the reports of the detected test runner."""
    project, system = sandbox.job.project, sandbox.steps.system
    if system is None or not project.uses_default("test"):
        return Reports()
    patterns = [pattern.format(build=project.build_dir) for pattern in system.reports]
    if system.fallback_report:
        patterns.append(system.fallback_report)
    return _collect(box, sandbox, [*patterns, _RAN, _NONE_RAN], fallback=system.fallback_report)


def passed_googletest_cases(box: Container, sandbox: Sandbox) -> list[Case]:
    """List the cases that passed beside those that were left out for want of a GPU."""
    if not sandbox.steps.left_out:
        return []
    reports = _collect(box, sandbox, [f"{GOOGLETEST_REPORTS}/*.xml"])
    return [case for case in reports.cases if case.status == "passed"]


def collect_junit_reports(box: Container, sandbox: Sandbox) -> dict[str, Reports]:
    """Read the reports of each pattern of `project.junit`. A file counts only once."""
    found, seen = {}, set[str]()
    for pattern in sandbox.job.project.junit:
        found[pattern] = _collect(box, sandbox, [pattern], seen)
        seen.update(found[pattern].files)
    return found


def read_file(box: Container, user: str, path: str) -> str:
    """Give a file's text, or nothing if it is not there or is past the limit."""
    return _answer(box, user, ["timeout", "120", "cat", "--", f"{SOURCE}/{path}"])


def output_of(box: Container, user: str, command: str, jobs: int = 1) -> str:
    """Run a shell command as a step would. Give what it printed, or nothing if it failed."""
    start = ["env", f"ENVGEN_JOBS={jobs}", "/envgen/with-env", "timeout", "120"]
    return _answer(box, user, [*start, "bash", "-c", command])


def _answer(box: Container, user: str, command: Sequence[str]) -> str:
    """Ask for a hint. No verdict depends on it, so one that is too long is no error."""
    try:
        status, text = box.run(command, user=user, limit=limits.BUILD_FILE)
    except TooMuchOutput as error:
        log.debug(str(error))
        return ""
    return "" if status else text


def _collect(
    box: Container,
    sandbox: Sandbox,
    patterns: Sequence[str],
    seen: Collection[str] = (),
    fallback: str = "",
) -> Reports:
    reports, secrets = Reports(), sandbox.secrets()
    fallback_cases: list[Case] = []
    for member, file in _fetch(box, sandbox.user, "reports", patterns, limits.TEST_REPORTS):
        name = secrets.mask(member.name.removeprefix("./"))
        reports.files.append(name)
        try:
            if name == _RAN:
                reports.ran_uncounted = True
            elif name == _NONE_RAN:
                reports.why_none_ran = " ".join(
                    file.read(MAX_MESSAGE).decode(errors="replace").splitlines()
                )
            elif name == fallback:
                fallback_cases = read_cases(name, file, secrets)
            elif name not in seen:
                reports.cases += read_cases(name, file, secrets)
        except NotAReport as error:
            reports.foreign[name] = secrets.mask(str(error))
        except ValueError as error:
            reports.unreadable[name] = secrets.mask(str(error))
        if len(reports.cases) > limits.TEST_CASES:
            raise _past_limit("reports", patterns, f"{limits.TEST_CASES:,} tests")
    reports.cases = reports.cases or fallback_cases
    return reports


def collect_artifacts(box: Container, user: str, job: Job, directory: Path) -> list[str]:
    """Copy each pattern's files to `directory`, and give the required ones that matched nothing.

    A file keeps its path from the pattern's first wildcard on, or all of it if that is taken.
    """
    taken: dict[PurePosixPath, PurePosixPath] = {}
    unmatched, room = list(job.project.artifacts), limits.ARTIFACTS
    patterns = list(dict.fromkeys([*job.project.artifacts, *job.project.optional_artifacts]))
    for pattern in patterns:
        fixed = PurePosixPath(re.sub(r"[*?[].*", "*", pattern)).parent
        for member, file in _fetch(box, user, "artifacts", [pattern], limits.ARTIFACTS):
            room -= member.size
            if room < 0:
                raise _past_limit("artifacts", patterns, _in_mib(limits.ARTIFACTS))
            unmatched = [other for other in unmatched if other != pattern]
            path = PurePosixPath(member.name)
            short = path.relative_to(fixed) if path.is_relative_to(fixed) else path
            parts = (short if taken.setdefault(short, path) == path else path).parts
            target = directory.joinpath(*(part for part in parts if part.strip("/.")))
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            target.chmod(0o755 if member.mode & 0o100 else 0o644)
    return [each for each in unmatched if each not in job.project.optional_artifacts]


def _fetch(
    box: Container, user: str, kind: str, patterns: Sequence[str], limit: int
) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
    """Give the "reports" or the "artifacts" that match some patterns."""
    command = ["/envgen/collect", "reports" if kind == "reports" else "files", *patterns]
    with tempfile.TemporaryFile(dir=box.engine.owner.scratch) as archive:
        try:
            # tar's status is 1 for a file that changed as it was read.
            if box.stream(command, archive.write, user=user, limit=limit) > 1:
                raise EngineError(f"The {kind} could not be read from the container.")
            for count, (member, file) in enumerate(plain_files(archive), 1):
                if count > limits.RETURNED_FILES:
                    raise _past_limit(kind, patterns, f"{limits.RETURNED_FILES:,} files")
                if member.name.count("/") > limits.RETURNED_DEPTH:
                    raise _past_limit(kind, patterns, f"{limits.RETURNED_DEPTH} nested directories")
                yield member, file
        except TooMuchOutput:
            raise _past_limit(kind, patterns, _in_mib(limit)) from None
        except tarfile.TarError as error:
            raise EngineError(f"The {kind} could not be read from the container: {error}") from None


def _in_mib(size: int) -> str:
    return f"{size // limits.MIB:,} MiB"


def _past_limit(kind: str, patterns: Sequence[str], limit: str) -> InputError:
    own = [each.removeprefix(f"{STATE}/") for each in patterns if each not in (_RAN, _NONE_RAN)]
    return InputError(
        f"The {kind} in {listing(own, 3)} are past the limit of {limit}.",
        "Have the steps write less there, or narrow the pattern.",
    )
