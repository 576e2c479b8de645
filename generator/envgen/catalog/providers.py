"""Choose where each component comes from: a pure function of the catalog's data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from envgen.catalog.definitions import Component, Provider
from envgen.catalog.facts import Facts, evaluate
from envgen.util.patterns import matches, version_key

TOGETHER = ("apt", "conda")
"""The providers of binary C++ libraries, which do not mix. The first is preferred."""


@dataclass(frozen=True, kw_only=True)
class ComponentRequest:
    component: Component
    version: str = ""  # empty for any
    provider: str = ""
    why: str = ""  # set when the provider was not the user's choice

    def __str__(self) -> str:
        return f"{self.component.name} {self.version}".rstrip()


@dataclass(frozen=True, kw_only=True)
class Choice:
    component: Component
    provider: Provider
    version: str  # empty when the solver decides
    listed: bool  # the catalog knows that this provider has it
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Problem:
    rule: str
    reason: str
    axes: tuple[str, ...]  # those whose change might mend it, the likeliest first

    def __str__(self) -> str:
        return f"{self.reason} [{self.rule}]"


Offers = Mapping[str, str]
"""The version that each provider would be asked for, the preferred provider first."""


def choose(
    requests: Sequence[ComponentRequest], facts: Facts, *, mix: bool
) -> list[Choice] | Problem:
    """A provider and a version for each request. With `mix`, libraries too choose on their own.

    Listed versions decide if they can. A provider is asked for any other only as a last resort.
    """
    listed, likeliest, possible = {}, {}, {}
    for request in requests:
        name = request.component.name
        listed[name] = _listed_offers(request, facts)
        guesses = [each for each in _guesses(request, facts) if each[0] not in listed[name]]
        likeliest[name] = listed[name] or dict(guesses[:1])
        possible[name] = listed[name] | dict(guesses)
        if not possible[name]:
            return _unavailable(request, facts)
    group = [request for request in requests if request.component.kind != "tool" and not mix]
    wanted = facts.get("provider", "none")
    candidates = TOGETHER if wanted == "none" else (wanted,)
    offers = likeliest
    shared, lacking = _shared_provider(group, offers, candidates)
    if not shared:
        offers = possible  # Now conda-forge goes first, since it keeps far more versions.
        shared, stuck = _shared_provider(group, offers, candidates[::-1])
        if not shared:
            return _split(stuck, wanted, facts)
        lacking |= stuck
    other = next((name for name in lacking if name != shared), "")
    choices = []
    for request in requests:
        component, options = request.component, offers[request.component.name]
        grouped = component.kind != "tool" and not mix
        name = _besides(options, shared) if grouped else next(iter(options))
        first = next(iter(component.providers))
        is_listed = name in listed[component.name]
        if request.provider:
            reason = request.why or "named in the value"
        elif grouped and name == wanted:
            reason = f"the matrix says provider: {wanted}"
        elif grouped and name in TOGETHER and other:
            lack = _lack(other, lacking[other], facts)
            reason = f"C++ libraries go with the compiler, and {lack}"
        elif not is_listed:
            reason = f"{holder(name, facts)} is the likeliest to have it"
        elif name == first:
            reason = f"{holder(name, facts)} has it"
        else:
            reason = _lack(first, request, facts)
        choices.append(
            Choice(
                component=component,
                provider=component.providers[name],
                version=options[name],
                listed=is_listed,
                reason=reason,
            )
        )
    return choices


def _shared_provider(
    group: Sequence[ComponentRequest], offers: Mapping[str, Offers], candidates: Sequence[str]
) -> tuple[str, dict[str, ComponentRequest]]:
    """Give the first candidate that serves the group, if any, and what each before it lacks."""
    lacking: dict[str, ComponentRequest] = {}
    for shared in candidates:
        absent = [each for each in group if not _besides(offers[each.component.name], shared)]
        if not absent:
            return shared, lacking
        lacking[shared] = absent[0]
    return "", lacking


def _eligible(request: ComponentRequest, facts: Facts) -> list[Provider]:
    providers = request.component.providers.values()
    if request.provider:
        return [each for each in providers if each.name == request.provider]
    return [each for each in providers if _may_be_chosen(each, facts)]


def _may_be_chosen(provider: Provider, facts: Facts) -> bool:
    return not provider.when or any(evaluate(each, facts) is not False for each in provider.when)


def _listed_offers(request: ComponentRequest, facts: Facts) -> dict[str, str]:
    if request.component.values and request.version not in ("", *request.component.values):
        return {}
    offers = {}
    for provider in _eligible(request, facts):
        version = listed_version(provider, request.version, facts.get("base"))
        if version is not None:
            offers[provider.name] = version
    return offers


def _guesses(request: ComponentRequest, facts: Facts) -> list[tuple[str, str]]:
    """List each provider with a solver and the version to ask it for, the likeliest first."""
    wanted, spelled_with = request.version, request.component.package_facts
    if not wanted and spelled_with & {"version", "major", "minor"}:
        return []

    def doubt(provider: Provider) -> tuple[bool, tuple[int, ...]]:
        """apt has few versions. Any other may have all that came after the oldest in its list."""
        return provider.name == "apt", max(provider.oldest, (*version_key(wanted), 0))

    guesses = []
    for provider in sorted(_eligible(request, facts), key=doubt):
        if not provider.has_solver:
            continue
        version = wanted
        if "minor" in spelled_with and "." not in wanted:
            series = [each for each in provider.versions_on(None) if matches(wanted, each)]
            version = series[-1] if series else f"{wanted}.0"
        guesses.append((provider.name, version))
    return guesses


@lru_cache(maxsize=4096)
def listed_version(provider: Provider, wanted: str, base: str | None) -> str | None:
    """Give the version to install, or None if none that fits is listed for the base."""
    if not provider.versions:
        return wanted
    listed = provider.versions_on(base)
    default = provider.default_on(base or "")
    fitting = [version for version in listed if not wanted or matches(wanted, version)]
    if not fitting:
        finer = provider.open_ended and any(matches(version, wanted) for version in listed)
        return wanted if finer else None
    if provider.open_ended and not default:
        return wanted
    preferred = [version for version in fitting if not wanted and matches(default, version)]
    return (preferred or fitting)[-1]


def _besides(offers: Offers, shared: str) -> str:
    """The first provider that can stand beside the one that the libraries share."""
    return next((name for name in offers if name == shared or name not in TOGETHER), "")


def holder(provider: str, facts: Facts) -> str:
    """Name a provider for a message."""
    return {
        "apt": facts.get("base", "the distribution"),
        "conda": "conda-forge",
        "nvidia": "NVIDIA's repository",
        "pip": "PyPI",
        "source": "the component's file",
    }[provider]


def _lack(provider: str, request: ComponentRequest, facts: Facts) -> str:
    if request.provider not in ("", provider):
        return f"{request} is to come from {request.provider}"
    offered = request.component.providers.get(provider)
    if offered and not request.provider and not _may_be_chosen(offered, facts):
        names = dict.fromkeys(name for each in offered.when for name in each if name in facts)
        setting = ", ".join(f"{name} {facts[name]}" for name in names)
        return f"{request} does not come from {holder(provider, facts)} for {setting}"
    if provider == "source":
        return f"the component's file has no source for {request}"
    return not_listed(request, provider, facts)


def not_listed(request: ComponentRequest, provider: str, facts: Facts) -> str:
    place = holder(provider, facts)
    if provider == "nvidia" and "base" in facts:
        place += f" on {facts['base']}"
    return f"the catalog does not list {request} for {place}"


def _unavailable(request: ComponentRequest, facts: Facts) -> Problem:
    component = request.component
    names = [request.provider] if request.provider else list(component.providers)
    reason = "; ".join(_lack(name, request, facts) for name in names)
    conditions = [
        fact for each in component.providers.values() for one in each.when for fact in one
    ]
    return Problem(
        rule="not-offered",
        reason=reason + (f" ({request.why})" if request.why else ""),
        axes=(component.axis, "base", *conditions),
    )


def _split(lacking: Mapping[str, ComponentRequest], wanted: str, facts: Facts) -> Problem:
    lacks = ", and ".join(_lack(name, request, facts) for name, request in lacking.items())
    axes = (*(request.component.axis for request in lacking.values()), "provider", "base")
    if wanted != "none":
        lacks = f"provider is {wanted}, but {lacks}"
    else:
        lacks = f"the compiler and the C++ libraries must share a provider, but {lacks}"
    return Problem(rule="one-provider", reason=lacks, axes=axes)
