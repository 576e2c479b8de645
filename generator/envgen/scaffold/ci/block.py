"""Appends the `include` block of a project's CI to its draft."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from envgen import buildsystems, limits
from envgen.config.editing import commented
from envgen.diagnosis import System
from envgen.scaffold import checking
from envgen.scaffold.ci.configurations import Configuration
from envgen.scaffold.ci.entries import Entry, EntryMaker
from envgen.scaffold.ci.files import StepRunner
from envgen.scaffold.ci.model import Inexpressible, Job, shown
from envgen.scaffold.ci.reading import ProjectCi, read_ci

_MOST_REASONS = 50
_MOST_NOTES = 20
_MOST_JOBS_NAMED = 3
_MOST_REMARKS = 10
_MOST_LEFT_OUT = 20
_MOST_REFUSALS = 100  # each costs a search for the nearest combination that works
# What moves from the draft to an entry of its own, if more builds then get an entry.
_MOVABLE = {"project": "preset|options", "packages": "conda"}

_Entries = dict[tuple[str, ...], tuple[Entry, list[Job]]]  # by their keys


def with_ci_entries(
    text: str,
    directory: Path,
    system: str,
    index: System,
    *,
    live: bool,
    run_step: StepRunner | None = None,
) -> tuple[str, tuple[str, ...]]:
    """Give a draft's text with an entry for each Linux build of its CI, and notes for the user.

    Unless they are `live`, removing "# " from the start of each line makes them so.
    """
    loaded = checking.load(text, directory)
    if loaded.problem:
        return text, (f"The CI was not read, since the draft does not load: {loaded.problem}",)
    top = loaded.environments[0]
    ci = read_ci(
        directory.resolve(), buildsystems.SYSTEMS.get(system), top.project.directory, run_step
    )
    notes = ci.notes[:_MOST_NOTES]
    text = text.rstrip("\n") + "\n"
    own: list[str] = []
    entries, reasons, refusals = _sorted_out(ci, EntryMaker(text, directory, top, index), notes)
    for section, keys in _MOVABLE.items() if live else ():
        rest, settings = _without(text, section, keys)
        if refusals and settings and (bare := checking.load(rest, directory).environments):
            other = _sorted_out(ci, EntryMaker(rest, directory, bare[0], index), notes)
            if other[2] < refusals:
                text, (entries, reasons, refusals) = rest, other
                own += [f"    {section}:", settings]
    lines = ["# The CI was not read in full, so builds may be missing:"] if ci.cuts else []
    lines += [commented("", f"- {cut[:300]}") for cut in ci.cuts[:_MOST_NOTES]]
    if more := len(ci.cuts[_MOST_NOTES:]):
        lines.append(f"# - and {more} more")
    if reasons:
        lines.append("# These builds of the CI have no entry:")
        for reason, jobs in list(reasons.items())[:_MOST_REASONS]:
            lines.append(commented("", f"- {_named(jobs)}: {reason}"))
        if rest_of_jobs := [job for jobs in [*reasons.values()][_MOST_REASONS:] for job in jobs]:
            lines.append(commented("", f"- {_named(rest_of_jobs)}: for other reasons"))
    if own:
        own.insert(0, "  - name: default")
        lines.append(commented("select: include", "the first entry has the draft's own settings"))
    elif entries and system == "none":
        lines.append(commented("select: include", "the settings above build nothing"))
    if entries or own:
        block = ["include:", *own, *_entry_lines(entries, taken=top.name)]
        lines.append("# The CI's Linux builds. Each entry inherits the settings above.")
        if not live:
            lines.append('# To test them, remove the "# " before each line below.')
            count = f"{len(entries)} Linux configuration{'s' * (len(entries) > 1)}"
            notes.append(f"The CI builds {count}. `envgen init --force --from-ci` adds them.")
        lines += block if live else [f"# {line}" for line in block]
    elif live:
        notes.append("No Linux job of the CI gives an entry.")
    return "\n".join([text, *lines, ""]) if lines else text, tuple(dict.fromkeys(notes))


def _without(text: str, section: str, keys: str) -> tuple[str, str]:
    """Take some keys out of a section of a draft, and give their lines as an entry's."""
    found = re.search(rf"(?m)^{section}:.*\n((?: .*\n)*+)", text)
    if not found:
        return text, ""
    setting = re.compile(rf"(?m)^  (?:{keys}):.*\n(?:  [ -].*\n)*+")
    rest = setting.sub("", found[1])
    kept = f"{section}:\n{rest}" if re.search(r"(?m)^  \w", rest) else rest
    moved = textwrap.indent("".join(setting.findall(found[1])), "    ").rstrip()
    return text[: found.start()] + kept + text[found.end() :], moved


def _sorted_out(
    ci: ProjectCi, maker: EntryMaker, notes: list[str]
) -> tuple[_Entries, dict[str, list[Job]], int]:
    """Give the distinct entries, the reasons for the other builds, and how many are misfits."""
    entries: _Entries = {}
    refused: list[tuple[Job, str]] = []
    later: dict[tuple[str, ...], dict[str, list[Configuration]]] = {}  # by what they follow
    size = 0

    def add(configuration: Configuration) -> None:
        nonlocal size
        is_full = len(entries) >= limits.CI_ENTRIES or size > limits.YAML_FILE // 2
        if is_full or len(refused) >= _MOST_REFUSALS:
            notes.append(f"The CI has too many builds, so only {len(entries)} got entries.")
            return
        try:
            entry = maker.entry(configuration)
        except Inexpressible as reason:
            refused.append((configuration.job, str(reason)))
            return
        key = entry.key()
        size += 0 if key in entries else sum(map(len, (*key, *entry.remarks)))
        first, jobs = entries.get(key, (entry, []))
        remarks = list(dict.fromkeys([*first.remarks, *entry.remarks]))[:_MOST_REMARKS]
        entries[key] = (replace(first, remarks=remarks), [*jobs, configuration.job])
        if configuration.later:
            settings = [(each.directory, each.options, each.env) for each in configuration.later]
            later.setdefault(entry.settings(), {})[repr(settings)] = configuration.later

    for configuration in ci.configurations:
        add(configuration)
    # A later build of another directory gets an entry if it tells jobs apart, or is a package.
    for kinds in list(later.values()):
        for configuration in chain.from_iterable(kinds.values()):
            system = buildsystems.SYSTEMS.get(configuration.system)
            if len(kinds) > 1 or (system and system.loads_into_python):
                add(configuration)
    reasons: dict[str, list[Job]] = {}
    for job, why in (*ci.inexpressible, *refused):
        reasons.setdefault(why, []).append(job)
    misfits = sum(maker.inherits_preset(entry) or bool(entry.lost) for entry, _ in entries.values())
    return entries, reasons, len(refused) + misfits


def _entry_lines(entries: _Entries, taken: str) -> Iterator[str]:
    used = Counter([taken.lower()])
    for entry, jobs in entries.values():
        name = _name(jobs[0], entry.axes)
        used[name] += 1
        first, *rest = entry.lines(name if used[name] == 1 else f"{name}.{used[name]}")
        remarks = [_named(jobs), *entry.remarks]
        if entry.left_out:
            more = ", ..." * (len(entry.left_out) > _MOST_LEFT_OUT)
            remarks.append(f"left out: {', '.join(entry.left_out[:_MOST_LEFT_OUT])}{more}")
        yield commented(first, "; ".join(remarks))
        yield from rest


def _name(job: Job, axes: Mapping[str, str]) -> str:
    """Name an entry after its job, and what most often tells a job's builds apart."""
    label = " ".join([job.name[:30], *job.inputs]).lower()
    own = re.sub(r"[^a-z0-9]+", "-", label).strip("-")[:48].strip("-")
    words = [own or "ci", re.sub("-|@.*", "", axes["compiler"])]
    for axis, prefix in (("cuda", "cuda"), ("python", "py")):
        if axes.get(axis, "")[:1].isdigit():
            words.append(prefix + axes[axis])
    words += filter(None, [axes.get("target"), axes.get("platform", "").removeprefix("linux/")])
    return "-".join(words)


def _named(jobs: Sequence[Job]) -> str:
    names = []
    for job in jobs:
        inputs = f" ({', '.join(job.inputs)})" if job.inputs else ""
        name = f"{shown(job.name + inputs)} in {shown(job.file.rpartition('/')[2])}"
        if name not in names:
            names.append(name)
    more = len(names) - _MOST_JOBS_NAMED
    return ", ".join(names[:_MOST_JOBS_NAMED]) + (f" and {more} more" if more > 0 else "")
