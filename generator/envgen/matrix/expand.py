"""Turn a definition into its environments and its rejected combinations."""

import platform as host
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from math import prod
from pathlib import Path
from typing import Any

from envgen import buildsystems
from envgen.catalog import Extras, Rejection, emulation_warning
from envgen.config.errors import ErrorCollector, Location
from envgen.matrix import package_lists
from envgen.matrix.axes import with_provider
from envgen.matrix.definition import Definition, Include, Settings, merge
from envgen.matrix.lock_location import lock_path_of
from envgen.matrix.pairwise import cover
from envgen.model import (
    Environment,
    ExpandedMatrix,
    HostPath,
    Mount,
    Packages,
    Project,
    Rejected,
    Repository,
    Toolchain,
)
from envgen.util.checkouts import root_of
from envgen.util.files import digest

MAX_ENVIRONMENTS = 10_000
MAX_PAIRS = 20_000
LONGEST_NAME = 160  # names become file names

_FLAGS = ("CFLAGS", "CXXFLAGS", "LDFLAGS", "CUDAFLAGS")

Outcome = Environment | Rejected


def expand(
    definition: Definition,
    errors: ErrorCollector,
    *,
    platform: str | None,
    source: Path | None,
    project: Mapping[str, Any] | None = None,
) -> ExpandedMatrix:
    """Raises if `errors` holds any, from reading the file or from here.

    `project` replaces keys of the file's `project`, in every environment.
    """
    _check_size(definition, errors)
    if errors:  # they may only come of a component that is not allowed yet
        definition.files.require_consent()
    errors.check()
    expansion = _Expansion(definition, platform or own_platform(), source, project or {})
    outcomes, taken = [], dict[str, Location]()
    for location, outcome in expansion.outcomes():
        errors.claim(outcome.name, location, taken)
        outcomes.append(outcome)
    errors.check()
    return ExpandedMatrix(
        name=definition.name,
        path=definition.path,
        builtin=definition.builtin,
        checkout=root_of(source) if definition.builtin and source else definition.files.checkout,
        outside_paths=tuple(definition.files.outside),
        edition=definition.edition,
        lock_path=lock_path_of(definition.path),
        partial_lock=definition.builtin,
        extends=definition.extends,
        output_root=None if definition.builtin or source else definition.path.parent,
        environments=tuple(one for one in outcomes if isinstance(one, Environment)),
        rejected=tuple(one for one in outcomes if isinstance(one, Rejected)),
        shell_packages=definition.shell_packages,
    )


def own_platform() -> str:
    """The platform of the containers that this machine runs without emulation."""
    return "linux/arm64" if host.machine().lower() in ("arm64", "aarch64") else "linux/amd64"


def _is_pairwise(definition: Definition) -> bool:
    """With fewer than three axes that vary, every combination is needed anyway."""
    varying = sum(len(values) > 1 for values in definition.choices.values())
    return definition.select == "pairwise" and varying > 2


def _check_size(definition: Definition, errors: ErrorCollector) -> None:
    sizes = [len(values) for values in definition.choices.values() if len(values) > 1]
    if _is_pairwise(definition):
        if (count := sum(map(prod, combinations(sizes, 2)))) > MAX_PAIRS:
            errors.add(
                definition.location,
                f"the axes make {count:,} pairs of values, past the limit of {MAX_PAIRS:,}; "
                "shorten the lists",
            )
    elif (count := prod(sizes) + len(definition.include)) > MAX_ENVIRONMENTS:
        errors.add(
            definition.location,
            f"the matrix makes {count:,} combinations, past the limit of {MAX_ENVIRONMENTS:,} "
            "environments; shorten the lists, or use 'select: pairwise'",
        )


@dataclass(frozen=True, kw_only=True)
class _Request:
    """A combination with its defaults and settings, before the catalog judges it."""

    axes: tuple[tuple[str, str], ...]
    toolchain: Toolchain  # the axes and the variants
    extras: Extras
    env: Mapping[str, str]
    project: Project
    warnings: tuple[str, ...]


class _Expansion:
    def __init__(
        self, definition: Definition, platform: str, source: Path | None, project: Settings
    ) -> None:
        self.definition = definition
        self.given_project = project
        self.catalog = definition.vocabulary.catalog
        self.holds = definition.vocabulary.holds
        self.platform = platform
        self.source = source.resolve() if source else None
        self.folder = Path.cwd() if definition.builtin else definition.path.parent.resolve()
        self.has_project = bool(source) or not definition.builtin
        self.choices = definition.choices
        self.varying = [axis for axis, values in self.choices.items() if len(values) > 1]
        self.fixed = {axis: values[0] for axis, values in self.choices.items() if not values[1:]}
        self.left_out = {axis: "none" for axis in definition.axes if axis != "base"}
        without_cuda = self.catalog.complete(
            dict.fromkeys(self.left_out, "any") | {"cuda": "none"}, "linux/amd64"
        )
        self.need_cuda = [
            axis for axis in self.left_out if axis != "cuda" and without_cuda[axis] == "none"
        ]
        conditions = (*definition.exclude, *(condition for condition, _ in definition.overrides))
        self.asks_for_provider = any("provider" in condition for condition in conditions)
        # A rule that some combination may ignore must not rule out a part of that combination.
        everywhere = merge(
            definition.settings,
            *(settings for _, settings in definition.overrides),
            *(one for choices in definition.variants.values() for one in choices.values()),
        )
        self.ignored = tuple(everywhere.get("ignore_rules", ()))
        self.conflict_of = cache(lambda axes: self.catalog.conflict(dict(axes), self.ignored))
        self.resolve = cache(lambda axes, extras: self.catalog.resolve(dict(axes), extras))
        self.may_read = cache(definition.files.may_read)
        self.needs = cache(lambda project: buildsystems.needs(project, definition.edition))

    def outcomes(self) -> Iterator[tuple[Location, Outcome]]:
        seen = set()
        for outcome in self.pairwise() if _is_pairwise(self.definition) else self.product():
            # Values that have no effect, such as a driver without CUDA, make no new environment.
            if (key := frozenset(outcome.toolchain.items())) not in seen:
                seen.add(key)
                yield self.definition.location, outcome
        for entry in self.definition.include:
            if included := self.outcome(self.fixed | dict(entry.values), entry):
                yield entry.location, included

    def product(self) -> Iterator[Outcome]:
        if self.definition.select == "include":
            return
        for values in product(*self.choices.values()):
            if outcome := self.outcome(dict(zip(self.choices, values, strict=True))):
                yield outcome

    def pairwise(self) -> Iterator[Outcome]:
        choices = dict(self.choices)
        if "none" in choices.get("cuda", ["none"]):
            # Only a combination with CUDA can cover the values of the axes that need it.
            for axis in self.need_cuda:
                choices[axis] = tuple(dict.fromkeys((*choices[axis], "none")))
        defaults = self.catalog.complete(self.axes_of(self.fixed), self.platform)
        known = {axis: defaults[axis] for axis in ("base", "compiler") if axis not in choices}
        if "base" in self.varying:
            known.clear()
        # A rule waits for the axes that it names, so it must be told which of these are not used.
        unused = {axis: "none" for axis in self.catalog.later if axis in self.catalog.axes}
        if "target" in choices and "target" in unused:
            unused["platform"] = defaults["platform"]
        unused = {axis: value for axis, value in unused.items() if axis not in choices}

        def wanted(part: Toolchain) -> bool:
            return self.has_effect(part) and not self.excludes({**known, **part})

        rows, impossible = cover(
            choices,
            possible=lambda part: wanted(part) and not self.conflict(unused | known | part),
            valid=lambda row: self.has_effect(row) and self.works(row),
        )
        yield from filter(None, map(self.outcome, rows))
        for part in filter(wanted, impossible):
            if reason := self.conflict(unused | known | part):
                yield Rejected(name=self.name(part, part), toolchain=part, reason=reason)
            elif part.keys() == choices.keys() and (refused := self.outcome(part)):
                yield refused

    def has_effect(self, part: Toolchain) -> bool:
        cuda = part.get("cuda") if "cuda" in self.choices else "none"
        return cuda is None or all(
            part[axis] in (["none"] if cuda == "none" else self.choices[axis])
            for axis in self.need_cuda
            if axis in part
        )

    def excludes(self, part: Toolchain) -> bool:
        """Whether every combination that holds `part` is excluded."""
        return any(
            condition.keys() <= part.keys() and self.holds(condition, part)
            for condition in self.definition.exclude
        )

    def conflict(self, part: Toolchain) -> str | None:
        return self.conflict_of(frozenset(self.axes_of(part).items()))

    def works(self, chosen: Toolchain) -> bool:
        request = self.request(chosen)
        return request is not None and self.catalog.works(dict(request.axes), request.extras)

    def outcome(self, chosen: Toolchain, entry: Include | None = None) -> Outcome | None:
        """What becomes of one combination, or None if it is excluded."""
        request = self.request(chosen, entry)
        if request is None:
            return None
        name = entry.name if entry and entry.name else self.name(chosen, request.toolchain)
        resolved = self.resolve(request.axes, request.extras)
        if isinstance(resolved, Rejection):
            return Rejected(name=name, toolchain=request.toolchain, reason=resolved.reason)
        return Environment(
            name=name,
            toolchain=request.toolchain,
            recipe=resolved.recipe,
            env=_variables(resolved.env, request.env),
            project=request.project,
            warnings=(
                *emulation_warning(chosen, request.toolchain, self.platform),
                *request.warnings,
                *resolved.warnings,
            ),
        )

    def request(self, chosen: Toolchain, entry: Include | None = None) -> _Request | None:
        axes = {**self.left_out, **self.axes_of(chosen)}
        completed = self.catalog.complete(axes, self.platform)
        variants = {axis: chosen.get(axis, "none") for axis in self.definition.variants}
        toolchain = {**completed, **variants}
        seen: Toolchain = toolchain
        if self.asks_for_provider:
            resolved = self.resolve(tuple(completed.items()), Extras(ignore_rules=self.ignored))
            if not isinstance(resolved, Rejection):
                seen = with_provider(toolchain, resolved.recipe)
        exclude = entry.unless if entry else self.definition.exclude
        if any(self.holds(condition, seen) for condition in exclude):
            return None
        settings = merge(*self.layers(seen), entry.settings if entry else {})
        project = self.project(settings.get("project", {}))
        project = replace(project, output=self.catalog.output(completed))
        named_source = None if self.source else settings.get("project", {}).get("source")
        readable = not named_source or self.may_read(named_source)
        needs = self.needs(project) if self.has_project and readable else buildsystems.Needs()
        listed = package_lists.join(settings.get("packages", {}))
        self.definition.files.outside |= dict.fromkeys(listed.outside_paths)
        python, at, provider = axes.get("python", "none").partition("@")
        if listed.python and python in ("none", "any"):
            version = package_lists.python_version(listed.python, self.catalog.values("python"))
            if version:
                return self.request({**chosen, "python": version + at + provider}, entry)
        listed = package_lists.for_python(listed, python)
        extras = _extras(settings, listed.packages + needs.packages, needs.system)
        needed = (*needs.axes, *(["python"] if extras.packages.pip or listed.python else []))
        if missing := {axis: "any" for axis in needed if axes.get(axis, "none") == "none"}:
            return self.request({**chosen, **missing}, entry)
        return _Request(
            axes=tuple(completed.items()),
            toolchain=toolchain,
            extras=extras,
            env={**dict(listed.env), **settings.get("env", {})},
            project=project,
            warnings=listed.warnings,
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
        fields = _tuples({**settings, **self.given_project})
        named = settings.get("source")
        fields["source"] = self.source or (named.path if named else self.folder)
        fields["timeout"] = fields.get("timeout") or None
        mounts = {one["target"]: _mount(**one) for one in settings.get("mounts", ())}
        fields["mounts"] = tuple(mounts.values())
        return Project.of(**fields)

    def name(self, chosen: Toolchain, toolchain: Toolchain) -> str:
        words = [self.definition.name]
        idle = self.need_cuda if toolchain.get("cuda") == "none" else ()
        for axis in dict.fromkeys((*self.choices, *chosen)):
            if axis in chosen and axis not in idle and chosen[axis] != self.fixed.get(axis):
                value = toolchain[axis]
                vague = re.match(r"(none|any)\b|\d", value)
                words.append(f"{axis}-{value}" if vague else value)
        name = re.sub(r"[^A-Za-z0-9._+]+", "-", "-".join(words)).rstrip("-")
        return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 17]}-{digest(name)}"


def _mount(source: HostPath, target: str, writable: bool = False) -> Mount:
    return Mount(source=source.path, written=source.written, target=target, writable=writable)


def _extras(settings: Settings, packages: Packages, system: str) -> Extras:
    repositories = {one["name"]: one for one in settings.get("repositories", ())}
    return Extras(
        packages=packages,
        repositories=tuple(Repository(**_tuples(one)) for one in repositories.values()),
        cuda_libs=tuple(settings.get("cuda_libs", ())),
        forbid=tuple(dict.fromkeys(settings.get("forbid", ()))),
        ignore_rules=tuple(settings.get("ignore_rules", ())),
        system=system,
    )


def _tuples(settings: Settings) -> dict[str, Any]:
    return {key: tuple(one) if isinstance(one, list) else one for key, one in settings.items()}


def _variables(of_axes: Mapping[str, str], of_user: Mapping[str, str]) -> dict[str, str]:
    variables = dict(of_axes)
    for name, value in of_user.items():
        appends = name in _FLAGS and name in of_axes
        variables[name] = f"{of_axes[name]} {value}" if appends else value
    return variables
