"""Joins the jobs among which a pipeline divides one build."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from envgen.scaffold.ci.files import Budget
from envgen.scaffold.ci.model import Command, Job

_GIVES_SOURCE = re.compile(
    r"(?i)(\b|_)s?dist(check)?\b|archive|tarball|package_source|SourceConfig|^(curl|wget|zip) "
    r"|^tar (-?[a-z]*c[a-z]*|--create) "
)


def joined(jobs: Sequence[Job], budget: Budget) -> list[Job]:
    """Append each job that only compiles to the job that it needs, if that only configures."""
    configuring: dict[str, list[Job]] = {}
    compiling = set()
    for job in jobs:
        budget.spend(len(job.commands) // 10)
        commands = [command for command in job.commands if not command.is_before_checkout]
        compiles = any(command.compiles for command in commands)
        configures = any(command.configures for command in commands)
        if configures and not compiles:
            configuring.setdefault(job.name, []).append(job)
        elif compiles and not configures:
            compiling.add(id(job))
    results, continued = list[Job](), set[int]()
    for job in jobs:
        needed = [each for name in job.needs[:50] for each in configuring.get(name, ())]
        budget.spend(len(needed))
        needed = needed if id(job) in compiling else []
        firsts = [each for each in needed if _is_same_row(each, job)] or needed
        continued.update(map(id, firsts))
        results += [_continued(first, job, budget) for first in firsts] or [job]
    return [job for job in results if id(job) not in continued]


def mark_products(jobs: Sequence[Job], project: str, budget: Budget) -> None:
    """Note where each job unpacks an archive with the project's name that is no copy of its source.

    That is so if it or a job that it needs has compiled, and neither has packed the source.
    """
    named: dict[tuple[str, str], Job] = {(job.file, job.name): job for job in jobs}
    for job in jobs:
        budget.spend(len(job.commands) // 10)
        unpacks = (n for n, command in enumerate(job.commands) if _unpacks(command, project))
        if (position := next(unpacks, None)) is None:
            continue
        before = job.commands[:position]
        for name in job.needs[:10] if job.artifacts else ():
            before += named[job.file, name].commands if (job.file, name) in named else []
        budget.spend(len(before))
        if any(each.compiles for each in before) and not any(map(_gives_source, before)):
            job.unpacks_product = position


def _unpacks(command: Command, project: str) -> bool:
    names = (posixpath.basename(word).lower() for word in command.words[1:10])
    return command.program in ("tar", "unzip") and any(n.startswith(project.lower()) for n in names)


def _gives_source(command: Command) -> bool:
    return _GIVES_SOURCE.search(" ".join(command.words[:10])[:500]) is not None


def _is_same_row(first: Job, second: Job) -> bool:
    return all(second.hints.get(name, value) == value for name, value in first.hints.items())


def _continued(first: Job, second: Job, budget: Budget) -> Job:
    budget.spend((len(first.commands) + len(second.commands)) // 10)
    own = [command for command in second.commands if not command.is_before_checkout]
    title = f"{first.title} {first.name}"
    return replace(first, name=second.name, title=title, commands=[*first.commands, *own])
