"""Finds the values that a matrix lists and that no environment would honour. Pure."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from envgen.catalog import unlisted
from envgen.model import Comments, Environment, Part, Toolchain

_EMPTY_PART = Part(name="", version="", provider="")


@dataclass(frozen=True, kw_only=True)
class Unhonoured:
    message: str  # the cause, and then the fix
    environments: Sequence[str]  # the names of those that it concerns


def idle_axes(
    need_cuda: Iterable[str],
    listed: Mapping[str, Sequence[str]],
    toolchains: Mapping[str, Toolchain],
) -> Iterator[Unhonoured]:
    """Find CUDA's axes that have a value in the file, and none in any of the named toolchains."""
    for axis in need_cuda:
        is_given = any(value != "none" for value in listed.get(axis, ()))
        in_effect = any(each.get(axis, "none") != "none" for each in toolchains.values())
        if toolchains and is_given and not in_effect:
            yield Unhonoured(
                message=f"{axis} has effect only with CUDA, and no environment that would get it "
                f"has CUDA; add cuda, or remove {axis}",
                environments=list(toolchains),
            )


def equal_values(
    axis: str,
    values: Sequence[str],
    rows: Sequence[Toolchain],
    environment_of: Callable[[Toolchain], Environment | None],
) -> Iterator[Unhonoured]:
    """Find the values of an axis that give the same environment, whatever the other axes are.

    `rows` are the matrix's combinations. `environment_of` gives None for one that is left out.
    """
    groups = [list(values)]
    seen_in: dict[str, list[str]] = {}  # by value, the environments in which the axis has effect
    for row in _without_repeats(rows, axis):
        groups = [group for group in groups if len(group) > 1]
        if not groups:
            return
        made = {value: environment_of({**row, axis: value}) for each in groups for value in each}
        groups = [part for group in groups for part in _divided(group, made)]
        for value, environment in made.items():
            if environment and environment.toolchain.get(axis, "none") != "none":
                seen_in.setdefault(value, []).append(environment.name)
    for group in groups:
        names = [name for value in group for name in seen_in.get(value, ())]
        if len(group) > 1 and names:
            yield Unhonoured(
                message=f"{axis}: {' and '.join(group)} give the same environment; keep one",
                environments=names,
            )


def _without_repeats(rows: Iterable[Toolchain], axis: str) -> Iterator[Toolchain]:
    """Give one of the rows that differ only in an axis."""
    seen = set()
    for row in rows:
        others = frozenset(pair for pair in row.items() if pair[0] != axis)
        if others not in seen:
            seen.add(others)
            yield row


def _divided(values: Sequence[str], made: Mapping[str, Environment | None]) -> list[list[str]]:
    """Group the values by the environments that they gave."""
    effects: list[object] = []
    groups: list[list[str]] = []
    for value in values:
        environment = made[value]
        effect = _effect_of(environment) if environment else None
        if effect not in effects:
            effects.append(effect)
            groups.append([])
        groups[effects.index(effect)].append(value)
    return groups


def _effect_of(environment: Environment) -> object:
    """Give what decides an environment's image and steps, without the labels."""
    parts, has_pip = [], bool(environment.recipe.packages.pip)
    for part in environment.recipe.parts:
        bare = replace(
            part, name="", version="", provider="", reason="", check="", comments=Comments()
        )
        bare = replace(bare, named=part.named and has_pip)  # only pip's solver reads it
        if bare != _EMPTY_PART:
            parts.append(bare)
    # apt is asked for the same packages whatever the version, and these rules then judge it.
    rules = tuple(rule for rule in environment.recipe.lock_rules if rule.name == unlisted.RULE)
    recipe = replace(environment.recipe, parts=tuple(parts), lock_rules=rules)
    return recipe, environment.env, environment.project
