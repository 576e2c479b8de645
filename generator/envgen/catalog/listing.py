"""The catalog as plain data, for people to read."""

from typing import Any

from envgen.catalog.catalog import Catalog
from envgen.catalog.definitions import Component, Provider
from envgen.catalog.facts import PLACEHOLDER, Condition
from envgen.errors import InputError
from envgen.util.text import suggestion


def describe(catalog: Catalog, topic: str | None = None) -> dict[str, Any]:
    """Describe the whole catalog, or only an axis, a component, `cuda_libs` or `rules`."""
    topics = dict.fromkeys((*catalog.axes, *catalog.components, "cuda_libs", "rules"))
    word = topic and topic.lower()
    if word and word not in topics:
        raise InputError(
            f"The catalog has nothing named {topic!r}.",
            f"{suggestion(word, topics)}\nOther software goes under `packages` in envgen.yaml.",
        )
    word = word or None
    return {
        "axes": {axis: catalog.values(axis) for axis in catalog.axes if word in (None, axis)},
        "cuda_libs": catalog.cuda_libs if word in (None, "cuda", "cuda_libs") else (),
        "components": [
            _component(component, catalog)
            for component in catalog.components.values()
            if word in (None, component.name, component.axis)
        ],
        "rules": _rules(catalog) if word in (None, "rules") else [],
    }


def _component(component: Component, catalog: Catalog) -> dict[str, Any]:
    return {
        "name": component.name,
        "axis": component.axis if component.axis in catalog.axes else None,
        "summary": component.summary,
        "providers": {name: _offers(each, catalog) for name, each in component.providers.items()},
    }


def _offers(provider: Provider, catalog: Catalog) -> dict[str, list[str]]:
    everywhere = provider.versions_on(None)
    by_base = {base: provider.versions_on(base) for base in catalog.bases}
    if all(versions == everywhere for versions in by_base.values()):
        return {"any": everywhere or ["any"]}
    return {base: versions for base, versions in by_base.items() if versions}


def _rules(catalog: Catalog) -> list[dict[str, Any]]:
    rules: dict[str, dict[str, Any]] = {}
    for rule in catalog.rules:
        entry: dict[str, Any] = {
            "name": rule.name,
            "level": "warn" if rule.warns else "refuse",
            "when": [],
            "unless": _words(rule.unless),
            "reason": PLACEHOLDER.sub(r"{\1}", rule.reason),
            "source": rule.source,
        }
        rules.setdefault(rule.name, entry)["when"].append(_words(rule.when))
    return list(rules.values())


def _words(condition: Condition) -> str:
    text = ", ".join(f"{fact} {'|'.join(patterns)}" for fact, patterns in condition.items())
    return PLACEHOLDER.sub(r"{\1}", text)
