"""A layer of apt packages on top of a tested image, for shells and editors. No lock holds it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from envgen import paths
from envgen.engine import images
from envgen.engine.connection import Engine
from envgen.errors import DownloadError, EnvgenError, InputError
from envgen.fetch.store import PackageFile
from envgen.image import dockerfile
from envgen.image.ensure import plan_images
from envgen.image.install_order import dpkg_rounds
from envgen.image.stages import Stage
from envgen.lock import inventory
from envgen.lock.solving import SolveInput, StartingPoint
from envgen.lockfile.model import LockEntry
from envgen.lockfile.request import APT, LockRequest, package_name, repositories_of
from envgen.model import Packages, Part, Recipe, Selection
from envgen.progress import NullProgress, Progress
from envgen.repositories.downloader import Downloader
from envgen.util.cores import CoreBudget
from envgen.util.files import digest
from envgen.util.locks import file_lock

_REPLACED = "dev.envgen.replaced"
_NO_ENTRY = "tools"  # in place of a lock entry's id, so that `prune` frees the layer


@dataclass(frozen=True, kw_only=True)
class ToolImage:
    tag: str
    replaced: tuple[str, ...] = ()  # the tested image's packages of which it has other versions


def find_tools(engine: Engine, tested: str, packages: Collection[str]) -> ToolImage | None:
    """Give the image that adds these packages to the image `tested`, if the engine has it."""
    tag = _tag(tested, packages)
    found = images.inspect(engine, tag)
    return ToolImage(tag=tag, replaced=_replaced(found)) if found else None


def ensure_tools(
    selection: Selection, tested: str, packages: Collection[str], engine: Engine, progress: Progress
) -> ToolImage:
    """Find or build that image. `tested` is the image of the selection's one environment."""
    with file_lock(paths.mutex(engine.settings.home, _tag(tested, packages))):
        found = find_tools(engine, tested, packages)
        return found or _build(selection, sorted(packages), engine, progress)


def _tag(tested: str, packages: Collection[str]) -> str:
    """It names what was asked for, so that finding the image takes no solver and no network."""
    return f"envgen-tools:{digest(tested, sorted(set(packages)))}"


def _replaced(image: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple((image["Config"]["Labels"] or {}).get(_REPLACED, "").split())


def _build(
    selection: Selection, packages: Sequence[str], engine: Engine, progress: Progress
) -> ToolImage:
    from envgen.image.build import StageBuilder
    from envgen.image.prefetch import prefetch

    (environment,) = selection.environments
    names = ", ".join(packages)
    if engine.settings.offline:
        raise DownloadError(
            f"{environment.name} has no layer with {names} yet, and --offline allows no download.",
            "Run the same command once with a network.",
        )
    plan = plan_images(selection, engine, NullProgress())  # its warnings have been shown
    entry, (leaf,) = plan.locked.solved(environment), plan.leaves
    assert isinstance(leaf, Stage)
    progress.update(names, f"solving for {environment.name}")
    files = _solve(leaf, entry, packages, engine)
    installed = plan.locked.lock.installed(entry)
    replaced = tuple(sorted(file.name for file in files if (APT, file.name) in installed))
    tag = _tag(leaf.tag, packages)
    inventory.record(engine.settings.home, _NO_ENTRY, [*(each.tag for each in leaf.chain()), tag])
    progress.finish(names, f"{len(files)} packages to add")
    if not files:
        images.tag(engine, leaf.tag, tag)
        return ToolImage(tag=tag)
    stage = _stage(leaf, _apt_only(leaf.recipe, packages), files, replaced)
    downloader = Downloader(engine, progress)
    cores = CoreBudget(engine.cpus)
    with prefetch([stage], downloader, cores) as prefetcher:
        builder = StageBuilder(downloader, prefetcher, cores)
        builder.build(stage, [environment.name], parent=leaf.tag, tag=tag)
    return ToolImage(tag=tag, replaced=replaced)


def _solve(
    leaf: Stage, entry: LockEntry, packages: Sequence[str], engine: Engine
) -> list[PackageFile]:
    """List the files to add. All that the image has stays, at its version if that can be."""
    from envgen.lock.resolver import Resolvers

    own = {item for item in entry.items() if item[0] == APT}
    asked = {package_name(spec, APT) for spec in packages}
    recipe = _apt_only(leaf.recipe, [*sorted({file.name for _, file in own} - asked), *packages])
    problem = SolveInput(recipe=recipe, request=LockRequest.of(recipe), own=own)
    solver = Resolvers(Downloader(engine, NullProgress()), fresh=False)
    _, outcomes = solver.solve(StartingPoint(base=leaf.base, locked=own), [problem])
    outcome = outcomes[problem.request.key]
    if isinstance(outcome, EnvgenError):
        raise outcome
    if outcome.package_set is None:
        raise InputError(
            f"{', '.join(packages)} cannot be added to this image of {recipe.base.name}.",
            evidence=outcome.entry.rejected,
        )
    present = {(file.name, file.version) for _, file in own}
    files = [file for _, file in outcome.package_set.items]
    return [file for file in files if (file.name, file.version) not in present]


def _apt_only(recipe: Recipe, packages: Sequence[str]) -> Recipe:
    part = Part(
        name="packages",
        version="",
        provider=APT,
        packages=Packages(apt=tuple(packages)),
        repositories=repositories_of(recipe),
    )
    return replace(recipe, parts=(part,))


def _stage(
    leaf: Stage, recipe: Recipe, files: Collection[PackageFile], replaced: Sequence[str]
) -> Stage:
    rounds = dpkg_rounds(sorted(files, key=lambda file: file.name))
    labels = {images.IMAGE_LABEL: "tools", _REPLACED: " ".join(replaced)}
    return Stage(
        kind="tools",
        parent=leaf,
        body=dockerfile.locked("tools", "tools", leaf.base.date, len(rounds), labels),
        folder="tools",
        files={f"apt-{n}/{f.filename}": f for n, batch in enumerate(rounds, 1) for f in batch},
        recipe=recipe,
        base=leaf.base,
    )
