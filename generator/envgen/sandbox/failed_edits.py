"""Keeping what was edited in a `--failed` shell, as a patch for the checkout."""

import itertools
import os
import shlex
from pathlib import Path

from envgen import limits, results
from envgen.engine.containers import Container
from envgen.errors import EngineError
from envgen.progress import Progress
from envgen.project_files import OutputDirectory
from envgen.sandbox.config import Sandbox
from envgen.secrets import Secrets
from envgen.source import checkout


def save(sandbox: Sandbox, box: Container, progress: Progress) -> None:
    """Write a patch of all edits since the test, if there are any, and say where it is."""
    patch = _masked(_read_patch(sandbox, box), sandbox.secrets())
    if not patch:
        return
    job, home = sandbox.job, sandbox.engine.settings.home
    output = OutputDirectory.of(job.matrix.output_root or job.project.source, home)
    results.ignore_in_git(output)
    path = _write(output, job.name, patch)
    repository = checkout.repository_of(job.project.source)
    top = repository.top if repository else job.project.source
    command = shlex.join(["git", "-C", str(top), "apply", str(path)])
    progress.message(f"Your edits are kept in {path}. To apply them: {command}")


def _read_patch(sandbox: Sandbox, box: Container) -> bytes:
    patch = bytearray()

    def add(data: bytes) -> None:
        if len(patch) <= limits.PATCH:
            patch.extend(data)

    status = box.stream(["/envgen/edits", "diff", sandbox.job.project.build_dir], add)
    if status or len(patch) > limits.PATCH:
        said = patch[-500:].decode(errors="replace").strip()
        cause = "No patch could be made of your edits."
        if not status:
            cause += f" It is larger than the limit of {limits.PATCH // 2**20} MiB."
        raise EngineError(
            cause,
            "They are still in the tree that"
            f" `envgen shell {sandbox.job.name} --failed` opens, until the next test.",
            evidence=said if status else "",
        )
    return bytes(patch)


def _masked(patch: bytes, secrets: Secrets) -> bytes:
    """Mask passed values in the added lines. The others must match the checkout's."""
    lines = patch.split(b"\n")
    for number, line in enumerate(lines):
        if line.startswith(b"+") and not line.startswith((b"+++ b/", b'+++ "b/')):
            lines[number] = b"+" + os.fsencode(secrets.mask_values(os.fsdecode(line[1:])))
    return b"\n".join(lines)


def _write(output: OutputDirectory, environment: str, patch: bytes) -> Path:
    """Take the next free number, unless an earlier patch is the same."""
    for number in itertools.count(1):
        name = f"edits/{environment}-{number}.patch"
        path = output.path / name
        if not output.holds(name):
            output.write(name, patch)
            break
        if path.stat().st_size == len(patch) and output.read(name, limits.PATCH) == patch:
            break
    return path
