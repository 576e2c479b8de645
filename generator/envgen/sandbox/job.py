"""What is asked of a sandbox: an environment in an image."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from envgen.engine.connection import Engine
from envgen.lockfile.compiler_identity import CompilerIdentity, identify_compilers
from envgen.lockfile.downloads import Downloads
from envgen.lockfile.model import LockedBase
from envgen.model import Environment, ExpandedMatrix, ImageLayer, Toolchain
from envgen.project import Project
from envgen.util import typed_json
from envgen.util.files import digest

if TYPE_CHECKING:
    from envgen.image.ensure import ImagePlan


@dataclass(frozen=True, kw_only=True)
class Job:
    matrix: ExpandedMatrix
    environment: Environment
    tag: str  # of its image
    layers: tuple[ImageLayer, ...]
    compilers: CompilerIdentity
    has_twin: bool  # another environment of the matrix has the same axes
    base: LockedBase | None = None
    versions: Mapping[str, str] = field(default_factory=dict)  # of its components and pip packages
    downloads: Downloads = field(default_factory=dict)  # all that the lock holds

    @property
    def name(self) -> str:
        return self.environment.name

    @property
    def project(self) -> Project:
        return self.environment.project

    def volume(self, engine: Engine, use: str, *more: object) -> str:
        """Name a volume. Renaming the environment, or adding a package to it, keeps the name."""
        own = self.environment
        settings = _settings(own) if self.has_twin else None
        owner = (engine.owner.home_id, os.getuid(), str(self.project.source), self.matrix.path.name)
        return f"envgen-{use}-{digest(owner, digest(_chosen(own.toolchain), settings), more)}"


def jobs_of(plan: "ImagePlan") -> list[Job]:
    """Make a job for each environment that the lock has an image for."""
    # A job that comes from a receipt needs none of these.
    from envgen.image.captions import layers_of
    from envgen.image.stages import Stage
    from envgen.lockfile.queries import versions_in_use

    matrix = plan.selection.matrix
    counts = Counter(digest(_chosen(each.toolchain)) for each in matrix.environments)
    identities: dict[Stage, CompilerIdentity] = {}
    jobs = []
    for environment, leaf in zip(plan.selection.environments, plan.leaves, strict=True):
        if not isinstance(leaf, Stage):
            continue
        entry = plan.locked.solved(environment)
        if leaf not in identities:
            identities[leaf] = identify_compilers(plan.locked.lock, entry, environment.recipe)
        jobs.append(
            Job(
                matrix=matrix,
                environment=environment,
                tag=leaf.tag,
                layers=layers_of(leaf),
                compilers=identities[leaf],
                has_twin=counts[digest(_chosen(environment.toolchain))] > 1,
                base=leaf.base,
                versions=versions_in_use(plan.locked.lock, entry, environment.recipe),
                downloads=plan.locked.lock.downloads,
            )
        )
    return jobs


def _chosen(toolchain: Toolchain) -> Mapping[str, str]:
    return {axis: value for axis, value in toolchain.items() if value != "none"}


def _settings(environment: Environment) -> str:
    """Hash all that can tell two environments with the same axes apart."""
    data = typed_json.dumps([environment.recipe, dict(environment.env), environment.project])
    return digest(json.loads(data))
