"""Turn a definition into its environments and its rejected combinations."""

import platform as host
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, product
from math import prod
from pathlib import Path
from typing import Any

from envgen import buildsystems
from envgen.catalog import Extras, Refusal
from envgen.matrix.axes import Condition
from envgen.matrix.definition import Definition, Include, Settings, merge
from envgen.matrix.faults import Faults, Place, quote
from envgen.matrix.pairwise import cover
from envgen.model import (
    Environment,
    Matrix,
    Mount,
    Packages,
    Project,
    Rejected,
    Repository,
    Toolchain,
)

MOST_ENVIRONMENTS = 10_000
MOST_PAIRS = 20_000

_FLAGS = ("CFLAGS", "CXXFLAGS", "LDFLAGS", "CUDAFLAGS")
_SELF_EVIDENT = ("base", "platform", "compiler")  # their values need no axis before them in a name

Outcome = Environment | Rejected


def expand(
    definition: Definition, faults: Faults, *, platform: str | None, source: Path | None
) -> Matrix:
    """Raises if `faults` holds any, from reading the file or from here."""
    _check_size(definition, faults)
    faults.check()
    expansion = _Expansion(definition, platform or _own_platform(), source)
    outcomes: dict[str, tuple[Place, Outcome]] = {}
    for place, outcome in expansion.outcomes():
        first_place, first = outcomes.setdefault(outcome.name.lower(), (place, outcome))
        if first is not outcome:
            faults.add(
                place,
                f"two environments are named {quote(outcome.name)}, the other from line "
                f"{first_place.line}; give an include entry a name of its own",
            )
    faults.check()
    return Matrix(
        name=definition.name,
        path=definition.place.path.absolute(),
        shipped=definition.shipped,
        environments=tuple(one for _, one in outcomes.values() if isinstance(one, Environment)),
        rejected=tuple(one for _, one in outcomes.values() if isinstance(one, Rejected)),
    )


def _own_platform() -> str:
    return "linux/arm64" if host.machine().lower() in ("arm64", "aarch64") else "linux/amd64"


def _is_pairwise(definition: Definition) -> bool:
    """With fewer than three axes that vary, every combination is needed anyway."""
    return definition.pairwise and sum(len(one) > 1 for one in definition.choices.values()) > 2


def _check_size(definition: Definition, faults: Faults) -> None:
    sizes = [len(values) for values in definition.choices.values() if len(values) > 1]
    if _is_pairwise(definition):
        if (count := sum(map(prod, combinations(sizes, 2)))) > MOST_PAIRS:
            faults.add(
                definition.place,
                f"the axes make {count:,} pairs of values, past the limit of {MOST_PAIRS:,}; "
                "shorten the lists",
            )
    elif (count := prod(sizes) + len(definition.include)) > MOST_ENVIRONMENTS:
        faults.add(
            definition.place,
            f"the matrix makes {count:,} combinations, past the limit of {MOST_ENVIRONMENTS:,} "
            "environments; shorten the lists, or use 'select: pairwise'",
        )


class _Expansion:
    def __init__(self, definition: Definition, platform: str, source: Path | None) -> None:
        self.definition = definition
        self.catalog = definition.vocabulary.catalog
        self.holds = definition.vocabulary.holds
        self.platform = platform
        self.source = source.resolve() if source else None
        self.folder = Path.cwd() if definition.shipped else definition.place.path.parent.resolve()
        self.choices = definition.choices
        self.varying = [axis for axis, values in self.choices.items() if len(values) > 1]
        self.fixed = {axis: values[0] for axis, values in self.choices.items() if not values[1:]}
        self.needs = cache(lambda project: buildsystems.needs(project, {}))

    def outcomes(self) -> Iterator[tuple[Place, Outcome]]:
        seen = set()
        for outcome in self.pairwise() if _is_pairwise(self.definition) else self.product():
            # Values that have no effect, such as a driver without CUDA, make no new environment.
            if (key := frozenset(outcome.toolchain.items())) not in seen:
                seen.add(key)
                yield self.definition.place, outcome
        for entry in self.definition.include:
            if included := self.outcome(self.fixed | dict(entry.values), entry):
                yield entry.place, included

    def product(self) -> Iterator[Outcome]:
        for values in product(*self.choices.values()):
            if outcome := self.outcome(dict(zip(self.choices, values, strict=True))):
                yield outcome

    def pairwise(self) -> Iterator[Outcome]:
        rows, impossible = cover(
            self.choices,
            possible=lambda part: not self.excludes(part) and not self.conflict(part),
            valid=lambda row: isinstance(self.outcome(row), Environment),
        )
        yield from filter(None, map(self.outcome, rows))
        for part in impossible:
            if not self.excludes(part) and (reason := self.conflict(part)):
                yield Rejected(name=self.name(part, part), toolchain=part, reason=reason)

    def excludes(self, part: Toolchain) -> bool:
        """Whether every combination that holds `part` is excluded."""
        return any(
            condition.keys() <= part.keys() and self.holds(condition, part)
            for condition in self.definition.exclude
        )

    def conflict(self, part: Toolchain) -> str | None:
        # A rule that some combination is free to ignore must not rule out a part of it.
        layers = [
            self.definition.settings,
            *(settings for _, settings in self.definition.overrides),
            *(one for choices in self.definition.variants.values() for one in choices.values()),
        ]
        ignored = tuple(name for layer in layers for name in layer.get("ignore_rules", ()))
        return self.catalog.conflict(self.axes_of(part), ignored)

    def outcome(self, chosen: Mapping[str, str], entry: Include | None = None) -> Outcome | None:
        """What becomes of one combination, or None if it is excluded."""
        axes = self.axes_of(chosen)
        variants = {axis: chosen.get(axis, "none") for axis in self.definition.variants}
        toolchain = {**self.catalog.complete(axes, self.platform), **variants}
        exclude: Sequence[Condition] = entry.unless if entry else self.definition.exclude
        if any(self.holds(one, toolchain) or self.holds(one, toolchain | axes) for one in exclude):
            return None
        settings = merge(*self.layers(toolchain), entry.settings if entry else {})
        project = self.project(settings.get("project", {}))
        needs = self.needs(project)
        packages = Packages(**_tuples(settings.get("packages", {}))) + needs.packages
        implied = dict.fromkeys((*needs.axes, *(["python"] if packages.pip else [])), "any")
        completed = self.catalog.complete(implied | axes, self.platform)
        toolchain = {**completed, **variants}
        name = entry.name if entry and entry.name else self.name(chosen, toolchain)
        extras = Extras(
            packages=packages,
            repositories=tuple(
                {
                    one["name"]: Repository(**_tuples(one))
                    for one in settings.get("repositories", ())
                }.values()
            ),
            **{
                key: tuple(dict.fromkeys(settings.get(key, ())))
                for key in ("cuda_libs", "forbid", "ignore_rules")
            },
        )
        resolved = self.catalog.resolve(completed, extras)
        if isinstance(resolved, Refusal):
            return Rejected(name=name, toolchain=toolchain, reason=resolved.reason)
        return Environment(
            name=name,
            toolchain=toolchain,
            recipe=resolved.recipe,
            env=_variables(resolved.env, settings.get("env", {})),
            project=project,
            warnings=tuple(resolved.warnings),
        )

    def axes_of(self, chosen: Mapping[str, str]) -> dict[str, str]:
        return {axis: one for axis, one in chosen.items() if axis not in self.definition.variants}

    def layers(self, toolchain: Toolchain) -> Iterator[Settings]:
        yield self.definition.settings
        for axis, choices in self.definition.variants.items():
            yield choices.get(toolchain[axis], {})
        for condition, settings in self.definition.overrides:
            if self.holds(condition, toolchain):
                yield settings

    def project(self, settings: Settings) -> Project:
        fields = _tuples(settings)
        fields["source"] = self.source or settings.get("source", self.folder)
        fields["timeout"] = settings.get("timeout") or None
        mounts = {one["target"]: Mount(**one) for one in settings.get("mounts", ())}
        return Project(**fields | {"mounts": tuple(mounts.values())})

    def name(self, chosen: Mapping[str, str], toolchain: Toolchain) -> str:
        words = [self.definition.name]
        for axis in dict.fromkeys((*self.choices, *chosen)):
            if axis in chosen and axis in toolchain and chosen[axis] != self.fixed.get(axis):
                value = toolchain[axis]
                vague = value in ("none", "any") or (
                    value[0].isdigit() and axis not in _SELF_EVIDENT
                )
                words.append(f"{axis}-{value}" if vague else value)
        return re.sub(r"[^A-Za-z0-9._+]+", "-", "-".join(words))


def _tuples(settings: Settings) -> dict[str, Any]:
    return {key: tuple(one) if isinstance(one, list) else one for key, one in settings.items()}


def _variables(of_axes: Mapping[str, str], of_user: Mapping[str, str]) -> dict[str, str]:
    variables = dict(of_axes)
    for name, value in of_user.items():
        appends = name in _FLAGS and name in of_axes
        variables[name] = f"{of_axes[name]} {value}" if appends else value
    return variables
