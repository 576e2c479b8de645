"""The compile cache: one volume for all of a project's environments, tests and shells.

scripts/ccache.sh decides for each compilation whether the cache may answer it.
"""

import os
import shlex
from dataclasses import dataclass
from typing import Literal

from envgen.buildsystems.base import COMPILERS
from envgen.engine import volumes
from envgen.engine.connection import Engine
from envgen.layout import CACHE, RUN
from envgen.sandbox.job import Job
from envgen.sandbox.step_script import ProjectSteps
from envgen.util.files import digest

VOLUME_PREFIX = "envgen-cache-"


@dataclass(frozen=True, kw_only=True)
class CachePolicy:
    """How far a container may rely on the cache. The defaults are a shell's."""

    # Direct mode needs to know every file that a compiler could find.
    mode: Literal["direct", "preprocessor", "off"] = "preprocessor"
    # Names all that a build can read outside its source, for a cache that tracks none of that.
    outside_inputs: str = ""
    counts_hits: bool = False
    warnings_fail: bool = False  # the source has a pragma that makes a warning an error


def ensure_volume(engine: Engine, job: Job) -> str:
    """Make the project's cache volume if it is missing, and return its name."""
    name = VOLUME_PREFIX + digest(engine.owner.home_id, os.getuid(), str(job.project.source))
    with volumes.held(engine, name, shared=True):  # which records its use
        volumes.create(engine, name, job.project.source)
    return name


def variables(job: Job) -> dict[str, str]:
    """Give the variables that send compilers to the cache, and that keep a plain ccache safe."""
    return {
        "CCACHE_DIR": f"{CACHE}/ccache",
        "CCACHE_UMASK": "000",
        "CCACHE_COMPILERCHECK": f"string:{job.tag}",
        "CCACHE_NODIRECT": "1",
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache",
        "PYTORCH_NVCC": "ccache nvcc",
    }


def wrapper_files(
    engine: Engine, job: Job, steps: ProjectSteps, policy: CachePolicy
) -> dict[str, bytes]:
    """Give the files below /envgen that ccache.sh reads for every compilation."""
    settings = {
        "directory": f"{CACHE}/ccache",
        "max_size": f"{engine.settings.compile_cache_size // 1024}Ki",
        "image": job.tag.partition(":")[2],
        "compiler_id": job.compilers.host,
        "nvcc_id": job.compilers.nvcc,
        "mode": policy.mode,
        "warnings_fail": "yes" if policy.warnings_fail else "",
        "log": f"{RUN}/ccache.log" if policy.counts_hits else "",
        "shims": " ".join(steps.system.cached_compilers if steps.system else COMPILERS),
    }
    lines = [f"{name}={shlex.quote(value)}\n" for name, value in settings.items()]
    lines.append(f"mounts=({shlex.join(mount.target for mount in job.project.mounts)})\n")
    files = {"compile-cache": "".join(lines).encode()}
    if flags := job.project.step_needs.sanitizer_flags:
        files["sanitizer"] = flags.encode()
    return files
