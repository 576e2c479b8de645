"""The one way in which envgen runs git on the host.

A checkout's configuration can name programs in dozens of settings, so git never gets to read it:
see `git_repository.Repository.ask`. `run_git` is for the repositories that envgen makes itself.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from envgen.errors import InputError
from envgen.util import log
from envgen.util.concurrency import cancellable, run_program

_SECONDS = 120  # for a question about a checkout, in which git may meet a pipe
# Even the user's own settings may name a path in the work tree for the first two.
_GIT = (
    *("git", "--no-pager"),
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "log.showSignature=false"),
)
_HARMLESS_VARIABLES = re.compile(r"GIT_(SSL_(?!CERT|KEY).*|PROXY_SSL.*|HTTP_.*|EXEC_PATH|TRACE.*)")
# git gives these to a hook. They tie every git command that the hook starts to its repository.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)


def run_git(
    directory: Path, *arguments: str, variables: Mapping[str, str] | None = None, **streams: Any
) -> subprocess.CompletedProcess[str]:
    """Run git on envgen's own repository in `directory`, or on none. It looks for none above."""
    env = _environment(directory, variables or {})
    command = [*_GIT, *arguments]
    return run_program(command, cwd=directory, env=env, errors="surrogateescape", **streams)


def run_unconfigured(
    directory: Path, *arguments: str, variables: Mapping[str, str] | None = None, **streams: Any
) -> subprocess.CompletedProcess[str]:
    """Run git with none of the user's or the system's configuration, and with no netrc."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or _HARMLESS_VARIABLES.fullmatch(name)
    }
    env |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "NETRC"), os.devnull)
    env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}
    env |= variables or {}
    command = [*_GIT, *arguments]
    return run_program(command, cwd=directory, env=env, errors="surrogateescape", **streams)


def query_git(
    directory: Path, arguments: Sequence[str], variables: Mapping[str, str], given: bytes = b""
) -> bytes | None:
    """Give git's exact output, or None if it fails or is not installed. It can fetch nothing."""
    if not shutil.which("git"):
        return None
    fixed = {"GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "0"}
    env = _environment(directory, {**variables, **fixed})
    command, pipe = [*_GIT, *arguments], subprocess.PIPE
    log.command(command)
    with subprocess.Popen(
        command, cwd=directory, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        try:
            with cancellable(process.kill):
                output, _ = process.communicate(given, _SECONDS)
        except subprocess.TimeoutExpired:
            raise InputError(
                f"git took over {_SECONDS} s to read {directory}.",
                "Look for a pipe or a huge file among git's own files there.",
            ) from None
        finally:
            process.kill()
    return None if process.returncode else output


def records(output: bytes | None) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def _environment(directory: Path, variables: Mapping[str, str]) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return env | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_CEILING_DIRECTORIES": str(directory.resolve().parent),
        **variables,
    }
