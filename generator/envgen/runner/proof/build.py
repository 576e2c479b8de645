"""What a judge is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from envgen.model import AxisUse, Finding
from envgen.record.model import BuildRecord
from envgen.runner.proof.compilations import Compilation, compilations_of
from envgen.sandbox.job import Job
from envgen.source.snapshot import SourceVersion


@dataclass(frozen=True, kw_only=True)
class Build:
    """One environment whose steps have ended well."""

    job: Job
    record: BuildRecord
    source: SourceVersion
    # Runs a bash script in the container as a step would, and gives what it printed, or nothing
    # if it failed. Each call is a round trip to the engine.
    run: Callable[[str], str]

    @cached_property
    def given(self) -> Mapping[str, str]:
        """The value of each axis that the user chose. A default is never judged."""
        environment = self.job.environment
        return {axis: environment.toolchain[axis] for axis in environment.given}

    @cached_property
    def compilations(self) -> list[Compilation]:
        return compilations_of(self.record, self.source)


@dataclass(frozen=True)
class Judgement:
    use: AxisUse
    finding: Finding | None = None  # which fails the environment
    step: str = "build"  # where that arose
