"""Turns CI's configurations into `include` entries that envgen's own rules accept."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from envgen import buildsystems, catalog
from envgen.buildsystems.cmake.presets import Presets
from envgen.catalog.catalog import DEFAULT_BASE
from envgen.config.editing import scalar
from envgen.diagnosis import System
from envgen.diagnosis.needs import provider
from envgen.model import Environment
from envgen.scaffold import checking
from envgen.scaffold.ci import fortran, libraries
from envgen.scaffold.ci.configurations import Configuration
from envgen.scaffold.ci.installs import Installed, name_of
from envgen.scaffold.ci.model import Inexpressible, shown
from envgen.scaffold.ci.preparation import SCRATCH_BUILD
from envgen.scaffold.ci.settings import name_and_value, turns_cuda_on
from envgen.secrets import redact
from envgen.util.patterns import version_key

_RECENT_CMAKE = "3.31"  # that of GitHub's runners
_BASES_TO_TRY = ("ubuntu:22.04", "ubuntu:20.04", "ubuntu:24.04", "ubuntu:18.04")
_OPPOSITES = {"1": "0", "true": "false", "enabled": "disabled", "yes": "no"}
_MOST_PACKAGES = 100  # of each kind


@dataclass(frozen=True, kw_only=True)
class Entry:
    axes: Mapping[str, str]
    packages: Mapping[str, Sequence[str]] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    ignored_rules: Sequence[str] = ()
    system: str = ""
    directory: str = ""
    preset: str = ""
    targets: Sequence[str] = ()
    options: Sequence[str] = ()
    steps: Mapping[str, Sequence[str]] = field(default_factory=dict)
    remarks: Sequence[str] = ()  # on how it differs from its job
    left_out: Sequence[str] = ()
    unkept: Sequence[str] = ()  # the texts of its left-out settings, which are never written
    lost: str = ""  # what it does without, because a rule rejects that
    image: str = ""  # the job's, if only that tells which compiler it has

    def settings(self) -> tuple[str, ...]:
        """Give what two entries share if they build alike."""
        return tuple(sorted(replace(self, options=sorted(set(self.options))).lines("")))

    def key(self) -> tuple[str, ...]:
        """Give what two entries share if their jobs do, too."""
        return (*self.settings(), *sorted({*self.left_out, *self.unkept}), self.lost, self.image)

    def lines(self, name: str) -> list[str]:
        lines = [f"  - name: {scalar(name)}"]
        lines += [f"    {axis}: {scalar(value)}" for axis, value in self.axes.items()]
        if self.ignored_rules:
            lines.append(f"    ignore_rules: {_listed(self.ignored_rules)}")
        if packages := {kind: names for kind, names in self.packages.items() if names}:
            lines.append("    packages:")
            lines += [f"      {kind}: {_listed(names)}" for kind, names in packages.items()]
        if self.env:
            lines.append("    env:")
            lines += [f"      {scalar(key)}: {scalar(value)}" for key, value in self.env.items()]
        settings = {"system": self.system, "directory": self.directory, "preset": self.preset}
        lists = {"options": self.options, "build_targets": self.targets}
        project = [f"      {key}: {scalar(value)}" for key, value in settings.items() if value]
        project += [f"      {key}: {_listed(items)}" for key, items in lists.items() if items]
        for step, commands in self.steps.items():
            project += [f"      {step}:"] * bool(commands)
            project += [f"        - {scalar(command)}" for command in commands]
        lines += ["    project:", *project] if project else []
        return lines


def _listed(items: Sequence[str]) -> str:
    return f"[{', '.join(map(scalar, items))}]"


class EntryMaker:
    """Makes entries for one draft, whose single-valued axes, options and packages they inherit."""

    def __init__(self, text: str, directory: Path, top: Environment, index: System) -> None:
        self._text, self._directory, self._top = text, directory, top
        self._presets = Presets(directory.resolve(), top.project.directory)
        self._grants = checking.load(text, directory).grants
        self._check = cache(self._load)
        self._has_package = cache(index.has_package)
        self._is_usable = cache(self._loads_alone)

    def entry(self, configuration: Configuration) -> Entry:
        """Raises Inexpressible if envgen would refuse it."""
        if configuration.directory and self._top.project.preset and not configuration.preset:
            raise Inexpressible(
                f"it builds {shown(configuration.directory)}, and the preset above is not for that"
            )
        if configuration.system == "none" and not self._suits_own_commands():
            raise Inexpressible("it builds with its own commands, which the settings above miss")
        if configuration.system and not self._suits_other_system():
            raise Inexpressible(
                f"it builds with {configuration.system}, and the settings above are for another "
                f"system; `envgen init --force --system {configuration.system}` takes it"
            )
        for attempt in _plainer(configuration):
            try:
                return self._on_some_base(attempt)
            except Inexpressible as error:
                reason = error
        for lost, axes in self._fallbacks(configuration.axes):
            remarks = [f"it lacks {lost}, since {reason}", *configuration.remarks]
            for each in (configuration, attempt):
                with suppress(Inexpressible):
                    entry = self._on_some_base(replace(each, axes=axes, remarks=remarks))
                    return replace(entry, lost=lost)
        raise reason

    def _fallbacks(self, axes: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
        """Give the axes less one thing that a rule may reject, the least telling first."""
        inherited = {}
        for axis, value in self._top.toolchain.items():
            if axis in libraries.AXES and value != "none":
                inherited[axis] = "none"
        if inherited:
            yield f"the draft's {', '.join(inherited)}", {**axes, **inherited}
        for axis in ("cmake", "cudnn", "cuda_arch", "stdlib", "python"):
            if axes.get(axis):
                rest = {name: value for name, value in axes.items() if name != axis}
                yield f"{axis} {axes[axis]}", rest | inherited if "target" in axes else rest
        family, _, version = axes["compiler"].partition("-")
        if version:
            yield axes["compiler"], {**axes, "compiler": family}
        if version and inherited:
            lost = f"{axes['compiler']} and the draft's {', '.join(inherited)}"
            yield lost, {**axes, **inherited, "compiler": family}
        if axes.get("cuda"):
            yield f"cuda {axes['cuda']}", {**axes, "cuda": "any"}

    def _on_some_base(self, configuration: Configuration) -> Entry:
        machine = configuration.machine
        first = machine.base or self._top.toolchain["base"]
        may_move = not machine.is_base or {"cuda", "target"} & configuration.axes.keys()
        bases = list(dict.fromkeys([first, *_BASES_TO_TRY])) if may_move else [first]
        if "target" in configuration.axes:  # Debian has libraries for other processors
            bases = list(dict.fromkeys([*bases, "debian:13", "debian:12"]))
        accepted, reasons = [], []
        # Each base with the one whose compiler it gets, if the job names no version.
        attempts = [(base, first if machine.is_base else base) for base in bases]
        for base, compilers in dict.fromkeys([*attempts, *zip(bases, bases, strict=True)]):
            entry = self._on_base(configuration, base, compilers)
            loaded = self._check("\n".join(entry.lines("ci")))
            if loaded.problem or loaded.grants - self._grants:
                reasons.append(loaded.problem or "it needs consent or a secret")
                continue
            accepted.append(entry)
            is_listed = not any("not-listed" in each for each in loaded.environments[-1].warnings)
            if is_listed or (machine.is_base and base == first):
                return entry
        if not accepted:
            raise Inexpressible(reasons[0])
        return accepted[0]

    def _suits_own_commands(self) -> bool:
        return not (self._top.project.options or self._top.project.preset)

    def inherits_preset(self, entry: Entry) -> bool:
        return bool(self._top.project.preset) and not entry.preset

    def _suits_other_system(self) -> bool:
        """Tell whether an entry with another build system can inherit the draft's settings."""
        project = self._top.project
        own = buildsystems.detect(project)
        is_wrapper = own is not None and own.wraps_others(project.top)
        return is_wrapper or self._suits_own_commands()

    def _system_below(self, configuration: Configuration) -> str:
        """Name the draft's system for another directory, where another might be detected."""
        own = buildsystems.detect(self._top.project) if configuration.directory else None
        return own.name if own else ""

    def _load(self, entry: str) -> checking.Loaded:
        return checking.load(f"{self._text}select: include\ninclude:\n{entry}\n", self._directory)

    def _loads_alone(self, kind: str, item: str) -> bool:
        if redact(item) != item:
            return False
        if not re.search(r"^-|://|\.ya?ml$", item):
            return checking.is_package(kind, item)
        loaded = checking.load_package(kind, item, self._directory)
        return not loaded.problem and not loaded.grants

    def _on_base(self, configuration: Configuration, base: str, compilers: str) -> Entry:
        configuration = _with_fortran(configuration, base)
        machine, remarks = configuration.machine, [*configuration.remarks]
        axes = {"base": base, **configuration.axes}
        if not machine.is_base:
            verb = "is no base of envgen's" if machine.base else "has an unknown system"
            remarks.append(f"{machine.name} {verb}, so {base} stands in")
        elif base != machine.base:
            remarks.append(f"envgen rejects this on {machine.base}, so {base} stands in")
        elif machine.is_custom:
            remarks.append(f"{base} stands in for {machine.name}")
        image = ""
        if axes["compiler"] in ("gcc", "clang"):
            if configuration.is_compiler_unknown or not machine.is_base:
                image = machine.image
            if configuration.is_compiler_unknown:
                remarks.append("its compiler is not known")
            elif not machine.is_base:
                remarks.append("its compiler's version is not known")
            elif compilers != machine.base:
                remarks.append(f"its compiler is {base}'s, not the job's")
            defaults = catalog.load().bases[compilers][1]
            axes["compiler"] += f"-{defaults['base.' + axes['compiler']]}"
        options = [*self._choose_cuda(axes, remarks), *configuration.options]
        self._choose_cmake(axes, configuration)
        urls = {each.partition(" @ ")[2] for each in self._top.recipe.packages.pip_urls}
        left_out = [each for each in configuration.left_out if each not in urls]
        packages = self._packages(configuration, axes, left_out)
        inherited = self._top.project.options
        return Entry(
            axes=axes,
            packages=packages,
            env=configuration.env,
            ignored_rules=configuration.ignored_rules if "cuda" in configuration.axes else (),
            system=configuration.system or self._system_below(configuration),
            directory=configuration.directory or "",
            targets=[each for each in configuration.targets if redact(each) == each],
            preset=configuration.preset,
            options=list(_without_inherited(options, inherited)),
            steps=self._steps(configuration),
            remarks=remarks,
            left_out=list(dict.fromkeys(shown(redact(each[:400])) for each in left_out[:200])),
            unkept=configuration.unkept,
            image=image,
        )

    def _steps(self, configuration: Configuration) -> dict[str, list[str]]:
        """An entry's `setup` replaces the draft's, and so repeats it, but for the same library."""
        setup = list(configuration.steps["setup"])
        if setup and not configuration.system and not configuration.directory:
            installs = any(SCRATCH_BUILD in command for command in setup)
            for command in self._top.project.commands_of("setup") or ():
                if not (installs and SCRATCH_BUILD in command):
                    setup.append(command)
        return configuration.steps | {"setup": setup}

    def _choose_cuda(self, axes: dict[str, str], remarks: list[str]) -> list[str]:
        """Settle the axis. If the job has no CUDA, give the options that turn off the draft's."""
        own = self._top.toolchain.get("cuda", "none")
        if axes.get("cuda") == "":
            axes["cuda"] = "any" if own == "none" else own
            remarks.append("its CUDA version is not known")
        if "cuda" in axes or own == "none":
            return []
        if any(turns_cuda_on(*variable) for variable in self._top.env.items()):
            remarks.append("it has the draft's CUDA, which the job was not seen to use")
            return []
        axes["cuda"] = "none"
        options = []
        for option in self._top.project.options:
            name, value = name_and_value(option)
            if turns_cuda_on(name, value) and name.startswith("--"):
                options.append(name.replace("--enable", "--disable").replace("--with", "--without"))
            elif turns_cuda_on(name, value):
                options.append(option.removesuffix(value) + _OPPOSITES.get(value, "OFF"))
        return options

    def _choose_cmake(self, axes: dict[str, str], configuration: Configuration) -> None:
        """Give an older base a recent CMake, unless the job is seen to do with the base's own."""
        named = axes.pop("cmake", None)
        if named:
            axes["cmake"] = named
            return
        needed = _cmake_of(DEFAULT_BASE)
        first = self._presets.first_cmake() if self._top.project.preset else ""
        if first := configuration.presets_cmake or first:
            needed = max(needed, first, key=version_key)
        elif (
            named is None and configuration.machine.is_base and not configuration.machine.is_hosted
        ):
            return
        own = self._top.toolchain.get("cmake", "none")
        present = own if own[:1].isdigit() else _cmake_of(axes["base"])
        uses_cmake = (self._top.project.top / "CMakeLists.txt").is_file()
        if uses_cmake and version_key(present) < version_key(needed):
            axes["cmake"] = max(needed, _RECENT_CMAKE, key=version_key)

    def _packages(
        self, configuration: Configuration, axes: dict[str, str], left_out: list[str]
    ) -> dict[str, list[str]]:
        """List what the job installs and the draft lacks. Some of apt's become axes."""
        installed, asked = configuration.installed, self._top.recipe.packages
        packages: dict[str, list[str]] = {"apt": [], "conda": [], "pip": [], "pip_indexes": []}
        for axis, value in configuration.libraries.items():
            if value != "any" or self._top.toolchain.get(axis, "none") == "none":
                axes.setdefault(axis, value)
        for name in list(dict.fromkeys(installed.apt))[:_MOST_PACKAGES]:
            hint = provider("debian", name)
            if hint and hint.axis:
                if self._top.toolchain.get(hint.axis, "none") == "none":
                    axes.setdefault(hint.axis, hint.value)
            elif (hint and not hint.apt) or name in asked.apt:
                continue
            elif self._has_package(name) is not False or name in configuration.required_apt:
                packages["apt"].append(name)
            else:
                left_out.append(name)
        for name in configuration.required_apt:
            if name not in packages["apt"] and name not in asked.apt:
                packages["apt"].append(name)
        has_indexes = all(self._is_usable("pip_indexes", url) for url in installed.pip_indexes[:20])
        for kind in ("conda", "pip", "pip_indexes"):
            for item in _last_pins(getattr(installed, kind))[:_MOST_PACKAGES]:
                if item in getattr(asked, kind) or f"- {scalar(item)} " in self._text:
                    continue
                is_usable = (has_indexes or kind == "conda") and self._is_usable(kind, item)
                (packages[kind] if is_usable else left_out).append(item)
        return packages


def _plainer(configuration: Configuration) -> Iterator[Configuration]:
    """Give a configuration, and then with less and less of what it could do without."""
    left_out, installed = configuration.left_out, configuration.installed
    if configuration.pinned:
        yield replace(configuration, libraries=configuration.libraries | configuration.pinned)
        left_out = [*(f"{axis} {value}" for axis, value in configuration.pinned.items()), *left_out]
    yield replace(configuration, left_out=left_out)
    if configuration.is_cuda_idle:
        axes = {k: v for k, v in configuration.axes.items() if not k.startswith(("cuda", "cudnn"))}
        yield replace(configuration, axes=axes, left_out=[*left_out, "its image's CUDA"])
    is_clang = configuration.axes["compiler"].startswith("clang")
    if is_clang and "cuda" in configuration.axes and not configuration.names_nvcc:
        remarks = [*configuration.remarks, "it names no nvcc, so clang compiles its CUDA"]
        axes = configuration.axes | {"cuda_compiler": "clang"}
        yield replace(configuration, axes=axes, left_out=left_out, remarks=remarks)
    if configuration.is_compiler_open and configuration.axes["compiler"] != "gcc":
        axes = configuration.axes | {"compiler": "gcc"}
        yield replace(
            configuration, axes=axes, left_out=[*left_out, configuration.axes["compiler"]]
        )
    if configuration.libraries or installed.apt or installed.conda or installed.pip:
        left_out = [*left_out, "its packages, with which envgen rejects it"]
        yield replace(configuration, installed=Installed(), libraries={}, left_out=left_out)


def _with_fortran(configuration: Configuration, base: str) -> Configuration:
    """Install the job's Fortran compiler. If the base lacks it, the base's own stands in."""
    named, installed = configuration.fortran, configuration.installed
    if not named:
        return configuration
    package = fortran.package_for(named, base)
    configuration = replace(configuration, required_apt=[*configuration.required_apt, package])
    if package == named:
        return configuration
    options = configuration.options
    return replace(
        configuration,
        installed=replace(installed, apt=[each for each in installed.apt if each != named]),
        options=[each for each in options if name_and_value(each)[0] not in fortran.VARIABLES],
        env={**configuration.env, "FC": package},
        left_out=[*configuration.left_out, f"{named} ({package} stands in)"],
    )


def _last_pins(items: Sequence[str]) -> list[str]:
    """Keep one requirement for each package: the last with a version, since that is installed."""
    kept: dict[str, str] = {}
    for item in items:
        name = item if item.startswith("-") or "/" in item else name_of(item)
        if name not in kept or re.search("[<=>]", item):
            kept[name] = item
    return list(kept.values())


def _without_inherited(options: Sequence[str], inherited: Sequence[str]) -> Iterator[str]:
    """Drop each option that the draft has, unless an earlier one of the entry's overrides it."""
    seen = set()
    for option in options:
        name = name_and_value(option)[0]
        if option not in inherited or name in seen:
            seen.add(name)
            yield option


@cache
def _cmake_of(base: str) -> str:
    known = catalog.load()
    resolved = known.resolve(known.complete({"base": base}, "linux/amd64"))
    parts = resolved.recipe.parts if isinstance(resolved, catalog.Resolved) else ()
    return next((part.version for part in parts if part.name == "cmake"), "0")
