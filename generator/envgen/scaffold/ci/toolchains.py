"""Reads the toolchain file and the cache files that a build loads."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from envgen.buildsystems.cmake import command_line as cmake
from envgen.scaffold.ci import carrying, compilers
from envgen.scaffold.ci.files import Budget, Files
from envgen.scaffold.ci.model import UNKNOWN, Build, Inexpressible, Job, shown
from envgen.scaffold.ci.preparation import changes_before
from envgen.scaffold.ci.shell.changes import text_at

_MOST_CACHES = 20


@dataclass(kw_only=True)
class Loaded:
    variables: dict[str, str] = field(default_factory=dict)  # that tell of the tools
    options: list[str] = field(default_factory=list)  # that stand for the files
    left_out: list[str] = field(default_factory=list)


def loaded_by(
    job: Job, build: Build, variables: Mapping[str, str], moved: Mapping[str, str], files: Files
) -> Loaded:
    """Raises Inexpressible if neither a toolchain file's text nor its name tells of a compiler."""
    loaded = Loaded()
    for written in build.caches[:_MOST_CACHES]:
        _cache(loaded, written, job, build, files)
    toolchain = build.toolchain or cmake.tools_in(variables, {}).file
    option = carrying.moved_option(f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", build.command, moved)
    if not carrying.is_envgens_own(option, moved):  # it is in a dependency that the entry has
        loaded.options += [option] if build.toolchain else []
    elif toolchain:
        _toolchain(loaded, toolchain, job, build, files)
    return loaded


def _cache(loaded: Loaded, written: str, job: Job, build: Build, files: Files) -> None:
    path = posixpath.normpath(posixpath.join(build.command.directory, written))
    name, text = job.name_of(path), text_at(path, job, files, changes_before(build, job))
    # A compiler would replace envgen's, and a path is that of another machine.
    if name and text and files.has(name) and not re.search(r'_COMPILER |[ "]/\w', text):
        loaded.options.append("-C" + posixpath.relpath(name, build.directory or "."))
        return
    tools = files.parsed(text, _tools)
    loaded.variables |= tools or {}
    loaded.options += files.parsed(text, _options)
    loaded.left_out.append(f"{'a part of ' * bool(text)}-C {posixpath.basename(written)}")


def _toolchain(loaded: Loaded, toolchain: str, job: Job, build: Build, files: Files) -> None:
    if re.search(r"(?i)vcpkg|conan", toolchain) or not toolchain.strip(UNKNOWN):
        loaded.left_out.append("its toolchain file")
        return
    name = shown(toolchain.rpartition("/")[2])
    path = re.sub(r"^(\.\./|\$\{sourceDir\}/)+", "", toolchain.rpartition(f"{job.checkout}/")[2])
    whole = posixpath.normpath(posixpath.join(build.command.directory, toolchain))
    text = text_at(whole, job, files, changes_before(build, job)) or files.text(path)
    tools = files.parsed(text, _tools)
    if tools is None:
        tools = compilers.named_in(name)
    if tools is None:
        raise Inexpressible(f"its toolchain comes from {name}")
    loaded.variables |= tools
    loaded.options += files.parsed(text, _options)
    loaded.left_out.append(f"all of {name} but its compiler and flags")


def _tools(text: str, _: Budget) -> dict[str, str] | None:
    return cmake.toolchain_settings(text)


def _options(text: str, _: Budget) -> list[str]:
    return cmake.options_set_in(text)
