"""Putting in a lock what a matrix asked for, and how it was resolved. Pure."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from envgen.lockfile import recipes
from envgen.lockfile.model import Lock
from envgen.lockfile.recipes import Data
from envgen.lockfile.request import LockRequest
from envgen.model import Decisions, Environment, ExpandedMatrix, Recipe, Resolution


def with_toolchains(lock: Lock, matrix: ExpandedMatrix) -> Lock:
    """Store with each entry the toolchains of the environments that use it."""
    if not matrix.record.resolutions:
        return lock
    stored: dict[str, list[Data]] = {}
    for _, key, toolchain in _toolchains(lock, matrix, matrix.environments):
        stored.setdefault(key, []).append(toolchain)
    current = {_place(row) for rows in stored.values() for row in rows}
    entries = {}
    for key, entry in lock.entries.items():
        rows = stored.get(key, [])
        if matrix.partial_lock or not rows:
            rows += [row for row in entry.toolchains if _place(row) not in current]
        edition = 0 if rows else entry.edition
        entries[key] = replace(entry, toolchains=_in_order(rows), edition=edition)
    decisions = matrix.record.decisions
    if matrix.partial_lock or entries.keys() - stored.keys():
        decisions = _with_earlier(decisions, lock.decisions, matrix, current)
    decisions = replace(decisions, rejected=_in_order(decisions.rejected))
    return replace(lock, entries=entries, decisions=decisions)


def without_fingerprints(lock: Lock) -> Lock:
    """Leave out the hashes of the files and settings that the project's needs were read from."""
    entries = {}
    for key, entry in lock.entries.items():
        rows = []
        for row in entry.toolchains:
            needs = {**row.get("needs", {}), "settings": None, "files": None}
            rows.append({**row, "needs": needs})
        entries[key] = replace(entry, toolchains=_in_order(rows))
    return replace(lock, entries=entries)


def changed_recipes(
    lock: Lock, matrix: ExpandedMatrix, environments: Iterable[Environment]
) -> Iterator[str]:
    """Say which environments have their packages in the lock, but not their recipe."""
    for environment, key, toolchain in _toolchains(lock, matrix, environments):
        wanted = _effective(toolchain["recipe"])
        locked = [_effective(row["recipe"]) for row in lock.entries[key].toolchains]
        if locked and wanted not in locked:
            parts = [part for recipe in locked for part in recipe["parts"]]
            names = [part["name"] for part in wanted["parts"] if part not in parts]
            yield f"{environment.name}: the recipe has changed in {', '.join(names) or 'its parts'}"


def _toolchains(
    lock: Lock, matrix: ExpandedMatrix, environments: Iterable[Environment]
) -> Iterator[tuple[Environment, str, Data]]:
    """Give each environment that the lock has packages for, with its entry's key and its row."""
    made: dict[tuple[int, int], tuple[str, Data | None]] = {}
    for environment in environments:
        resolution = matrix.record.resolutions.get(environment.name)
        if resolution is None:
            continue
        same = id(environment.recipe), id(resolution)
        if same not in made:
            key = LockRequest.of(environment.recipe).key
            made[same] = key, _row(environment, resolution) if key in lock.entries else None
        key, row = made[same]
        if row:
            yield environment, key, row


def _row(environment: Environment, resolution: Resolution) -> Data | None:
    """Give None for a recipe that could not be read back. The catalog goes on serving it."""
    recipe = replace(environment.recipe, forbid=(), lock_rules=resolution.lock_rules)
    data = recipes.public(recipes.plain(_with_public_sources(recipe)))
    if recipes.private(data, resolution.private_urls) != recipes.plain(recipe):
        return None
    try:
        recipes.check_recipe(recipe)
        for part in recipe.parts:
            recipes.check_part(part)
    except ValueError:  # such as a requirement that is none, which its solver refuses
        return None
    row = {
        "asked": resolution.asked,
        "needs": resolution.needs,
        "recipe": data,
        "env": dict(resolution.env),
        "steps": recipes.plain(environment.project.step_needs),
    }
    return {key: value for key, value in row.items() if value}


def _with_public_sources(recipe: Recipe) -> Recipe:
    parts = []
    for part in recipe.parts:
        source = part.source and replace(part.source, url=recipes.public_source(part.source))
        parts.append(replace(part, source=source))
    return replace(recipe, parts=tuple(parts))


def _with_earlier(
    new: Decisions, earlier: Decisions, matrix: ExpandedMatrix, current: set[str]
) -> Decisions:
    """Keep what was decided for another platform, or for another project."""
    platforms = {each.recipe.platform for each in matrix.environments}
    rejected = list(new.rejected)
    for row in earlier.rejected:
        is_others = matrix.partial_lock or row["asked"]["axes"]["platform"] not in platforms
        if is_others and _place(row) not in current:
            rejected.append(row)
    return Decisions(
        shipped=new.shipped,
        defaults={**earlier.defaults, **new.defaults},
        pairwise={**earlier.pairwise, **new.pairwise},
        rejected=tuple(rejected),
        strict=new.strict,
    )


def _place(row: Data) -> str:
    """Say whose row this is: the same axes of the same project. A newer row replaces it."""
    needs = row.get("needs", {})
    return json.dumps(
        [row["asked"]["axes"], needs.get("settings"), needs.get("files")], sort_keys=True
    )


def _effective(recipe: Data) -> Data:
    """Blank what has no effect on the image: the rules and the comments."""
    parts = [{**part, "comments": None} for part in recipe["parts"]]
    return {**recipe, "lock_rules": None, "parts": parts}


def _in_order(rows: Iterable[Data]) -> tuple[Data, ...]:
    by_key = {_sort_key(row): row for row in rows}
    return tuple(by_key[key] for key in sorted(by_key))


def _sort_key(data: Data) -> str:
    return json.dumps(data, sort_keys=True)
