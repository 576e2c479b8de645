"""What progress calls a stage: what it holds, and whom it is for. Pure."""

from collections.abc import Sequence

from envgen.image.stages import Stage
from envgen.lockfile.request import APT, package_name
from envgen.model import ImageLayer
from envgen.util.text import listing


def caption(stage: Stage, names: Sequence[str]) -> str:
    """`names` are those of the environments that wait for the stage."""
    whom = listing(names, 1)
    if stage.kind == "base":
        return f"base {stage.recipe.base.name} for {whom}"
    if stage.kind == "image":
        return f"image for {whom}"
    if stage.kind == "tools":
        return f"shell's tools for {whom}"
    return f"layer of {_contents(stage)} for {whom}"


def layers_of(leaf: Stage) -> tuple[ImageLayer, ...]:
    """Describe an image's layers for its results, base first."""
    return tuple(
        ImageLayer(stage.tag.partition(":")[2], stage.size, _contents(stage))
        for stage in leaf.chain()
    )


def _contents(stage: Stage) -> str:
    if stage.kind == "base":
        return stage.recipe.base.name
    return listing(_components(stage) or _largest(stage), 3) or "settings"


def activity(stage: Stage) -> str:
    if not stage.files:
        return "setting up"
    count = f"{len(stage.files)} package{'' if len(stage.files) == 1 else 's'}"
    return f"installing {count}, {stage.size / 2**20:.0f} MiB"


def _components(stage: Stage) -> list[str]:
    """The components that asked for any of a layer's packages, or the user's own packages."""
    held = {name for file in stage.files.values() for name in (file.name, *file.provides)}
    found = []
    for part in stage.recipe.parts:
        asked = [package_name(spec, APT) for spec in part.packages.apt + part.packages.target]
        asked += [package_name(spec, part.prefix) for spec in part.packages.conda]
        if part.name == "packages":
            found += [name for name in asked if name in held]
        elif not held.isdisjoint(asked):
            found.append(f"{part.name} {part.version}".strip())
    return found


def _largest(stage: Stage) -> list[str]:
    return [file.name for file in sorted(stage.files.values(), key=lambda file: -file.size)]
