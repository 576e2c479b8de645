"""`doctor --full`: one environment's whole route, from its lock to a kernel on a GPU."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from envgen import diagnosis
from envgen.engine.connection import Engine
from envgen.engine.containers import Container, container
from envgen.errors import BuildError, EngineError, EnvgenError, describe_os_error
from envgen.image.ensure import ImagePlan, ensure_images, plan_images
from envgen.image.stages import Stage
from envgen.image.verify import verify
from envgen.lock.update import load_if_current
from envgen.lockfile.queries import versions_in_use
from envgen.matrix.lock_location import with_private_lock
from envgen.model import CUDA_STUB_CONF, Progress, Selection
from envgen.repositories.downloader import Downloader
from envgen.sandbox import gpus
from envgen.util import log

_SAMPLE = Path(__file__).with_name("cuda_sample.sh")
_CUDA_STAGES = ("nvcc", "cmake", "load", "run")
STAGES = ("lock", "build", "check", *_CUDA_STAGES, "verify")
_TIMEOUT = 1800  # seconds; an old cuBLAS compiles itself for a newer GPU when it starts
_TIMED_OUT = 124


@dataclass(frozen=True, kw_only=True)
class Outcome:
    name: str
    status: Literal["ok", "problem", "skipped"]
    detail: str
    seconds: float = 0.0
    fix: str = ""
    log: str = ""  # of a problem


class _Failed(Exception):
    def __init__(self, detail: str, log: str = "", fix: str = "") -> None:
        super().__init__(detail)
        self.log, self.fix = log, fix


class _Skipped(Exception):
    """The stage does not apply here."""


def skipped(names: tuple[str, ...], reason: str) -> list[Outcome]:
    return [Outcome(name=name, status="skipped", detail=reason) for name in names]


class FullCheck:
    """Runs the stages for a selection of one environment. A failure stops only what needs it."""

    def __init__(
        self, selection: Selection, engine: Engine, progress: Progress, *, expect_gpu: bool
    ) -> None:
        self._selection, self._engine, self._progress = selection, engine, progress
        self._expect_gpu = expect_gpu
        (self._environment,) = selection.environments
        self._plan: ImagePlan
        self._leaf: Stage
        self.versions: Mapping[str, str] = {}  # of its components and packages, once it is locked

    def outcomes(self) -> Iterator[Outcome]:
        for name, action in (("lock", self._lock), ("build", self._build)):
            yield (outcome := self._attempt(name, action))
            if outcome.status != "ok":
                yield from skipped(STAGES[STAGES.index(name) + 1 :], f"{name} failed")
                return
        yield self._attempt("check", self._check)
        if self._environment.toolchain.get("cuda", "none") == "none":
            yield from skipped(_CUDA_STAGES, "the environment has no CUDA")
        else:
            yield from self._cuda_outcomes()
        yield self._attempt("verify", self._verify)

    def _attempt(self, name: str, action: Callable[[], str]) -> Outcome:
        self._progress.update("doctor", name)
        started = time.monotonic()
        try:
            outcome = Outcome(name=name, status="ok", detail=action())
        except _Skipped as reason:
            outcome = Outcome(name=name, status="skipped", detail=str(reason))
        except _Failed as failure:
            outcome = _problem(name, str(failure), failure.log, failure.fix)
        except EnvgenError as error:
            log.traceback(error)
            log_file = error.log if isinstance(error, BuildError) else None
            outcome = _problem(name, str(error), _read(log_file))
        except OSError as error:
            outcome = _problem(name, describe_os_error(error))
        self._progress.finish("doctor", f"{name}: {outcome.status}")
        return replace(outcome, seconds=round(time.monotonic() - started, 1))

    def _lock(self) -> str:
        """Use the project's lock if it has the environment, and never write it."""
        selection, home = self._selection, self._engine.settings.home
        if not load_if_current(selection, home, locked=False):
            selection = replace(selection, matrix=with_private_lock(selection.matrix, home))
        self._plan = plan_images(selection, self._engine, self._progress)
        (leaf,) = self._plan.leaves
        if not isinstance(leaf, Stage):
            raise leaf
        self._leaf, locked = leaf, self._plan.locked
        entry = locked.solved(self._environment)
        self.versions = versions_in_use(locked.lock, entry, self._environment.recipe)
        count = sum(len(stage.files) for stage in leaf.chain())
        size = sum(stage.size for stage in leaf.chain()) / 2**20
        return f"{count} files, {size:.0f} MiB, on {leaf.base.image or 'a bootstrapped base'}"

    def _build(self) -> str:
        return f"{self._leaf.tag}, {self._image(check=False)}"

    def _check(self) -> str:
        self._image(check=True)
        return ", ".join(part.name for part in self._environment.recipe.parts if part.check)

    def _image(self, *, check: bool) -> str:
        (image,) = ensure_images(self._plan, self._engine, self._progress, check=check)
        if not image.image:
            raise BuildError(image.problem, log=image.log)
        return image.status

    def _verify(self) -> str:
        downloader = Downloader(self._engine, self._progress)
        found = verify(self._leaf, self._environment.name, downloader)
        if found.differences:
            detail = f"{len(found.differences)} of {found.files} files differ in a rebuild"
            raise _Failed(detail, "\n".join(found.differences))
        return f"all {found.files} files are the same in a rebuild"

    def _cuda_outcomes(self) -> Iterator[Outcome]:
        gpu = self._find_gpu()
        with ExitStack() as stack:
            try:
                box = self._start(stack, gpu)
            except EngineError as error:
                yield _problem("nvcc", str(error))
                yield from skipped(_CUDA_STAGES[1:], "the container did not start")
                return
            builds = [
                self._attempt("nvcc", lambda: self._sample(box, "with_nvcc", gpu)),
                self._attempt("cmake", lambda: self._sample(box, "with_cmake", gpu)),
            ]
            yield from builds
            if not any(outcome.status == "ok" for outcome in builds):
                yield from skipped(("load", "run"), "no program was built")
                return
            yield self._attempt("load", lambda: self._sample(box, "load", gpu))
            yield self._attempt("run", lambda: self._run_on_gpu(box, gpu))

    def _find_gpu(self) -> gpus.Gpu | EngineError:
        try:
            return gpus.discover(self._engine, self._leaf.tag)[0]
        except EngineError as error:
            return error

    def _start(self, stack: ExitStack, gpu: gpus.Gpu | EngineError) -> Container:
        if not isinstance(gpu, gpus.Gpu):
            return stack.enter_context(container(self._engine, self._leaf.tag))
        request = gpus.request(self._engine, gpu.id)
        box = stack.enter_context(
            container(self._engine, self._leaf.tag, security_opt=["label=disable"], **request)
        )
        status, output = box.run(["sh", "-c", f"rm -f {CUDA_STUB_CONF} && ldconfig"])
        if status:
            raise EngineError(f"The stub could not be taken off the loader's path. {output}")
        return box

    def _run_on_gpu(self, box: Container, gpu: gpus.Gpu | EngineError) -> str:
        if isinstance(gpu, gpus.Gpu):
            return self._sample(box, "run", gpu)
        if self._expect_gpu:
            raise gpu
        raise _Skipped("there is no GPU")

    def _sample(self, box: Container, function: str, gpu: gpus.Gpu | EngineError) -> str:
        """Run a function of the script, and give its last line."""
        variables = {
            **self._environment.env,
            "CUBLAS": "ON" if self._has_cublas() else "OFF",
            "DRIVER": self._environment.toolchain["driver"],
            "GPU": f"{gpu.model}, driver {gpu.driver}" if isinstance(gpu, gpus.Gpu) else "",
        }
        command = ["timeout", str(_TIMEOUT), "bash", "-c", _SAMPLE.read_text(), "sample", function]
        status, output = box.run(command, env=variables)
        if status == _TIMED_OUT:
            raise _Failed(f"it did not end in {_TIMEOUT // 60} minutes", output)
        if status or not output.strip():
            raise self._diagnosed(status, output)
        return output.strip().splitlines()[-1]

    def _has_cublas(self) -> bool:
        (cuda,) = (part for part in self._environment.recipe.parts if part.name == "cuda")
        whole = self._environment.toolchain["driver"] == "host" or cuda.provider == "apt"
        return whole or any("cublas" in name for name in cuda.packages.apt + cuda.packages.conda)

    def _diagnosed(self, status: int, output: str) -> _Failed:
        path = self._engine.owner.scratch / "sample.log"
        path.write_text(output, encoding="utf-8")
        system = diagnosis.System()
        system.versions = self.versions
        for finding in diagnosis.diagnose(path, system):
            if finding.id:
                return _Failed(finding.cause, output, finding.fix)
        return _Failed(f"it ended with status {status}", output)


def _problem(name: str, message: str, output: str = "", fix: str = "") -> Outcome:
    """A message of several lines goes on with what a tool printed, which a log has in full."""
    detail, _, rest = message.strip().partition("\n")
    return Outcome(name=name, status="problem", detail=detail, fix=fix, log=output or rest)


def _read(path: Path | None) -> str:
    return path.read_text("utf-8", errors="replace") if path and path.exists() else ""
