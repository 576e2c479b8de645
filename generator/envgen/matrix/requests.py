"""What a combination asks of the catalog: its axes with their defaults, settings and packages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from envgen.catalog import Extras
from envgen.matrix import package_lists
from envgen.matrix.choices import Choices
from envgen.matrix.definition import Definition, Include, Settings, merge
from envgen.matrix.needs import NO_PROJECT, NeedsReader, Reading
from envgen.matrix.settings import extras_of, project_of
from envgen.model import Toolchain
from envgen.project import Project, StepNeeds


@dataclass(frozen=True, kw_only=True)
class Request:
    """A combination with its defaults and settings, before the catalog judges it."""

    axes: tuple[tuple[str, str], ...]
    toolchain: Toolchain  # the axes and the variants
    extras: Extras
    env: Mapping[str, str]
    project: Project
    warnings: tuple[str, ...]
    reading: Reading  # of the project's needs
    unread: frozenset[str]  # pip requirements that a lock of version 1 may lack
    is_last: bool  # there is no other reading to try


class Requests:
    def __init__(
        self,
        definition: Definition,
        chooser: Choices,
        needs: NeedsReader,
        source: Path | None,
        project: Settings,
    ) -> None:
        """`source` and `project` replace those of the file."""
        self.definition, self.chooser, self.needs = definition, chooser, needs
        self.given_project = project
        self.catalog = definition.vocabulary.catalog
        self.holds = definition.vocabulary.holds
        self.source = source.resolve() if source else None
        self.directory = Path.cwd() if definition.builtin else definition.path.parent.resolve()
        self.has_project = bool(source) or not definition.builtin
        self.left_out = {axis: "none" for axis in definition.axes if axis != "base"}
        conditions = (*definition.exclude, *(condition for condition, _ in definition.overrides))
        self.asks_for_provider = any("provider" in condition for condition in conditions)
        self.may_read = cache(definition.files.may_read)

    def request(
        self, chosen: Toolchain, entry: Include | None = None, attempt: int = 0
    ) -> Request | None:
        """`attempt` picks one of the readings of the project's needs."""
        axes = {**self.left_out, **self.axes_of(chosen)}
        completed = self.chooser.complete(axes)
        variants = {axis: chosen.get(axis, "none") for axis in self.definition.variants}
        toolchain = {**completed, **variants}
        seen: Toolchain = toolchain
        if self.asks_for_provider and (provider := self.chooser.provider(completed)):
            seen = {**toolchain, "provider": provider}
        exclude = entry.unless if entry else self.definition.exclude
        if any(self.holds(condition, seen) for condition in exclude):
            return None
        settings = merge(*self.layers(seen), entry.settings if entry else {})
        written = {**settings.get("project", {}), **self.given_project}
        project = project_of(written, self.source, self.directory)
        wheel_tag = self.catalog.wheel_tag(completed)
        project = replace(project, step_needs=StepNeeds(wheel_tag=wheel_tag))
        named_source = None if self.source else settings.get("project", {}).get("source")
        readable = not named_source or self.may_read(named_source)
        readings = [NO_PROJECT]
        if self.has_project and readable:
            readings = self.needs.readings(project, written, completed)
        reading = readings[min(attempt, len(readings) - 1)]
        needs = reading.needs
        listed = package_lists.join(settings.get("packages", {}))
        self.definition.files.outside |= dict.fromkeys(listed.outside_paths)
        python, at, provider = axes.get("python", "none").partition("@")
        if listed.python and python in ("none", "any"):
            version = self.chooser.python(listed.python)
            if version:
                return self.request({**chosen, "python": version + at + provider}, entry, attempt)
        listed = package_lists.for_python(listed, python)
        extras = extras_of(settings, listed.packages + needs.packages, needs.system)
        needed = (*needs.axes, *(["python"] if extras.packages.pip or listed.python else []))
        if missing := {axis: "any" for axis in needed if axes.get(axis, "none") == "none"}:
            return self.request({**chosen, **missing}, entry, attempt)
        unread = self.needs.unread_by_version_1(listed.own_packages).difference(needs.packages.pip)
        return Request(
            unread=frozenset(unread),
            axes=tuple(completed.items()),
            toolchain=toolchain,
            extras=extras,
            env={**dict(listed.env), **settings.get("env", {})},
            project=project,
            warnings=listed.warnings,
            reading=reading,
            is_last=attempt >= len(readings) - 1,
        )

    def axes_of(self, chosen: Mapping[str, str]) -> dict[str, str]:
        return {axis: one for axis, one in chosen.items() if axis not in self.definition.variants}

    def layers(self, toolchain: Toolchain) -> Iterator[Settings]:
        yield self.definition.settings
        for axis, choices in self.definition.variants.items():
            yield choices.get(toolchain[axis], {})
        for condition, settings in self.definition.overrides:
            if self.holds(condition, toolchain):
                yield settings
