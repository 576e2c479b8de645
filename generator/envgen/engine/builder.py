"""Building images through the engine's client: buildx for Docker, and Podman's own."""

import functools
import json
import re
import subprocess
import threading
from pathlib import Path
from typing import Any

from envgen.engine.connection import Engine, engine_errors
from envgen.engine.logins import login_for, wants_login
from envgen.errors import BuildError, DownloadError
from envgen.fetch.store import Store
from envgen.progress import Progress
from envgen.secrets import redact
from envgen.util.concurrency import run_program

BUILDX = "docker-buildx"
BUILDX_SPEC = "docker-buildx 0.19.*"  # the newest that still talks to Docker 20.10
_WHERE_KNOWN = ("--identity-label=false", "--omit-history")  # they came during Podman 4


class Builder:
    def __init__(self, engine: Engine, store: Store, progress: Progress) -> None:
        self._engine = engine
        self._store = store
        self._progress = progress
        self._program: list[str] = []
        self._guard = threading.Lock()

    def program(self) -> list[str]:
        """Find the client's own builder, or else a buildx that envgen installs for itself."""
        with self._guard:
            self._program = self._program or self._find()
        return self._program

    def build(
        self, context: Path, tag: str, *, platform: str, date: int, log: Path, cache: bool = True
    ) -> None:
        """Build a context with no network. `date` stands for the time in all that is made."""
        engine = self._engine
        command = ["build", "--network=none", f"--tag={tag}"]
        command.append(f"--platform={platform}")
        if engine.podman:
            command += ["--pull=never", "--layers=false", "--force-rm", "--http-proxy=false"]
            command += [option for option in _WHERE_KNOWN if _podman_takes(engine, option)]
            command.append("--format=docker")  # in its own format, it ignores SHELL
            if can_rewrite_timestamps(engine):
                command += [f"--source-date-epoch={date}", "--rewrite-timestamp"]
        else:
            command += ["--progress=plain", "--provenance=false"]
        if not cache:
            command.append("--no-cache")
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w") as output:
            done = self._run([*command, str(context)], stdout=output, stderr=subprocess.STDOUT)
        if done.returncode:
            with engine_errors("build an image"):
                engine.api.ping()
            raise _build_error(log, platform)

    def for_platform(self, reference: str, platform: str) -> str:
        """Give a reference to one platform's image in a registry.

        Docker cannot hold another platform's image under the name or digest of an index.
        """
        engine = self._engine
        if engine.podman or platform == engine.platform:
            return reference
        done = self._run(["imagetools", "inspect", "--raw", reference])
        if done.returncode:
            cause = redact(f"Could not find {reference}: {done.stderr.strip()}")
            login = login_for(engine, reference)
            if login.helper_error or wants_login(done.stderr):
                raise login.refusal(cause)
            raise DownloadError(cause)
        for entry in json.loads(done.stdout).get("manifests", ()):
            if "{os}/{architecture}".format_map(entry["platform"]) == platform:
                name = re.sub(r"(:[\w.-]+)?(@sha256:\w+)?$", "", reference, count=1)
                return f"{name}@{entry['digest']}"
        return reference

    def _run(self, arguments: list[str], **streams: Any) -> subprocess.CompletedProcess[str]:
        engine, program = self._engine, self.program()
        env = dict(engine.cli_env)
        if not engine.podman:
            # The engine's own builder, since another would not see the layers built before.
            env |= {"BUILDX_BUILDER": engine.context, "BUILDX_GIT_INFO": "false"}
        if Path(program[0]).name == BUILDX:
            # Call it as the client calls a plugin. Alone, it ignores DOCKER_TLS_VERIFY before 0.23.
            env["DOCKER_CLI_PLUGIN_ORIGINAL_CLI_COMMAND"] = engine.cli[0]
            program = [*program, "buildx"]
        return run_program([*program, *arguments], env=env, **streams)

    def _find(self) -> list[str]:
        engine = self._engine
        if engine.podman:
            return list(engine.cli)
        usage = run_program([*engine.cli, "buildx", "build", "--help"], env=engine.cli_env).stdout
        if "--provenance" in usage:
            return [*engine.cli, "buildx"]
        from envgen.fetch import tools

        prefix = tools.install(self._store, BUILDX, [BUILDX_SPEC], self._progress)
        return [str(prefix / "bin" / BUILDX)]


def can_rewrite_timestamps(engine: Engine) -> bool:
    return (
        engine.podman and engine.version >= (5, 6) and _podman_takes(engine, "--rewrite-timestamp")
    )


def _podman_takes(engine: Engine, option: str) -> bool:
    usage = _usage_of_podman(engine.cli, tuple(engine.cli_env.items()))
    return option.partition("=")[0] in usage.split()


@functools.cache
def _usage_of_podman(cli: tuple[str, ...], env: tuple[tuple[str, str], ...]) -> str:
    return run_program([*cli, "build", "--help"], env=dict(env)).stdout


def printed_lines(log: Path) -> list[str]:
    """Give the last lines that a build's commands printed, or else those of the builder itself."""
    text = _ending(log)
    return re.findall(r"(?m)^#\d+ \d+\.\d+ (.*\S)", text) or text.strip().splitlines()


def _ending(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 2**16))
        return file.read().decode(errors="replace")


def _build_error(log: Path, platform: str) -> BuildError:
    if re.search("(?i)exec format error", _ending(log)):
        cause = f"The image could not be built: the engine cannot run {platform} programs."
        return BuildError(cause, "Install QEMU with binfmt support.", log=log)
    evidence = "\n".join(f"  {line[:300]}" for line in printed_lines(log)[-8:])
    return BuildError("The image could not be built:", evidence=evidence, log=log)
