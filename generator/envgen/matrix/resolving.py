"""An environment's recipe: the lock's if it asks for what it asked then, or else the catalog's."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from envgen.catalog import Catalog, Extras, Rejection
from envgen.lockfile import head as lock_head
from envgen.lockfile import recipes
from envgen.lockfile.recipes import Data
from envgen.lockfile.request import LockRequest
from envgen.matrix.choices import REJECTED_WHEN_LOCKED
from envgen.model import Part, Recipe, Resolution
from envgen.project import StepNeeds
from envgen.util import typed_json
from envgen.util.files import digest

if TYPE_CHECKING:
    from envgen.lockfile.migrations.v1 import Migration

Axes = tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class Accepted:
    recipe: Recipe
    step_needs: StepNeeds
    warnings: tuple[str, ...]
    resolution: Resolution  # with no needs yet


@dataclass(frozen=True, kw_only=True)
class Refused:
    reason: str
    asked: Data


class Resolver:
    def __init__(
        self, head: lock_head.Head, migration: "Migration | None", catalog: Catalog
    ) -> None:
        self._head, self._migration, self._catalog = head, migration, catalog
        self._rows: dict[frozenset[object], list[Data]] = {}
        for row in (*head.toolchains, *head.decisions.rejected):
            axes = row["asked"]["axes"].items()
            self._rows.setdefault(frozenset((k, str(v)) for k, v in axes), []).append(row)
        migrated = {row["asked"]["axes"]["platform"] for row in head.toolchains}
        self._old_platforms = set(head.unmigrated.values()) - migrated
        self._parts: dict[int, Part] = {}
        self._settings = cache(_settings_of)
        self._urls = cache(self._private_urls)
        self.locked = cache(self._locked)
        self.new = cache(self._new)

    def _new(self, axes: Axes, extras: Extras) -> Accepted | Refused:
        """Ask the catalog."""
        resolved = self._catalog.resolve(dict(axes), extras)
        if isinstance(resolved, Rejection):
            return Refused(reason=resolved.reason, asked=self._asked(axes, extras, None))
        return Accepted(
            recipe=resolved.recipe,
            step_needs=resolved.step_needs,
            warnings=resolved.warnings,
            resolution=self._resolution(axes, extras, resolved.recipe, resolved.env),
        )

    def _locked(
        self, axes: Axes, extras: Extras, unread: frozenset[str]
    ) -> Accepted | Refused | None:
        """Ask the lock. Give None if it has no entry that asked for this.

        An entry of version 1 may lack the pip requirements in `unread`.
        """
        for row in self._rows.get(frozenset(pair for pair in axes if pair[1] != "none"), ()):
            try:
                names = (
                    [part["name"] for part in row["recipe"]["parts"]] if "recipe" in row else None
                )
                if row["asked"] != self._asked(axes, extras, names):
                    continue
                stored = self._load(row, extras) if "recipe" in row else None
            except lock_head.MALFORMED as error:
                raise lock_head.invalid(self._head.path, repr(error)) from None
            return self._kept(axes, extras, *stored) if stored else self._refused(axes, extras)
        return self._migrated(axes, extras, unread)

    def _migrated(
        self, axes: Axes, extras: Extras, unread: frozenset[str]
    ) -> Accepted | Refused | None:
        if self._migration is None:
            return None
        pip = tuple(each for each in extras.packages.pip if each not in unread)
        then = replace(extras, packages=replace(extras.packages, pip=pip))
        row = self._migration.resolve(dict(axes), recipes.plain(then))
        if row is None:
            return None
        if not row:
            is_old = dict(axes)["platform"] in self._old_platforms
            return self._refused(axes, extras) if is_old else None
        recipe = typed_json.load(Recipe, row["recipe"])
        if LockRequest.of(recipe).key not in self._head.unmigrated:
            return None
        return self._kept(
            axes, extras, recipe, row["env"], typed_json.load(StepNeeds, row["steps"])
        )

    def _refused(self, axes: Axes, extras: Extras) -> Refused:
        today = self.new(axes, extras)
        if isinstance(today, Refused):
            return today
        return Refused(reason=f"{REJECTED_WHEN_LOCKED}.", asked=self._asked(axes, extras, None))

    def _kept(
        self,
        axes: Axes,
        extras: Extras,
        recipe: Recipe,
        env: Mapping[str, str],
        step_needs: StepNeeds,
    ) -> Accepted:
        """Today's rules only warn about an environment that is locked."""
        warnings, rules = self._catalog.review(dict(axes), extras)
        known = {(rule.name, rule.versions) for rule in recipe.lock_rules}
        later = [replace(r, warns=True) for r in rules if (r.name, r.versions) not in known]
        return Accepted(
            recipe=replace(recipe, forbid=extras.forbid, lock_rules=(*recipe.lock_rules, *later)),
            step_needs=step_needs,
            warnings=warnings,
            resolution=self._resolution(axes, extras, recipe, env),
        )

    def _load(self, row: Data, extras: Extras) -> tuple[Recipe, Mapping[str, str], StepNeeds]:
        """Read a stored recipe. Raises ValueError for what no component file could hold."""
        urls = self._urls(extras)
        recipe = typed_json.load(Recipe, {**row["recipe"], "parts": ()})
        recipes.check_recipe(recipe)
        parts = []
        for data in row["recipe"]["parts"]:
            part = self._load_part(data)
            parts.append(typed_json.load(Part, recipes.private(data, urls)) if urls else part)
        env = typed_json.load(dict[str, str], row.get("env", {}))
        step_needs = typed_json.load(StepNeeds, row.get("steps", {}))
        recipes.check_variables(env)
        recipes.check_step_needs(step_needs)
        return replace(recipe, parts=tuple(parts)), env, step_needs

    def _load_part(self, data: Data) -> Part:
        if id(data) not in self._parts:
            part = typed_json.load(Part, data)
            recipes.check_part(part)
            if recipes.public(data) != data:
                raise ValueError(f"a URL of {part.name} has credentials")
            self._parts[id(data)] = part
        return self._parts[id(data)]

    def _resolution(
        self, axes: Axes, extras: Extras, recipe: Recipe, env: Mapping[str, str]
    ) -> Resolution:
        return Resolution(
            asked=self._asked(axes, extras, [part.name for part in recipe.parts]),
            env=env,
            lock_rules=recipe.lock_rules,
            private_urls=self._urls(extras),
        )

    def _asked(self, axes: Axes, extras: Extras, parts: Collection[str] | None) -> Data:
        """Give the user's inputs as data. Of their components, only those that have a say count."""
        own = {}
        for name, component in sorted(self._catalog.own.items()):
            if parts is None or name in parts or component.has_rules:
                own[name] = component.hash
        asked = {"axes": {axis: value for axis, value in sorted(axes) if value != "none"}}
        return asked | self._settings(extras) | ({"components": own} if own else {})

    def _private_urls(self, extras: Extras) -> Mapping[str, str]:
        urls = recipes.private_urls([own.contents for own in self._catalog.own.values()])
        for name in self._catalog.own:
            for provider in self._catalog.components[name].providers.values():
                for source in provider.sources.values():
                    if recipes.public_source(source) != source.url:
                        urls[recipes.public_source(source)] = source.url
        return urls | recipes.private_urls(recipes.plain(extras))


def _settings_of(extras: Extras) -> dict[str, Any]:
    """Give what a matrix asks beside its axes. An order counts only where it has an effect."""
    settings: dict[str, Any] = recipes.public(recipes.plain(replace(extras, forbid=())))
    packages = settings.get("packages", {})
    for name, entries in packages.items():
        if name == "pip_hashes":  # a requirements file may list thousands
            packages[name] = digest(sorted(entries))
        elif name != "pip_indexes":
            packages[name] = _sorted_set(entries)
    for name in settings.keys() & {"cuda_libs", "ignore_rules"}:
        settings[name] = _sorted_set(settings[name])
    return settings


def _sorted_set(entries: Iterable[str]) -> list[str]:
    return sorted(set(entries))
