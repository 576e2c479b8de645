"""The watcher: C code that sees every process of a step. docs/architecture.md has the design.

`scripts/setup-watcher.sh` compiles it in the container. This module gives it its sources, and
/envgen/watcher-settings, a list of NAME=VALUE in which a name may be repeated.
"""

import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from envgen.buildsystems import SYSTEMS
from envgen.layout import CACHE
from envgen.sandbox.job import Job
from envgen.util.files import digest

Setting = tuple[str, str]


@functools.cache
def sources() -> Mapping[str, bytes]:
    """Give the C files, by their paths below /envgen."""
    paths = sorted(Path(__file__).parent.glob("*.[ch]"))
    return {f"watcher/source/{path.name}": path.read_bytes() for path in paths}


def build_id(job: Job) -> str:
    """Name the watcher as an environment's compiler builds it."""
    return digest(job.compilers.host, [data.decode() for data in sources().values()])


def settings(job: Job, *, uses_cache: bool, lacks_gpu: bool) -> bytes:
    """Give the text of /envgen/watcher-settings."""
    parts = job.environment.recipe.parts
    pairs = [
        ("cache", f"{CACHE}/objects" if uses_cache else ""),
        ("image", job.tag),  # identifies any compiler but the next two
        ("compiler-id", job.compilers.host),
        ("nvcc-id", job.compilers.nvcc),
        *(("mount", mount.target) for mount in job.project.mounts),
        *(("probe", part) for system in SYSTEMS.values() for part in system.probe_paths),
        *(("run-path", part.env["LD_RUN_PATH"]) for part in parts if "LD_RUN_PATH" in part.env),
        *_axis_flags(job),
        *(("native", f"sm_{each}") for each in _native_architectures(job)[:1] if lacks_gpu),
    ]
    return b"".join(os.fsencode(f"{name}={value}\0") for name, value in pairs)


def _axis_flags(job: Job) -> Iterator[Setting]:
    """Give the flags for a command that has none of their kind. flags.c reads them."""
    variables = job.environment.axis_env
    of_components = job.project.step_needs.flags
    for flag in of_components.split():
        yield "flag", flag
    for flag in variables.get("CXXFLAGS", "").removesuffix(of_components).split():
        yield "std" if flag.startswith("-std=") else "cpu", flag
    if job.environment.toolchain.get("stdlib") == "libc++":
        # clang warns of an unused -stdlib, unless that comes from a configuration file.
        yield from (("stdlib", "--config"), ("stdlib", "/etc/clang.cfg"))
    for flag in variables.get("CUDAFLAGS", "").split():
        yield "nvcc-std", flag
    architectures = variables.get("CUDAARCHS", "")
    if job.project.force_cuda_arch:
        architectures = architectures or ";".join(_native_architectures(job))
        yield "forces-arch", "yes"
    yield from _architecture_flags(architectures)
    if job.project.force_cuda_headers:
        yield "first-include", "/envgen/watcher/toolkit"  # which setup-watcher.sh fills


def native_variables(job: Job) -> dict[str, str]:
    """Give the variables by which driver.c answers a build system's search for the GPUs."""
    probes = filter(None, (system.native_probe for system in SYSTEMS.values()))
    numbers = dict.fromkeys(each.rstrip("af") for each in _native_architectures(job))
    if not numbers:
        return {}
    return {"ENVGEN_NATIVE_PROBE": next(probes), "ENVGEN_NATIVE_ARCHITECTURES": ";".join(numbers)}


def _native_architectures(job: Job) -> list[str]:
    """Give what `native` means with no GPU to ask: `cuda_arch`, or else the toolkit's default."""
    of_image = [part.env.get("CUDAARCHS", "") for part in job.environment.recipe.parts]
    for value in (job.environment.axis_env.get("CUDAARCHS", ""), *of_image):
        if numbers := re.findall(r"\d+[af]?", value):
            return numbers
    return []


def _architecture_flags(architectures: str) -> Iterator[Setting]:
    """Translate CMake's list of GPU architectures, such as `80-real;86`."""
    if architectures in ("all", "all-major"):
        yield "nvcc-arch", f"-arch={architectures}"
    for index, (number, kind) in enumerate(re.findall(r"(\d+[af]?)(-\w+)?", architectures)):
        real, virtual = f"sm_{number}", f"compute_{number}"
        code = {"-real": real, "-virtual": virtual}.get(kind, f"[{virtual},{real}]")
        yield "nvcc-arch", f"--generate-code=arch={virtual},code={code}"
        yield "clang-arch", f"--cuda-gpu-arch={real}"
        if index == 0:  # for an output that holds only one
            yield "nvcc-one-arch", f"-arch={real}"
