"""What envgen does, in order. The command line, the API, bisect and the cluster all come here.

Imports are late, so that a run which a receipt answers loads no engine library.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envgen import limits, project_files
from envgen.distributed.sharding import WHOLE, Sharding
from envgen.errors import BuildError, InputError
from envgen.model import Image, Run, Selection, Use
from envgen.progress import Progress
from envgen.project_files import OUTPUT_NAME, OutputDirectory
from envgen.settings import Settings
from envgen.util.checkouts import file_in, root_of

if TYPE_CHECKING:
    from envgen.engine.connection import Engine
    from envgen.image.receipt import Receipt
    from envgen.lock.update import LockResult
    from envgen.repositories.downloader import Downloader
    from envgen.runner.cache.receipt import RunReceipt
    from envgen.sandbox.job import Job
    from envgen.sandbox.options import RunOptions


@dataclass(frozen=True, kw_only=True)
class Query:
    """A command's names and filters, which select environments."""

    names: Sequence[str] = ()
    file: Path | None = None
    contents: bytes | None = field(default=None, repr=False)  # stand in for those of `file`
    where: Sequence[str] = ()
    source: Path | None = None
    directory: Path = field(default_factory=Path)  # holds the default matrix file and source
    system: str | None = None  # replaces project.system
    build_targets: Sequence[str] = ()  # replace project.build_targets
    timeout: float | None = None  # replaces project.timeout
    renew: bool = False  # recipes come from the catalog, and not from the lock
    use: Use = Use.TESTS  # how far the command goes, and so what it needs consent for

    @property
    def checkout(self) -> Path:
        """The checkout of the matrix file, or that of the source if the matrix is a shipped one."""
        own = self.file or file_in(self.directory)
        return root_of(own.parent if own else self.source or self.directory)

    @property
    def is_partial(self) -> bool:
        """Whether it builds other things than the matrix says."""
        return bool(self.build_targets or self.system)

    def settings(self, *, offline: bool = False) -> Settings:
        return Settings.from_environment(offline=offline, checkout=self.checkout)

    def default_output(self, home: Path) -> OutputDirectory:
        """Give the output directory, as far as it is known without reading the matrix file."""
        beside = self.file.parent if self.file else self.directory
        return OutputDirectory.of(self.source or beside, home)

    def select(self, platform: str | None = None, *, detect: bool = True) -> list[Selection]:
        """Select environments. Without `detect`, a shipped matrix ignores the project here."""
        if self.use < Use.PACKAGES or self.contents is not None or self.renew:
            return self._select_anew(platform, detect)
        from envgen.selection_receipt import remembered

        source = self.source and self.source.resolve()
        select = partial(self._select_anew, platform, detect)
        return remembered(select, self.use, self, source, platform, detect)

    def _select_anew(self, platform: str | None, detect: bool) -> list[Selection]:
        from envgen import matrix

        given = {"system": self.system, "build_targets": tuple(self.build_targets)}
        project: dict[str, object] = {key: value for key, value in given.items() if value}
        if self.timeout is not None:
            project["timeout"] = self.timeout
        return matrix.select(
            self.names,
            self.file,
            self.where,
            platform=platform,
            source=self.source,
            detect_project_in_cwd=detect,
            directory=self.directory,
            renew=self.renew,
            project=project,
            use=self.use,
            contents=self.contents,
        )

    def arguments(self) -> tuple[str, ...]:
        """Give the options with which a name selects the same environment again."""
        given = [("-f", self.file), ("--source", self.source), ("--system", self.system)]
        given += [("--build-target", target) for target in self.build_targets]
        return tuple(word for flag, value in given if value for word in (flag, str(value)))

    def select_one(self, platform: str | None = None, *, detect: bool = True) -> Selection:
        from envgen.matrix import only_one

        return only_one(self.select(platform, detect=detect), self.name)

    @property
    def name(self) -> str | None:
        """The name that a command for one environment was given."""
        return self.names[0] if self.names else None


def connect(
    query: Query,
    settings: Settings,
    progress: Progress,
    selections: Sequence[Selection] | None = None,
) -> tuple["Engine", Sequence[Selection]]:
    """Connect to the engine, and select for its platform. Bad input is refused first."""
    from envgen.engine import connection

    selections = selections or query.select()
    engine = connection.connect(settings, progress)
    platforms = {env.recipe.platform for each in selections for env in each.environments}
    if platforms != {engine.platform}:
        selections = query.select(engine.platform)
    return engine, selections


def test(
    query: Query,
    settings: Settings,
    options: "RunOptions",
    progress: Progress,
    sharding: Sharding = WHOLE,
    selections: Sequence[Selection] | None = None,
) -> Run:
    """Test a project in the environments that a query selects: the whole of `envgen test`.

    `selections` are the query's, from a caller that has read the matrix already.
    """
    from envgen.runner.cache.receipt import RunReceipt
    from envgen.runner.results_writer import output_directories

    try:
        selections = selections or query.select()
    except InputError:
        retire_results([query.default_output(settings.home)])
        raise
    options = replace(options, is_partial=query.is_partial)
    outputs = output_directories(selections, options, settings.home)
    durations = sharding.read_durations([directory.path for directory in outputs])
    retire_results(outputs)
    for directory in outputs:
        if directory.path.name != OUTPUT_NAME:
            progress.message(
                f"{OUTPUT_NAME} is read-only or is no directory, so the results go to "
                f"{directory.path}"
            )
    if sharding.cluster is not None:
        return _test_on_cluster(selections, sharding, durations, settings, options, progress)

    receipt = RunReceipt(selections, settings, options)
    if sharding.is_whole and (run := receipt.replay(progress)):
        return run
    engine, fitting = connect(query, settings, progress, selections)
    only = sharding.own_share(fitting, durations, progress)
    own = receipt if fitting is selections else None
    return test_on_engine(fitting, engine, options, progress, only=only, receipt=own)


def test_on_engine(
    selections: Sequence[Selection],
    engine: "Engine",
    options: "RunOptions",
    progress: Progress,
    *,
    only: Collection[str] | None = None,
    receipt: "RunReceipt | None" = None,
) -> Run:
    """Lock, take a snapshot of the source, and test in each image as it is made.

    `only` names a shard's environments. The run still expects all the others. A `receipt`
    that was made for these selections lets the next run be replayed.
    """
    from envgen.image.ensure import plan_images
    from envgen.matrix.asks import require_consent
    from envgen.runner.preflight import check_projects
    from envgen.runner.results_writer import ResultsWriter
    from envgen.runner.run import recording, run_jobs, snapshot_sources
    from envgen.sandbox.config import require_mounts
    from envgen.sandbox.job import jobs_of
    from envgen.source.snapshot import Snapshots

    require_consent(narrowed(selections, only), Use.TESTS)
    snapshots = Snapshots(selections, engine.settings.home, options.report_files)
    snapshots = receipt.snapshots if receipt else snapshots
    with ResultsWriter(selections, options, engine.settings.home) as writer:
        mine = narrowed(selections, only)
        steps = check_projects(mine, options, progress)
        for project in steps:
            require_mounts(engine, project)
        plans, jobs = [], []
        for selection in mine:
            plans.append(plan_images(selection, engine, progress, locked=options.locked))
            jobs += jobs_of(plans[-1])
        with recording(plans, engine, options, progress) as recorders:
            runners = snapshot_sources(jobs, steps, snapshots, recorders, engine, options, progress)
            run_jobs(runners, plans, engine, options, progress, writer)
    if receipt:
        receipt.write([runner.kept for runner in runners], steps, plans, engine)
    return writer.run


def _test_on_cluster(
    selections: Sequence[Selection],
    sharding: Sharding,
    durations: Mapping[str, float],
    settings: Settings,
    options: "RunOptions",
    progress: Progress,
) -> Run:
    """Lock here, and have a worker call `test_on_engine` for each environment."""
    if options.parallel:
        raise InputError("--parallel is for one machine.", "Start the workers with --nthreads N.")
    if not find_spec("distributed"):
        raise InputError("--cluster needs Dask.", "Install envgen with its extra `cluster`.")
    from envgen.distributed import cluster

    with cluster.connected(sharding.cluster or "", selections, settings) as client:
        locks = [lock_of(each, settings, progress, locked=options.locked) for each in selections]
        mine = narrowed(selections, sharding.own_share(selections, durations, progress))
        return cluster.run_tests(
            client, selections, locks, settings, options, progress, mine, durations
        )


def retire_results(directories: Iterable[OutputDirectory]) -> None:
    """Set the last run's results aside, so that they cannot pass for those of one that fails."""
    from envgen import results

    for directory in directories:
        results.retire(directory)


def build(
    selections: Sequence[Selection],
    engine: "Engine",
    progress: Progress,
    *,
    locked: bool = False,
    check: bool = True,
    receipt: "Receipt[list[Image]] | None" = None,
) -> list[Image]:
    """Lock each selection, and make an Image for each environment."""
    from envgen.image.ensure import ensure_images, plan_images

    plans, images = [], []
    for selection in selections:
        plans.append(plan_images(selection, engine, progress, locked=locked))
        images += ensure_images(plans[-1], engine, progress, check=check)
    if receipt and all(image.image for image in images):
        receipt.write([replace(image, status="cached") for image in images], plans, engine)
    return images


def prepare_job(
    selection: Selection, engine: "Engine", progress: Progress, *, locked: bool = False
) -> "Job":
    """Make the image for a selection of one environment, to run commands in."""
    from envgen.image.receipt import Receipt
    from envgen.sandbox.config import require_mounts
    from envgen.sandbox.job import Job, jobs_of
    from envgen.util.typed_json import load_fields

    (environment,) = selection.environments
    require_mounts(engine, environment.project)
    receipt = Receipt("job", dict[str, Any], [selection], engine.settings, locked, engine.address)
    if fields := receipt.replay(progress):
        return Job(matrix=selection.matrix, environment=environment, **load_fields(Job, fields))

    from envgen.image.ensure import ensure_images, plan_images

    plan = plan_images(selection, engine, progress, locked=locked)
    (image,) = ensure_images(plan, engine, progress)
    if image.status in ("rejected", "error"):
        log = f"\nIts log is {image.log}" if image.log else ""
        kind = InputError if image.status == "rejected" else BuildError
        raise kind(f"{image.name}: {image.problem}{log}")
    (job,) = jobs_of(plan)
    # What the matrix gives stays out, since it may hold credentials.
    fields = {k: v for k, v in vars(job).items() if k not in ("matrix", "environment")}
    receipt.write(fields, [plan], engine)
    return job


def update_lock(
    selection: Selection, downloader: "Downloader", names: Collection[str], *, replan: bool
) -> "LockResult":
    """Lock what is new, and move the packages and the downloads that are named."""
    from envgen.downloads.update import is_named, move_downloads
    from envgen.lock.update import update_lockfile
    from envgen.lockfile import format as lock_format

    lock = lock_format.read(selection.matrix.lock_path)
    downloads = {n for n in names if any(is_named(each, [n]) for each in lock.downloads.values())}
    packages = set(names) - (downloads - {file.name for file in lock.files()})
    result = update_lockfile(selection, downloader, update=packages, replan=replan)
    if names:
        move_downloads(selection, names, downloader.store, downloader.progress)
    return result


def lock_of(
    selection: Selection, settings: Settings, progress: Progress, *, locked: bool = False
) -> "LockResult":
    """Give a lock that holds the selection. Only making one needs an engine."""
    from envgen.engine import connection
    from envgen.lock.update import load_if_current, update_lockfile
    from envgen.repositories.downloader import Downloader

    if current := load_if_current(selection, settings.home, locked=locked):
        return current
    return update_lockfile(selection, Downloader(connection.connect(settings, progress), progress))


def with_copy_of_lock(selection: Selection, home: Path) -> Selection:
    """Give a selection a copy of its lock under ENVGEN_HOME, so that the project's is unchanged."""
    from envgen.matrix import with_private_lock

    own, private = selection.matrix, with_private_lock(selection.matrix, home)
    if own.lock_path.exists() and own.lock_path != private.lock_path:
        project_files.write(private.lock_path, project_files.read(own.lock_path, limits.LOCK))
    return replace(selection, matrix=private)


def narrowed(selections: Sequence[Selection], only: Collection[str] | None) -> list[Selection]:
    """Keep only the named environments, and drop each selection that is left with none."""
    kept = []
    for selection in selections:
        environments = tuple(e for e in selection.environments if only is None or e.name in only)
        if environments:
            kept.append(replace(selection, environments=environments))
    return kept
