"""Load matrices, and pick from them by a command's names and filters."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from envgen import catalog as catalogs
from envgen.config.errors import ErrorCollector
from envgen.config.validators import folded
from envgen.errors import InputError, NothingSelected
from envgen.matrix.asks import require_consent
from envgen.matrix.axes import Condition, Vocabulary, with_provider
from envgen.matrix.definition import Settings, builtin_files, read
from envgen.matrix.expand import Outcome, expand
from envgen.model import Environment, ExpandedMatrix, Rejected, Selection, Toolchain, Use
from envgen.util.checkouts import DEFAULT_FILE, file_in
from envgen.util.patterns import is_glob, nearest
from envgen.util.text import listing, quote, suggest


def load(
    path: Path | str,
    *,
    platform: str | None = None,
    source: Path | None = None,
    renew: bool = False,
) -> ExpandedMatrix:
    """Read and expand a matrix file.

    `platform` is the default for a file that names none, and `source` replaces project.source.
    With `renew`, all comes from the catalog, and nothing from the lock.
    """
    loaded = _load(Path(path), platform, source, None, use_lock=not renew)
    matrix = _allowed(loaded.matrix, Use.MATRIX)
    if not matrix.environments:
        raise _nothing_left(matrix.rejected, f"{path}: 'exclude' drops every combination")
    return matrix


def select(
    names: Sequence[str],
    file: Path | None,
    where: Sequence[str],
    *,
    platform: str | None = None,
    source: Path | None = None,
    detect_project_in_cwd: bool = False,
    directory: Path = Path(),
    renew: bool = False,
    project: Settings | None = None,
    use: Use = Use.MATRIX,
    contents: bytes | None = None,
) -> list[Selection]:
    """What the names and filters pick: one Selection for each matrix that they touch.

    A shipped matrix gains what a project needs only from `source` or, with
    `detect_project_in_cwd`, from `directory`, where the default matrix file is. Otherwise it is the
    same everywhere. `project` replaces keys of every environment's project. What `use` takes of the
    host needs the user's consent. `contents` stand in for those of `file`. With `renew`, what is
    picked takes its recipe from the catalog, and a whole matrix takes nothing from its lock.
    """
    default_source = directory if detect_project_in_cwd else None
    finder = _Finder(file, platform, source, default_source, directory, project, contents)
    picked: dict[Path, set[str]] = {}
    for found in map(finder.find, names) if names else [finder.everything()]:
        for path, found_names in found.items():
            picked.setdefault(path, set()).update(found_names)
    vocabularies = [finder.load(path).vocabulary for path in picked]
    selections = []
    for (path, wanted), conditions in zip(
        picked.items(), _filters(where, vocabularies), strict=True
    ):
        if conditions is not None:
            selection = finder.load(path).narrow(conditions, wanted)
            selections.append(finder.renewed(path, selection) if renew else selection)
    require_consent(selections, use)
    if not any(selection.environments for selection in selections):
        raise _nothing_left(
            [one for selection in selections for one in selection.rejected],
            f"no environment matches --where {' --where '.join(where)}; 'envgen list' shows them"
            if where
            else f"{listing(map(str, picked))}: 'exclude' drops every combination",
        )
    return [one for one in selections if one.environments or one.rejected]


def only_one(selections: Sequence[Selection], name: str | None) -> Selection:
    """Narrow selections to one environment, for a command that needs exactly one."""
    found = [(selection, one) for selection in selections for one in selection.environments]
    found = [(selection, one) for selection, one in found if one.name == name] or found
    if len(found) > 1:
        raise InputError(
            f"this needs one environment, and {len(found)} match: "
            f"{listing(one.name for _, one in found)}.",
            "Name one, or narrow them with --where.",
        )
    selection, environment = found[0]
    return Selection(matrix=selection.matrix, environments=(environment,), rejected=())


def with_toolchain(
    path: Path,
    toolchain: Toolchain,
    *,
    like: str | None = None,
    where: Sequence[str] = (),
    platform: str,
    source: Path | None,
) -> ExpandedMatrix:
    """Expand the matrix's product with these values, whether or not it lists them.

    An axis that `toolchain` omits keeps the matrix's values. `exclude` and `where` may leave no
    environment. `like` names the environment that this is a variation of: `exclude` is then
    ignored, and if that is an include entry, its settings apply.
    """
    errors = ErrorCollector()
    definition = read(path, errors)
    definition.files.require_consent()
    errors.check()
    axes, variants = dict(definition.axes), dict(definition.variants)
    for axis, value in toolchain.items():
        if axis in variants:
            variants[axis] = {value: variants[axis].get(value, {})}
        else:
            axes[axis] = (value,)
    entries = [each for each in definition.include if like and each.name == like]
    pinned = replace(
        definition,
        # An axis with one value adds nothing to a name, and each trial needs a log of its own.
        name="-".join((definition.name, *(one for one in toolchain.values() if one != "none"))),
        axes=axes,
        own_axes=(),  # a trial may leave one with no effect
        variants=variants,
        exclude=() if like else definition.exclude,
        include=(),
        overrides=(*definition.overrides, *(({}, each.settings) for each in entries)),
        select="all",
    )
    matrix = expand(pinned, errors, platform=platform, source=source)
    conditions = _conditions(where, definition.vocabulary)
    kept = _Loaded(matrix=matrix, vocabulary=definition.vocabulary).narrow(conditions)
    matrix = replace(
        matrix, name=definition.name, environments=kept.environments, rejected=kept.rejected
    )
    return _allowed(matrix, Use.TESTS)


def _allowed(matrix: ExpandedMatrix, use: Use) -> ExpandedMatrix:
    require_consent([Selection(matrix=matrix, environments=matrix.environments, rejected=())], use)
    return matrix


def names(file: Path | None = None) -> list[str]:
    """Every name that `select` knows, the project's first. A broken file adds none."""
    finder = _Finder(file, None, None, None, Path())
    found: list[str] = []
    for path in [*filter(None, [finder.own]), *builtin_files().values()]:
        with suppress(InputError):
            matrix = finder.load(path).matrix
            found += [matrix.name, *(one.name for one in matrix.environments)]
    return list(dict.fromkeys(found))


def catalog_of(file: Path | None) -> catalogs.Catalog:
    """The catalog with the components of `file`, or else of ./envgen.yaml if there is one.

    A wrong axis or setting is no error here, since the catalog is where one looks to mend it.
    """
    path = file or file_in(Path())
    if path is None:
        return catalogs.load()
    definition = read(path, ErrorCollector())
    definition.files.require_consent()
    return definition.vocabulary.catalog


@dataclass(frozen=True, kw_only=True)
class _Loaded:
    matrix: ExpandedMatrix
    vocabulary: Vocabulary

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.matrix.environments] + [
            one.name for one in self.matrix.rejected
        ]

    def named(self, name: str) -> list[str]:
        """A shipped matrix's name means all of it, even where one environment has that name."""
        found = [one for one in self.names if fnmatchcase(one.lower(), name.lower())]
        whole = name.lower() == self.matrix.name.lower() and (self.matrix.builtin or not found)
        return self.names if whole else found

    def narrow(self, conditions: Sequence[Condition], wanted: set[str] | None = None) -> Selection:
        def keeps(one: Outcome) -> bool:
            if wanted is not None and one.name not in wanted:
                return False
            seen = one.toolchain
            if isinstance(one, Environment):
                seen = with_provider(seen, one.recipe)
            return all(self.vocabulary.holds(condition, seen) for condition in conditions)

        return Selection(
            matrix=self.matrix,
            environments=tuple(filter(keeps, self.matrix.environments)),
            rejected=tuple(filter(keeps, self.matrix.rejected)),
        )


def _load(
    path: Path,
    platform: str | None,
    source: Path | None,
    default_source: Path | None,
    project: Settings | None = None,
    contents: bytes | None = None,
    *,
    use_lock: bool = True,
    renew: Collection[str] = (),
) -> _Loaded:
    errors = ErrorCollector()
    definition = read(path, errors, contents, use_lock=use_lock)
    if definition.builtin:
        source = source or default_source
    matrix = expand(
        definition, errors, platform=platform, source=source, project=project, renew=renew
    )
    return _Loaded(matrix=matrix, vocabulary=definition.vocabulary)


class _Finder:
    """Looks names up, and loads no matrix before it must, nor twice."""

    def __init__(
        self,
        file: Path | None,
        platform: str | None,
        source: Path | None,
        default_source: Path | None,
        directory: Path,
        project: Settings | None = None,
        contents: bytes | None = None,
    ) -> None:
        def load(path: Path, use_lock: bool = True, renew: frozenset[str] = frozenset()) -> _Loaded:
            given = (source, default_source, project, contents if path == file else None)
            return _load(path, platform, *given, use_lock=use_lock, renew=renew)

        self.load = cache(load)
        self.own = file or file_in(directory)
        self.beside_source = file_in(source) if source and not self.own else None

    def renewed(self, path: Path, selection: Selection) -> Selection:
        """Pick the same again, with recipes from the catalog."""
        if selection.environments == selection.matrix.environments:
            return self.load(path, False).narrow([])
        picked = {one.name for one in selection.environments}
        picked |= {one.name for one in selection.rejected}
        return self.load(path, True, frozenset(picked)).narrow([], picked)

    def everything(self) -> dict[Path, list[str]]:
        if path := self.own or self.beside_source:
            return {path: self.load(path).names}
        raise _no_file()

    def find(self, name: str) -> dict[Path, list[str]]:
        for paths in self.locations(name):
            if found := {path: one for path in paths if (one := self.load(path).named(name))}:
                return found
        if name.endswith((".yaml", ".yml")):
            raise InputError(f"{quote(name)} is not a name", f"for a file, write -f {name}")
        path = self.own or self.beside_source
        own = self.load(path).names if path else []
        message = f"no environment or shipped matrix is named {quote(name)}"
        if not path and _file_above():
            raise InputError.wrapping(f"{message}, and ", _no_file())
        fix = ""
        if close := _like(name, own) or _like(name, names(path)):
            fix = f"did you mean {listing(close, 3)}?"
        elif own:
            message += f"; {path} has {listing(own, 6)}"
        error = InputError(message, fix)
        raise error if path else InputError.wrapping(f"{error}\n", _no_file())

    def locations(self, name: str) -> Iterator[Iterable[Path]]:
        """Groups of files, in the order of lookup. A glob takes from a whole group."""
        if self.own:
            yield [self.own]
        shipped = builtin_files()
        if is_glob(name):
            yield shipped.values()
        else:
            name = name.lower()
            starts = [path for stem, path in shipped.items() if name.startswith(stem)]
            yield from ([path] for path in sorted(starts, key=lambda path: -len(path.stem)))
            yield from (
                [path] for path in shipped.values() if name in path.read_text("utf-8").lower()
            )
        if self.beside_source:
            yield [self.beside_source]


def _file_above() -> Path | None:
    return next(filter(None, map(file_in, Path.cwd().parents)), None)


def _no_file() -> InputError:
    cause = f"there is no {DEFAULT_FILE} here."
    if above := _file_above():
        relative = shlex.quote(os.path.relpath(above))
        return InputError(cause, f"Run envgen in {above.parent}, or add -f {relative}")
    return InputError(
        cause,
        "Run 'envgen init' to write one, give a file with "
        f"-f, or name a shipped matrix: {listing(builtin_files())}",
    )


def _like(name: str, known: Sequence[str]) -> list[str]:
    """Names share their axes' values, so only a close likeness means anything."""
    return nearest(name, known, 3, 0.8) or [one for one in known if name.lower() in one.lower()]


def _filters(
    where: Sequence[str], vocabularies: Sequence[Vocabulary]
) -> list[list[Condition] | None]:
    """The conditions for each matrix, or None for one that lacks an axis or a value of theirs."""
    filters: list[list[Condition] | None] = []
    errors = []
    for vocabulary in vocabularies:
        try:
            filters.append(_conditions(where, vocabulary))
        except InputError as error:
            filters.append(None)
            errors.append(error)
    if len(errors) == len(vocabularies):
        raise errors[0]
    return filters


def _conditions(where: Sequence[str], vocabulary: Vocabulary) -> list[Condition]:
    """Values of one axis are alternatives; every range must hold."""
    either: dict[str, tuple[str, ...]] = {}
    bounds: list[Condition] = []
    axes = {folded(axis): axis for axis in vocabulary.names}
    for text in where:
        try:
            found = re.fullmatch(r"\s*([\w-]+)\s*(?:==?|(?=[<>]|!=))\s*(\S.*)", text)
            if not found:
                raise InputError("write AXIS=VALUE, such as compiler=gcc-12 or 'cuda>=12'")
            axis = axes.get(folded(found[1]))
            if axis is None:
                raise InputError("unknown axis", suggest(found[1], vocabulary.names))
            alternatives = re.split(r",(?!\s*[<>=!])", found[2])
            patterns = tuple(vocabulary.pattern(axis, one) for one in alternatives)
        except InputError as error:
            raise InputError.wrapping(f"--where {quote(text)}: ", error) from None
        if found[2].startswith(("<", ">", "!")):
            bounds.append({axis: patterns})
        else:
            either[axis] = either.get(axis, ()) + patterns
    return [either, *bounds]


def _nothing_left(rejected: Sequence[Rejected], otherwise: str) -> InputError:
    if not rejected:
        return NothingSelected(otherwise)
    lines = [f"  {one.name}: {one.reason}" for one in rejected[:20]]
    if rejected[20:]:
        lines.append(f"  and {len(rejected) - 20} more")
    return NothingSelected(
        "no environment is left, as each is rejected:", evidence="\n".join(lines)
    )
