"""What a worker sends back. To the client, all of it is a stranger's."""

import json
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from envgen import limits, results
from envgen.errors import InputError
from envgen.lockfile.downloads import Download, Downloads, load_downloads
from envgen.model import Environment, Finding, Result
from envgen.project_files import OutputDirectory
from envgen.runner.results_writer import blank_result
from envgen.sandbox.options import RunOptions
from envgen.util import typed_json
from envgen.util.text import plain, quote

DOWNLOADS = "downloads.json"
_LONGEST_PROBLEM = 4000
_MALFORMED = (InputError, ValueError, TypeError, AttributeError, OverflowError, RecursionError)
_FIX = "Run `envgen doctor` on the worker's machine, and read the worker's log."


@dataclass(frozen=True, kw_only=True)
class WorkerReply:
    """The files of a run of one environment, or why there are none. It travels as a dict."""

    problem: str = ""
    fix: str = _FIX
    results: bytes = b""
    downloads: bytes = b"{}"
    log: bytes | None = None
    record: bytes | None = None  # the build record
    artifacts: Sequence[tuple[str, bool, bytes]] = ()  # name, whether it is a program, contents


def collect(output: Path, name: str) -> WorkerReply:
    """Read what a run wrote, on the worker."""
    run = results.read(output / results.NAME)
    if not run.results:
        reasons = "; ".join(each.reason for each in run.rejected)
        return WorkerReply(problem=f"The worker rejected the environment: {reasons}")
    log, directory = run.results[0].log, output / results.artifacts_of(name)
    files = [path for path in directory.rglob("*") if path.is_file()]
    record = output / results.record_of(name)
    sent = [path for path in (log, record, *files) if path and path.exists()]
    if sum(path.stat().st_size for path in sent) > limits.WORKER_REPLY:
        return WorkerReply(
            problem=f"The artifacts are larger than the limit of {_largest_reply()} on a cluster.",
            fix="Narrow project.artifacts.",
        )
    artifacts = []
    for path in files:
        is_program = bool(path.stat().st_mode & 0o100)
        artifacts.append((str(path.relative_to(directory)), is_program, path.read_bytes()))
    return WorkerReply(
        results=(output / results.NAME).read_bytes(),
        downloads=(output / DOWNLOADS).read_bytes(),
        log=log.read_bytes() if log else None,
        record=record.read_bytes() if record in sent else None,
        artifacts=artifacts,
    )


def receive(
    data: object,
    environment: Environment,
    output: OutputDirectory,
    options: RunOptions,
    locked: Downloads,
) -> tuple[Result, list[Download] | None]:
    """Check a reply, and put its log, build record and artifacts where a local run does.

    Gives the result, and the downloads if the environment ran.
    """
    try:
        reply = typed_json.load(WorkerReply, data)
        if reply.problem:
            return _error(environment, reply.problem, reply.fix), None
        _check_files(reply)
        result, downloads = _result_in(reply, environment), _downloads_in(reply, locked)
    except _MALFORMED as error:
        return _error(environment, f"The worker's reply is refused: {error}", _FIX), None
    log, artifacts = results.log_of(environment.name), results.artifacts_of(environment.name)
    if reply.log is not None:
        output.write(log, reply.log)
    output.remove(results.record_of(environment.name))
    if reply.record is not None:
        output.write(results.record_of(environment.name), reply.record)
    output.remove(artifacts)
    for name, is_program, contents in reply.artifacts:
        output.write(artifacts / name, contents, 0o755 if is_program else 0o644)
    # The failed build tree stays on the worker, so a shell here would not find it.
    again = ["envgen", "test", result.name, *["--gpus"] * options.gpus, *options.reproduce_args]
    return replace(
        result,
        log=None if reply.log is None else output.path / log,
        reproduce=result.reproduce and shlex.join(again),
    ), downloads


def _error(environment: Environment, problem: str, fix: str) -> Result:
    cause, fix = plain(problem[:_LONGEST_PROBLEM]), plain(fix[:_LONGEST_PROBLEM])
    finding = Finding(cause=cause, evidence="", fix=fix)
    return replace(blank_result(environment), step="image", findings=(finding,))


def _largest_reply() -> str:
    return f"{limits.WORKER_REPLY // limits.GIB} GiB"


def _check_files(reply: WorkerReply) -> None:
    size = len(reply.log or b"") + len(reply.record or b"")
    size += sum(len(contents) for _, _, contents in reply.artifacts)
    if size > limits.WORKER_REPLY or len(reply.artifacts) > limits.RETURNED_FILES:
        raise ValueError(
            f"it is past the limit of {_largest_reply()} or {limits.RETURNED_FILES:,} files"
        )
    for name, _, _ in reply.artifacts:
        if not _is_plain_path(name):
            raise ValueError(f"it has an artifact named {quote(name)}")


def _is_plain_path(name: str) -> bool:
    """Tell whether a name stays below its directory, and a file system can hold it."""
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or "\0" in name:
        return False
    fit = all(len(part.encode(errors="surrogateescape")) <= 255 for part in path.parts)
    return fit and 0 < len(path.parts) <= limits.RETURNED_DEPTH


def _result_in(reply: WorkerReply, environment: Environment) -> Result:
    """Take the outcome. Which environment it is, and what is expected of that, is known here."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, results.NAME)
        path.write_bytes(reply.results)
        (result,) = results.read(path).results
    own = blank_result(environment)
    gpu = {"gpu": result.toolchain["gpu"]} if "gpu" in result.toolchain else {}
    return replace(
        result,
        name=own.name,
        toolchain={**own.toolchain, **gpu},
        allowed=own.allowed,
        tests_expected=own.tests_expected,
    )


def _downloads_in(reply: WorkerReply, locked: Downloads) -> list[Download]:
    """Take what is new. Only `lock --update` moves what the lock holds."""
    if len(reply.downloads) > limits.WORKER_DOWNLOADS:
        raise ValueError(f"its downloads take over {limits.WORKER_DOWNLOADS // limits.MIB} MiB")
    downloads = load_downloads(json.loads(reply.downloads))
    for url in downloads.keys() & locked.keys():
        used, held = downloads[url], locked[url]
        moved = any(used.refs.get(name, commit) != commit for name, commit in held.refs.items())
        is_other = not held.status and (used.sha256, used.code) != (held.sha256, held.code)
        if moved or (is_other and not (held.is_index and used.is_index)):
            raise ValueError(f"it has another {quote(url)} than the lock")
    return list(downloads.values())
