"""An image for each environment: found, pulled or built, with whatever that takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from envgen.engine import images
from envgen.engine.connection import Engine
from envgen.engine.containers import reap
from envgen.errors import BuildError, EnvgenError, Unsolvable
from envgen.image import checks, registry
from envgen.image.captions import layers_of
from envgen.image.stages import Stage, StageGraph
from envgen.lock import inventory
from envgen.lock.update import LockResult, ensure_lock
from envgen.lockfile.compiler_identity import identify_compilers
from envgen.lockfile.queries import broken_rules
from envgen.model import Environment, Finding, Image, Selection
from envgen.progress import Progress
from envgen.repositories.downloader import Downloader
from envgen.util import log
from envgen.util.concurrency import parallel
from envgen.util.cores import CoreBudget


@dataclass(frozen=True)
class ImagePlan:
    """A selection with its lock, before any image is made."""

    selection: Selection
    locked: LockResult
    leaves: list[Stage | EnvgenError]  # for each environment

    def warnings(self) -> list[str]:
        """What the catalog's rules say of the environments, before and after they are locked."""
        found = []
        for environment, leaf in zip(self.selection.environments, self.leaves, strict=True):
            texts = list(environment.warnings)
            if isinstance(leaf, Stage):
                entry = self.locked.solved(environment)
                texts += broken_rules(self.locked.lock, entry, environment.recipe, warnings=True)
            found += [f"warning: {environment.name}: {text}" for text in texts]
        return found


def plan_images(
    selection: Selection, engine: Engine, progress: Progress, *, locked: bool = False
) -> ImagePlan:
    """Lock the selection, unless its lock is current, and work out each image's stages."""
    reap(engine)
    result = ensure_lock(selection, Downloader(engine, progress), locked=locked)
    plan = ImagePlan(selection, result, leaf_stages(result, selection.environments))
    for warning in plan.warnings():
        progress.message(warning)
    return plan


def ensure_images(
    plan: ImagePlan,
    engine: Engine,
    progress: Progress,
    *,
    check: bool = True,
    made: Callable[[Sequence[Image]], object] = lambda _: None,
    shared_cores: CoreBudget | None = None,
) -> list[Image]:
    """Find, pull or build an Image for each environment. A failure does not stop the others.

    `made` is given the images as they come, on any thread. What it starts has `shared_cores`.
    """
    environments, cores = plan.selection.environments, shared_cores or CoreBudget(engine.cpus)
    users: dict[Stage | EnvgenError, list[Environment]] = defaultdict(list)
    for environment, leaf in zip(environments, plan.leaves, strict=True):
        users[leaf].append(environment)
        if isinstance(leaf, Stage):
            layers = plan.locked.solved(environment).layers
            tags = [stage.tag for stage in leaf.chain()]
            inventory.record(engine.settings.home, leaf.entry, tags, layers)
    ended: dict[str, Image] = {}

    def conclude(outcomes: Mapping[Stage | EnvgenError, Image | EnvgenError]) -> None:
        new = [_named(each.name, outcomes[leaf]) for leaf in outcomes for each in users[leaf]]
        ended.update((image.name, image) for image in new)
        made(new)

    def run_checks(stage: Stage, image_id: str) -> None:
        for environment in users[stage] if check else []:
            recipe, entry = environment.recipe, plan.locked.solved(environment)
            compiler = identify_compilers(plan.locked.lock, entry, recipe).host
            checks.check(engine, image_id, recipe, compiler, cores)

    def find(leaf: Stage | EnvgenError) -> Image | EnvgenError | None:
        if not isinstance(leaf, Stage):
            return leaf
        try:
            there = images.inspect(engine, leaf.tag)
            if there or registry.pull(engine, leaf.tag, leaf.recipe.platform, progress):
                run_checks(leaf, (there or images.describe(engine, leaf.tag))["Id"])
                return _image(leaf, "cached" if there else "pulled")
        except EnvgenError as error:
            log.traceback(error)
            return error
        log.debug(f"{users[leaf][0].name}: the engine has no image {leaf.tag}")
        return None

    def finish(leaf: Stage) -> None:
        run_checks(leaf, images.describe(engine, leaf.tag)["Id"])
        conclude({leaf: _image(leaf, "built")})

    found = dict(zip(users, parallel(find, users, engine.cpus), strict=True))
    conclude({leaf: outcome for leaf, outcome in found.items() if outcome})
    missing = [leaf for leaf in users if isinstance(leaf, Stage) and not found[leaf]]
    if missing:
        from envgen.image.build import build_tree

        names = {leaf: [each.name for each in users[leaf]] for leaf in missing}
        failures = build_tree(names, Downloader(engine, progress), finish, shared_cores)
        conclude({leaf: failures[leaf] for leaf in missing if leaf in failures})
    return [ended[environment.name] for environment in environments]


def leaf_stages(
    locked: LockResult, environments: Iterable[Environment]
) -> list[Stage | EnvgenError]:
    """Each environment's last stage, or the reason why it has none."""
    stages = StageGraph(locked.lock)

    def leaf(environment: Environment) -> Stage | EnvgenError:
        try:
            return stages.leaf(environment.recipe, locked.solved(environment))
        except EnvgenError as error:
            return error

    return [leaf(environment) for environment in environments]


def _image(stage: Stage, status: Literal["built", "cached", "pulled"]) -> Image:
    return Image(name="", status=status, image=stage.tag, layers=layers_of(stage))


def _named(name: str, outcome: Image | EnvgenError) -> Image:
    if isinstance(outcome, Image):
        return replace(outcome, name=name)
    return failed_image(name, outcome)


def failed_image(name: str, error: EnvgenError) -> Image:
    """Describe an image that an error kept from being made."""
    return Image(
        name=name,
        status="rejected" if isinstance(error, Unsolvable) else "error",
        finding=Finding(cause=error.cause, evidence=error.evidence, fix=error.fix),
        log=error.log if isinstance(error, BuildError) else None,
    )
