"""What every report says about a run, apart from how it looks."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from envgen.model import Finding, Result, Run, Toolchain
from envgen.results import STATUSES, missing

USUAL_WIDTH = 100  # columns
FAILURES = ("failed", "timeout", "error")
WORDS = {"built": "built with no test run", "timeout": "timed out", "error": "not made"}


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One environment, whether it has a result, was rejected or is missing."""

    name: str
    toolchain: Toolchain
    status: str
    result: Result | None = None
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Cell:
    text: str
    status: str = ""


def entries(run: Run) -> list[Entry]:
    found = [
        *(
            Entry(name=r.name, toolchain=r.toolchain, status=r.status, result=r)
            for r in run.results
        ),
        *(Entry(name=name, toolchain=t, status="missing") for name, t in missing(run).items()),
        *(
            Entry(name=r.name, toolchain=r.toolchain, status="rejected", reason=r.reason)
            for r in run.rejected
        ),
    ]
    order = {name: place for place, name in enumerate(run.expected)}
    return sorted(found, key=lambda entry: order.get(entry.name, len(order)))


def failures(run: Run) -> list[Result]:
    return [result for result in run.results if result.status in FAILURES]


def warnings(run: Run) -> dict[Finding, list[str]]:
    """Map the findings of environments that did not fail to the names that share each."""
    shared: dict[Finding, list[str]] = {}
    for result in run.results:
        if result.status not in FAILURES:
            # The first finding about missing tests sums up the leads to them.
            for finding in (each for each in result.findings if not each.remedy):
                shared.setdefault(finding, []).append(result.name)
    return shared


def shown_findings(result: Result) -> Sequence[Finding]:
    """Give a failure's findings, less the leads to tests, which the first of them sums up."""
    if result.has("no-tests"):
        return [each for each in result.findings if not each.remedy]
    return result.findings


def varying(toolchains: Iterable[Toolchain]) -> dict[str, list[str]]:
    """Give each axis that takes several values, with those values, oldest version first."""
    toolchains = list(toolchains)
    values = {
        axis: sorted({value_of(each, axis) for each in toolchains}, key=_natural)
        for axis in dict.fromkeys(axis for each in toolchains for axis in each)
    }
    return {axis: found for axis, found in values.items() if len(found) > 1}


def value_of(toolchain: Toolchain, axis: str) -> str:
    return toolchain.get(axis, "none")


def totals(run: Run) -> str:
    counts = Counter(entry.status for entry in entries(run))
    parts = [
        f"{counts[status]} {WORDS.get(status, status)}"
        for status in (*STATUSES, "rejected", "missing")
        if counts[status]
    ]
    if allowed := sum(result.excused for result in failures(run)):
        parts.append(f"{allowed} allowed to fail")
    return ", ".join(parts) or "no environments"


def headline(result: Result) -> str:
    """Say how a failure ended, to follow its name."""
    if result.step == "image":
        return "has no image"
    verb = {"timeout": "timed out", "error": "could not run"}.get(result.status, "failed")
    where = f" in {result.step}" if result.step else ""
    return verb + where + (" (allowed to fail)" if result.excused else "")


def tests(result: Result) -> str:
    counts = Counter(case.status for case in result.cases)
    parts = [f"{counts[each]} {each}" for each in ("passed", "failed", "skipped") if counts[each]]
    return ", ".join(parts)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes else f"{seconds:.1f}s"


def axes_of(found: Sequence[Entry]) -> dict[str, list[str]]:
    """Give each axis that takes several values, with those values in the matrix's order."""
    axes = varying(entry.toolchain for entry in found)
    # Rejected combinations have lost their places, so they only add values that no other has.
    listed = [entry.toolchain for entry in found if entry.status != "rejected"]
    ordered = {}
    for axis, values in axes.items():
        lines: dict[tuple[str, ...], list[str]] = {}
        for toolchain in listed:
            others = tuple(value_of(toolchain, other) for other in axes if other != axis)
            lines.setdefault(others, []).append(value_of(toolchain, axis))
        fullest = max(lines.values(), key=len, default=[])
        seen = [value_of(toolchain, axis) for toolchain in listed]
        complete = fullest if set(fullest) == set(seen) else seen
        ordered[axis] = list(dict.fromkeys([*complete, *values]))
    return ordered


def column_axis(found: Sequence[Entry]) -> str | None:
    """Choose the axis that runs across the grid, in the terminal and on the page alike.

    It is the one that leaves the fewest rows. None if no grid is more compact than a list.
    """
    axes = axes_of(found)
    tables = {axis: _pivot(found, axes, axis) for axis in reversed(axes)}
    compact = [axis for axis, rows in tables.items() if 0 < len(rows) <= len(found) * 2 / 3 + 1]
    narrow = [axis for axis in compact if sum(widths(tables[axis])) <= USUAL_WIDTH]
    if narrow:
        return min(narrow, key=lambda axis: len(tables[axis]))
    return min(compact, key=lambda axis: sum(widths(tables[axis])), default=None)


def grid(run: Run, width: int) -> list[list[Cell]]:
    """Give a heading and rows: axis against axes if that fits, or else a row for each name."""
    found = entries(run)
    if column := column_axis(found):
        table = _pivot(found, axes_of(found), column)
        if sum(widths(table)) <= width:
            return table
    return _listing(found)


def widths(table: list[list[Cell]]) -> list[int]:
    return [max(len(cell.text) for cell in column) + 2 for column in zip(*table, strict=True)]


def _pivot(found: Sequence[Entry], axes: Mapping[str, list[str]], column: str) -> list[list[Cell]]:
    others = [axis for axis in axes if axis != column]
    rows: dict[tuple[str, ...], dict[str, Cell]] = {}
    for entry in found:
        row = rows.setdefault(tuple(value_of(entry.toolchain, axis) for axis in others), {})
        row[value_of(entry.toolchain, column)] = Cell(text=brief(entry), status=entry.status)
    if not others or sum(map(len, rows.values())) < len(found):
        return []

    def position(key: tuple[str, ...]) -> list[int]:
        return [axes[axis].index(value) for axis, value in zip(others, key, strict=True)]

    return [
        [Cell(text=text) for text in (*others, *(f"{column} {v}" for v in axes[column]))],
        *(
            [*(Cell(text=v) for v in key), *(rows[key].get(v, Cell(text="")) for v in axes[column])]
            for key in sorted(rows, key=position)
        ),
    ]


def _listing(found: list[Entry]) -> list[list[Cell]]:
    table = [[Cell(text=text) for text in ("environment", "result", "tests", "time")]]
    for entry in found:
        result = entry.result
        time = ""
        if result:
            time = "cached" if result.cached else duration(result.seconds)
        table.append(
            [
                Cell(text=entry.name),
                Cell(text=_status(entry), status=entry.status),
                Cell(text=tests(result) if result else ""),
                Cell(text=time),
            ]
        )
    return table


def _status(entry: Entry) -> str:
    if not entry.result or entry.status not in FAILURES:
        return entry.status
    notes = [note for note in (entry.result.step, entry.result.excused and "allowed") if note]
    return f"{entry.status} ({', '.join(notes)})" if notes else entry.status


def brief(entry: Entry) -> str:
    if not entry.result or entry.status in FAILURES:
        return _status(entry)
    text, result = entry.status, entry.result
    if passed := result.count("passed"):
        text += f" {passed}/{passed + result.count('failed')}"
    if result.cached:
        text += " cached"
    if skipped := result.count("skipped"):
        text += f", {skipped} skipped"
    return text


def _natural(value: str) -> tuple[bool, list[str | int]]:
    parts = re.split(r"(\d{1,18})", value)
    return value != "none", [int(part) if n % 2 else part for n, part in enumerate(parts)]
