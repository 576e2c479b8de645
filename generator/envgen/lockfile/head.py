"""The start of a lock file: what each environment asked for, and how it was resolved.

Every command that expands a matrix reads this. The packages, which are most of the file, come
after it and are not parsed here.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from envgen import limits, project_files
from envgen.errors import InputError
from envgen.lockfile.recipes import Data
from envgen.lockfile.request import load_request
from envgen.model import Decisions
from envgen.util import bounded_json, typed_json
from envgen.util.files import digest

VERSION = 2
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

_END = b'\n "bases":'
_LINES = "|"  # as in YAML: the one key of a text that is stored line by line
_SHARED = ("parts", "requirements", "needs")
_EDITIONS = (1, 2, 3)


@dataclass(frozen=True, kw_only=True)
class Head:
    """Each of `toolchains` has `asked`, `needs`, `recipe`, `env` and `steps`, as plain data."""

    toolchains: tuple[Data, ...] = ()
    decisions: Decisions = field(default_factory=Decisions)
    # The entries that come from version 1 and have no recipe yet: their platforms, by key.
    unmigrated: Mapping[str, str] = field(default_factory=dict)
    edition: int = 0  # of those, for the migration
    path: Path = Path()


def read(path: Path) -> Head:
    """Give an empty head if there is no lock. A broken one is refused where it is read whole."""
    try:
        document = _parse(project_files.read(path, limits.LOCK))
        check_version(document, path)
        toolchains, unmigrated, edition = list[Data](), {}, 0
        parts = load_parts(document)
        for entry in document["environments"].values():
            toolchains += load_toolchains(entry, parts, document)
            if own := edition_of(entry, document):
                request = load_request(entry["request"])
                unmigrated[request.key], edition = request.platform, own
        return Head(
            toolchains=tuple(toolchains),
            decisions=load_decisions(document),
            unmigrated=unmigrated,
            edition=edition,
            path=path,
        )
    except (InputError, OSError, *MALFORMED):
        return Head()


def _parse(data: bytes) -> Any:
    start = data.partition(_END)[0].rstrip()
    with suppress(ValueError):
        document = bounded_json.loads(start.removesuffix(b",") + b"}", limits.LOCK_VALUES)
        # A tool may have put the keys in another order.
        if "environments" in document and (document.get("version") == 1 or "rejected" in document):
            return document
    return bounded_json.loads(data, limits.LOCK_VALUES)


def check_version(document: Data, origin: object) -> None:
    if document["version"] not in (1, VERSION):
        raise InputError(
            f"{origin} is a lock of version {document['version']}, and this envgen reads "
            f"versions up to {VERSION}.",
            "Upgrade envgen.",
        )


def invalid(origin: object, cause: str) -> InputError:
    return InputError(
        f"{origin} is not a valid lock: {cause}.", "Restore it, or delete it and run `envgen lock`."
    )


def edition_of(entry: Data, document: Data) -> int:
    """Give the edition that the migration must take for an entry, or 0 if it needs none."""
    edition = document.get("edition", 1) if document["version"] == 1 else entry.get("edition")
    if edition is not None and edition not in _EDITIONS:
        raise ValueError(f"{edition!r} is not an edition")
    return int(edition or 0)


class SharedTables:
    """Keeps once, under a name made from its hash, each value that entries may have in common."""

    def __init__(self) -> None:
        self._tables: dict[str, dict[str, Any]] = {name: {} for name in _SHARED}

    def dump_toolchains(self, toolchains: tuple[Data, ...]) -> dict[str, Any]:
        """Give an entry's `toolchains` and `recipes`."""
        rows, recipes = [], {}
        for toolchain in toolchains:
            parts = [
                self._add("parts", _in_lines(p), p["name"]) for p in toolchain["recipe"]["parts"]
            ]
            recipe = {**toolchain["recipe"], "parts": parts}
            recipes[digest(recipe)] = recipe
            rows.append({**self._dump_asked(toolchain), "recipe": digest(recipe)})
        return {"toolchains": rows, "recipes": dict(sorted(recipes.items()))}

    def dump_rest(self, decisions: Decisions) -> dict[str, Any]:
        """Give the keys that follow `environments`, once every entry has been dumped."""
        rejected = [self._dump_asked(row) for row in decisions.rejected]
        tables = {
            **self._tables,
            "shipped": {name: text.split("\n") for name, text in decisions.shipped.items()},
            "defaults": decisions.defaults,
            "pairwise": decisions.pairwise,
        }
        filled = {name: dict(sorted(table.items())) for name, table in tables.items() if table}
        strict = {"strict": True} if decisions.strict else {}
        return {**filled, **strict, "rejected": rejected}

    def _dump_asked(self, row: Data) -> dict[str, Any]:
        return _with_shared(row, lambda table, value: self._add(table, value, ""))

    def _add(self, table: str, value: Data, label: str) -> str:
        name = f"{label} {digest(json.dumps(value))}".lstrip()  # the order of its keys counts
        self._tables[table][name] = value
        return name


def load_parts(document: Data) -> Mapping[str, Data]:
    return {name: _from_lines(part) for name, part in document.get("parts", {}).items()}


def load_toolchains(entry: Data, parts: Mapping[str, Data], document: Data) -> Iterator[Data]:
    """Give an entry's toolchains, with what they share in place. Equal parts are one object."""
    recipes = {}
    for name, recipe in entry.get("recipes", {}).items():
        recipes[name] = {**recipe, "parts": [parts[each] for each in recipe["parts"]]}
    for row in entry.get("toolchains", ()):
        yield {**_load_asked(row, document), "recipe": recipes[row["recipe"]]}


def load_decisions(document: Data) -> Decisions:
    fields = {
        "shipped": {name: "\n".join(lines) for name, lines in document.get("shipped", {}).items()},
        "defaults": document.get("defaults", {}),
        "pairwise": document.get("pairwise", {}),
        "rejected": [_load_asked(row, document) for row in document.get("rejected", ())],
        "strict": document.get("strict", False),
    }
    return typed_json.load(Decisions, fields)


def _load_asked(row: Data, document: Data) -> dict[str, Any]:
    if not isinstance(row["asked"]["axes"]["platform"], str):
        raise ValueError("a toolchain has no platform")
    return _with_shared(row, lambda table, name: document[table][name])


def _with_shared(row: Data, swap: Callable[[str, Any], Any]) -> dict[str, Any]:
    """Put names in the place of a row's shared values, or the values in the place of names."""
    changed = {**row, "asked": dict(row["asked"])}
    if "packages" in row["asked"]:
        changed["asked"]["packages"] = swap("requirements", row["asked"]["packages"])
    if "needs" in row:
        changed["needs"] = swap("needs", row["needs"])
    return changed


def _in_lines(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_lines(each) for key, each in value.items()}
    return {_LINES: value.split("\n")} if isinstance(value, str) and "\n" in value else value


def _from_lines(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if _LINES in value:
        return "\n".join(value[_LINES])
    return {key: _from_lines(each) for key, each in value.items()}
