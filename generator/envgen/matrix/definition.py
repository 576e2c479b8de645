"""Read a matrix file, and the one that it extends, into a checked definition."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from envgen import catalog as catalogs
from envgen import paths
from envgen.config.document import MapNode, is_null, parse
from envgen.config.errors import ErrorCollector, Location
from envgen.config.validators import ParsedMap, Validator, folded
from envgen.consent import ConsentNeeded
from envgen.errors import InputError
from envgen.lockfile import head as lock_head
from envgen.matrix import keys
from envgen.matrix.axes import Condition, Vocabulary
from envgen.matrix.lock_location import is_builtin, lock_path_of
from envgen.matrix.named_files import NamedFiles
from envgen.util.patterns import nearest
from envgen.util.text import quote, suggest

Settings = Mapping[str, Any]
"""Some of `keys.SETTINGS`, as read."""


@dataclass(frozen=True, kw_only=True)
class Include:
    location: Location
    name: str | None
    values: Mapping[str, str]
    settings: Settings
    unless: tuple[Condition, ...] = ()  # the exclusions of a file that inherits this entry


@dataclass(frozen=True, kw_only=True)
class Definition:
    name: str
    location: Location  # of its axes
    project_location: Location
    path: Path
    builtin: bool
    lock: lock_head.Head
    shipped: Mapping[str, str]  # the text of the shipped matrix that it is or extends, by name
    extends: str | None
    components: tuple[Path, ...]
    files: NamedFiles
    vocabulary: Vocabulary
    axes: Mapping[str, tuple[str, ...]]
    own_axes: tuple[str, ...]  # those that the file itself lists, and does not inherit
    variants: Mapping[str, Mapping[str, Settings]]
    exclude: tuple[Condition, ...]
    include: tuple[Include, ...]
    overrides: tuple[tuple[Condition, Settings], ...]
    select: str
    settings: Settings
    shell_packages: tuple[str, ...]

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """The values of each axis, and then of each variant."""
        return {**self.axes, **{axis: tuple(names) for axis, names in self.variants.items()}}


def builtin_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(paths.BUILTIN_MATRICES.glob("*.yaml"))}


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


def read(
    path: Path, errors: ErrorCollector, contents: bytes | None = None, *, use_lock: bool = True
) -> Definition:
    """Read what can be understood of the file, and record the rest in `errors`.

    A shipped matrix is read as the lock has it. `contents` stand in for those of the file.
    """
    lock = lock_head.read(lock_path_of(path)) if use_lock else lock_head.Head()
    return _DefinitionReader(path, errors, lock, contents).definition()


def _shipped_text(path: Path, lock: lock_head.Head) -> str:
    text = lock.decisions.shipped.get(path.stem)
    if text is None and lock.unmigrated:
        from envgen.lockfile.migrations import v1

        text = v1.shipped_matrix(path.stem, lock.edition)
    return path.read_text("utf-8") if text is None else text


class _DefinitionReader:
    def __init__(
        self,
        path: Path,
        errors: ErrorCollector,
        lock: lock_head.Head,
        contents: bytes | None = None,
        *,
        is_parent: bool = False,
    ) -> None:
        self.path, self.errors, self.lock = path, errors, lock
        self.builtin = is_builtin(path)
        self.files = NamedFiles(path)
        self.shipped = {}
        if self.builtin and contents is None:
            self.shipped[path.stem] = _shipped_text(path, lock)
            contents = self.shipped[path.stem].encode(errors="replace")
        # The copy in a project's lock is that project's text, and gets no more consent than it.
        is_copy = path.stem in self.shipped and path.stem in lock.decisions.shipped
        root = parse(lock.path if is_copy and is_parent else path, errors, contents=contents)
        if not isinstance(root, MapNode):
            cause = "the file is empty" if root is None else "the file is not a mapping of keys"
            errors.stop(
                Location(path=path, line=1) if root is None else root.location,
                f"{cause}; start with 'matrix: {{compiler: gcc-12}}', or run 'envgen init'",
            )
        self.root = root
        self.keys = {folded(key): key for key in root if not key.startswith(keys.SPARE)}
        if is_copy and self.keys.keys() & {"components", "extends"}:
            raise lock_head.invalid(lock.path, f"its copy of {path.stem} names other files")

    def definition(self) -> Definition:
        parent = self.parent()
        components = (*(parent.components if parent else ()), *self.component_files())
        catalog = self.catalog(components, parent)
        variants = {**(parent.variants if parent else {}), **self.variants(catalog)}
        names = {axis: list(choices) for axis, choices in variants.items()}
        own = keys.file_validator(catalog, names).read(self.root, "", self.errors)

        axes = {**(parent.axes if parent else {}), **own.get("matrix", {})}
        include = self.include(own.get("include", ()))
        written = {axis: list(values) for axis, values in axes.items()}
        for entry in (*(parent.include if parent else ()), *include):
            for axis, value in entry.values.items():
                written.setdefault(axis, []).append(value)
        vocabulary = Vocabulary(catalog=catalog, written=written, variants=names)
        default_name = self.path.stem if self.builtin else _label(self.path.parent.resolve().name)
        definition = Definition(
            name=own.get("name") or default_name,
            location=self.location("matrix"),
            project_location=self.location("project"),
            path=self.path.absolute(),
            builtin=self.builtin,
            lock=self.lock,
            shipped=parent.shipped if parent else self.shipped,
            extends=parent.name if parent else None,
            components=components,
            files=self.files,
            vocabulary=vocabulary,
            axes={axis: values for axis, values in axes.items() if values},
            own_axes=tuple(own.get("matrix", ())),
            variants=variants,
            exclude=tuple(
                self.condition(entry, "exclude", vocabulary) for entry in own.get("exclude", ())
            ),
            include=include,
            overrides=tuple(
                (self.condition(entry["when"], "overrides.when", vocabulary), _settings(entry))
                for entry in own.get("overrides", ())
                if "when" in entry
            ),
            select=own.get("select") or self.default_select(parent),
            settings=_settings(own),
            shell_packages=_shell_packages(own),
        )
        if parent:
            definition = _inherit(parent, definition)
        if definition.select == "include" and not definition.include and not self.given("include"):
            self.errors.add(self.location("select"), "select: include needs entries in 'include'")
        return definition

    def component_files(self) -> Iterator[Path]:
        for named in self.early("components", keys.COMPONENTS) or ():
            if self.files.may_read(named):
                yield named.path

    def default_select(self, parent: Definition | None) -> str:
        if parent:
            return parent.select
        return "include" if self.given("include") and not self.given("matrix") else "all"

    def location(self, name: str) -> Location:
        return self.keys.get(name, self.root).location

    def given(self, name: str) -> bool:
        return name in self.keys and not is_null(self.root[self.keys[name]])

    def early(self, name: str, validator: Validator) -> Any:
        """A key on which the shape of the others depends."""
        return (
            validator.read(self.root[self.keys[name]], name, self.errors)
            if self.given(name)
            else None
        )

    def parent(self) -> Definition | None:
        if not self.given("extends"):
            misspelt = "matrix" not in self.keys and nearest("matrix", self.keys)
            if not self.given("matrix") and not self.given("include") and not misspelt:
                self.errors.add(
                    self.location("matrix"),
                    "'matrix' must be given, with its axes indented under it, such as "
                    "'compiler: gcc-12'",
                )
            return None
        name = self.early("extends", keys.EXTENDS)
        if name is None:
            raise self.errors.error()
        files = builtin_files()
        path = files.get(name.lower().removesuffix(".yaml"))
        if path is None or path.resolve() == self.path.resolve():
            self.errors.stop(
                self.location("extends"),
                f"extends: {quote(name)} is not a shipped matrix; {suggest(name, files)}",
            )
        return _DefinitionReader(path, self.errors, self.lock, is_parent=True).definition()

    def catalog(self, components: tuple[Path, ...], parent: Definition | None) -> catalogs.Catalog:
        variants = list(parent.variants) if parent else []
        if self.given("variants") and isinstance(own := self.root[self.keys["variants"]], MapNode):
            variants += own
        # A name that is given values as an axis stays one, and is then refused as a variant's.
        axes = list(parent.axes) if parent else []
        if self.given("matrix") and isinstance(own := self.root[self.keys["matrix"]], MapNode):
            axes += map(folded, own)
        try:
            return catalogs.load(
                components, [name for name in variants if folded(name) not in axes]
            )
        except InputError as error:
            if not components or isinstance(error, ConsentNeeded):
                raise
            self.errors.stop(self.location("components"), f"components: {error}")

    def variants(self, catalog: catalogs.Catalog) -> dict[str, ParsedMap]:
        variants = self.early("variants", keys.variants_validator(catalog)) or {}
        for axis, choices in variants.items():
            if choices.blank:
                message = f"variants.{axis}: give it a value, such as 'release: {{}}'"
                self.errors.add(choices.location, message)
        return {axis: choices for axis, choices in variants.items() if choices}

    def include(self, entries: Sequence[ParsedMap]) -> tuple[Include, ...]:
        locations: dict[str, Location] = {}
        for entry in entries:
            if entry.blank:
                self.errors.add(entry.location, "include: this entry is empty; remove it")
            elif "name" in entry:
                self.errors.claim(entry["name"], entry.location, locations)
        return tuple(
            Include(
                location=entry.location,
                name=entry.get("name"),
                values={k: v for k, v in entry.items() if k not in (*keys.SETTINGS, "name")},
                settings=_settings(entry),
            )
            for entry in entries
        )

    def condition(self, entry: ParsedMap, subject: str, vocabulary: Vocabulary) -> Condition:
        if entry.blank:
            message = f"{subject}: this names no axis; add one, such as 'cuda: any'"
            self.errors.add(entry.location, message)
        condition = {}
        for axis, texts in entry.items():
            patterns = []
            for text in texts:
                with self.errors.at(text.location, f"{subject}.{axis}"):
                    patterns.append(vocabulary.pattern(axis, text))
            condition[axis] = tuple(patterns)
        return condition


def _inherit(parent: Definition, own: Definition) -> Definition:
    inherited = [replace(entry, unless=entry.unless + own.exclude) for entry in parent.include]
    renamed = {entry.name for entry in own.include if entry.name}
    return replace(
        own,
        exclude=parent.exclude + own.exclude,
        include=(*(entry for entry in inherited if entry.name not in renamed), *own.include),
        overrides=parent.overrides + own.overrides,
        settings=merge(parent.settings, own.settings),
        shell_packages=parent.shell_packages + own.shell_packages,
    )


def _settings(entry: ParsedMap) -> Settings:
    return {key: value for key, value in entry.items() if key in keys.SETTINGS}


def _shell_packages(file: ParsedMap) -> tuple[str, ...]:
    packages = file.get("shell", {}).get("packages", ())
    return tuple(packages.get("apt", ()) if isinstance(packages, dict) else packages)


def _label(directory: str) -> str:
    """A matrix's name from its directory's, which may hold anything."""
    plain = unicodedata.normalize("NFKD", directory).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.+]+", "-", plain).strip("-._+")[:60] or "project"
