"""Rewrites a draft so that it has two environments, of which the first is the one that it had."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import yaml

from envgen import buildsystems
from envgen.buildsystems import BuildSystem, names
from envgen.buildsystems.base import Subset
from envgen.config import editing
from envgen.model import ExpandedMatrix, Result
from envgen.project import Project
from envgen.repair.changes import TEST, Change, changes_of
from envgen.repair.matrix_file import written

_VARIANT = "suite"
_ONLY_FOR_GPUS = ("cuda_libs", "needs_gpu", "gpu_test", "force_cuda_arch", "force_cuda_headers")
_NATIVE_TESTS = (".c", ".cc", ".cpp", ".cxx")


@dataclass(frozen=True, kw_only=True)
class Split:
    text: str
    purpose: str  # of the second environment, in words that follow "an environment"


def proposal(text: str, matrix: ExpandedMatrix, result: Result) -> Split | None:
    project = matrix.environments[0].project
    system = buildsystems.detect(project)
    if system is None:
        return None
    # A program or a command is set aside whole, with any checks in it that need no GPU.
    has_set_aside = project.needs_gpu or project.commands_of("gpu_test")
    cuda = result.toolchain.get("cuda", "none")
    if has_set_aside and cuda != "none" and not system.loads_into_python:
        return _without_cuda(text, project, system, cuda)
    for directory, other in _other_suites(project, system, result.tests_left_out or ()):
        return _with_suite(text, system, other, directory)
    return None


def _without_cuda(text: str, project: Project, system: BuildSystem, cuda: str) -> Split:
    text, moved = _taken_out(text, _is_for_cuda)
    if gpu_test := project.commands_of("gpu_test"):
        text, of_tests = _taken_out(text, lambda change: change.keys == TEST)
        moved += of_tests
        commands = (*(project.commands_of("test") or ()), *gpu_test)
        if commands != system.commands(project, Subset())["test"]:
            text = editing.assign(text, TEST, list(commands))
    text = editing.remove(text, ("matrix", "cuda"))[0]
    reason = "--fix: without CUDA, more of the tests can run with no GPU."
    text = editing.assign(text, ("matrix", "cuda"), [cuda, "none"], reason)
    text = editing.append(text, ("overrides",), {"when": {"cuda": "any"}})
    for change in moved:
        text = written(text, ("overrides", -1), change)
    return Split(text=text, purpose="without CUDA")


def _is_for_cuda(change: Change) -> bool:
    if change.keys[-1] in _ONLY_FOR_GPUS:
        return True
    if change.keys[0] == "env":
        return names.mentions_cuda(f"{change.keys[1]} {change.value}")
    return change.keys[-1] in ("options", "build_targets") and names.mentions_cuda(
        str(change.value)
    )


def _other_suites(
    project: Project, own: BuildSystem, left_out: tuple[str, ...]
) -> Iterator[tuple[str, BuildSystem]]:
    """Find the nearest build for each test that is in the other of the two kinds of language."""
    suffixes = _NATIVE_TESTS if own.loads_into_python else (".py",)
    for path in (each for each in left_out if each.endswith(suffixes)):
        while path:
            path = posixpath.dirname(path)
            for system in buildsystems.present_in(project.source / path):
                is_other = system.loads_into_python is not own.loads_into_python
                if is_other and not names.is_in_test_directory(f"{path}/"):
                    yield path, system


def _with_suite(text: str, own: BuildSystem, other: BuildSystem, directory: str) -> Split:
    text, moved = _taken_out(text, lambda change: change.keys[0] == "project")
    first, second = (("variants", _VARIANT, each.name) for each in (own, other))
    text = editing.assign(text, (*first, "project", "system"), own.name)
    for change in moved:
        if change.keys != ("project", "system"):
            text = written(text, first, change)
    reason = f"--fix: the {own.name} build leaves out its tests."
    text = editing.assign(text, (*second, "project", "system"), other.name, reason)
    if directory:
        text = editing.assign(text, (*second, "project", "directory"), directory)
    return Split(text=text, purpose=f"for the tests of the {other.name} build")


def _taken_out(text: str, is_wanted: Callable[[Change], bool]) -> tuple[str, list[Change]]:
    """Remove some settings from the top level, and give them with their comments."""
    document = yaml.load(text, Loader=yaml.BaseLoader)
    settings = {key: document[key] for key in ("cuda_libs", "env", "project") if key in document}
    taken = []
    for change in filter(is_wanted, changes_of(settings, "", 0)):
        item = str(change.value) if change.appends else None
        text, comment = editing.remove(text, change.keys, item)
        taken.append(replace(change, reason=comment))
    return text, taken
