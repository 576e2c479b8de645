"""The frozen values that flow from a matrix file to a test result."""

import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from envgen.project import Project

Toolchain = Mapping[str, str]
"""Each axis and variant, mapped to its value as text."""

CONDA_PREFIX = "/opt/conda"
VENV = "/opt/venv"
SYSROOT = "/opt/sysroot"  # holds the packages of a target that is cross-compiled for
CUDA_STUB_CONF = "/etc/ld.so.conf.d/zz-envgen-cuda-stub.conf"
"""Puts the stub last on the loader's path. A container that is given a GPU removes it."""


class Use(enum.IntEnum):
    """How far a command goes, and so what it needs consent for. Each includes those before it."""

    MATRIX = enum.auto()  # reads the matrix and the files that it names
    PACKAGES = enum.auto()  # downloads packages
    CONTAINER = enum.auto()  # starts a container with the project's mounts and variables
    TESTS = enum.auto()  # runs the project's steps unattended


@dataclass(frozen=True, kw_only=True)
class Packages:
    """Requests to each solver: `name[=version]`, conda match specs, and PEP 508 requirements."""

    apt: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    target: tuple[str, ...] = ()  # apt's, for the target's processor
    # These say how the pip packages are found, and may hold credentials.
    pip_indexes: tuple[str, ...] = ()  # in the order of their search
    pip_urls: tuple[str, ...] = ()  # NAME @ URL, with any marker
    pip_constraints: tuple[str, ...] = ()
    pip_before: tuple[str, ...] = ()  # dates, of which the earliest counts
    # Requirements, each with the SHA-256 of every file that may meet it.
    pip_hashes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Those of `pip` that are in pip's hash-checking mode, with all that they need.
    pip_hash_checked: tuple[str, ...] = ()

    def __add__(self, other: "Packages") -> "Packages":
        return Packages.join([self, other])

    @staticmethod
    def join(several: Iterable["Packages"]) -> "Packages":
        joined: dict[str, dict[Any, None]] = {}
        for packages in several:
            for name, entries in vars(packages).items():
                if entries:
                    joined.setdefault(name, {}).update(dict.fromkeys(entries))
        return Packages(**{name: tuple(entries) for name, entries in joined.items()})


@dataclass(frozen=True, kw_only=True)
class Base:
    distribution: str  # debian or ubuntu
    release: str  # 12, 22.04
    codename: str  # bookworm, jammy
    image: str  # the reference to pull: debian:12, or any image of that release
    end_of_life: bool = False

    @property
    def name(self) -> str:
        return f"{self.distribution}:{self.release}"


@dataclass(frozen=True, kw_only=True)
class Repository:
    """An apt repository beside the distribution's own."""

    name: str  # the lock's name for it; a mirror setting of this name replaces `url`
    url: str
    path: str = ""  # below `url`, and kept when a mirror replaces it: ubuntu1804/x86_64
    suite: str = "/"  # one that ends in a slash is a flat repository
    components: tuple[str, ...] = ()
    key: str  # the armoured signing key's address, absolute or relative to url/path/
    fingerprint: str


@dataclass(frozen=True, kw_only=True)
class Source:
    """An archive with its SHA-256, or a git commit with its submodules."""

    url: str
    sha256: str | None = None
    commit: str | None = None


@dataclass(frozen=True, kw_only=True)
class Comments:
    """What a plain Dockerfile says about a part. It changes no image, and makes no lock stale."""

    summary: str = ""
    repositories: tuple[str, ...] = ()  # paragraphs about its apt repositories
    setup: tuple[str, ...] = ()  # paragraphs about the rest


@dataclass(frozen=True, kw_only=True)
class Part:
    """One component as an environment gets it, with every placeholder filled in."""

    name: str
    version: str  # empty when the solver decides
    provider: str  # apt, conda, nvidia, pip or source
    reason: str = ""  # why that provider
    named: bool = False  # every environment has this tool, and this one's matrix asked for it
    packages: Packages = Packages()
    prefix: str = CONDA_PREFIX  # where its conda packages go; each prefix is solved on its own
    repositories: tuple[Repository, ...] = ()
    non_free: bool = False  # needs Debian's contrib and non-free, or Ubuntu's multiverse
    env: Mapping[str, str] = field(default_factory=dict)
    paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # PATH and its like
    files: Mapping[str, str] = field(default_factory=dict)  # text starting with #! is executable
    source: Source | None = None  # unpacked in the directory where `setup` runs
    setup: tuple[str, ...] = ()  # one-line bash commands, run as root with no network
    check: str = ""  # a bash script that fails unless the component works at its version
    comments: Comments = Comments()


@dataclass(frozen=True, kw_only=True)
class LockRule:
    """A combination of locked versions that cannot work."""

    name: str
    versions: tuple[tuple[str, tuple[str, ...]], ...]  # each package, with its patterns
    reason: str  # in which @locked.NAME@ stands for a version
    warns: bool


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All that decides an image. Environments that differ only at run time have equal recipes.

    An image is made in this order: every apt and conda package; then, part by part, `files` and
    `setup` of those with no source; then the pip packages, in a virtual environment that the
    `python3` on PATH makes at VENV; then the parts that are built from a source. Every part's
    `env` and `paths` hold throughout, and `ldconfig` runs last. The first part's paths come first.
    """

    base: Base
    platform: str  # linux/amd64 or linux/arm64
    parts: tuple[Part, ...]
    forbid: tuple[str, ...] = ()  # globs of package names that fail the lock
    lock_rules: tuple[LockRule, ...] = ()
    target: str = ""  # Debian's name of it, if that is not the platform
    glibc: str = ""  # the oldest on which what is built must run

    @property
    def packages(self) -> Packages:
        """What all the parts ask for."""
        return Packages.join(part.packages for part in self.parts)


@dataclass(frozen=True)
class HostPath:
    """A path on the host that a checkout names."""

    path: Path  # absolute, with no link in it
    written: str


@dataclass(frozen=True, kw_only=True)
class Environment:
    name: str
    toolchain: Toolchain
    recipe: Recipe
    env: Mapping[str, str]  # set at run time: the flag axes' variables, then the user's
    project: Project
    warnings: tuple[str, ...] = ()
    axis_env: Mapping[str, str] = field(default_factory=dict)  # `env` without the user's
    given: tuple[str, ...] = ()  # the axes whose values the user chose, other than none
    listed: tuple[str, ...] = ()  # those, the variants, and the axes that the user set to none


@dataclass(frozen=True, kw_only=True)
class Rejected:
    name: str
    toolchain: Toolchain
    reason: str
    # If a solver refused it, the axes whose values some other environment must then test.
    listed: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """What the lock stores of an environment, beside its recipe."""

    asked: Mapping[str, Any]  # the user's inputs as plain data, with no secrets
    needs: Mapping[str, Any] = field(default_factory=dict)  # the project's, with its files' hashes
    env: Mapping[str, str]  # the flag axes' variables
    lock_rules: tuple[LockRule, ...]  # as they were when it was first locked
    private_urls: Mapping[str, str]  # by the public forms that the lock has; never stored


@dataclass(frozen=True, kw_only=True)
class Decisions:
    """What envgen chose for a matrix. The lock keeps it, whatever a later catalog would choose."""

    shipped: Mapping[str, str] = field(default_factory=dict)  # a shipped matrix's text, by name
    defaults: Mapping[str, str] = field(default_factory=dict)  # such as a base's compiler
    pairwise: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by platform
    rejected: tuple[Mapping[str, Any], ...] = ()  # each with its `asked` and its `needs`
    strict: bool = False  # when it was first locked, values that have no effect were refused


@dataclass(frozen=True, kw_only=True)
class MatrixRecord:
    """How a matrix was expanded, for its lock."""

    resolutions: Mapping[str, Resolution] = field(default_factory=dict)  # by environment
    decisions: Decisions = field(default_factory=Decisions)


@dataclass(frozen=True, kw_only=True)
class ExpandedMatrix:
    name: str
    path: Path
    builtin: bool  # it comes with envgen
    checkout: Path  # the repository or directory whose consent applies
    outside_paths: tuple[HostPath, ...] = ()  # those that it reads outside the checkout
    lock_path: Path
    partial_lock: bool  # the lock holds only the environments that have been asked of it
    extends: str | None = None  # the shipped matrix that it starts from
    output_root: Path | None  # the directory that holds `.envgen`; None for each project's source
    environments: tuple[Environment, ...]
    rejected: tuple[Rejected, ...]
    shell_packages: tuple[str, ...] = ()  # apt's, which only `shell` and `run` get
    record: MatrixRecord = field(default_factory=MatrixRecord, compare=False)


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The part of one matrix that a command's names and filters pick."""

    matrix: ExpandedMatrix
    environments: tuple[Environment, ...]
    rejected: tuple[Rejected, ...]


FindingKind = Literal[
    "missing-library",  # a header or a library is not installed
    "missing-program",
    "missing-package",  # anything else that a package would bring, such as a module
    "too-old",  # a tool or a library is older than the project needs
    "warning",  # a warning was made an error
    "source",  # the checkout or its layout is at fault, whatever the toolchain
    "machine",  # memory, disk or permissions
    "network",
    "no-tests",  # the project has tests, and none ran
    "needs-gpu",  # no test ran, since they all need a GPU
    "filtered-out",  # no test ran, since --filter selected none
    "missing-artifact",
    "tests-left-out",  # some of its test files did not run
    "declared-tests",  # the build declares tests that a setting would build
    "test-package",  # the build went on without a package that its tests may need
    "test-script",  # a script may run the tests
    "test-program",  # programs that were built may be the tests
    "axis-contradicted",  # the build overrode an axis, so its value was not tested
    "cuda-not-compiled",  # the project has CUDA sources, and the build compiled none
    "cuda-switch",  # a setting would compile them
    "sources-left-out",  # a setting would compile more of the project
    "gpu-tests",  # tests failed for want of a GPU, and a setting would set them aside
    "optional",  # the build can do without the setting
    "unknown",  # no cause is known, and the fix is only general advice
    "other",
]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One cause of a failure, with the lines that show it and its fix."""

    cause: str
    evidence: str
    fix: str
    id: str | None = None  # of a known cause
    remedy: Mapping[str, Any] | None = field(default=None, hash=False)  # as part of a matrix file
    kind: FindingKind = "other"


@dataclass(frozen=True, order=True)
class ImageLayer:
    id: str
    size: int  # of its packages, in bytes
    contents: str = field(default="", compare=False)  # its main components or packages


@dataclass(frozen=True, kw_only=True)
class Image:
    """What became of one environment's image. `rejected` means that a solver refused it."""

    name: str  # the environment's
    status: Literal["built", "cached", "pulled", "rejected", "error"]
    image: str | None = None  # a tag made from the hash of its inputs
    layers: tuple[ImageLayer, ...] = ()  # base first
    finding: Finding | None = None  # why it could not be made
    log: Path | None = None

    @property
    def problem(self) -> str:
        """Why it could not be made, as text. Empty if it was made."""
        if self.finding is None:
            return ""
        parts = (self.finding.cause, self.finding.evidence, self.finding.fix)
        return "\n".join(filter(None, parts))


@dataclass(frozen=True, kw_only=True)
class Case:
    """One of the project's own tests."""

    name: str
    status: Literal["passed", "failed", "skipped"]
    seconds: float = 0.0
    message: str = ""


AxisState = Literal["used", "partly", "contradicted", "unused"]


@dataclass(frozen=True, kw_only=True)
class AxisUse:
    """What the build record shows of one axis that the user chose."""

    axis: str
    value: str
    state: AxisState
    agreeing: int = 0  # the files that were compiled with the value
    contradicting: int = 0  # and with another
    phrase: str = ""  # for the line that says what was tested: `C++17`, `protobuf unused`


@dataclass(frozen=True, kw_only=True)
class Reach:
    """How much of the project's own code a run got to. Files have their names in the checkout."""

    compiled: tuple[str, ...] = ()  # the sources that a compiler was given
    broken: tuple[str, ...] = ()  # those of them that did not compile
    started: tuple[str, ...] = ()  # the sources of what the tests started or loaded
    read: tuple[str, ...] = ()  # the files that any step read, such as a test's data
    cuda: tuple[str, ...] = ()  # all its CUDA sources, compiled or not, but for examples


@dataclass(frozen=True, kw_only=True)
class Result:
    name: str
    toolchain: Toolchain
    status: Literal["passed", "built", "failed", "timeout", "error"]
    step: str | None = None  # the one that failed; `image` when the environment could not be made
    cases: tuple[Case, ...] = ()
    started: float = 0.0  # seconds since the epoch
    seconds: float = 0.0
    steps: Mapping[str, float] = field(default_factory=dict)  # seconds for each, in order
    cached: bool = False
    allowed: bool = False  # project.allow_failure
    log: Path | None = None
    findings: tuple[Finding, ...] = ()
    layers: tuple[ImageLayer, ...] = ()
    reproduce: str = ""  # the command that opens a shell where it failed
    tests_expected: bool = True  # false under `project.test: none`
    source_commit: str | None = None  # the checkout's HEAD
    source_hash: str | None = None  # of the files that were tested, edits included
    source_directory: str | None = None  # from the matrix file's, so the same on every machine
    is_reproducible: bool = True  # false if a step had a network of its own
    tests_left_out: tuple[str, ...] | None = None  # the test files that a pass did not run
    exit_status: int | None = None  # of the step that failed
    signal: str | None = None  # such as SIGSEGV, if one ended it
    compile_hits: int = 0  # in the compile cache
    compile_misses: int = 0
    axes: tuple[AxisUse, ...] = ()  # those that the build record could judge
    tested: str = ""  # what the record shows, in one line
    reach: Reach = Reach()  # only for --fix, and never in a results file

    @property
    def excused(self) -> bool:
        """Whether `project.allow_failure` covers this outcome. It never covers an error."""
        return self.allowed and self.status != "error"

    @property
    def verdict(self) -> str:
        return f"{self.status} (cached)" if self.cached else self.status

    def count(self, status: str) -> int:
        return sum(case.status == status for case in self.cases)

    def has(self, kind: FindingKind) -> bool:
        return any(finding.kind == kind for finding in self.findings)


@dataclass(frozen=True, kw_only=True)
class Run:
    """The results of one `test`, or of several merged."""

    expected: Mapping[str, Toolchain]  # every selected environment, before sharding
    results: tuple[Result, ...]
    rejected: tuple[Rejected, ...] = ()
    project: str = ""  # its name
    mixed_sources: tuple[str, ...] = ()  # if merged: an environment for each version of one source

    @property
    def commit(self) -> str | None:
        """The commit that was tested, if all the results agree on one."""
        commits = {result.source_commit for result in self.results} - {None}
        return commits.pop() if len(commits) == 1 else None

    @property
    def started(self) -> float | None:
        """When the first environment started, in seconds since the epoch."""
        return min((result.started for result in self.results if result.started), default=None)
