"""pip's hash-checking mode: each requirement, and all that it needs, is pinned and has a hash.

The mode changes no solution, so it is no part of a lock's request. It only refuses some.
"""

from collections.abc import Iterable, Iterator

from envgen.errors import InputError
from envgen.fetch.store import PackageFile
from envgen.lockfile.model import PIP, Lock, LockEntry
from envgen.lockfile.request import LockRequest, package_name
from envgen.model import Environment, Packages
from envgen.util.requirements import UrlRequirement, fragment_of

RULE = (
    "With --require-hashes, each requirement of the file and "
    "all that they need must be pinned with == and have a --hash, as for pip."
)
FIX = "`pip-compile --generate-hashes --allow-unsafe` writes such a file."
_MOST_LISTED = 20


def check_hashes(lock: Lock, environments: Iterable[Environment]) -> None:
    """Raise an InputError if an environment's packages are not those that pip would accept."""
    for environment in environments:
        asked = environment.recipe.packages
        if not asked.pip_hash_checked:
            continue
        entry = lock.entries.get(LockRequest.of(environment.recipe).key)
        if entry and entry.pip and (faults := list(_faults(entry, asked))):
            if more := faults[_MOST_LISTED:]:
                faults[_MOST_LISTED:] = [f"and {len(more)} more"]
            listed = "\n".join(f"  {fault}" for fault in faults)
            raise InputError(f"{RULE} In {environment.name}:", FIX, evidence=listed)


def is_pinned(requirement: str) -> bool:
    """Tell whether a requirement names one release or one file, as pip judges it."""
    from packaging.requirements import Requirement

    if UrlRequirement.parse(requirement):
        return True
    bounds = list(Requirement(requirement).specifier)
    return len(bounds) == 1 and bounds[0].operator == "==" and "*" not in bounds[0].version


def has_hash_in_url(requirement: str) -> bool:
    with_url = UrlRequirement.parse(requirement)
    return with_url is not None and "sha256" in fragment_of(with_url.url)


def _faults(entry: LockEntry, asked: Packages) -> Iterator[str]:
    files = {file.name: file for file in entry.pip}
    listed = _applying(asked.pip_hash_checked, entry.request)
    needed_by = {package_name(spec, PIP): "" for spec in listed}
    pending = list(needed_by)
    while pending:
        name = pending.pop(0)
        if name not in files or (name == "pip" and needed_by[name]):  # pip is always installed
            continue
        if fault := _fault(files[name], asked):
            why = f", which {needed_by[name]} needs," if needed_by[name] else ""
            yield f"{name} {files[name].version}{why} {fault}"
        for needed in files[name].needs:
            if needed not in needed_by:
                needed_by[needed] = name
                pending.append(needed)


def _fault(file: PackageFile, asked: Packages) -> str | None:
    if file.commit:
        return "comes from git, and so can have no hash"
    listing = [spec for spec, hashes in asked.pip_hashes if file.sha256 in hashes]
    if file.url:
        return None if listing or "sha256" in fragment_of(file.url) else "has no hash"
    if not listing:
        return "has no hash"
    return None if any(map(is_pinned, listing)) else "is not pinned"


def _applying(specs: Iterable[str], request: LockRequest) -> Iterator[str]:
    """Give the requirements whose markers hold in the request's image."""
    from packaging.requirements import Requirement

    from envgen.repositories.pip.target import Target

    machine = "aarch64" if request.platform == "linux/arm64" else "x86_64"
    target = Target(python=request.python.removesuffix("t"), machine=machine, glibc=request.glibc)
    return (spec for spec in specs if target.meets(Requirement(spec).marker))
