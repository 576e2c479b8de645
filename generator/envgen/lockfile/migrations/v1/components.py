"""Frozen: components and rules, from the contents of their files.

The live reader has validated a user's file. A key that version 1 lacked raises a KeyError here.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from envgen.lockfile.migrations.v1.facts import Condition, Data, evaluate, matches, version_key

LATER = ("target", "stdlib", "sanitizer", "glibc", "cuda_compiler", "nccl", "cutensor", "icx")
"""A user's component or variant of such a name replaced the built-in component."""

_CONTENTS = ("packages", "prefix", "repositories", "non_free", "env", "paths", "files", "setup")
_CASE = (*_CONTENTS, "check", "when")
_PROVIDER = (*_CASE, "cases", "versions", "default", "platforms", "needs")
_ABOUT = ("version", "name", "summary", "kind", "axis", "values", "aliases", "traits")
_FILE = (*_CASE, *_ABOUT, "cases", "providers", "rules")
_Versions = list[tuple[str, tuple[str, ...]]]  # each list with a pattern of bases


@dataclass(eq=False)
class Provider:
    name: str
    when: Condition = field(default_factory=dict)
    platforms: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    versions: _Versions = field(default_factory=list)
    defaults: _Versions = field(default_factory=list)
    sources: dict[str, Data] = field(default_factory=dict)
    fragments: list[Data] = field(default_factory=list)

    def versions_on(self, base: str | None) -> list[str]:
        found = set[str]()
        for bases, versions in self.versions:
            if base is None or matches(bases, base):
                found.update(versions)
        return sorted(sorted(found), key=version_key)


@dataclass(eq=False)
class Component:
    name: str
    axis: str
    kind: str = "library"
    values: tuple[str, ...] = ()
    traits: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    providers: dict[str, Provider] = field(default_factory=dict)
    fragments: list[Data] = field(default_factory=list)
    rules: list[Data] = field(default_factory=list)


@dataclass(frozen=True)
class Catalog:
    components: dict[str, Component]
    rules: list[Data]
    later: tuple[str, ...]  # those of LATER that are the catalog's own


@cache
def builtin() -> Data:
    data: Data = json.loads(Path(__file__).with_name("catalog.json").read_bytes())
    return data


def load(own: Sequence[tuple[Path, Data]], variants: Collection[str]) -> Catalog:
    names = list(variants)
    for path, data in own:
        names += [data.get("name") or path.stem.lower(), data.get("axis") or ""]
    taken = set(map(_folded, names)).intersection(LATER)
    components: dict[str, Component] = {}
    for stem, data in builtin()["components"].items():
        if data.get("name", stem) not in taken:
            _add(components, Path(f"{stem}.yaml"), data, taken)
    for path, data in own:
        _add(components, path, data, ())
    rules = _rules(builtin()["rules"], taken)
    for component in components.values():
        rules += component.rules
    return Catalog(components, rules, tuple(name for name in LATER if name not in taken))


def releases(component: Component) -> list[str]:
    found = set()
    for provider in component.providers.values():
        found |= {".".join(each.split(".")[:2]) for each in provider.versions_on(None)}
    return sorted(sorted(found), key=version_key)


def strings(value: Any) -> tuple[str, ...]:
    return tuple(each for each in _listed(value) if each is not None)


def _add(components: dict[str, Component], path: Path, data: Data, absent: Collection[str]) -> None:
    """Add a component, or extend the one of its name. Its conditions read `absent` as none."""
    name, keys = data.get("name") or path.stem.lower(), _record(data, _FILE)
    component = components.setdefault(name, Component(name, name))
    component.axis = keys.get("axis", component.axis)
    component.kind = keys.get("kind", component.kind).strip().lower()
    component.values += strings(keys.get("values"))
    for versions, traits in keys.get("traits", {}).items():
        words = {trait: " ".join(strings(value)) for trait, value in (traits or {}).items()}
        component.traits.append((versions, words))
    for key, fields in keys.get("providers", {}).items():
        provider = component.providers.setdefault(_folded(key), Provider(_folded(key)))
        _extend(provider, _record(fields, _PROVIDER), path, absent)
    component.fragments += _fragments(keys, "apt", absent)
    component.rules += _rules(keys.get("rules", {}), absent)


def _extend(provider: Provider, keys: Data, path: Path, absent: Collection[str]) -> None:
    versions = keys.get("versions")
    if provider.name == "source":
        for version, source in (versions or {}).items():
            provider.sources[version] = _source(_record(source, ("url", "sha256", "commit")), path)
        versions = list(versions or ())
    provider.when = _condition(keys.get("when")) or provider.when
    provider.platforms = strings(keys.get("platforms")) or provider.platforms
    provider.needs += strings(keys.get("needs"))
    provider.versions += _by_base(versions)
    provider.defaults[:0] = _by_base(keys.get("default"))
    solver = provider.name if provider.name in ("conda", "pip") else "apt"
    provider.fragments += _fragments(keys, solver, absent)


def _source(keys: Data, path: Path) -> Data:
    url = keys["url"] if ":" in keys["url"] else (path.parent / keys["url"]).resolve().as_uri()
    if "commit" in keys:
        return {"url": url, "commit": keys["commit"].lower()}
    return {"url": url, "sha256": keys["sha256"].lower()[-64:]}


def _rules(by_name: Data, absent: Collection[str]) -> list[Data]:
    rules: list[Data] = []
    for name, fields in by_name.items():
        keys = _record(fields, ("when", "unless", "reason", "source", "since", "level"))
        written = _condition(keys.get("unless"))
        unless = _without(written, absent)
        for each in _listed(keys["when"]):
            when = _without(_condition(each), absent)
            if when is not None and not (written and unless == {}):
                rules.append(
                    {
                        "name": name,
                        "when": when,
                        "unless": unless or {},
                        "reason": keys["reason"].strip(" .\n"),
                        "warns": keys.get("level", "").strip().lower() == "warn",
                        "since": int(keys.get("since", 1)),
                    }
                )
    return rules


def _fragments(keys: Data, solver: str, absent: Collection[str]) -> list[Data]:
    fragments = [_fragment({}, keys, solver)]
    for each in _listed(keys.get("cases", [])):
        case = _record(each, _CASE)
        if (when := _without(_condition(case.get("when")), absent)) is not None:
            fragments.append(_fragment(when, case, solver))
    return fragments


def _fragment(when: Condition, keys: Data, solver: str) -> Data:
    listed = keys.get("packages")
    packages = listed if isinstance(listed, dict) else {solver: listed}
    packages = _record(packages, ("apt", "conda", "pip", "target"))
    return {
        "when": when,
        "packages": {name: strings(specs) for name, specs in packages.items()},
        "prefix": keys.get("prefix", ""),
        "repositories": [_repository(each) for each in _listed(keys.get("repositories", []))],
        "non_free": keys.get("non_free", "").lower() in ("true", "yes"),
        "env": {name: (value or "").strip() for name, value in keys.get("env", {}).items()},
        "paths": {name: strings(folders) for name, folders in keys.get("paths", {}).items()},
        "files": {path: text or "" for path, text in keys.get("files", {}).items()},
        "setup": [command.strip() for command in strings(keys.get("setup"))],
        "check": keys.get("check", ""),
    }


def _repository(fields: Data) -> Data:
    keys = _record(fields, ("name", "url", "path", "suite", "components", "key", "fingerprint"))
    fingerprint = keys["fingerprint"]
    if not fingerprint.startswith("@"):
        fingerprint = fingerprint.replace(" ", "").upper().removeprefix("0X")
    return {
        "name": keys["name"],
        "url": keys["url"].rstrip("/"),
        "path": keys.get("path", "").strip("/"),
        "suite": keys.get("suite") or "/",
        "components": strings(keys.get("components")),
        "key": keys["key"],
        "fingerprint": fingerprint,
    }


def _without(condition: Condition, absent: Collection[str]) -> Condition | None:
    """Give what is left to test once some names are absent, or None if it is then false."""
    about_them = {k: v for k, v in condition.items() if k.partition(".")[0] in absent}
    if not evaluate(about_them, dict.fromkeys(about_them, "none")):
        return None
    return {fact: patterns for fact, patterns in condition.items() if fact not in about_them}


def _condition(patterns: Data | None) -> Condition:
    return {fact: strings(listed) or ("none",) for fact, listed in (patterns or {}).items()}


def _by_base(versions: Any) -> _Versions:
    by_base = versions if isinstance(versions, dict) else {"*": versions}
    return [(bases, strings(listed)) for bases, listed in by_base.items() if strings(listed)]


def _record(fields: Data | None, known: Collection[str]) -> dict[str, Any]:
    keys = {_folded(key): value for key, value in (fields or {}).items() if value is not None}
    if unknown := keys.keys() - known:
        raise KeyError(unknown)
    return keys


def _listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list) else [value]


def _folded(key: str) -> str:
    return key.strip().lower().replace("-", "_")
