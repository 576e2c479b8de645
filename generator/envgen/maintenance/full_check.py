"""`doctor --full`: takes one environment from its lock to a kernel on a GPU.

The CUDA stages test the project in sample/, as `envgen test` would.
"""

import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from envgen import paths, results, workflow
from envgen.engine.connection import Engine
from envgen.errors import BuildError, EngineError, EnvgenError, describe_os_error
from envgen.image.ensure import plan_images
from envgen.image.stages import Stage
from envgen.image.verify import verify
from envgen.lockfile.queries import versions_in_use
from envgen.model import Finding, Selection
from envgen.progress import NullProgress, Progress
from envgen.project import Project
from envgen.repositories.downloader import Downloader
from envgen.sandbox import gpus
from envgen.sandbox.options import RunOptions
from envgen.util import log

_CUDA_STAGES = ("nvcc", "cmake", "load", "run")
STAGES = ("lock", "build", "check", *_CUDA_STAGES, "verify")
_TIMEOUT = 1800  # seconds; an old cuBLAS compiles itself for a newer GPU when it starts
_OUTPUT = "output.txt"  # where sample/stage.sh keeps what it printed


@dataclass(frozen=True, kw_only=True)
class StageResult:
    name: str
    status: Literal["ok", "problem", "skipped"]
    detail: str
    seconds: float = 0.0
    fix: str = ""
    log: str = ""  # of a problem


def skipped(names: Sequence[str], reason: str) -> list[StageResult]:
    return [StageResult(name=name, status="skipped", detail=reason) for name in names]


class FullCheck:
    """Runs the stages for a selection of one environment. A failure stops only what needs it."""

    def __init__(
        self, selection: Selection, engine: Engine, progress: Progress, *, expect_gpu: bool
    ) -> None:
        self._selection, self._engine, self._progress = selection, engine, progress
        self._expect_gpu = expect_gpu
        (self._environment,) = selection.environments
        self._leaf: Stage
        self.versions: Mapping[str, str] = {}  # of its components and packages, once it is locked

    def stages(self) -> Iterator[StageResult]:
        for name, action in (("lock", self._lock), ("build", self._build)):
            yield (stage := self._attempt(name, action))
            if stage.status != "ok":
                yield from skipped(STAGES[STAGES.index(name) + 1 :], f"{name} failed")
                return
        yield (check := self._attempt("check", self._check))
        if self._environment.toolchain.get("cuda", "none") == "none":
            yield from skipped(_CUDA_STAGES, "the environment has no CUDA")
        elif check.status != "ok":
            yield from skipped(_CUDA_STAGES, "check failed")
        else:
            yield from self._cuda_stages()
        yield self._attempt("verify", self._verify)

    def _attempt(self, name: str, action: Callable[[], str]) -> StageResult:
        self._progress.update("doctor", name)
        started = time.monotonic()
        try:
            stage = StageResult(name=name, status="ok", detail=action())
        except EnvgenError as error:
            log.traceback(error)
            stage = _problem(name, error)
        except OSError as error:
            stage = StageResult(name=name, status="problem", detail=describe_os_error(error))
        self._progress.finish("doctor", f"{name}: {stage.status}")
        return replace(stage, seconds=round(time.monotonic() - started, 1))

    def _lock(self) -> str:
        self._selection = workflow.with_copy_of_lock(self._selection, self._engine.settings.home)
        plan = plan_images(self._selection, self._engine, self._progress)
        (leaf,) = plan.leaves
        if not isinstance(leaf, Stage):
            raise leaf
        self._leaf, entry = leaf, plan.locked.solved(self._environment)
        self.versions = versions_in_use(plan.locked.lock, entry, self._environment.recipe)
        count = sum(len(stage.files) for stage in leaf.chain())
        size = sum(stage.size for stage in leaf.chain()) / 2**20
        return f"{count} files, {size:.0f} MiB, on {leaf.base.image or 'a bootstrapped base'}"

    def _build(self) -> str:
        return f"{self._leaf.tag}, {self._image(check=False)}"

    def _check(self) -> str:
        self._image(check=True)
        return ", ".join(part.name for part in self._environment.recipe.parts if part.check)

    def _image(self, *, check: bool) -> str:
        (image,) = workflow.build([self._selection], self._engine, self._progress, check=check)
        if image.finding:
            raise _error(image.finding, image.log)
        return image.status

    def _verify(self) -> str:
        found = verify(self._leaf, self._environment.name, Downloader(self._engine, self._progress))
        if found.differences:
            cause = f"{len(found.differences)} of {found.files} files differ in a rebuild"
            raise BuildError(cause, evidence="\n".join(found.differences))
        return f"all {found.files} files are the same in a rebuild"

    def _cuda_stages(self) -> Iterator[StageResult]:
        nvcc = self._attempt("nvcc", lambda: self._sample(["with_nvcc"]))
        cmake = self._attempt("cmake", lambda: self._sample(["with_cmake"]))
        yield from (nvcc, cmake)
        builds = [f"with_{stage.name}" for stage in (nvcc, cmake) if stage.status == "ok"]
        if not builds:
            yield from skipped(("load", "run"), "no program was built")
            return
        try:
            gpu = gpus.discover(self._engine, self._leaf.tag)[0]
        except EngineError as error:
            yield self._attempt("load", lambda: self._sample(builds, "load"))
            if self._expect_gpu:
                yield _problem("run", error)
            else:
                yield from skipped(["run"], "there is no GPU")
        else:
            yield self._attempt("load", lambda: self._sample(builds, "load", gpu))
            yield self._attempt("run", lambda: self._sample(builds, "run", gpu))

    def _sample(self, builds: Sequence[str], test: str = "", gpu: gpus.Gpu | None = None) -> str:
        """Test the sample with these functions of its script, and give the last one's summary."""
        source = paths.outputs(self._engine.settings.home) / "doctor"
        shutil.copytree(Path(__file__).with_name("sample"), source, dirs_exist_ok=True)
        tests = (f"bash stage.sh {test}",) if test else ()
        project = Project.of(
            source=source,
            configure=(),
            build=tuple(f"bash stage.sh {each}" for each in builds),
            test=() if gpu else tests,
            gpu_test=tests if gpu else (),
            tests_only_compile=True,  # with no GPU, its programs are only inspected
            artifacts=(_OUTPUT,),
            network=(),
            timeout=_TIMEOUT,
        )
        variables = {
            **self._environment.env,
            "CUBLAS": "ON" if self._has_cublas() else "OFF",
            "DRIVER": self._environment.toolchain["driver"],
            "GPU": f"{gpu.model}, driver {gpu.driver}" if gpu else "",
        }
        environment = replace(self._environment, project=project, env=variables)
        selection = replace(self._selection, environments=(environment,))
        output = self._engine.owner.scratch / "doctor"
        options = RunOptions(locked=True, cache=False, gpus=gpu is not None, output=output)
        (result,) = workflow.test_on_engine(
            [selection], self._engine, options, NullProgress()
        ).results
        if result.status not in ("passed", "built"):
            raise _error(result.findings[0], result.log)
        printed = output / results.artifacts_of(result.name) / _OUTPUT
        return printed.read_text("utf-8", errors="replace").strip().rpartition("\n")[2]

    def _has_cublas(self) -> bool:
        (cuda,) = (part for part in self._environment.recipe.parts if part.name == "cuda")
        whole = self._environment.toolchain["driver"] == "host" or cuda.provider == "apt"
        return whole or any("cublas" in name for name in cuda.packages.apt + cuda.packages.conda)


def _error(finding: Finding, log_file: Path | None) -> BuildError:
    fix = "" if finding.kind == "unknown" else finding.fix  # the sample cannot be bisected
    return BuildError(finding.cause, fix, evidence=finding.evidence, log=log_file)


def _problem(name: str, error: EnvgenError) -> StageResult:
    """Report an error in one row. What does not fit there stands in for a log."""
    detail, *rest = error.cause.strip().splitlines()
    text = "\n".join([*rest, error.evidence]).strip()
    if isinstance(error, BuildError) and error.log and error.log.exists():
        text = error.log.read_text("utf-8", errors="replace")
    return StageResult(name=name, status="problem", detail=detail, fix=error.fix, log=text)
