"""The lock as JSON: sorted, with a line for each file, so that a diff shows what moved."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from envgen import editions, limits, project_files
from envgen.errors import InputError
from envgen.fetch.store import PackageFile
from envgen.lockfile.downloads import dump_downloads, load_downloads
from envgen.lockfile.model import Layer, Lock, LockedBase, LockEntry
from envgen.lockfile.request import LockRequest, public_url

VERSION = 1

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
    rows = {json.dumps(_filled(asdict(file))) for file in lock.files()}
    document = {
        "version": VERSION,
        **({} if lock.edition == editions.FIRST else {"edition": lock.edition}),
        "environments": {key: _dump_entry(entry) for key, entry in sorted(lock.entries.items())},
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
    head = json.dumps(document, indent=1).removesuffix("\n}")
    table = ",\n".join(f"  {row}" for row in sorted(rows))
    return f'{head},\n "files": [\n{table}\n ]\n}}\n'


def loads(data: bytes, origin: object) -> Lock:
    try:
        document = json.loads(data)
        if document["version"] != VERSION:
            raise InputError(
                f"{origin} is a lock of version {document['version']}, and this envgen reads "
                f"version {VERSION}. Upgrade envgen."
            )
        if document.get("edition", editions.FIRST) > editions.LATEST:
            raise InputError(
                f"{origin} is a lock of edition {document['edition']}, and this envgen knows the "
                f"editions up to {editions.LATEST}. Upgrade envgen."
            )
        return _load(document)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = "it has merge conflicts" if b"\n<<<<<<< " in data else f"{error!r}"
        raise InputError(
            f"{origin} is not a valid lock: {cause}. "
            "Restore it, or delete it and run `envgen lock`."
        ) from None


def read(path: Path) -> Lock:
    """An empty lock if the file is not there."""
    return loads(project_files.read(path, limits.LOCK), path) if path.exists() else Lock()


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "", (), [], 0)}


def _reference(file: PackageFile) -> str:
    return f"{file.name} {file.version} {file.sha256[:12]} {file.url}".rstrip()


def _references(files: Iterable[PackageFile]) -> list[str]:
    return [_reference(file) for file in files]


def _dump_entry(entry: LockEntry) -> dict[str, Any]:
    return _filled(
        {
            "names": entry.names,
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


def _load_request(fields: Mapping[str, Any]) -> LockRequest:
    return LockRequest(
        base=fields["base"],
        platform=fields["platform"],
        packages={root: tuple(specs) for root, specs in fields["packages"].items()},
        pip=tuple(fields.get("pip", ())),
        python=fields.get("python", ""),
        cuda=fields.get("cuda", ""),
        repositories=tuple(fields.get("repositories", ())),
        sources=tuple(fields.get("sources", ())),
        pip_indexes=tuple(fields.get("pip_indexes", ())),
        pip_urls=tuple(fields.get("pip_urls", ())),
        pip_constraints=tuple(fields.get("pip_constraints", ())),
        pip_hashes=fields.get("pip_hashes", ""),
        target=fields.get("target", ""),
        glibc=fields.get("glibc", ""),
    ).without_secrets()  # an older lock may hold some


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
    entries = {}
    for fields in document["environments"].values():
        request = _load_request(fields["request"])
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
            rejected=fields.get("rejected", ""),
            layers=tuple(chain),
            installer=files[fields["installer"]] if "installer" in fields else None,
            pip=named(fields, "pip"),
            pip_build=named(fields, "pip_build"),
            sources=named(fields, "sources"),
        )
    edition = document.get("edition", editions.FIRST)
    if edition not in range(editions.FIRST, editions.LATEST + 1):
        raise ValueError(f"{edition!r} is not an edition")
    downloads = load_downloads(document.get("downloads", {}))
    return Lock(edition=int(edition), bases=bases, entries=entries, downloads=downloads)
