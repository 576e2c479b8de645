"""For a version that the catalog does not list: a warning, and a check of the lock."""

import re
from collections.abc import Collection, Iterator

from envgen.catalog.definitions import Provider
from envgen.catalog.facts import Facts, evaluate
from envgen.catalog.parts import with_local_facts
from envgen.catalog.providers import (
    Choice,
    ComponentRequest,
    Problem,
    holder,
    listed_version,
    not_listed,
)
from envgen.model import LockRule, Packages, Part

RULE = "not-listed"


def warning(choice: Choice, facts: Facts, bases: Collection[str]) -> Problem:
    component = choice.component
    request = ComponentRequest(component=component, version=choice.version)
    reason = f"{not_listed(request, choice.provider.name, facts)}, so the solver decides"
    if place := listed_elsewhere(choice, facts, bases):
        reason += f"; it is listed {place}"
    return Problem(rule=RULE, reason=reason, axes=(component.axis, "provider", "base"))


def listed_elsewhere(choice: Choice, facts: Facts, bases: Collection[str]) -> str:
    """Say under which other provider, or else on which other bases, the version is listed."""
    if not choice.version:
        return ""
    providers = [each for each in choice.component.providers.values() if each.versions]

    def listing_it(base: str | None) -> list[Provider]:
        return [p for p in providers if listed_version(p, choice.version, base) is not None]

    if others := listing_it(facts.get("base")):
        return f"as {choice.component.label(choice.version)}@{others[0].name}"
    if other_bases := list(filter(listing_it, bases)):
        return f"on {', '.join(other_bases)}"
    return ""


def lock_rules(choice: Choice, part: Part, facts: Facts) -> Iterator[LockRule]:
    """Refuse a lock in which apt gave another version, as it will if no name holds the version."""
    if choice.listed or not part.version or part.provider not in ("apt", "nvidia"):
        return
    if _is_in_a_package_name(choice, facts):
        return
    names = [re.split("[=:]", spec)[0] for spec in (*part.packages.apt, *part.packages.target)]
    if names:
        given = ", ".join(f"{name} @locked.apt:{name}@" for name in names)
        place = holder(part.provider, facts)
        yield LockRule(
            name=RULE,
            versions=tuple((f"apt:{name}", (f"!={part.version}",)) for name in names),
            reason=f"{place} has no {part.name} {part.version}. It has {given}.",
            warns=False,
        )


def _is_in_a_package_name(choice: Choice, facts: Facts) -> bool:
    facts = with_local_facts(choice, facts)
    fragments = (*choice.provider.fragments, *choice.component.fragments)
    packages = Packages.join(each.packages for each in fragments if evaluate(each.when, facts))
    whole = ("@version@", "@minor@" if "." in choice.version else "@major@")
    return any(word in spec for word in whole for spec in (*packages.apt, *packages.target))
