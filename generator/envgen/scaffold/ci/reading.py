"""Reads all of a project's CI, and keeps the jobs that build it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from envgen.buildsystems import BuildSystem
from envgen.scaffold.ci import github, gitlab, stages, unfollowed, wheels
from envgen.scaffold.ci.builds import builds_before, builds_of
from envgen.scaffold.ci.configurations import Configuration, configuration_of
from envgen.scaffold.ci.files import Budget, Files, PastLimit, StepRunner
from envgen.scaffold.ci.model import Build, Inexpressible, Job

_MOST_BUILDS = 2000
_OTHER_SERVICES = ("Jenkinsfile", ".circleci/config.yml", "azure-pipelines.yml", ".travis.yml")


@dataclass(kw_only=True)
class ProjectCi:
    configurations: list[Configuration] = field(default_factory=list)
    inexpressible: list[tuple[Job, str]] = field(default_factory=list)  # each with the reason
    notes: list[str] = field(default_factory=list)  # on what could not be read
    cuts: list[str] = field(default_factory=list)  # those of the notes that are about a limit

    def common_packages(self, kind: str) -> dict[str, str]:
        """Give the apt, conda or pip packages that every build installs, each with a file."""
        own = [each for each in self.configurations if not each.system and each.directory is None]
        lists = [getattr(each.installed, kind) for each in own]
        if not lists:
            return {}
        common = set(lists[0]).intersection(*lists)
        return {name: own[0].job.file for name in lists[0] if name in common}


def read_ci(
    root: Path, system: BuildSystem | None, below: str, run_step: StepRunner | None = None
) -> ProjectCi:
    files, found = Files(root, run_step), ProjectCi()
    jobs = _jobs(files)
    try:
        if files.images.learn():
            jobs = _jobs(files)
        files.images.learn_compilers(jobs)
        stages.mark_products(jobs, root.name, files.budget)
        for job in stages.joined(jobs, files.budget):
            with files.share_for(f"The job {job.name} of {job.file}"):
                _add(found, job, files, system, below)
            if len(found.configurations) + len(found.inexpressible) > _MOST_BUILDS:
                raise PastLimit(f"{_MOST_BUILDS:,} builds")
    except PastLimit as limit:
        files.cut_short("The CI", limit)
    for name in _OTHER_SERVICES:
        if (root / name).is_file():
            files.pass_over(name, "is neither GitHub's nor GitLab's")
    found.notes += files.notes
    found.cuts += files.cuts
    return found


def _add(found: ProjectCi, job: Job, files: Files, system: BuildSystem | None, below: str) -> None:
    builds = list(_builds(job, files, system, below))
    if not builds and (why := unfollowed.reason_for(job, files)):
        found.inexpressible.append((job, why))
    for inside, build in builds:
        try:
            found.configurations.append(_described(inside, build, files, system, below))
        except Inexpressible as reason:
            found.inexpressible.append((job, str(reason)))


def _jobs(files: Files) -> list[Job]:
    jobs = []
    for service in (github, gitlab):
        jobs += service.jobs(files)
        files.budget = Budget()  # the jobs that were followed within the limit still count
    return jobs


def _builds(
    job: Job, files: Files, system: BuildSystem | None, below: str
) -> Iterator[tuple[Job, Build]]:
    """Give a job's builds. That of a wheel is in a job of its own."""
    for whole in builds_of(job, files, system, below):
        if not wheels.is_cibuildwheel(whole):
            yield job, whole
            continue
        for inside, wheel in wheels.builds_of(job, whole, files):
            if inside is job:
                yield job, wheel
            elif wheel.obstacle:  # a hook may generate the package, with a build that stands for it
                hooks = builds_of(inside.before(wheel.command), files, system, below)
                left_out = ("the package that it makes around this",)
                for build in hooks or [wheel]:
                    yield inside, replace(build, left_out=build.left_out + left_out)
            else:
                earlier = builds_before(wheel, inside, files, system, below)
                yield inside, replace(wheel, earlier=earlier)


def _described(
    job: Job, build: Build, files: Files, system: BuildSystem | None, below: str
) -> Configuration:
    configuration = configuration_of(job, build, files)
    if build.directory != below:
        configuration.directory = build.directory or "."
    if build.system != (system.name if system else ""):
        configuration.system = build.system or "none"
    for later in build.later:
        with suppress(Inexpressible):
            configuration.later.append(_described(job, later, files, system, below))
    return configuration
