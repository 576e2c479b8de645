"""Evaluate a toolchain: choose its providers, gather its facts, and apply the rules."""

import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from envgen.buildsystems import SYSTEMS
from envgen.catalog import flags, for_pip, target, unlisted, values
from envgen.catalog.definitions import KINDS, Component, Rule
from envgen.catalog.facts import Facts, evaluate, fill
from envgen.catalog.providers import Choice, ComponentRequest, Problem, choose
from envgen.model import Base, LockRule, Packages, Toolchain
from envgen.util.patterns import matches

ALWAYS = "tools"
"""The component that every environment has, and that has no axis."""

SETTINGS = ("base", "cuda_arch", *values.CHOICES)
"""The axes that are not components."""

LOCKED = "locked"
"""`locked.numpy` is a package's version in the lock. A rule that names one waits for the lock."""

SYSTEM = "envgen.build_system"
"""The project's build system, where that is known. Only users' components name it."""

LOADS_INTO_PYTHON = "envgen.loads_into_python"
"""`true` if that system's tests load what was built into the image's Python."""

CONSTANT_FACTS = {"envgen.edition": "3"}
"""Users' components may still name these."""

SHARED_FACTS = ("conda", "arch", "conda_arch", "cuda_target")

_PREFERRED = ("gcc", "clang", "cmake", "python", "cuda", "openblas", "openmpi")
_NO_PACKAGES = Packages()


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    facts: Facts
    choices: tuple[Choice, ...] = ()
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()


class Planner:
    def __init__(
        self,
        components: Mapping[str, Component],
        bases: Mapping[str, tuple[Base, Facts]],
        rules: Sequence[Rule],
        later: Collection[str],
    ) -> None:
        self.later = later
        self.need_cuda = tuple(each.axis for each in components.values() if each.only_with_cuda)
        self._has_target = target.AXIS in later  # and the user has not taken that name
        self._components, self._bases, self._rules = components, bases, rules
        ordered = dict.fromkeys((*_PREFERRED, *components))
        self.choices: dict[str, list[Component]] = {}
        for component in (components[name] for name in ordered if name in components):
            if component.name != ALWAYS:
                self.choices.setdefault(component.axis, []).append(component)
        self._absent = dict.fromkeys((*components, *self.choices, *SETTINGS), "none")
        self.base = functools.cache(self._base)
        self.traits = functools.cache(self._traits_of)

    def _base(self, value: str) -> tuple[str, Base]:
        return values.base(value, [base for base, _ in self._bases.values()])

    def compiler(self, value: str, base: str) -> str:
        """The compiler with its version, which is the base's own unless the value has one."""
        name, at, provider = value.partition("@")
        name = "gcc" if name in ("none", "any") else name
        version = self._bases[self.base(base)[1].name][1].get(f"base.{name}")
        return (f"{name}-{version}" if version else name) + at + provider

    def plan(
        self,
        toolchain: Toolchain,
        ignore: Collection[str],
        *,
        packages: Packages = _NO_PACKAGES,
        system: str = "none",
        partial: bool = False,
    ) -> Evaluation:
        """With `partial`, an axis that is not given is unknown; without, it is `none`."""
        plain = self._plan(toolchain, ignore, packages, system, partial)
        for component in () if partial or plain.problems else self._components.values():
            if component.stands_for and (
                version := self._fitted(component, plain, toolchain, packages)
            ):
                changed = {**toolchain, component.axis: version}
                fitted = self._plan(changed, ignore, packages, system, partial)
                if not fitted.problems:  # or else the choice is left to pip
                    return fitted
        return plain

    def _fitted(
        self, component: Component, plain: Evaluation, toolchain: Toolchain, packages: Packages
    ) -> str | None:
        """Choose a version, if the matrix leaves that open or only asks pip for the project."""
        value = toolchain.get(component.axis, "none")
        if value != "any" and not (value == "none" and for_pip.is_implied(component, packages)):
            return None
        usual = next(iter(component.providers.values())).default_on("")
        versions = {choice.component.name: choice.version for choice in plain.choices}
        traits = functools.partial(self.traits, component.name)
        return for_pip.fitting_version(component, usual, versions, packages, traits)

    def _plan(
        self,
        toolchain: Toolchain,
        ignore: Collection[str],
        packages: Packages,
        system: str,
        partial: bool,
    ) -> Evaluation:
        facts = self._settings(toolchain, partial)
        if not partial:
            loads_into_python = system in SYSTEMS and SYSTEMS[system].loads_into_python
            facts[SYSTEM] = system
            facts[LOADS_INTO_PYTHON] = "true" if loads_into_python else "false"
        if not partial and self._has_target:
            facts |= target.package_facts(packages, ())
        requests = self._requests(toolchain, packages)
        while True:
            chosen = choose(list(requests.values()), facts, mix="one-provider" in ignore)
            if isinstance(chosen, Problem):
                return Evaluation(facts=facts, problems=(chosen,))
            if partial:
                facts |= self._certain(chosen, requests, facts)
                return self._with_rules(Evaluation(facts=facts, choices=tuple(chosen)), ignore)
            if not self._add_needs(chosen, requests):
                break
        chosen = [_left_to_packages(each, requests, packages) for each in chosen]
        for choice in chosen:
            facts |= self.traits(choice.component.name, choice.version)
            for project in set(choice.component.stands_for) & set(
                map(for_pip.name_in, packages.pip)
            ):
                facts[f"{choice.component.name}.{project}"] = "any"
            for name in (choice.component.name, choice.component.axis):
                facts[f"{name}.provider"] = choice.provider.name
        shared = any(c.provider.name == "conda" and c.component.kind != "tool" for c in chosen)
        facts["conda"] = "true" if shared or packages.conda else "false"
        if self._has_target:
            facts |= target.package_facts(packages, chosen)
        emulated = self.value(target.AXIS, facts) != "none"
        problems = _platform_problems(chosen, facts, emulated=emulated)
        guessed = [] if unlisted.RULE in ignore else [each for each in chosen if not each.listed]
        plan = Evaluation(
            facts=facts,
            choices=_in_order(chosen),
            problems=(*_unmet_needs(chosen, facts), *problems),
            warnings=tuple(unlisted.warning(each, facts, self._bases) for each in guessed),
        )
        return self._with_rules(plan, ignore)

    def value(self, axis: str, toolchain: Toolchain) -> str:
        """Give the value of a built-in axis, or `none` if the user has that name."""
        return toolchain.get(axis, "none") if axis in self.later else "none"

    def _settings(self, toolchain: Toolchain, partial: bool) -> dict[str, str]:
        facts = {} if partial else dict(self._absent)
        facts |= CONSTANT_FACTS
        facts |= {axis: toolchain[axis] for axis in self._absent if axis in toolchain}
        for axis, choices in self.choices.items():
            if axis in facts:
                facts[axis] = facts[axis].partition("@")[0]
                facts |= {each.name: "none" for each in choices if facts[axis] == "none"}
        if partial and facts.get("cuda", "none") == "none":  # Without CUDA these have no effect.
            facts = {k: v for k, v in facts.items() if k not in (*self.need_cuda, "cuda_arch")}
        if "base" in toolchain:
            base = self.base(toolchain["base"])[1]
            facts |= {"base": base.name, **self._bases[base.name][1]}
        if self._has_target and (value := facts.get(target.AXIS)):
            traits = {} if value == "none" else self.traits(target.AXIS, value)
            facts |= target.cross_facts(traits, facts.get("platform"))
        if facts.get("std", "none") != "none":
            facts["std.year"] = flags.standard_year(facts["std"])
        if facts.get("platform") == "linux/arm64":
            facts |= {"arch": "aarch64", "conda_arch": "aarch64", "cuda_target": "sbsa"}
        else:
            facts |= {"arch": "x86_64", "conda_arch": "64", "cuda_target": "x86_64"}
        return facts

    def _requests(self, toolchain: Toolchain, packages: Packages) -> dict[str, ComponentRequest]:
        wanted = {axis: toolchain.get(axis, "none") for axis in self.choices}
        if toolchain.get("cuda", "none") == "none":
            wanted |= dict.fromkeys(self.need_cuda, "none")
        for axis in ("cmake", "python") if packages.pip else ("cmake",):
            wanted[axis] = wanted[axis].replace("none", "any")
        requests = {ALWAYS: ComponentRequest(component=self._components[ALWAYS])}
        for axis, value in wanted.items():
            if value != "none":
                request = self._request(axis, value)
                requests[request.component.name] = request
        moved: dict[str, str] = {}
        for request in requests.values():
            moved |= request.component.moves_to_conda
        if packages.conda:
            moved["python"] = "packages.conda lists packages that it must see"
        for name, request in requests.items():
            is_library = request.component.kind == "library"
            if request.component.among(packages) and (is_library or not request.version):
                moved.setdefault(name, "packages.conda lists it")
        for name, why in moved.items():
            if name in requests and not requests[name].provider:
                requests[name] = replace(requests[name], provider="conda", why=why)
        return requests

    def _request(self, axis: str, value: str) -> ComponentRequest:
        value, _, provider = value.partition("@")
        choices = self.choices[axis]
        named = (each for each in choices if f"{value}-".startswith(f"{each.name}-"))
        component = max(named, key=lambda each: len(each.name), default=choices[0])
        version = "" if value == "any" else value.removeprefix(component.name).lstrip("-")
        if component.values:
            version = component.values[0] if value == "any" else value
        return ComponentRequest(component=component, version=version, provider=provider)

    def _add_needs(self, chosen: Sequence[Choice], requests: dict[str, ComponentRequest]) -> bool:
        """Ask for what the chosen components need, and tell whether that was anything new."""
        before = dict(requests)
        for choice in chosen:
            for need in choice.provider.needs:
                name, _, provider = need.partition("@")
                choices = self.choices.get(name) or [self._components[name]]
                needed = next((each for each in choices if each.name in requests), choices[0])
                name = needed.name
                request = requests.setdefault(name, ComponentRequest(component=needed))
                if provider and not request.provider:
                    why = f"{choice.component.name} from {choice.provider.name} needs that"
                    requests[name] = replace(request, provider=provider, why=why)
        return any(before.get(name) is not request for name, request in requests.items())

    def _certain(
        self, chosen: Sequence[Choice], requests: Mapping[str, ComponentRequest], facts: Facts
    ) -> dict[str, str]:
        """The facts about the chosen components that no axis yet to be given can change."""
        certain: dict[str, str] = {}
        for choice in chosen:
            name, version = choice.component.name, requests[choice.component.name].version
            if name == "cuda" and "base" in facts:  # Nothing else has a say in its provider.
                certain |= {
                    **self.traits(name, choice.version),
                    "cuda.provider": choice.provider.name,
                }
            elif "." in version or choice.component.kind == "compiler" or choice.component.values:
                certain |= self.traits(name, version)
            elif name in facts:
                certain[name] = "any"
        return certain

    def _traits_of(self, name: str, version: str) -> Facts:
        component = self._components[name]
        major, minor, *_ = (*version.split("."), "")
        release = major if component.kind == "compiler" else version
        facts = {component.axis: component.label(release), name: version or "any"}
        facts |= {f"{name}.major": major, f"{name}.minor": minor}
        facts[f"{name}.number"] = version.removesuffix("t")
        for versions, traits in component.traits:
            if version and matches(versions, version):
                facts |= {f"{name}.{key}": value for key, value in traits.items()}
        return facts

    def _with_rules(self, plan: Evaluation, ignore: Collection[str]) -> Evaluation:
        architectures = flags.architectures(plan.facts.get("cuda_arch", ""))
        each_architecture = [{**plan.facts, "cuda_arch": sm} for sm in architectures]
        problems: dict[str, Problem] = {}
        warnings: dict[str, Problem] = {}
        for rule in self._rules:
            about_gpus = "cuda_arch" in rule.when
            for facts in (about_gpus and each_architecture) or (plan.facts,):
                if not evaluate(rule.when, facts) or rule.name in ignore:
                    continue
                if not rule.unless or evaluate(rule.unless, facts) is False:
                    axes = (self._axis_of(fact) for fact in (*rule.when, *rule.unless))
                    problem = Problem(
                        rule=rule.name, reason=fill(rule.reason, facts), axes=tuple(axes)
                    )
                    (warnings if rule.warns else problems).setdefault(rule.name, problem)
        return replace(
            plan,
            problems=(*plan.problems, *problems.values()),
            warnings=(*plan.warnings, *warnings.values()),
        )

    def lock_rules(self, facts: Facts, ignore: Collection[str]) -> tuple[LockRule, ...]:
        """Give the rules that the locked versions will decide."""
        found = []
        for rule in self._rules:
            locked = {k: v for k, v in rule.when.items() if k.startswith(f"{LOCKED}.")}
            others = {k: v for k, v in rule.when.items() if k not in locked}
            excused = rule.name in ignore or (rule.unless and evaluate(rule.unless, facts))
            if locked and not excused and evaluate(others, facts):
                versions = tuple((k.partition(".")[2], v) for k, v in locked.items())
                reason = f"{fill(rule.reason, facts)} [{rule.name}]"
                found.append(
                    LockRule(name=rule.name, versions=versions, reason=reason, warns=rule.warns)
                )
        return tuple(found)

    def _axis_of(self, fact: str) -> str:
        name = fact.partition(".")[0]
        return self._components[name].axis if name in self._components else name


def _left_to_packages(
    choice: Choice, requests: Mapping[str, ComponentRequest], packages: Packages
) -> Choice:
    """Drop the default version of a component whose version `packages.conda` decides."""
    component = choice.component
    is_free = choice.provider.name == "conda" and not requests[component.name].version
    # Python's version decides the pip packages, so a conda file's is made the axis's value.
    if is_free and component.name != "python" and component.among(packages):
        return replace(choice, version="")
    return choice


def _in_order(chosen: Sequence[Choice]) -> tuple[Choice, ...]:
    """The tools that all have, the compiler, tools, then libraries, each after what it needs."""
    by_name = {choice.component.name: choice for choice in chosen}
    ordered: dict[str, Choice] = {}

    def place(name: str) -> None:
        if choice := by_name.pop(name, None):
            needs = {need.partition("@")[0] for need in choice.provider.needs}
            for other in chosen:
                if needs & {other.component.name, other.component.axis}:
                    place(other.component.name)
            ordered[name] = choice

    place(ALWAYS)
    for choice in sorted(chosen, key=lambda choice: KINDS.index(choice.component.kind)):
        place(choice.component.name)
    return tuple(ordered.values())


def _unmet_needs(chosen: Sequence[Choice], facts: Facts) -> Iterator[Problem]:
    for choice in chosen:
        for name, _, provider in (need.partition("@") for need in choice.provider.needs):
            if provider not in ("", facts[f"{name}.provider"]):
                what = f"{choice.component.name} from {choice.provider.name}"
                reason = f"{what} needs {name} from {provider}"
                yield Problem(rule="not-offered", reason=reason, axes=(name, choice.component.axis))


def _platform_problems(
    chosen: Sequence[Choice], facts: Facts, *, emulated: bool
) -> Iterator[Problem]:
    limits = [
        (f"{c.component.name} from {c.provider.name}", c.component.axis, c.provider.platforms)
        for c in chosen
        if c.provider.platforms
    ]
    if facts["cpu"] != "none" and not emulated:
        limits.append((f"cpu {facts['cpu']}", "cpu", (flags.CPUS[facts["cpu"]],)))
    for what, axis, platforms in limits:
        if facts["platform"] not in platforms:
            reason = f"{what} exists only for {' and '.join(platforms)}"
            yield Problem(rule="platform", reason=reason, axes=("platform", axis))
