"""The lock as JSON: sorted, with a line for each file, so that a diff shows what moved."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from envgen import limits, project_files
from envgen.errors import InputError
from envgen.fetch.store import PackageFile
from envgen.lockfile import head
from envgen.lockfile.downloads import dump_downloads, load_downloads
from envgen.lockfile.model import Layer, Lock, LockedBase, LockEntry
from envgen.lockfile.request import load_request, public_url
from envgen.util import bounded_json

_TABLES = ("files", "pairwise", "rejected")

# A lock may come from anyone, and these values go into paths, options and Dockerfiles.
_SEGMENT = r"[\w+%~=!,@-][\w.+%~=!,@-]*"
_PATH = re.compile(rf"{_SEGMENT}(/{_SEGMENT})*", re.ASCII)
_WORD = re.compile(r"\w[\w.+~:!-]*", re.ASCII)
_SHA256 = re.compile(r"[0-9a-f]{64}")
_URL = re.compile(r"((git\+)?(https?|file|ssh|git):/\S+)?")
_COMMIT = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64})?")
_INSTALLED = re.compile(r"\S+ \S+ \S+.*")
_TEXT = re.compile(".*", re.DOTALL)
_PLACE = re.compile(r"apt|target|(/\w[\w.-]*)+", re.ASCII)
_IMAGE = re.compile(r"(\w[\w.:/-]*@sha256:[0-9a-f]{64})?", re.ASCII)


def dumps(lock: Lock) -> str:
    layers = {layer.id: layer for entry in lock.entries.values() for layer in entry.layers}
    rows = {json.dumps(row): row for row in (_filled(vars(file)) for file in lock.files())}
    shared = head.SharedTables()
    document: dict[str, Any] = {
        "version": head.VERSION,
        "environments": {key: _dump_entry(e, shared) for key, e in sorted(lock.entries.items())},
        **shared.dump_rest(lock.decisions),
        "bases": {
            key: _filled(
                asdict(replace(base, packages=())) | {"packages": _references(base.packages)}
            )
            for key, base in sorted(lock.bases.items())
        },
        "layers": {
            key: {root: _references(files) for root, files in layer.by_install_root().items()}
            for key, layer in sorted(layers.items())
        },
    }
    if lock.downloads:
        document["downloads"] = dump_downloads(lock.downloads.values())
    document["files"] = [rows[text] for text in sorted(rows)]
    return _in_lines(document, ()) + "\n"


def _in_lines(value: Any, place: tuple[str, ...]) -> str:
    """Write JSON with a value on each line, or in a table of rows, with a row on each."""
    if not value or not isinstance(value, dict | list | tuple):
        return json.dumps(value)
    if isinstance(value, dict):
        lines = [f"{json.dumps(k)}: {_in_lines(each, (*place, k))}" for k, each in value.items()]
    elif place[0] in _TABLES or place[-1] == "versions":
        lines = [json.dumps(row) for row in value]
    else:
        lines = [_in_lines(each, (*place, "")) for each in value]
    start, end = "{}" if isinstance(value, dict) else "[]"
    indent = "\n" + " " * len(place)
    return start + ",".join(f"{indent} {line}" for line in lines) + indent + end


def loads(data: bytes, origin: object) -> Lock:
    try:
        document = bounded_json.loads(data, limits.LOCK_VALUES)
        head.check_version(document, origin)
        return _load(document)
    except head.MALFORMED as error:
        if b"\n<<<<<<< " in data:
            raise InputError(
                f"{origin} is not a valid lock: it has merge conflicts.",
                "Take one side with `git checkout --ours`, and run `envgen lock` to add the rest.",
            ) from None
        raise head.invalid(origin, repr(error)) from None


def read(path: Path) -> Lock:
    """An empty lock if the file is not there."""
    return loads(project_files.read(path, limits.LOCK), path) if path.exists() else Lock()


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "", (), [], {}, 0)}


def _reference(file: PackageFile) -> str:
    return f"{file.name} {file.version} {file.sha256[:12]} {file.url}".rstrip()


def _references(files: Iterable[PackageFile]) -> list[str]:
    return [_reference(file) for file in files]


def _dump_entry(entry: LockEntry, shared: head.SharedTables) -> dict[str, Any]:
    return _filled(
        {
            "names": entry.names,
            "edition": entry.edition,
            **shared.dump_toolchains(entry.toolchains),
            "request": _filled(asdict(entry.request)),
            "rejected": entry.rejected,
            "layers": [layer.id for layer in entry.layers],
            "installer": entry.installer and _reference(entry.installer),
            "pip": _references(entry.pip),
            "pip_build": _references(entry.pip_build),
            "sources": _references(entry.sources),
        }
    )


def _valid(pattern: re.Pattern[str], text: str) -> str:
    if not pattern.fullmatch(text):
        raise ValueError(f"{text!r} is not allowed there")
    return text


def load_file(row: Mapping[str, Any]) -> PackageFile:
    return PackageFile(
        name=_valid(_WORD, row["name"]),
        version=_valid(_WORD, row["version"]),
        repository=_valid(_WORD, row["repository"]),
        path=_valid(_PATH, row["path"]),
        size=int(row.get("size", 0)),
        sha256=_valid(_SHA256, row["sha256"]),
        needs=tuple(row.get("needs", ())),
        needs_first=tuple(row.get("needs_first", ())),
        provides=tuple(row.get("provides", ())),
        date=int(row.get("date", 0)),
        url=_valid(_URL, row.get("url", "")),
        commit=_valid(_COMMIT, row.get("commit", "")),
        source=_valid(_TEXT, row.get("source", "")),
    )


def _load(document: Mapping[str, Any]) -> Lock:
    files = {
        _reference(file): replace(file, url=public_url(file.url)) if file.url else file
        for file in map(load_file, document["files"])
    }

    def named(fields: Mapping[str, Any], key: str) -> tuple[PackageFile, ...]:
        return tuple(files[reference] for reference in fields.get(key, ()))

    bases = {
        key: LockedBase(
            date=int(fields.get("date", 0)),
            glibc=_valid(_WORD, fields["glibc"]),
            image=_valid(_IMAGE, fields.get("image", "")),
            contents=fields.get("contents", ""),
            packages=named(fields, "packages"),
            installed=tuple(_valid(_INSTALLED, row) for row in fields.get("installed", ())),
        )
        for key, fields in document["bases"].items()
    }
    layers: dict[tuple[str, str], Layer] = {}
    entries, parts = {}, head.load_parts(document)
    for fields in document["environments"].values():
        request = load_request(fields["request"])
        parent = bases[request.base_key].id
        chain = []
        for key in fields.get("layers", ()):
            if (parent, key) not in layers:
                roots = document["layers"][key]
                items = ((_valid(_PLACE, p), file) for p in roots for file in named(roots, p))
                layers[parent, key] = Layer(parent=parent, items=frozenset(items))
            chain.append(layers[parent, key])
            parent = chain[-1].id
        entries[request.key] = LockEntry(
            request=request,
            names=tuple(fields.get("names", ())),
            toolchains=tuple(head.load_toolchains(fields, parts, document)),
            edition=head.edition_of(fields, document),
            rejected=fields.get("rejected", ""),
            layers=tuple(chain),
            installer=files[fields["installer"]] if "installer" in fields else None,
            pip=named(fields, "pip"),
            pip_build=named(fields, "pip_build"),
            sources=named(fields, "sources"),
        )
    return Lock(
        bases=bases,
        entries=entries,
        downloads=load_downloads(document.get("downloads", {})),
        decisions=head.load_decisions(document),
        is_version_1=document["version"] == 1,
    )
