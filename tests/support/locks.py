"""Made-up packages and locks, and looking into real ones."""

import hashlib
from types import SimpleNamespace
from unittest import mock

from envgen.errors import DownloadError
from envgen.fetch.store import PackageFile
from envgen.image.stages import StageGraph
from envgen.lock.layers import PackageSet, plan_layers
from envgen.lock.solving import Solution
from envgen.lock.update import ensure_lock, update_lockfile
from envgen.lockfile.format import read
from envgen.lockfile.model import Lock, LockedBase, LockEntry
from envgen.lockfile.request import LockRequest
from envgen.matrix import load, select
from envgen.settings import Settings

MIB = 2**20


def package(name, size=MIB, needs=(), version="1.0", repository="debian", **more):
    return PackageFile(
        name=name,
        version=version,
        repository=repository,
        path=f"pool/{name}_{version}_amd64.deb",
        size=size,
        sha256=hashlib.sha256(f"{name} {version}".encode()).hexdigest(),
        needs=tuple(needs),
        **more,
    )


BASE = LockedBase(date=1_700_000_000, glibc="2.36", packages=(package("libc6"),))


def want(*files, **more):
    return PackageSet(base=BASE.id, items=frozenset(("apt", file) for file in files), **more)


class NewestUnlessPreferred:
    """A made-up solver."""

    def __init__(self):
        self.newest, self.asked = "1", []

    def solve(self, start, inputs):
        outcomes = {}
        for each in inputs:
            names = each.request.packages["apt"]
            self.asked.append(names)
            preferred = {file.name: file for _, file in (*start.locked, *each.own)}
            names = [name.partition("=")[0] for name in names]
            files = [preferred.get(n) or package(n, 30 * MIB, version=self.newest) for n in names]
            solution = Solution(entry=LockEntry(request=each.request), package_set=want(*files))
            outcomes[each.request.key] = DownloadError("gone") if "gone" in names else solution
        return start.base or BASE, outcomes


def random_wants(rng, count):
    """Environments drawn from one pool of packages, with cycles and alternatives among them."""
    names = [f"p{number}" for number in range(40)]
    pool = {}
    for name in names:
        needs = {
            "|".join(rng.sample(names, rng.choice([1, 1, 2])))
            for _ in range(rng.choice([0, 0, 1, 2]))
        }
        pool[name] = package(name, rng.choice([1, 10**4, MIB, 30 * MIB]), sorted(needs))
    wants = {}
    for number in range(count):
        roots = rng.sample(names, rng.randint(1, 8))
        chosen, pending = set(), list(roots)
        while pending:
            if (name := pending.pop()) not in chosen:
                chosen.add(name)
                pending += [rng.choice(clause.split("|")) for clause in pool[name].needs]
        components = [[("apt", root)] for root in roots]
        wants[f"e{number}"] = want(*(pool[name] for name in chosen), components=components)
    return wants


def lock_of(environment, *files, **more):
    """A lock in which an environment has these apt packages."""
    request = LockRequest.of(environment.recipe)
    layers = plan_layers({"only": want(*files)})["only"]
    entry = LockEntry(request=request, names=(environment.name,), layers=layers, **more)
    bases, entries = {request.base_key: BASE}, {request.key: entry}
    return Lock(bases=bases, entries=entries), entry


def selection_in(folder, *names, platform="linux/amd64", **options):
    (selection,) = select(names, folder / "envgen.yaml", (), platform=platform, **options)
    return selection


def run_lock(folder, *names, update=(), **options):
    """Do what `envgen lock` does, with a made-up solver. Give that solver."""
    selection = selection_in(folder, *names, renew="*" in update, **options)
    solver = NewestUnlessPreferred()
    with (
        mock.patch("envgen.lock.resolver.Resolvers", return_value=solver),
        mock.patch("envgen.engine.images.tags", return_value=()),
    ):
        update_lockfile(selection, _downloader(), update=update)
    return solver


def use_lock(folder, *, locked=True, platform="linux/amd64"):
    """Open a lock as `envgen test` does, where nothing is left to solve."""
    selection = selection_in(folder, platform=platform)
    return selection, ensure_lock(selection, _downloader(), locked=locked)


def _downloader():
    return SimpleNamespace(engine=SimpleNamespace(settings=Settings.from_environment()))


def steps_of(folder):
    """The chain of steps of each environment of a locked project."""
    lock = read(folder / "envgen.lock")
    return {
        one.name: StageGraph(lock)
        .leaf(one.recipe, lock.entries[LockRequest.of(one.recipe).key])
        .chain()
        for one in load(folder / "envgen.yaml").environments
    }


def base_image(folder):
    return next(iter(steps_of(folder).values()))[0].tag
