"""The settings that say how a project is built and tested in one environment."""

import glob
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from envgen.steps import DEFAULT_NETWORK, STEPS

_GLOBS = ("setup_inputs", "junit", "artifacts", "optional_artifacts")


@dataclass(frozen=True, kw_only=True)
class Mount:
    source: Path
    written: str = field(default="", compare=False)  # the source, as the file has it
    target: str
    writable: bool = False


@dataclass(frozen=True, kw_only=True)
class StepNeeds:
    """What a toolchain's components ask of the steps, beside variables: their `steps` keys."""

    flags: str = ""  # for every compilation and link
    options: tuple[tuple[str, str], ...] = ()  # each with the name of the build system that gets it
    fixed_addresses: bool = False  # address randomisation is turned off
    sanitizer: bool = False  # the flags link a runtime, whose reports fail a test
    wheel_tag: str = ""  # the platform tag that a wheel must earn

    def options_for(self, system: str) -> list[str]:
        return [option for name, option in self.options if name == system]

    @property
    def sanitizer_flags(self) -> str:
        return self.flags if self.sanitizer else ""


@dataclass(frozen=True, kw_only=True)
class Project:
    """How to build and test."""

    source: Path
    directory: str = ""  # below the source: it has the build files, and the steps start there
    system: str | None = None  # names the build system instead of detecting it
    options: tuple[str, ...] = ()
    commands: tuple[tuple[str, tuple[str, ...]], ...] = ()  # of each step that the user gives
    setup_inputs: tuple[str, ...] = ()
    junit: tuple[str, ...] = ()
    artifacts: tuple[str, ...] = ()
    optional_artifacts: tuple[str, ...] = ()
    tests_only_compile: bool = False  # or lint, so they need start nothing that was built
    needs_gpu: tuple[str, ...] = ()  # tests that run only under --gpus; * stands for any text
    force_cuda_arch: bool = False  # nvcc gets the environment's architectures, not the build's
    force_cuda_headers: bool = False  # the toolkit's CUB and Thrust come before the build's
    build_dir: str = "build"  # from the source, like the globs above
    network: tuple[str, ...] = DEFAULT_NETWORK
    timeout: float | None = None  # seconds, for each step
    allow_failure: bool = False
    mounts: tuple[Mount, ...] = ()
    pass_env: tuple[str, ...] = ()
    shm_size: int = 2**30
    test_jobs: str | None = None  # a number, or auto
    preset: str | None = None  # a configure preset of CMake's
    build_targets: tuple[str, ...] = ()
    step_needs: StepNeeds = StepNeeds()  # from the toolchain
    direct_network: tuple[str, ...] = ()
    lock_test_downloads: bool = False
    # The values of `std` and `cuda_arch`, for a build system that has settings of its own for them.
    cxx_standard: str = ""
    cuda_architectures: str = ""

    @classmethod
    def of(cls, **settings: Any) -> "Project":
        """Make one from the keys of `project` in a matrix file, where each step is a key."""
        given = [(step, settings.pop(step, None)) for step in STEPS]
        if directory := settings.get("directory"):
            settings["build_dir"] = _below(directory, settings.get("build_dir", cls.build_dir))
            for key in settings.keys() & _GLOBS:
                settings[key] = tuple(_below(glob.escape(directory), g) for g in settings[key])
        return cls(commands=tuple(each for each in given if each[1] is not None), **settings)

    @property
    def top(self) -> Path:
        """The directory with the build files."""
        return self.source / self.directory

    @property
    def own_build_dir(self) -> str:
        """The build directory as the matrix file and the steps name it, from `directory`."""
        return self.from_directory(self.build_dir)

    def from_directory(self, path: str) -> str:
        """Turn a path from the source into one from where the steps start."""
        return posixpath.relpath(f"/work/source/{path}", f"/work/source/{self.directory}")

    def commands_of(self, step: str) -> tuple[str, ...] | None:
        """Give the user's own commands for a step: () if it is `none`, and None if it is unset."""
        return dict(self.commands).get(step)

    def uses_default(self, step: str) -> bool:
        """Tell whether a step's commands are left to the build system."""
        return self.commands_of(step) is None

    @property
    def expects_tests(self) -> bool:
        return self.commands_of("test") != ()

    def has_direct_network(self, step: str) -> bool:
        """Tell whether a step has a network of its own, and not only the recorder's proxy."""
        return step in self.direct_network or (step in self.network and not self.records(step))

    def records(self, step: str) -> bool:
        """Tell whether a step downloads through the host's proxy, which fills the lock."""
        return STEPS[step].recorded or (self.lock_test_downloads and STEPS[step].is_test)

    def may_download(self, step: str) -> bool:
        """Tell whether a step that is recorded may fetch what the lock lacks."""
        if STEPS[step].is_test:
            return bool(self.network)
        return step in self.network or STEPS[step].downloads_with in self.network


def _below(directory: str, path: str) -> str:
    return posixpath.normpath(f"{directory}/{path}")
