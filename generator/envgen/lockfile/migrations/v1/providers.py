"""Frozen: where each component comes from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from envgen.lockfile.migrations.v1.components import Component, Provider
from envgen.lockfile.migrations.v1.facts import Facts, evaluate, matches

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
    reason: str = ""


def choose(requests: Sequence[ComponentRequest], facts: Facts, *, mix: bool) -> list[Choice] | None:
    """Give each request a provider and a version, or None. With `mix`, none need share one."""
    offers = {}
    for request in requests:
        offers[request.component.name] = _offers(request, facts)
        if not offers[request.component.name]:
            return None
    group = [request for request in requests if request.component.kind != "tool" and not mix]
    wanted = facts.get("provider", "none")
    lacking: dict[str, ComponentRequest] = {}
    for shared in TOGETHER if wanted == "none" else (wanted,):
        absent = [r for r in group if not _besides(offers[r.component.name], shared)]
        if not absent:
            break
        lacking[shared] = absent[0]
    else:
        return None
    choices = []
    for request in requests:
        options = offers[request.component.name]
        grouped = request.component.kind != "tool" and not mix
        name = _besides(options, shared) if grouped else next(iter(options))
        if request.provider:
            reason = request.why or "named in the value"
        elif grouped and name == wanted:
            reason = f"the matrix says provider: {wanted}"
        elif grouped and name in TOGETHER and lacking:
            reason = (
                f"C++ libraries go with the compiler, and {_lack('apt', lacking['apt'], facts)}"
            )
        elif name == (first := next(iter(request.component.providers))):
            reason = f"{_holder(name, facts)} has it"
        else:
            reason = _lack(first, request, facts)
        provider = request.component.providers[name]
        choices.append(
            Choice(
                component=request.component, provider=provider, version=options[name], reason=reason
            )
        )
    return choices


def _offers(request: ComponentRequest, facts: Facts) -> dict[str, str]:
    """The version that each provider would give, the preferred provider first."""
    offers = {}
    for name, provider in request.component.providers.items():
        by_itself = not request.provider and evaluate(provider.when, facts) is not False
        if by_itself or request.provider == name:
            version = _version(provider, request.version, facts.get("base"))
            if version is not None:
                offers[name] = version
    return offers


@lru_cache(maxsize=4096)
def _version(provider: Provider, wanted: str, base: str | None) -> str | None:
    if not provider.versions:
        return wanted
    listed = provider.versions_on(base)
    default = next((v[0] for bases, v in provider.defaults if matches(bases, base or "")), "")
    open_ended = provider.name in ("conda", "pip")
    fitting = [version for version in listed if not wanted or matches(wanted, version)]
    if not fitting:
        finer = open_ended and any(matches(version, wanted) for version in listed)
        return wanted if finer else None
    if open_ended and not default:
        return wanted
    preferred = [version for version in fitting if not wanted and matches(default, version)]
    return (preferred or fitting)[-1]


def _besides(offers: Mapping[str, str], shared: str) -> str:
    """The first provider that can stand beside the one that the libraries share."""
    return next((name for name in offers if name == shared or name not in TOGETHER), "")


def _holder(provider: str, facts: Facts) -> str:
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
    if offered and not request.provider and evaluate(offered.when, facts) is False:
        setting = ", ".join(f"{name} {facts[name]}" for name in offered.when if name in facts)
        return f"{_holder(provider, facts)} has no {request} for {setting}"
    if offered and provider == "nvidia" and _version(offered, request.version, None):
        return f"{_holder(provider, facts)} has no {request} for {facts.get('base')}"
    return f"{_holder(provider, facts)} has no {request}"
