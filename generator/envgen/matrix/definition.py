"""Read a matrix file, and the one that it extends, into a checked definition."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import envgen
from envgen import catalog as catalogs
from envgen.errors import InputError
from envgen.matrix import layout
from envgen.matrix.axes import Condition, Vocabulary
from envgen.matrix.document import Table, Text, is_null, parse
from envgen.matrix.faults import Faults, Place, nearest, quote, suggest
from envgen.matrix.shapes import Entry, Shape

SHIPPED = Path(envgen.__file__).parent / "shipped"

Settings = Mapping[str, Any]
"""Some of `layout.SETTINGS`, as read."""


@dataclass(frozen=True, kw_only=True)
class Include:
    place: Place
    name: str | None
    values: Mapping[str, str]
    settings: Settings
    unless: tuple[Condition, ...] = ()  # the exclusions of a file that inherits this entry


@dataclass(frozen=True, kw_only=True)
class Definition:
    name: str
    place: Place  # of its axes
    shipped: bool
    components: tuple[Path, ...]
    vocabulary: Vocabulary
    axes: Mapping[str, tuple[str, ...]]
    variants: Mapping[str, Mapping[str, Settings]]
    exclude: tuple[Condition, ...]
    include: tuple[Include, ...]
    overrides: tuple[tuple[Condition, Settings], ...]
    pairwise: bool
    settings: Settings

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """The values of each axis, and then of each variant."""
        return {**self.axes, **{axis: tuple(names) for axis, names in self.variants.items()}}


def shipped_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def merge(*layers: Settings) -> dict[str, Any]:
    """Mappings merge, lists append, and all else is replaced by the later layer."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if isinstance(value, dict):
                value = merge(merged.get(key, {}), value)
            elif isinstance(value, list):
                value = merged.get(key, []) + value
            merged[key] = value
    return merged


def read(path: Path, faults: Faults) -> Definition:
    """What can be understood of the file. The rest is recorded in `faults`."""
    root = parse(path, faults)
    if not isinstance(root, Table):
        cause = "the file is empty" if root is None else "the file is not a mapping of keys"
        faults.add(
            root.place if root is not None else Place(path=path, line=1),
            f"{cause}; start with 'matrix: {{compiler: gcc-12}}', or run 'envgen init'",
        )
        raise faults.error()
    keys = {key.strip().lower(): key for key in root}

    def early(name: str, shape: Shape) -> Any:
        """A key on which the shape of the others depends."""
        node = root.get(keys[name]) if name in keys else None
        return None if node is None or is_null(node) else shape.read(node, name, faults)

    parent = None
    if extends := early("extends", layout.EXTENDS):
        parent = _parent(extends, keys["extends"], faults)
    components = (
        *(parent.components if parent else ()),
        *(early("components", layout.COMPONENTS) or ()),
    )
    catalog = _catalog(components, keys.get("components"), faults)
    variants = dict(parent.variants) if parent else {}
    for axis, choices in (early("variants", layout.variants_shape(catalog)) or {}).items():
        if choices:
            variants[axis] = choices
        elif choices.blank:
            faults.add(choices.place, f"variants.{axis}: give it a value, such as 'release: {{}}'")
    names = {axis: list(choices) for axis, choices in variants.items()}

    own = layout.file_shape(catalog, names).read(root, "", faults)
    if not parent and not nearest("matrix", keys):
        faults.add(root.place, "'matrix' must be given, such as 'matrix: {compiler: gcc-12}'")
    elif not parent and "matrix" in keys and is_null(root[keys["matrix"]]):
        faults.add(keys["matrix"].place, "matrix: it is empty; indent its axes under it")
    axes = {**(parent.axes if parent else {}), **own.get("matrix", {})}
    axes = {axis: values for axis, values in axes.items() if values}
    include = [_include(entry) for entry in own.get("include", ())]
    written = {axis: list(values) for axis, values in axes.items()}
    for entry in (*(parent.include if parent else ()), *include):
        for axis, value in entry.values.items():
            written.setdefault(axis, []).append(value)
    vocabulary = Vocabulary(catalog=catalog, written=written, variants=names)
    exclude = [_condition(entry, "exclude", vocabulary, faults) for entry in own.get("exclude", ())]
    overrides = [
        (_condition(entry["when"], "overrides.when", vocabulary, faults), _settings(entry))
        for entry in own.get("overrides", ())
        if "when" in entry
    ]
    shipped = path.resolve().parent == SHIPPED.resolve()
    definition = Definition(
        name=own.get("name") or (path.stem if shipped else _label(path.resolve().parent.name)),
        place=keys["matrix"].place if "matrix" in keys else root.place,
        shipped=shipped,
        components=components,
        vocabulary=vocabulary,
        axes=axes,
        variants=variants,
        exclude=tuple(exclude),
        include=tuple(include),
        overrides=tuple(overrides),
        pairwise=own["select"] == "pairwise"
        if "select" in own
        else bool(parent and parent.pairwise),
        settings=_settings(own),
    )
    return _inherit(parent, definition) if parent else definition


def _parent(name: str, key: Text, faults: Faults) -> Definition:
    files = shipped_files()
    if path := files.get(name.lower().removesuffix(".yaml")):
        return read(path, faults)
    faults.add(key.place, f"extends: {quote(name)} is not a shipped matrix; {suggest(name, files)}")
    raise faults.error()


def _catalog(components: tuple[Path, ...], key: Text | None, faults: Faults) -> catalogs.Catalog:
    if key is None:
        return catalogs.load(components)
    with faults.at(key.place, "components"):
        if missing := [str(path) for path in components if not path.exists()]:
            raise InputError(f"no such file or folder: {', '.join(missing)}")
        return catalogs.load(components)
    raise faults.error()


def _inherit(parent: Definition, own: Definition) -> Definition:
    inherited = [replace(entry, unless=entry.unless + own.exclude) for entry in parent.include]
    renamed = {entry.name for entry in own.include if entry.name}
    return replace(
        own,
        exclude=parent.exclude + own.exclude,
        include=(*(entry for entry in inherited if entry.name not in renamed), *own.include),
        overrides=parent.overrides + own.overrides,
        settings=merge(parent.settings, own.settings),
    )


def _settings(entry: Entry) -> Settings:
    return {key: value for key, value in entry.items() if key in layout.SETTINGS}


def _include(entry: Entry) -> Include:
    values = {key: value for key, value in entry.items() if key not in (*layout.SETTINGS, "name")}
    return Include(
        place=entry.place, name=entry.get("name"), values=values, settings=_settings(entry)
    )


def _condition(entry: Entry, subject: str, vocabulary: Vocabulary, faults: Faults) -> Condition:
    if entry.blank:
        faults.add(entry.place, f"{subject}: this names no axis; add one, such as 'cuda: any'")
    condition = {}
    for axis, texts in entry.items():
        patterns = []
        for text in texts:
            with faults.at(text.place, f"{subject}.{axis}"):
                patterns.append(vocabulary.pattern(axis, text))
        condition[axis] = tuple(patterns)
    return condition


def _label(folder: str) -> str:
    """A matrix's name from its folder's, which may hold anything."""
    plain = unicodedata.normalize("NFKD", folder).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.+]+", "-", plain).strip("-._+")[:60] or "project"
