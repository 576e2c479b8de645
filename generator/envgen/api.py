"""The Python interface: load a matrix, build its images, run a command, test the project."""

import logging
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from envgen import results, workflow
from envgen.errors import InputError
from envgen.matrix.asks import require_consent
from envgen.model import Image, Result, Selection, Toolchain, Use
from envgen.settings import Settings

if TYPE_CHECKING:
    from envgen.engine.connection import Engine
    from envgen.sandbox.job import Job

_LOG = logging.getLogger("envgen")


def load(
    file: str | os.PathLike[str] | None = None,
    *,
    names: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    source: str | os.PathLike[str] | None = None,
    locked: bool = False,
    offline: bool = False,
) -> "Matrix":
    """Read a matrix, by default ./envgen.yaml, with no engine and no network.

    The other arguments mean what the command line's do. Raises InputError if any is wrong.
    """
    if source is not None and not Path(source).is_dir():
        raise InputError(f"The source {source} is not a directory.")
    query = workflow.Query(
        names=_several(names),
        file=None if file is None else Path(file).absolute(),
        where=_several(where),
        source=None if source is None else Path(source).absolute(),
        directory=Path.cwd(),
        use=Use.MATRIX,
    )
    given = {"-f": file, "--source": source}
    arguments = [word for k, v in given.items() if v is not None for word in (k, os.fspath(v))]
    return Matrix(query, arguments, query.settings(offline=offline), locked)


class Matrix:
    """The environments that `load` selected. Each method makes the lock and images it lacks."""

    environments: Mapping[str, Toolchain]
    """Each environment's axes and variants, by its name."""

    rejected: Mapping[str, str]
    """Why each combination that cannot work was refused, by its name."""

    exit_status: int | None = None
    """What `envgen test` would have exited with, for the last call of `test`."""

    def __init__(
        self, query: workflow.Query, arguments: Sequence[str], settings: Settings, locked: bool
    ) -> None:
        self._query, self._arguments = query, tuple(arguments)
        self._settings, self._locked = settings, locked
        self._adopt(query.select())

    def build(self) -> list[Image]:
        """Make each environment's image. One that could not be made has a `problem`."""
        engine = self._connect(Use.PACKAGES, self._selections)
        return workflow.build(self._selections, engine, Logging(), locked=self._locked)

    def test(self, *, options: str | Sequence[str] = (), cache: bool = True) -> list[Result]:
        """Test the project in each environment. `options` are added to the configure step's."""
        from envgen.sandbox.options import RunOptions

        chosen = RunOptions(
            locked=self._locked,
            cache=cache,
            configure_options=_several(options),
            reproduce_args=self._arguments,
        )
        self.exit_status = None
        require_consent(self._selections, Use.TESTS)
        run = workflow.test(
            self._query, self._settings, chosen, Logging(), selections=self._selections
        )
        self.environments = dict(run.expected)  # the engine's platform may have changed them
        self.rejected = {each.name: each.reason for each in run.rejected}
        self.exit_status = results.exit_status(run)
        for gap in results.gaps(run):
            _LOG.warning("%s %s", gap.cause, gap.fix)
        return list(run.results)

    def run(self, name: str, command: str | Sequence[str]) -> subprocess.CompletedProcess[str]:
        """Run a command in the source directory, as the caller. Text is a bash script."""
        from envgen.sandbox import shell
        from envgen.sandbox.options import RunOptions

        job, engine = self._prepare(name)
        words = as_words(command)
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
            status = shell.run_interactive(
                job, engine, RunOptions(), Logging(), words, streams=streams
            )
            output.seek(0)
            errors.seek(0)
            return completed(command, status, output.read(), errors.read())

    def _prepare(self, name: str) -> tuple["Job", "Engine"]:
        self._require(name)
        engine = self._connect(Use.CONTAINER, workflow.narrowed(self._selections, [name]))
        self._require(name)  # the engine's platform may have ruled it out
        selection = workflow.narrowed(self._selections, [name])[0]
        return workflow.prepare_job(selection, engine, Logging(), locked=self._locked), engine

    def _require(self, name: str) -> None:
        if name not in self.environments:
            known = ", ".join(self.environments)
            raise InputError(f"No environment is named {name!r}.", f"Use {known}.")

    def _connect(self, use: Use, used: Sequence[Selection]) -> "Engine":
        require_consent(used, use)
        engine, selections = workflow.connect(
            self._query, self._settings, Logging(), self._selections
        )
        if selections is not self._selections:
            self._adopt(selections)
        return engine

    def _adopt(self, selections: Sequence[Selection]) -> None:
        self._selections = selections
        self.environments = {e.name: e.toolchain for s in selections for e in s.environments}
        self.rejected = {each.name: each.reason for s in selections for each in s.rejected}


class Logging:
    """The Progress of a library, which prints nothing itself."""

    def update(self, name: str, activity: str) -> None:
        _LOG.info("%s: %s", name, activity)

    def finish(self, name: str, outcome: str) -> None:
        self.update(name, outcome)

    def verdict(self, result: Result) -> None:
        self.update(result.name, result.verdict)

    def message(self, message: str) -> None:
        _LOG.warning("%s", message)


def as_words(command: str | Sequence[str]) -> list[str]:
    if not command:
        raise InputError("The command is empty.")
    if isinstance(command, str):
        return ["bash", "-e", "-o", "pipefail", "-c", command]
    return list(map(os.fspath, command))


def completed(
    command: str | Sequence[str], status: int, *streams: bytes | None
) -> subprocess.CompletedProcess[str]:
    output, errors = ((stream or b"").decode(errors="replace") for stream in streams)
    return subprocess.CompletedProcess(command, status, output, errors)


def _several(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
