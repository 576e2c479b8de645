"""Every path under ENVGEN_HOME, and the directories of envgen's own data.

Users' homes outlive a release, so a name here never changes.
"""

from pathlib import Path

from envgen.util.files import digest

_PACKAGE = Path(__file__).parent
BUILTIN_MATRICES = _PACKAGE / "shipped"
CATALOG = _PACKAGE / "catalog" / "data"


def store(home: Path) -> Path:
    """Every locked file, under its SHA-256."""
    return home / "store" / "v1"


def git_store(home: Path) -> Path:
    """The git repositories that projects download. CI caches it with the store beside it."""
    return home / "store" / "git-v1"


def saved_bases(home: Path) -> Path:
    """Base images that came in a bundle."""
    return home / "bases"


def solver_roots(home: Path) -> Path:
    """The root file systems that apt solves in when a base is bootstrapped."""
    return home / "seeds"


def tools(home: Path) -> Path:
    """Programs for the host from conda-forge, and the list of each one's files."""
    return home / "tools"


def podman(home: Path) -> Path:
    """The private Podman's settings and storage."""
    return home / "podman"


def indexes(home: Path) -> Path:
    """Package indexes, which can be downloaded again."""
    return home / "indexes"


def logs(home: Path) -> Path:
    """The logs of image builds and checks."""
    return home / "logs"


def image_records(home: Path) -> Path:
    """Which images this home has made."""
    return home / "images" / "v1"


def passed_checks(home: Path) -> Path:
    """An empty file for each image whose checks have passed."""
    return home / "checked"


def builtin_lock(home: Path, matrix_name: str) -> Path:
    return home / "locks" / f"{matrix_name}.lock"


def private_lock(home: Path, matrix_file: Path) -> Path:
    """The lock of a matrix that is read-only, or that is varied for one run."""
    return home / "locks" / f"{digest(str(matrix_file))}.lock"


def known_locks(home: Path) -> Path:
    """A file for each lock that has been used, which holds its path."""
    return home / "known-locks"


def work(home: Path) -> Path:
    """For each volume, a file lock and a directory of records."""
    return home / "work"


def work_lock(home: Path, name: str) -> Path:
    return (work(home) / name).with_suffix(".lock")


def receipts(home: Path) -> Path:
    """What commands answered, for as long as their inputs stay the same."""
    return home / "receipts"


def source_hashes(home: Path, source: Path) -> Path:
    """The hashes of a source's files, as of the last scan."""
    return work(home) / f"hashes-{digest(4, str(source))}.json"


def all_source_hashes(home: Path) -> list[Path]:
    return sorted(work(home).glob("hashes-*"))


def outputs(home: Path) -> Path:
    """What stands in for the `.envgen` of read-only checkouts."""
    return home / "outputs"


def payloads(home: Path) -> Path:
    """The sources and locks that a cluster's worker was sent."""
    return home / "consignments"


def mutexes(home: Path) -> Path:
    return home / "mutexes"


def mutex(home: Path, name: str) -> Path:
    """The file to lock while working on `name`."""
    return mutexes(home) / name


def running(home: Path) -> Path:
    """For each process, a file lock and a scratch directory."""
    return home / "running"


def in_use(home: Path) -> Path:
    """Every run holds a shared lock on it, and `prune` needs it alone."""
    return home / "in-use"


def consent(home: Path, checkout: Path) -> Path:
    """What the user has allowed a checkout."""
    return home / "consent" / f"{digest(str(checkout))}.json"


def identity(home: Path) -> Path:
    """The random id that labels this home's containers and volumes."""
    return home / "id"
