"""Reading component files, and the catalog's bases and rules, into definitions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from envgen import paths
from envgen.catalog.definitions import PROVIDERS, Component, Fragment, Provider, Rule, StepKeys
from envgen.catalog.facts import Condition
from envgen.catalog.keys import NAME, ComponentKeys, string
from envgen.config.document import MapNode, Node, String, is_null, parse
from envgen.config.errors import ErrorCollector, Location
from envgen.config.validators import MapOf, ParsedMap, Record, Validator
from envgen.model import Base, Packages, Repository, Source

_Versions = tuple[tuple[str, tuple[str, ...]], ...]


def read_data(name: str, validator: Validator) -> Any:
    """Read one of the catalog's own files."""
    errors = ErrorCollector(name)
    root = parse(paths.CATALOG / name, errors, kind="catalog")
    assert root is not None
    value = validator.read(root, "", errors)
    errors.check()
    return value


@cache
def builtin_bases() -> dict[str, tuple[Base, dict[str, str]]]:
    """Give each base by its name, with its traits."""
    bases = {}
    for name, traits in read_data("bases.yaml", MapOf(string(), MapOf(string(), string()))).items():
        distribution, release = name.split(":")
        base = Base(
            distribution=distribution,
            release=release,
            codename=traits["codename"],
            image=name,
            end_of_life=traits.get("end_of_life") == "true",
        )
        bases[name] = base, {f"base.{key}": value for key, value in traits.items()}
    return bases


@cache
def builtin_rules() -> tuple[Rule, ...]:
    return _rules(read_data("rules.yaml", ComponentKeys().rules()))


class ComponentFile:
    def __init__(self, path: Path, errors: ErrorCollector) -> None:
        self.location, self._errors = Location(path=path, line=1), errors
        root = parse(path, errors, kind="component")
        if root is None:
            errors.stop(self.location, f"the file is empty; it needs `providers`, {_ONE_OF}")
        self._root: Node = root
        # Other files may refer to these, so they are known before any file is validated.
        self.name = self._peek("name") or path.stem.lower()
        self.axis = self._peek("axis")

    def component(self, validator: Record, known: Mapping[str, Component]) -> Component | None:
        """Give the component that the file defines, or the known one as the file extends it."""
        count = len(self._errors)
        keys = validator.read(self._root, "", self._errors)
        if len(self._errors) > count:
            return None
        old = known.get(self.name) or Component(name=self.name, axis=self.name)
        providers = dict(old.providers)
        for name, provider in keys.get("providers", {}).items():
            providers[name] = self._provider(provider, providers.get(name) or Provider(name=name))
        if not re.fullmatch(NAME, self.name):
            message = "the file's name does not name a component; add `name: my_library`"
            self._errors.add(self.location, message)
        if not providers:
            self._errors.add(self.location, f"{self.name} needs `providers`, {_ONE_OF}")
        traits = tuple(
            (versions, {name: " ".join(words) for name, words in facts.items()})
            for versions, facts in keys.get("traits", {}).items()
        )
        return replace(
            old,
            axis=keys.get("axis", old.axis),
            summary=keys.get("summary") or old.summary,
            kind=keys.get("kind", old.kind),
            values=old.values + keys.get("values", ()),
            aliases={**old.aliases, **keys.get("aliases", {})},
            traits=old.traits + traits,
            providers=providers,
            fragments=old.fragments + _fragments(keys, "apt"),
            rules=old.rules + _rules(keys.get("rules", {})),
            only_with_cuda=old.only_with_cuda or _is_true(keys, "only_with_cuda"),
            cuda_libs=old.cuda_libs + keys.get("cuda_libs", ()),
            stands_for=old.stands_for + keys.get("stands_for", ()),
            moves_to_conda={**old.moves_to_conda, **_stripped(keys.get("moves_to_conda", {}))},
        )

    def contents(self) -> Any:
        """Give the file as plain data, with None where nothing is written."""
        return _plain(self._root)

    def _peek(self, key: str) -> str | None:
        node = self._root.get(String(key)) if isinstance(self._root, MapNode) else None
        return str(node) if isinstance(node, String) and not is_null(node) else None

    def _provider(self, keys: ParsedMap, old: Provider) -> Provider:
        sources = {}
        if old.name == "source":
            sources = {name: self._source(each) for name, each in keys.get("versions", {}).items()}
            versions = _by_base(tuple(sources))
            if not old.versions + versions:
                message = "source needs `versions`, each with `url` and `sha256` or `commit`"
                self._errors.add(keys.location, message)
        else:
            versions = _by_base(keys.get("versions", ()))
        return replace(
            old,
            when=tuple(map(_condition, keys.get("when", ()))) or old.when,
            platforms=keys.get("platforms") or old.platforms,
            needs=old.needs + keys.get("needs", ()),
            versions=old.versions + versions,
            defaults=_by_base(keys.get("default", ())) + old.defaults,
            sources={**old.sources, **sources},
            fragments=old.fragments + _fragments(keys, old.name),
        )

    def _source(self, keys: ParsedMap) -> Source:
        if "commit" in keys and "sha256" not in keys:
            return Source(url=keys["url"], commit=keys["commit"].lower())
        if "commit" in keys or "sha256" not in keys:
            message = "a version needs `sha256` for an archive or `commit` for git, and not both"
            self._errors.add(keys.location, message)
        return Source(url=keys["url"], sha256=keys.get("sha256", "").lower()[-64:])


_ONE_OF = f"with one of {', '.join(PROVIDERS)}"


def _plain(node: Node) -> Any:
    if isinstance(node, MapNode):
        return {str(key): _plain(value) for key, value in node.items()}
    if isinstance(node, String):
        return None if is_null(node) else str(node)
    return [_plain(each) for each in node]


def _rules(by_name: Mapping[str, ParsedMap]) -> tuple[Rule, ...]:
    return tuple(
        Rule(
            name=name,
            when=_condition(when),
            unless=_condition(keys.get("unless", {})),
            reason=keys["reason"].strip(" .\n"),
            source=keys.get("source", ""),
            warns=keys.get("level") == "warn",
        )
        for name, keys in by_name.items()
        for when in keys["when"]
    )


def _by_base(versions: tuple[str, ...] | Mapping[str, tuple[str, ...]]) -> _Versions:
    by_base = {"*": versions} if isinstance(versions, tuple) else versions
    return tuple((bases, listed) for bases, listed in by_base.items() if listed)


def _condition(patterns: Mapping[str, tuple[str, ...]]) -> Condition:
    return {fact: listed or ("none",) for fact, listed in patterns.items()}


def _fragments(keys: ParsedMap, provider: str) -> tuple[Fragment, ...]:
    solver = provider if provider in ("conda", "pip") else "apt"
    cases = [_fragment(case.get("when", {}), case, solver) for case in keys.get("cases", ())]
    return _fragment({}, keys, solver), *cases


def _fragment(when: Condition, keys: ParsedMap, solver: str) -> Fragment:
    packages = keys.get("packages", ())
    return Fragment(
        when=_condition(when),
        packages=Packages(**({solver: packages} if isinstance(packages, tuple) else packages)),
        prefix=keys.get("prefix", ""),
        repositories=tuple(map(_repository, keys.get("repositories", ()))),
        non_free=_is_true(keys, "non_free"),
        env=_stripped(keys.get("env", {})),
        paths=dict(keys.get("paths", {})),
        files=dict(keys.get("files", {})),
        setup=tuple(command.strip() for command in keys.get("setup", ())),
        check=keys.get("check", ""),
        comment=keys.get("comment", "").strip(),
        steps=_step_keys(keys["steps"]) if "steps" in keys else None,
    )


def _step_keys(keys: ParsedMap) -> StepKeys:
    return StepKeys(
        flags=keys.get("flags", "").strip(),
        env=_stripped(keys.get("env", {})),
        colon_lists=dict(keys.get("colon_lists", {})),
        options=dict(keys.get("options", {})),
        fixed_addresses=_is_true(keys, "fixed_addresses"),
        sanitizer=_is_true(keys, "sanitizer"),
        wheel_tag=keys.get("wheel_tag", ""),
    )


def _is_true(keys: ParsedMap, name: str) -> bool:
    return keys.get(name, "").lower() in ("true", "yes")


def _stripped(texts: Mapping[str, str]) -> dict[str, str]:
    return {name: text.strip() for name, text in texts.items()}


def _repository(keys: ParsedMap) -> Repository:
    return Repository(
        name=keys["name"],
        url=keys["url"].rstrip("/"),
        path=keys.get("path", "").strip("/"),
        suite=keys.get("suite") or "/",
        components=tuple(keys.get("components", ())),
        key=keys["key"],
        fingerprint=keys["fingerprint"],
    )
