"""From the values of axes to the recipe of an image, or to the reason that there is none."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap

from envgen.catalog import cuda_libs, own_names, step_needs, unlisted, values
from envgen.catalog.definitions import Component, OwnComponent
from envgen.catalog.nearest import nearest
from envgen.catalog.one_copy import with_one_copy
from envgen.catalog.parts import make_part, placed
from envgen.catalog.planner import Evaluation, Planner
from envgen.catalog.reader import builtin_bases, builtin_rules
from envgen.errors import InputError
from envgen.model import VENV, LockRule, Packages, Part, Recipe, Repository, Toolchain
from envgen.project import StepNeeds
from envgen.util.patterns import version_key
from envgen.util.requirements import UrlRequirement, with_urls_apart
from envgen.util.text import suggestion

DEFAULT_BASE = "debian:12"
_OTHER_RULES = ("one-provider", unlisted.RULE)
_RETIRED_RULES = (  # matrices may still name them
    *("later-edition", "pytorch-python", "cudnn-cuda", "nccl-cuda", "cutensor-cuda"),
    "libcxx-version",
)
_AXES = (
    *("base", "platform", "provider", "compiler", "std", "cpu", "cuda", "driver", "cuda_arch"),
    *("cmake", "python", "protobuf", "opencv", "blas"),
)


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a matrix asks of an environment beside its axes."""

    packages: Packages = field(default_factory=Packages)
    cuda_libs: tuple[str, ...] = ()
    repositories: tuple[Repository, ...] = ()
    forbid: tuple[str, ...] = ()
    ignore_rules: tuple[str, ...] = ()
    system: str = "none"  # the project's build system


@dataclass(frozen=True, kw_only=True)
class Resolved:
    recipe: Recipe
    env: Mapping[str, str]  # the steps' variables
    step_needs: StepNeeds
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rejection:
    reason: str


class Catalog:
    def __init__(
        self,
        components: Mapping[str, Component],
        own: Mapping[str, OwnComponent],
        *,
        replaced: Collection[str] = (),
        hidden: Collection[str] = (),
    ) -> None:
        """The user's components have `replaced` some built-in names, and variants `hidden` some."""
        self.components, self.own = components, own
        self.bases = builtin_bases()
        own_rules = tuple(rule for each in components.values() for rule in each.rules)
        self.rules = own_names.rules_without(builtin_rules(), replaced) + own_rules
        names = [name for each in components.values() for name in (each.name, each.axis)]
        taken = {*own_names.EXTENDED, *replaced, *own, *(components[name].axis for name in own)}
        # The built-in names that a user may take, and that this one has not.
        untaken = tuple(name for name in dict.fromkeys(names) if name not in taken)
        self.later = tuple(name for name in untaken if name not in hidden)
        self._planner = Planner(components, self.bases, self.rules, untaken)
        self.need_cuda = ("driver", "cuda_arch", *self._planner.need_cuda)  # to have any effect
        axes = dict.fromkeys((*_AXES, *self._planner.choices))
        self.axes = tuple(axis for axis in axes if axis not in hidden)
        self._axes_with_wheel_tag = [
            each.axis for each in components.values() if any(k.wheel_tag for k in each.step_keys)
        ]
        rule_names = (*_OTHER_RULES, *(rule.name for rule in self.rules), *_RETIRED_RULES)
        self.rule_names = tuple(dict.fromkeys(rule_names))

    @property
    def cuda_libs(self) -> tuple[str, ...]:
        return cuda_libs.known()

    def values(self, axis: str) -> tuple[str, ...]:
        """The listed values of an axis, in version order, without `none` and `any`."""
        if axis == "base":
            return tuple(self.bases)
        if axis == "cuda_arch":
            found = (traits.get("sm", "") for _, traits in self.components["cuda"].traits)
            return tuple(sorted({sm for each in found for sm in each.split()}, key=_by_number))
        if axis in values.CHOICES:
            return values.CHOICES[axis]
        choices = self._choices(axis)
        if len(choices) > 1 and axis != "compiler":
            return tuple(each.name for each in choices)
        return tuple(each.label(version) for each in choices for version in each.versions)

    def dated_releases(self, name: str) -> list[tuple[str, str]]:
        """List the day of each release of a component that has one, and the CUDA that it needs."""
        traits = (self._planner.traits(name, each) for each in self.components[name].versions)
        dated = (each for each in traits if f"{name}.released" in each)
        return sorted((each[f"{name}.released"], each.get(f"{name}.cuda", "")) for each in dated)

    def normalize(self, axis: str, text: str) -> str:
        """The canonical spelling of a value. A version need not be listed."""
        text = text.strip()
        if axis == "base":
            if text.lower() in values.NONE + values.ANY:
                return DEFAULT_BASE
            return self._planner.base(text)[0]
        if axis == "cuda_arch":
            return values.cuda_arch(text)
        if axis in values.CHOICES:
            return values.choice(axis, text)
        return values.component(axis, text, self._choices(axis))

    def normalize_cuda_lib(self, text: str) -> str:
        return cuda_libs.normalize(text)

    def complete(self, toolchain: Toolchain, platform: str) -> Toolchain:
        """Fill in the defaults, and set to `none` each axis that has no effect."""
        full = dict(toolchain)
        full.setdefault("base", DEFAULT_BASE)
        full["compiler"] = self._planner.compiler(full.get("compiler", "none"), full["base"])
        if full.get("cuda", "none") == "none":
            full |= {axis: "none" for axis in self.need_cuda if axis in full}
        elif full.get("driver", "none") == "none":
            full["driver"] = "stub"
        if full.get("platform", "none") == "none":
            full["platform"] = self._platform(full, platform)
        return {axis: full[axis] for axis in self.axes if axis in full} | full

    def conflict(
        self, toolchain: Toolchain, ignore_rules: Collection[str] = (), *, cautious: bool = False
    ) -> str | None:
        """Why no environment with these values can work, whatever its other axes are.

        If `cautious`, a version that is listed only for other providers or bases cannot work.
        """
        planned = self._planner.plan(toolchain, ignore_rules, partial=True)
        problems = (self._with_doubts(planned) if cautious else planned).problems
        return str(problems[0]) if problems else None

    def works(self, toolchain: Toolchain, extras: Extras, *, cautious: bool = False) -> bool:
        """Whether `resolve` would give an environment, at a fraction of its cost."""
        planned = self._plan(toolchain, extras)
        return not (self._with_doubts(planned) if cautious else planned).problems

    def mended(self, toolchain: Toolchain, is_open: Callable[[str, str], bool]) -> Toolchain:
        """Give the fewest changes to open values with which the rules accept a toolchain.

        There are none if it is accepted as it is, or cannot be mended.
        """
        toolchain = self.complete(toolchain, toolchain["platform"])
        if self.works(toolchain, Extras()):
            return {}
        ways = nearest(
            toolchain,
            lambda changed: self._with_doubts(self._plan(changed, Extras())),
            lambda axis: [v for v in self._alternatives(toolchain, axis) if is_open(axis, v)],
        )
        return next((way for way in ways if all(starmap(is_open, way.items()))), {})

    def unlisted(self, toolchain: Toolchain, extras: Extras) -> list[str]:
        """Name the components whose versions are not listed for their providers."""
        choices = self._plan(toolchain, extras).choices
        return [choice.component.name for choice in choices if not choice.listed]

    def wheel_tag(self, toolchain: Toolchain) -> str:
        """Give a toolchain's wheel tag, which decides packages and so is asked before `resolve`."""
        if all(toolchain.get(axis, "none") == "none" for axis in self._axes_with_wheel_tag):
            return ""
        planned = self._plan(toolchain, Extras())
        return (
            step_needs.gather(planned.choices, planned.facts)[0].wheel_tag
            if planned.choices
            else ""
        )

    def resolve(self, toolchain: Toolchain, extras: Extras | None = None) -> Resolved | Rejection:
        """The environment for a toolchain that `complete` has filled in."""
        extras = extras or Extras()
        for name in extras.ignore_rules:
            if name not in self.rule_names:
                raise InputError(f"No rule is named {name!r}.", suggestion(name, self.rule_names))
        libraries = set(map(cuda_libs.normalize, extras.cuda_libs))
        unused = [axis for axis in self._planner.later if toolchain.get(axis, "none") == "none"]
        planned = self._plan(toolchain, extras)
        if planned.problems:
            reasons = "; ".join(map(str, planned.problems))
            near = nearest(
                toolchain,
                lambda changed: self._with_doubts(self._plan(changed, extras)),
                partial(self._alternatives, toolchain),
            )
            ways = (" ".join(f"{axis}={value}" for axis, value in each.items()) for each in near)
            advice = f" Nearest that work: {'; '.join(ways)}." if near else ""
            return Rejection(reason=f"{reasons}.{advice}")
        image, base = self._planner.base(toolchain["base"])
        glibc = self._planner.value("glibc", toolchain)
        cross = planned.facts.get("target.cross", "none") != "none"
        needs, env = step_needs.gather(planned.choices, planned.facts)
        for choice in planned.choices:
            libraries.update(map(cuda_libs.normalize, choice.component.cuda_libs))
        parts = _parts(planned, extras, sorted(libraries), unused, cross=cross)
        lock_rules = self._planner.lock_rules(planned.facts, extras.ignore_rules)
        for choice, part in zip(planned.choices, parts, strict=False):  # `packages` comes last
            lock_rules += tuple(unlisted.lock_rules(choice, part, planned.facts))
        parts, replaced = with_one_copy(parts, self.components, toolchain)
        parts, notes = _with_urls_locked(parts)
        recipe = Recipe(
            base=replace(base, image=image.partition(" ")[0]),
            platform=str(toolchain["platform"]),
            parts=parts,
            forbid=extras.forbid,
            lock_rules=lock_rules,
            target=planned.facts["target.debian"] if cross else "",
            glibc="" if glibc == "none" else glibc,
        )
        return Resolved(
            recipe=recipe,
            env=env,
            step_needs=needs,
            warnings=(*map(str, planned.warnings), *replaced, *notes),
        )

    def review(
        self, toolchain: Toolchain, extras: Extras
    ) -> tuple[tuple[str, ...], tuple[LockRule, ...]]:
        """Give the warnings and the lock's rules for an environment that is already locked."""
        planned = self._plan(toolchain, extras)
        rules = {rule.name for rule in self.rules}
        warnings = [str(each) for each in planned.warnings]
        for problem in planned.problems:
            if problem.rule in rules:
                warnings.append(f"{problem}; it is kept only because it is locked")
        warnings += _split_directories(extras.packages.pip)[1]
        return tuple(warnings), self._planner.lock_rules(planned.facts, extras.ignore_rules)

    def _choices(self, axis: str) -> Sequence[Component]:
        if axis not in self._planner.choices:
            raise InputError(f"There is no axis {axis!r}.", suggestion(axis, self.axes))
        return self._planner.choices[axis]

    def _plan(self, toolchain: Toolchain, extras: Extras) -> Evaluation:
        return self._planner.plan(
            toolchain, extras.ignore_rules, packages=extras.packages, system=extras.system
        )

    def _with_doubts(self, planned: Evaluation) -> Evaluation:
        """Count it as a problem that a version is listed only for other providers or bases."""
        doubts = []
        for choice in planned.choices:
            if not choice.listed and unlisted.listed_elsewhere(choice, planned.facts, self.bases):
                doubts.append(unlisted.warning(choice, planned.facts, self.bases))
        return replace(planned, problems=(*doubts, *planned.problems))

    def _alternatives(self, toolchain: Toolchain, axis: str) -> tuple[str, ...]:
        """Some components never work together, so beside those, doing without one is a way."""
        if axis not in self.axes:
            return ()
        exclusive = any(toolchain.get(name, "none") != "none" for name in self.later)
        optional = axis not in ("base", "platform", "compiler")
        return (*self.values(axis), "none") if exclusive and optional else self.values(axis)

    def _platform(self, toolchain: Toolchain, default: str) -> str:
        """The default platform, unless the environment exists only for x86-64."""
        if default != "linux/amd64":
            plan = self._planner.plan({**toolchain, "platform": default}, ())
            if any(problem.rule == "platform" for problem in plan.problems):
                return "linux/amd64"
        return default


def emulation_warning(given: Toolchain, completed: Toolchain, platform: str) -> tuple[str, ...]:
    """Warn if `complete` chose another platform than the engine's."""
    if given.get("platform", "none") != "none" or completed["platform"] == platform:
        return ()
    return (
        "this environment exists only for linux/amd64, which the engine must emulate [platform]",
    )


def _by_number(architecture: str) -> tuple[tuple[int, ...], str]:
    return version_key(architecture), architecture


def _parts(
    plan: Evaluation,
    extras: Extras,
    libraries: Sequence[str],
    unused_axes: Collection[str],
    *,
    cross: bool,
) -> tuple[Part, ...]:
    replacements = {repository.name: repository for repository in extras.repositories}
    parts = []
    for choice in plan.choices:
        part = make_part(choice, plan.facts, replacements, unnamed=unused_axes)
        is_library = choice.component.kind == "library" and choice.provider.name == "apt"
        part = replace(part, packages=placed(part.packages, cross=cross, library=is_library))
        if part.name == "cuda":
            packages, check = cuda_libs.additions(libraries, plan.facts)
            setup = part.setup + cuda_libs.stub_links(libraries, plan.facts)
            part = replace(
                part, packages=part.packages + packages, setup=setup, check=part.check + check
            )
        parts.append(part)
    used = {repository.name for part in parts for repository in part.repositories}
    added = tuple(each for each in extras.repositories if each.name not in used)
    own = placed(extras.packages, cross=cross)
    listed = own.apt or own.conda or own.pip or own.target
    if listed or added or (own != Packages() and _has_pip(parts)):
        provider = next((name for name in ("apt", "pip", "conda") if getattr(own, name)), "apt")
        parts.append(
            Part(
                name="packages",
                version="",
                provider=provider,
                reason="the matrix or the project asks for them",
                packages=own,
                repositories=added,
                env={"VIRTUAL_ENV": VENV} if own.pip else {},  # for CMake's FindPython
            )
        )
    return tuple(parts)


def _has_pip(parts: Sequence[Part]) -> bool:
    return any(part.packages.pip for part in parts)


def _with_urls_locked(parts: Sequence[Part]) -> tuple[tuple[Part, ...], list[str]]:
    """Have the pip requirements with URLs locked. Warn of those that name a directory."""
    changed, warnings = [], []
    for part in parts:
        pip, notes = _split_directories(part.packages.pip)
        warnings += notes
        packages = with_urls_apart(replace(part.packages, pip=tuple(pip)))
        changed.append(replace(part, packages=packages))
    return tuple(changed), warnings


def _split_directories(requirements: Sequence[str]) -> tuple[list[str], list[str]]:
    """Give the requirements that name no directory, and a warning for each of the others."""
    kept, warnings = [], []
    for text in requirements:
        requirement = UrlRequirement.parse(text)
        if requirement and requirement.is_directory:
            warnings.append(
                f"{requirement.name} is a directory, which cannot be locked; "
                "install it in project.setup"
            )
        else:
            kept.append(text)
    return kept, warnings
