"""Frozen: a toolchain's providers and facts, and the rules that refuse it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from envgen.lockfile.migrations.v1 import flags
from envgen.lockfile.migrations.v1.components import Catalog, Component, builtin
from envgen.lockfile.migrations.v1.facts import Data, Facts, evaluate, fill, matches
from envgen.lockfile.migrations.v1.providers import Choice, ComponentRequest, choose

_SETTINGS = ("base", "cuda_arch", "platform", "provider", "driver", "std", "cpu")
_PREFERRED = ("gcc", "clang", "cmake", "python", "cuda", "openblas", "openmpi")
_KINDS = ("compiler", "tool", "library")
_Requests = dict[str, ComponentRequest]


@dataclass(frozen=True)
class Plan:
    facts: Facts
    choices: Sequence[Choice]
    problems: Sequence[str]  # the names of the rules that refuse it


@cache
def base_of(value: str) -> str:
    """Give the release of a base's name, or of an image's reference."""
    reference, _, suffix = value.partition(" ")
    told = suffix.strip(" ()") or reference.partition("@")[0].rpartition("/")[2]
    for name, traits in builtin()["bases"].items():
        distribution, release = name.split(":")
        numbered = distribution + "[-:_]?" + release.replace(".", r"\.?") + r"(?!\d)"
        if re.search(rf"(?<![a-z])({traits['codename']}(?![a-z])|{numbered})", told.lower()):
            return str(name)
    raise KeyError(value)


class Planner:
    def __init__(self, catalog: Catalog, edition: int) -> None:
        self.components, self.later = catalog.components, catalog.later
        self._rules, self._edition = catalog.rules, edition
        later = [name for name in ("cuda_compiler", "nccl", "cutensor") if name in self.later]
        self._need_cuda = ("cudnn", *later)
        self._choices: dict[str, list[Component]] = {}
        for name in dict.fromkeys((*_PREFERRED, *self.components)):
            if name != "tools":
                component = self.components[name]
                self._choices.setdefault(component.axis, []).append(component)
        self._absent = dict.fromkeys((*self.components, *self._choices, *_SETTINGS), "none")
        self.traits = cache(self._traits)

    def complete(self, toolchain: Facts, platform: str) -> dict[str, str]:
        full = {"base": "debian:12", **toolchain}
        name, at, provider = full.get("compiler", "none").partition("@")
        name = "gcc" if name in ("none", "any") else name
        default = name in ("gcc", "clang") and builtin()["bases"][base_of(full["base"])][name]
        full["compiler"] = (f"{name}-{default}" if default else name) + at + provider
        if full.get("cuda", "none") == "none":
            full |= dict.fromkeys(full.keys() & {"driver", "cuda_arch", *self._need_cuda}, "none")
        elif full.get("driver", "none") == "none":
            full["driver"] = "stub"
        if full.get("platform", "none") == "none":
            full["platform"] = platform
            if platform != "linux/amd64" and "platform" in self.plan(full, {}).problems:
                full["platform"] = "linux/amd64"
        return full

    def plan(self, toolchain: Facts, extras: Data, partial: bool = False) -> Plan:
        """With `partial`, an axis that is not given is unknown; without, it is `none`."""
        if any(axis not in self._absent and value != "none" for axis, value in toolchain.items()):
            raise KeyError("an axis came later")
        ignore, packages = extras.get("ignore_rules", ()), extras.get("packages", {})
        facts = self._settings(toolchain, partial)
        if not partial:
            facts["envgen.build_system"] = extras.get("system", "none")
        if not partial and "target" in self.later:
            facts["target.packages"] = "any" if packages.get("target") else "none"
        requests = self._requests(toolchain, packages)
        while True:
            chosen = choose(list(requests.values()), facts, mix="one-provider" in ignore)
            if chosen is None:
                return Plan(facts, (), ["not-offered"])
            if partial:
                facts |= self._certain(chosen, requests, facts)
                return Plan(facts, (), list(self._refusals(facts, ignore)))
            if not self._add_needs(chosen, requests):
                break
        for choice in chosen:
            facts |= self.traits(choice.component.name, choice.version)
            for name in (choice.component.name, choice.component.axis):
                facts[f"{name}.provider"] = choice.provider.name
        shared = any(c.provider.name == "conda" and c.component.kind != "tool" for c in chosen)
        facts["conda"] = "true" if shared or packages.get("conda") else "false"
        from_apt = [c.component for c in chosen if c.provider.name == "apt"]
        if "target" in self.later and any(c.kind == "library" and not c.values for c in from_apt):
            facts["target.packages"] = "any"
        problems = [*self._misfits(chosen, facts), *self._refusals(facts, ignore)]
        return Plan(facts, _in_order(chosen), problems)

    def value(self, axis: str, toolchain: Facts) -> str:
        return toolchain.get(axis, "none") if axis in self.later else "none"

    def trait(self, axis: str, name: str, toolchain: Facts) -> str:
        value = self.value(axis, toolchain)
        return "" if value == "none" else self.traits(axis, value)[f"{axis}.{name}"]

    def target_facts(self, toolchain: Facts) -> dict[str, str]:
        target = self.value("target", toolchain)
        if target == "none":
            return {"target.cross": "none"}
        facts = dict(self.traits("target", target))
        if "platform" in toolchain:
            is_native = f"linux/{facts['target.debian']}" == toolchain["platform"]
            facts["target.cross"] = "none" if is_native else facts["target.triple"]
        return facts

    def lock_rules(self, facts: Facts, ignore: Collection[str]) -> Iterator[Data]:
        for rule in self._rules:
            locked = {k: v for k, v in rule["when"].items() if k.startswith("locked.")}
            others = {k: v for k, v in rule["when"].items() if k not in locked}
            excused = rule["name"] in ignore or (rule["unless"] and evaluate(rule["unless"], facts))
            if locked and not excused and evaluate(others, facts):
                yield {
                    "name": rule["name"],
                    "versions": [(k.partition(".")[2], v) for k, v in locked.items()],
                    "reason": f"{fill(rule['reason'], facts)} [{rule['name']}]",
                    "warns": rule["warns"] or self._edition < rule["since"],
                }

    def _settings(self, toolchain: Facts, partial: bool) -> dict[str, str]:
        facts = {} if partial else dict(self._absent)
        facts["envgen.edition"] = str(self._edition)
        facts |= {axis: toolchain[axis] for axis in self._absent if axis in toolchain}
        for axis, choices in self._choices.items():
            if axis in facts:
                facts[axis] = facts[axis].partition("@")[0]
                facts |= {each.name: "none" for each in choices if facts[axis] == "none"}
        if partial and facts.get("cuda", "none") == "none":
            facts = {k: v for k, v in facts.items() if k not in (*self._need_cuda, "cuda_arch")}
        if "base" in toolchain:
            facts["base"] = base_of(toolchain["base"])
            facts |= {f"base.{k}": v for k, v in builtin()["bases"][facts["base"]].items()}
        if "target" in self.later and "target" in facts:
            facts |= self.target_facts(facts)
        if facts.get("std", "none") != "none":
            facts["std.year"] = flags.standard_year(facts["std"])
        if facts.get("platform") == "linux/arm64":
            return facts | {"arch": "aarch64", "conda_arch": "aarch64", "cuda_target": "sbsa"}
        return facts | {"arch": "x86_64", "conda_arch": "64", "cuda_target": "x86_64"}

    def _requests(self, toolchain: Facts, packages: Data) -> _Requests:
        wanted = {axis: toolchain.get(axis, "none") for axis in self._choices}
        if toolchain.get("cuda", "none") == "none":
            wanted |= dict.fromkeys(self._need_cuda, "none")
        for axis in ("cmake", "python") if packages.get("pip") else ("cmake",):
            wanted[axis] = wanted[axis].replace("none", "any")
        requests = {"tools": ComponentRequest(component=self.components["tools"])}
        for axis, value in wanted.items():
            if value != "none":
                request = self._request(axis, value)
                requests[request.component.name] = request
        python = requests.get("python")
        if python and packages.get("conda") and not python.provider:
            why = "packages.conda lists packages that it must see"
            requests["python"] = replace(python, provider="conda", why=why)
        elif python and self.value("glibc", toolchain) != "none" and not python.provider:
            why = "the distribution's headers need its own glibc"
            requests["python"] = replace(python, provider="conda", why=why)
        return requests

    def _request(self, axis: str, value: str) -> ComponentRequest:
        value, _, provider = value.partition("@")
        choices = self._choices[axis]
        named = (each for each in choices if f"{value}-".startswith(f"{each.name}-"))
        component = max(named, key=lambda each: len(each.name), default=choices[0])
        version = "" if value == "any" else value.removeprefix(component.name).lstrip("-")
        if component.values:
            version = component.values[0 if value == "any" else component.values.index(value)]
        elif version[:1].isalpha():
            raise KeyError("a component came later")
        return ComponentRequest(component=component, version=version, provider=provider)

    def _add_needs(self, chosen: Sequence[Choice], requests: _Requests) -> bool:
        before = dict(requests)
        for choice in chosen:
            for need in choice.provider.needs:
                name, _, provider = need.partition("@")
                choices = self._choices.get(name) or [self.components[name]]
                needed = next((each for each in choices if each.name in requests), choices[0])
                request = requests.setdefault(needed.name, ComponentRequest(component=needed))
                if provider and not request.provider:
                    why = f"{choice.component.name} from {choice.provider.name} needs that"
                    requests[needed.name] = replace(request, provider=provider, why=why)
        return any(before.get(name) is not request for name, request in requests.items())

    def _certain(self, chosen: Sequence[Choice], requests: _Requests, facts: Facts) -> Facts:
        certain: dict[str, str] = {}
        for choice in chosen:
            name, version = choice.component.name, requests[choice.component.name].version
            if name == "cuda" and "base" in facts:
                certain |= self.traits(name, choice.version)
                certain["cuda.provider"] = choice.provider.name
            elif "." in version or choice.component.kind == "compiler" or choice.component.values:
                certain |= self.traits(name, version)
            elif name in facts:
                certain[name] = "any"
        return certain

    def _traits(self, name: str, version: str) -> Facts:
        component = self.components[name]
        major, minor, *_ = (*version.split("."), "")
        release = major if component.kind == "compiler" else version
        facts = {component.axis: f"{name}-{release}" if release else name, name: version or "any"}
        facts |= {f"{name}.major": major, f"{name}.minor": minor}
        for versions, traits in component.traits:
            if version and matches(versions, version):
                facts |= {f"{name}.{key}": value for key, value in traits.items()}
        return facts

    def _misfits(self, chosen: Sequence[Choice], facts: Facts) -> Iterator[str]:
        for choice in chosen:
            for name, _, provider in (need.partition("@") for need in choice.provider.needs):
                if provider not in ("", facts[f"{name}.provider"]):
                    yield "not-offered"
            if choice.provider.platforms and facts["platform"] not in choice.provider.platforms:
                yield "platform"
        is_native = facts["cpu"] != "none" and self.value("target", facts) == "none"
        if is_native and flags.CPUS[facts["cpu"]] != facts["platform"]:
            yield "platform"

    def _refusals(self, facts: Mapping[str, str], ignore: Collection[str]) -> Iterator[str]:
        architectures = flags.architectures(facts.get("cuda_arch", ""))
        each_architecture = [{**facts, "cuda_arch": sm} for sm in architectures]
        for rule in self._rules:
            if rule["warns"] or self._edition < rule["since"] or rule["name"] in ignore:
                continue
            for seen in ("cuda_arch" in rule["when"] and each_architecture) or (facts,):
                if evaluate(rule["when"], seen) and (
                    not rule["unless"] or evaluate(rule["unless"], seen) is False
                ):
                    yield rule["name"]


def _in_order(chosen: Sequence[Choice]) -> list[Choice]:
    by_name = {choice.component.name: choice for choice in chosen}
    ordered = []

    def place(name: str) -> None:
        if choice := by_name.pop(name, None):
            needs = {need.partition("@")[0] for need in choice.provider.needs}
            for other in chosen:
                if needs & {other.component.name, other.component.axis}:
                    place(other.component.name)
            ordered.append(choice)

    place("tools")
    for choice in sorted(chosen, key=lambda choice: _KINDS.index(choice.component.kind)):
        place(choice.component.name)
    return ordered
