"""Load the shipped components, and those that users add or extend."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from envgen import paths
from envgen.catalog import own_names
from envgen.catalog.catalog import Catalog
from envgen.catalog.definitions import Component, OwnComponent
from envgen.catalog.keys import ComponentKeys
from envgen.catalog.parts import LOCAL_FACTS
from envgen.catalog.planner import (
    CONSTANT_FACTS,
    LOADS_INTO_PYTHON,
    LOCKED,
    SETTINGS,
    SHARED_FACTS,
    SYSTEM,
)
from envgen.catalog.reader import ComponentFile
from envgen.catalog.step_needs import FLAG_FACTS
from envgen.config.errors import ErrorCollector
from envgen.config.validators import folded
from envgen.secrets import mask_urls, without_credentials
from envgen.util.files import digest

_FACTS = (*SETTINGS, *SHARED_FACTS, *LOCAL_FACTS, *CONSTANT_FACTS, SYSTEM, LOADS_INTO_PYTHON)
_RESERVED = (*_FACTS, "packages", "name", "rules")


def load(files: Sequence[Path] = (), variants: Collection[str] = ()) -> Catalog:
    """Load the built-in catalog, as the user's component files or directories extend it.

    `variants` are the names of the matrix's own axes.
    """
    errors = ErrorCollector("the catalog")
    own = []
    for given in files:
        for path in _files_in(given):
            own.append(ComponentFile(path, errors))
    builtin = _builtin_catalog()
    written = [name for file in own for name in (file.name, file.axis) if name]
    replaced = set(map(folded, written)).intersection(builtin.later)
    hidden = set(map(folded, variants)).intersection(builtin.axes).difference(written)
    hidden -= {*SETTINGS, *own_names.REQUIRED_AXES}
    if not files and not hidden:
        return builtin
    components = own_names.components_without(_builtin_components(), replaced)
    names = [name for each in components.values() for name in (each.name, each.axis)] + written
    validator = ComponentKeys(list(dict.fromkeys(names)), (*_FACTS, *FLAG_FACTS, LOCKED)).file()
    for file in own:
        component = file.component(validator, components)
        if component is None:
            continue
        for name in {component.name, component.axis}.intersection(_RESERVED):
            errors.add(file.location, f"envgen uses the name {name} itself; choose another")
        if any(other.name != other.axis == component.name for other in components.values()):
            errors.add(file.location, f"{component.name} is an axis; choose another name")
        components[component.name] = component
    errors.check()
    described = {name: _describe(own, name) for name in dict.fromkeys(file.name for file in own)}
    return Catalog(components, described, replaced=replaced, hidden=hidden)


def _describe(own: Sequence[ComponentFile], name: str) -> OwnComponent:
    files = [file for file in own if file.name == name]
    contents = [file.contents() for file in files]
    keys = [_without_comments({folded(k): each[k] for k in sorted(each)}) for each in contents]
    return OwnComponent(
        files=tuple(file.location.path for file in files),
        contents=contents,
        hash=digest(mask_urls(without_credentials(json.dumps(keys)))),
        has_rules=any("rules" in each for each in keys),
    )


def _without_comments(keys: Any) -> Any:
    """Drop the prose of a component, a provider or cases, so that editing it changes no lock."""
    if isinstance(keys, list):
        return [_without_comments(each) for each in keys]
    if not isinstance(keys, dict):
        return keys
    kept = {}
    for key, value in keys.items():
        if folded(key) == "providers" and value:
            kept[key] = {name: _without_comments(each) for name, each in value.items()}
        elif folded(key) == "cases":
            kept[key] = _without_comments(value)
        elif folded(key) not in ("summary", "comment"):
            kept[key] = value
    return kept


@cache
def _builtin_catalog() -> Catalog:
    return Catalog(_builtin_components(), {})


@cache
def _builtin_components() -> Mapping[str, Component]:
    errors, validator = ErrorCollector("the catalog"), ComponentKeys().file()
    components: dict[str, Component] = {}
    for path in _files_in(paths.CATALOG / "components"):
        if component := ComponentFile(path, errors).component(validator, components):
            components[component.name] = component
    errors.check()
    return components


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")
    )
