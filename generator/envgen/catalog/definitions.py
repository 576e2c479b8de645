"""Components, bases and rules, as their files define them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from envgen.catalog.facts import PLACEHOLDER, Condition
from envgen.model import Packages, Repository, Source
from envgen.util.patterns import matches, version_key

PROVIDERS = ("apt", "conda", "nvidia", "pip", "source")
KINDS = ("compiler", "tool", "library")
VERSION = r"\d{1,18}(?:\.\d{1,18})*t?"  # t marks a free-threaded Python


@dataclass(frozen=True, kw_only=True)
class StepKeys:
    """What a component asks of the steps, placeholders not yet filled."""

    flags: str
    env: Mapping[str, str]
    colon_lists: Mapping[str, tuple[str, ...]]
    options: Mapping[str, tuple[str, ...]]  # by build system
    fixed_addresses: bool
    sanitizer: bool
    wheel_tag: str


@dataclass(frozen=True, kw_only=True)
class Fragment:
    """What a component adds to an image when a condition holds, placeholders not yet filled."""

    when: Condition
    packages: Packages
    prefix: str
    repositories: tuple[Repository, ...]
    non_free: bool
    env: Mapping[str, str]
    paths: Mapping[str, tuple[str, ...]]
    files: Mapping[str, str]
    setup: tuple[str, ...]
    check: str
    comment: str
    steps: StepKeys | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Provider:
    name: str
    when: tuple[Condition, ...] = ()  # any of which lets it be chosen unnamed
    platforms: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    versions: tuple[tuple[str, tuple[str, ...]], ...] = ()  # by bases; with none, it has any
    defaults: tuple[tuple[str, tuple[str, ...]], ...] = ()
    sources: Mapping[str, Source] = field(default_factory=dict)  # by version
    fragments: tuple[Fragment, ...] = ()

    @property
    def open_ended(self) -> bool:
        """Whether it keeps several releases of each listed version, for a solver to pick from."""
        return self.name in ("conda", "pip")

    @property
    def has_solver(self) -> bool:
        """Whether it can be asked for a version that is not listed. A source needs its hash."""
        return self.name != "source"

    @cached_property
    def oldest(self) -> tuple[int, ...]:
        return min(map(version_key, self.versions_on(None)), default=())

    def versions_on(self, base: str | None) -> list[str]:
        """Its versions for a base, or for any base, oldest first."""
        found = {
            version
            for bases, versions in self.versions
            if base is None or matches(bases, base)
            for version in versions
        }
        return sorted(sorted(found), key=version_key)

    def default_on(self, base: str) -> str:
        return next((version[0] for bases, version in self.defaults if matches(bases, base)), "")


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    when: Condition
    unless: Condition
    reason: str
    source: str
    warns: bool


@dataclass(frozen=True, kw_only=True)
class OwnComponent:
    """What the user's files say of one component, for the lock to tell when that changes."""

    files: tuple[Path, ...]
    contents: list[Any]  # of each file, as plain data
    hash: str  # which comments, summaries and credentials leave alone
    has_rules: bool


@dataclass(frozen=True, kw_only=True)
class Component:
    name: str
    axis: str  # its own name, unless it is one of several choices on an axis
    summary: str = ""
    kind: str = "library"
    values: tuple[str, ...] = ()  # the words that its axis takes, in place of versions
    aliases: Mapping[str, str] = field(default_factory=dict)
    traits: tuple[tuple[str, Mapping[str, str]], ...] = ()  # by a pattern of versions
    providers: Mapping[str, Provider] = field(default_factory=dict)  # the preferred one first
    fragments: tuple[Fragment, ...] = ()
    rules: tuple[Rule, ...] = ()
    only_with_cuda: bool = False
    cuda_libs: tuple[str, ...] = ()  # those that it needs where there is CUDA
    stands_for: tuple[
        str, ...
    ] = ()  # its project on PyPI, and then those that must match its build
    moves_to_conda: Mapping[str, str] = field(default_factory=dict)  # why, by component

    @cached_property
    def step_keys(self) -> list[StepKeys]:
        """All that it may ask of the steps, under any condition and from any provider."""
        return [fragment.steps for fragment in self._all_fragments if fragment.steps]

    @cached_property
    def package_facts(self) -> set[str]:
        """The facts that its packages are spelled with, such as `minor` in cuda-nvcc-12-4."""
        packages = Packages.join(fragment.packages for fragment in self._all_fragments)
        specs = (*packages.apt, *packages.target, *packages.conda, *packages.pip)
        return set(PLACEHOLDER.findall(" ".join(specs)))

    @cached_property
    def _all_fragments(self) -> list[Fragment]:
        fragments = list(self.fragments)
        for provider in self.providers.values():
            fragments += provider.fragments
        return fragments

    @cached_property
    def conda_names(self) -> set[str]:
        """The conda packages that are this component itself, and so take its version."""
        fragments = self.providers["conda"].fragments if "conda" in self.providers else ()
        specs = [spec for fragment in fragments for spec in fragment.packages.conda]
        return {spec.removesuffix("@pin@") for spec in specs if spec.endswith("@pin@")}

    def among(self, packages: Packages) -> tuple[str, ...]:
        """Give those of a matrix's conda specs that ask for this component itself."""
        if self.kind == "compiler":
            return ()
        return tuple(s for s in packages.conda if re.split(r"[^\w.+-]", s)[0] in self.conda_names)

    def label(self, version: str) -> str:
        """The value of its axis that asks for this version."""
        if self.axis == self.name:
            return version or "any"
        return f"{self.name}-{version}" if version else self.name

    @cached_property
    def versions(self) -> list[str]:
        """The releases that are listed: 12 for a compiler, 3.21 for the others."""
        if self.values:
            return list(self.values)
        parts = 1 if self.kind == "compiler" else 2
        found = {
            ".".join(version.split(".")[:parts])
            for provider in self.providers.values()
            for version in provider.versions_on(None)
        }
        return sorted(sorted(found), key=version_key)
