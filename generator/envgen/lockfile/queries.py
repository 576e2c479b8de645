"""Questions about a lock: is it stale, why is a package there, and what has moved. Pure."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from envgen.errors import InputError
from envgen.fetch.store import PackageFile
from envgen.lockfile.downloads import Download
from envgen.lockfile.model import PIP, Lock, LockEntry
from envgen.lockfile.request import APT, TARGET, LockRequest, package_name
from envgen.model import Environment, Part, Recipe
from envgen.util.patterns import matches, nearest


def staleness(lock: Lock, environments: Sequence[Environment], *, complete: bool) -> list[str]:
    """How the environments differ from the lock. With `complete`, it may hold no others."""
    requests = {
        environment.name: LockRequest.of(environment.recipe) for environment in environments
    }
    keys = {request.key for request in requests.values()}
    platforms = {request.platform for request in requests.values()}
    unused = [
        e for k, e in lock.entries.items() if k not in keys and e.request.platform in platforms
    ]
    changes = []
    for name, request in requests.items():
        if request.key in lock.entries:
            continue
        old = next((entry.request for entry in unused if name in entry.names), None)
        if old is None:
            changes.append(f"{name} is not locked for {request.platform}")
            continue
        added = (f"now asks for {text}" for text in sorted(request.describe() - old.describe()))
        dropped = (f"no longer for {text}" for text in sorted(old.describe() - request.describe()))
        changes.append(f"{name}: {'; '.join([*added, *dropped])}")
    if complete:
        gone = (entry.names for entry in unused if requests.keys().isdisjoint(entry.names))
        changes += [f"{', '.join(names)} is no longer in the matrix" for names in gone]
    return changes


def is_named(pattern: str, name: str) -> bool:
    """A glob, or a word of a name: `mkl` is also `libmkl-rt` and `mkl_fft`, but not `nomkl`."""
    word = rf"(^|[-_])(lib)?{re.escape(pattern)}($|[-_.\d])"
    return fnmatchcase(name, pattern) or re.search(word, name) is not None


def dependencies(lock: Lock, entry: LockEntry, part: Part) -> list[PackageFile]:
    """A component's own apt and conda packages, and all that they need."""
    asked = {APT: part.packages.apt, TARGET: part.packages.target, part.prefix: part.packages.conda}
    return [chain[-1] for chain in _reachable(lock, entry, asked).values()]


def chains(lock: Lock, entry: LockEntry) -> dict[tuple[str, str], list[PackageFile]]:
    """For each package, by root and name, the shortest chain to it from one that was asked for.

    The base's own packages have no chain.
    """
    asked = {**entry.request.packages, PIP: (*entry.request.pip, *(["pip"] if entry.pip else []))}
    found = _reachable(lock, entry, asked)
    return {key: found.get(key, [file]) for key, file in lock.installed(entry).items()}


def _reachable(
    lock: Lock, entry: LockEntry, asked: Mapping[str, Sequence[str]]
) -> dict[tuple[str, str], list[PackageFile]]:
    providers: dict[tuple[str, str], list[PackageFile]] = {}
    for (root, _), file in sorted(lock.installed(entry).items()):
        for name in (file.name, *file.provides):
            providers.setdefault((root, name), []).append(file)
    pending = deque(
        (root, package_name(spec, root), list[PackageFile]())
        for root in asked
        for spec in asked[root]
    )
    found: dict[tuple[str, str], list[PackageFile]] = {}
    while pending:
        root, name, chain = pending.popleft()
        for file in providers.get((root, name), ()):
            if (root, file.name) not in found:
                found[root, file.name] = longer = [*chain, file]
                pending.extend((root, n, longer) for c in file.needs for n in c.split("|"))
    return found


def why(lock: Lock, entry: LockEntry, pattern: str) -> list[str]:
    """A line for each package that the pattern names, the shortest chain first."""
    base = {(APT, file) for file in lock.base_of(entry).packages}
    found = sorted(
        (len(chain), name, root, chain)
        for (root, name), chain in chains(lock, entry).items()
        if is_named(pattern, name)
    )
    return [
        f"{root}: "
        + " -> ".join(f"{file.name} {file.version}" for file in chain)
        + (" (in the base)" if (root, chain[-1]) in base else "")
        for _, _, root, chain in found
    ]


def no_package(holder: object, name: str, files: Iterable[PackageFile]) -> InputError:
    """Make the error for a package that is not among the files of a lock or an environment."""
    close = nearest(name, {file.name for file in files})
    fix = f"Did you mean {close[0]}?" if close else ""
    return InputError(f"{holder} has no package {name}.", fix)


def check_forbidden(lock: Lock, environments: Iterable[Environment]) -> None:
    problems = []
    for environment in environments:
        for pattern in environment.recipe.forbid:
            entry = lock.entries.get(LockRequest.of(environment.recipe).key)
            if entry and (lines := why(lock, entry, pattern)):
                problems.append(f"{environment.name} forbids {pattern}, but gets it:\n  {lines[0]}")
    if problems:
        raise InputError("\n".join(problems), "Drop what pulls it in, or name an alternative.")


def versions(lock: Lock, entry: LockEntry) -> dict[str, str]:
    """Each package's version. A conda build is part of it, since builds of a version differ."""
    found = {
        f"{name} ({root})": (
            file.version
            if root in (APT, TARGET, PIP)
            else re.sub(r"\.(conda|tar\.bz2)$", "", file.filename.removeprefix(f"{name}-"))
        )
        for (root, name), file in lock.installed(entry).items()
    }
    for download in downloads_of(lock, entry.names, entry.request.platform):
        if download.sha256:
            found[f"{download.url} (download)"] = download.sha256[:12]
        if download.version:
            found[f"{download.url} (download)"] = download.version
        for name, commit in download.commits_by_ref().items():
            found[f"{download.url} {name} (download)"] = commit[:12]
    for file in entry.pip:
        if file.url:  # its contents may move while its version stays
            found[f"{file.name} ({PIP})"] += f" {(file.commit or file.sha256)[:12]}"
    return found | {"base": lock.base_of(entry).image or f"{entry.request.base}, bootstrapped"}


def versions_in_use(lock: Lock, entry: LockEntry, recipe: Recipe) -> dict[str, str]:
    """Give the version of each component and package. pip's stand before the others'."""
    found = {"gcc": "none", "clang": "none", "glibc": lock.base_of(entry).glibc}
    installed = lock.installed(entry)
    for (root, name), file in installed.items():
        if root != PIP and name not in found:
            name = re.sub(r"^python3-|^lib(?=boost-dev)|-dev$", "", name)
            found[name] = _upstream_version(file)
    found |= {part.name: part.version for part in recipe.parts if part.version}
    found |= {name: file.version for (root, name), file in installed.items() if root == PIP}
    if "torch" in found:
        found["pytorch"] = found["torch"]
    return found


def _upstream_version(file: PackageFile) -> str:
    return re.sub(r"^\d+:|[^\d.].*", "", file.version)


def broken_rules(lock: Lock, entry: LockEntry, recipe: Recipe, *, warnings: bool) -> list[str]:
    """Give the reasons of the rules, or else of the warnings, that the locked versions meet."""
    reasons = []
    for rule in recipe.lock_rules:
        if rule.warns != warnings:
            continue
        versions = versions_in_use(lock, entry, recipe)
        for (root, name), file in lock.installed(entry).items():
            if root in (APT, TARGET):  # by its own name, which may also be a component's
                versions[f"{APT}:{name}"] = _upstream_version(file)
        if all(
            name in versions and any(matches(pattern, versions[name]) for pattern in patterns)
            for name, patterns in rule.versions
        ):
            reason = rule.reason
            for name, _ in rule.versions:
                reason = reason.replace(f"@locked.{name}@", versions[name])
            reasons.append(reason)
    return list(dict.fromkeys(reasons))


def downloads_of(lock: Lock, names: Collection[str], platform: str) -> list[Download]:
    """List what the project downloads in some environments."""
    wanted = [[name, platform] for name in names]
    return [
        download
        for download in lock.downloads.values()
        if any(user.split()[:2] in wanted for user in download.users)
    ]


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> list[dict[str, str | None]]:
    return [
        {"package": name, "old": old.get(name), "new": new.get(name)}
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]
