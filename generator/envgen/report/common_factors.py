"""What a run's failures have in common, and its other environments lack."""

import re
from collections.abc import Iterator

from envgen.model import Run
from envgen.report.overview import value_of, varying


def in_common(run: Run) -> str:
    """Say what sets the failures apart, if anything: "all 4 failures have cuda 12 or later"."""
    failed = [r.toolchain for r in run.results if r.status in ("failed", "timeout")]
    fine = [r.toolchain for r in run.results if r.status in ("passed", "built")]
    if len(failed) < 2:
        return ""
    traits = [
        (f"{axis} {words}", axis, members)
        for axis, values in varying(failed + fine).items()
        for words, members in _traits(values, [value_of(each, axis) for each in failed])
    ]
    said = []
    while traits:
        alike = [[t for t in fine if value_of(t, axis) in members] for _, axis, members in traits]
        best = min(range(len(traits)), key=lambda n: len(alike[n]))
        if len(alike[best]) == len(fine):
            break
        fine = alike[best]
        said.append(traits.pop(best)[0])
    if not said:
        return ""
    exceptions = f"; so {'does' if len(fine) == 1 else 'do'} {len(fine)} that did not fail"
    every = "both" if len(failed) == 2 else f"all {len(failed)}"
    return f"{every} failures have {' and '.join(said)}{exceptions if fine else ''}"


def _traits(values: list[str], failing: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Describe the failing values of an axis, and give the values that the description covers."""
    bad = [value for value in values if value in failing]
    family = _family(bad[0])
    versions = [value for value in values if family is not None and _family(value) == family]
    if len(bad) == 1:
        yield bad[0], bad
    elif bad == versions:
        yield f"{family or ''} (any version)".strip(), bad
    elif bad == versions[-len(bad) :]:
        yield f"{bad[0]} or later", bad
    elif bad == versions[: len(bad)]:
        yield f"{bad[-1]} or earlier", bad
    elif len(bad) <= 3 and len(bad) < len(failing):
        yield " or ".join(bad), bad


def _family(value: str) -> str | None:
    """Give gcc for gcc-13, an empty string for 12.4, and None for what is no version."""
    match = re.fullmatch(r"(.*?)[-:]?\d[\d.]*(@\w+)?", value)
    return match[1] if match else None
