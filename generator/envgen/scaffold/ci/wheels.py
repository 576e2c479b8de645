"""Expands a run of cibuildwheel into its Linux builds.

https://cibuildwheel.pypa.io/en/stable/options/
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from envgen.buildsystems.command_line import split
from envgen.buildsystems.survey import words_of
from envgen.scaffold.ci import machines
from envgen.scaffold.ci.files import Files, as_list, as_mapping, as_text
from envgen.scaffold.ci.model import UNKNOWN, Build, Job, is_known, shown
from envgen.scaffold.ci.preparation import changes_before
from envgen.scaffold.ci.shell import Shell
from envgen.scaffold.ci.shell.changes import text_at
from envgen.scaffold.ci.shell.words import matches

_LONGEST = 2000
_LONGEST_HOOK = 20_000
_MOST_PATTERNS = 200
_PYTHONS = (
    "36",
    "37",
    "38",
    "39",
    "310",
    "311",
    "312",
    "313",
    "313t",
    "314",
    "314t",
    "315",
    "315t",
)
# By cibuildwheel's major version: the Pythons that it builds unasked, and its image.
_DEFAULTS = {
    "2": (_PYTHONS[:8], "manylinux2014"),
    "3": ((*_PYTHONS[2:8], "314", "314t"), "manylinux_2_28"),
    "": ((*_PYTHONS[3:8], "314", "314t"), "manylinux_2_28"),
}
_OPTIONS = ("--only", "--archs", "--config-file", "--platform")
_ARCHITECTURES = ("x86_64", "aarch64", "i686", "ppc64le", "s390x", "armv7l", "riscv64")

Wheel = tuple[str, str, str]
"""Its Python, as 312, its libc and its processor."""


def is_cibuildwheel(build: Build) -> bool:
    return not build.is_hidden and any(
        posixpath.basename(word).startswith("cibuildwheel") for word in build.command.words[:3]
    )


def builds_of(job: Job, build: Build, files: Files) -> Iterator[tuple[Job, Build]]:
    """Give each wheel's build, in a job of its own that has the commands of its hooks."""
    settings = _Settings(job, build, files)
    if settings.platform not in ("", "auto", "linux"):
        yield job, replace(build, obstacle=f"it builds for {shown(settings.platform)}")
        return
    selected = _compiled(list(settings.selected()), settings.python_api())
    if not selected:
        yield job, replace(build, obstacle="it selects no wheel for CPython on Linux")
    for python, libc, architecture in selected:
        own = settings.of(f"cp{python}-{libc}_{architecture}")
        image = own.text(f"{libc}-{architecture}-image")
        image = image or (settings.default_image if libc == "manylinux" else libc)
        if architecture != "x86_64" and architecture not in image:
            image += f" {architecture}"
        passed = own.text("environment-pass").split()
        env = {name: value for name, value in build.command.env.items() if name in passed}
        pairs = words_of(own.text("config-settings"))
        pairs = [each for each in pairs if not re.match("build-?dir=", each)]
        options = shlex.join(f"--config-settings={each}" for each in pairs)
        script = "\n".join(
            [
                shlex.join(["eval", f"export {own.text('environment')}"]),
                *(
                    shlex.join(["sh", "-c", own.text(hook, " && ")])
                    for hook in ("before-all", "before-build")
                ),
                f"python3.{python[1:]} -m pip wheel {options}",
            ]
        )
        script = script.replace("{project}", "/project")
        script = script.replace("{package}", posixpath.join("/project", build.directory))
        # The image decides the processor, which may be an emulated one.
        changes = [replace(change, position=0) for change in changes_before(build, job)]
        inside = replace(job, commands=[], changes=changes, runner="", hints={}, obstacle="")
        variables = [f"--env={name}={value}" for name, value in env.items()]
        run = [
            "docker",
            "run",
            *variables,
            f"-v={job.checkout}:/project",
            image,
            "sh",
            "-c",
            script,
        ]
        Shell(files, inside, architecture).run(shlex.join(run), {}, job.checkout)
        for command in inside.commands[-1:]:
            # These variables are set for nothing but the build.
            names = re.findall(r"(?:^|\s)(\w++)=", own.text("environment"))
            inline = tuple(name for name in (*names, *passed) if name in command.env)
            command = inside.commands[-1] = replace(command, inline=inline)
            given = [word for word in command.words if word.startswith("--config-settings=")]
            has_hooks = any(each.program != "sh" for each in inside.commands[1:-1])
            left_out = ("the rest of its hooks",) if has_hooks else ()
            yield inside, replace(build, command=command, options=tuple(given), left_out=left_out)


def _compiled(selected: list[Wheel], api: str) -> list[Wheel]:
    """Drop the wheels for which cibuildwheel reuses an earlier one with a stable ABI."""
    found = re.fullmatch(r"cp3(\d{1,2})|py3|py2\.py3", api)
    if not found:
        return selected
    compiled, reusable = [], set()
    for python, libc, architecture in selected:
        is_stable = not python.endswith("t") and int(python[1:]) >= int(found[1] or 0)
        if not is_stable or (libc, architecture) not in reusable:
            compiled.append((python, libc, architecture))
        if is_stable:
            reusable.add((libc, architecture))
    return compiled


class _Settings:
    """An option comes from a variable, else from an override, else from the file's tables."""

    def __init__(self, job: Job, build: Build, files: Files, identifier: str = "") -> None:
        self._job, self._build, self._files = job, build, files
        self._env = build.command.env
        self._given = dict(split(build.command.words, _OPTIONS))
        self.platform = self._given.get("--platform") or self._env.get("CIBW_PLATFORM", "")
        self._pyproject = self._text_of(posixpath.join(build.directory, "pyproject.toml"))
        major = job.tools.get("cibuildwheel", "")[:1]
        for command in job.commands:
            files.budget.spend()
            if pinned := re.search(r"cibuildwheel[=~]=(\d)", " ".join(command.words[:20])):
                major = pinned[1]
        self._pythons, self.default_image = _DEFAULTS.get(major, _DEFAULTS[""])
        file = self._given.get("--config-file", "").replace("{package}", build.directory or ".")
        top = files.table(self._text_of(file) if file else self._pyproject, "tool", "cibuildwheel")
        self._table = top | as_mapping(top.get("linux"))
        for override in map(as_mapping, as_list(top.get("overrides"))):
            files.budget.spend(len(override) + 1)
            if identifier and self._fits(identifier, _joined(override.get("select"), " ")):
                self._table |= override

    def _text_of(self, name: str) -> str:
        path = posixpath.normpath(posixpath.join(self._job.checkout, name))
        return text_at(path, self._job, self._files, changes_before(self._build, self._job))

    def of(self, identifier: str) -> "_Settings":
        return _Settings(self._job, self._build, self._files, identifier)

    def text(self, option: str, separator: str = " ") -> str:
        name = "CIBW_" + option.upper().replace("-", "_")
        value = self._env.get(f"{name}_LINUX") or self._env.get(name)
        if not value or (option in ("build", "skip", "archs") and not is_known(value)):
            value = _joined(self._table.get(option), separator)
        return value[: _LONGEST_HOOK if option.startswith("before-") else _LONGEST]

    def python_api(self) -> str:
        """Give the tag that the build backend puts on a wheel for several Pythons."""
        table = self._files.table(self._pyproject, "tool", "scikit-build")
        api = as_mapping(table.get("wheel")).get("py-api")
        for override in map(as_mapping, as_list(table.get("overrides"))[:50]):
            condition = as_mapping(override.get("if"))
            is_linux = "linux" in as_text(condition.get("platform-system", "linux"))
            if is_linux and not {"env", "state", "failed"}.intersection(condition):
                api = as_mapping(override.get("wheel")).get("py-api", api)
        setup = self._text_of(posixpath.join(self._build.directory, "setup.cfg"))
        text = f"{self.text('config-settings')} {setup[: _LONGEST * 10]}"
        found = re.search(r"py[-_](?:limited[-_])?api ?= ?\W?([\w.]+)", text)
        return found[1] if found else as_text(api)

    def selected(self) -> Iterator[Wheel]:
        only, build = self._given.get("--only", UNKNOWN), self.text("build")
        is_one = bool(only) and is_known(only)
        pythons = [each for each in _PYTHONS if self._is_offered(each, only if is_one else build)]
        architectures = _ARCHITECTURES if is_one else self._architectures()
        for python, libc, machine in product(pythons, ("manylinux", "musllinux"), architectures):
            identifier = f"cp{python}-{libc}_{machine}"
            if is_one:
                is_selected = identifier == only
            else:
                is_skipped = self._fits(identifier, self.text("skip"))
                is_selected = not is_skipped and self._fits(identifier, build or "*")
            if is_selected:
                yield python, libc, machine

    def _is_offered(self, python: str, named: str) -> bool:
        is_enabled = re.search("freethreading|all", self.text("enable"))
        is_enabled = is_enabled or re.match("true|1", self.text("free-threaded-support"))
        is_default = python in self._pythons or (python == "313t" and is_enabled)
        required = self.text("project-requires-python") or self._requires_python()
        try:
            is_allowed = SpecifierSet(required).contains(f"3.{python[1:].rstrip('t')}.99")
        except (InvalidSpecifier, ValueError):
            is_allowed = True
        return is_allowed and bool(is_default or re.search(rf"cp{python}(?![\dt])", named))

    def _requires_python(self) -> str:
        written = self._files.table(self._pyproject, "project").get("requires-python")
        for name in ("setup.cfg", "setup.py"):
            text = self._files.text(posixpath.join(self._build.directory, name))
            self._files.budget.spend(len(text) // 5000)
            if found := re.search(r"python_requires ?= ?['\"]?([<>=~!\d., *]{1,80})", text):
                written = written or found[1]
        return as_text(written)[:100]

    def _architectures(self) -> list[str]:
        written = (self._given.get("--archs") or self.text("archs")).replace(",", " ").split()
        named = [each for each in _ARCHITECTURES if each in written or "all" in written]
        is_arm = machines.is_arm(self._job.runner)
        if not named or {"auto", "auto64", "native"}.intersection(written):
            named.append("aarch64" if is_arm else "x86_64")
        if "auto32" in written and not is_arm:
            named.append("i686")
        return [each for each in _ARCHITECTURES if each in named]

    def _fits(self, identifier: str, selector: str) -> bool:
        patterns = self._files.parsed(selector[:_LONGEST], _without_braces)
        self._files.budget.spend(len(patterns))
        return any(matches(pattern, identifier, self._files.budget) for pattern in patterns)


def _without_braces(selector: str, _: object) -> list[str]:
    pending, patterns = selector.split(), list[str]()
    while pending and len(pending) + len(patterns) < _MOST_PATTERNS:
        pattern = pending.pop()
        if found := re.search(r"\{([^{}]*+)\}", pattern):
            start, end = pattern[: found.start()], pattern[found.end() :]
            pending += [start + each + end for each in found[1].split(",")]
        else:
            patterns.append(pattern)
    return patterns


def _joined(value: Any, separator: str) -> str:
    if isinstance(value, Mapping):
        pairs = [(name, each) for name, written in value.items() for each in as_list(written)]
        return " ".join(f'{name}="{as_text(each)}"' for name, each in pairs)
    return separator.join(map(as_text, as_list(value)))
