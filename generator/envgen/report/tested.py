"""What each environment really tested, and which of them tested the same thing."""

from envgen.model import Result, Run
from envgen.util.text import listing

_GO_WITH_CUDA = ("driver", "gpu")


def lines(run: Run) -> dict[str, list[str]]:
    """Map each line that says what was tested to the environments that have it."""
    found: dict[str, list[str]] = {}
    for result in run.results:
        if result.tested:
            found.setdefault(result.tested, []).append(result.name)
    return found


def repeats(run: Run) -> list[str]:
    """Say in a sentence for each group which environments differ only in unused axes."""
    groups: dict[object, list[Result]] = {}
    for result in run.results:
        if result.status in ("passed", "built"):
            groups.setdefault(_essence(result), []).append(result)
    sentences = []
    for group in groups.values():
        unused = dict.fromkeys(axis for result in group for axis in _unused(result))
        varying = [axis for axis in unused if len({r.toolchain.get(axis) for r in group}) > 1]
        if varying:
            sentences.append(
                f"{listing((result.name for result in group), 6)} tested the same thing, since "
                f"the project does not use {' or '.join(varying)}."
            )
    return sentences


def _unused(result: Result) -> list[str]:
    return [use.axis for use in result.axes if use.state == "unused"]


def _essence(result: Result) -> object:
    """Give what a result tested: its source, its tests and the axes that it had a use for."""
    unused = _unused(result)
    if "cuda" in unused:
        unused += _GO_WITH_CUDA
    values = {(k, v) for k, v in result.toolchain.items() if k not in unused and v != "none"}
    counts = {(use.axis, use.agreeing) for use in result.axes if use.axis not in unused}
    tests = {(case.name, case.status) for case in result.cases}
    return result.source_hash, frozenset(values), frozenset(counts), frozenset(tests)
